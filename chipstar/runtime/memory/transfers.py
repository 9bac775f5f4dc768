"""Copies and fills of up to three dimensions."""

import ctypes
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from chipstar.abi.enums import hipError_t, hipMemcpyKind
from chipstar.backends.interface import LARGEST_FILL, Place, Rows
from chipstar.runtime import replay
from chipstar.runtime.core import threads
from chipstar.runtime.core.errors import HipError, invalid_value, require
from chipstar.runtime.core.threads import ordering
from chipstar.runtime.devices.device import Device
from chipstar.runtime.memory import address_map, registered
from chipstar.runtime.memory.address_map import Allocation
from chipstar.runtime.streams.stream import Stream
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


def _find(address: int, on_device: bool | None) -> Allocation | None:
    if on_device is None:
        return address_map.find(address)
    return (address_map.device_addresses if on_device else address_map.host_addresses).find(address)


def _check_side(name: str, region: Region, allocation: Allocation | None, extent: Dim3) -> None:
    require(region.address, f"the {name} is null")
    if allocation and allocation.kind != "registered":
        address_map.check_inside(allocation, region.address, region.span(extent))
        allocation.check_access(region.address, region.span(extent), name == "destination")
    else:
        address_map.check_mapped(region.address, region.span(extent))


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


def _by_address(device: Device, *sides: Allocation | None) -> bool:
    """Whether the driver's calls that the C library repeats can do it."""
    in_buffer = any(side and side.block and side.block.in_buffer for side in sides)
    return _by_driver(device, *sides) and not in_buffer


def _spans_for_replay(stream: Stream, *sides: tuple[int, Allocation | None]) -> list[replay.Span]:
    """Where C may do as has just been done at these addresses, if anywhere. Under the lock."""
    used = [allocation for _, allocation in sides]
    possible = stream.fast_path.enabled and _by_address(stream.device, *used)
    changeable = any(side and (side.freed or side.is_mapped_by_us) for side in used)
    if changeable or not (possible and threads.called_from_c()):
        return []
    return [address_map.span_around(address) for address, _ in sides]


class Copy:
    """Checks a copy of `extent`: bytes, rows and slices. `unified` is the current device's.

    `reported`: the caller tells the target's owner of the write.
    """

    def __init__(
        self,
        target: Region,
        source: Region,
        extent: Dim3,
        kind: int,
        unified: bool,
        reported: bool = False,
    ) -> None:
        self.reported = reported
        self.unified = unified
        self.target = target
        self.source = source
        self.extent = extent
        self.kind = kind
        self.target_allocation: Allocation | None = None
        self.source_allocation: Allocation | None = None
        self.snapshot: object = None  # owns the memory that `source` points into
        sides = _SIDES.get(kind)
        if sides is None or (sides[0] is None and not unified):
            cause = f"{kind} is not a hipMemcpyKind"
            if sides:
                cause = "hipMemcpyDefault needs unified addressing, which bufferdevaddr lacks"
            raise HipError(hipError_t.hipErrorInvalidMemcpyDirection, cause)
        if self.empty:
            return
        found = [
            _find(region.address, None if unified else on_device)
            for region, on_device in zip((target, source), sides, strict=True)
        ]
        # With unified addressing the addresses decide, so a direction that is reversed works.
        reversed_kind = sides[0] != sides[1] and any(map(_is_device_memory, found))
        for name, region, allocation, on_device in zip(
            ("destination", "source"), (target, source), found, sides, strict=True
        ):
            if on_device and region.address and not allocation and not reversed_kind:
                raise invalid_value(
                    f"the {name} {region.address:#x} is not in any device allocation"
                )
            _check_side(name, region, allocation, extent)
        self.target_allocation, self.source_allocation = found
        if self.target_allocation and not reported:
            self.target_allocation.before_write()

    @property
    def empty(self) -> bool:
        return 0 in self.extent

    def enqueue(self, stream: Stream) -> None:
        if self.empty:
            return
        new, old = self.target_allocation, self.source_allocation
        _check_not_freed(new, old)
        with registered.reconciled(stream, (new, old)):
            self._enqueue(stream, new, old)

    def _enqueue(self, stream: Stream, new: Allocation | None, old: Allocation | None) -> None:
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
        return linear and not (self.snapshot or self._overlaps()) and _by_address(device, *sides)

    def _overlaps(self) -> bool:
        """Drivers refuse a run that overlaps its source; programs expect memmove's result."""
        distance = abs(self.target.address - self.source.address)
        return self.target_allocation is self.source_allocation and distance < self.extent[0]

    def _through_host(self) -> None:
        new, old = self.target_allocation, self.source_allocation
        for size, target, source in _runs(self.extent, self.target, self.source):
            if old and old.needs_driver:
                staged = ctypes.create_string_buffer(size)
                old.device.copy_now(Place(ctypes.addressof(staged), None), old.at(source), size)
                source = ctypes.addressof(staged)
            if new and new.needs_driver:
                new.device.copy_now(new.at(target), Place(source, None), size)
            else:
                ctypes.memmove(target, source, size)


def submit_copy(stream: Stream, command: Copy, wait: bool) -> None:
    """`wait` is for HIP's synchronous calls; pageable memory may make the others block too."""
    new, old = command.target_allocation, command.source_allocation
    blocking = wait
    repeatable = command.extent[1:] == (1, 1) and not command.reported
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
        with ordering:
            if spans := _spans_for_replay(stream, *sides):
                stream.fast_path.plan_copy(spans[0], spans[1], command.kind, blocking, wait)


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
            self.allocation = address_map.find_range(target.address, target.span(extent))
            self.allocation.check_access(target.address, target.span(extent), writing=True)
            self.allocation.before_write()

    def enqueue(self, stream: Stream) -> None:
        allocation = self.allocation
        if allocation is None:
            return
        _check_not_freed(allocation)
        with registered.reconciled(stream, [allocation]):
            self._enqueue(stream, allocation)

    def _enqueue(self, stream: Stream, allocation: Allocation) -> None:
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
        return linear and _by_address(device, self.allocation)

    def _through_host(self) -> None:
        for size, address in _runs(self.extent, self.target):
            if self.allocation and self.allocation.needs_driver:
                self.allocation.device.fill_now(self.allocation.at(address), self.pattern, size)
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
        address = command.target.address
        with ordering:
            for span in _spans_for_replay(stream, (address, command.allocation)):
                start = address - (address - span.start) % LARGEST_FILL
                part = span._replace(start=start, end=min(span.end, start + LARGEST_FILL))
                stream.fast_path.plan_fill(part, wait)
