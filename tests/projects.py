"""Helpers for tests that lay out a small project and build it with the real commands."""

# Fills an array with `VALUE` times each thread's index, and prints the last.
PRINTS_VALUE = r"""
#include <hip/hip_runtime.h>
__global__ void fill(int *out) { out[threadIdx.x] = VALUE * threadIdx.x; }
int main() {
  int *out, last = -1;
  if (hipMalloc(&out, 2 * sizeof(int))) return 1;
  fill<<<1, 2>>>(out);
  if (hipMemcpy(&last, out + 1, sizeof last, hipMemcpyDeviceToHost)) return 1;
  printf("%d\n", last);
}
"""


def write_files(directory, files):
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def output_of(result):
    """The standard output of a command that must have succeeded."""
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def error_of(result):
    """The standard error of a command that must have failed in an orderly way."""
    assert result.returncode in (1, 2), result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr
