"""Copies and fills of up to three dimensions."""

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from chipstar.abi.enums import hipError_t, hipMemcpyKind
from chipstar.abi.library import ASYNC_COPY, ASYNC_FILL, COPY, FILL, Route
from chipstar.backends.interface import LARGEST_FILL, Place, Rows
from chipstar.runtime import memory, state, threads
from chipstar.runtime.device import Device
from chipstar.runtime.errors import HipError, invalid_value, require
from chipstar.runtime.memory import Allocation
from chipstar.runtime.stream import Stream
from chipstar.runtime.threads import ordering
from chipstar.spirv.target import Dim3

# Up to this size, an asynchronous copy from pageable memory takes a snapshot and does not block.
_MAX_SNAPSHOT_BYTES = 1 << 20
_FEW_ROWS = 4  # fewer than this are copied one by one

# Whether the target, and the source, are on the device. None: the address tells.
_SIDES: dict[int, tuple[bool | None, bool | None]] = {
    hipMemcpyKind.hipMemcpyHostToHost: (False, False),
    hipMemcpyKind.hipMemcpyHostToDevice: (True, False),
    hipMemcpyKind.hipMemcpyDeviceToHost: (False, True),
    hipMemcpyKind.hipMemcpyDeviceToDevice: (True, True),
    hipMemcpyKind.hipMemcpyDeviceToDeviceNoCU: (True, True),
    hipMemcpyKind.hipMemcpyDefault: (None, None),
}


class Region(NamedTuple):
    """Where a box of bytes starts, and the distances between its rows and between its slices."""

    address: int
    pitch: int = 0
    slice_pitch: int = 0

    def span(self, extent: Dim3) -> int:
        width, height, depth = extent
        return (depth - 1) * self.slice_pitch + (height - 1) * self.pitch + width


def _planes(extent: Dim3, *regions: Region) -> Iterator[tuple[int, ...]]:
    """The width and number of rows, and the address in each region, of the fewest rectangles."""
    width, height, depth = extent
    if depth > 1 and all(region.slice_pitch == region.pitch * height for region in regions):
        height, depth = height * depth, 1
    if height > 1 and all(region.pitch == width for region in regions):
        width, height = width * height, 1
    for z in range(depth):
        yield width, height, *(region.address + z * region.slice_pitch for region in regions)


def _runs(extent: Dim3, *regions: Region) -> Iterator[tuple[int, ...]]:
    """The length, and the address in each region, of every contiguous run."""
    for width, height, *starts in _planes(extent, *regions):
        for y in range(height):
            yield width, *(start + y * r.pitch for start, r in zip(starts, regions, strict=True))


def _copy_rows(stream: Stream, target: Rows, source: Rows, width: int, count: int) -> None:
    driver = stream.device.memory
    if count < _FEW_ROWS or not driver.copy_rows(stream.queue, target, source, width, count):
        for y in range(count):
            driver.copy(stream.queue, _row(target, y).start, _row(source, y).start, width)


def _row(rows: Rows, y: int) -> Rows:
    return Rows(Place(rows.start.address + y * rows.pitch, rows.start.block), rows.pitch)


def _check_side(name: str, region: Region, allocation: Allocation | None, extent: Dim3) -> None:
    require(region.address, f"the {name} is null")
    if allocation and allocation.kind != "registered":
        memory.check_inside(allocation, region.address, region.span(extent))
    else:
        memory.check_mapped(region.address, region.span(extent))


def _check_not_freed(*used: Allocation | None) -> None:
    for allocation in used:
        if allocation and allocation.freed:
            raise invalid_value(f"the allocation at {allocation.address:#x} has been freed")


def _on_device(stream: Stream, *used: Allocation | None) -> AbstractContextManager[None]:
    blocks = [a.block for a in used if a and a.block and a.block.migrates]
    return stream.device.coherence.on_device(stream.queue, blocks) if blocks else nullcontext()


def _is_device_memory(allocation: Allocation | None) -> bool:
    return allocation is not None and allocation.kind == "device"


def _driver_can_use(device: Device, allocation: Allocation | None) -> bool:
    return not (allocation and allocation.block) or allocation.device.memory is device.memory


def _by_driver(device: Device, *sides: Allocation | None) -> bool:
    """Whether the device's driver, and not the host, does a copy or fill of this memory."""
    known = any(side and side.block and not side.block.pinned_only for side in sides)
    return known and all(_driver_can_use(device, side) for side in sides)


