"""Short loops that step through a private array, on GPUs.

Problem: an array stays out of registers while any index of it varies. The compiler has unrolled
the small loops already, but not those whose bodies are long, as with a sine in them.

Rewrite: such a loop is unrolled, as nvcc and AMD's compiler do.

Limits: its counter runs between constants, and it has no hint of the program's own. All such loops
of a kernel come to no more than _MAX_INSTRUCTIONS.
"""

from collections.abc import Collection

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import copy_blocks, keep_incoming, retarget
from chipstar.spirv.ir.ssa import demote
from chipstar.spirv.ir.values import Block, Constant, Function, Instruction, Value, defined_by

_MAX_INSTRUCTIONS, _MAX_TRIPS = 3000, 16


def _trips(counter: Instruction, latch: Block) -> int | None:
    step = defined_by(counter.incoming(latch), "IAdd")
    if not (step and step.args[0] is counter and latch.terminator.op == "BranchConditional"):
        return None
    test = defined_by(latch.terminator.args[0], "IEqual", "INotEqual", "ULessThan", "SLessThan")
    if not test or test.args[0] not in (step, counter):
        return None
    match counter.args[counter.blocks[0] is latch], step.args[1], test.args[1]:
        case Constant(bits=first), Constant(bits=stride), Constant(bits=end) if stride:
            return -((first - end) // stride) + (test.args[0] is counter)
    return None


def _follows(value: Value, counter: Instruction) -> bool:
    """Whether it is a constant for each value of the counter."""
    if value is counter or isinstance(value, Constant):
        return True
    made = defined_by(value, "IAdd", "ISub", "IMul", "ShiftLeftLogical", "UConvert", "SConvert")
    return bool(made and all(_follows(arg, counter) for arg in made.args))


def _steps_through_array(blocks: Collection[Block], counter: Instruction) -> bool:
    return any(
        defined_by(i.args[0], "Variable")
        and not isinstance(i.args[1], Constant)
        and _follows(i.args[1], counter)
        for block in blocks
        for i in block.instructions
        if i.op == "Offset"
    )


def _peel(header: Block, body: list[Block], entry: Block, latch: Block) -> Block:
    """Puts a copy of the first trip before the loop, and gives the block that now enters it."""
    values: dict[Value, Value] = {}
    copies = copy_blocks(body, values)
    for phi, copy in zip(header.phis, copies[header].phis, strict=True):
        copy.args, copy.blocks = [phi.incoming(entry)], [entry]
        keep_incoming(phi, lambda source: source is latch)
        phi.add_incoming(values.get(again := phi.incoming(latch), again), copies[latch])
    for block in body:
        for after in dict.fromkeys(s for s in block.successors if s not in copies):
            for phi in after.phis:
                phi.add_incoming(values.get(left := phi.incoming(block), left), copies[block])
    retarget(entry, header, copies[header])
    retarget(copies[latch], copies[header], header)
    return copies[latch]


def _unroll_one(kernel: Function, room: int) -> int:
    """The number of instructions that it has made."""
    flow = cfg.Flow(kernel)
    for header, blocks in reversed(flow.nest.loops.items()):
        latch, *others = flow.latches(header)
        entries = [source for source in flow.incoming[header] if source not in blocks]
        if others or len(entries) > 1 or header.unroll is not None or header in flow.irreducible:
            continue
        body = [block for block in flow.nest.order if block in blocks]
        made = [i for block in body for i in block.instructions]
        for counter in header.phis:
            trips = _trips(counter, latch) or 0
            fits = 0 < trips <= _MAX_TRIPS and trips * len(made) <= room
            if fits and _steps_through_array(body, counter):
                users, (entry,) = cfg.users(kernel), entries
                leaving = [
                    i for i in made if any(flow.home[u] not in blocks for u in users.get(i, ()))
                ]
                demote(kernel, leaving)
                for _ in range(trips):
                    entry = _peel(header, body, entry, latch)
                clean(kernel)
                return trips * len(made)
    return 0


def run(compilation: Compilation) -> None:
    kernel, room = compilation.module.kernel, _MAX_INSTRUCTIONS
    has_arrays = any(i.op == "Variable" for i in kernel.entry.instructions)
    if has_arrays and compilation.variant.work_items:
        while made := _unroll_one(kernel, room):
            room -= made
