"""What the allocation strategies share. interface.Memory is their contract."""

import ctypes
import mmap
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from chipstar.backends.capabilities import Capabilities
from chipstar.backends.errors import OutOfMemoryError
from chipstar.backends.interface import LARGEST_FILL, Block, MemoryKind, Place, Queue, Rows
from chipstar.backends.opencl.binding import info
from chipstar.backends.opencl.driver import address_of, check, core
from chipstar.base.settings import Settings
from chipstar.native.interface import (
    DriverCalls,
    KernelRecord,
    chipstar_lock_kernel,
    chipstar_unlock_kernel,
)
from chipstar.native.library import libc

_USE_HOST_PTR = 1 << 3
_UNRESTRICTED_SIZE = 1 << 23  # Intel's
_HUGE_PAGE_THRESHOLD = 4 << 20
_Triple = ctypes.c_uint64 * 3

_create_buffer = core("clCreateBuffer", "pppppp")
_read_rows = core("clEnqueueReadBufferRect", "ippu***pppppupp")
_write_rows = core("clEnqueueWriteBufferRect", "ippu***pppppupp")
_copy_rows = core("clEnqueueCopyBufferRect", "ippp***ppppupp")
release_buffer = core("clReleaseMemObject", "ip")
_set_exec_info = core("clSetKernelExecInfo", "ipup*")


def _prefer_huge_pages(block: Block) -> None:
    """Kernels stream through large arrays, and small pages cost them faults and TLB misses."""
    skipped = -block.address % mmap.PAGESIZE
    start, size = ctypes.c_void_p(block.address + skipped), block.size - skipped - mmap.PAGESIZE
    libc.madvise(start, ctypes.c_size_t(size), mmap.MADV_HUGEPAGE)


def _is_ordinary_memory(address: int, size: int) -> bool:
    """Writable, and not a file's. A driver may fail to pin any other, and not say so."""
    with open("/proc/self/maps", "rb") as mappings:
        for line in mappings:
            span, access, _, _, inode = line.split()[:5]
            start, end = (int(edge, 16) for edge in span.split(b"-"))
            if start < address + size and address < end and (access[:2], inode) != (b"rw", b"0"):
                return False
    return True


