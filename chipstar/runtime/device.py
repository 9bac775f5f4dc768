"""A HIP device: its limits, streams and buffers."""

import ctypes
import os
from collections.abc import Callable
from typing import Protocol, TypeVar, cast

from chipstar.abi.enums import hipError_t, hipLimit_t
from chipstar.abi.library import WAIT_DEVICE, WAIT_STREAM
from chipstar.backends import interface
from chipstar.backends.capabilities import strategy_for, target_for
from chipstar.backends.interface import Marker, Memory, Place, Queue
from chipstar.runtime import memory, spares
from chipstar.runtime.coherence import Coherence
from chipstar.runtime.errors import require
from chipstar.runtime.memory import Allocation
from chipstar.runtime.slabs import Slabs
from chipstar.runtime.stream import Stream
from chipstar.runtime.threads import ordering
from chipstar.settings import settings
from chipstar.spirv.target import DEFAULT_STACK_BYTES, MAX_BLOCK_THREADS

MAX_GRID = (2**31 - 1, 65535, 65535)
_MAX_SHARED_BYTES = 64 << 10
_SMALL_ALLOCATION = 2**32 - 1
_DEFAULT_LIMITS = {
    hipLimit_t.hipLimitStackSize: DEFAULT_STACK_BYTES,
    hipLimit_t.hipLimitPrintfFifoSize: 32 << 20,
    hipLimit_t.hipLimitMallocHeapSize: 8 << 20,
}


class Attachment(Protocol):
    """State that another module keeps for a device, until the device is reset."""

    def release(self) -> None: ...


A = TypeVar("A", bound=Attachment)


