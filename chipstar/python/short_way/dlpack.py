"""Takes, through DLPack, the arrays of other libraries that run on chipstar."""

import ctypes
import math
from typing import Any

import numpy as np

from chipstar.python.short_way.arrays import Array
from chipstar.python.short_way.lifetimes import hip_errors
from chipstar.python.short_way.scopes import Device, current
from chipstar.runtime.memory import address_map

_ROCM = 10
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_tensor_in = ctypes.PYFUNCTYPE(ctypes.POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def is_on_a_device(values: Any) -> bool:
    return hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] == _ROCM


def _is_contiguous(shape: tuple[int, ...], strides: list[int]) -> bool:
    return 0 in shape or all(
        extent == 1 or stride == math.prod(shape[axis + 1 :])
        for axis, (extent, stride) in enumerate(zip(shape, strides, strict=True))
    )


def shared(values: Any) -> Array:
    """An Array in the same memory. The current stream waits for the work that fills it."""
    capsule = values.__dlpack__(stream=current.stream)
    tensor = _tensor_in(capsule, b"dltensor").contents
    shape, address = tuple(tensor.shape[: tensor.ndim]), tensor.data + tensor.byte_offset
    if tensor.code not in _KINDS or tensor.lanes != 1 or tensor.bits % 8:
        raise TypeError(f"numpy has no type for DLPack's code {tensor.code} of {tensor.bits} bits")
    if tensor.strides and not _is_contiguous(shape, tensor.strides[: tensor.ndim]):
        raise ValueError("the array is not C-contiguous")
    with hip_errors():
        allocation = address_map.find(address)
    if allocation is None and 0 not in shape:
        raise ValueError("the array's memory belongs to another runtime than chipstar")
    dtype = np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")
    visible = allocation is not None and allocation.kind == "managed"
    # A capsule that nobody has renamed releases its tensor when it goes.
    device = Device(tensor.device_id)
    return Array(address, shape, dtype, device, host_visible=visible, base=capsule)
