"""Virtual memory management, for devices that work in the process's own memory.

A reservation is a range without access, and physical memory a file in memory that is mapped over
parts of it. The whole reservation is one allocation, so that a copy may cross from part to part.
"""

import ctypes
import errno
import mmap
import os
import weakref
from collections.abc import Iterator
from typing import NamedTuple

from sortedcontainers import SortedDict

from chipstar.abi.enums import hipError_t, hipMemAccessFlags
from chipstar.backends.interface import Block
from chipstar.base import memory_file
from chipstar.native.interface import chipstar_note_aliased
from chipstar.native.library import libc
from chipstar.runtime import replay
from chipstar.runtime.core.errors import invalid_value, not_supported, require
from chipstar.runtime.core.handles import Handles
from chipstar.runtime.core.threads import ordering
from chipstar.runtime.devices.device import Device, opened
from chipstar.runtime.memory import address_map
from chipstar.runtime.memory.address_map import Allocation, round_up
from chipstar.runtime.memory.allocator import allocator_of
from chipstar.runtime.streams.stream import streams_of

GRANULARITY = mmap.PAGESIZE
READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
MAP_FIXED, _MAP_NORESERVE = 0x10, 0x4000
_PROTECTIONS: dict[int, int] = {
    hipMemAccessFlags.hipMemAccessFlagsProtNone: 0,
    hipMemAccessFlags.hipMemAccessFlagsProtRead: mmap.PROT_READ,
    hipMemAccessFlags.hipMemAccessFlagsProtReadWrite: READ_WRITE,
}

_word, _int = ctypes.c_int64, ctypes.c_int
_mmap = ctypes.CFUNCTYPE(_word, _word, _word, _int, _int, _int, _word, use_errno=True)(
    ("mmap", libc)
)
unmap_pages = ctypes.CFUNCTYPE(_int, _word, _word)(("munmap", libc))

physicals: Handles["Physical"] = Handles("memory handle", hipError_t.hipErrorInvalidValue)


def map_pages(
    address: int, size: int, protection: int, flags: int = 0, file: int = -1, offset: int = 0
) -> int:
    """Shared pages of the file, or without one private pages of zeros."""
    flags |= mmap.MAP_SHARED if file >= 0 else mmap.MAP_PRIVATE | mmap.MAP_ANON | _MAP_NORESERVE
    mapped: int = _mmap(address, size, protection, flags, file, offset)
    if mapped == -1:
        cause = f"cannot map {size} bytes: {os.strerror(ctypes.get_errno())}"
        raise MemoryError(cause) if ctypes.get_errno() == errno.ENOMEM else invalid_value(cause)
    return mapped


def new_file(size: int) -> int:
    try:
        file = memory_file.create("chipstar")
    except OSError as error:
        raise MemoryError(f"cannot make shared memory: {error.strerror}") from None
    os.ftruncate(file, size)
    return file


def check_supported(device: Device, what: str = "virtual memory management") -> None:
    if not device.works_in_process_memory:
        raise not_supported(f"{what} needs a CPU device with unified addressing")


def _check_pages(*numbers: int) -> None:
    whole = all(number % GRANULARITY == 0 and number < 2**63 for number in numbers)
    require(whole, f"an address, size or offset is not a multiple of {GRANULARITY}")


class Physical:
    """It lasts while the program holds its handle, or has it mapped."""

    def __init__(self, device: Device, size: int, properties: bytes) -> None:
        check_supported(device)
        require(size, "the size is 0")
        _check_pages(size)
        self.size, self.properties = size, properties
        weakref.finalize(self, allocator_of(device).count_elsewhere(size)).atexit = False
        self.file = new_file(size)
        weakref.finalize(self, os.close, self.file).atexit = False
        self.places: list[Reservation] = []  # for each of its mappings
        self._references = 1
        self.handle = physicals.add(self)

    def retain(self) -> int:
        with ordering:
            self._references += 1
            return physicals.add(self, self.handle)

    def release(self) -> None:
        with ordering:
            self._references -= 1
            if not self._references:
                physicals.discard(self.handle)


