"""What CUDA's headers need of the runtime, and HIP has no call for."""

import ctypes
import itertools
import os

from chipstar.abi.enums import hipMemoryType
from chipstar.abi.enums import hipPointer_attribute as Attribute
from chipstar.base import log
from chipstar.calls.devices.contexts import hipCtxDestroy, primary_context
from chipstar.calls.execution.launches import launching
from chipstar.calls.memory import pointers
from chipstar.runtime.core.errors import invalid_value, not_supported, require
from chipstar.runtime.core.threads import thread
from chipstar.runtime.memory import allocations
from chipstar.runtime.memory.address_map import Allocation

_NARROW_ATTRIBUTES = (
    Attribute.HIP_POINTER_ATTRIBUTE_MEMORY_TYPE,
    Attribute.HIP_POINTER_ATTRIBUTE_IS_MANAGED,
    Attribute.HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    Attribute.HIP_POINTER_ATTRIBUTE_MAPPED,
    Attribute.HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS,
)
_SIDES = (
    Attribute.HIP_POINTER_ATTRIBUTE_HOST_POINTER,
    Attribute.HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
)
_numbers = itertools.count(1)
_numbered: dict[int, int] = {}


def hipExtCudaRefuseLaunch(stream: int, cause: bytes | None) -> None:
    """Fails as a launch does that a GPU would have run, so that the next wait fails too."""
    with launching(stream):
        raise not_supported(os.fsdecode(cause or b""))


def hipExtCudaDestroyContext(context: int) -> None:
    """hipCtxDestroy, which also frees the memory that was allocated in the context."""
    hipCtxDestroy(context)
    allocations.free_in_context(context)


def hipExtCudaReport(line: bytes | None) -> None:
    """Logs why a call of CUDA's was refused."""
    log.error(os.fsdecode(line or b""))


def hipExtCudaSetLastError(error: int) -> None:
    """Sets the calling thread's last error."""
    thread.record.last_error = error


def _pointer_attribute(found: Allocation, attribute: int, address: int) -> int:
    own = {
        Attribute.HIP_POINTER_ATTRIBUTE_CONTEXT: primary_context(found.device),
        Attribute.HIP_POINTER_ATTRIBUTE_RANGE_SIZE: found.size,
        Attribute.HIP_POINTER_ATTRIBUTE_BUFFER_ID: found.identity,
    }
    if found.kind == "managed":
        own[Attribute.HIP_POINTER_ATTRIBUTE_MEMORY_TYPE] = hipMemoryType.hipMemoryTypeDevice
    if attribute in own:
        return own[Attribute(attribute)]
    return pointers.attribute_of(attribute, address).value


def _store_attribute(data: int, attribute: int, value: int) -> None:
    require(data, "the place for the result is null")
    width = ctypes.c_uint32 if attribute in _NARROW_ATTRIBUTES else ctypes.c_uint64
    width.from_address(data).value = value


def hipExtCudaPointerGetAttribute(data: int, attribute: int, address: int) -> None:
    """hipPointerGetAttribute with CUDA's sizes and answers."""
    found = pointers.find(address)
    value = _pointer_attribute(found, attribute, address) if found else 0
    if not found or (attribute in _SIDES and not value):
        raise invalid_value("")  # no line: this is how programs tell kinds of memory apart
    _store_attribute(data, attribute, value)


def hipExtCudaPointerGetAttributes(count: int, attributes: int, data: int, address: int) -> None:
    """Several attributes as CUDA has them. Those of unknown memory are zeros."""
    require(count and attributes and data, "a list is null or empty")
    found, places = pointers.find(address), (ctypes.c_uint64 * count).from_address(data)
    for name, place in zip((ctypes.c_int * count).from_address(attributes), places, strict=True):
        require(name in list(Attribute), f"{name} is not an attribute of pointers")
        _store_attribute(place, name, _pointer_attribute(found, name, address) if found else 0)


def hipExtCudaNumberHandle(handle: int) -> int:
    """A new number that stands for a handle, where CUDA has an int."""
    number = next(_numbers)
    _numbered[number] = handle
    return number


def hipExtCudaNumberedHandle(number: int, forget: int) -> int:
    """The handle that a number stands for, or null."""
    return _numbered.pop(number, 0) if forget else _numbered.get(number, 0)
