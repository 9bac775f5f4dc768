"""OpenCL devices, and the context that those of one platform share."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from chipstar.abi.library import signals_kept
from chipstar.backends.capabilities import Capabilities, strategy_for
from chipstar.backends.errors import BuildError, UnavailableError
from chipstar.backends.groups import common_capabilities
from chipstar.backends.interface import Built
from chipstar.backends.opencl.binding import cl
from chipstar.backends.opencl.buffer_address import BufferAddresses
from chipstar.backends.opencl.program import Program
from chipstar.backends.opencl.queue import Latch, Marker, Queue
from chipstar.backends.opencl.strategy import Strategy
from chipstar.backends.opencl.svm import SharedVirtualMemory
from chipstar.backends.opencl.usm import UnifiedSharedMemory
from chipstar.settings import Settings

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

    def build(self, code: bytes, spirv: bool, options: str) -> Program:
        if self.capabilities.ptx_architecture:
            options += " -cl-nv-verbose"  # puts register counts in the log
        create = cl._create_program_with_il if spirv else cl._Program
        return self._build(lambda context: create(context, code), options, None)

    def restore(self, built: Built, options: str) -> Program:
        def create(context: Any) -> Any:
            return cl._Program(context, self.handles, [built.binary] * self.member_count)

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
