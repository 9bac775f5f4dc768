"""Deciding whether a region gains from vectors, and making its vector form."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean, remove_dead_code, reuse_values
from chipstar.spirv.ir.edit import copy_function, inline, rewrite
from chipstar.spirv.ir.values import Block, Function, Instruction, Value
from chipstar.spirv.target import REGISTER_BYTES
from chipstar.spirv.vectors.detours import Detours
from chipstar.spirv.vectors.flattening import flatten_branches
from chipstar.spirv.vectors.guesses import Guesses
from chipstar.spirv.vectors.shapes import Shape, Shapes
from chipstar.spirv.vectors.widening import Widening

# The driver's build time grows with the code, so a kernel's vector forms share this budget.
_MAX_INSTRUCTIONS = 8000
_ASSUMED_TRIPS = 8
_WORTHWHILE = 0.8


def _cost(function: Function, cold: Collection[Block] = ()) -> int:
    def cost(instruction: Instruction) -> int:
        if instruction.op == "CompositeConstruct":
            return len(set(instruction.args))
        if instruction.op in ("Phi", "Offset", "Variable", "Branch", "Return"):
            return 0
        stored = instruction.args[1] if instruction.op == "Store" else instruction
        return max(1, stored.type.size // REGISTER_BYTES)

    return sum(
        _ASSUMED_TRIPS ** min(depth, 3) * sum(map(cost, block.instructions))
        for block, depth in cfg.loop_nest(function).depth.items()
        if block not in cold
    )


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
    def __init__(self, lanes: int, address_bits: int) -> None:
        self.lanes, self.address_bits = lanes, address_bits
        self.budget, self.work = _MAX_INSTRUCTIONS, Work()

    def vectorise(
        self, region: Function, argument_shapes: Sequence[Shape], limit: int | None
    ) -> Function | None:
        """A function that takes lane 0's arguments and does the work of all lanes, if that pays.

        The first argument is the thread's rank, and the region calls nothing.
        Arguments without a shape are uniform.
        `limit` bounds the instructions of the result.
        """
        limit, cost = min(limit or self.budget, self.budget), _cost(region)
        self.work.total += cost
        if _size(region) > limit:
            return None
        given: dict[Value, Shape] = dict(zip(region.arguments, argument_shapes, strict=False))
        prepared = self._make_uniform(region, given)
        if prepared is None:
            return None
        uniform, shapes = prepared
        guesses = Guesses(uniform, self.lanes, given, shapes)
        widening = Widening(uniform, guesses, self.lanes, self.address_bits)
        function = widening.function
        remove_dead_code(function)
        reuse_values(function)
        if _cost(function, widening.cold) > _WORTHWHILE * self.lanes * cost:
            self.work.settled += cost
            return None
        rewrite(function, _inline_detour)
        clean(function)
        if _size(function) > limit:
            return None
        self.budget -= _size(function)
        self.work.settled += cost
        return function

    def _make_uniform(
        self, region: Function, given: dict[Value, Shape]
    ) -> tuple[Function, Shapes] | None:
        """A detour's results vary, which can make more branches divergent; so this repeats."""
        scalar = copy_function(region)
        flatten_branches(scalar, self.lanes, given)
        detours = Detours(scalar, self.lanes)
        divergent = [branch for branch in detours.expected if detours.size(branch)]
        room = self.budget
        while True:
            function, copies = detours.build(divergent)
            shapes = Shapes(function, self.lanes, given)
            found = [
                b
                for b in detours.branches
                if b not in divergent and not shapes.is_uniform(copies[b].terminator.args[0])
            ]
            if not found:
                return function, shapes
            for branch in found:
                size = detours.size(branch)
                if size is None or (room := room - size) < 0:
                    return None
            divergent += found
