"""The memory that programs allocate and free."""

import ctypes

from chipstar.abi import constants
from chipstar.abi.enums import hipError_t
from chipstar.base import log
from chipstar.runtime.core.errors import (
    HipError,
    check_flags,
    invalid_value,
    not_supported,
    require,
)
from chipstar.runtime.core.threads import thread
from chipstar.runtime.devices.device import Device, opened
from chipstar.runtime.memory import address_map, registered
from chipstar.runtime.memory.address_map import Allocation
from chipstar.runtime.memory.allocator import allocate, allocate_plain, allocator_of
from chipstar.runtime.streams.stream import check_no_capture, streams_of

_COHERENCE_FLAGS = constants.hipHostMallocCoherent | constants.hipHostMallocNonCoherent
_HOST_FLAGS = (
    constants.hipHostMallocPortable
    | constants.hipHostMallocMapped
    | constants.hipHostMallocWriteCombined
    | constants.hipHostMallocNumaUser
    | constants.hipHostMallocUncached
    | _COHERENCE_FLAGS
)
_REGISTER_FLAGS = (
    constants.hipHostRegisterPortable
    | constants.hipHostRegisterMapped
    | constants.hipHostRegisterIoMemory
    | constants.hipHostRegisterReadOnly
    | constants.hipExtHostRegisterUncached
)


def _public(allocation: Allocation, flags: int) -> Allocation:
    allocation.public = True
    allocation.context = thread.contexts[-1] if thread.contexts else 0
    allocation.flags = flags
    return allocation


def _no_mapping(device: Device, what: str) -> HipError:
    return not_supported(f"the {device.memory.name} strategy has no {what} on this device")


def allocate_device(device: Device, size: int, flags: int = 0) -> Allocation:
    check_no_capture("allocating memory")
    return _public(allocate(device, size), flags)


def check_host_flags(flags: int) -> None:
    check_flags(flags, _HOST_FLAGS)
    require(~flags & _COHERENCE_FLAGS, "memory cannot be both coherent and non-coherent")


def allocate_host(device: Device, size: int, flags: int) -> Allocation:
    check_no_capture("allocating memory")
    if flags & constants.hipHostMallocWriteCombined:
        log.warn("hipHostMallocWriteCombined is ignored")
    if device.memory.reaches_host:
        flags |= constants.hipHostMallocMapped | constants.hipHostMallocPortable
        return _public(allocate(device, size, "host"), flags)
    if flags & constants.hipHostMallocMapped:
        raise _no_mapping(device, "mapped host memory")
    return _public(allocate_plain(device, size), flags)


def allocate_managed(device: Device, size: int, flags: int) -> Allocation:
    check_no_capture("allocating memory")
    if not device.memory.reaches_host:
        raise _no_mapping(device, "managed memory")
    return _public(allocate(device, size, "managed"), flags)


def allocate_managed_variable(device: Device, initial: bytes) -> Allocation | None:
    if not device.memory.reaches_host:
        return None
    allocation = allocate(device, len(initial), "managed")
    ctypes.memmove(allocation.address, initial, len(initial))
    return allocation


def register(device: Device, address: int, size: int, flags: int) -> Allocation:
    check_flags(flags, _REGISTER_FLAGS)
    require(address and size, "the range is null or empty")
    address_map.check_mapped(address, size)
    if address_map.host_addresses.find(address, size):
        raise HipError(
            hipError_t.hipErrorHostMemoryAlreadyRegistered,
            f"{size} bytes at {address:#x} overlap memory that is registered or pinned",
        )
    if device.memory.unified and address_map.device_addresses.find(address, size):
        raise invalid_value(f"{address:#x} is device memory")
    if flags & constants.hipHostRegisterMapped and not device.memory.reaches_host:
        raise _no_mapping(device, "mapping of the program's own memory")
    allocation: Allocation = Allocation(
        device, "registered", address, size, None, lambda: registered.remove(allocation)
    )
    registered.add(allocation)
    return _public(allocation.publish(), flags)


def device_pointer(device: Device, allocation: Allocation, address: int) -> int:
    """What kernels call an address in the allocation."""
    if allocation.kind == "registered":
        return registered.device_address(device, allocation, address)
    if allocation.block is None:
        raise _no_mapping(device, "mapping of this host memory")
    return address


def starting_at(found: Allocation | None, address: int) -> Allocation:
    """Checks that the address is one that an allocating call returned."""
    if found is None or not found.public:
        raise invalid_value(f"{address:#x} is not an allocation, or is already freed")
    if found.address != address:
        raise invalid_value(f"{address:#x} is inside the allocation at {found.address:#x}")
    return found


def free(allocation: Allocation) -> None:
    """Waits for every device that could be using the memory."""
    check_no_capture("freeing memory")
    for device in opened:
        streams_of(device).drain()
    if allocation.pool:
        allocation.pool.free(allocation, None)
    else:
        allocation.free()
    streams_of(allocation.device).after_wait()


def _all_public() -> list[Allocation]:
    known = address_map.device_addresses.all() + address_map.host_addresses.all()
    return [allocation for allocation in dict.fromkeys(known) if allocation.public]


def free_in_context(context: int) -> None:
    for allocation in _all_public():
        if allocation.context == context:
            free(allocation)


def free_all(device: Device) -> None:
    """The device must be idle."""
    for allocation in _all_public():
        if allocation.device is device:
            allocation.free()
    allocator_of(device).release_kept()
