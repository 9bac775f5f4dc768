"""A built kernel, and the buffers that its launches need besides their parameters.

The runtime's argument block is the pipeline's, followed by one address for each such buffer. So
the backend sees only pointers and values at offsets, and dynamic shared memory.
"""

import math
from collections.abc import Callable

from chipstar.backends import interface
from chipstar.backends.interface import Place
from chipstar.base import log
from chipstar.base.demangle import plain_name
from chipstar.native.interface import SLOT_POINTER, SLOT_SHARED, SLOT_VALUE, SLOT_VALUE_AT, Field
from chipstar.runtime.devices.device import Device
from chipstar.runtime.kernels.constants import Constants, ConstantsUnknownError
from chipstar.runtime.memory.address_map import Allocation, round_up
from chipstar.runtime.memory.allocator import allocate
from chipstar.runtime.streams.stream import Stream
from chipstar.spirv.plan import (
    CONSTANT_WORD,
    FRAME_ALIGNMENT,
    KernelInfo,
    LaunchPlan,
    Service,
    Slot,
    VariableInfo,
)
from chipstar.spirv.target import Dim3, blocks_per_unit

_DIRECT = {"value": SLOT_VALUE, "pointer": SLOT_POINTER, "shared": SLOT_SHARED}
_GRID_SYNC_BYTES = 64
# Launches of nearly the same size share a build.
_SHARED_ARRAY_STEP = 4 << 10
# What a driver may lose by aligning variables.
_SHARED_PADDING = 128


def room_within(limit: int, plan: LaunchPlan) -> int:
    """The dynamic shared memory that a limit on all local memory leaves."""
    return limit - plan.static_shared_bytes - plan.added_shared_bytes


def boards_fit(device: Device, plan: LaunchPlan, dynamic: int) -> bool:
    """Whether local memory has room for what the pipeline adds to the program's own."""
    wanted = dynamic * plan.takes_dynamic_shared + _SHARED_PADDING
    return not plan.added_shared_bytes or wanted <= room_within(device.shared.in_all, plan)


def shared_array(device: Device, plan: LaunchPlan, size: int) -> int:
    """The size of the array that must stand for this much dynamic shared memory; 0 for none."""
    size = max(size, 1)  # an argument cannot be empty
    fits = size <= room_within(device.shared.with_argument, plan)
    if not plan.takes_dynamic_shared or (fits and not plan.needs_shared_array):
        return 0
    return max(
        size, min(round_up(size, _SHARED_ARRAY_STEP), room_within(device.shared.in_all, plan))
    )


class _StreamBuffer:
    """Memory for one launch at a time. A stream runs its launches in order, so they can share."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._current: Allocation | None = None

    def at_least(self, size: int) -> Allocation:
        old = self._current
        if old and old.size >= size:
            return old
        self._current = allocate(self._stream.device, max(size, 2 * old.size if old else 1))
        if old:
            self._stream.fast_path.buffer_replaced()
            self._stream.when_idle(old.free)
        return self._current

    def release(self) -> None:
        if self._current:
            self._current.free()


class _Scratch(_StreamBuffer):
    """What the threads of a block keep outside private memory."""


class _Spill(_StreamBuffer):
    """Parameters that exceed the driver's limit."""


class _Frames(_StreamBuffer):
    """The state of blocks that may wait for each other, after counters that start at zero."""

    def at_least(self, size: int) -> Allocation:
        old, frames = self._current, super().at_least(size)
        if frames is not old:
            frames.clear(frames.address, FRAME_ALIGNMENT)
        return frames


class GridSync:
    """Cooperative launches run one at a time on a device: two could starve each other."""

    def __init__(self, device: Device) -> None:
        self.allocation = allocate(device, _GRID_SYNC_BYTES)
        self.previous: interface.Marker | None = None

    def prepare(self, stream: Stream) -> None:
        if self.previous:
            stream.queue.wait_for([self.previous])
        start = Place(self.allocation.address, self.allocation.block)
        stream.device.memory.fill(stream.queue, start, b"\0", _GRID_SYNC_BYTES)

    def release(self) -> None:
        self.allocation.free()


def _hidden_field(slot: Slot, offset: int) -> Field:
    if slot.kind == "constant":
        return Field(SLOT_VALUE_AT, offset, round_up(slot.size, CONSTANT_WORD))
    return Field(SLOT_POINTER, offset, 0)


