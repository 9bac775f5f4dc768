"""Times hipcc, hiprtc and a launch from Python: `python benchmarks/compile_time.py`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
from report import Figure, Section
from timing import medians

import chipstar
from chipstar import hip, hiprtc, toolchain

ROUNDS = 9
LAUNCH_ROUNDS = 101
LAUNCHES = 2000
VECTOR_ADD = Path(__file__).parent.parent / "examples" / "vector_add.hip"
PLAIN_PROGRAM = """#include <cstdio>
#include <vector>
int main(int count, char **) { std::printf("%f", std::vector<float>(count, 1).back()); }"""
HIP_KERNEL = """extern "C" __global__ void scale(float *x, float factor, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= factor;
}"""
OPENCL_KERNEL = """kernel void scale(global float *x, float factor, int n) {
  int i = get_global_id(0);
  if (i < n) x[i] *= factor;
}"""


def compile_at_run_time(source: str) -> None:
    _, program = hiprtc.hiprtcCreateProgram(source, "scale", 0, [], [])
    if any(hiprtc.hiprtcCompileProgram(program, 0, [])):
        sys.exit("hiprtc failed")
    hiprtc.hiprtcGetCode(program, bytearray(hiprtc.hiprtcGetCodeSize(program)[1]))
    hiprtc.hiprtcDestroyProgram(program.createRef())


def time_compilers(scratch: str) -> Section:
    hipcc = [sys.executable, "-P", "-m", "chipstar.compiler.hipcc", "-O2", VECTOR_ADD]
    (Path(scratch) / "plain.cpp").write_text(PLAIN_PROGRAM)
    whole, uncached, cached, plain = medians(
        lambda: subprocess.run([*hipcc, "-o", f"{scratch}/add"], check=True),
        lambda: compile_at_run_time(f"{HIP_KERNEL} // {time.time_ns()}"),
        lambda: compile_at_run_time(HIP_KERNEL),
        lambda: subprocess.run(["g++", "-O2", "plain.cpp"], cwd=scratch, check=True),
        rounds=ROUNDS,
    )
    figures = [
        Figure("hipcc on a vector add", whole, plain),
        Figure("hiprtc on a small kernel", uncached, plain),
        Figure("The same, cached", cached, plain),
    ]
    return Section("Compiling", "g++ on a small program", figures, as_time=True)


def time_launches() -> Section:
    values = np.ones(32, "f4")
    x = chipstar.asarray(values)
    ours = chipstar.compile(HIP_KERNEL).kernel("scale")

    import pyopencl as cl

    handles = np.zeros(5, "u8")  # the backend's name, platform, device, context and queue
    # Not through the timed stream: one whose queue the program knows has slower waits.
    spare = chipstar.Stream()
    hip.hipGetBackendNativeHandles(spare.handle, handles, None)
    hip.hipStreamDestroy(spare.handle)
    context = cl.Context([cl.Device.from_int_ptr(int(handles[2]))])
    queue = cl.CommandQueue(context)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    theirs = cl.Program(context, OPENCL_KERNEL).build().scale
    theirs.set_scalar_arg_dtypes([None, np.float32, np.int32])  # pyopencl's fastest form

    def launch_ours() -> None:
        for _ in range(LAUNCHES):
            ours(1, 32, (x, 1.0001, 32))
        chipstar.synchronize()

    def launch_theirs() -> None:
        for _ in range(LAUNCHES):
            theirs(queue, (32,), (32,), buffer, 1.0001, 32)
        queue.finish()

    short_way, baseline = medians(launch_ours, launch_theirs, rounds=LAUNCH_ROUNDS)
    cl.enqueue_copy(queue, values, buffer)
    if not np.array_equal(x.get(), values) or values[0] == 1:
        sys.exit("the kernels disagree")
    figure = Figure("The short way", short_way / LAUNCHES, baseline / LAUNCHES)
    return Section("A launch from Python", "pyopencl", [figure], as_time=True)


def measure() -> list[Section]:
    launches = time_launches()
    with tempfile.TemporaryDirectory() as scratch:
        empty_cache = {"CHIP_TOOLCHAIN": str(toolchain.prefix()), "CHIP_CACHE_DIR": scratch}
        with mock.patch.dict(os.environ, empty_cache):
            return [time_compilers(scratch), launches]


if __name__ == "__main__":
    for section in measure():
        print(section.markdown())
