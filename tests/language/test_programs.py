"""Runs the self-checking programs of this folder."""

import re
from pathlib import Path

import configurations
import pytest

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
    result = run(build(source), env=configuration)
    cases = re.findall(r"^(?:HOST|DEVICE)_CASE\((\w+)", source.read_text(), re.MULTILINE)
    assert cases
    assert result.stdout.splitlines() == [f"ok {case}" for case in cases], result.stderr
    assert result.returncode == 0


def test_fast_math_leaves_directed_rounding_exact(build, run):
    program = build(HERE / "rounding.hip", "-Xarch_device", "-ffast-math")
    assert run(program, "float_arithmetic").stdout == "ok float_arithmetic\n"
