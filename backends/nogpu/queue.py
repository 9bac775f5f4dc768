"""Queues that a thread works through, so that streams are as asynchronous as with a driver."""

import queue
import threading
import time
import weakref
from collections.abc import Callable, Sequence

from chipstar.backends import interface
from chipstar.backends.errors import UnavailableError
from chipstar.base import collector

_Jobs = queue.SimpleQueue[Callable[[], object] | None]


def no_driver() -> UnavailableError:
    return UnavailableError("the nogpu backend has no driver, and so no native handles")


class Marker:
    """It also serves as a latch."""

    def __init__(self) -> None:
        self._passed = threading.Event()
        self._time = 0

    @property
    def native(self) -> int:
        raise no_driver()

    def release(self) -> None:
        self._time = time.monotonic_ns()
        self._passed.set()

    def done(self) -> bool:
        return self._passed.is_set()

    def wait(self) -> None:
        self._passed.wait()

    def nanoseconds(self) -> int:
        return self._time

    start_nanoseconds = nanoseconds


def _work_through(jobs: _Jobs) -> None:
    while job := jobs.get():
        job()


class Queue:
    def __init__(self) -> None:
        self.native = id(self)
        self._jobs = _Jobs()
        threading.Thread(target=_work_through, args=(self._jobs,), daemon=True).start()
        weakref.finalize(self, self._jobs.put, None).atexit = False

    def add(self, job: Callable[[], object]) -> None:
        self._jobs.put(collector.paused_until_done(job))

    def mark(self) -> Marker:
        marker = Marker()
        self.add(marker.release)
        return marker

    def wait_for(self, markers: Sequence[interface.Marker]) -> None:
        for marker in markers:
            self.add(marker.wait)

    def flush(self) -> None:
        """Work starts as soon as it is added."""

    def finish(self) -> None:
        self.mark().wait()
