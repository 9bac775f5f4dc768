"""Two streams on a group of two single-core sub-devices: `python benchmarks/device_group.py`."""

import statistics
import subprocess
from pathlib import Path

import programs
from report import Figure, Section

SOURCE = Path(__file__).with_suffix(".hip")
ROUNDS = 7
TWO_CORES = {"CHIP_DEVICE_TYPE": "pocl", "POCL_CPU_MAX_CU_COUNT": "2"}
HALVES = TWO_CORES | {"CHIP_DEVICE_PARTITION": "2"}
SETTINGS = (HALVES, HALVES | {"CHIP_DEVICE_GROUP": "0,1"}, TWO_CORES)


def _seconds(program: str, variables: dict[str, str]) -> float:
    return float(subprocess.check_output([program], env=programs.environment(**variables)))


def measure(program: str | None = None) -> list[Section]:
    with programs.built(SOURCE, program) as executable:
        rounds = [[_seconds(executable, chosen) for chosen in SETTINGS] for _ in range(ROUNDS)]
    one, group, whole = map(statistics.median, zip(*rounds, strict=True))
    figures = [
        Figure("A group of two", group, one, speed_at_least=1.6),
        Figure("The undivided device", whole, one),
    ]
    return [Section("Two streams on a device group", "One member", figures)]


if __name__ == "__main__":
    programs.main(SOURCE, measure)
