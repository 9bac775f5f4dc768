"""Events, and the commands that record them and wait for them."""

from chipstar.abi.constants import hipEventDisableTiming
from chipstar.abi.enums import hipError_t
from chipstar.backends.interface import Marker
from chipstar.runtime import threads
from chipstar.runtime.device import Device
from chipstar.runtime.errors import HipError
from chipstar.runtime.handles import Handles
from chipstar.runtime.stream import Capture, Stream

events: Handles["Event"] = Handles("event")


class Event:
    def __init__(self, device: Device, flags: int = 0) -> None:
        self.device = device
        self.flags = flags
        self.marker: Marker | None = None  # of the latest record
        # Set by a capture that took the latest record, and cleared when it ends.
        self.capture: Capture | None = None
        self.handle = events.add(self)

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
            if event.flags & hipEventDisableTiming or event.marker is None:
                cause = (
                    "was created with hipEventDisableTiming" if event.marker else "has no record"
                )
                raise HipError(hipError_t.hipErrorInvalidHandle, f"an event {cause}")
            stamps.append(event.marker)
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
        self.event.marker = stream.mark()
        self.event.capture = None


class Wait:
    """Waits for the record that is the event's latest when this is enqueued."""

    def __init__(self, event: Event, flags: int = 0) -> None:
        self.event = event
        self.flags = flags

    def enqueue(self, stream: Stream) -> None:
        if marker := self.event.marker:
            stream.wait_for(marker, self.event.device)
