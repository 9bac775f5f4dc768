"""Streams: commands in order, with HIP's rules between streams."""

from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, NoReturn, Protocol, TypeVar, cast

from chipstar.abi.constants import hipStreamNonBlocking
from chipstar.abi.enums import hipError_t
from chipstar.abi.library import HANDLE_STEP, WAIT_STREAM
from chipstar.backends.interface import Marker
from chipstar.runtime import spares, threads
from chipstar.runtime.errors import HipError
from chipstar.runtime.gate import Gate
from chipstar.runtime.handles import Handles, new_handle
from chipstar.runtime.threads import ordering
from chipstar.settings import settings

if TYPE_CHECKING:
    from chipstar.runtime.device import Device
    from chipstar.runtime.host_work import HostWorker
    from chipstar.runtime.timeline import Timeline

# A driver takes a moment to pass a new marker even in an idle queue.
_IDLE_PATIENCE = 2e-3

streams: Handles["Stream"] = Handles("stream", hipError_t.hipErrorContextIsDestroyed)


class Command(Protocol):
    """A checked operation. It can be enqueued any number of times, on any stream."""

    def enqueue(self, stream: "Stream") -> None:
        """Runs under the ordering lock, so it must not wait for the device."""


class Capture(Protocol):
    """Takes a stream's commands in place of the device."""

    def add(self, stream: "Stream", command: Command) -> None: ...

    def refuse(self, code: hipError_t, cause: str) -> NoReturn:
        """Raises for an operation that is illegal during the capture, which is then invalid."""

    def check_unsafe(self, action: str) -> None:
        """Refuses an action outside all streams, unless the capture modes allow it."""

    def join(self, stream: "Stream") -> None:
        """The stream is about to wait for an event of the capture."""

    def leave(self, stream: "Stream") -> None:
        """The stream is being destroyed."""


class Attachment(Protocol):
    """State that another module keeps for a stream."""

    # Any launch may leave something to collect, also one that the C library repeats.
    watches_launches: bool

    def collect(self) -> None:
        """Called at a synchronisation point, with the stream idle and locked. It may raise."""

    def release(self) -> None: ...


A = TypeVar("A", bound=Attachment)


