"""Stream-ordered allocation.

A pool keeps freed blocks, each with a marker after its last use, and gives one out again for a
request that it fits closely. Before it takes more from the driver it returns idle blocks, oldest
first, so that it holds at most 1.5 times the peak of live bytes plus SLACK_BYTES.
"""

from typing import NamedTuple

from chipstar.abi.enums import hipError_t, hipMemPoolAttr
from chipstar.backends.errors import OutOfMemoryError
from chipstar.backends.interface import Block, Marker
from chipstar.runtime import memory, threads
from chipstar.runtime.device import Device
from chipstar.runtime.errors import HipError
from chipstar.runtime.handles import Handles
from chipstar.runtime.memory import ALIGNMENT, Allocation, round_up
from chipstar.runtime.stream import Stream
from chipstar.runtime.threads import ordering

SLACK_BYTES = 4 << 20

pools: Handles["Pool"] = Handles("memory pool", hipError_t.hipErrorInvalidValue)


class _Spare(NamedTuple):
    block: Block
    stream: Stream | None
    last_use: Marker | None

    @property
    def capacity(self) -> int:
        return self.block.size - ALIGNMENT

    def idle(self) -> bool:
        return self.last_use is None or self.last_use.done()


class Pool:
    def __init__(self, device: Device, max_bytes: int = 0) -> None:
        self.device = device
        self.handle = pools.add(self)
        self.settings = {
            hipMemPoolAttr.hipMemPoolReuseFollowEventDependencies: 1,
            hipMemPoolAttr.hipMemPoolReuseAllowOpportunistic: 1,
            hipMemPoolAttr.hipMemPoolReuseAllowInternalDependencies: 1,
            hipMemPoolAttr.hipMemPoolAttrReleaseThreshold: 0,
        }
        self.accessible_from = {device.index}
        self.used = self.used_high = self.reserved = self.reserved_high = 0
        self._max_bytes = max_bytes
        self._peak = 0  # unlike used_high, the program cannot reset it
        self._spares: list[_Spare] = []  # oldest first
        self._destroyed = False
        device.attachment(DevicePools).all.append(self)

    def allocate(self, size: int, stream: Stream) -> Allocation:
        if self._max_bytes and self.used + size > self._max_bytes:
            raise HipError(
                hipError_t.hipErrorOutOfMemory, f"the pool is limited to {self._max_bytes} bytes"
            )
        block = self._reuse(size, stream) or self._reserve(size)
        address = round_up(block.address, ALIGNMENT)
        allocation = Allocation(self.device, "device", address, size, block)
        allocation.pool, allocation.public = self, True
        allocation.publish()
        with ordering:
            self.used += size
            self.used_high = max(self.used_high, self.used)
            self._peak = max(self._peak, self.used)
        return allocation

    def _reuse(self, size: int, stream: Stream) -> Block | None:
        across_streams = self.settings[hipMemPoolAttr.hipMemPoolReuseAllowOpportunistic]
        with ordering:
            fitting = [
                spare
                for spare in self._spares
                if size <= spare.capacity <= size + size // 4
                and (spare.stream in (stream, None) or (across_streams and spare.idle()))
            ]
            if not fitting:
                return None
            spare = min(fitting, key=lambda spare: spare.capacity)
            self._spares.remove(spare)
            return spare.block

    def _reserve(self, size: int) -> Block:
        peak = max(self._peak, self.used + size)
        self.trim(peak + peak // 2 + SLACK_BYTES - size, wait=True)
        try:
            block = memory.reserve_block(self.device, "device", size)
        except (HipError, OutOfMemoryError):
            if not self._spares:
                raise
            self.trim(0, wait=True)
            block = memory.reserve_block(self.device, "device", size)
        with ordering:
            self.reserved += size
            self.reserved_high = max(self.reserved_high, self.reserved)
        return block

    def free(self, allocation: Allocation, stream: Stream | None) -> None:
        """Takes the memory back after the stream's work so far; with no stream, at once."""
        assert allocation.block
        with ordering:
            allocation.withdraw()
            allocation.freed = True
            self.used -= allocation.size
            self._spares.append(_Spare(allocation.block, stream, stream.mark() if stream else None))

    def trim(self, keep: int, wait: bool = False) -> None:
        """Returns spare blocks to the driver until at most `keep` bytes are reserved."""
        while self.reserved > keep:
            # The host function that holds a stream may be waiting for this very thread.
            wait = wait and not any(stream.held_by_host for stream in self.device.streams)
            with ordering:
                spare = next((spare for spare in self._spares if spare.idle()), None)
                if spare is None and not (wait and self._spares):
                    return
                spare = spare or self._spares[0]
                self._spares.remove(spare)
                self.reserved -= spare.capacity
            if spare.last_use:
                threads.wait(spare.last_use)
            memory.release_block(self.device, spare.block, "device")

    def settle(self) -> bool:
        """At a synchronisation point. Tells whether the pool is still needed."""
        threshold = self.settings[hipMemPoolAttr.hipMemPoolAttrReleaseThreshold]
        self.trim(0 if self._destroyed else threshold)
        with ordering:
            self._spares = [_Spare(s.block, None, None) if s.idle() else s for s in self._spares]
        return not self._destroyed or self.reserved > 0

    def destroy(self) -> None:
        """Live allocations stay valid until they are freed."""
        pools.discard(self.handle)
        self._destroyed = True
        self.trim(0)


class DevicePools:
    def __init__(self, device: Device) -> None:
        self._device = device
        self.all: list[Pool] = []
        self._default: Pool | None = None
        self.chosen: Pool | None = None
        device.after_waits.append(self._settle)

    @property
    def default(self) -> Pool:
        with ordering:
            self._default = self._default or Pool(self._device)
            return self._default

    def _settle(self) -> None:
        for pool in list(self.all):
            if not pool.settle():
                with ordering:
                    self.all = [other for other in self.all if other is not pool]

    def release(self) -> None:
        for pool in self.all:
            pool.destroy()


class Allocate:
    """What hipMallocAsync hands to a capture, which sets `address` to memory of the graph's."""

    def __init__(self, pool: Pool, size: int) -> None:
        self.pool = pool
        self.size = size
        self.address = 0

    def enqueue(self, stream: Stream) -> None:
        raise AssertionError("outside a capture, memory is allocated by the call itself")


class Free:
    def __init__(self, allocation: Allocation) -> None:
        self.allocation = allocation

    def enqueue(self, stream: Stream) -> None:
        self.allocation.pool.free(self.allocation, stream)
