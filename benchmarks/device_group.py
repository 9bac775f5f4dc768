"""Two streams on a group of two single-core sub-devices: `python benchmarks/device_group.py`."""

import statistics
import subprocess
from pathlib import Path

import programs

ROUNDS = 7
TWO_CORES = {"CHIP_DEVICE_TYPE": "pocl", "POCL_CPU_MAX_CU_COUNT": "2"}
HALVES = TWO_CORES | {"CHIP_DEVICE_PARTITION": "2"}
SETTINGS = (HALVES, HALVES | {"CHIP_DEVICE_GROUP": "0,1"}, TWO_CORES)


def measure(program: str) -> None:
    def seconds(variables: dict[str, str]) -> float:
        return float(subprocess.check_output([program], env=programs.environment(**variables)))

    rounds = [[seconds(variables) for variables in SETTINGS] for _ in range(ROUNDS)]
    one, group, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"one member        {one:.3f} s")
    print(f"group of two      {group:.3f} s  {one / group:.2f}x (target: 1.6x at least)")
    print(f"undivided device  {whole:.3f} s  {one / whole:.2f}x (what two cores give just now)")


if __name__ == "__main__":
    programs.main(Path(__file__).with_suffix(".hip"), measure)
