"""Events, and the commands that record them and wait for them."""

from chipstar.abi.constants import hipEventDisableTiming
from chipstar.abi.enums import hipError_t
from chipstar.abi.library import EVENTS, HANDLE_STEP, EventRecord, native
from chipstar.backends.interface import Marker
from chipstar.runtime import threads
from chipstar.runtime.device import Device
from chipstar.runtime.errors import HipError
from chipstar.runtime.handles import Handles
from chipstar.runtime.stream import Capture, Stream
from chipstar.runtime.threads import ordering

events: Handles["Event"] = Handles("event")
# The events whose records the C library may repeat, by their places in its table.
_listed: dict[int, "Event"] = {}


class Event:
    def __init__(self, device: Device, flags: int = 0) -> None:
        self.device = device
        self.flags = flags
        self.timed = not flags & hipEventDisableTiming
        self._marker: Marker | None = None
        # Set by a capture that took the latest record, and cleared when it ends.
        self.capture: Capture | None = None
        self.handle = events.add(self)
        self._place = self.handle // HANDLE_STEP % EVENTS
        self.allow_repeats()

    @property
    def marker(self) -> Marker | None:
        """Of the latest record."""
        self._take_record(unlist=False)
        return self._marker

    @marker.setter
    def marker(self, marker: Marker | None) -> None:
        with ordering:
            self._take_record(unlist=False)
            self._marker = marker

    def allow_repeats(self) -> None:
        with ordering:
            occupant = _listed.get(self._place)
            # A graph can still record an event that has been destroyed.
            if occupant is not self and events.find(self.handle):
                if occupant:
                    occupant.stop_repeats()
                _listed[self._place] = self
                native.chipstar_list_event(self.handle, self.device.index, self.timed)

    def stop_repeats(self) -> None:
        self._take_record(unlist=True)

    def _take_record(self, unlist: bool) -> None:
        with ordering:
            if _listed.get(self._place) is not self:
                return
            taken = EventRecord()
            native.chipstar_take_record(self.handle, unlist, taken)
            if unlist:
                del _listed[self._place]
            if taken.marker:
                self._marker = self.device.backend.adopt_marker(taken.marker, retain=False)
                for stream in self.device.streams:
                    if stream.identity == taken.stream_identity:
                        stream.note_marker(taken.position, self._marker)

    def query(self) -> bool:
        self._check_not_captured()
        marker = self.marker
        if marker and not marker.done():
            return False
        if marker:
            self.device.after_wait()
        return True

    def synchronize(self) -> None:
        self._check_not_captured()
        if marker := self.marker:
            threads.wait(marker)
            self.device.after_wait()

    def milliseconds_since(self, start: "Event") -> float:
        stamps = []
        for event in (start, self):
            event._check_not_captured()
            marker = event.marker
            if not event.timed or marker is None:
                cause = "was created with hipEventDisableTiming" if marker else "has no record"
                raise HipError(hipError_t.hipErrorInvalidHandle, f"an event {cause}")
            stamps.append(marker)
        if start.device is not self.device:
            raise HipError(hipError_t.hipErrorInvalidHandle, "the events are on different devices")
        if not all(marker.done() for marker in stamps):
            raise HipError(hipError_t.hipErrorNotReady, "")
        return (stamps[1].nanoseconds() - stamps[0].nanoseconds()) / 1e6

    def _check_not_captured(self) -> None:
        if self.capture:
            self.capture.refuse(
                hipError_t.hipErrorCapturedEvent, "the event was last recorded during a capture"
            )


class Record:
    def __init__(self, event: Event, flags: int = 0) -> None:
        self.event = event
        self.flags = flags

    def enqueue(self, stream: Stream) -> None:
        if stream.device is not self.event.device:
            raise HipError(
                hipError_t.hipErrorInvalidHandle,
                "the event and the stream are on different devices",
            )
        if self.event.timed:
            stream.keep_time()
        self.event.marker = stream.mark()
        self.event.capture = None
        self.event.allow_repeats()


class Wait:
    """Waits for the record that is the event's latest when this is enqueued."""

    def __init__(self, event: Event, flags: int = 0) -> None:
        self.event = event
        self.flags = flags

    def enqueue(self, stream: Stream) -> None:
        if marker := self.event.marker:
            stream.wait_for(marker, self.event.device)
