"""Times hipcc, hiprtc and a launch from Python: `python benchmarks/compile_time.py`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import chipstar
from chipstar import hip, hiprtc
from chipstar.compiler import toolchain

ROUNDS = 9
LAUNCHES = 2000
VECTOR_ADD = Path(__file__).parent.parent / "examples" / "vector_add.hip"
HIP_KERNEL = """extern "C" __global__ void scale(float *x, float factor, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= factor;
}"""
OPENCL_KERNEL = """kernel void scale(global float *x, float factor, int n) {
  int i = get_global_id(0);
  if (i < n) x[i] *= factor;
}"""


def medians(*jobs: Callable[[], object]) -> list[float]:
    """Seconds for each job. The jobs take turns, and the first round only warms up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(ROUNDS + 1):
        for job, samples in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            samples.append(time.perf_counter() - start)
    return [statistics.median(samples[1:]) for samples in times]


def report(name: str, measured: float, target: float, unit: str) -> None:
    verdict = "met" if measured <= target else "MISSED"
    print(f"{name:<44}{measured:8.2f} {unit:<3} target {target:g} {unit:<3} {verdict}")


def compile_at_run_time(source: str) -> None:
    _, program = hiprtc.hiprtcCreateProgram(source, "scale", 0, [], [])
    if any(hiprtc.hiprtcCompileProgram(program, 0, [])):
        sys.exit("hiprtc failed")
    hiprtc.hiprtcGetCode(program, bytearray(hiprtc.hiprtcGetCodeSize(program)[1]))
    hiprtc.hiprtcDestroyProgram(program.createRef())


def time_compilers(scratch: str) -> None:
    hipcc = [sys.executable, "-m", "chipstar.compiler.hipcc", "-O2", VECTOR_ADD]
    whole, uncached, cached = medians(
        lambda: subprocess.run([*hipcc, "-o", f"{scratch}/add"], check=True),
        lambda: compile_at_run_time(f"{HIP_KERNEL} // {time.time_ns()}"),
        lambda: compile_at_run_time(HIP_KERNEL),
    )
    report("hipcc on a vector add", whole, 1.5, "s")
    report("hiprtc, uncached", uncached, 0.7, "s")
    report("hiprtc, cached", cached * 1e3, 30, "ms")


def time_launches() -> None:
    values = np.ones(32, "f4")
    x = chipstar.asarray(values)
    ours = chipstar.compile(HIP_KERNEL).kernel("scale")

    import pyopencl as cl

    name = chipstar.Device().properties.name.decode()
    handles = np.zeros(5, "u8")  # the backend's name, platform, device, context and queue
    hip.hipGetBackendNativeHandles(0, handles, None)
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

    short_way, baseline = (
        seconds / LAUNCHES * 1e6 for seconds in medians(launch_ours, launch_theirs)
    )
    cl.enqueue_copy(queue, values, buffer)
    if not np.array_equal(x.get(), values) or values[0] == 1:
        sys.exit("the kernels disagree")
    print(f"A launch on {name}: {short_way:.1f} us the short way, {baseline:.1f} us by pyopencl")
    report("the short way's launch over pyopencl's", short_way / baseline, 1, "x")


if __name__ == "__main__":
    os.environ["CHIP_TOOLCHAIN"] = str(toolchain.prefix())
    with tempfile.TemporaryDirectory() as directory:
        os.environ["CHIP_CACHE_DIR"] = directory
        time_compilers(directory)
        time_launches()
