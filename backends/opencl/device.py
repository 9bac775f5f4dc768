"""OpenCL devices, and the context that those of one platform share."""

import ctypes
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from chipstar.backends.capabilities import Capabilities, strategy_for
from chipstar.backends.errors import BuildError, UnavailableError
from chipstar.backends.groups import common_capabilities
from chipstar.backends.interface import Built, Compiler
from chipstar.backends.opencl import ptx_edits
from chipstar.backends.opencl.binding import cl, info, signals_kept
from chipstar.backends.opencl.buffer_address import BufferAddresses
from chipstar.backends.opencl.driver import driver_library
from chipstar.backends.opencl.program import Program
from chipstar.backends.opencl.queue import Latch, Marker, Queue
from chipstar.backends.opencl.strategy import Strategy
from chipstar.backends.opencl.svm import SharedVirtualMemory
from chipstar.backends.opencl.usm import UnifiedSharedMemory
from chipstar.base.settings import Settings

_QUICKLY_COMPILED_BYTES = 8 << 10
_STRATEGIES: dict[str, type[Strategy]] = {
    strategy.name: strategy
    for strategy in (UnifiedSharedMemory, SharedVirtualMemory, BufferAddresses)
}


class Member(NamedTuple):
    handle: Any
    capabilities: Capabilities
    whole: int  # the device that it is, or is a part of


class Platform:
    """Makes its context at first use, so that counting and describing devices stays cheap."""

    def __init__(self, handle: Any, chosen: Settings) -> None:
        self.handle = handle
        self.settings = chosen
        self._devices: list[Device] = []
        self._memory: Strategy | None = None
        self._lock = threading.Lock()

    def add(self, members: Sequence[Member]) -> "Device":
        self._devices.append(Device(self, members))
        return self._devices[-1]

    def strategy_name(self) -> str:
        records = [device.capabilities for device in self._devices]
        common = tuple(s for s in records[0].strategies if all(s in r.strategies for r in records))
        if not common:
            raise UnavailableError(f"the devices of {records[0].platform} share no kind of memory")
        return strategy_for(records[0]._replace(strategies=common), self.settings)

    def memory(self) -> Strategy:
        with self._lock:
            if self._memory is None:
                strategy = _STRATEGIES[self.strategy_name()]
                with signals_kept():
                    context = cl.Context([h for device in self._devices for h in device.handles])
                records = [device.capabilities for device in self._devices]
                self._memory = strategy(context, records, self.settings)
            return self._memory


class Device:
    """One OpenCL device, or a group of them."""

    runs_kernels = True

    def __init__(self, platform: Platform, members: Sequence[Member]) -> None:
        self.platform = platform
        self.handles = [member.handle for member in members]
        self.member_count = len(members)
        records = [member.capabilities for member in members]
        self.one_memory = len({member.whole for member in members}) == 1 or all(
            record.shares_host_memory for record in records
        )
        self.capabilities = common_capabilities(records, self.one_memory, platform.settings)
        self._alike = len({record.name for record in records}) == 1

    @property
    def memory(self) -> Strategy:
        return self.platform.memory()

    def new_queue(self, member: int = 0, timed: bool = False) -> Queue:
        profiling = timed and self.platform.settings.queue_profiling
        return Queue(self.memory.context, self.handles[member], profiling)

    def new_latch(self) -> Latch:
        return Latch(cl.UserEvent(self.memory.context))

    def adopt_marker(self, native: int, retain: bool = True) -> Marker:
        return Marker(cl.Event.from_int_ptr(native, retain))

    def native_handles(self, member: int = 0) -> tuple[int, ...]:
        return (
            self.platform.handle.int_ptr,
            self.handles[member].int_ptr,
            self.memory.context.int_ptr,
        )

    @cached_property
    def _takes_binaries(self) -> bool:
        """AddressSanitizer ends the program at an overlapping copy, even one in the driver."""
        sanitized = hasattr(ctypes.CDLL(None), "__asan_init")
        return not (sanitized and "overlaps_path_copies" in self.capabilities.quirks)

    @cached_property
    def compiler(self) -> Compiler | None:
        """Its code is not specialised on a work-group's size, which thread loops do not need."""
        chosen = self.platform.settings
        if (
            "compiles_at_launch" not in self.capabilities.quirks
            or chosen.thread_mapping not in (None, "loops")
            or not self._alike
            or not self._takes_binaries
        ):
            return None
        from chipstar.backends.opencl.pocl.client import servers_for  # lazy

        return servers_for(driver_library(self.platform.handle), info(self.handles[0], "NAME"))

    def build(self, code: bytes, spirv: bool, options: str) -> Program:
        if self.compiler and (built := self.compiler.build(code, options)):
            program = self.restore(built, options)
            program.saved = built
            return program
        if self.capabilities.ptx_architecture:
            options += " -cl-nv-verbose"  # puts register counts in the log
        if "relaxes_allocation_limit" in self.capabilities.quirks:
            options += " -cl-intel-greater-than-4GB-buffer-required"
        create = cl._create_program_with_il if spirv else cl._Program
        program = self._build(lambda context: create(context, code), options, None)
        if self.capabilities.ptx_architecture and (ptx := ptx_edits.edited(code, program.save())):
            program = self.restore(ptx, options)
        # Saving may cost one more compilation, to spare later runs some tens of milliseconds.
        if "compiles_at_launch" in self.capabilities.quirks and len(code) > _QUICKLY_COMPILED_BYTES:
            program.saved = Built(b"", program.log)
        return program

    def restore(self, built: Built, options: str) -> Program:
        def create(context: Any) -> Any:
            return cl._Program(context, self.handles, [built.binary] * self.member_count)

        if not self._takes_binaries:
            raise BuildError("the driver cannot load a binary under AddressSanitizer", "")
        return self._build(create, options, built.log)

    def _build(self, create: Any, options: str, earlier_log: str | None) -> Program:
        program = None
        try:
            with signals_kept():
                program = create(self.memory.context)
                program._build(options.encode(), self.handles)
        except cl.Error as error:
            raise BuildError(str(error), self._log(program) if program else "") from None
        log = self._log(program) if earlier_log is None else earlier_log
        return Program(
            program, log, self.handles[0] if self._alike else None, self.capabilities, self.memory
        )

    def _log(self, program: Any) -> str:
        logs = (program.get_build_info(h, cl.program_build_info.LOG).strip() for h in self.handles)
        return "\n".join(dict.fromkeys(logs)).strip()
