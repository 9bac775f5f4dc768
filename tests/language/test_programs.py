"""Runs the self-checking programs of this folder."""

from pathlib import Path

import configurations
import pytest
from self_checking import assert_every_case_passed

HERE = Path(__file__).parent
# How kernels are built matters to all programs; how memory is allocated only to these.
FOLLOWS_POINTERS = ("calls", "textures")
COMPUTES = ("atomics", "float16", "groups", "intrinsics", "library", "math", "rounding")
RUNS = [
    *[(name, place) for name in COMPUTES for place in configurations.KERNELS],
    *[(name, place) for name in FOLLOWS_POINTERS for place in configurations.ALL],
    *[("managed", place) for place in configurations.ALL if "bufferdevaddr" not in place],
]


@pytest.mark.parametrize(("name", "configuration"), RUNS)
def test_every_case_passes(build, run, name, configuration):
    source = HERE / f"{name}.hip"
    assert_every_case_passed(source, run(build(source), env=configuration))


def test_fast_math_leaves_directed_rounding_exact(build, run):
    program = build(HERE / "rounding.hip", "-Xarch_device", "-ffast-math")
    assert run(program, "float_arithmetic").stdout == "ok float_arithmetic\n"
