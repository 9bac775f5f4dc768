"""A stream's entry in the C library, through which planned work is repeated."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from chipstar.abi.library import (
    GRAPHS,
    ROUTES,
    GateRecord,
    GraphRecord,
    LaunchRecord,
    Route,
    native,
)
from chipstar.backends.interface import Marker, Memory, Queue


class GraphLaunch:
    """A launch of a graph, or the last repeat of it by the C library."""

    def __init__(self, end: Marker) -> None:
        self.end = end  # stale while the record is `unmarked`
        self.record = GraphRecord()


class Gate:
    """Open while a launch needs nothing but the driver. Changed under the ordering lock."""

    def __init__(self, key: int, identity: int, device: int, queue: int, memory: Memory) -> None:
        self.record = GateRecord(key, identity, device, queue, memory.driver_calls)
        self._routes: dict[bytes, int] = {}  # each one's place in the record, oldest first
        self._graphs: dict[int, GraphLaunch] = {}  # by place in the record, oldest first
        self.changes = 0  # how often the stream's planned launches have become invalid
        self.is_open = False
        self._kept: dict[int, tuple[LaunchRecord, object]] = {}

    def open(self, submitted: int) -> None:
        self.record.submitted = submitted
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
        if self.is_open and self.record.driver.finish:
            self.record.submitted = submitted
            self.record.plain_wait = max(widest, self.record.plain_wait)

    def remember_route(self, route: Route) -> None:
        routes, key = self._routes, bytes(route)
        if self.record.driver.copy and key not in routes:
            place = len(routes) if len(routes) < ROUTES else routes.pop(next(iter(routes)))
            routes[key] = place
            with self.paused():
                self.record.routes[place] = route
                self.record.route_count = len(routes)

    def forget_routes(self) -> None:
        if self._routes:
            with self.paused():
                self._routes.clear()
                self.record.route_count = 0

    def remember_graph(self, launch: GraphLaunch, queue: Queue) -> None:
        with self.paused():
            self.mark_graphs(queue)
            in_use = [place for place, known in self._graphs.items() if known.record.executable]
            place = min(set(range(GRAPHS)).difference(in_use) or in_use[:1])
            self._graphs.pop(place, None)
            self._graphs[place] = launch
            self.record.graphs[place] = ctypes.addressof(launch.record)

    def mark_graphs(self, queue: Queue) -> None:
        """Repeats leave no marker. They get one before any work that could hold the stream."""
        if self.record.unmarked_graphs:
            with self.paused():
                end, self.record.unmarked_graphs = queue.mark(), 0
                for launch in self._graphs.values():
                    if launch.record.unmarked:
                        launch.end, launch.record.unmarked = end, 0

    def forget_graphs(self) -> None:
        if self._graphs and any(launch.record.executable for launch in self._graphs.values()):
            with self.paused():
                for launch in self._graphs.values():
                    launch.record.executable = 0

    def remember(self, launch: LaunchRecord, owner: object) -> None:
        """`owner` is kept alive for as long as the launch may be repeated."""
        self.close()
        self._kept[native.chipstar_remember(self.record, launch)] = (launch, owner)

    def forget(self) -> None:
        self.close()
        self.changes += 1
        self.forget_graphs()
        ctypes.memset(self.record.launches, 0, ctypes.sizeof(self.record.launches))
        self._kept.clear()

    def __del__(self) -> None:
        self.close()
