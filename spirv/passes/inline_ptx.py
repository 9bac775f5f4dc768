"""A CUDA program's own PTX.

Problem: cucc gives each `asm` statement twice, as its text and as ordinary code that does the same.
Some have only the text. The two forms keep different states: the carry flag, barriers, copies under
way and addresses in shared memory.

Rewrite: a whole kernel takes one form. That is the text, where its threads are NVIDIA's own and the
GPU is as new as the one that it was built for. Shared addresses are then the hardware's. A kernel
that can still reach a refusal is refused.

Limits: what the text does to memory is unknown to later passes, so checked kernels do not take it.
"""

import re

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import I32, I64, PTR, VOID
from chipstar.spirv.ir.values import Instruction, Value, constant, constant_bits
from chipstar.spirv.threads.hardware import FIRST_INDEPENDENT_LANES_ARCHITECTURE, has_ptx_warps

_IMMEDIATE = re.compile(r"%%|%n(\d+)")
_ONLY_ON_SM_90A = re.compile(r"\b(wgmma|setmaxnreg)\.")
_HOPPER = 90


def _takes_text(compilation: Compilation, questions: list[Instruction]) -> bool:
    target = compilation.target
    needed = (constant_bits(question.args[0]) or 0 for question in questions)
    return (
        has_ptx_warps(compilation)
        and target.check == "none"
        and target.generic_pointers
        and target.ptx_architecture >= max(FIRST_INDEPENDENT_LANES_ARCHITECTURE, *needed)
    )


def _finish_text(statement: Instruction, architecture: int) -> None:
    results = statement.type.count if statement.type.is_composite else statement.type is not VOID

    def spelled(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        if (bits := constant_bits(statement.args[int(found[1]) - results])) is None:
            raise UnsupportedError('an operand of PTX with the constraint "n" is not a constant')
        return str(bits - (bits >> 63 << 64))

    kind, _, text = _IMMEDIATE.sub(spelled, statement.op).partition(" ")
    text = text.partition("*/ ")[2]
    if architecture == _HOPPER and _ONLY_ON_SM_90A.search(text):
        start = text.index("{")
        text = f"{text[:start]}/*sm_90a {text[start:]} sm_90a*/"  # for backends/opencl/ptx_edits.py
    statement.op = f"{kind} {text}"


def _hardware_address(b: Builder, instruction: Instruction) -> Value | None:
    if instruction.op == ops.SHARED_OFFSET:
        generic = b.reinterpret(instruction.args[0], I64)
        return b.resize(b.emit("ptx cvta.to.shared.u64 %0, %1;", I64, generic), I32)
    if instruction.op == ops.SHARED_POINTER:
        offset = b.resize(instruction.args[0], I64)
        return b.reinterpret(b.emit("ptx cvta.shared.u64 %0, %1;", I64, offset), PTR)
    return None


def run(compilation: Compilation) -> None:
    module = compilation.module
    questions = [i for i in module.instructions() if i.op == ops.TAKES_PTX]
    takes_text = bool(questions) and _takes_text(compilation, questions)
    answer = constant(I32, takes_text)
    for function in module.functions() if questions else ():
        rewrite(function, lambda _, i: answer if i.op == ops.TAKES_PTX else None)
        if takes_text:
            rewrite(function, _hardware_address)
        clean(function)
    for instruction in module.instructions():
        if instruction.op.startswith(ops.REFUSAL):
            message = bytes.fromhex(instruction.op.removeprefix(ops.REFUSAL))
            raise UnsupportedError(message.decode(errors="replace"))
        if instruction.flags >= ops.FOREIGN:
            _finish_text(instruction, compilation.target.ptx_architecture)
