"""Deciding whether a region gains from vectors, and making its vector form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean, remove_dead_code, reuse_values
from chipstar.spirv.ir.edit import copy_function, inline, rewrite
from chipstar.spirv.ir.values import Block, Function, Instruction, Value
from chipstar.spirv.vectors.branches import Rerouting
from chipstar.spirv.vectors.costs import total_cost
from chipstar.spirv.vectors.detours import Detours
from chipstar.spirv.vectors.flattening import flatten_branches
from chipstar.spirv.vectors.guesses import Guesses
from chipstar.spirv.vectors.shapes import Shape, Shapes
from chipstar.spirv.vectors.ways import Ways
from chipstar.spirv.vectors.widening import Widening

# The driver's build time grows with the code, so a kernel's vector forms share this budget.
_MAX_INSTRUCTIONS = 8000
_WORTHWHILE = 0.8


def _size(function: Function) -> int:
    return sum(len(block.instructions) for block in function.blocks())


def _inline_detour(b: Builder, call: Instruction) -> Value | None:
    return inline(b, call.callee, call.args[1:]) if call.callee else None


@dataclass
class Work:
    """A thread's estimated cost in the regions so far."""

    total: int = 0
    # The part that has a vector form, or for which one is known not to pay.
    settled: int = 0

    @property
    def missed(self) -> int:
        """What stays scalar though vectors might pay, mostly for being too much code."""
        return self.total - self.settled


class Vectoriser:
    def __init__(self, lanes: int, address_bits: int, masks: bool) -> None:
        self.lanes, self.address_bits, self.masks = lanes, address_bits, masks
        self.budget, self.work = _MAX_INSTRUCTIONS, Work()

    def vectorise(
        self, region: Function, argument_shapes: Sequence[Shape], limit: int | None
    ) -> Function | None:
        """A function that takes lane 0's arguments and does the work of all lanes, if that pays.

        The first argument is the thread's rank, and the region calls nothing.
        Arguments without a shape are uniform.
        `limit` bounds the instructions of the result.
        """
        limit, cost = min(limit or self.budget, self.budget), total_cost(region)
        self.work.total += cost
        if _size(region) > limit:
            return None
        given: dict[Value, Shape] = dict(zip(region.arguments, argument_shapes, strict=False))
        settled = False
        for form in self._uniform_forms(region, given):
            widening = Widening(*form, self.lanes, self.address_bits)
            function = widening.function
            remove_dead_code(function)
            reuse_values(function)
            settled = total_cost(function, widening.cold) > _WORTHWHILE * self.lanes * cost
            if settled:
                continue
            rewrite(function, _inline_detour)
            clean(function)
            if _size(function) <= limit:
                self.budget -= _size(function)
                self.work.settled += cost
                return function
        self.work.settled += cost * settled
        return None

    def _uniform_forms(
        self, region: Function, given: dict[Value, Shape]
    ) -> Iterator[tuple[Function, set[Block], Guesses]]:
        """Each with the blocks that seldom run. One with masks comes first, if there is one."""
        scalar = copy_function(region)
        flatten_branches(scalar, self.lanes, given)
        detours = Detours(scalar, self.lanes)
        found = self._find_divergence(detours, given)
        if found is None:
            return
        divergent, copy, shapes = found
        guesses = Guesses(copy.function, self.lanes, given, shapes)
        if self.masks and divergent:
            ways = Ways(copy, guesses, self.lanes, self.address_bits).choose(divergent, self.budget)
            if any(ways.values()):
                masked = detours.build(ways)
                shapes = Shapes(masked.function, self.lanes, given)
                yield (
                    masked.function,
                    masked.cold,
                    Guesses(masked.function, self.lanes, given, shapes),
                )
        yield copy.function, copy.cold, guesses

    def _find_divergence(
        self, detours: Detours, given: dict[Value, Shape]
    ) -> tuple[dict[Block, None], Rerouting, Shapes] | None:
        """A detour's results vary, which can make more branches divergent; so this repeats."""
        branches, room = detours.branches, self.budget
        expected = [b for b in branches.all if b.terminator.flags >= ops.EXPECTED]
        divergent = dict.fromkeys(filter(branches.size, expected))
        while True:
            copy = detours.build(divergent)
            shapes = Shapes(copy.function, self.lanes, given)
            found = [
                b
                for b in branches.all
                if b not in divergent and not shapes.is_uniform(copy.blocks[b].terminator.args[0])
            ]
            if not found:
                return divergent, copy, shapes
            for branch in found:
                size = branches.size(branch)
                if size is None or (room := room - size) < 0:
                    return None
            divergent |= dict.fromkeys(found)
