"""Each stream's fast path: its plans, and whether the C library may use them just now.

A report of a change costs no more than making the plans that it ends, however many streams exist.
"""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from chipstar.backends.interface import Kernel, Marker, Memory, Queue
from chipstar.base.settings import settings
from chipstar.native import replay as c
from chipstar.native.interface import HANDLE_STEP, Field
from chipstar.runtime.core.threads import ordering
from chipstar.runtime.replay.nodes import NodePlans
from chipstar.spirv.plan import KernelInfo
from chipstar.spirv.target import Dim3

# `repeat_launch` takes bytes in this format, then the parameters. It tells whether it has launched.
LAUNCH_REQUEST = "<" + "".join(
    {4: "I", 8: "Q"}[ctypes.sizeof(field[1])] for field in c.LaunchRequest._fields_
)
repeat_launch = c.chipstar_repeat_launch


class Span(NamedTuple):
    """An allocation, or a stretch without any. C must see that an `unchecked` one is mapped."""

    start: int
    end: int
    unchecked: bool


class Generation(NamedTuple):
    """How often built kernels, and addresses, have stopped being valid."""

    kernels: int
    memory: int


_generation = Generation(0, 0)
_enabled: dict[int, "FastPath"] = {}  # by slot in C's table
_with_launch_plans: set["FastPath"] = set()
_with_memory_plans: set["FastPath"] = set()  # of transfers and graphs, which name addresses


def generation() -> Generation:
    return _generation


def memory_added() -> None:
    """Addresses that were the program's own, or nobody's, now lie in an allocation."""
    with ordering:
        while _with_memory_plans:
            _with_memory_plans.pop().drop_memory_plans()


def memory_removed() -> None:
    """Comes before the memory is given back."""
    global _generation
    with ordering:
        _generation = Generation(_generation.kernels, _generation.memory + 1)
        memory_added()


def constants_changed() -> None:
    """A graph's kernels hold their arguments, so they must be bound again."""
    memory_removed()


def kernels_changed() -> None:
    """A launch may now need another build, or other services. Comes before the old ones go."""
    global _generation
    with ordering:
        _generation = Generation(_generation.kernels + 1, _generation.memory)
        memory_added()
        while _with_launch_plans:
            _with_launch_plans.pop().drop_launch_plans()


def disable_all() -> None:
    """Makes every stream's next call go to Python."""
    with ordering:
        for path in list(_enabled.values()):
            path.disable()


def _slot(key: int) -> int:
    return key // HANDLE_STEP % c.FAST_PATHS


class GraphLaunch:
    """A graph's latest launch by Python, and the C library's repeats of it."""

    def __init__(self, path: "FastPath", end: Marker) -> None:
        self._path = path
        self.end = end  # stale while the plan is `unmarked`
        self.plan = c.GraphPlan()
        self.nodes: NodePlans | None = None

    def withdraw(self) -> Marker:
        """Ends the repeats, and gives a marker after the last. The caller holds `ordering`."""
        if self.plan.executable:
            with self._path.paused():
                self.plan.executable = 0
        self._path.mark_graphs()
        return self.end


