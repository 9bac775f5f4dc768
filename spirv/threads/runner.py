"""Running a region for many threads: in vectors where that pays, or else one by one."""

from collections.abc import Iterable, Mapping, Sequence

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import inline
from chipstar.spirv.ir.types import I16, I32
from chipstar.spirv.ir.values import Function, Value, constant
from chipstar.spirv.passes.integers import load_value, store_value
from chipstar.spirv.target import MAX_VECTOR_LANES, MIN_VECTOR_LANES, WARP_SIZE, Target, Variant
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.collectives import Collectives
from chipstar.spirv.threads.regions import Chain, Region, Regions
from chipstar.spirv.vectors.shapes import Shape
from chipstar.spirv.vectors.vectoriser import Vectoriser

_MAX_UNROLLED = 40


def vector_lanes(variant: Variant) -> int:
    """How many threads with consecutive x share each vector."""
    return MAX_VECTOR_LANES if variant.flat else variant.row_alignment


class Runner:
    def __init__(
        self,
        b: Builder,
        regions: Regions,
        collectives: Collectives,
        variant: Variant,
        block: list[Value],
        target: Target,
    ) -> None:
        """Emits, with `b`, the preparations that serve all blocks."""
        self.b, self.regions, self.collectives, self.variant = b, regions, collectives, variant
        self.threads = b.mul(b.mul(block[0], block[1]), block[2])
        self.lanes = vector_lanes(variant)
        self.vectoriser = None
        if target.thread_mapping == "loops" and self.lanes >= MIN_VECTOR_LANES:
            masks = target.llvm_intrinsics and target.check == "none"
            self.vectoriser = Vectoriser(self.lanes, variant.address_bits, masks)
        self.positions = [] if variant.flat else self._tabulate_positions(block)

    def _tabulate_positions(self, block: list[Value]) -> list[Value]:
        b = self.b
        tables = [self.regions.frame.per_thread(I16.size, axis) for axis in "xyz"]
        with b.count(0, block[2]) as z, b.count(0, block[1]) as y, b.count(0, block[0]) as x:
            rank = b.add(b.mul(b.add(b.mul(z, block[1]), y), block[0]), x)
            for table, position in zip(tables, (x, y, z), strict=True):
                b.store(b.element(table, rank, I16.size), b.resize(position, I16))
        return tables

    def _vector_form(self, region: Region) -> Function | None:
        # Calls go lane by lane, and would outweigh the rest.
        if self.vectoriser is None or region.function.callees():
            return None
        # Scheduled lanes are often apart, so only a loop repays the time to build much more code.
        nest, limit = cfg.loop_nest(region.function), None
        if region.cut.scheduled and not nest.loops:
            if len(nest.order) > 1:
                return None
            limit = _MAX_UNROLLED
        consecutive = Shape.consecutive(self.lanes)
        return self.vectoriser.vectorise(region.function, [consecutive, consecutive], limit)

    def _read(self, values: Iterable[Value]) -> dict[Value, Value]:
        return {v: load_value(self.b, v.type, self.regions.home(v)) for v in values}

    def _call(self, function: Function, rank: Value, running: Value, shared: list[Value]) -> None:
        b = self.b
        position = [
            b.resize(b.load(I16, b.element(t, rank, I16.size)), I32) for t in self.positions
        ]
        flat = [rank, constant(I32, 0), constant(I32, 0)]
        inline(b, function, [rank, *(position or flat), running, *shared])

    def _existing_lanes(self, rank: Value) -> Value:
        b = self.b
        count = b.minimum(b.sub(self.threads, b.and_(rank, -WARP_SIZE)), WARP_SIZE)
        return b.shr(warps.ALL_LANES, b.sub(constant(I32, WARP_SIZE), count))

    def run_block(self, chain: Chain) -> None:
        """For every thread of the block."""
        b, region = self.b, chain[0]
        # Otherwise each seems live from the kernel's start, since a loop might not run at all.
        for value in self.regions.stale_homes(chain):
            store_value(b, self.regions.home(value), constant(value.type, 0))
        if region.cut.op == "chip.barrier_count":
            self.collectives.tally_count(b, self.threads)
        if len(chain) > 1 or region.cut.op == "chip.ballot":
            # Read before the loop, in which the first warp may change them.
            shared = self._read({value: None for member in chain for value in member.shared})
            with b.count(0, self.threads, WARP_SIZE, "warp") as first:
                whole = self.variant.whole_warps
                running = warps.ALL_LANES if whole else self._existing_lanes(first)
                self.run_warp(chain, first, running, shared)
        elif len(region.function.instructions()) > 1:
            self._run_threads(region)

    def _run_threads(self, region: Region) -> None:
        b, shared = self.b, list(self._read(region.shared).values())
        done: Value = constant(I32, 0)
        if vector := self._vector_form(region):
            done = b.and_(self.threads, -self.lanes)
            with b.count(0, done, self.lanes, "threads") as rank:
                self._call(vector, rank, self._existing_lanes(rank), shared)
            if self.variant.row_alignment == self.lanes:
                return
        with b.count(done, self.threads, name="thread") as rank:
            self._call(region.function, rank, self._existing_lanes(rank), shared)

    def run_warp(
        self, chain: Chain, first: Value, running: Value, shared: Mapping[Value, Value]
    ) -> None:
        """For the `running` lanes of the warp that starts at rank `first`."""
        b, vectors = self.b, [self._vector_form(region) for region in chain]
        if running is warps.ALL_LANES or not any(vectors):
            self._run_chain(chain, vectors, first, running, shared)
            return
        whole = b.equal(running, warps.ALL_LANES)
        with b.when(whole):
            self._run_chain(chain, vectors, first, warps.ALL_LANES, shared)
        with b.when(b.negate(whole)):
            self._run_chain(chain, [None] * len(chain), first, running, shared)

    def _run_chain(
        self,
        chain: Chain,
        vectors: Sequence[Function | None],
        first: Value,
        running: Value,
        shared: Mapping[Value, Value],
    ) -> None:
        b, current = self.b, dict(shared)
        for region, vector in zip(chain, vectors, strict=True):
            current |= self._read(value for value in region.shared if value not in current)
            args = [current[value] for value in region.shared]
            if region.cut.op == "chip.ballot":
                self.collectives.tally_votes(b, region.cut, first, running)
            if vector is None:
                with b.each_bit(running) as lane:
                    self._call(region.function, b.add(first, lane), running, args)
            elif len(vector.instructions()) <= _MAX_UNROLLED:
                # In straight code, the driver can pass values on in registers.
                for start in range(0, WARP_SIZE, self.lanes):
                    self._call(vector, b.add(first, start), running, args)
            else:
                with b.count(first, b.add(first, WARP_SIZE), self.lanes, "threads") as rank:
                    self._call(vector, rank, running, args)
            current = {value: now for value, now in current.items() if value not in region.changes}
