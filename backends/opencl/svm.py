"""Memory through OpenCL 2.0's shared virtual memory.

Device memory is always coarse-grain. Host and managed memory are fine-grain where the devices
have it. Otherwise they are coarse-grain too, and migrate: mapped while the host has them, unmapped
while a device does. Where kernels can reach the driver's pinned buffers, host memory is such a
buffer instead, mapped for life: it never migrates, and copies from it run at the bus's speed.
"""

import ctypes
from collections.abc import Sequence
from typing import Any

from chipstar import log
from chipstar.backends.capabilities import Capabilities
from chipstar.backends.errors import OutOfMemoryError, UnavailableError
from chipstar.backends.interface import Block, MemoryKind, Place, Queue
from chipstar.backends.opencl.binding import cl, info
from chipstar.backends.opencl.driver import address_of, check, core
from chipstar.backends.opencl.strategy import Strategy
from chipstar.settings import Settings

_READ_WRITE, _ALLOC_HOST_PTR, _FINE_GRAIN, _ATOMICS = 1, 1 << 4, 1 << 10, 1 << 11
_MAP_READ_WRITE = 3

_alloc = core("clSVMAlloc", "ppppu")
_free = core("clSVMFree", "ipp")
_memcpy = core("clEnqueueSVMMemcpy", "ipupppupp")
_mem_fill = core("clEnqueueSVMMemFill", "ipp*ppupp")
_map = core("clEnqueueSVMMap", "ipupppupp")
_unmap = core("clEnqueueSVMUnmap", "ippupp")
_map_buffer = core("clEnqueueMapBuffer", "pppupppupp*")
_unmap_buffer = core("clEnqueueUnmapMemObject", "ipppupp")


class SharedVirtualMemory(Strategy):
    name = "svm"
    reachable_list = 0x11B6

    def __init__(self, context: Any, devices: Sequence[Capabilities], chosen: Settings) -> None:
        super().__init__(context, devices, chosen)
        self.set_pointer = core("clSetKernelArgSVMPointer", "ipup")
        self.driver_calls.copy = address_of(_memcpy)
        self.driver_calls.fill = address_of(_mem_fill)
        available = {
            "fine": all(device.fine_grain_svm for device in devices),
            "coarse-pinned": all(device.host_addresses != "none" for device in devices),
            "coarse": True,
        }
        grains = [grain for grain, present in available.items() if present]
        self._grain = chosen.svm_grain or grains[0]
        if self._grain not in grains:
            raise UnavailableError(
                f"CHIP_OCL_SVM_GRAIN={self._grain} is not available on {devices[0].name},"
                f" which has: {', '.join(grains)}"
            )
        self.concurrent_host_access = self._grain == "fine"
        atomics = all(device.svm_atomics for device in devices)
        self._fine_flags = _READ_WRITE | _FINE_GRAIN | (_ATOMICS if atomics else 0)
        self._queue = cl.CommandQueue(context, info(context, "DEVICES")[0])

    def _allocate(self, kind: MemoryKind, size: int, device: Any) -> Block:
        if kind == "host" and self._grain == "coarse-pinned":
            return self._allocate_pinned(size)
        fine = kind != "device" and self._grain == "fine"
        address = _alloc(self.context_handle, self._fine_flags if fine else _READ_WRITE, size, 0)
        if not address:
            raise OutOfMemoryError(f"the driver has no {size} bytes of {kind} memory")
        block = Block(address, size, migrates=kind != "device" and not fine)
        if block.migrates:
            self._map(self._queue.int_ptr, block, blocking=True)
        return block

    def _allocate_pinned(self, size: int) -> Block:
        try:
            buffer = cl.Buffer(self.context, _READ_WRITE | _ALLOC_HOST_PTR, size)
        except cl.Error as error:
            raise OutOfMemoryError(f"the driver cannot pin {size} bytes: {error}") from None
        status = ctypes.c_int32()
        queue, result = self._queue.int_ptr, ctypes.byref(status)
        address = _map_buffer(queue, buffer.int_ptr, 1, _MAP_READ_WRITE, 0, size, 0, 0, 0, result)
        check(status.value, "map pinned memory")
        return Block(address, size, pinned_only=True, handle=buffer)

    def _free(self, block: Block) -> None:
        if block.pinned_only:
            status = _unmap_buffer(
                self._queue.int_ptr, block.handle.int_ptr, block.address, 0, 0, 0
            )
            check(status, "unmap pinned memory")
            self._queue.finish()
            block.handle.release()
        else:
            _free(self.context_handle, block.address)

    def copy(self, queue: Queue, target: Place, source: Place, size: int) -> None:
        check(_memcpy(queue.native, 0, target.address, source.address, size, 0, 0, 0), "copy")

    def _fill_piece(self, queue: Queue, target: Place, pattern: bytes, size: int) -> None:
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
