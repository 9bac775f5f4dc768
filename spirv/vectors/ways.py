"""Choosing between masked code and a scalar detour, for each divergent branch."""

from collections.abc import Collection

from chipstar.spirv.ir import graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.outline import region_blocks
from chipstar.spirv.ir.types import PTR
from chipstar.spirv.ir.values import Block, Instruction, defined_by
from chipstar.spirv.vectors.accesses import elements_of
from chipstar.spirv.vectors.branches import Rerouting
from chipstar.spirv.vectors.costs import cost_of, weights
from chipstar.spirv.vectors.guesses import Guesses
from chipstar.spirv.vectors.masks import DIVERGENT, CannotMaskError, Masked, Masking, needs_mask

# In scalar instructions: a masked vector access, a loop over lanes, and each lane's round in that.
_MASKED_ACCESS, _LANE_LOOP, _ONE_LANE = 3, 30, 5


class Ways:
    """`guesses` are those for `copy`, in which every divergent branch has a scalar detour."""

    def __init__(self, copy: Rerouting, guesses: Guesses, lanes: int, address_bits: int) -> None:
        self.copy, self.branches, self.guesses = copy, copy.branches, guesses
        self.lanes, self.address_bits = lanes, address_bits
        self.weights = weights(self.branches.function)

    def _copy_of(self, instruction: Instruction) -> Instruction:
        return instruction.copy(map(self.copy.value, instruction.args))

    def _goes_lane_by_lane(self, instruction: Instruction) -> bool:
        if not needs_mask(instruction):
            return False
        if instruction.op not in ("Load", "Store"):
            return True
        access = self._copy_of(instruction)
        return not (
            self.guesses.certain.is_uniform(access.args[0])
            or elements_of(access, self.guesses, self.address_bits, masked=True)
        )

    def _masked_cost(self, instruction: Instruction, active: int) -> int:
        if self._goes_lane_by_lane(instruction):
            return _LANE_LOOP + _ONE_LANE * active
        if needs_mask(instruction):
            return _MASKED_ACCESS
        if self.guesses.certain.of(self.copy.value(instruction)):
            return cost_of(instruction)
        if instruction.type is PTR and instruction.op != "Offset":
            return 2 * self.lanes
        return 2 * cost_of(instruction)

    def _active_lanes(self, branch: Block) -> int:
        """Half of them, unless an index is compared with one value."""
        test = defined_by(branch.terminator.args[0], "IEqual", "INotEqual")
        if not test or not all(self.guesses.of(self.copy.value(arg)) for arg in test.args):
            return self.lanes // 2
        others = branch.terminator.blocks[test.op == "IEqual"]
        return 1 if others is self.branches.join(branch) else self.lanes // 2

    def _pays(self, branch: Block, blocks: list[Block]) -> bool:
        active = self._active_lanes(branch)
        saving = sum(
            self.weights[block] * (active * cost_of(i) - self._masked_cost(i, active))
            for block in blocks
            for i in block.instructions
        )
        return saving + self.weights[branch] * (_LANE_LOOP + _ONE_LANE * active) > 0

    def _choose(self, branch: Block, budget: int) -> Masked | None:
        blocks = region_blocks(branch, [self.branches.join(branch)])
        if any(block.terminator.flags >= ops.EXPECTED for block in blocks):
            return None
        if not self._pays(branch, blocks):
            return None
        try:
            masked = Masking(budget).branch(self.branches, branch)
        except CannotMaskError:
            return None
        # Code without a mask is faster, but lanes that test data are too seldom agreed to ask.
        on_data = not self.guesses.is_uniform(self.copy.value(branch.terminator.args[0]))
        loops = (
            branch in masked.ways
            or max(map(self.weights.__getitem__, blocks)) > self.weights[branch]
        )
        apart = any(self._goes_lane_by_lane(i) for block in blocks for i in block.instructions)
        masked.always = on_data and not loops and not apart
        return masked

    def choose(self, divergent: Collection[Block], budget: int) -> dict[Block, Masked | None]:
        """For the divergent branches that lanes can still reach without a mask."""
        for branch in divergent:
            branch.terminator.flags |= DIVERGENT
        chosen: dict[Block, Masked | None] = {}

        def onward(block: Block) -> list[Block]:
            if block not in divergent:
                return block.successors
            way = chosen[block] = self._choose(block, budget)
            if way and way.always:
                return [self.branches.join(block)]
            return block.successors[: 1 if block.terminator.flags >= ops.EXPECTED else None]

        graphs.reachable([self.branches.function.entry], onward)
        return chosen
