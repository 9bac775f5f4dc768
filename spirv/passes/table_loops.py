"""Short loops that step through a table among the module's variables, on GPUs.

Problem: each of a filter's weights costs a load, unless its place is fixed. Then one that is passed
by value costs none, and the wide-accesses pass can join those in global memory.

Rewrite: such a loop is unrolled, as the driver would do anyway.

Limits: a loop of one block that writes nothing, and comes to no more than _MAX_INSTRUCTIONS.
"""

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import copy_trip, substitute
from chipstar.spirv.ir.values import Block, Constant, Function, Value, base_and_offset, defined_by

_MAX_INSTRUCTIONS = 1500
_TABLES = ("chip.data", ops.CONSTANT_ARGUMENT)


def _is_fixed_entry(value: Value) -> bool:
    load = defined_by(value, "Load")
    return bool(load and defined_by(base_and_offset(load.args[0])[0], *_TABLES))


def _unroll(kernel: Function, loop: Block, sources: list[Block]) -> bool:
    branch, phis, body = loop.terminator, loop.phis, loop.instructions[len(loop.phis) : -1]
    if branch.op != "BranchConditional" or len(sources) != 2 or loop.unroll == 1:
        return False
    b, entry = Builder(kernel, Block()), sources[sources[0] is loop]
    values: dict[Value, Value] = {phi: phi.incoming(entry) for phi in phis}
    for _ in range(_MAX_INSTRUCTIONS // len(loop.instructions)):
        next_trip = copy_trip(b, loop, values)
        condition = values.get(branch.args[0])
        if not isinstance(condition, Constant):
            return False
        if (following := branch.blocks[1 - condition.bits]) is not loop:
            break
        values |= next_trip
    else:
        return False
    if not any(_is_fixed_entry(values[i]) and not _is_fixed_entry(i) for i in body):
        return False
    b.jump(following)
    loop.instructions = b.block.instructions
    substitute(kernel, values)
    return True


def run(compilation: Compilation) -> None:
    kernel = compilation.module.kernel
    has_data = any(i.op in _TABLES for i in kernel.instructions())
    while has_data and not compilation.max_work_items:
        unrolled = [
            _unroll(kernel, block, sources)
            for block, sources in cfg.predecessors(kernel).items()
            if block in sources and all(map(ops.is_removable, block.instructions[:-1]))
        ]
        if not any(unrolled):
            return
        clean(kernel)
