"""What the accuracy pass makes up for on devices that we lack, run on one that we have."""

from pathlib import Path

import pytest
from configurations import ON_GPU, pretending
from projects import output_of

pytestmark = pytest.mark.skipif(ON_GPU, reason="needs a compiler")

SCRIPT = """
import dataclasses, sys, numpy as np, chipstar
from chipstar.runtime import state
from chipstar.spirv.maths.floats import Floats

device = state.device(0)
device.target = dataclasses.replace(
    device.target, correctly_rounded_divide=False, doubles=sys.argv[1] == "doubles"
)
# This driver is exact, so its results are made as poor as OpenCL allows.
exact = Floats.op
def inexact(self, op, *operands):
    result = exact(self, op, *operands)
    if op not in ("FDiv", "ocl.sqrt"):
        return result
    return exact(self, "FMul", result, 1 + 2.0**-22 if op == "FDiv" else 1 - 2.0**-23)
Floats.op = inexact

kernel = chipstar.compile('''__global__ void k(float *x, float *y, int *whole) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  whole[i] = x[i], y[i] = x[i] / y[i], x[i] = sqrtf(x[i]);
}''').kernel("k")
x, y = np.random.default_rng(1).integers(2**32, size=(2, 1 << 18), dtype="u4").view("f4")
special = np.array([0, -0.0, 1e-45, 1.2e-38, 1, 2, 3, 4, 3.4e38, np.inf, np.nan], "f4")
x[:121], y[:121] = np.repeat(special, 11), np.tile(special, 11)
arrays = [chipstar.asarray(array) for array in (x, y, np.zeros(len(x), "i4"))]
kernel(len(x) // 64, 64, arrays)
with np.errstate(all="ignore"):
    wanted = np.sqrt(x), x / y, np.nan_to_num(x.astype("f8")).clip(-2**31, 2**31 - 1).astype("i4")
for got, right in zip((array.get() for array in arrays), wanted):
    print(np.where(right == right, got.view("u4") != right.view("u4"), got == got).sum())
"""


@pytest.mark.parametrize("has", ["doubles", "floats"])
def test_division_roots_and_casts_on_a_gpu_that_promises_little(run_python, has):
    variables = {"CHIP_THREAD_MAPPING": "native", "CHIP_MODULE_CACHE_DIR": ""}
    assert output_of(run_python(SCRIPT, has, env=variables)).split() == ["0", "0", "0"]


@pytest.mark.parametrize("admits_it", [True, False])
def test_denormals_on_a_device_that_flushes_them(build, run, admits_it):
    """The option makes this driver flush. Unless the pipeline is told, the program must notice."""
    variables = pretending("intel-usm", denormals=not admits_it, quirks=[])
    program = build(Path(__file__).with_name("denormals.hip"))
    result = run(program, env=variables | {"CHIP_JIT_FLAGS": "-cl-denorms-are-zero"})
    for case in ("denormals_are_kept", "functions_keep_denormals"):
        assert f"{'ok' if admits_it else 'FAIL'} {case}\n" in result.stdout