def _allow_repeats(
    stream: Stream, transfer: int, kind: int, waits: bool, *sides: tuple[int, Allocation | None]
) -> None:
    """Lets the C library do as has just been done, anywhere in the same allocations.

    `sides` are the address and allocation of the target, and of the source if there is one.
    """
    used = [allocation for _, allocation in sides]
    if threads.called_from_c() and stream.gate.is_open and _by_driver(stream.device, *used):
        with ordering:
            if not any(side and side.freed for side in used):
                spans = [memory.span_around(address) for address, _ in sides]
                if transfer in (FILL, ASYNC_FILL):
                    spans[0].start += (sides[0][0] - spans[0].start) // LARGEST_FILL * LARGEST_FILL
                    spans[0].end = min(spans[0].end, spans[0].start + LARGEST_FILL)
                stream.gate.remember_route(Route(spans[0], spans[-1], transfer, kind, waits))


class Copy:
    def __init__(self, target: Region, source: Region, extent: Dim3, kind: int) -> None:
        self.target = target
        self.source = source
        self.extent = extent
        self.kind = kind
        self.target_allocation: Allocation | None = None
        self.source_allocation: Allocation | None = None
        self.snapshot: object = None  # owns the memory that `source` points into

    @property
    def empty(self) -> bool:
        return 0 in self.extent

    def enqueue(self, stream: Stream) -> None:
        if self.empty:
            return
        new, old = self.target_allocation, self.source_allocation
        _check_not_freed(new, old)
        blocks = [allocation.block if allocation else None for allocation in (new, old)]
        if self.target == self.source and new is old:
            return
        if self._overlaps() or not _by_driver(stream.device, new, old):
            stream.run_on_host(self._through_host)
            return
        with _on_device(stream, new, old):
            for width, count, to, at in _planes(self.extent, self.target, self.source):
                target = Rows(Place(to, blocks[0]), self.target.pitch)
                _copy_rows(
                    stream, target, Rows(Place(at, blocks[1]), self.source.pitch), width, count
                )
        if self.snapshot:
            stream.keep(self.snapshot)

    def is_one_call(self, device: Device) -> bool:
        """Whether `enqueue` is one call of the driver, if no memory migrates."""
        sides = self.target_allocation, self.source_allocation
        linear = self.extent[1:] == (1, 1) and not self.empty
        return linear and not (self.snapshot or self._overlaps()) and _by_driver(device, *sides)

    def _overlaps(self) -> bool:
        """Drivers refuse a run that overlaps its source; programs expect memmove's result."""
        distance = abs(self.target.address - self.source.address)
        return self.target_allocation is self.source_allocation and distance < self.extent[0]

    def _through_host(self) -> None:
        new, old = self.target_allocation, self.source_allocation
        for size, target, source in _runs(self.extent, self.target, self.source):
            if old and old.kind == "device":
                staged = ctypes.create_string_buffer(size)
                old.device.copy_now(
                    Place(ctypes.addressof(staged), None), Place(source, old.block), size
                )
                source = ctypes.addressof(staged)
            if new and new.kind == "device":
                new.device.copy_now(Place(target, new.block), Place(source, None), size)
            else:
                ctypes.memmove(target, source, size)


def copy(target: Region, source: Region, extent: Dim3, kind: int) -> Copy:
    """Checks a copy of `extent`: bytes, rows and slices."""
    unified = state.current_device().memory.unified
    sides = _SIDES.get(kind)
    if sides is None or (sides[0] is None and not unified):
        cause = f"{kind} is not a hipMemcpyKind"
        if sides:
            cause = "hipMemcpyDefault needs unified addressing, which bufferdevaddr lacks"
        raise HipError(hipError_t.hipErrorInvalidMemcpyDirection, cause)
    command = Copy(target, source, extent, kind)
    if command.empty:
        return command
    found = [
        memory.find(region.address)
        if unified
        else (memory.device_addresses if on_device else memory.host_addresses).find(region.address)
        for region, on_device in zip((target, source), sides, strict=True)
    ]
    # With unified addressing the addresses decide, so a direction given the wrong way round works.
    reversed_kind = sides[0] != sides[1] and any(map(_is_device_memory, found))
    for name, region, allocation, on_device in zip(
        ("destination", "source"), (target, source), found, sides, strict=True
    ):
        if on_device and region.address and not allocation and not reversed_kind:
            raise invalid_value(f"the {name} {region.address:#x} is not in any device allocation")
        _check_side(name, region, allocation, extent)
    command.target_allocation, command.source_allocation = found
    return command


