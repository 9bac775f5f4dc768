"""The self-checking programs on Mesa's rusticl with llvmpipe, and a few on PoCL 3.1.

llvmpipe builds slowly, so the usual run takes a share. CHIPSTAR_TEST_RUSTICL=all runs the rest too.
"""

import os
import re
from pathlib import Path

import pytest
from configurations import ON_GPU, environment
from harness.judge import assert_every_case_passed

pytestmark = pytest.mark.skipif(ON_GPU, reason="needs the CPU drivers")
TESTS = Path(__file__).parents[1]
WITH_ALL = os.environ.get("CHIPSTAR_TEST_RUSTICL") == "all"

# How memory is allocated matters to these.
UNDER_BOTH = [
    *(f"runtime/{name}" for name in ("memory", "streams", "launches", "devices", "repeats")),
    "language/calls",
]
USUAL = [
    *("drivers/spaces", "warps/lanes", "warps/waiting"),
    *(f"language/{name}" for name in ("atomics", "builtins", "groups", "intrinsics", "managed")),
]
OTHERS = [
    *("runtime/registered", "spirv/denormals", "warps/exchanges", "warps/residents"),
    *(f"language/{name}" for name in ("amd", "float16", "rounding", "types")),
]
RUNS = [
    *[(name, "rusticl-bufferdevaddr") for name in UNDER_BOTH],
    *[(name, "rusticl-svm") for name in (*UNDER_BOTH, *USUAL, *(OTHERS if WITH_ALL else ()))],
    ("language/atomics", "rusticl-source"),
    *[(name, "pocl3-svm") for name in ("runtime/launches", "drivers/spaces", "warps/lanes")],
]

_NO_WIDE_ATOMICS = "llvmpipe has no 64-bit atomics"
FAIL_ON_RUSTICL = {
    ("language/atomics", "wide_types"): _NO_WIDE_ATOMICS,
    ("language/atomics", "other_forms"): _NO_WIDE_ATOMICS,
    ("language/builtins", "unusual_atomics"): _NO_WIDE_ATOMICS,
}


@pytest.fixture
def check(build, run):
    def run_program(name, configuration, left_out=(), only=None):
        source = TESTS / f"{name}.hip"
        every = re.findall(r"^(?:[A-Z_]+_)?CASE\((\w+)", source.read_text(), re.MULTILINE)
        cases = [only] if only else [case for case in every if (name, case) not in left_out]
        # With the flags of the program's own test, so that it is built only once.
        program = build(source, *([] if name.startswith(("language", "warps")) else ["-std=c++17"]))
        assert_every_case_passed(source, run(program, *cases, env=configuration), *cases)

    return run_program


@pytest.mark.parametrize(("name", "configuration"), RUNS)
def test_program(check, name, configuration):
    check(name, configuration, FAIL_ON_RUSTICL if "rusticl" in configuration else ())


@pytest.mark.parametrize(
    ("name", "case"),
    [
        pytest.param(*key, marks=pytest.mark.xfail(reason=reason, raises=AssertionError))
        for key, reason in FAIL_ON_RUSTICL.items()
        if WITH_ALL or key[0] not in OTHERS
    ],
)
def test_known_failure(check, name, case):
    check(name, "rusticl-svm", only=case)


def test_printf_and_a_fence_from_source(build, run):
    source = """#include <hip/hip_runtime.h>
        __global__ void k(float x) { __threadfence(); printf("%d %s %.2f\\n", 7, "and", x * 0.1); }
        int main() { k<<<1, 1>>>(5); return hipDeviceSynchronize(); }"""
    for configuration in ("rusticl-svm", "rusticl-source"):
        result = run(build(source), env=configuration)
        assert (result.stdout, result.returncode) == ("7 and 0.50\n", 0), result.stderr


def _maths_functions():
    table = (TESTS / "language" / "math.hip").read_text()
    return dict.fromkeys(
        re.findall(r"^  (?:F\(|(?:PLAIN|PAIR|WHOLE)\(F, )(\w+).*\\?$", table, re.M)
    )


_COMMON = "sqrt exp exp2 log pow sin cos tanh erfc fma fmod remquo nextafter rint lgamma"
MATHS = [
    pytest.param("single_precision", _COMMON, id="floats"),
    pytest.param("double_precision", "sqrt fma log", id="doubles"),
]
if WITH_ALL:
    _REST = [name for name in _maths_functions() if name not in _COMMON.split()]
    MATHS.append(pytest.param("single_precision", " ".join(_REST), id="other-floats"))


@pytest.mark.parametrize(("case", "functions"), MATHS)
def test_maths(build, run, case, functions):
    source = TESTS / "language" / "math.hip"
    variables = environment("rusticl-svm") | {"MATH_FUNCTIONS": functions, "MATH_SAMPLES": 1800}
    assert_every_case_passed(source, run(build(source, "-DONE_BY_ONE"), case, env=variables), case)