class Mapping(NamedTuple):
    start: int
    end: int
    physical: Physical
    offset: int
    access: dict[Device, int]  # hipMemAccessFlags

    @property
    def protection(self) -> int:
        """All devices share the pages, so they get the widest access that any has."""
        return max((_PROTECTIONS[flags] for flags in self.access.values()), default=0)


class Reservation(Allocation):
    def __init__(self, device: Device, size: int, alignment: int, wish: int) -> None:
        check_supported(device)
        require(
            size and alignment.bit_count() <= 1, "the size is 0, or the alignment no power of 2"
        )
        alignment = max(alignment, GRANULARITY)
        _check_pages(size, wish, size + alignment)
        # The slack also keeps an end pointer out of the next allocation.
        start = map_pages(wish, size + alignment, 0)
        address = round_up(start, alignment)
        block = Block(address, size, pinned_only=True)
        super().__init__(
            device, "device", address, size, block, lambda: unmap_pages(start, size + alignment)
        )
        self._mappings = SortedDict()  # by start
        self.publish()

    def _overlapping(self, address: int, size: int) -> Iterator[Mapping]:
        """The last first."""
        for start in self._mappings.irange(maximum=address + size - 1, reverse=True):
            if self._mappings[start].end <= address:
                return
            yield self._mappings[start]

    def covering(self, address: int, size: int) -> list[Mapping]:
        with ordering:
            found = list(self._overlapping(address, size))
        covered = sum(min(m.end, address + size) - max(m.start, address) for m in found)
        require(size and covered == size, f"{size} bytes at {address:#x} are not all mapped")
        return found

    def _exactly(self, address: int, size: int) -> list[Mapping]:
        found = self.covering(address, size)
        whole = (found[-1].start, found[0].end) == (address, address + size)
        require(whole, "the range has only a part of what one hipMemMap has mapped")
        return found

    def check_access(self, address: int, size: int, writing: bool) -> None:
        needed = READ_WRITE if writing else mmap.PROT_READ
        allowed = all(mapping.protection >= needed for mapping in self.covering(address, size))
        require(allowed, f"hipMemSetAccess has not allowed this use of {address:#x}")

    def map(self, address: int, size: int, physical: Physical, offset: int) -> None:
        _check_pages(address, size, offset)
        require(0 < size <= physical.size - offset, "the range is empty, or exceeds the handle's")
        with ordering:
            require(
                not any(self._overlapping(address, size)), "part of the range is mapped already"
            )
            self._mappings[address] = Mapping(address, address + size, physical, offset, {})
            physical.places.append(self)
            if len(physical.places) > 1:  # kernels can no longer tell memory apart by its address
                for place in (physical.places[0], self):
                    chipstar_note_aliased(place.address)
                replay.kernels_changed()

    def set_access(self, address: int, size: int, access: dict[Device, int]) -> None:
        require(set(access.values()) <= set(_PROTECTIONS), "the flags are not hipMemAccessFlags")
        for device in access:
            check_supported(device)
        mappings = self._exactly(address, size)
        if any(
            flags < m.access.get(device, 0) for m in mappings for device, flags in access.items()
        ):
            _wait_for_users()
        for m in mappings:
            m.access.update(access)
            map_pages(m.start, m.end - m.start, m.protection, MAP_FIXED, m.physical.file, m.offset)

    def unmap(self, address: int, size: int) -> None:
        self._exactly(address, size)
        _wait_for_users()
        with ordering:
            for mapping in self._exactly(address, size):
                del self._mappings[mapping.start]
                mapping.physical.places.remove(self)
            map_pages(address, size, 0, MAP_FIXED)

    def give_back(self, address: int, size: int) -> None:
        require((address, size) == (self.address, self.size), "that is not the whole reservation")
        require(not self._mappings, "part of the range is still mapped")
        self.free()


def _wait_for_users() -> None:
    for device in opened:
        streams_of(device).drain()


def reservation_at(address: int, size: int = 1) -> Reservation:
    found = address_map.find_range(address, size)
    if not isinstance(found, Reservation):
        raise invalid_value(f"{address:#x} is not from hipMemAddressReserve")
    return found
