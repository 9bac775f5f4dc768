"""A stream's entry in the C library, through which planned work is repeated."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from chipstar.abi.library import ROUTES, GateRecord, LaunchRecord, Route, native
from chipstar.backends.interface import Memory


class Gate:
    """Open while a launch needs nothing but the driver. Changed under the ordering lock."""

    def __init__(self, key: int, queue: int, memory: Memory) -> None:
        self.record = GateRecord(
            key, queue, finish=memory.finish_function, copy=memory.copy_function
        )
        self._routes = 0
        self.changes = 0  # how often the stream's planned launches have become invalid
        self.is_open = False
        self._kept: dict[int, tuple[LaunchRecord, object]] = {}

    def open(self) -> None:
        # Even if it is open: a stream with a similar key may have taken its place in C's table.
        self.is_open = True
        native.chipstar_set_gate(self.record, True)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            native.chipstar_set_gate(self.record, False)
            self.record.plain_wait = 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keeps the C library out for a moment."""
        if self.is_open:
            native.chipstar_set_gate(self.record, False)
        try:
            yield
        finally:
            if self.is_open:
                native.chipstar_set_gate(self.record, True)

    def allow_waits(self, widest: int, submitted: int) -> None:
        """Until Python submits again, such waits have nothing to collect and nothing to move."""
        if self.is_open and self.record.finish:
            self.record.submitted = submitted
            self.record.plain_wait = max(widest, self.record.plain_wait)

    def remember_route(self, route: Route) -> None:
        if self.record.copy:
            with self.paused():
                self.record.routes[self._routes % ROUTES] = route
            self._routes += 1

    def forget_routes(self) -> None:
        if self._routes:
            with self.paused():
                self._routes = 0
                ctypes.memset(self.record.routes, 0, ctypes.sizeof(self.record.routes))

    def remember(self, launch: LaunchRecord, owner: object) -> None:
        """`owner` is kept alive for as long as the launch may be repeated."""
        self.close()
        self._kept[native.chipstar_remember(self.record, launch)] = (launch, owner)

    def forget(self) -> None:
        self.close()
        self.changes += 1
        ctypes.memset(self.record.launches, 0, ctypes.sizeof(self.record.launches))
        self._kept.clear()

    def __del__(self) -> None:
        self.close()