class Stream:
    def __init__(
        self, device: "Device", flags: int = 0, priority: int = 0, *, null: bool = False
    ) -> None:
        self.device = device
        self.flags = flags
        self.priority = priority
        self.is_null = null
        self.blocking = not null and not flags & hipStreamNonBlocking
        self.member = 0 if null else device.least_used_member()
        self._timed = bool(settings().trace)
        self.queue = device.backend.new_queue(self.member, self._timed)
        # Earlier ones are kept: a thread may still be waiting for one.
        self._queues = {(self.member, self._timed): self.queue}
        self.identity = new_handle()
        self.handle = 0 if null else streams.add(self, self.identity)
        key = self.handle or HANDLE_STEP * device.index
        self.gate = Gate(key, self.identity, device.index, self.queue.native, device.memory)
        self.capture: Capture | None = None
        self.destroyed = False
        self._exposed = False
        self._attachments: dict[Callable[..., Attachment], Attachment] = {}
        self._worker: HostWorker | None = None
        self._kept: deque[tuple[Marker, object]] = deque()
        # Positions count commands, whether Python submitted them or C repeated them.
        self._submitted = 0
        self._completed = 0
        self._collected = 0
        self._tail: tuple[int, Marker] | None = None
        self.timeline: Timeline | None = None
        if settings().trace:
            from chipstar.runtime import timeline

            self.timeline = self.attachment(timeline.Timeline)
        with ordering:
            device.streams.append(self)

    @property
    def position(self) -> int:
        replayed: int = self.gate.record.replayed
        return self._submitted + replayed

    @property
    def held_by_host(self) -> bool:
        return self._worker is not None and self._worker.busy

    def submit(self, command: Command) -> None:
        if self.capture:
            self.capture.add(self, command)
            return
        with ordering:
            self.gate.mark_graphs(self.queue)
            self._follow_null_rules()
            self.gate.record.plain_wait = 0
            self.device.note_work()
            self._submitted += 1
            self.enqueue(command)
            self.queue.flush()
            if settings().replay and not self.device.coherence.blocks:
                self.gate.open(self._submitted)

    def enqueue(self, command: Command) -> None:
        """For commands that are made of others."""
        if self.timeline:
            self.timeline.enqueue(command)
        else:
            command.enqueue(self)

    def expose_queue(self) -> None:
        """The program may now enqueue work itself, so waits can no longer be skipped."""
        with ordering:
            self.keep_time()
            self._exposed = True
            self.gate.close()
            self.device.note_work()

    def move_to(self, member: int) -> None:
        """Changes to another member of a group, without waiting."""
        with ordering:
            if member == self.member:
                return
            if self._exposed:
                raise HipError(
                    hipError_t.hipErrorIllegalState, "the program holds the stream's queue"
                )
            self.device.note_work()
            self._change_queue(member, self._timed)
            self._submitted += 1

    def keep_time(self) -> None:
        """Gives later markers time stamps. The caller holds the ordering lock.

        A stream starts without them, because on NVIDIA they double the cost of a small copy.
        """
        if not self._timed:
            self._change_queue(self.member, True)

    def _change_queue(self, member: int, timed: bool) -> None:
        if (member, timed) not in self._queues:
            self._queues[member, timed] = self.device.backend.new_queue(member, timed)
        queue = self._queues[member, timed]
        self.gate.close()
        queue.wait_for([self.queue.mark()])
        self.member, self._timed, self.queue = member, timed, queue
        self.gate.record.queue, self.gate.record.timed = queue.native, timed

    def set_capture(self, capture: Capture | None) -> None:
        with ordering:
            self.capture = capture
            if capture:
                self.device.capturing.add(self)
                self.device.close_gates()
                spares.forbid()
            else:
                self.device.capturing.discard(self)

    def check_not_capturing(self, action: str) -> None:
        if self.capture:
            self.capture.refuse(
                hipError_t.hipErrorStreamCaptureUnsupported,
                f"{action} is not allowed while a stream is capturing",
            )

    def _follow_null_rules(self) -> None:
        """Makes the null stream wait for blocking streams, or this one for the null stream.

        Only one side's gates are open at a time, so C repeats no launch that needs such a wait.
        """
        device = self.device
        if self.is_null:
            if device.capturing:
                device.refuse_null_stream_in_capture()
            while device.ahead_of_null:
                self._follow(device.ahead_of_null.pop())
        elif self.blocking and self not in device.ahead_of_null:
            self._follow(device.null_stream)
            device.ahead_of_null.add(self)

    def _follow(self, other: "Stream") -> None:
        other.gate.close()
        if not other.known_idle():
            self._submitted += 1
            self.queue.wait_for([other.tail()])

    def mark(self) -> Marker:
        """A new marker after all work so far. The caller holds the ordering lock."""
        position = self.position
        self._tail = (position, self.queue.mark())
        return self._tail[1]

    def note_marker(self, position: int, marker: Marker) -> None:
        """Of a record that the C library has repeated. The caller holds the ordering lock."""
        if self._tail is None or self._tail[0] < position:
            self._tail = (position, marker)

    def tail(self) -> Marker:
        """A marker after all work so far. Commands use `mark`, which also covers their own."""
        with ordering:
            if self._tail and self._tail[0] == self.position:
                return self._tail[1]
            return self.mark()

    def wait_for(self, marker: Marker, device: "Device") -> None:
        """Holds later work for a marker of any device, without blocking the host. For commands."""
        if not marker.done():
            if device.memory is not self.device.memory:
                marker = self.device.bridge(marker)
            self.queue.wait_for([marker])

    def known_idle(self) -> bool:
        """Whether the stream is idle, as far as can be told without enqueueing anything."""
        self._completed = max(self._completed, self.gate.record.completed)
        tail = self._tail
        if tail and tail[0] > self._completed and tail[1].done():
            self._completed = tail[0]
        return self._completed == self.position

    def settled(self) -> bool:
        """Whether a wait would have nothing to do. The caller holds the ordering lock."""
        return self.known_idle() and self._collected == self.position and not self._exposed

    def keep(self, item: object) -> None:
        """Keeps the item alive until the work so far is done. For commands."""
        self._drop_finished()
        self._kept.append((self.queue.mark(), item))

    def _drop_finished(self) -> None:
        while self._kept and self._kept[0][0].done():
            self._kept.popleft()

    def run_on_host(self, work: Callable[[], object]) -> None:
        """Runs the function after earlier work, and before later work. For commands."""
        from chipstar.runtime.host_work import HostWorker

        self._worker = self._worker or HostWorker()
        self.device.coherence.return_to_host(self.queue)
        turn, done = self.queue.mark(), self.device.backend.new_latch()
        self.queue.wait_for([done])
        self._worker.add(turn, work, done)

    def attachment(self, kind: Callable[["Stream"], A]) -> A:
        """This stream's one instance of the class, made at first use."""
        with ordering:
            if kind not in self._attachments:
                self._attachments[kind] = kind(self)
            return cast(A, self._attachments[kind])

    def detach(self, kind: Callable[["Stream"], Attachment]) -> None:
        """The stream must be idle, and repeat no launch that uses the attachment."""
        with ordering:
            if attachment := self._attachments.pop(kind, None):
                attachment.release()

    def drain(self) -> None:
        """Waits for the stream's own work, and reports nothing."""
        with ordering:
            self._submitted += self._exposed
            position = self.position
        if position == max(self._completed, self.gate.record.completed):
            return
        threads.check_may_wait()
        if threads.interruptible():
            threads.poll(self.tail())
        else:
            self.queue.finish()
        with ordering:
            self._completed = max(self._completed, position)

    def catch_up(self) -> None:
        """Waits for all that a new command would wait for."""
        self._before_looking("waiting for a stream")
        self.drain()

    def synchronize(self) -> None:
        self.catch_up()
        self.device.after_wait()
        self.allow_waits(WAIT_STREAM)

    def allow_waits(self, widest: int) -> None:
        """After a wait: lets the C library repeat it, if repeated launches leave nothing behind."""
        with ordering:
            watched = any(attachment.watches_launches for attachment in self._attachments.values())
            if self.settled() and not (watched or self.device.capturing):
                self.gate.allow_waits(widest, self._submitted)

    def query(self) -> bool:
        self._before_looking("querying a stream")
        with ordering:
            idle = self.known_idle()
            marked = self._tail is not None and self._tail[0] == self.position
        if not idle and (marked or not threads.poll(self.tail(), _IDLE_PATIENCE)):
            return False
        self.device.after_wait()
        return True

    def _before_looking(self, action: str) -> None:
        self.check_not_capturing(action)
        if self.is_null:
            with ordering:
                self._follow_null_rules()

    def after_wait(self) -> HipError | None:
        """Collects what finished work left behind. Returns its failure, which is reported once."""
        if self._collected == self.position and not self.destroyed:
            return None
        with ordering:
            self._drop_finished()
            failure = self._collect() if self.known_idle() else None
            if self._worker and not failure:
                failure, self._worker.failure = self._worker.failure, None
            if self.destroyed and self.known_idle():
                self._release()
            return failure

    def _collect(self) -> HipError | None:
        with self.gate.paused() if self._attachments else nullcontext():
            position = self.position
            if not self.known_idle():
                return None
            self._collected = position
            try:
                for attachment in self._attachments.values():
                    attachment.collect()
            except HipError as error:
                self._collected = -1  # the others have not had their turn
                return error
        return None

    def destroy(self) -> None:
        """Pending work still runs. What it needs is released at a later synchronisation point."""
        with ordering:
            streams.discard(self.handle)
            self.destroyed = True
            if self.capture:
                self.capture.leave(self)
            self.set_capture(None)
            self.gate.close()
            if not self.known_idle():
                self.tail()
            for stream in [s for s in self.device.streams if s.destroyed and not s._attachments]:
                if stream.known_idle():
                    stream._release()

    def _release(self) -> None:
        self.gate.forget()
        for attachment in self._attachments.values():
            attachment.release()
        self._attachments.clear()
        self._kept.clear()
        if self._worker:
            self._worker.stop()
        self.device.ahead_of_null.discard(self)
        if self in self.device.streams:
            self.device.streams.remove(self)
