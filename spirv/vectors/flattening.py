"""Short branches on data, as selections.

Lanes rarely agree at such a branch, so computing both ways in vectors beats a scalar detour.
"""

from collections.abc import Mapping
from functools import reduce

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import keep_incoming, substitute
from chipstar.spirv.ir.values import FALSE, TRUE, Block, Function, Instruction, Value
from chipstar.spirv.vectors.branches import conditions
from chipstar.spirv.vectors.costs import CHEAP
from chipstar.spirv.vectors.guesses import Guesses
from chipstar.spirv.vectors.shapes import Shape, Shapes

_MAX_INSTRUCTIONS = 96


def _ways(branch: Block, join: Block, incoming: Mapping[Block, list[Block]]) -> list[Block] | None:
    """The blocks up to the join, each after those that lead to it, if all may run needlessly."""
    blocks, size = [branch], 0
    waiting: dict[Block, int] = {}
    for block in blocks:
        for successor in block.successors:
            if successor is branch:
                return None
            if successor is join:
                continue
            waiting[successor] = waiting.get(successor, len(incoming[successor])) - 1
            if not waiting[successor]:
                size += len(successor.instructions)
                cheap = all(i.op in CHEAP for i in successor.instructions)
                if size > _MAX_INSTRUCTIONS or not cheap:
                    return None
                blocks.append(successor)
    # A block that still waits is in a loop, or has a way in from elsewhere.
    return None if any(waiting.values()) else blocks


def _flatten(function: Function, blocks: list[Block], join: Block) -> dict[Value, Value]:
    """Moves all into the first block, and returns what replaces the others' phis."""
    b = Builder(function, blocks[0])
    edges: dict[Block, dict[Block, Value]] = {block: {} for block in (*blocks, join)}
    replaced: dict[Value, Value] = {}

    def choose(phi: Instruction, block: Block) -> Value:
        (first, _), *others = edges[block].items()
        value = phi.incoming(first)
        for source, taken in others:
            value = b.select(taken, phi.incoming(source), value)
        return value

    for block in blocks:
        last = block.instructions.pop()
        reached: Value = TRUE
        if block is not b.block:
            replaced |= {phi: choose(phi, block) for phi in block.phis}
            b.block.instructions += block.instructions[len(block.phis) :]
            reached = reduce(b.either, edges[block].values())
        for target, condition in conditions(b, last).items():
            # A selection, since the condition may be undefined where the block is not reached.
            edges[target][block] = b.select(reached, condition, FALSE)
    for phi in join.phis:
        value = choose(phi, join)
        keep_incoming(phi, lambda source: source not in edges[join])
        phi.add_incoming(value, b.block)
    b.jump(join)
    return replaced


def flatten_branches(function: Function, lanes: int, given: Mapping[Value, Shape]) -> None:
    incoming, joins = cfg.predecessors(function), cfg.joins(function)
    found = [
        (blocks, join)
        for branch, join in joins.items()
        if join and len(branch.successors) > 1 and (blocks := _ways(branch, join, incoming))
    ]
    if not found:
        return
    guesses = Guesses(function, lanes, given, Shapes(function, lanes, given))
    moved: set[Block] = set()
    replaced: dict[Value, Value] = {}
    for blocks, join in found:
        if moved.isdisjoint(blocks) and not guesses.is_uniform(blocks[0].terminator.args[0]):
            moved.update(blocks)
            replaced |= _flatten(function, blocks, join)
    substitute(function, replaced)
