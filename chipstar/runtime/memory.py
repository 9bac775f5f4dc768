"""Allocations, and finding the one that an address lies in."""

import bisect
import ctypes
import itertools
import mmap
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from chipstar.abi.enums import hipError_t
from chipstar.abi.library import Span, native
from chipstar.backends.errors import OutOfMemoryError
from chipstar.backends.interface import Block, MemoryKind
from chipstar.runtime import slabs, spares
from chipstar.runtime.errors import HipError, invalid_value
from chipstar.runtime.threads import ordering

if TYPE_CHECKING:
    from chipstar.runtime.checking.ledger import Ledger
    from chipstar.runtime.device import Device

ALIGNMENT = 256
_identities = itertools.count(1)
watcher: "Ledger | None" = None  # under CHIP_CHECK

# "plain" is hipHostMalloc's memory where kernels can reach none; "registered" is the program's own.
Kind = Literal["device", "host", "managed", "plain", "registered"]


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


class Allocation:
    """A range of addresses that the runtime knows. Only "plain" and "registered" lack a block."""

    def __init__(
        self, device: "Device", kind: Kind, address: int, size: int, block: Block | None
    ) -> None:
        self.device = device
        self.kind = kind
        self.address = address
        self.size = size
        self.block = block
        self.flags = 0
        self.identity = next(_identities)
        self.freed = False
        # The program may free it; otherwise it holds variables or the runtime's own buffers.
        self.public = False
        self.automatic = False  # a Python object frees it, so it cannot leak
        self.slab: slabs.Slab | None = None  # if it is a piece of a shared block
        self.spare = False  # see spares.py
        self.pool: Any = None
        self.hints: Any = None  # from hipMemAdvise and hipMemPrefetchAsync
        self.storage: object = None  # keeps "plain" memory alive

    @property
    def end(self) -> int:
        return self.address + self.size

    def read(self, address: int, size: int) -> bytes:
        """What the memory holds now, whatever work is pending."""
        if self.freed:
            raise invalid_value(f"the allocation at {self.address:#x} has been freed")
        if self.kind == "device":
            return self.device.read(address, size)
        return ctypes.string_at(address, size)

    def publish(self) -> None:
        self.device.note_size(self.size)
        self._index().add(self)
        self.note_usable(True)
        self.device.forget_routes()

    def withdraw(self) -> None:
        """Makes the address unknown. Of two threads that free it, one gets an error."""
        self._index().remove(self)
        self.note_usable(False)
        self.device.forget_routes()

    def note_usable(self, usable: bool) -> None:
        if watcher:
            (watcher.add if usable else watcher.remove)(self)

    def free(self) -> None:
        """No work that uses it may be pending."""
        self.withdraw()
        self.freed = True
        self.storage = None
        if self.spare:  # it has been counted as free already
            self.device.count_bytes(self._counted_bytes)
        if self.slab:
            self.device.count_bytes(-self.slab.piece_bytes)
            _retire(self.slab.piece_bytes, partial(self.device.slabs.give, self.slab, self.address))
        elif self.block:
            release_block(self.device, self.block, self.kind)

    @property
    def _counted_bytes(self) -> int:
        return self.slab.piece_bytes if self.slab else self.block.size if self.block else 0

    def keep_as_spare(self) -> None:
        """Like `free`, for device memory from `allocate`."""
        capacity = self._counted_bytes - ALIGNMENT
        spare = Allocation(self.device, self.kind, self.address, capacity, self.block)
        spare.slab, spare.spare = self.slab, True
        with ordering:
            self.withdraw()
            self.freed = True
            self.device.count_bytes(-self._counted_bytes)
            device_addresses.add(spare)
            spares.keep(spare)

    def put_to_use(self, size: int) -> None:
        """Makes a spare the program's."""
        self.device.count_bytes(self._counted_bytes)
        self.size, self.public, self.spare = size, True, False

    def _index(self) -> "AddressIndex":
        return device_addresses if self.kind == "device" else host_addresses


