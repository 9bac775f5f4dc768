"""Traps, failed assertions and other faults.

Problem: an OpenCL kernel cannot stop with an error.

Rewrite: the first thread to fault writes the cause, its position and its source line to the
report buffer, where the runtime finds them at the next synchronisation. Then the thread ends.
Loops that may be waiting for that thread look at the record, and end too.

Limits: other threads finish their work. A loop within a statement of PTX cannot be made to look, so
beside one the thread also traps, which on NVIDIA ends the kernel and the device's context.
"""

from collections.abc import Callable
from itertools import product

from chipstar.spirv.analyses.polling import polling_loops, polling_within_ptx
from chipstar.spirv.analyses.uniformity import doomed_blocks
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import split_before, split_block
from chipstar.spirv.ir.types import I32, PTR, VOID
from chipstar.spirv.ir.values import Block, Function, Value, constant
from chipstar.spirv.plan import FAULT_RECORD, Service, line_key
from chipstar.spirv.prologue import hoist_context


def stop_loops(kernel: Function, headers: list[Block], flag: Callable[[Builder], Value]) -> None:
    """Ends a thread that starts an iteration when the flag is not zero."""
    doomed, stop = doomed_blocks(kernel), Builder(kernel, Block("stopped"))
    stop.emit("Unreachable", VOID)
    for header in headers:
        if header not in doomed:
            body = split_block(header, len(header.phis))
            header.instructions.pop()
            b = Builder(kernel, header)
            b.branch(b.equal(flag(b), 0), body, stop.block)


def _recorded_cause(b: Builder) -> Value:
    return b.emit("AtomicLoad", I32, b.emit("chip.service", PTR, Service.REPORT))


def run(compilation: Compilation) -> None:
    kernel = compilation.module.kernel
    faults = split_before(kernel, lambda instruction: instruction.op == "chip.fault")
    if not faults:
        return
    must_trap = bool(polling_within_ptx(kernel))
    report = Block("fault")
    b = Builder(kernel, report)
    cause = b.phi(I32, {block: block.instructions[0].args[0] for block in faults}, "cause")
    lines = {block: block.instructions[0].line for block in faults}
    compilation.fault_lines = tuple(dict.fromkeys(filter(None, lines.values())))
    record = b.emit("chip.service", PTR, Service.REPORT)
    with b.when(b.equal(b.emit("AtomicCompareExchange", I32, record, cause, 0), 0)):
        for field, (what, axis) in enumerate(product(("block", "thread"), range(3)), 1):
            b.store(b.offset(record, 4 * field), b.emit(f"chip.{what}_idx", I32, axis))
        if compilation.fault_lines:
            keys = {block: constant(I32, line_key(line)) for block, line in lines.items()}
            key = Builder(kernel, report).phi(I32, keys, "line")
            b.store(b.offset(record, FAULT_RECORD.size - I32.size), key)
    if must_trap:
        b.emit("ptx! trap;", VOID)
    b.emit("Unreachable", VOID)
    for block in faults:
        block.instructions = []
        Builder(kernel, block).jump(report)
    stop_loops(kernel, polling_loops(kernel, cfg.loop_nest(kernel)), _recorded_cause)
    hoist_context(kernel)
