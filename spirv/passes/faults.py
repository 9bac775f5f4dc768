"""Traps, failed assertions and other faults.

Problem: an OpenCL kernel cannot stop with an error.

Rewrite: the first thread to fault writes the cause and its position to the report buffer, where
the runtime finds them at the next synchronisation. Then the thread ends.

Limits: other blocks run on, so one that waits for the faulting block does not finish.
"""

from itertools import product

from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import split_before
from chipstar.spirv.ir.types import I32, PTR, VOID
from chipstar.spirv.ir.values import Block
from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.passes.parameters import hoist_context
from chipstar.spirv.plan import Service


def run(compilation: Compilation) -> None:
    kernel = compilation.module.kernel
    faults = split_before(kernel, lambda instruction: instruction.op == "chip.fault")
    report = Block("fault")
    b = Builder(kernel, report)
    cause = b.phi(I32, {block: block.instructions[0].args[0] for block in faults}, "cause")
    record = b.emit("chip.service", PTR, Service.REPORT)
    with b.when(b.equal(b.emit("AtomicCompareExchange", I32, record, cause, 0), 0)):
        for field, (what, axis) in enumerate(product(("block", "thread"), range(3)), 1):
            b.store(b.offset(record, 4 * field), b.emit(f"chip.{what}_idx", I32, axis))
    b.emit("Unreachable", VOID)
    for block in faults:
        block.instructions = []
        Builder(kernel, block).jump(report)
    hoist_context(kernel)