class AddressIndex:
    """Allocations that do not overlap, in address order."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._allocations: list[Allocation] = []
        self.removals = 0
        self._lock = threading.RLock()  # a finaliser may free memory at any point

    def add(self, allocation: Allocation) -> None:
        with self._lock:
            place = bisect.bisect(self._starts, allocation.address)
            self._starts.insert(place, allocation.address)
            self._allocations.insert(place, allocation)

    def remove(self, allocation: Allocation) -> None:
        with self._lock:
            place = bisect.bisect(self._starts, allocation.address) - 1
            if place < 0 or self._allocations[place] is not allocation:
                raise invalid_value(f"{allocation.address:#x} is already freed")
            del self._starts[place], self._allocations[place]
            self.removals += 1

    def find(self, address: int, size: int = 1) -> Allocation | None:
        """The last allocation that overlaps the range."""
        with self._lock:
            place = bisect.bisect(self._starts, address + size - 1)
            found = self._allocations[place - 1] if place else None
        if found and found.spare and found.address <= address < found.end:
            spares.claim()
            if found.spare:
                return None
        return found if found and address < found.end else None

    def gap(self, address: int) -> tuple[int, int]:
        """From the end of the allocation before the address to the start of the one after it."""
        with self._lock:
            place = bisect.bisect(self._starts, address)
            start = self._allocations[place - 1].end if place else 1
            return start, self._starts[place] if place < len(self._starts) else 2**63

    def all(self) -> list[Allocation]:
        return list(self._allocations)


# Two indexes, because under bufferdevaddr the same number can be both kinds of address.
device_addresses = AddressIndex()
host_addresses = AddressIndex()


def removals() -> int:
    """Changes whenever an address stops meaning what it did."""
    return device_addresses.removals + host_addresses.removals


def find(address: int) -> Allocation | None:
    return device_addresses.find(address) or host_addresses.find(address)


def find_range(address: int, size: int) -> Allocation:
    """The allocation that holds the whole range."""
    allocation = find(address)
    if allocation is None:
        raise invalid_value(f"{address:#x} is not in any allocation")
    check_inside(allocation, address, size)
    return allocation


def check_inside(allocation: Allocation, address: int, size: int) -> None:
    if address + size > allocation.end:
        raise invalid_value(
            f"{size} bytes at {address:#x} run {address + size - allocation.end} bytes past the end"
            f" of the {allocation.size}-byte allocation at {allocation.address:#x}"
        )


def is_mapped(address: int, size: int) -> bool:
    return size < 2**63 and bool(native.chipstar_is_mapped(address, size))


def span_around(address: int) -> Span:
    """The allocation, or else the stretch without any, that holds the address."""
    if allocation := find(address):
        return Span(allocation.address, allocation.end, allocation.kind == "registered")
    starts, ends = zip(device_addresses.gap(address), host_addresses.gap(address), strict=True)
    return Span(max(starts), min(ends), True)


def check_mapped(address: int, size: int) -> None:
    """Refuses a range of the program's own memory that using would crash on."""
    if not is_mapped(address, size):
        raise invalid_value(f"{size} bytes at {address:#x} are not memory of this process")


def _check_room(size: int, available: int) -> None:
    if size > available:
        raise HipError(
            hipError_t.hipErrorOutOfMemory, f"cannot allocate {size} bytes: {available} are free"
        )


def from_driver(device: "Device", kind: MemoryKind, size: int) -> Block:
    try:
        return device.memory.allocate(kind, size, device.backend)
    except OutOfMemoryError:
        if not (spares.release() or (watcher and watcher.end_quarantine())):
            raise
    return device.memory.allocate(kind, size, device.backend)


def _retire(size: int, release: Callable[[], None]) -> None:
    """While checking, freed memory stays unused for a time, so that a stale pointer shows."""
    if watcher:
        watcher.quarantine(size, release)
    else:
        release()


def reserve_block(device: "Device", kind: MemoryKind, size: int) -> Block:
    """Driver memory with `size` bytes from its first aligned address."""
    _check_room(size, device.free_bytes() if kind == "device" else device.host_bytes())
    # Drivers align to less than HIP does. The slack also keeps an end pointer inside the block.
    block = from_driver(device, kind, size + ALIGNMENT)
    if kind == "device":
        device.count_bytes(block.size)
    if block.migrates:
        device.coherence.add(block)
    return block


def release_block(device: "Device", block: Block, kind: Kind) -> None:
    if block.migrates:
        device.coherence.remove(block)
    _retire(block.size, partial(device.memory.free, block))
    if kind == "device":
        device.count_bytes(-block.size)


def allocate(device: "Device", kind: MemoryKind, size: int) -> Allocation:
    room = size + watcher.red_zone(size) if watcher else size
    # OpenCL does not let two queues write to one buffer, so buffers are never shared.
    if kind == "device" and 0 < room <= slabs.MAX_BYTES and device.memory.unified:
        _check_room(size, device.free_bytes())
        slab, address = device.slabs.take(room)
        device.count_bytes(slab.piece_bytes)
        allocation = Allocation(device, kind, address, size, slab.block)
        allocation.slab = slab
    else:
        # Advice about managed memory applies to whole pages.
        alignment = mmap.PAGESIZE if kind == "managed" else ALIGNMENT
        block = reserve_block(device, kind, room + alignment - ALIGNMENT)
        allocation = Allocation(device, kind, round_up(block.address, alignment), size, block)
    allocation.publish()
    return allocation


def allocate_plain(device: "Device", size: int) -> Allocation:
    _check_room(size, device.host_bytes())
    try:
        storage = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    except OSError as error:
        raise MemoryError(f"cannot allocate {size} bytes: {error.strerror}") from None
    address = ctypes.addressof(ctypes.c_char.from_buffer(storage))
    allocation = Allocation(device, "plain", address, size, None)
    allocation.storage = storage
    allocation.publish()
    return allocation
