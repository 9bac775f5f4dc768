"""Values that a warp's lanes pass through shared memory without saying so.

Problem: a GPU's lanes run in step, and AMD's long had no `__syncwarp`. So HIP programs store to
shared memory and read another lane's word, with nothing in between.

Rewrite: put a block fence, which lanes pass together, where a read may follow another lane's
write, or a write another lane's read. Threads that keep to their own row or column of an array,
and code that one lane runs alone, get none.

Limits: global memory and calls that stay out of line are not looked at. So that ordinary kernels
keep their speed, an index is taken to stay within its row, an offset that is fixed for the launch
to be another array's start, and updates in place to be safe unless they are part of an exchange.
NVIDIA's lanes are left to the hardware, as in CUDA.
"""

from collections.abc import Callable, Iterator
from math import lcm

from chipstar.spirv.analyses.origins import Origins, space_of
from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import I32, VOID, Space
from chipstar.spirv.ir.values import (
    Block,
    Constant,
    Function,
    Instruction,
    SharedVariable,
    Value,
    constant_bits,
    defined_by,
)
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.target import WARP_SIZE

# A number or an address as a sum: each term's factor. Values that are not sums are terms.
Sum = dict[Value, int]
_ONE, _LANE, _DYNAMIC_SHARED = (Value(I32) for _ in range(3))
# Stands for a number that is fixed for the launch: the length of a row, or an array's start.
_WHOLE_WARPS = lcm(*range(1, 33)) << 16
_ADDITIONS = ("IAdd", "Offset", "BitwiseOr")


def _combined(first: Sum, second: Sum, factor: int = 1) -> Sum:
    total = {term: first.get(term, 0) + factor * second.get(term, 0) for term in first | second}
    return {term: times for term, times in total.items() if times}


def _is_small(total: Sum) -> bool:
    """As an address is. Hashes and powers would grow without end."""
    return len(total) <= 8 and all(abs(times) < _WHOLE_WARPS**4 for times in total.values())


class _Sums:
    def __init__(self, function: Function) -> None:
        self._known: dict[Value, Sum] = {}
        # Terms that count a loop's iterations, and so differ between two accesses.
        self._counters: set[Value] = set()
        changing: set[Value] = set()
        # Twice, since a loop's step may be computed after its counter.
        for i in function.instructions() * 2:
            fixed = i.op not in ops.THREAD_POSITION and (ops.is_pure(i.op) or i.op == "Load")
            if not fixed or not changing.isdisjoint(i.args):
                changing.add(i)
            if i.type.kind in ("int", "pointer"):
                found = self._expand(i)
                if found is None or not _is_small(found):
                    found = {i: 1} if i in changing else {_ONE: _WHOLE_WARPS}
                self._known[i] = found

    def of(self, value: Value) -> Sum:
        if isinstance(value, Constant) and value.type.kind == "int":
            return {_ONE: value.signed} if value.bits else {}
        return self._known.get(value, {value: 1})

    def _expand(self, instruction: Instruction) -> Sum | None:
        op, last = instruction.op, constant_bits(instruction.args[-1]) if instruction.args else None
        sums = [self.of(arg) for arg in instruction.args]
        if op == "chip.thread_rank" or (op == "chip.thread_idx" and last == 0):
            return {_LANE: 1}
        if op in ("UConvert", "SConvert") or (op == "Phi" and all(s == sums[0] for s in sums)):
            return sums[0]
        if op == "BitwiseAnd" and last and last >= WARP_SIZE - 1 and not last & last + 1:
            return sums[0] if _LANE in sums[0] else None
        if op in _ADDITIONS or op == "ISub":
            return _combined(sums[0], sums[1], -1 if op == "ISub" else 1)
        if op == "ShiftLeftLogical" and last is not None:
            return _combined({}, sums[0], 1 << last % 64)
        for factor, other in (sums, sums[::-1]) if op == "IMul" else ():
            if factor.keys() == {_ONE}:
                return _combined({}, other, factor[_ONE])
        return self._counter(instruction) if op == "Phi" and len(sums) == 2 else None

    def _counter(self, phi: Instruction) -> Sum | None:
        for start, following in (phi.args, phi.args[::-1]):
            addition = defined_by(following, *_ADDITIONS)
            if addition and phi in addition.args:
                step = self.of(addition.args[addition.args[0] is phi])
                self._counters.add(phi)
                return _combined(self.of(start), {phi: step[_ONE] if step.keys() == {_ONE} else 1})
        return None

    def may_cross_lanes(self, first: Value, second: Value) -> bool:
        """Whether one lane's first address may be another lane's second."""
        one, other = self.of(first), self.of(second)
        apart, stride = _combined(one, other, -1), abs(one.get(_LANE, 0))
        if not stride or _LANE in apart:
            return True
        apart |= {term: one[term] for term in self._counters.intersection(one, other)}
        distance, warp = apart.pop(_ONE, 0), WARP_SIZE * stride
        steps = [times for times in apart.values() if abs(times) >= stride]
        if steps:
            distance %= warp
        near = distance % stride == 0 and 0 < abs(distance) < warp
        return near or any(times % warp for times in steps)

    def is_ahead(self, first: Value, second: Value) -> bool:
        """Whether a lane's first address can only be the second of later lanes."""
        apart = _combined(self.of(first), self.of(second), -1)
        rising = self.of(first).get(_LANE, 0) > 0 and _LANE not in apart
        return rising and all(times > 0 for times in apart.values())

    def picks_one_lane(self, condition: Value, outcome: bool) -> bool:
        if both := defined_by(condition, "LogicalAnd" if outcome else "LogicalOr"):
            return any(self.picks_one_lane(part, outcome) for part in both.args)
        test = defined_by(condition, "IEqual" if outcome else "INotEqual")
        return bool(test and _LANE in _combined(self.of(test.args[0]), self.of(test.args[1]), -1))


