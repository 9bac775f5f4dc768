"""Compiles, launches and copies through the package named on the command line."""

import ctypes
import sys

import numpy as np

if sys.argv[1] == "hip":
    from hip import hip, hiprtc
else:
    from chipstar import hip, hiprtc

SOURCE = b"""
#include "factor.h"
template <class T> __global__ void scale(short n, T factor, T *x) {
  if (threadIdx.x < n) x[threadIdx.x] *= factor * FACTOR;
}
"""


def check(result):
    if result[0] != 0:
        sys.exit(f"failed: {result[0]!r}")
    return result[1] if len(result) > 1 else None


properties = hip.hipDeviceProp_t()
check(hip.hipGetDeviceProperties(properties, 0))
for name in ("name", "totalGlobalMem", "warpSize", "maxGridSize", "l2CacheSize", "gcnArchName"):
    print(name, getattr(properties, name))
print(check(hip.hipDeviceGetAttribute(hip.hipDeviceAttribute_t.hipDeviceAttributeMaxGridDimY, 0)))
status = hip.hipSetDevice(99)[0]
print(status.name, check(hip.hipGetErrorName(status)), hip.hipGetLastError()[0] == status)

program = check(hiprtc.hiprtcCreateProgram(SOURCE, b"s", 1, [b"#define FACTOR 2"], [b"factor.h"]))
check(hiprtc.hiprtcAddNameExpression(program, b"scale<float>"))
check(hiprtc.hiprtcCompileProgram(program, 1, [b"--offload-arch=" + properties.gcnArchName]))
symbol = check(hiprtc.hiprtcGetLoweredName(program, b"scale<float>"))
code = bytearray(check(hiprtc.hiprtcGetCodeSize(program)))
check(hiprtc.hiprtcGetCode(program, code))
module = check(hip.hipModuleLoadData(code))
kernel = check(hip.hipModuleGetFunction(module, symbol))

values = np.arange(4, dtype="f4")
device = check(hip.hipMalloc(values.nbytes)).configure(shape=(4,), typestr="float32")
stream = check(hip.hipStreamCreate())
kinds = hip.hipMemcpyKind
check(hip.hipMemcpyAsync(device, values, values.nbytes, kinds.hipMemcpyHostToDevice, stream))
arguments = (ctypes.c_short(4), ctypes.c_float(1.25), device)
check(hip.hipModuleLaunchKernel(kernel, *hip.dim3(1), *hip.dim3(32), 0, stream, None, arguments))
check(hip.hipMemcpyAsync(values, device, values.nbytes, kinds.hipMemcpyDeviceToHost, stream))
check(hip.hipStreamSynchronize(stream))
print("scaled:", values.tolist())

attributes = hip.hipPointerAttribute_t()
check(hip.hipPointerGetAttributes(attributes, device[1:]))
print(int(attributes.type), int(attributes.devicePointer) - int(device))
check(hip.hipFree(device))
check(hip.hipModuleUnload(module))
check(hiprtc.hiprtcDestroyProgram(program.createRef()))
