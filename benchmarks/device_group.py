"""Two streams on a group of two single-core sub-devices: `python benchmarks/device_group.py`."""

import statistics
import subprocess
from pathlib import Path

import programs

ROUNDS = 7
TWO_CORES = {"CHIP_DEVICE_TYPE": "pocl", "POCL_CPU_MAX_CU_COUNT": "2", "CHIP_DEVICE_PARTITION": "2"}


def measure(program: str) -> None:
    def seconds(group: str) -> float:
        variables = programs.environment(**TWO_CORES, CHIP_DEVICE_GROUP=group)
        return float(subprocess.check_output([program], env=variables))

    rounds = [(seconds("0"), seconds("0,1")) for _ in range(ROUNDS)]
    one, both = map(statistics.median, zip(*rounds, strict=True))
    print(f"one member {one:.3f} s, group {both:.3f} s: {one / both:.2f}x (target: 1.6x at least)")


if __name__ == "__main__":
    programs.main(Path(__file__).with_suffix(".hip"), measure)
