"""A program whose garbage frees device memory, and that collects at nearly every allocation."""

import ctypes
import gc
import os
import time
import traceback

import numpy as np

import chipstar
from chipstar import hip
from chipstar.base import paths

OURS = tuple(f"{os.sep}{part}{os.sep}" for part in ("calls", "runtime", "libraries", "backends"))
c = ctypes.CDLL(str(paths.library_dir() / "libamdhip64.so"))
blas = ctypes.CDLL(str(paths.library_dir() / "libhipblas.so"))
statuses, interrupted = [], set()


class Garbage:
    """It leaves another behind."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        inside = [f.name for f in traceback.extract_stack() if any(p in f.filename for p in OURS)]
        interrupted.update(inside)
        if not inside and gc.get_threshold() != usual:
            memory = ctypes.c_void_p()
            statuses.extend((c.hipMalloc(ctypes.byref(memory), 8), c.hipFree(memory)))
        if gc.get_threshold() != usual:
            Garbage()


def c_calls():
    handle, x, two = ctypes.c_void_p(), chipstar.ones(3), ctypes.c_double(2)
    assert blas.hipblasCreate(ctypes.byref(handle)) == 0
    assert blas.hipblasDscal(handle, 3, ctypes.byref(two), ctypes.c_void_p(x.address), 1) == 0
    return x.get()


def hip_python():
    (_, x), (_, stream), got = hip.hipMalloc(24), hip.hipStreamCreate(), np.zeros(3)
    hip.hipMemcpyAsync(x, np.full(3, 2.0), 24, hip.hipMemcpyKind.hipMemcpyHostToDevice, stream)
    hip.hipMemcpy(got, x, 24, hip.hipMemcpyKind.hipMemcpyDeviceToHost)
    return got


def short_way():
    x = chipstar.ones(3)
    module.kernel("twice")(1, 3, (x,))
    assert x.device.properties.warpSize == 32
    return x.get()


module = chipstar.compile("__global__ void twice(double *x) { x[threadIdx.x] *= 2; }")
usual = gc.get_threshold()
assert c.hipFree(None) == 0
gc.set_threshold(1, 1, 1)
Garbage()
results = [part().tolist() for part in (c_calls, hip_python, short_way)]
chipstar.synchronize()
deadline = time.monotonic() + 10  # a stream's thread ends its job just after the wait
while (thresholds := gc.get_threshold()) != (1, 1, 1) and time.monotonic() < deadline:
    time.sleep(0.01)
gc.set_threshold(*usual)
print(results, thresholds, set(statuses), sorted(interrupted), sep="\n")