def _keeps_lanes_together(instruction: Instruction) -> bool:
    return (
        instruction.op in ops.COLLECTIVES
        or "volatile" in instruction.flags
        or ops.is_block_fence(instruction)
    )


class _Exchanges:
    def __init__(self, thread: Function, objects: dict[Instruction, set[Value]]) -> None:
        self.objects, self.sums = objects, _Sums(thread)
        self.incoming, self.home = cfg.predecessors(thread), cfg.home_blocks(thread)
        self.parents = graphs.immediate_dominators(thread.entry, cfg.successors)
        self.loops = cfg.loop_nest(thread).loops.values()
        self.cuts = set(filter(_keeps_lanes_together, thread.instructions()))
        self.events = {
            block: [i for i in block.instructions if i in objects or i in self.cuts]
            for block in self.incoming
        }
        # For code that only one lane of a warp runs, the block at which that begins.
        self.alone: dict[Block, Block | None] = {}
        for block, sources in self.incoming.items():
            self.alone[block] = self.alone.get(self.parents[block])
            branch = sources[0].terminator if len(sources) == 1 else None
            if not self.alone[block] and branch and branch.op == "BranchConditional":
                picked = self.sums.picks_one_lane(branch.args[0], block is branch.blocks[0])
                self.alone[block] = block if picked else None

    def _earlier(self, access: Instruction, stop: Block | None) -> Iterator[Instruction]:
        """The accesses that can lead to this one without passing a cut or the end of `stop`."""
        block = self.home[access]
        events = self.events[block]
        pending, seen = [(block, events[: events.index(access)])], {stop}
        while pending:
            block, events = pending.pop()
            for event in reversed(events):
                if event in self.objects:
                    yield event
                if event in self.cuts:
                    break
            else:
                for source in self.incoming[block]:
                    if source not in seen and source.terminator not in self.cuts:
                        seen.add(source)
                        pending.append((source, self.events[source]))

    def clashes(
        self, access: Instruction, wanted: Callable[[Instruction], bool], stop: Block | None = None
    ) -> Iterator[Instruction]:
        alone = self.alone[self.home[access]]
        for other in () if access in self.cuts else self._earlier(access, stop):
            if (
                wanted(other)
                and self.objects[access] & self.objects[other]
                and not (alone and alone is self.alone[self.home[other]])
                and self.sums.may_cross_lanes(access.args[0], other.args[0])
            ):
                yield other

    def overwritten_reads(self, write: Instruction) -> list[Instruction]:
        """Other lanes' reads that a store would spoil, as when an array is permuted in place."""
        address, sums = write.args[0], self.sums
        reads = {other for other in self._earlier(write, None) if other.op == "Load"}
        if any(sums.of(read.args[0]) == sums.of(address) for read in reads):
            return []  # a word that the lane read is taken to be its own
        spoilt = self.clashes(write, reads.__contains__)
        return [read for read in spoilt if not sums.is_ahead(read.args[0], address)]

    def separate(self, access: Instruction, wanted: Callable[[Instruction], bool]) -> None:
        """Cuts as early as will do, which is outside as many loops and branches as possible."""
        if not any(self.clashes(access, wanted)):
            return
        place, home = access, self.home[access]
        block = home
        while block is not self.parents[block]:
            block = self.parents[block]
            if any(self.clashes(access, wanted, block)):
                break
            if all(home in loop for loop in self.loops if block in loop):
                place = block.terminator
        self.cuts.add(place)


def _written_for(access: Instruction) -> Callable[[Instruction], bool]:
    """The writes that a read depends on. Atomics need no order among themselves."""
    return lambda other: other.op == "Store" or (access.op == "Load" and other.op != "Load")


def _shared_accesses(thread: Function) -> dict[Instruction, set[Value]]:
    """Each with the arrays that it may reach."""
    origins = Origins([thread])
    arrays = {
        access: {
            origin if isinstance(origin, SharedVariable) else _DYNAMIC_SHARED
            for origin in origins.of(access.args[0])
            if space_of(origin) is Space.SHARED
        }
        for access in thread.instructions()
        if access.op in ("Load", "Store") or access.op in ops.ATOMIC_UPDATES
    }
    return {access: reached for access, reached in arrays.items() if reached}


def _places_for_fences(
    thread: Function, objects: dict[Instruction, set[Value]]
) -> set[Instruction]:
    exchanges = _Exchanges(thread, objects)
    known = set(exchanges.cuts)
    loads = {access for access in objects if access.op == "Load"}
    involved: set[Instruction] = set()
    for access in objects:
        if access.op == "Store":
            others = exchanges.overwritten_reads(access)
        else:
            others = list(exchanges.clashes(access, _written_for(access)))
        involved.update([access, *others] if others else ())
    for access in objects if involved else ():
        if access.op != "Store":
            exchanges.separate(access, _written_for(access))
        if access.op != "Load":
            overwritten = loads if access in involved else loads & involved
            exchanges.separate(access, overwritten.__contains__)
    return exchanges.cuts - known


def run(compilation: Compilation) -> None:
    if compilation.variant.block and compilation.target.warps == "ptx":
        return
    thread = compilation.module.kernel
    objects = _shared_accesses(thread)
    places = _places_for_fences(thread, objects) if objects else set()

    def fence_before(b: Builder, instruction: Instruction) -> None:
        if instruction in places:
            b.emit("chip.fence", VOID, ops.BLOCK_SCOPE)

    if places:
        rewrite(thread, fence_before)
