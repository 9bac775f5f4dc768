"""Loops that may be waiting for another thread, or for time to pass."""

import re
from collections.abc import Iterable

from chipstar.spirv.ir import cfg, graphs
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.values import Block, Function, Instruction, Module, Value, defined_by

_OBSERVING = ops.ATOMICS | ops.CLOCKS
_AWAITING_NOBODY = ops.REPORTING | ops.WAIT_FREE
_PTX_READ = re.compile(r"\b(ld|ldu|atom|mbarrier)\.|%(clock|globaltimer)")
_PTX_FENCE = re.compile(r"\b(fence|membar)\.")
_PTX_BRANCH = re.compile(r"\bbra\b")


def _has_ptx(instruction: Instruction, pattern: re.Pattern[str]) -> bool:
    return ops.accesses_anything(instruction) and bool(pattern.search(instruction.op))


def _all_of(instruction: Instruction) -> list[Instruction]:
    """For a call, those of the callee."""
    parts = Module(instruction.callee).instructions() if instruction.callee else [instruction]
    return [part for part in parts if part.flags.isdisjoint(_AWAITING_NOBODY)]


def polling_within_ptx(function: Function) -> list[Block]:
    """The blocks in which one statement of the program's PTX may hold a whole such loop."""
    return [
        block
        for block in function.blocks()
        for instruction in block.instructions
        if any(_has_ptx(i, _PTX_READ) and _has_ptx(i, _PTX_BRANCH) for i in _all_of(instruction))
    ]


def observations(body: Iterable[Block]) -> list[Instruction]:
    """What can show a loop the work of others. A fence lets it see even a plain load change."""
    inside = {i: _all_of(i) for block in body for i in block.instructions}
    is_fenced = any(
        i.op == "chip.fence" or _has_ptx(i, _PTX_FENCE) for parts in inside.values() for i in parts
    )
    return [
        instruction
        for instruction, parts in inside.items()
        if any(
            i.op in _OBSERVING
            or (i.op == "Load" and (is_fenced or "volatile" in i.flags))
            or _has_ptx(i, _PTX_READ)
            for i in parts
        )
    ]


def _bare(value: Value) -> Value:
    while cast := defined_by(value, "Bitcast"):
        value = cast.args[0]
    return value


def retried_swap(header: Block, body: set[Block]) -> Instruction | None:
    """The compare-and-swap of a loop that expects what it last saw, and ends when that succeeds.

    Such a loop fails only because another thread has succeeded, so it waits for nobody.
    """
    latches = [block for block in body if header in block.successors]
    branch = latches[0].terminator
    test = defined_by(branch.args[0], "IEqual", "INotEqual") if branch.args else None
    if len(latches) > 1 or test is None or branch.op != "BranchConditional":
        return None
    for result, expected in (test.args, test.args[::-1]):
        swap = defined_by(_bare(result), "AtomicCompareExchange")
        if not swap or branch.blocks[test.op == "INotEqual"] in body:
            continue
        seen = defined_by(_bare(expected), "Phi")
        is_fed_back = seen and seen in header.phis and _bare(seen.incoming(latches[0])) is swap
        if is_fed_back and _bare(swap.args[2]) is seen:
            return swap
    return None


def _may_decide_exit(
    reads: list[Instruction],
    body: set[Block],
    users: dict[Value, list[Instruction]],
    joins: dict[Block, Block | None],
) -> bool:
    home = {i: block for block in body for i in block.instructions}
    loads = [
        i for i in home if i.callee or ops.read_operand(i) is not None or ops.accesses_anything(i)
    ]
    # What has been read may come back through memory. This one instruction stands for all of that.
    memory = Instruction("memory", reads[0].type)

    def dependents(value: Instruction) -> list[Instruction]:
        if value is memory:
            return loads
        found = [user for user in users.get(value, ()) if user in home]
        if value.callee or (ops.written_operand(value) is not None and value not in reads):
            found.append(memory)
        if len(value.blocks) > 1 and value.op != "Phi":
            join = joins[home[value]]
            onward = cfg.edges_within(body - {join})
            zone = graphs.reachable(onward(home[value]), onward)
            found += [i for block in zone for i in block.instructions if not ops.is_pure(i.op)]
            found += join.phis if join in body and join else ()
        return found

    affected = graphs.reachable(reads, dependents)
    return any(b.terminator in affected and not body.issuperset(b.successors) for b in body)


def polling_loops(function: Function, nest: cfg.LoopNest) -> list[Block]:
    """The headers of loops whose end may depend on what they observe."""
    reads = {
        header: found
        for header, body in nest.loops.items()
        if (found := observations(body)) and not retried_swap(header, body)
    }
    if not reads:
        return []
    users, joins = cfg.users(function), cfg.joins(function)
    return [h for h, found in reads.items() if _may_decide_exit(found, nest.loops[h], users, joins)]
