"""Checking through `chipstar run --check`, and from Python."""

import configurations
import pytest

SCRIPT = '''
import chipstar

module = chipstar.compile("""__global__ void fill(float *x) {
    x[threadIdx.x] = 1;
}""", name="fill.hip")
kept = chipstar.zeros(8, "f4")
for threads in (8, 8, 9):
    module.kernel("fill")(1, threads, (kept,))
try:
    kept.get()
except chipstar.HipError as error:
    print(error.code == chipstar.hip.hipError_t.hipErrorIllegalAddress, kept.get().sum())
'''

PROGRAM = """#include <hip/hip_runtime.h>
__global__ void fill(int *x) { x[threadIdx.x] = 1; }
int main(int count, char **) {
  int *x;
  hipMalloc(&x, 32);
  fill<<<1, 9>>>(x);
  hipFree(x);
  printf("still buffered");
  return count > 1 ? 7 : 0;
}
"""

pytestmark = pytest.mark.skipif(configurations.ON_GPU, reason="these need the compiler")


def test_a_script_gets_a_report_an_exception_and_no_leak(shell, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    result = shell("chipstar run --check script.py")
    assert result.stdout == "True 8.0\n", result.stderr
    assert "out-of-bounds write of 4 bytes in kernel fill(float*)" in result.stderr
    assert "thread (8, 0, 0) at " in result.stderr and "fill.hip:2\n" in result.stderr
    assert "leak" not in result.stderr
    assert result.returncode == 1


def test_sources_get_lines_and_only_a_status_of_zero_is_replaced(shell, tmp_path):
    (tmp_path / "fill.hip").write_text(PROGRAM)
    result = shell("chipstar run --check -w fill.hip")
    assert "fill.hip:2\n" in result.stderr
    assert (result.stdout, result.returncode) == ("still buffered", 1)
    assert shell("chipstar run --check -w fill.hip -- fail").returncode == 7
