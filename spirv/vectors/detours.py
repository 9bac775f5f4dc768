"""Making all control flow uniform, by giving each divergent branch a scalar way round.

Before such a branch the lanes are asked whether they agree. If they do, the vector code goes on.
If not, each runs a scalar copy of the code up to the join, and leaves its results in an array.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import (
    copy_blocks,
    keep_incoming,
    merge_edges,
    rename_predecessor,
    split_block,
)
from chipstar.spirv.ir.outline import outline, region_blocks
from chipstar.spirv.ir.ssa import demote, promote_variables
from chipstar.spirv.ir.types import BOOL, PTR, VOID
from chipstar.spirv.ir.values import FALSE, TRUE, Argument, Block, Function, Instruction, Value
from chipstar.spirv.passes.integers import load_value, store_value


@dataclass
class Detour:
    """`function` takes `inputs`, and then an address for each output."""

    function: Function
    join: Block
    inputs: list[Value]
    outputs: list[Value]
    # The way of a two-way branch that leads straight to the join: those lanes have nothing to do.
    idle_way: int | None


def _go_on_if_agreed(b: Builder, branch: Instruction) -> None:
    """Ends the block that `branch` ended, and leaves `b` where lanes that disagree arrive."""
    start, condition = b.block, branch.args[0]
    if branch.op == "Switch":
        first, agreed = b.emit("chip.first_lane", condition.type, condition), Block(start.name)
        Builder(b.function, agreed).append(branch.copy([first]))
        ways = [(first, agreed)]
        for successor in agreed.successors:
            rename_predecessor(successor, start, agreed)
    else:
        ways = [(TRUE, branch.blocks[0])]
        if not branch.flags >= ops.EXPECTED:  # otherwise the second way needs no vector form
            ways.append((FALSE, branch.blocks[1]))
    for wanted, way in ways:
        rename_predecessor(way, start, b.block)
        otherwise = Block("detour")
        b.branch(b.emit("chip.unanimous", BOOL, condition, wanted), way, otherwise)
        b.block = otherwise


class Detours:
    def __init__(self, scalar: Function, lanes: int) -> None:
        """Changes `scalar`."""
        self.scalar, self.lanes = scalar, lanes
        self._join_returns()
        # Each branch gets a block of its own, and so does each way out of it that does work.
        self.branches = [
            split_block(block, len(block.instructions) - 1)
            for block in self.scalar.blocks()
            if len(block.successors) > 1
        ]
        self.expected = [b for b in self.branches if b.terminator.flags >= ops.EXPECTED]
        self.joins = cfg.joins(self.scalar)
        for branch in self.branches:
            for successor in branch.successors:
                if successor.phis and successor is not self.joins[branch]:
                    merge_edges([branch], successor)
        self.live = cfg.live_in(self.scalar)
        self._detours: dict[Block, Detour] = {}

    def _join_returns(self) -> None:
        end = Builder(self.scalar, Block("done"))
        end.return_()
        for block in self.scalar.blocks():
            if block.terminator.op == "Return":
                block.instructions[-1] = Instruction("Branch", VOID, blocks=[end.block])

    def size(self, branch: Block) -> int | None:
        """How many instructions the detour holds; None if the paths never join."""
        join = self.joins[branch]
        if join is None:
            return None
        return sum(len(block.instructions) for block in region_blocks(branch, [join]))

    def _detour(self, branch: Block, join: Block) -> Detour:
        if branch in self._detours:
            return self._detours[branch]
        ways = branch.terminator.blocks
        idle = ways.index(join) if branch.terminator.op != "Switch" and join in ways else None
        start = branch if idle is None else ways[1 - idle]
        blocks = region_blocks(start, [join])
        inside = {instruction for block in blocks for instruction in block.instructions}
        outputs: list[Value] = [
            *join.phis,
            *(value for value in self.live[join] if value in inside),
        ]
        needed = {*outputs, *(arg for i in (*inside, *join.phis) for arg in i.args)}
        inputs = [value for value in self.live[start] if value in needed]
        inputs += [argument for argument in self.scalar.arguments if argument in needed]
        parameters = {value: Argument(value.type, value.name) for value in inputs}
        addresses = [Argument(PTR) for _ in outputs]
        function = Function("detour", VOID, [*parameters.values(), *addresses])

        def leave(b: Builder, stop: Block | None, changed: Mapping[Value, Value]) -> None:
            for value, address in zip(outputs, addresses, strict=True):
                store_value(b, address, changed[value])

        outline(Builder(function), start, [join], parameters, leave)
        clean(function)
        self._detours[branch] = Detour(function, join, inputs, outputs, idle)
        return self._detours[branch]

    def build(self, divergent: list[Block]) -> tuple[Function, dict[Block, Block]]:
        """A copy with a detour at each `divergent` branch, and the copy of each block."""
        function = Function(self.scalar.name, VOID, self.scalar.arguments)
        values: dict[Value, Value] = {}
        copies = copy_blocks(self.scalar.blocks(), values)
        function.entry = copies[self.scalar.entry]
        later: list[tuple[Builder, Value, Value]] = []
        for branch in divergent:
            join = self.joins[branch]
            assert join is not None
            b, detour = Builder(function, copies[branch]), self._detour(branch, join)
            original = b.block.instructions.pop()
            condition = original.args[0]
            _go_on_if_agreed(b, original)
            apart = b.block
            results = self._take(b, detour, branch, condition, values)
            for output, result in zip(detour.outputs, results, strict=True):
                copy = values[output]
                if output in join.phis and isinstance(copy, Instruction):
                    copy.add_incoming(result, apart)
                else:
                    later.append((b, copy, result))
            b.jump(copies[join])
        for block, sources in cfg.predecessors(function).items() if self.expected else ():
            for phi in block.phis:
                keep_incoming(phi, sources.__contains__)
        cells = demote(function, {copy: None for _, copy, _ in later})
        for b, copy, result in later:
            jump = b.block.instructions.pop()
            b.store(cells[copy], result)
            b.block.instructions.append(jump)
        promote_variables(function)
        return function, copies

    def _take(
        self,
        b: Builder,
        detour: Detour,
        branch: Block,
        condition: Value,
        values: dict[Value, Value],
    ) -> list[Value]:
        lane, addresses = b.and_(self.scalar.arguments[0], self.lanes - 1), []
        incoming: dict[Value, Value] = {
            phi: phi.incoming(branch) for phi in detour.join.phis if branch in phi.blocks
        }
        for output in detour.outputs:
            size = output.type.size
            addresses.append(b.element(b.variable(self.lanes * size, size), lane, size))
            if detour.idle_way is not None:
                unchanged = incoming.get(output, output)
                store_value(b, addresses[-1], values.get(unchanged, unchanged))
        working: Value = TRUE
        if detour.idle_way is not None:
            working = condition if detour.idle_way else b.negate(condition)
        args = [values.get(value, value) for value in detour.inputs]
        b.emit("chip.detour", VOID, detour.function, working, *args, *addresses)
        return [load_value(b, v.type, at) for v, at in zip(detour.outputs, addresses, strict=True)]
