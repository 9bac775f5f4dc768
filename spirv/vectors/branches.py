"""A function's branches, and the code between each and the place where its ways join."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import copy_blocks, keep_incoming, merge_edges, split_block
from chipstar.spirv.ir.outline import outline, region_blocks
from chipstar.spirv.ir.ssa import demote, promote_variables
from chipstar.spirv.ir.types import PTR, VOID
from chipstar.spirv.ir.values import FALSE, TRUE, Argument, Block, Function, Instruction, Value


class Part(NamedTuple):
    """`function` takes `inputs`, and then an address for each output."""

    function: Function
    inputs: list[Value]


def conditions(b: Builder, last: Instruction) -> dict[Block, Value]:
    """When each of a terminator's targets is taken."""
    if last.op == "Switch":
        cases = [b.equal(last.args[0], case) for case in last.literals]
        tests = [b.negate(reduce(b.either, cases or [FALSE])), *cases]
    else:
        tests = [last.args[0], b.negate(last.args[0])] if last.args else [TRUE]
    taken: dict[Block, Value] = {}
    for target, test in zip(last.blocks, tests, strict=True):
        taken[target] = b.either(taken.get(target, FALSE), test)
    return taken


class Branches:
    def __init__(self, function: Function) -> None:
        """Changes `function`."""
        self.function, self.end = function, Block("done")
        Builder(function, self.end).return_()
        for block in function.blocks():
            if block.terminator.op == "Return":
                block.instructions[-1] = Instruction("Branch", VOID, blocks=[self.end])
        # Each branch gets a block of its own, and so does each way out of it that does work.
        self.all = [
            split_block(block, len(block.instructions) - 1)
            for block in function.blocks()
            if len(block.successors) > 1
        ]
        self.joins = cfg.joins(function)
        for branch in self.all:
            for successor in branch.successors:
                if successor.phis and successor is not self.joins[branch]:
                    merge_edges([branch], successor)
        self._live = cfg.live_in(function)

    def join(self, branch: Block) -> Block:
        join = self.joins[branch]
        assert join is not None
        return join

    def size(self, branch: Block) -> int | None:
        """How many instructions lie before the join; None if the ways never join."""
        join = self.joins[branch]
        if join is None:
            return None
        return sum(len(block.instructions) for block in region_blocks(branch, [join]))

    def returning_ways(self, branch: Block) -> list[Block]:
        """Those that can lead back to the branch before the join."""
        join = self.join(branch)
        ways = [way for way in branch.successors if way is not join]
        return [way for way in ways if branch in region_blocks(way, [join])]

    def outputs(self, branch: Block) -> list[Value]:
        """The values after the join that depend on the way to it."""
        join = self.join(branch)
        inside = {i for block in region_blocks(branch, [join]) for i in block.instructions}
        return [*join.phis, *(value for value in self._live[join] if value in inside)]

    def idle_result(self, branch: Block, output: Value) -> Value:
        """What an output is for a thread that goes from the branch straight to the join."""
        if isinstance(output, Instruction) and output in self.join(branch).phis:
            return output.incoming(branch)
        return output

    def part(
        self,
        start: Block,
        join: Block,
        outputs: Sequence[Value],
        hand_back: Callable[[Builder, Value, Value], object],
    ) -> Part:
        """`hand_back` stores an output at its address."""
        inside = [i for block in region_blocks(start, [join]) for i in block.instructions]
        needed = {*outputs, *(arg for i in (*inside, *join.phis) for arg in i.args)}
        inputs = [v for v in (*self._live[start], *self.function.arguments) if v in needed]
        parameters = {value: Argument(value.type, value.name) for value in inputs}
        addresses = [Argument(PTR) for _ in outputs]
        function = Function("detour", VOID, [*parameters.values(), *addresses])

        def leave(b: Builder, stop: Block | None, changed: Mapping[Value, Value]) -> None:
            for value, address in zip(outputs, addresses, strict=True):
                hand_back(b, address, changed.get(value) or parameters[value])

        outline(Builder(function), start, [join], parameters, leave)
        clean(function)
        return Part(function, inputs)


class Rerouting:
    """A copy of the function, in which new code can take threads from a branch to its join."""

    def __init__(self, branches: Branches) -> None:
        source = branches.function
        self.branches = branches
        self.function = Function(source.name, VOID, source.arguments)
        self._values: dict[Value, Value] = {}
        self.blocks = copy_blocks(source.blocks(), self._values)
        self.function.entry = self.blocks[source.entry]
        # The blocks that only run when lanes disagree.
        self.cold: set[Block] = set()
        self._redefined: list[tuple[Block, Value, Value]] = []

    def value(self, original: Value) -> Value:
        return self._values.get(original, original)

    def open(self, branch: Block) -> tuple[Builder, Instruction]:
        """Takes the terminator off the branch's copy, for other code to follow."""
        b = Builder(self.function, self.blocks[branch])
        return b, b.block.instructions.pop()

    def rejoin(self, b: Builder, branch: Block, results: Mapping[Value, Value]) -> None:
        """`results` has a value for each of the branch's outputs."""
        join = self.branches.join(branch)
        if b.block is self.blocks[branch]:  # the join's phis may list that block already
            b.fall_into(Block())
        for output, result in results.items():
            copy = self.value(output)
            if output in join.phis and isinstance(copy, Instruction):
                copy.add_incoming(result, b.block)
            else:
                self._redefined.append((b.block, copy, result))
        b.jump(self.blocks[join])

    def finish(self) -> None:
        function = self.function
        for block, sources in cfg.predecessors(function).items():
            for phi in block.phis:
                keep_incoming(phi, sources.__contains__)
        cells = demote(function, {copy: None for _, copy, _ in self._redefined})
        for block, copy, result in self._redefined:
            jump = block.instructions.pop()
            Builder(function, block).store(cells[copy], result)
            block.instructions.append(jump)
        promote_variables(function)
