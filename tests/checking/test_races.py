"""CHIP_CHECK=race, on the kernels of races.hip."""

import re
from pathlib import Path

import configurations
import pytest
from checking.reports import outcomes, sections

SOURCE = Path(__file__).parent / "races.hip"
THREAD = r"thread \(\d+, \d, 0\)"


def race(second, variable, first):
    """Threads may run in any order, so the two accesses may be named either way round."""
    between = rf"\n  byte \d+ of {variable}, with no barrier[ \w]* since the [a-z ]+ by {THREAD}"
    return rf"at {second}{between} at {first}|at {first}{between} at {second}"


# A pattern for each case's report. It is empty where an earlier case has shown the same finding.
RACES = {
    "no_barrier_before_refilling": race("filling", "shared variable tile", "reading"),
    "no_barrier_before_reading": "",
    "no_barrier_after_clearing": race("adding", "dynamic shared memory", "clearing"),
    "no_barrier_after_adding": race("total", "dynamic shared memory", "adding"),
    "unsynchronised_warp": "shared variable bytes, with no barrier or __syncwarp since",
    "another_warp": "",
    "lockstep_across_warps": "shared variable sums, with no barrier since",
    "different_values": race("electing", "shared variable winner", "electing"),
}
RIGHT = [
    *("both_barriers", "counting", "own_bytes", "synchronised_warp"),
    *("fenced_warp", "lockstep", "same_value", "lock"),
]


@pytest.fixture(scope="module")
def program(build):
    return build(SOURCE, "-g", "-w")


@pytest.mark.parametrize(
    "configuration", [] if configurations.ON_GPU else ["pocl-usm", "intel-source"]
)
def test_only_the_races_are_reported(program, run, configuration):
    result = run(program, env=configurations.environment(configuration) | {"CHIP_CHECK": "race"})
    printed = sections(result.stderr, SOURCE)
    for name in RIGHT:
        assert printed[name] == "-> hipSuccess\n", name
    for name, pattern in RACES.items():
        assert outcomes(printed[name]) == ["hipErrorLaunchFailure"], name
        assert re.search(pattern, printed[name]), printed[name]
    assert outcomes(printed["out_of_bounds"]) == ["hipErrorIllegalAddress"]
    assert result.returncode == 1


def test_it_is_refused_without_thread_loops(program, run):
    result = run(program, env={"CHIP_CHECK": "race", "CHIP_THREAD_MAPPING": "native"})
    assert "CHIP_CHECK=race needs a CPU device with thread loops" in result.stderr
    assert "hipSuccess" not in result.stderr
