"""Loops that only read, and whose step is not a constant, on GPUs.

Problem: a driver unrolls a loop only if it can count the trips, which here takes a division. So
each load waits for the trip before, and a small grid uses a fraction of the memory's bandwidth.

Rewrite: while the loop's own test shows that several more trips will follow, they run as one
block, in which the driver issues all loads first. The loop itself does the rest.

Limits: a short loop of one block, without a hint of the program's own. It must end by comparing
its counter with a value that it does not change.
"""

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import copy_trip, keep_incoming, retarget
from chipstar.spirv.ir.values import Block, Constant, Function, Instruction, Value, defined_by

_MAX_INSTRUCTIONS, _MAX_TRIPS = 32, 8
# Each thread holds so much in registers, and more would leave room for fewer threads.
_MAX_LOADED_BYTES = 32
_ORDERS = ("SLessThan", "ULessThan", "SLessThanEqual", "ULessThanEqual")


def _changing(loop: Block) -> set[Value]:
    """The instructions that may differ from trip to trip."""
    found: set[Value] = set()
    for i in loop.instructions:
        if not ops.is_pure(i.op) or not found.isdisjoint(i.args):
            found.add(i)
    return found


def _counting(loop: Block, changing: set[Value]) -> tuple[Instruction, Value, Instruction] | None:
    """The counter, its step, and the test of their sum on which the loop goes round."""
    branch = loop.terminator
    if branch.op != "BranchConditional" or branch.blocks[0] is not loop:
        return None
    test = defined_by(branch.args[0], *_ORDERS)
    advance = defined_by(test.args[0], "IAdd") if test and test.args[1] not in changing else None
    for counter in loop.phis:
        if test and advance and counter.incoming(loop) is advance and counter in advance.args:
            step = advance.args[advance.args[0] is counter]
            is_stride = step not in changing and not isinstance(step, Constant)
            return (counter, step, test) if is_stride else None
    return None


def _trips_at_once(loop: Block) -> int:
    body = loop.instructions[:-1]
    if loop.unroll is not None or len(body) > _MAX_INSTRUCTIONS:
        return 0
    loaded = sum(i.type.size for i in body if i.op == "Load")
    only_reads = loaded and all(map(ops.is_removable, body))
    return min(_MAX_LOADED_BYTES // loaded, _MAX_TRIPS) if only_reads else 0


def _run_ahead(kernel: Function, loop: Block, entry: Block) -> bool:
    if (trips := _trips_at_once(loop)) < 2:
        return False
    changing = _changing(loop)
    if not (counting := _counting(loop, changing)):
        return False
    (counter, step, test), phis = counting, loop.phis
    head, rest = Block("strides"), Block("rest")
    b, head.unroll, loop.unroll = Builder(kernel, head), 1, 1
    starts = {phi: b.phi(phi.type, {entry: phi.incoming(entry)}, phi.name) for phi in phis}
    head.instructions += [i for i in loop.instructions if i not in changing]
    loop.instructions = [i for i in loop.instructions if i in changing]
    # Every trip is tested, since the counter may wrap. The last first: it ends most loops at once.
    for trip in range(trips, 0, -1):
        ahead = b.add(starts[counter], b.mul(step, trip))
        b.leave_if(b.negate(b.binary(test.op, ahead, test.args[1])), rest)
    values: dict[Value, Value] = dict(starts.items())
    for _ in range(trips):
        values |= copy_trip(b, loop, values)
    for phi, start in starts.items():
        start.add_incoming(values[phi], b.block)
        keep_incoming(phi, lambda source: source is loop)
        phi.add_incoming(start, rest)
    b.jump(head)
    Builder(kernel, rest).jump(loop)
    retarget(entry, loop, head)
    return True


def run(compilation: Compilation) -> None:
    kernel = compilation.module.kernel
    if compilation.max_work_items:
        return
    changed = [
        _run_ahead(kernel, block, sources[sources[0] is block])
        for block, sources in cfg.predecessors(kernel).items()
        if block in sources and len(sources) == 2
    ]
    if any(changed):
        clean(kernel)
