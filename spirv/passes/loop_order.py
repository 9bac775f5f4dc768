"""Keeping a loop's rounds in order.

Problem: Intel's CPU runtime 2026.2 runs several rounds of a loop at once though they depend on each
other, as in `a[i + 3] = a[i + 1] + x` or `a[i & 1] += x`, and so gives wrong results.

Rewrite: each loop that may store a scalar gets a volatile load, which its loop vectoriser refuses.
Vectors across threads, ours or the driver's, are not affected.

Limits: only for a driver with its own vectoriser.
"""

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import VOLATILE, Builder
from chipstar.spirv.ir.types import I32
from chipstar.spirv.ir.values import Block, Function, Instruction
from chipstar.spirv.passes.context import Compilation


def _may_store_a_scalar(block: Block) -> bool:
    return any(
        i.callee or (i.op == "Store" and not i.args[1].type.is_composite)
        for i in block.instructions
    )


def _guard(function: Function) -> None:
    storing = set(filter(_may_store_a_scalar, function.blocks()))
    headers = [header for header, loop in cfg.loop_nest(function).loops.items() if loop & storing]
    if not headers:
        return
    variable = Builder(function).variable(I32.size, I32.alignment, "in_order")
    for header in headers:
        load = Instruction("Load", I32, [variable], flags=VOLATILE, alignment=I32.alignment)
        header.instructions.insert(len(header.phis), load)


def run(compilation: Compilation) -> None:
    if compilation.target.vectorises:
        for function in compilation.module.functions():
            _guard(function)
