"""Where a thread must let others catch up. The code between two cuts is a region.

Barriers, warp operations and volatile accesses are cuts. So is the end of a loop that holds one
of the last two, which keeps lanes in the same iteration, or that may wait for another thread.
"""

from dataclasses import dataclass, field

from chipstar.spirv.analyses.origins import Origins
from chipstar.spirv.analyses.polling import polling_loops
from chipstar.spirv.analyses.uniformity import Uniformity, doomed_blocks
from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.edit import merge_edges, split_before, split_block
from chipstar.spirv.ir.types import Space
from chipstar.spirv.ir.values import Block, Function, Instruction, Value


@dataclass(eq=False)
class Cut:
    """The start of a region. `block` has one predecessor and no phis."""

    block: Block
    # The barrier or warp operation that leads `block`, if that is the reason for the cut.
    operation: Instruction | None = None
    # A volatile access or a block fence leads `block`.
    lockstep: bool = False
    # Lanes here may be waiting for another thread.
    polls: bool = False
    # The operation must wait for lanes that are still polling.
    follows_polling: bool = False
    # Threads may arrive apart. If not, all of the block arrive here together.
    scheduled: bool = False
    # Lower numbers run first, which makes lanes reconverge.
    number: int = 0
    # The frame's arrays that the operation uses.
    arrays: dict[str, Value] = field(default_factory=dict)

    @property
    def op(self) -> str:
        return self.operation.op if self.operation else ""


def _only_returns(block: Block) -> bool:
    return [instruction.op for instruction in block.instructions] == ["Return"]


def _lockstep_accesses(thread: Function, doomed: set[Block]) -> set[Instruction]:
    """What all lanes must reach before any goes on: volatile accesses and block fences."""
    origins, found = Origins([thread]), set()
    for block in thread.blocks():
        after_load = False
        for i in block.instructions if block not in doomed else ():
            if "volatile" in i.flags and origins.space(i.args[0]) is not Space.PRIVATE:
                if not (after_load and i.op == "Load"):
                    found.add(i)
                after_load = i.op == "Load"
            elif ops.is_block_fence(i):
                found.add(i)
            elif not ops.is_removable(i):
                after_load = False
    return found


class Cuts:
    """Splits `thread` so that each cut starts a block.

    With `returns_unseen`, threads that only return do not make the others count as apart.
    """

    def __init__(self, thread: Function, returns_unseen: bool = False) -> None:
        self.thread = thread
        accesses = _lockstep_accesses(thread, doomed_blocks(thread))
        self.at: dict[Block, Cut] = {thread.entry: Cut(thread.entry)}
        for block in split_before(thread, lambda i: i.op in ops.COLLECTIVES or i in accesses):
            first = block.instructions[0]
            self.at[block] = Cut(block, lockstep=True) if first in accesses else Cut(block, first)
        self.doomed = doomed_blocks(thread)
        if returns_unseen:
            self.doomed.update(filter(_only_returns, thread.blocks()[1:]))
        polling = self._cut_loops()
        # Threads cannot be gathered between a polling loop and the next barrier: the one that
        # is waited for might be held there.
        barriers = {block for block, cut in self.at.items() if cut.op in ops.BARRIERS}
        waiting = graphs.reachable(polling, cfg.edges_avoiding(barriers | self.doomed))
        uniformity = Uniformity(thread, self.doomed, waiting)
        self.varying = uniformity.varying
        self._cut_where_threads_rejoin(uniformity.divergent)
        order = cfg.loop_nest(thread).order
        self.ordered = [self.at[block] for block in order if block in self.at]
        for number, cut in enumerate(self.ordered):
            cut.number = number
        position = {block: index for index, block in enumerate(order)}
        for block in graphs.reachable(
            polling, lambda b: [s for s in b.successors if position[s] > position[b]]
        ):
            if block in self.at and self.at[block].op in ops.WARP_OPERATIONS:
                self.at[block].follows_polling = self.at[block].op != "chip.active_lanes"

    def _cut_loops(self) -> list[Block]:
        """Cuts loops at their ends, and returns the headers of those that poll."""
        nest, incoming = cfg.loop_nest(self.thread), cfg.predecessors(self.thread)
        polling = [h for h in polling_loops(self.thread, nest) if h not in self.doomed]
        in_step = {b for b, cut in self.at.items() if cut.op != "chip.barrier"}.union(polling)
        for header, body in nest.loops.items():
            if body & in_step:
                latch = merge_edges([block for block in incoming[header] if block in body], header)
                end = split_block(latch, len(latch.phis))
                self.at[end] = Cut(end, polls=header in polling)
        return polling

    def _cut_where_threads_rejoin(self, divergent: set[Block]) -> None:
        for cut in self.at.values():
            cut.scheduled = cut.block in divergent
        scheduled = [cut.block for cut in self.at.values() if cut.scheduled]
        apart = graphs.reachable(scheduled, cfg.edges_within(divergent))
        joins = {s: None for block in apart for s in block.successors if s not in divergent}
        for join in joins:
            if join not in self.at and join not in self.doomed and not _only_returns(join):
                self.varying.update(join.phis)
                rest = split_block(join, len(join.phis))
                self.at[rest] = Cut(rest)
