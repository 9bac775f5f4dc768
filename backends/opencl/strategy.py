"""What the allocation strategies share. interface.Memory is their contract."""

import ctypes
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from chipstar.abi.library import KernelRecord, native
from chipstar.backends.capabilities import Capabilities
from chipstar.backends.interface import Block, MemoryKind, Place, Queue
from chipstar.backends.opencl.driver import address_of, check, core
from chipstar.settings import Settings

_set_exec_info = core("clSetKernelExecInfo", "ipup*")


class Strategy(ABC):
    name: str
    unified = True
    concurrent_host_access = True
    finish_function = address_of(core("clFinish", "i"))
    copy_function = 0
    # The clSetKernelExecInfo name under which reachable blocks are listed, if they must be.
    reachable_list: ClassVar[int | None] = None
    # The driver's function that sets a pointer argument: (kernel, index, address).
    set_pointer: Any

    def __init__(self, context: Any, devices: Sequence[Capabilities], chosen: Settings) -> None:
        self.context = context
        self.context_handle: int = context.int_ptr
        self.platform = context.devices[0].platform
        self._lock = threading.Lock()
        self._reachable: set[int] = set()
        self._declared: list[weakref.ref[KernelRecord]] = []

    @abstractmethod
    def _allocate(self, kind: MemoryKind, size: int, device: Any) -> Block: ...

    @abstractmethod
    def _free(self, block: Block) -> None: ...

    @abstractmethod
    def copy(self, queue: Queue, target: Place, source: Place, size: int) -> None: ...

    @abstractmethod
    def fill(self, queue: Queue, target: Place, pattern: bytes, size: int) -> None: ...

    def to_host(self, queue: Queue, block: Block) -> None:
        raise AssertionError(f"{self.name} memory does not migrate")

    to_device = to_host

    def allocate(self, kind: MemoryKind, size: int, device: Any) -> Block:
        block = self._allocate(kind, size, device.handle)
        if self.reachable_list and not block.pinned_only:
            with self._lock:
                self._reachable.add(block.address)
                self._withdraw_declarations()
        return block

    def free(self, block: Block) -> None:
        if self.reachable_list:
            with self._lock:
                self._reachable.discard(block.address)
                self._withdraw_declarations()
        self._free(block)

    def declare(self, kernel: KernelRecord) -> None:
        """Tells the driver that the kernel may reach any block, not only its arguments."""
        with self._lock:
            native.chipstar_lock_kernel(kernel)
            try:
                for name, value in self._declarations():
                    status = _set_exec_info(kernel.handle, name, ctypes.sizeof(value), value)
                    check(status, "let the kernel reach memory through pointers")
                kernel.declared = True
            finally:
                native.chipstar_unlock_kernel(kernel)
            if self.reachable_list:
                self._declared.append(weakref.ref(kernel))

    def _declarations(self) -> list[tuple[int, ctypes.Array[Any]]]:
        if not (self.reachable_list and self._reachable):
            return []
        return [(self.reachable_list, (ctypes.c_uint64 * len(self._reachable))(*self._reachable))]

    def _withdraw_declarations(self) -> None:
        while self._declared:
            if (kernel := self._declared.pop()()) is not None:
                native.chipstar_lock_kernel(kernel)
                kernel.declared = False
                native.chipstar_unlock_kernel(kernel)
