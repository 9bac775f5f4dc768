"""In-order command queues, and points in them."""

from collections.abc import Sequence
from typing import Any

from chipstar.backends import interface
from chipstar.backends.errors import UnavailableError
from chipstar.backends.opencl.binding import cl
from chipstar.backends.opencl.driver import check, core

_finish = core("clFinish", "ip")
_flush = core("clFlush", "ip")


class Marker:
    __slots__ = ("event",)

    def __init__(self, event: Any) -> None:
        self.event = event

    @property
    def native(self) -> int:
        return int(self.event.int_ptr)

    def done(self) -> bool:
        status: int = self.event.get_info(cl.event_info.COMMAND_EXECUTION_STATUS)
        check(min(status, 0), "run earlier work")
        return status == 0

    def wait(self) -> None:
        self.event.wait()

    def nanoseconds(self) -> int:
        return self._stamp(cl.profiling_info.END)

    def start_nanoseconds(self) -> int:
        return self._stamp(cl.profiling_info.START)

    def _stamp(self, which: int) -> int:
        try:
            return int(self.event.get_profiling_info(which))
        except cl.Error:
            raise UnavailableError(
                "the event has no time stamp: is CHIP_OCL_DISABLE_QUEUE_PROFILING set?"
            ) from None


class Latch(Marker):
    __slots__ = ()

    def release(self) -> None:
        self.event.set_status(cl.command_execution_status.COMPLETE)


class Queue:
    def __init__(self, context: Any, device: Any, profiling: bool) -> None:
        properties = cl.command_queue_properties.PROFILING_ENABLE if profiling else 0
        self.queue = cl.CommandQueue(context, device, properties)
        self.native: int = self.queue.int_ptr

    def mark(self) -> Marker:
        marker = Marker(cl._enqueue_marker_with_wait_list(self.queue))
        self.flush()  # or whoever waits for the marker may wait for ever
        return marker

    def wait_for(self, markers: Sequence[interface.Marker]) -> None:
        events = [marker.event for marker in markers if isinstance(marker, Marker)]
        if events:
            cl._enqueue_barrier_with_wait_list(self.queue, events)

    def flush(self) -> None:
        check(_flush(self.native), "start queued work")

    def finish(self) -> None:
        check(_finish(self.native), "finish queued work")
