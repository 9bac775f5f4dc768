"""Running a region for many threads: in vectors where that pays, or else one by one."""

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import inline
from chipstar.spirv.ir.types import I16, I32
from chipstar.spirv.ir.values import Function, Value, constant
from chipstar.spirv.passes.integers import load_value
from chipstar.spirv.target import MAX_VECTOR_LANES, MIN_VECTOR_LANES, WARP_SIZE, Variant
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.collectives import Collectives
from chipstar.spirv.threads.regions import Region, Regions
from chipstar.spirv.vectors.shapes import Shape
from chipstar.spirv.vectors.vectoriser import Vectoriser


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
        vectorise: bool,
    ) -> None:
        """Emits, with `b`, the preparations that serve all blocks."""
        self.b, self.regions, self.collectives, self.variant = b, regions, collectives, variant
        self.threads = b.mul(b.mul(block[0], block[1]), block[2])
        self.lanes = vector_lanes(variant)
        self.vectoriser = None
        if vectorise and self.lanes >= MIN_VECTOR_LANES:
            self.vectoriser = Vectoriser(self.lanes, variant.address_bits)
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
        # Scheduled lanes are often apart, so only a loop repays the time to build both forms.
        if self.vectoriser is None or (
            region.cut.scheduled and not cfg.loop_nest(region.function).loops
        ):
            return None
        consecutive = Shape.consecutive(self.lanes)
        return self.vectoriser.vectorise(region.function, [consecutive, consecutive])

    def _shared(self, region: Region) -> list[Value]:
        return [load_value(self.b, v.type, self.regions.home(v)) for v in region.shared]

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

    def run_block(self, region: Region) -> None:
        """For every thread of the block."""
        b = self.b
        if region.cut.op == "chip.barrier_count":
            self.collectives.tally_count(b, self.threads)
        elif region.cut.op == "chip.ballot":
            with b.count(0, self.threads, WARP_SIZE) as first:
                self.collectives.tally_votes(b, region.cut, first, self._existing_lanes(first))
        if len(list(region.function.instructions())) == 1:
            return
        shared = self._shared(region)
        done: Value = constant(I32, 0)
        if vector := self._vector_form(region):
            done = b.and_(self.threads, -self.lanes)
            with b.count(0, done, self.lanes, "threads") as rank:
                self._call(vector, rank, self._existing_lanes(rank), shared)
            if self.variant.row_alignment == self.lanes:
                return
        with b.count(done, self.threads, name="thread") as rank:
            self._call(region.function, rank, self._existing_lanes(rank), shared)

    def run_lanes(self, region: Region, first: Value, running: Value) -> None:
        """For the `running` lanes of the warp that starts at rank `first`."""
        b = self.b
        if region.cut.op == "chip.ballot":
            self.collectives.tally_votes(b, region.cut, first, running)
        shared, left = self._shared(region), b.cell(running)
        if vector := self._vector_form(region):
            with b.count(0, constant(I32, WARP_SIZE), self.lanes, "threads") as lane:
                group = b.shl(constant(I32, (1 << self.lanes) - 1), lane)
                with b.when(b.equal(b.and_(running, group), group)):
                    self._call(vector, b.add(first, lane), running, shared)
                    left.set(b.xor(left.get(), group))
        with b.each_bit(left.get()) as lane:
            self._call(region.function, b.add(first, lane), running, shared)
