"""The memory that programs allocate and free."""

import ctypes

from chipstar import log
from chipstar.abi import constants
from chipstar.abi.enums import hipError_t
from chipstar.runtime import memory, spares, state
from chipstar.runtime.device import Device
from chipstar.runtime.errors import HipError, check_flags, invalid_value, not_supported, require
from chipstar.runtime.memory import Allocation
from chipstar.runtime.threads import ordering
from chipstar.settings import settings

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
    allocation.flags = flags
    return allocation


def _no_mapping(device: Device, what: str) -> HipError:
    return not_supported(f"the {device.memory.name} strategy has no {what} on this device")


def allocate_device(device: Device, size: int, flags: int = 0) -> Allocation:
    state.check_no_capture("allocating memory")
    return _public(spares.take(device, size) or device.allocate(size), flags)


def check_host_flags(flags: int) -> None:
    check_flags(flags, _HOST_FLAGS)
    require(~flags & _COHERENCE_FLAGS, "memory cannot be both coherent and non-coherent")


def allocate_host(device: Device, size: int, flags: int) -> Allocation:
    state.check_no_capture("allocating memory")
    if flags & constants.hipHostMallocWriteCombined:
        log.warn("hipHostMallocWriteCombined is ignored")
    if device.memory.unified:
        flags |= constants.hipHostMallocMapped | constants.hipHostMallocPortable
        return _public(memory.allocate(device, "host", size), flags)
    if flags & constants.hipHostMallocMapped:
        raise _no_mapping(device, "mapped host memory")
    return _public(memory.allocate_plain(device, size), flags)


def allocate_managed(device: Device, size: int, flags: int) -> Allocation:
    state.check_no_capture("allocating memory")
    if not device.memory.unified:
        raise _no_mapping(device, "managed memory")
    return _public(memory.allocate(device, "managed", size), flags)


def allocate_managed_variable(device: Device, initial: bytes) -> Allocation | None:
    if not device.memory.unified:
        return None
    allocation = memory.allocate(device, "managed", len(initial))
    ctypes.memmove(allocation.address, initial, len(initial))
    return allocation


def reaches_registered(device: Device) -> bool:
    return device.memory.unified and device.capabilities.host_addresses == "all"


def register(device: Device, address: int, size: int, flags: int) -> Allocation:
    check_flags(flags, _REGISTER_FLAGS)
    require(address and size, "the range is null or empty")
    memory.check_mapped(address, size)
    if memory.host_addresses.find(address, size):
        raise HipError(
            hipError_t.hipErrorHostMemoryAlreadyRegistered,
            f"{size} bytes at {address:#x} overlap memory that is registered or pinned",
        )
    if device.memory.unified and memory.device_addresses.find(address, size):
        raise invalid_value(f"{address:#x} is device memory")
    if flags & constants.hipHostRegisterMapped and not reaches_registered(device):
        raise _no_mapping(device, "mapping of the program's own memory")
    allocation = Allocation(device, "registered", address, size, None)
    allocation.publish()
    return _public(allocation, flags)


def device_pointer(device: Device, allocation: Allocation, address: int) -> int:
    """What kernels call an address in the allocation."""
    if allocation.block is None and not (
        allocation.kind == "registered" and reaches_registered(device)
    ):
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
    state.check_no_capture("freeing memory")
    for device in state.started_devices():
        device.drain()
    reusable = allocation.kind == "device" and allocation.size <= spares.MAX_BYTES
    if allocation.pool:
        allocation.pool.free(allocation, None)
    elif reusable and settings().replay:
        allocation.keep_as_spare()
    else:
        allocation.free()
    allocation.device.after_wait()
    if reusable:
        _allow_repeats()


def _allow_repeats() -> None:
    """Lets the C library allocate until a capture begins, and free until there is new work."""
    devices = state.started_devices()
    with ordering:
        if not any(device.capturing for device in devices):
            repeats = spares.repeats()  # first, so that work which the check misses changes it
            idle = all(stream.settled() for device in devices for stream in device.streams)
            spares.allow(repeats if idle else None)
