"""Running threads that have gone different ways.

Each warp in turn runs the earliest cut that any of its lanes waits at, for all lanes that wait
there. Cuts are numbered so that a loop or branch comes before what follows it, which gives
lockstep and reconvergence. When no warp can move, the threads at barriers are released.

Lanes that keep polling are parked until the other lanes and warps have had a turn. A warp
operation that they must take part in is parked with them.
"""

from collections.abc import Callable

from chipstar.spirv.ir.builder import Cell
from chipstar.spirv.ir.types import I16, I32
from chipstar.spirv.ir.values import Block, Value, constant
from chipstar.spirv.target import WARP_SIZE
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.collectives import HALF_WARP, lane_mask, load_warp
from chipstar.spirv.threads.regions import AT_BARRIER, FINISHED, GATHERED, PARKED, Region
from chipstar.spirv.threads.runner import Runner

# Loops that only look like polling are usually over by then, and so stay in lockstep.
_TRIPS_BEFORE_PARKING = 64


class Scheduler:
    def __init__(self, runner: Runner) -> None:
        self.runner, self.b, self.states = runner, runner.b, runner.regions.states
        self.chains = [chain for chain in runner.regions.chains if chain[0].cut.scheduled]
        self.polls = any(chain[0].cut.polls for chain in self.chains)

    def prepare(self) -> None:
        """Marks the lanes that a partial warp lacks, once for all blocks."""
        b, threads = self.b, self.runner.threads
        with b.count(threads, b.and_(b.add(threads, warps.LANE_MASK), -WARP_SIZE)) as rank:
            b.store(b.element(self.states, rank, I16.size), constant(I16, FINISHED))

    def run(self, on_fault: Block) -> Value:
        """Runs until all threads have gathered or finished, and returns their state."""
        b, threads = self.b, self.runner.threads
        with b.forever("round") as gathered:
            earliest = b.cell(constant(I16, FINISHED), "earliest")
            with b.count(0, threads, WARP_SIZE, "warp") as first:
                state = self._run_warp(first)
                earliest.set(b.minimum(earliest.get(), state))
            if any(chain[-1].may_fault for chain in self.chains):
                b.leave_if(b.unequal(b.load(I32, self.runner.regions.faulted), 0), on_fault)
            b.leave_if(b.binary("UGreaterThanEqual", earliest.get(), GATHERED), gathered)
            with b.when(b.binary("UGreaterThanEqual", earliest.get(), AT_BARRIER)):
                if self.runner.collectives.counts:
                    self.runner.collectives.tally_count(b, threads)
                with b.count(0, threads, WARP_SIZE) as first:
                    self._release(first, AT_BARRIER)
        return earliest.get()

    def _update(self, first: Value, change: Callable[[Value], Value]) -> None:
        b, start = self.b, self.b.element(self.states, first, I16.size)
        for half, states in enumerate(load_warp(b, self.states, first)):
            b.store(b.offset(start, half * HALF_WARP.size), change(states))

    def _release(self, first: Value, flag: int) -> None:
        b = self.b
        self._update(first, lambda s: b.select(b.below(s, 2 * flag), b.and_(s, flag - 1), s))

    def _run_warp(self, first: Value) -> Value:
        b = self.b
        if self.polls:
            self._release(first, PARKED)
        trips, parked = b.cell(constant(I32, 0), "trips"), b.cell(constant(I32, 0), "parked")
        with b.forever("step") as stopped:
            halves = load_warp(b, self.states, first)
            state = b.reduce_lanes(b.minimum(*halves), b.minimum)
            earliest = b.splat(state, HALF_WARP.count)
            running = lane_mask(b, [b.equal(half, earliest) for half in halves])
            cases, done = {chain[0].cut.number: Block("region") for chain in self.chains}, Block()
            b.switch(state, stopped, cases)
            for chain, start in zip(self.chains, cases.values(), strict=True):
                b.block = start
                if (held := self._must_wait(chain[0], first, running, trips, parked)) is not None:
                    b.leave_if(b.negate(held), run := Block())
                    parked.set(b.or_(parked.get(), running))
                    self._update(
                        first, lambda s: b.select(b.equal(s, earliest), b.or_(s, PARKED), s)
                    )
                    b.jump(done)
                    b.block = run
                self.runner.run_warp(chain, first, running, {})
                b.jump(done)
            b.block = done
        return state

    def _must_wait(
        self, region: Region, first: Value, running: Value, trips: Cell, parked: Cell
    ) -> Value | None:
        b = self.b
        if region.cut.polls:
            trips.set(b.add(trips.get(), 1))
            return b.binary("UGreaterThan", trips.get(), _TRIPS_BEFORE_PARKING)
        if not region.cut.follows_polling:
            return None
        awaited = b.cell(constant(I32, 0))
        with b.when(b.unequal(parked.get(), 0)), b.each_bit(running) as lane:
            entry = b.element(self.runner.collectives.members, b.add(first, lane), I32.size)
            awaited.set(b.or_(awaited.get(), b.load(I32, entry)))
        return b.unequal(b.and_(awaited.get(), parked.get()), 0)
