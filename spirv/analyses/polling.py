"""Loops that may be waiting for another thread, or for time to pass."""

from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.values import Block, Function, Instruction, Module

_OBSERVING = ops.ATOMICS | ops.CLOCKS


def _observes_others(instruction: Instruction) -> bool:
    if callee := instruction.callee:
        return any(map(_observes_others, Module(callee).instructions()))
    return instruction.op in _OBSERVING or "volatile" in instruction.flags


def polling_loops(function: Function, nest: cfg.LoopNest) -> list[Block]:
    """The headers of loops with a branch that may depend on an atomic, volatile or clock read."""
    users = cfg.users(function)
    found = []
    for header, blocks in nest.loops.items():
        inside = {instruction for block in blocks for instruction in block.instructions}
        reads = [i for i in inside if _observes_others(i) and i.op != "Store"]
        if not reads:
            continue

        def dependents(value: Instruction, inside: set[Instruction] = inside) -> list[Instruction]:
            direct = [user for user in users.get(value, ()) if user in inside]
            # What was read may come back through memory at the same address.
            if value.op == "Store":
                direct += [user for user in users[value.args[0]] if user in inside]
            return direct

        affected = graphs.reachable(reads, dependents)
        if any(block.terminator in affected for block in blocks) or _passes_to_callee(reads):
            found.append(header)
    return found


def _passes_to_callee(reads: list[Instruction]) -> bool:
    """A callee can hand back what it read through a pointer, which the search above misses."""
    return any(
        argument.type.kind == "pointer" and read.type.kind == "void"
        for read in reads
        if read.callee
        for argument in read.args[1:]
    )
