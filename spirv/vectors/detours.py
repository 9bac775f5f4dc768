"""Making all control flow uniform, by giving each divergent branch a way round.

Before such a branch the lanes are asked whether they agree. If they do, the vector code goes on.
If not, they take masked code to the join. Or each runs a scalar copy of the code up to there, and
leaves its results in an array.
"""

from collections.abc import Mapping

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rename_predecessor
from chipstar.spirv.ir.outline import region_blocks
from chipstar.spirv.ir.types import BOOL, VOID
from chipstar.spirv.ir.values import FALSE, TRUE, Block, Function, Instruction, Value
from chipstar.spirv.passes.integers import load_value, store_value
from chipstar.spirv.vectors.branches import Branches, Part, Rerouting
from chipstar.spirv.vectors.masks import Masked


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
        self.branches, self.lanes = Branches(scalar), lanes
        self._parts: dict[Block, Part] = {}

    def build(self, ways: Mapping[Block, Masked | None]) -> Rerouting:
        """A copy with a way round each of these branches: masked code, or else a scalar detour."""
        copy = Rerouting(self.branches)
        for branch, way in ways.items():
            b, original = copy.open(branch)
            asks = way is None or not way.always
            if asks:
                _go_on_if_agreed(b, original)
            start = b.block
            copy.rejoin(b, branch, way.take(b, copy) if way else self._take(b, copy, branch))
            if asks:
                copy.cold.update(region_blocks(start, [copy.blocks[self.branches.join(branch)]]))
        copy.finish()
        return copy

    def _take(self, b: Builder, copy: Rerouting, branch: Block) -> dict[Value, Value]:
        branches, last = self.branches, branch.terminator
        join, outputs = branches.join(branch), branches.outputs(branch)
        # Lanes that go straight to the join have nothing to do.
        has_idle = last.op != "Switch" and join in last.blocks
        start = branch
        working: Value = TRUE
        if has_idle:
            start, working = last.blocks[0], copy.value(last.args[0])
            if start is join:
                start, working = last.blocks[1], b.negate(working)
        if branch not in self._parts:
            self._parts[branch] = branches.part(start, join, outputs, store_value)
        function, inputs = self._parts[branch]
        lane, addresses = b.and_(b.function.arguments[0], self.lanes - 1), {}
        for output in outputs:
            size = output.type.size
            addresses[output] = b.element(b.variable(self.lanes * size, size), lane, size)
            if has_idle:
                store_value(b, addresses[output], copy.value(branches.idle_result(branch, output)))
        b.emit(
            "chip.detour", VOID, function, working, *map(copy.value, inputs), *addresses.values()
        )
        return {value: load_value(b, value.type, at) for value, at in addresses.items()}
