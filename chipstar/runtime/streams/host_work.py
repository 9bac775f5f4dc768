"""Threads that do host work at its turn in a stream, so that it never runs on a driver's."""

import threading
from collections.abc import Callable
from functools import partial

from chipstar.backends.interface import Latch, Marker
from chipstar.base import collector, log
from chipstar.runtime.core.errors import HipError, as_hip_error


class HostWorker:
    """One for each stream that needs it: work that blocks must hold no other stream."""

    def __init__(self, fail: Callable[[HipError], None]) -> None:
        import queue  # lazy

        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._added = self._finished = 0
        self._fail = fail
        threading.Thread(target=self._run, name="chipstar stream", daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._finished != self._added

    def add(self, after: Marker, work: Callable[[], object], then: Latch) -> None:
        self._added += 1
        self._jobs.put(collector.paused_until_done(partial(self._do, after, work, then)))

    def stop(self) -> None:
        """Ends the thread once its jobs are done."""
        self._jobs.put(None)

    def _run(self) -> None:
        while job := self._jobs.get():
            job()
            del job

    def _do(self, after: Marker, work: Callable[[], object], then: Latch) -> None:
        try:
            after.wait()
            work()
        except Exception as error:
            self._fail(as_hip_error(error))
        finally:
            self._finished += 1
            then.release()


def after_marker(marker: Marker, work: Callable[[], object], then: Latch) -> Latch:
    """Does the work on a thread of its own once the marker is done, and releases the latch."""
    worker = HostWorker(lambda error: log.error(str(error)))
    worker.add(marker, work, then)
    worker.stop()
    return then