def linear_copy(target: int, source: int, size: int, kind: int) -> Copy:
    return copy(Region(target), Region(source), (size, 1, 1), kind)


def submit_copy(stream: Stream, command: Copy, wait: bool) -> None:
    """`wait` is for HIP's synchronous calls; pageable memory may make the others block too."""
    new, old = command.target_allocation, command.source_allocation
    transfer = COPY if wait else ASYNC_COPY
    repeatable = command.extent[1:] == (1, 1)
    if wait:
        stream.check_not_capturing("a synchronous copy")
        wait = not (_is_device_memory(new) and _is_device_memory(old))
    elif not (stream.capture or command.empty or (new and old)):
        span = command.source.span(command.extent)
        repeatable &= not _is_device_memory(new)  # or else the size decides
        if _is_device_memory(new) and span <= _MAX_SNAPSHOT_BYTES and not stream.held_by_host:
            snapshot = (ctypes.c_char * span)()
            ctypes.memmove(snapshot, command.source.address, span)
            command.source = command.source._replace(address=ctypes.addressof(snapshot))
            command.snapshot = snapshot
        else:
            wait = True
    if wait and not command.empty:
        _submit_and_wait(stream, command)
    else:
        stream.submit(command)
    if repeatable:
        sides = (command.target.address, new), (command.source.address, old)
        _allow_repeats(stream, transfer, command.kind, wait, *sides)


def _submit_and_wait(stream: Stream, command: Copy) -> None:
    # Ctrl-C may end the wait for earlier work, but must not leave a copy into freed memory behind.
    if threads.interruptible():
        stream.catch_up()
    stream.submit(command)
    try:
        stream.synchronize()
    except KeyboardInterrupt:
        stream.queue.finish()
        raise


class Fill:
    """Repeats a pattern of 1, 2, 4 or 8 bytes. The extent's width is in bytes."""

    def __init__(self, target: Region, pattern: bytes, extent: Dim3) -> None:
        self.target = target
        self.pattern = pattern
        self.extent = extent
        self.allocation: Allocation | None = None
        if 0 not in extent:
            require(target.address, "the destination is null")
            misaligned = any(number % len(pattern) for number in target)
            require(not misaligned, f"the destination is not aligned to {len(pattern)} bytes")
            self.allocation = memory.find_range(target.address, target.span(extent))

    def enqueue(self, stream: Stream) -> None:
        allocation = self.allocation
        if allocation is None:
            return
        _check_not_freed(allocation)
        if not _by_driver(stream.device, allocation):
            stream.run_on_host(self._through_host)
            return
        with _on_device(stream, allocation):
            for width, count, address in _planes(self.extent, self.target):
                rows = Rows(Place(address, allocation.block), self.target.pitch)
                stream.device.memory.fill(stream.queue, rows.start, self.pattern, width)
                # OpenCL cannot fill a rectangle, so the filled rows are doubled.
                done = 1
                while done < count:
                    _copy_rows(stream, _row(rows, done), rows, width, min(done, count - done))
                    done *= 2

    def is_one_call(self, device: Device) -> bool:
        """Whether `enqueue` is one call of the driver, if no memory migrates."""
        linear = self.extent[1:] == (1, 1) and self.extent[0] <= LARGEST_FILL
        return linear and _by_driver(device, self.allocation)

    def _through_host(self) -> None:
        for size, address in _runs(self.extent, self.target):
            if self.allocation and self.allocation.kind == "device":
                self.allocation.device.fill(address, self.pattern, size)
            elif len(self.pattern) == 1:
                ctypes.memset(address, self.pattern[0], size)
            else:
                ctypes.memmove(address, self.pattern * (size // len(self.pattern)), size)


def submit_fill(stream: Stream, command: Fill, wait: bool) -> None:
    """HIP's synchronous fills block only if the host could see the memory."""
    if wait:
        stream.check_not_capturing("a synchronous fill")
    stream.submit(command)
    if wait and command.allocation and command.allocation.kind != "device":
        stream.synchronize()
    elif command.extent[1:] == (1, 1) and len(command.pattern) == 1:
        target = command.target.address, command.allocation
        _allow_repeats(stream, FILL if wait else ASYNC_FILL, 0, False, target)
