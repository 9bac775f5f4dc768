"""Which values are the same in all threads of a block, and where they all run together.

A branch on a varying value opens a divergent zone, which lasts until its paths join. Phis and
loads in a zone vary, since threads pass them by different paths and at different times.
"""

from collections.abc import Collection, Iterable

from chipstar.spirv.analyses.origins import Origins, space_of
from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.types import Space
from chipstar.spirv.ir.values import Block, Function, Instruction, Value


def doomed_blocks(function: Function) -> set[Block]:
    """The blocks from which a thread can only fault, which ends the whole block of threads."""
    incoming = cfg.predecessors(function)

    def leading_to(names: Collection[str]) -> set[Block]:
        ends = [b for b in incoming if any(i.op in names for i in b.instructions)]
        return set(graphs.reachable(ends, incoming.__getitem__))

    return leading_to({"Unreachable"}) - leading_to({"Return", *ops.COLLECTIVES})


def _racing_loads(function: Function) -> Iterable[Instruction]:
    """Loads from an object that the kernel may be writing at the time.

    Threads can disagree on those even at one address, as when all test a flag that one sets.
    """
    origins = Origins([function])
    # A stretch of code is named by the barrier before it, or by the function for the first.
    entering: dict[Block, set[Value]] = {block: set() for block in function.blocks()}
    entering[function.entry].add(function)
    written: dict[Value, set[Value]] = {}
    loads: dict[Instruction, set[Value]] = {}
    changed = True
    while changed:
        changed = False
        for block, stretches in entering.items():
            for instruction in block.instructions:
                if instruction.op in ops.BARRIERS:
                    stretches = {instruction}
                elif instruction.op == "Load":
                    loads[instruction] = stretches
                elif (index := ops.written_operand(instruction)) is not None:
                    for origin in origins.of(instruction.args[index]):
                        written.setdefault(origin, set()).update(stretches)
            for successor in block.successors:
                changed |= not stretches <= entering[successor]
                entering[successor] |= stretches
    for load, stretches in loads.items():
        for origin in origins.of(load.args[0]) & written.keys():
            if space_of(origin) is not Space.SHARED or stretches & written[origin]:
                yield load


def _varies(instruction: Instruction) -> bool:
    op = instruction.op
    if op in ops.THREAD_POSITION or "volatile" in instruction.flags:
        return True
    return not (ops.is_pure(op) or op in ("Phi", "Load", *ops.BARRIERS) or instruction.blocks)


class Uniformity:
    """`ignored` blocks never open a zone. `unsynchronised` blocks count as being in one."""

    def __init__(
        self,
        function: Function,
        ignored: Collection[Block] = (),
        unsynchronised: Iterable[Block] = (),
    ) -> None:
        self.varying: set[Value] = set()
        self.divergent: set[Block] = set()
        self._pending = [*filter(_varies, function.instructions()), *_racing_loads(function)]
        self._open_zone(unsynchronised)
        home, users = cfg.home_blocks(function), cfg.users(function)
        joins = cfg.joins(function, ignored)
        in_zone: set[Block] = set()
        while self._pending:
            instruction = self._pending.pop()
            if instruction in self.varying:
                continue
            self.varying.add(instruction)
            self._pending += [u for u in users.get(instruction, ()) if u.op not in ops.BARRIERS]
            block = home[instruction]
            # A zone that opens inside another lies within it.
            if instruction is not block.terminator or block in ignored or block in in_zone:
                continue
            if len(cfg.edges_avoiding(ignored)(block)) > 1:
                join = joins[block]
                onward = cfg.edges_avoiding({join, *ignored})
                zone = graphs.reachable(onward(block), onward)
                in_zone.update(zone)
                self._open_zone(zone)
                self._pending += join.phis if join else ()

    def _open_zone(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if block not in self.divergent:
                self.divergent.add(block)
                self._pending += [i for i in block.instructions[:-1] if not ops.is_pure(i.op)]
