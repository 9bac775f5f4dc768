"""Moving the places where lanes meet out of branches, so that no scheduler is needed.

`if (c) { a; meet; b }` becomes `if (c) a; meet; if (c) b`. In general, the blocks between a branch
and its join fall into phases, and a thread that skips ahead stops at each gate between them.
"""

from collections.abc import Collection, Mapping

from chipstar.spirv.analyses.polling import polling_loops
from chipstar.spirv.analyses.uniformity import Uniformity, doomed_blocks
from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder, Cell
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import keep_incoming, retarget, split_before
from chipstar.spirv.ir.ssa import demote
from chipstar.spirv.ir.types import BOOL, VOID
from chipstar.spirv.ir.values import FALSE, TRUE, Block, Function, Instruction, Value
from chipstar.spirv.threads.cuts import ending_blocks
from chipstar.spirv.threads.regions import CHEAP


def _meets(block: Block) -> bool:
    return block.instructions[0].op == ops.LOCKSTEP


def _needs_scheduler(block: Block) -> bool:
    return any(i.op in ops.COLLECTIVES or "volatile" in i.flags for i in block.instructions)


class _Zone:
    """The blocks between the branch that ends `head` and its `join`, in order."""

    def __init__(self, kernel: Function, head: Block, blocks: list[Block], join: Block) -> None:
        self.kernel, self.head, self.blocks, self.join = kernel, head, blocks, join
        self.phases = {head: 0}
        phase = 0
        for block in blocks:
            phase += _meets(block)
            self.phases[block] = phase
        self.phases[join] = phase
        self.gates = [Builder(kernel, Block("gate")) for _ in range(phase)]

    def crossing_values(self, live: Mapping[Block, Collection[Value]]) -> list[Value]:
        """Those that must outlast a gate. Index arithmetic moves up to the head instead, where
        thread loops can recompute it and the vectoriser still sees its shape."""
        own = {i: block for block in self.blocks for i in block.instructions}
        targets = [target for _, target in self._crossing_edges()]
        crossing = [v for v in dict.fromkeys(v for t in targets for v in live[t]) if v in own]
        movable: set[Value] = set()
        for i in own:
            if i.op in CHEAP and all(arg in movable or arg not in own for arg in i.args):
                movable.add(i)
        moved = graphs.reachable(
            (value for value in crossing if value in movable),
            lambda v: [a for a in v.args if a in own] if isinstance(v, Instruction) else (),
        )
        self.head.instructions[-1:-1] = [i for i in own if i in moved]
        for block in self.blocks:
            block.instructions = [i for i in block.instructions if i not in moved]
        return [value for value in crossing if value not in moved]

    def _crossing_edges(self) -> list[tuple[Block, Block]]:
        return [
            (source, target)
            for source in (self.head, *self.blocks)
            for target in source.successors
            if self.phases.get(target, 0) > self.phases[source]
        ]

    def _known_way(self, target: Block) -> bool | None:
        """Which outcome of the head's condition leads to the target, and always does."""
        branch = self.head.terminator
        if branch.op != "BranchConditional" or self.join not in branch.blocks:
            return None
        outcome = branch.blocks[1] is self.join
        phases, gate = self.phases, self.phases[target]
        passing = [
            edge for edge in self._crossing_edges() if phases[edge[0]] < gate <= phases[edge[1]]
        ]
        is_only_way = all(edge[1] is target or edge == (self.head, self.join) for edge in passing)
        return outcome if is_only_way else None

    def lead_through_gates(self) -> None:
        edges, condition = self._crossing_edges(), self.head.terminator.args[0]
        ends = {target for _, target in edges}
        targets = [block for block in (*self.blocks, self.join) if block in ends]
        ways = {target: self._known_way(target) for target in targets[:-1]}
        for gate in self.gates:
            gate.emit(ops.LOCKSTEP, VOID)
        starts = [gate.block for gate in self.gates]
        for block in filter(_meets, self.blocks):
            del block.instructions[0]
        head = Builder(self.kernel, self.head)
        branch = self.head.instructions.pop()
        wishes = {target: head.cell(FALSE, "wish") for target, way in ways.items() if way is None}
        self.head.instructions.append(branch)
        for target in targets:
            sources = [source for source, end in edges if end is target]
            cells = {phi: Cell(head, phi.type, phi.name) for phi in target.phis}
            for source in sources:
                b = Builder(self.kernel, Block("skip"))
                for phi, cell in cells.items():
                    b.store(cell.address, phi.incoming(source))
                if target in wishes:
                    b.store(wishes[target].address, TRUE)
                b.jump(starts[self.phases[source]])
                retarget(source, target, b.block)
            gate, arrival = (
                self.gates[self.phases[target] - 1],
                Builder(self.kernel, Block("resume")),
            )
            if target not in ways:
                gate.jump(arrival.block)
            elif target in wishes:
                gate.leave_if(gate.load(BOOL, wishes[target].address), arrival.block)
            else:
                gate.leave_if(condition if ways[target] else gate.negate(condition), arrival.block)
            for phi, cell in cells.items():
                keep_incoming(phi, (set(phi.blocks) - set(sources)).__contains__)
                phi.add_incoming(arrival.load(phi.type, cell.address), arrival.block)
            arrival.jump(target)
        for gate, following in zip(self.gates, starts[1:], strict=False):
            gate.jump(following)


def move_lockstep_out_of_branches(kernel: Function, returns_unseen: bool = False) -> None:
    """Except from loops, and from code that needs the scheduler anyway.

    With `returns_unseen`, also where threads are together but for those that have returned.
    """
    split_before(kernel, lambda instruction: instruction.op == ops.LOCKSTEP)
    flow, doomed = cfg.Flow(kernel), doomed_blocks(kernel)
    if returns_unseen:
        doomed |= ending_blocks(kernel)
    divergent, joins = Uniformity(kernel, doomed).divergent, cfg.joins(kernel, doomed)
    polling, zones = set(polling_loops(kernel, flow.nest)), []
    position = {block: n for n, block in enumerate(flow.nest.order)}
    for head in flow.nest.order:
        join = joins.get(head)
        if head in divergent or join is None or join in divergent:
            continue
        onward = cfg.edges_avoiding({join, *doomed})
        inside = (
            graphs.reachable(onward(head), onward) if divergent.issuperset(onward(head)) else {}
        )
        meetings = list(filter(_meets, inside))
        is_closed = all(s in inside or s is head for b in inside for s in flow.incoming[b])
        if (
            meetings
            and is_closed
            and divergent.issuperset(inside)
            and all(flow.nest.depth[block] == flow.nest.depth[head] for block in meetings)
            and not any(block in polling or _needs_scheduler(block) for block in inside)
        ):
            zones.append(_Zone(kernel, head, sorted(inside, key=position.__getitem__), join))
    live = cfg.live_in(kernel) if zones else {}
    demote(kernel, [value for zone in zones for value in zone.crossing_values(live)])
    for zone in zones:
        zone.lead_through_gates()
    clean(kernel)
