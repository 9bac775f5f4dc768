"""Copying the part of a function between one block and some others into a function of its own."""

from collections.abc import Callable, Collection, Mapping

from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import copy_blocks, retarget
from chipstar.spirv.ir.ssa import demote
from chipstar.spirv.ir.values import Block, Value

# Given a builder, the block that was reached (None for a return) and the new form of each value
# that may have changed on the way, emits what should happen instead.
Leave = Callable[[Builder, Block | None, Mapping[Value, Value]], None]


def region_blocks(start: Block, stops: Collection[Block]) -> list[Block]:
    return graphs.reverse_postorder(start, cfg.edges_avoiding(stops))


def outline(
    entry: Builder,
    start: Block,
    stops: Collection[Block],
    inputs: Mapping[Value, Value],
    leave: Leave,
) -> None:
    """Finishes the function that `entry` builds with a copy of what `start` reaches.

    `start` has no phis, and `inputs` gives each value that is live there. The result has one
    return, and variables for `ssa.promote_variables`.
    """
    function, blocks = entry.function, region_blocks(start, stops)
    values = dict(inputs)
    copies = copy_blocks(blocks, values)
    changed: dict[Value, Value] = {i: values[i] for block in blocks for i in block.instructions}
    done = Builder(function, Block("done"))
    reached = {s: None for block in blocks for s in block.successors if s in stops}
    for stop in reached:
        b = Builder(function, Block(stop.name))
        sources = [block for block in blocks if stop in block.successors]
        phis: dict[Value, Value] = {
            phi: b.phi(phi.type, {copies[s]: values.get(v := phi.incoming(s), v) for s in sources})
            for phi in stop.phis
        }
        for source in sources:
            retarget(copies[source], copies.get(stop, stop), b.block)
        leave(b, stop, changed | phis)
        b.jump(done.block)
    for copy in copies.values():
        if copy.terminator.op == "Return":
            copy.instructions.pop()
            b = Builder(function, copy)
            leave(b, None, changed)
            b.jump(done.block)
    done.return_()
    entry.jump(copies[start])
    # A value that is both live at the start and computed again inside has two definitions.
    twice = {values[value]: initial for value, initial in inputs.items() if value in changed}
    cells = demote(function, twice)
    jump = entry.block.instructions.pop()
    for value, initial in twice.items():
        entry.store(cells[value], initial)
    entry.block.instructions.append(jump)
