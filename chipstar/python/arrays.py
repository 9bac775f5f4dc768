"""Arrays in device memory that free themselves."""

import math
import operator
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import numpy.typing as npt

from chipstar.abi.constants import hipMemAttachGlobal
from chipstar.abi.enums import hipMemcpyKind
from chipstar.hip import copies
from chipstar.python.lifetimes import hip_errors, release_unused, release_with
from chipstar.python.pointers import Subscript, contiguous_part
from chipstar.python.scopes import Device, current
from chipstar.runtime import allocations, state

Shape = int | Sequence[int]
NumpyArray = npt.NDArray[Any]

_DLPACK_CPU, _DLPACK_OPENCL = 1, 4


class Array:
    """A C-contiguous array on a device. Make one with `asarray`, `empty` or `zeros`."""

    def __init__(
        self,
        address: int,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        device: Device,
        *,
        host_visible: bool = False,
        base: object = None,
    ) -> None:
        self.address = address
        self.shape = shape
        self.dtype = dtype
        self.device = device
        self.host_visible = host_visible
        self._base = base

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("the array has no dimensions")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<chipstar.Array {self.shape} of {self.dtype} on {self.device}>"

    def __getitem__(self, subscript: Subscript) -> "Array":
        """A contiguous part, in the same memory."""
        first, shape = contiguous_part(self.shape, subscript)
        address = self.address + first * self.dtype.itemsize
        visible = self.host_visible
        return Array(address, shape, self.dtype, self.device, host_visible=visible, base=self)

    def _on_own_device(self) -> AbstractContextManager[object]:
        return nullcontext() if Device() == self.device else self.device

    @hip_errors()
    def _copy(self, target: int, source: int, kind: int) -> None:
        if self.nbytes:
            with self._on_own_device():
                # Waiting first keeps Ctrl-C from leaving a copy pending on freed host memory.
                state.stream(current.stream).synchronize()
                copies.hipMemcpyWithStream(target, source, self.nbytes, kind, current.stream)

    def get(self) -> NumpyArray:
        """A numpy copy, once the current stream's work is done."""
        result = np.empty(self.shape, self.dtype)
        self._copy(result.ctypes.data, self.address, hipMemcpyKind.hipMemcpyDeviceToHost)
        return result

    def set(self, values: npt.ArrayLike) -> None:
        """Overwrites the array, as numpy's `copyto` would."""
        if isinstance(values, np.ndarray) and (values.shape, values.dtype) == (
            self.shape,
            self.dtype,
        ):
            host = np.ascontiguousarray(values)
        else:
            host = np.empty(self.shape, self.dtype)
            np.copyto(host, values)
        self._copy(self.address, host.ctypes.data, hipMemcpyKind.hipMemcpyHostToDevice)

    def _view(self) -> NumpyArray:
        self.device.synchronize()
        if not self.nbytes:
            return np.empty(self.shape, self.dtype)
        return np.asarray(_HostBytes(self)).view(self.dtype).reshape(self.shape)

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> NumpyArray:
        """A copy, unless `copy=False` asks for a view of memory that the host can see."""
        if copy is not False:
            return np.asarray(self.get(), dtype)
        if not self.host_visible:
            raise ValueError("the host cannot see this memory: allocate it with managed=True")
        return np.asarray(self._view(), dtype, copy=False)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_CPU, 0) if self.host_visible else (_DLPACK_OPENCL, self.device.index)

    def __dlpack__(self, **options: Any) -> object:
        """Waits for the device, then shares the memory if the host can see it."""
        if self.host_visible:
            return self._view().__dlpack__(**options)
        if not options.get("copy") and options.get("dl_device") != (_DLPACK_CPU, 0):
            raise BufferError("the host cannot see this memory: use get(), or managed=True")
        if options.get("copy") is False:
            raise BufferError("the host cannot see this memory without a copy")
        return self.get().__dlpack__(**options)


class _HostBytes:
    """Shows numpy an array's bytes. The numpy array keeps this, and so the memory, alive."""

    def __init__(self, array: Array) -> None:
        self._array = array
        self.__array_interface__ = {
            "version": 3,
            "shape": (array.nbytes,),
            "typestr": "|u1",
            "data": (array.address, False),
        }


@hip_errors()
def empty(shape: Shape, dtype: npt.DTypeLike = float, *, managed: bool = False) -> Array:
    """An uninitialised array on the current device.

    The host can see it if it is `managed`, or if the device is a CPU that shares its addresses.
    """
    extents = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    item = np.dtype(dtype)
    if item.hasobject or not item.isnative or item.shape:
        raise TypeError(f"a kernel cannot read items of {item}")
    if min(extents, default=0) < 0:
        raise ValueError(f"the shape {extents} has a negative extent")
    release_unused()
    device = state.current_device()
    shares_memory = device.capabilities.kind == "cpu" and device.memory.concurrent_host_access
    visible = managed or (shares_memory and device.memory.unified)
    size = max(math.prod(extents) * item.itemsize, 1)
    if visible:
        allocation = allocations.allocate_managed(device, size, hipMemAttachGlobal)
    else:
        allocation = allocations.allocate_device(device, size)
    array = Array(allocation.address, extents, item, Device(), host_visible=visible)
    allocation.automatic = True
    # After hipDeviceReset the address may belong to another allocation.
    release_with(array, lambda: None if allocation.freed else allocations.free(allocation))
    return array


@hip_errors()
def zeros(shape: Shape, dtype: npt.DTypeLike = float, *, managed: bool = False) -> Array:
    """Like `empty`, with every byte zero."""
    array = empty(shape, dtype, managed=managed)
    copies.hipMemsetAsync(array.address, 0, array.nbytes, current.stream)
    return array


def asarray(values: Any, dtype: npt.DTypeLike | None = None, *, managed: bool = False) -> Array:
    """A C-ordered copy on the current device of anything that numpy or DLPack can read.

    An Array that already fits is returned as it is.
    """
    if isinstance(values, Array):
        same_type = dtype is None or np.dtype(dtype) == values.dtype
        if same_type and values.device == Device() and (values.host_visible or not managed):
            return values
    elif hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
        values = np.from_dlpack(values)
    host = np.asarray(values, dtype)
    array = empty(host.shape, host.dtype.newbyteorder("="), managed=managed)
    array.set(host)
    return array
