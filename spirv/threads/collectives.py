"""Barriers and warp operations under thread loops: publish before the cut, and read after it."""

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rename_predecessor, substitute
from chipstar.spirv.ir.types import BOOL, I16, I32, vector
from chipstar.spirv.ir.values import NOTHING, Block, Instruction, Value, constant
from chipstar.spirv.target import WARP_SIZE
from chipstar.spirv.threads import warps
from chipstar.spirv.threads.cuts import Cut, Cuts
from chipstar.spirv.threads.frame import Frame

HALF_WARP = vector(I16, WARP_SIZE // 2)


def load_warp(b: Builder, array: Value, first: Value) -> list[Value]:
    """One warp's entries of an array of 16-bit values, as two vectors."""
    start = b.element(array, first, I16.size)
    return [b.load(HALF_WARP, b.offset(start, half * HALF_WARP.size)) for half in range(2)]


def lane_mask(b: Builder, conditions: list[Value]) -> Value:
    """The two vectors of conditions for a warp, as one bit per lane."""
    low, high = map(b.lane_mask, conditions)
    return b.or_(low, b.shl(high, HALF_WARP.count))


class Collectives:
    """Replaces each cut's operation. Regions fill in chip.running_lanes and chip.is_running."""

    def __init__(self, cuts: Cuts, frame: Frame, rank: Value) -> None:
        self.frame, self.rank = frame, rank
        self.counts = any(cut.op == "chip.barrier_count" for cut in cuts.ordered)
        self.count = frame.allocate(4, 4, "count")
        self.counted = frame.per_thread(I16.size, "counted")
        self.members = frame.per_thread(I32.size, "members")
        incoming = cfg.predecessors(cuts.thread)
        results: dict[Value, Value] = {}
        original = set(cuts.thread.instructions())
        for cut in cuts.ordered:
            if cut.operation:
                results[cut.operation] = self._expand(cuts, cut, cut.operation, incoming)
        substitute(cuts.thread, results)
        uniform = {result for op, result in results.items() if op not in cuts.varying}
        cuts.varying |= set(cuts.thread.instructions()) - original - uniform

    def _expand(
        self, cuts: Cuts, cut: Cut, operation: Instruction, incoming: dict[Block, list[Block]]
    ) -> Value:
        before = Builder(cuts.thread, incoming[cut.block][0])
        jump = before.block.instructions.pop()
        self._publish(before, cut, operation)
        before.block.instructions.append(jump)
        rest, cut.block.instructions = cut.block.instructions[1:], []
        after = Builder(cuts.thread, cut.block)
        result = self._read(after, cut, operation)
        after.block.instructions += rest
        for successor in after.block.successors if after.block is not cut.block else ():
            rename_predecessor(successor, cut.block, after.block)
            incoming[successor] = [
                after.block if b is cut.block else b for b in incoming[successor]
            ]
        return result

    def _publish(self, b: Builder, cut: Cut, operation: Instruction) -> None:
        if cut.follows_polling:
            lanes = warps.named_lanes(operation) or warps.ALL_LANES
            b.store(b.element(self.members, self.rank, I32.size), lanes)
        if cut.op in ("chip.barrier", "chip.sync_warp", "chip.active_lanes"):
            return
        value = operation.args[-1] if cut.op == "chip.barrier_count" else operation.args[1]
        if cut.op in ("chip.barrier_count", "chip.ballot"):
            value = b.resize(b.unequal(value, 0), I16)
        array = self.counted
        if cut.op != "chip.barrier_count":
            # A shuffle reads up to a warp beyond either end before it decides to keep its own.
            cut.arrays["exchange"] = self.frame.per_thread(
                value.type.size, "exchange", spare=3 * WARP_SIZE
            )
            array = exchange(b, cut, value.type.size)
        b.store(b.element(array, self.rank, value.type.size), value)

    def _read(self, b: Builder, cut: Cut, operation: Instruction) -> Value:
        if cut.op in ("chip.barrier", "chip.sync_warp"):
            return NOTHING
        if cut.op == "chip.barrier_count":
            return b.load(I32, self.count)
        if cut.op == "chip.active_lanes":
            return b.emit("chip.running_lanes", I32)
        named, type = warps.named_lanes(operation) or warps.ALL_LANES, operation.args[1].type
        if cut.op == "chip.ballot":
            votes = cut.arrays["votes"] = self.frame.per_thread(I32.size, "votes")
            warp = b.shr(self.rank, WARP_SIZE.bit_length() - 1)
            return b.and_(b.load(I32, b.element(votes, warp, I32.size)), named)
        array = exchange(b, cut, type.size)

        def read(rank: Value) -> Value:
            return b.load(type, b.element(array, rank, type.size, signed=True))

        if cut.op in ("chip.match_any", "chip.reduce"):
            first, lanes = b.and_(self.rank, -WARP_SIZE), b.emit("chip.running_lanes", I32)
            return warps.combine_lanes(
                b, operation, b.and_(lanes, named), lambda lane: read(b.add(first, lane))
            )
        source, valid = warps.shuffle_source(b, operation, self.rank)
        # A lane that is not running reads as zero, as on GPUs.
        running = b.emit("chip.is_running", BOOL, b.and_(source, warps.LANE_MASK))
        return b.select(valid, b.select(running, read(source), 0), operation.args[1])

    def prepare(self, b: Builder, cuts: Cuts, threads: Value) -> None:
        """Zeroes what is read but never published: the lanes that a partial warp lacks."""
        padded = b.and_(b.add(threads, warps.LANE_MASK), -WARP_SIZE)
        with b.count(threads, padded) as rank:
            for cut in cuts.ordered:
                if cut.operation and cut.op.startswith("chip.shuffle") and not cut.scheduled:
                    type = cut.operation.type
                    b.store(
                        b.element(exchange(b, cut, type.size), rank, type.size), constant(type, 0)
                    )
        if self.counts:
            with b.count(0, threads) as rank:
                b.store(b.element(self.counted, rank, I16.size), constant(I16, 0))

    def tally_votes(self, b: Builder, cut: Cut, first: Value, running: Value) -> None:
        """Once for a warp, before its lanes pass a ballot."""
        halves = load_warp(b, exchange(b, cut, I16.size), first)
        votes = b.and_(lane_mask(b, [b.unequal(half, 0) for half in halves]), running)
        b.store(b.element(cut.arrays["votes"], b.udiv(first, WARP_SIZE), I32.size), votes)

    def tally_count(self, b: Builder, threads: Value) -> None:
        """Once for the block, before its threads pass a counting barrier."""
        total = b.cell(constant(I32, 0))
        with b.count(0, threads) as rank:
            entry = b.element(self.counted, rank, I16.size)
            total.set(b.add(total.get(), b.resize(b.load(I16, entry), I32)))
            b.store(entry, constant(I16, 0))
        b.store(self.count, total.get())


def exchange(b: Builder, cut: Cut, size: int) -> Value:
    """The entry of rank 0 in the array through which a cut's lanes pass values."""
    return b.offset(cut.arrays["exchange"], WARP_SIZE * size)
