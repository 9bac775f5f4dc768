"""Devices, streams and events, as context managers."""

import threading
from functools import partial
from typing import Self

from chipstar.abi.structs import hipDeviceProp_t
from chipstar.calls.devices import management
from chipstar.calls.execution import events, streams
from chipstar.python.short_way.lifetimes import Uncopyable, hip_errors, release_unused, release_with
from chipstar.runtime import state
from chipstar.runtime.streams.events import events as event_table
from chipstar.runtime.streams.stream import streams_of


class _Current(threading.local):
    def __init__(self) -> None:
        self.stream = 0
        self.outer: list[tuple[int, int]] = []


current = _Current()


class _Scope:
    """Inside `with`, the calling thread's work goes to this device and stream."""

    _device_index: int
    _stream_handle: int

    @hip_errors()
    def __enter__(self) -> Self:
        current.outer.append((management.hipGetDevice(), current.stream))
        management.hipSetDevice(self._device_index)
        current.stream = self._stream_handle
        return self

    @hip_errors()
    def __exit__(self, *exception: object) -> None:
        device, current.stream = current.outer.pop()
        management.hipSetDevice(device)


class Device(_Scope):
    """A device by number; by default, the current one. `with` selects it and its null stream."""

    _stream_handle = 0

    @hip_errors()
    def __init__(self, index: int | None = None) -> None:
        self._device_index = (
            state.current_device() if index is None else state.device(index)
        ).index

    @staticmethod
    @hip_errors()
    def count() -> int:
        return len(state.devices())

    @property
    def index(self) -> int:
        return self._device_index

    @property
    @hip_errors()
    def properties(self) -> hipDeviceProp_t:
        return management.hipGetDeviceProperties(self.index)

    @hip_errors()
    def synchronize(self) -> None:
        """Waits for all of the device's streams."""
        streams_of(state.device(self.index)).synchronize()
        release_unused()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and other.index == self.index

    def __hash__(self) -> int:
        return self.index

    def __repr__(self) -> str:
        return f"Device({self.index})"


class Stream(_Scope, Uncopyable):
    """A stream on the current device. It and the null stream wait for each other by default."""

    @hip_errors()
    def __init__(self, *, non_blocking: bool = False) -> None:
        release_unused()
        self.device = Device()
        self._device_index = self.device.index
        self._stream_handle = streams.hipStreamCreateWithFlags(int(non_blocking))
        release_with(self, partial(streams.hipStreamDestroy, self.handle))

    @property
    def handle(self) -> int:
        """The hipStream_t, for `chipstar.hip`."""
        return self._stream_handle

    @property
    @hip_errors()
    def done(self) -> bool:
        return state.stream(self.handle).query()

    @hip_errors()
    def wait(self, event: "Event") -> None:
        """Holds the stream's later work until the event is done."""
        events.hipStreamWaitEvent(self.handle, event.handle, 0)

    @hip_errors()
    def synchronize(self) -> None:
        streams.hipStreamSynchronize(self.handle)


class Event(Uncopyable):
    """A point in a stream. Around a `with` block, it also times the block's work."""

    @hip_errors()
    def __init__(self) -> None:
        self.handle = events.hipEventCreate()
        self._start: Event | None = None
        release_with(self, partial(events.hipEventDestroy, self.handle))

    @hip_errors()
    def record(self, stream: Stream | None = None) -> Self:
        """Makes the event stand for the work so far in `stream`, or in the current stream."""
        events.hipEventRecord(self.handle, stream.handle if stream else current.stream)
        return self

    @property
    @hip_errors()
    def done(self) -> bool:
        return event_table.get(self.handle).query()

    @hip_errors()
    def synchronize(self) -> None:
        events.hipEventSynchronize(self.handle)

    @hip_errors()
    def milliseconds_since(self, start: "Event") -> float:
        """Waits for both events, and gives the time between them by the device's clock."""
        start.synchronize()
        self.synchronize()
        return events.hipEventElapsedTime(start.handle, self.handle)

    @property
    def milliseconds(self) -> float:
        """How long the work of the `with` block took."""
        if self._start is None:
            raise ValueError("the event has not been used in a with statement")
        return self.milliseconds_since(self._start)

    def __enter__(self) -> Self:
        self._start = Event().record()
        return self

    def __exit__(self, *exception: object) -> None:
        self.record()


def synchronize() -> None:
    """Waits for the current device."""
    Device().synchronize()
