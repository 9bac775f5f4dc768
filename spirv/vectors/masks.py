"""Code that only some lanes take, as uniform code under a mask.

Each way of a divergent branch runs in turn, if any lane takes it. At a loop's exit, the lanes that
leave run on to the join, and the others go round again under a narrower mask. Results are selected
lane by lane. Whatever touches memory gets the flag "masked", and the mask as its last operand.

A branch inside a loop cannot be masked if both its ways can come round again before they join.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import inline, merge_edges
from chipstar.spirv.ir.types import BOOL
from chipstar.spirv.ir.values import (
    FALSE,
    NO_FLAGS,
    TRUE,
    Argument,
    Block,
    Function,
    Instruction,
    Value,
    constant,
)
from chipstar.spirv.vectors.branches import Branches, Part, Rerouting, conditions
from chipstar.spirv.vectors.costs import CHEAP
from chipstar.spirv.vectors.shapes import MASKED, ONCE

# The flag of the branches at which lanes can disagree.
DIVERGENT = frozenset({"divergent"})
# The flag of a store that hands a result back to the code after the join.
_RESULT = frozenset({"result"})
# These promises were made for the lanes that take the way.
_NO_WRAP = frozenset({"nsw", "nuw"})
# Asking whether any lane needs it costs about as much as this many instructions.
_MAX_UNASKED = 24


class CannotMaskError(Exception):
    pass


def needs_mask(instruction: Instruction) -> bool:
    op = instruction.op
    control = op in ("Phi", "Return", "Variable") or instruction.blocks
    return not (control or ops.is_pure(op) or op in ONCE)


def _hand_back(b: Builder, address: Value, value: Value) -> None:
    b.store(address, value, flags=_RESULT)


def _within(b: Builder, mask: Value, condition: Value) -> Value:
    # A selection, since the condition may be undefined in the other lanes.
    return b.select(mask, condition, FALSE)


def _any(b: Builder, mask: Value) -> Value:
    return b.emit("chip.any_lane", BOOL, mask)


def _only_computes(instruction: Instruction) -> bool:
    """An access that has no mask is to a result's variable."""
    if instruction.op in ("Load", "Store"):
        return not instruction.flags >= MASKED
    return instruction.op in CHEAP or instruction.op == "Return"


def _run(b: Builder, function: Function, args: Sequence[Value], mask: Value) -> None:
    """Masked code counts on some lane being active, unless it is a few plain computations."""
    body = function.entry.instructions
    plain = not function.entry.successors and all(map(_only_computes, body))
    if mask is TRUE or (plain and len(body) <= _MAX_UNASKED):
        inline(b, function, [*args, mask])
        return
    with b.when(_any(b, mask)):
        inline(b, function, [*args, mask])


@dataclass
class Masked:
    """Takes lanes from a branch to its join."""

    branch: Block
    outputs: list[Value]
    # The functions also take the mask. The branch itself is the key of a loop that holds it.
    ways: dict[Block, Part]
    # Lanes take it without being asked whether they agree.
    always: bool = False

    def take(self, b: Builder, copy: Rerouting, mask: Value = TRUE) -> dict[Value, Value]:
        branch, last = self.branch, self.branch.terminator
        taken = conditions(b, last.copy(map(copy.value, last.args))) | {branch: TRUE}
        has_idle = branch not in self.ways and copy.branches.join(branch) in last.blocks
        cells = [
            b.cell(
                copy.value(copy.branches.idle_result(branch, v))
                if has_idle
                else constant(v.type, 0)
            )
            for v in self.outputs
        ]
        for way, (function, inputs) in self.ways.items():
            args = [*map(copy.value, inputs), *(cell.address for cell in cells)]
            _run(b, function, args, _within(b, mask, taken[way]))
        return {output: cell.get() for output, cell in zip(self.outputs, cells, strict=True)}


class Masking:
    def __init__(self, budget: int) -> None:
        """Ways that share code each get a copy, so `budget` bounds the instructions."""
        self.budget = budget

    def branch(self, branches: Branches, branch: Block) -> Masked:
        if branches.joins[branch] is None:
            raise CannotMaskError
        join, outputs = branches.join(branch), branches.outputs(branch)
        loops = bool(branches.returning_ways(branch))
        starts = [branch] if loops else [way for way in branch.successors if way is not join]
        ways = {
            start: self._masked(branches.part(start, join, outputs, _hand_back), loops)
            for start in starts
        }
        return Masked(branch, outputs, ways)

    def _masked(self, part: Part, is_loop: bool = False) -> Part:
        """In a loop's part, lanes that leave for its last block are dropped from the mask."""
        source = part.function
        self.budget -= len(source.instructions())
        if self.budget < 0:
            raise CannotMaskError
        last = _prepare_exit(source) if is_loop else None
        branches = Branches(source)
        copy = Rerouting(branches)
        function, given = copy.function, Argument(BOOL, "mask")
        function.arguments.append(given)
        entry = Builder(function, Block("masked"))
        body, function.entry = function.entry, entry.block
        mask = entry.cell(given).address
        entry.jump(body)
        for block in copy.blocks.values():
            _apply_mask(Builder(function, block), mask)
        pending, seen = [source.entry], {source.entry}
        for block in pending:
            onward = block.successors
            if block.terminator.flags >= DIVERGENT and len(onward) > 1:
                onward = [self._reroute(copy, block, mask, last)]
            pending += [following for following in onward if following not in seen]
            seen.update(onward)
        copy.finish()
        clean(function)
        return Part(function, part.inputs)

    def _reroute(self, copy: Rerouting, branch: Block, mask: Value, last: Block | None) -> Block:
        """Returns the block at which lanes go on."""
        branches = copy.branches
        b, original = copy.open(branch)
        active = b.load(BOOL, mask)
        staying = branches.returning_ways(branch) if last and branches.joins[branch] is last else []
        if not staying:
            copy.rejoin(b, branch, self.branch(branches, branch).take(b, copy, active))
            return branches.join(branch)
        if len(staying) > 1:
            raise CannotMaskError
        taken = conditions(b, branch.terminator.copy(original.args))
        for way in branch.successors:
            if way not in staying:
                function, inputs = self._masked(branches.part(way, branches.end, [], _hand_back))
                _run(b, function, list(map(copy.value, inputs)), _within(b, active, taken[way]))
        active = _within(b, active, taken[staying[0]])
        b.store(mask, active)
        b.branch(_any(b, active), copy.blocks[staying[0]], copy.blocks[branches.end])
        return staying[0]


def _prepare_exit(loop: Function) -> Block:
    """Gives each way out a block of its own, and returns where they join."""
    last, sources = next(
        item for item in cfg.predecessors(loop).items() if item[0].terminator.op == "Return"
    )
    edges = [merge_edges([source], last) for source in sources]
    return last if len(edges) > 1 else edges[0]


def _apply_mask(b: Builder, mask: Value) -> None:
    instructions, b.block.instructions = b.block.instructions, []
    for instruction in instructions:
        instruction.flags -= _NO_WRAP
        if instruction.flags >= _RESULT:
            address, value = instruction.args
            instruction.args[1] = b.select(b.load(BOOL, mask), value, b.load(value.type, address))
            instruction.flags = NO_FLAGS
        elif needs_mask(instruction):
            instruction.args.append(b.load(BOOL, mask))
            instruction.flags |= MASKED
        b.block.instructions.append(instruction)