class FastPath:
    """Enabled while new work needs nothing but the driver. The caller holds the ordering lock."""

    def __init__(
        self, handle: int, identity: int, device: int, queue: Queue, memory: Memory
    ) -> None:
        key = handle or HANDLE_STEP * device
        self._record = c.FastPath(key, identity, device, queue.native, memory.driver_calls)
        self._slot = _slot(key)
        self._queue = queue
        self.enabled = self._paused = False
        # These keep alive what C's tables point to. Transfers and graphs are in order of age.
        self._launches: dict[int, tuple[c.LaunchPlan, Kernel]] = {}
        self._transfers: dict[bytes, int] = {}
        self._graphs: dict[int, GraphLaunch] = {}

    @property
    def replayed(self) -> int:
        """How many commands C has added to the stream."""
        return self._record.replayed  # type: ignore[no-any-return]

    @property
    def completed(self) -> int:
        """The stream's position at the latest of C's waits."""
        return self._record.completed  # type: ignore[no-any-return]

    def disable(self) -> None:
        if self.enabled:
            self.enabled = False
            del _enabled[self._slot]
            c.chipstar_set_fast_path(self._slot, None)
            self._record.widest_wait = c.NO_WAIT

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keeps the C library out for a moment."""
        outermost = self.enabled and not self._paused
        if outermost:
            self._paused = True
            c.chipstar_set_fast_path(self._slot, None)
        try:
            yield
        finally:
            if outermost:
                self._paused = False
                if self.enabled:
                    c.chipstar_set_fast_path(self._slot, self._record)

    def work_coming(self) -> None:
        """Before Python adds work to the stream, or lets the program do so."""
        self.mark_graphs()
        self._record.widest_wait = c.NO_WAIT
        # Waiting for the device is no longer the same as waiting for its null stream.
        null_key = HANDLE_STEP * self._record.device
        if (null := _enabled.get(_slot(null_key))) and null._record.key == null_key:
            null._record.widest_wait = min(null._record.widest_wait, c.WAIT_STREAM)

    def work_submitted(self, submitted: int) -> None:
        """More such work would need only the driver. Python has added that many commands."""
        self._record.submitted = submitted
        if not self.enabled and settings().replay:
            if occupant := _enabled.get(self._slot):
                occupant.disable()
            self.enabled, _enabled[self._slot] = True, self
            c.chipstar_set_fast_path(self._slot, self._record)

    def waited(self, submitted: int, for_device: bool) -> None:
        """Until Python submits again, such a wait has nothing to collect and nothing to move."""
        if self.enabled and self._record.driver.finish:
            wait = c.WAIT_DEVICE if for_device else c.WAIT_STREAM
            self._record.submitted = submitted
            self._record.widest_wait = max(wait, self._record.widest_wait)

    def queue_changed(self, queue: Queue, timed: bool) -> None:
        self.disable()
        self._queue, self._record.queue, self._record.timed = queue, queue.native, timed

    def buffer_replaced(self) -> None:
        """Launches in this stream, graphs' too, must now be given another of its buffers."""
        self.drop_launch_plans()
        memory_removed()

    def close(self) -> None:
        self.disable()
        self.drop_launch_plans()
        self.drop_memory_plans()
        _with_launch_plans.discard(self)
        _with_memory_plans.discard(self)

    def plan_launch(
        self,
        function: int,
        info: KernelInfo,
        kernel: Kernel,
        arguments: bytes,
        block: Dim3,
        max_grid: Sequence[int],
        max_shared: int,
        condition: bytes | None,
    ) -> None:
        """The kernel has been launched with `arguments`. The program calls it `function`."""
        fields = [Field(0, p.offset, p.size) for p in info.parameters]
        plan = c.LaunchPlan(
            function=function,
            block=block,
            max_grid=max_grid,
            max_shared=max_shared,
            kernel=ctypes.pointer(kernel.record),
            parameters=(Field * len(fields))(*fields),
            parameter_count=len(fields),
            arguments=ctypes.create_string_buffer(arguments, len(arguments)),
            condition=condition,
        )
        with self.paused():
            place = c.chipstar_launch_place(self._record, plan)
            self._record.launches[place] = ctypes.pointer(plan)
            self._launches[place] = plan, kernel
        _with_launch_plans.add(self)

    def drop_launch_plans(self) -> None:
        with self.paused():
            while self._launches:
                self._record.launches[self._launches.popitem()[0]] = None

    def plan_copy(self, target: Span, source: Span, kind: int, blocking: bool, waits: bool) -> None:
        """`blocking` is for HIP's synchronous calls. Either kind of call may or may not wait."""
        transfer = c.COPY if blocking else c.ASYNC_COPY
        self._plan_transfer(c.TransferPlan(target, source, transfer, kind, waits))

    def plan_fill(self, target: Span, blocking: bool) -> None:
        self._plan_transfer(c.TransferPlan(target, target, c.FILL if blocking else c.ASYNC_FILL))

    def _plan_transfer(self, plan: c.TransferPlan) -> None:
        places, key = self._transfers, bytes(plan)
        if self._record.driver.copy and key not in places:
            place = len(places) if len(places) < c.TRANSFERS else places.pop(next(iter(places)))
            places[key] = place
            with self.paused():
                self._record.transfers[place] = plan
                self._record.transfer_count = len(places)
            _with_memory_plans.add(self)

    def plan_graph(self, launch: GraphLaunch, executable: int, nodes: NodePlans) -> None:
        launch.plan = c.GraphPlan(executable, nodes.records, len(nodes.records))
        launch.nodes = nodes
        with self.paused():
            self.mark_graphs()
            in_use = [place for place, known in self._graphs.items() if known.plan.executable]
            place = min(set(range(c.GRAPHS)).difference(in_use) or in_use[:1])
            self._graphs.pop(place, None)
            self._graphs[place] = launch
            self._record.graphs[place] = ctypes.pointer(launch.plan)
        _with_memory_plans.add(self)

    def mark_graphs(self) -> None:
        """Repeats leave no marker. They get one before any work that could hold the stream."""
        if self._record.unmarked_graphs:
            with self.paused():
                end, self._record.unmarked_graphs = self._queue.mark(), 0
                for launch in self._graphs.values():
                    if launch.plan.unmarked:
                        launch.end, launch.plan.unmarked = end, 0

    def drop_memory_plans(self) -> None:
        with self.paused():
            self._transfers.clear()
            self._record.transfer_count = 0
            for launch in self._graphs.values():
                launch.plan.executable, launch.nodes = 0, None
