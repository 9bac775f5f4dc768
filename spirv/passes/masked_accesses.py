"""Loads and stores by some of a vector's lanes.

Problem: OpenCL has none, and the other lanes' addresses may be invalid or another thread's.

Rewrite: they become calls of LLVM's intrinsics, whose names hold the pointer's address space.

Limits: the vectoriser only makes them for drivers that hand such calls on to LLVM. LLVM goes lane
by lane where the processor lacks the instruction: before AVX, and before AVX-512 for 8 and 16 bits.
"""

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite_module
from chipstar.spirv.ir.types import VOID, Space
from chipstar.spirv.ir.values import Instruction, Value, constant
from chipstar.spirv.passes.context import Compilation

_SPACE_NUMBERS = {Space.PRIVATE: 0, Space.GLOBAL: 1, Space.SHARED: 3, Space.GENERIC: 4}
_ALIGNMENT = 1


def _as_intrinsic(b: Builder, access: Instruction) -> Value | None:
    if access.op not in (ops.MASKED_LOAD, ops.MASKED_STORE):
        return None
    address, mask, *data = access.args
    type = data[0].type if data else access.type
    suffix = f"v{type.count}{type.scalar.name}.p{_SPACE_NUMBERS[address.type.space]}"
    if data:
        return b.emit(f"llvm.masked.store.{suffix}", VOID, *data, address, _ALIGNMENT, mask)
    return b.emit(f"llvm.masked.load.{suffix}", type, address, _ALIGNMENT, mask, constant(type, 0))


def run(compilation: Compilation) -> None:
    if compilation.module.vectorised:
        rewrite_module(compilation.module, _as_intrinsic)
