"""Inlining.

Problem: only the kernel itself has the hidden arguments and a thread's position, and barriers
can be turned into loops only within one function.

Rewrite: inline each function that needs any of those, or whose signature later passes would
have to change. Small functions follow, so that their pointers get known address spaces.

Limits: the kernel may grow to MAX_INSTRUCTIONS; a larger one is refused.
"""

from chipstar.spirv.analyses.polling import polling_loops
from chipstar.spirv.checks.accesses import accesses
from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import inline, rewrite
from chipstar.spirv.ir.types import BOOL, F32, F64, I8, I16, I32, I64, PTR, VOID
from chipstar.spirv.ir.values import Function, Instruction, SharedVariable, Value
from chipstar.spirv.passes.context import Compilation

MAX_INSTRUCTIONS = 2_000_000
_SMALL = 200
_PLAIN_TYPES = {VOID, BOOL, I8, I16, I32, I64, F32, F64, PTR}
_KERNEL_ONLY = ops.CONTEXT | ops.COLLECTIVES | {"chip.fault"}


def _must_inline(function: Function) -> bool:
    if not {function.type, *(argument.type for argument in function.arguments)} <= _PLAIN_TYPES:
        return True
    return any(
        i.op in _KERNEL_ONLY
        or "volatile" in i.flags
        or any(isinstance(arg, SharedVariable) for arg in i.args)
        for i in function.instructions()
    ) or bool(polling_loops(function, cfg.loop_nest(function)))


def run(compilation: Compilation) -> None:
    sizes: dict[Function | None, int] = {}

    def inline_call(builder: Builder, call: Instruction) -> Value | None:
        callee = call.callee
        return inline(builder, callee, call.args[1:]) if callee and callee in sizes else None

    for function in compilation.module.functions():
        size = sum(sizes.get(i.callee, 1) for i in function.instructions())
        if size > MAX_INSTRUCTIONS:
            raise UnsupportedError(f"inlining would give more than {MAX_INSTRUCTIONS} instructions")
        if any(callee in sizes for callee in function.callees()):
            rewrite(function, inline_call)
            clean(function)
        small = size <= _SMALL and not function.keep_out_of_line
        checked = compilation.target.check != "none" and any(map(accesses, function.instructions()))
        if small or checked or not compilation.target.generic_pointers or _must_inline(function):
            sizes[function] = size
