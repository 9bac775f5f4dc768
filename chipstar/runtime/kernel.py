"""A built kernel, and the buffers that its launches need besides their parameters.

The runtime's argument block is the pipeline's, followed by one address for each such buffer. So
the backend sees only pointers and values at offsets, and dynamic shared memory.
"""

from collections.abc import Callable

from chipstar.abi.library import SLOT_POINTER, SLOT_SHARED, SLOT_VALUE, Field
from chipstar.backends import interface
from chipstar.backends.interface import Place
from chipstar.runtime.device import Device
from chipstar.runtime.memory import Allocation
from chipstar.runtime.stream import Stream
from chipstar.spirv.plan import KernelInfo, LaunchPlan, Service, Slot

_DIRECT = {"value": SLOT_VALUE, "pointer": SLOT_POINTER, "shared": SLOT_SHARED}
_GRID_SYNC_BYTES = 64


class _StreamBuffer:
    """Memory for one launch at a time. A stream runs its launches in order, so they can share."""

    watches_launches = False

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._current: Allocation | None = None
        self._outgrown: list[Allocation] = []

    def at_least(self, size: int) -> Allocation:
        old = self._current
        if old and old.size >= size:
            return old
        self._current = self._stream.device.allocate(max(size, 2 * old.size if old else 1))
        if old:
            self._stream.gate.forget()
            self._outgrown.append(old)
        return self._current

    def collect(self) -> None:
        while self._outgrown:
            self._outgrown.pop().free()

    def release(self) -> None:
        self.collect()
        if self._current:
            self._current.free()


class _Scratch(_StreamBuffer):
    """What the threads of a block keep outside private memory."""


class _Spill(_StreamBuffer):
    """Parameters that exceed the driver's limit."""


class GridSync:
    """Cooperative launches run one at a time on a device: two could starve each other."""

    def __init__(self, device: Device) -> None:
        self.allocation = device.allocate(_GRID_SYNC_BYTES)
        self.previous: interface.Marker | None = None

    def prepare(self, stream: Stream) -> None:
        if self.previous:
            stream.queue.wait_for([self.previous])
        start = Place(self.allocation.address, self.allocation.block)
        stream.device.memory.fill(stream.queue, start, b"\0", _GRID_SYNC_BYTES)

    def release(self) -> None:
        self.allocation.free()


class BuiltKernel:
    def __init__(
        self,
        program: interface.Program,
        plan: LaunchPlan,
        info: KernelInfo,
        data_address: Callable[[], int],
    ) -> None:
        self.plan = plan
        if plan.fault_lines:
            from chipstar.runtime.device_output import note_fault_lines

            note_fault_lines(plan.fault_lines)
        self._hidden = [slot for slot in plan.slots if slot.kind not in _DIRECT]
        self._data = data_address() if any(slot.kind == "data" for slot in plan.slots) else 0
        # A spill is a copy that goes with every launch, which the C library does not repeat.
        # Nor does it tell a checked kernel which allocations there are.
        self.repeatable = not plan.checks and all(slot.kind != "spill" for slot in plan.slots)
        self._name = info.name
        self.pointer_offsets = [p.offset for p in info.parameters if p.kind == "pointer"]
        hidden_offsets = iter(range(info.block_bytes, info.block_bytes + 8 * len(plan.slots), 8))
        fields = [
            Field(_DIRECT[slot.kind], slot.offset, slot.size)
            if slot.kind in _DIRECT
            else Field(SLOT_POINTER, next(hidden_offsets), 0)
            for slot in plan.slots
        ]
        self.backend = program.kernel(plan, fields, info)

    def arguments(self, stream: Stream, block: bytes, work_items: int, cooperative: bool) -> bytes:
        """Appends the hidden addresses to the pipeline's argument block. For commands."""
        addresses = (
            self._address(slot, stream, block, work_items, cooperative) for slot in self._hidden
        )
        return block + b"".join(address.to_bytes(8, "little") for address in addresses)

    def _address(
        self, slot: Slot, stream: Stream, block: bytes, work_items: int, cooperative: bool
    ) -> int:
        if slot.kind == "data":
            return self._data
        if slot.kind == "scratch":
            items = self.plan.max_work_items or work_items
            return stream.attachment(_Scratch).at_least(slot.size * items).address
        if slot.kind == "spill":
            spill = stream.attachment(_Spill).at_least(len(block))
            target = Place(spill.address, spill.block)
            stream.device.memory.copy(stream.queue, target, Place.of(block), len(block))
            stream.keep(block)
            return spill.address
        if slot.offset == Service.GRID_SYNC:
            return stream.device.attachment(GridSync).allocation.address if cooperative else 0
        if slot.offset == Service.REPORT:
            from chipstar.runtime.device_output import ReportBuffer

            return stream.attachment(ReportBuffer).address
        if slot.offset == Service.CHECK and self.plan.checks:
            from chipstar.runtime.checking.buffer import CheckBuffer

            return stream.attachment(CheckBuffer).prepare(self._name, self.plan, block)
        from chipstar.runtime.device_heap import Heap

        if slot.offset == Service.HEAP_IF_ANY and Heap not in stream.device.attachments:
            return 0
        return stream.device.attachment(Heap).address

    def grid_limit(self, limit: tuple[int, ...], grid: tuple[int, ...]) -> tuple[int, ...]:
        """The largest grid that the buffers of a launch of `grid` also serve."""
        grows = not self.plan.max_work_items and any(s.kind == "scratch" for s in self._hidden)
        return grid if grows else limit