class Strategy(ABC):
    name: str
    unified = reaches_host = True
    concurrent_host_access = True
    # The clSetKernelExecInfo name under which reachable blocks are listed, if they must be.
    reachable_list: ClassVar[int | None] = None
    # The driver's function that sets a pointer argument: (kernel, index, address).
    set_pointer: Any

    def __init__(self, context: Any, devices: Sequence[Capabilities], chosen: Settings) -> None:
        self.context = context
        self.context_handle: int = context.int_ptr
        self.platform = info(info(context, "DEVICES")[0], "PLATFORM")
        names = ("clFinish", "clFlush", "clEnqueueMarkerWithWaitList", "clReleaseEvent")
        self.driver_calls = DriverCalls(*(address_of(core(name, "i")) for name in names))
        self._on_cpus = all(device.kind == "cpu" for device in devices)
        self._largest = min(device.largest_allocation or device.memory_bytes for device in devices)
        self._quirks = set.intersection(*(set(device.quirks) for device in devices))
        self._lock = threading.Lock()
        self._reachable: set[int] = set()
        self._views: dict[int, int] = {}  # a buffer over each block that has needed one
        self._declared: list[weakref.ref[KernelRecord]] = []

    @abstractmethod
    def _allocate(self, kind: MemoryKind, size: int, device: Any) -> Block: ...

    @abstractmethod
    def _free(self, block: Block) -> None: ...

    @abstractmethod
    def copy(self, queue: Queue, target: Place, source: Place, size: int) -> None: ...

    @abstractmethod
    def _fill_piece(self, queue: Queue, target: Place, pattern: bytes, size: int) -> None: ...

    def fill(self, queue: Queue, target: Place, pattern: bytes, size: int) -> None:
        for done in range(0, size, LARGEST_FILL):
            place = Place(target.address + done, target.block)
            self._fill_piece(queue, place, pattern, min(size - done, LARGEST_FILL))

    def _size_flags(self, size: int) -> int:
        relaxed = size > self._largest and "relaxes_allocation_limit" in self._quirks
        return _UNRESTRICTED_SIZE if relaxed else 0

    def _buffer(self, block: Block) -> int:
        """A buffer whose storage is the block, or 0."""
        if block.in_buffer:
            return int(block.handle.int_ptr)
        with self._lock:
            if block.address not in self._views:
                self._views[block.address] = _create_buffer(
                    self.context_handle, _USE_HOST_PTR, block.size, block.address, 0
                )
            return self._views[block.address]

    def _located(self, place: Place) -> tuple[int, int]:
        """The buffer, and the offset in it."""
        assert place.block
        return self._buffer(place.block), place.address - place.block.address

    def copy_rows(self, queue: Queue, target: Rows, source: Rows, width: int, count: int) -> bool:
        buffers, origins = [], []
        for (address, block), pitch in (target, source):
            if block is None or block.pinned_only:
                buffers.append(0)
                origins.append(_Triple())
                continue
            y, x = divmod(address - block.address, pitch)
            if x + width > pitch and not self._on_cpus:  # copy engines may not wrap a row
                return False
            buffers.append(self._buffer(block))
            origins.append(_Triple(x, y, 0))
            if not buffers[-1]:
                return False
        size, no_events = _Triple(width, count, 1), (0, 0, 0)
        if all(buffers):
            pitches = (source.pitch, 0, target.pitch, 0)
            return not _copy_rows(
                queue.native, *buffers[::-1], *origins[::-1], size, *pitches, *no_events
            )
        call, side = (_write_rows, 0) if buffers[0] else (_read_rows, 1)
        device, host = (target, source)[side], (source, target)[side]
        pitches = (device.pitch, 0, host.pitch, 0)
        places = (buffers[side], 0, origins[side], _Triple(), size)
        return not call(queue.native, *places, *pitches, host.start.address, *no_events)

    def to_host(self, queue: Queue, block: Block) -> None:
        raise AssertionError(f"{self.name} memory does not migrate")

    to_device = to_host

    def allocate(self, kind: MemoryKind, size: int, device: Any) -> Block:
        if kind == "device" and not device.one_memory:
            kind = "managed"  # fine-grain, which is what such a group has been checked for
        try:
            block = self._allocate(kind, size, device.handles[0])
        except OutOfMemoryError as error:
            lifted = self._size_flags(size) or (
                kind == "device" and "fixes_buffer_addresses" in self._quirks
            )
            if size <= self._largest or lifted:
                raise
            raise OutOfMemoryError(f"{error}: its largest allocation is {self._largest}") from None
        if self._on_cpus and size > _HUGE_PAGE_THRESHOLD:
            _prefer_huge_pages(block)
        stays_put = kind == "device" and "keeps_svm_on_device" in self._quirks
        if self.reachable_list and not (block.pinned_only or block.in_buffer or stays_put):
            with self._lock:
                self._reachable.add(block.address)
                self._withdraw_declarations()
        return block

    def free(self, block: Block) -> None:
        if block.address in self._reachable:
            with self._lock:
                self._reachable.discard(block.address)
                self._withdraw_declarations()
        if view := self._views.pop(block.address, 0):
            release_buffer(view)
        self._free(block)

    def pin(self, address: int, size: int) -> Callable[[], object] | None:
        if "pins_buffers_in_place" not in self._quirks or not _is_ordinary_memory(address, size):
            return None
        buffer = _create_buffer(self.context_handle, _USE_HOST_PTR, size, address, 0)
        return partial(release_buffer, buffer) if buffer else None

    def declare(self, kernel: KernelRecord) -> None:
        """Tells the driver that the kernel may reach any block, not only its arguments."""
        with self._lock:
            chipstar_lock_kernel(kernel)
            try:
                for name, value in self._declarations():
                    status = _set_exec_info(kernel.handle, name, ctypes.sizeof(value), value)
                    check(status, "let the kernel reach memory through pointers")
                kernel.declared = True
            finally:
                chipstar_unlock_kernel(kernel)
            if self.reachable_list:
                self._declared.append(weakref.ref(kernel))

    def _declarations(self) -> list[tuple[int, ctypes.Array[Any]]]:
        if not (self.reachable_list and self._reachable):
            return []
        return [(self.reachable_list, (ctypes.c_uint64 * len(self._reachable))(*self._reachable))]

    def _withdraw_declarations(self) -> None:
        while self._declared:
            if (kernel := self._declared.pop()()) is not None:
                chipstar_lock_kernel(kernel)
                kernel.declared = False
                chipstar_unlock_kernel(kernel)