class Device:
    def __init__(self, index: int, backend: interface.Device, everyone: "list[Device]") -> None:
        self.index = index
        self.backend = backend
        self.capabilities = backend.capabilities
        self.target = target_for(self.capabilities, settings())
        strategy_for(self.capabilities, settings())  # refuses a bad choice before any work
        self.max_shared_bytes = min(self.capabilities.shared_bytes, _MAX_SHARED_BYTES)
        self.max_block_threads = MAX_BLOCK_THREADS
        if self.target.thread_mapping == "native":
            self.max_block_threads = min(MAX_BLOCK_THREADS, self.capabilities.max_work_group)
        self._everyone = everyone
        self._memory: Memory | None = None
        self._coherence: Coherence | None = None
        self._service_queue: Queue | None = None
        self._used_bytes = 0
        self.slabs = Slabs(
            memory.ALIGNMENT,
            lambda size: memory.from_driver(self, "device", size),
            lambda block: self.memory.free(block),
        )
        self.plan_changes = 0
        self.largest_allocation = _SMALL_ALLOCATION
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.limits = dict(_DEFAULT_LIMITS)
        self.flags = 0
        self.cache_config = 0
        self.enabled_peers: set[int] = set()
        self.attachments: dict[Callable[..., Attachment], Attachment] = {}
        self.after_waits: list[Callable[[], None]] = []
        self.streams: list[Stream] = []  # destroyed ones too, until their work is done
        self._null_stream: Stream | None = None
        # The null stream and blocking streams wait for each other. See Stream._follow_null_rules.
        self.ahead_of_null: set[Stream] = set()
        self.capturing: set[Stream] = set()

    @property
    def active(self) -> bool:
        spares.claim()
        return bool(self.streams or self._used_bytes)

    @property
    def memory(self) -> Memory:
        if self._memory is None:
            self._memory = self.backend.memory
        return self._memory

    @property
    def neighbours(self) -> "list[Device]":
        """The devices in the same address space, this one included."""
        platform = self.capabilities.platform
        return [other for other in self._everyone if other.capabilities.platform == platform]

    @property
    def coherence(self) -> Coherence:
        if self._coherence is None:
            with ordering:
                first = self.neighbours[0]
                first._coherence = first._coherence or Coherence(self.memory, self.neighbours)
                self._coherence = first._coherence
        return self._coherence

    @property
    def null_stream(self) -> Stream:
        if self._null_stream is None:
            with ordering:
                self._null_stream = self._null_stream or Stream(self, null=True)
        return self._null_stream

    def least_used_member(self) -> int:
        """Of a group's members, the one with the fewest streams. Member 0 also has the null one."""
        used = [s.member for s in list(self.streams) if not (s.is_null or s.destroyed)]
        return min(reversed(range(self.backend.member_count)), key=used.count)

    def can_reach(self, other: "Device") -> bool:
        """Whether kernels here can use the other device's pointers."""
        return other is self or (other.memory is self.memory and self.memory.unified)

    def attachment(self, kind: Callable[["Device"], A]) -> A:
        """This device's one instance of the class, made at first use."""
        if kind not in self.attachments:
            with ordering:
                if kind not in self.attachments:
                    self.attachments[kind] = kind(self)
        return cast(A, self.attachments[kind])

    def set_limit(self, limit: hipLimit_t, value: int) -> None:
        """Waits for the device, and drops the buffers that the old value sized."""
        from chipstar.runtime.device_heap import Heap
        from chipstar.runtime.device_output import ReportBuffer

        self.forget_launches()
        self.synchronize()
        if limit == hipLimit_t.hipLimitMallocHeapSize and Heap in self.attachments:
            require(not self.attachment(Heap).in_use(), "kernels hold memory of the current heap")
            self.attachments.pop(Heap).release()
        if limit == hipLimit_t.hipLimitPrintfFifoSize:
            for stream in list(self.streams):
                stream.detach(ReportBuffer)
        self.limits[limit] = value

    def free_bytes(self) -> int:
        spares.claim()
        return max(0, self.capabilities.memory_bytes - self._used_bytes)

    def host_bytes(self) -> int:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

    def count_bytes(self, change: int) -> None:
        with ordering:
            self._used_bytes += change

    def note_size(self, size: int) -> None:
        """Kernels are built for allocations below a power of two, and rebuilt for larger ones."""
        if size > self.largest_allocation:
            for device in self.neighbours:
                device.largest_allocation = 2 ** size.bit_length() - 1
                device.forget_launches()

    def allocate(self, size: int) -> Allocation:
        return memory.allocate(self, "device", size)

    # These three block, and are outside all streams.

    def write(self, address: int, data: bytes) -> None:
        self.copy_now(self._place(address, len(data)), Place.of(data), len(data))

    def read(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.copy_now(Place(ctypes.addressof(data), None), self._place(address, size), size)
        return data.raw

    def fill(self, address: int, pattern: bytes, size: int) -> None:
        if size:
            self.memory.fill(self._queue(), self._place(address, size), pattern, size)
            self._queue().finish()

    def copy_now(self, target: Place, source: Place, size: int) -> None:
        if size:
            self.memory.copy(self._queue(), target, source, size)
            self._queue().finish()

    def _place(self, address: int, size: int) -> Place:
        return Place(address, memory.find_range(address, size).block if size else None)

    def _queue(self) -> Queue:
        if self._service_queue is None:
            with ordering:
                self._service_queue = self._service_queue or self.backend.new_queue()
        return self._service_queue

    def close_gates(self) -> None:
        with ordering:
            for stream in self.streams:
                stream.gate.close()

    def forget_launches(self) -> None:
        """Makes Python plan every launch again, because something in the plans is going away."""
        with ordering:
            self.plan_changes += 1
            for stream in self.streams:
                stream.gate.forget()

    def drain(self) -> None:
        """Waits for all streams, and reports nothing."""
        for stream in list(self.streams):
            stream.drain()

    def synchronize(self) -> None:
        for stream in list(self.capturing):
            stream.check_not_capturing("waiting for the device")
        self.drain()
        self.after_wait()
        with ordering:
            others = [stream for stream in self.streams if not stream.is_null]
            if self._null_stream and all(s.known_idle() and not s.gate.is_open for s in others):
                self._null_stream.allow_waits(WAIT_DEVICE)

    def note_work(self) -> None:
        """Waiting for the device is no longer the same as waiting for its null stream."""
        spares.forbid_frees()
        if self._null_stream:
            self._null_stream.gate.record.plain_wait &= WAIT_STREAM

    def forget_routes(self) -> None:
        """An allocation comes or goes, where any device may have planned copies or graphs."""
        with ordering:
            for device in self._everyone:
                for stream in device.streams:
                    stream.gate.forget_routes()
                    stream.gate.forget_graphs()

    def after_wait(self) -> None:
        """A synchronisation point: the host gets its memory back, and hears from the kernels."""
        self.coherence.synchronize()
        for action in self.after_waits:
            action()
        failures = [stream.after_wait() for stream in list(self.streams)]
        for failure in failures:
            if failure:
                raise failure

    def reset(self) -> None:
        self.drain()
        self.forget_launches()
        for stream in list(self.streams):
            stream.destroy()
            stream.after_wait()
        for attachment in reversed(list(self.attachments.values())):
            attachment.release()
        spares.release()
        for allocation in memory.device_addresses.all() + memory.host_addresses.all():
            if allocation.device is self and allocation.public:
                allocation.free()
        self._start_afresh()

    def refuse_null_stream_in_capture(self) -> None:
        for stream in list(self.capturing):
            if stream.blocking and stream.capture:
                stream.capture.refuse(
                    hipError_t.hipErrorStreamCaptureImplicit,
                    "the null stream would have to wait for a stream that is capturing",
                )

    def bridge(self, marker: Marker) -> Marker:
        """A marker that this device's queues can wait for, for one of another platform."""
        from chipstar.runtime.host_work import relay

        return relay(marker, self.backend.new_latch())
