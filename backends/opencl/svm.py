"""Memory through OpenCL 2.0's shared virtual memory.

Device memory is coarse-grain, or a plain buffer if it is too large for that. Host and managed
memory are fine-grain where the devices have it. Otherwise, where kernels can reach the driver's
pinned buffers, they are such buffers, mapped for life. On request they are coarse-grain too, and
migrate: mapped while the host has them, unmapped while a device does.
"""

import ctypes
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from chipstar.backends.capabilities import Capabilities
from chipstar.backends.errors import OutOfMemoryError
from chipstar.backends.interface import Block, MemoryKind, Place, Queue, Rows
from chipstar.backends.opencl.binding import cl, info
from chipstar.backends.opencl.driver import address_of, check, core
from chipstar.backends.opencl.large_buffers import LargeBuffers
from chipstar.backends.opencl.strategy import Strategy
from chipstar.backends.svm_grain import svm_grain_for
from chipstar.base import log
from chipstar.base.settings import Settings
from chipstar.native.interface import LANDING_BYTES, chipstar_add_pinned, chipstar_remove_pinned

_READ_WRITE, _ALLOC_HOST_PTR, _FINE_GRAIN, _ATOMICS = 1, 1 << 4, 1 << 10, 1 << 11
_MAP_READ_WRITE = 3
_PINNED = {("host", "pinned"), ("managed", "pinned"), ("host", "coarse-pinned")}

_alloc = core("clSVMAlloc", "ppppu")
_free = core("clSVMFree", "ipp")
_memcpy = core("clEnqueueSVMMemcpy", "ipupppupp")
_mem_fill = core("clEnqueueSVMMemFill", "ipp*ppupp")
_map = core("clEnqueueSVMMap", "ipupppupp")
_unmap = core("clEnqueueSVMUnmap", "ippupp")
_map_buffer = core("clEnqueueMapBuffer", "pppupppupp*")
_unmap_buffer = core("clEnqueueUnmapMemObject", "ipppupp")


def _is_large(place: Place) -> bool:
    return place.block is not None and place.block.in_buffer


def _is_on_host(place: Place) -> bool:
    return place.block is None or place.block.pinned_only


class SharedVirtualMemory(Strategy):
    name = "svm"
    reachable_list = 0x11B6

    def __init__(self, context: Any, devices: Sequence[Capabilities], chosen: Settings) -> None:
        super().__init__(context, devices, chosen)
        self.set_pointer = core("clSetKernelArgSVMPointer", "ipup")
        self.driver_calls.copy = address_of(_memcpy)
        self.driver_calls.fill = address_of(_mem_fill)
        self._grain = svm_grain_for(devices, chosen)
        self.reaches_host = self._grain is not None
        self.concurrent_host_access = self._grain in ("fine", "pinned")
        atomics = all(device.svm_atomics for device in devices)
        self._fine_flags = _READ_WRITE | _FINE_GRAIN | (_ATOMICS if atomics else 0)
        self._queue = cl.CommandQueue(context, info(context, "DEVICES")[0])
        if "maps_pinned_memory" in self._quirks:
            self._landing = self._map_pinned(LANDING_BYTES)
            self.driver_calls.landing = self._landing.address

    @cached_property
    def _large(self) -> LargeBuffers:
        return LargeBuffers(self.context)

    def _allocate(self, kind: MemoryKind, size: int, device: Any) -> Block:
        if (kind, self._grain) in _PINNED:
            return self._unlike_svm(self._map_pinned(size))
        if kind == "device" and size > self._largest and "fixes_buffer_addresses" in self._quirks:
            buffer, address = self._large.allocate(device, size)
            return self._unlike_svm(Block(address, size, handle=buffer, in_buffer=True))
        fine = kind != "device" and self._grain == "fine"
        flags = (self._fine_flags if fine else _READ_WRITE) | self._size_flags(size)
        address = _alloc(self.context_handle, flags, size, 0)
        if not address:
            raise OutOfMemoryError(f"the driver has no {size} bytes of {kind} memory")
        block = Block(address, size, migrates=kind != "device" and not fine)
        if block.migrates:
            self._map(self._queue.int_ptr, block, blocking=True)
        return block

    def _map_pinned(self, size: int) -> Block:
        try:
            buffer = cl.Buffer(self.context, _READ_WRITE | _ALLOC_HOST_PTR, size)
        except cl.Error as error:
            raise OutOfMemoryError(f"the driver cannot pin {size} bytes: {error}") from None
        status = ctypes.c_int32()
        queue, result = self._queue.int_ptr, ctypes.byref(status)
        address = _map_buffer(queue, buffer.int_ptr, 1, _MAP_READ_WRITE, 0, size, 0, 0, 0, result)
        check(status.value, "map pinned memory")
        return Block(address, size, pinned_only=True, handle=buffer)

    def _unlike_svm(self, block: Block) -> Block:
        """Has kernels take the block's addresses as plain values, since the driver would refuse."""
        if not chipstar_add_pinned(block.address, block.address + block.size):
            self._free(block)
            raise OutOfMemoryError("the process is out of memory")
        return block

    def _free(self, block: Block) -> None:
        if block.handle is None:
            _free(self.context_handle, block.address)
            return
        chipstar_remove_pinned(block.address)
        if block.pinned_only:
            status = _unmap_buffer(
                self._queue.int_ptr, block.handle.int_ptr, block.address, 0, 0, 0
            )
            check(status, "unmap pinned memory")
            self._queue.finish()
        block.handle.release()

    def copy(self, queue: Queue, target: Place, source: Place, size: int) -> None:
        if not (_is_large(target) or _is_large(source)):
            check(_memcpy(queue.native, 0, target.address, source.address, size, 0, 0, 0), "copy")
        elif not self.copy_rows(queue, Rows(target, 0), Rows(source, 0), size, 1):
            large, host = (source, target) if _is_large(source) else (target, source)
            self._large.exchange(
                queue.native, self._located(large), host.address, size, to_host=host is target
            )

    def copy_rows(self, queue: Queue, target: Rows, source: Rows, width: int, count: int) -> bool:
        if not (_is_large(target.start) or _is_large(source.start)):
            return super().copy_rows(queue, target, source, width, count)
        if _is_on_host(target.start) or _is_on_host(source.start):
            return False
        sides = ((*self._located(side.start), side.pitch) for side in (target, source))
        self._large.copy_rows(queue.native, next(sides), next(sides), width, count)
        return True

    def _fill_piece(self, queue: Queue, target: Place, pattern: bytes, size: int) -> None:
        if _is_large(target):
            self._large.fill(queue.native, self._located(target), pattern, size)
            return
        status = _mem_fill(queue.native, target.address, pattern, len(pattern), size, 0, 0, 0)
        check(status, "fill memory")

    def to_host(self, queue: Queue, block: Block) -> None:
        self._map(queue.native, block, blocking=False)

    def to_device(self, queue: Queue, block: Block) -> None:
        log.debug(f"unmap {block.address:#x}")
        check(_unmap(queue.native, block.address, 0, 0, 0), "move memory to the device")

    def _map(self, queue: int, block: Block, blocking: bool) -> None:
        log.debug(f"map {block.address:#x}")
        status = _map(queue, blocking, _MAP_READ_WRITE, block.address, block.size, 0, 0, 0)
        check(status, "move memory to the host")
