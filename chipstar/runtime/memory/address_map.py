"""Allocations, and finding the one that an address lies in."""

import ctypes
import itertools
import threading
from collections.abc import Callable, Mapping
from typing import Any, Literal, Protocol, Self

from sortedcontainers import SortedDict

from chipstar.backends.interface import Block, Place
from chipstar.native.interface import (
    chipstar_add_allocation,
    chipstar_is_mapped,
    chipstar_remove_allocation,
)
from chipstar.runtime import replay
from chipstar.runtime.core.errors import invalid_value
from chipstar.runtime.devices.device import Device
from chipstar.spirv.plan import VariableInfo

ALIGNMENT = 256
_identities = itertools.count(1)

# "plain" is hipHostMalloc's memory where kernels can reach none; "registered" is the program's own.
Kind = Literal["device", "host", "managed", "plain", "registered"]


class Watcher(Protocol):
    """What CHIP_CHECK needs to hear of memory, and to decide about it."""

    def add(self, allocation: "Allocation") -> None: ...

    def remove(self, allocation: "Allocation") -> None: ...

    def divide(
        self, allocation: "Allocation", start: int, parts: Mapping[str, VariableInfo]
    ) -> None:
        """Kernels may use only these parts of the allocation, whose offsets count from `start`."""

    def red_zone(self, size: int) -> int:
        """The bytes to leave unused after an allocation."""

    def quarantine(self, size: int, release: Callable[[], None]) -> None: ...

    def end_quarantine(self) -> bool:
        """When memory has run out. Tells whether any was given back."""


watcher: Watcher | None = None


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


class Allocation:
    """A range of addresses that the runtime knows. Only "plain" and "registered" lack a block."""

    def __init__(
        self,
        device: Device,
        kind: Kind,
        address: int,
        size: int,
        block: Block | None,
        release: Callable[[], object] = lambda: None,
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
        self.pool: Any = None
        self.hints: Any = None  # from hipMemAdvise and hipMemPrefetchAsync
        self.before_write: Callable[[], object] = lambda: None  # by a copy or a fill
        self.context = 0  # the one that was current when the program allocated it
        self._release = release

    @property
    def end(self) -> int:
        return self.address + self.size

    @property
    def is_mapped_by_us(self) -> bool:
        """Device memory that the driver does not know. The host copies and fills it."""
        return self.kind == "device" and self.block is not None and self.block.pinned_only

    @property
    def needs_driver(self) -> bool:
        return self.kind == "device" and not self.is_mapped_by_us

    def check_access(self, address: int, size: int, writing: bool) -> None:
        """For a range inside the allocation. Only parts of some allocations can be used."""

    def read(self, address: int, size: int) -> bytes:
        """What the memory holds now, whatever work is pending."""
        if self.freed:
            raise invalid_value(f"the allocation at {self.address:#x} has been freed")
        if not self.needs_driver:
            self.check_access(address, size, writing=False)
            return ctypes.string_at(address, size)
        data = ctypes.create_string_buffer(size)
        self.device.copy_now(Place(ctypes.addressof(data), None), self.at(address), size)
        return data.raw

    def write(self, address: int, data: bytes) -> None:
        """Like `read`, it blocks and is outside all streams. For device memory."""
        self.device.copy_now(self.at(address), Place.of(data), len(data))

    def clear(self, address: int, size: int) -> None:
        self.device.fill_now(self.at(address), b"\0", size)

    def at(self, address: int) -> Place:
        return Place(address, self.block)

    def publish(self) -> Self:
        self._index().add(self)
        if self.block:
            chipstar_add_allocation(self.address, self.end)
        self.note_usable(True)
        replay.memory_added()
        return self

    def withdraw(self) -> None:
        """Makes the address unknown. Of two threads that free it, one gets an error."""
        self._index().remove(self)
        if self.block:
            chipstar_remove_allocation(self.address)
        self.freed = True
        self.note_usable(False)
        replay.memory_removed()

    def note_usable(self, usable: bool) -> None:
        if watcher:
            (watcher.add if usable else watcher.remove)(self)

    def free(self) -> None:
        """No work that uses it may be pending."""
        self.withdraw()
        self._release()

    def _index(self) -> "AddressIndex":
        return device_addresses if self.kind == "device" else host_addresses


class AddressIndex:
    """Allocations that do not overlap, in address order."""

    def __init__(self) -> None:
        self._by_start = SortedDict()
        self._lock = threading.RLock()

    def add(self, allocation: Allocation) -> None:
        with self._lock:
            self._by_start[allocation.address] = allocation

    def remove(self, allocation: Allocation) -> None:
        with self._lock:
            if self._by_start.get(allocation.address) is not allocation:
                raise invalid_value(f"{allocation.address:#x} is already freed")
            del self._by_start[allocation.address]

    def _last_up_to(self, address: int) -> Allocation | None:
        with self._lock:
            found: Allocation | None = self._by_start.get(address) or self._by_start.get(
                next(self._by_start.irange(maximum=address, reverse=True), None)
            )
        return found

    def find(self, address: int, size: int = 1) -> Allocation | None:
        """The last allocation that overlaps the range."""
        found = self._last_up_to(address + size - 1)
        return found if found and address < found.end else None

    def gap(self, address: int) -> tuple[int, int]:
        """From the end of the allocation before the address to the start of the one after it."""
        with self._lock:
            before = self._last_up_to(address)
            return before.end if before else 1, next(self._by_start.irange(address + 1), 2**63)

    def all(self) -> list[Allocation]:
        return list(dict.values(self._by_start))


# Two indexes, because under bufferdevaddr the same number can be both kinds of address.
device_addresses = AddressIndex()
host_addresses = AddressIndex()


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
    return size < 2**63 and bool(chipstar_is_mapped(address, size))


def span_around(address: int) -> replay.Span:
    """The allocation, or else the stretch without any, that holds the address."""
    if allocation := find(address):
        return replay.Span(allocation.address, allocation.end, allocation.kind == "registered")
    starts, ends = zip(device_addresses.gap(address), host_addresses.gap(address), strict=True)
    return replay.Span(max(starts), min(ends), True)


def check_mapped(address: int, size: int) -> None:
    """Refuses a range of the program's own memory that using would crash on."""
    if not is_mapped(address, size):
        raise invalid_value(f"{size} bytes at {address:#x} are not memory of this process")