class BuiltKernel:
    def __init__(
        self,
        program: interface.Program,
        plan: LaunchPlan,
        info: KernelInfo,
        data_address: Callable[[], int],
        constants: Constants,
    ) -> None:
        self.plan = plan
        if plan.emulates_doubles and log.first_time("emulated doubles"):
            log.warn(
                f"the device has no double precision, so kernel {plain_name(info.name)} and any"
                " others that use it get a slow emulation"
            )
        if plan.fault_lines:
            from chipstar.runtime.services.output import note_fault_lines  # lazy

            note_fault_lines(plan.fault_lines)
        self._hidden = [slot for slot in plan.slots if slot.kind not in _DIRECT]
        self._data = data_address() if any(slot.kind == "data" for slot in plan.slots) else 0
        self._constants = constants
        self._copies = {
            slot: constants.address(VariableInfo(slot.offset, slot.size))
            for slot in plan.slots
            if slot.kind == "constant"
        }
        # A spill is a copy that goes with every launch, which the C library does not repeat.
        # Nor does it tell a checked kernel which allocations there are.
        self.repeatable = not plan.checks and all(slot.kind != "spill" for slot in plan.slots)
        self.has_resident_blocks = any(slot.kind == "frames" for slot in plan.slots)
        self._name = info.name
        self.pointer_offsets = [p.offset for p in info.parameters if p.kind == "pointer"]
        hidden_offsets = iter(range(info.block_bytes, info.block_bytes + 8 * len(plan.slots), 8))
        fields = [
            Field(_DIRECT[slot.kind], slot.offset, slot.size)
            if slot.kind in _DIRECT
            else _hidden_field(slot, next(hidden_offsets))
            for slot in plan.slots
        ]
        if plan.plain_addresses:
            for slot, field in zip(plan.slots, fields, strict=True):
                if field.kind == SLOT_POINTER and slot.kind != "null":
                    field.kind, field.size = SLOT_VALUE, 8
        self.backend = program.kernel(plan, fields, info)

    def arguments(self, stream: Stream, block: bytes, grid: Dim3, cooperative: bool) -> bytes:
        """Appends the hidden addresses to the pipeline's argument block. For commands."""
        addresses = (self._address(slot, stream, block, grid, cooperative) for slot in self._hidden)
        return block + b"".join(address.to_bytes(8, "little") for address in addresses)

    def _address(
        self, slot: Slot, stream: Stream, block: bytes, grid: Dim3, cooperative: bool
    ) -> int:
        if slot.kind == "null":
            return 0
        if slot.kind == "data":
            return self._data
        if slot.kind == "constant":
            if not (stream.is_null or stream.blocking):  # a later copy may overtake the launch
                self._constants.forget()
            if not self._constants.are_known:
                raise ConstantsUnknownError
            return self._copies[slot]
        if slot.kind == "scratch":
            items = math.prod(self.plan.global_size(grid))
            return stream.attachment(_Scratch).at_least(slot.size * items).address
        if slot.kind == "frames":
            units = stream.device.target.compute_units
            count = min(math.prod(grid), units * blocks_per_unit(units))
            size = slot.size + slot.offset * round_up(
                stream.device.shared.with_argument, FRAME_ALIGNMENT
            )
            return stream.attachment(_Frames).at_least(FRAME_ALIGNMENT + count * size).address
        if slot.kind == "spill":
            spill = stream.attachment(_Spill).at_least(len(block))
            target = Place(spill.address, spill.block)
            stream.device.memory.copy(stream.queue, target, Place.of(block), len(block))
            stream.keep(block)
            return spill.address
        if slot.offset == Service.GRID_SYNC:
            return stream.device.attachment(GridSync).allocation.address if cooperative else 0
        if slot.offset == Service.REPORT:
            from chipstar.runtime.services.output import ReportBuffer  # lazy

            return stream.watcher(ReportBuffer).address
        if slot.offset == Service.CHECK and self.plan.checks:
            from chipstar.runtime.checking.buffer import CheckBuffer  # lazy

            return stream.watcher(CheckBuffer).prepare(self._name, self.plan, block)
        from chipstar.runtime.services.heap import Heap  # lazy

        if slot.offset == Service.HEAP_IF_ANY and Heap not in stream.device.attachments:
            return 0
        return stream.device.attachment(Heap).address

    def grid_limit(self, limit: Dim3, grid: Dim3) -> Dim3:
        """The largest grid that the buffers of a launch of `grid` also serve."""
        is_full = 0 < self.plan.max_work_items <= math.prod(grid)
        grows = not is_full and any(slot.kind == "scratch" for slot in self._hidden)
        return grid if grows or self.has_resident_blocks else limit
