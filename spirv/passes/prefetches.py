"""Arrays that a block strides through, on a CPU.

Problem: each warp runs all its trips before the next begins, so memory is read back and forth, in
an order that the processor's own prefetcher does not follow. Every load then waits.

Rewrite: a load of whole cache lines first asks for those a little further on, which a later warp
or block is likely to read. A prefetch has no effect on values, and never faults.

Limits: only where the driver hands LLVM's intrinsics on. Narrower loads and gathers get none.
"""

from chipstar.spirv.analyses.origins import UNKNOWN, Origins
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import I64, VOID, Space, pointer
from chipstar.spirv.ir.values import Instruction, Value, defined_by
from chipstar.spirv.threads.frame import CACHE_LINE

_BYTES_AHEAD = 2048
_FOR_READING, _INTO_EVERY_CACHE, _OF_DATA = 0, 3, 1


def run(compilation: Compilation) -> None:
    kernel = compilation.module.kernel
    if not (compilation.module.vectorised and compilation.target.llvm_intrinsics):
        return
    origins = Origins([kernel])

    def may_be_in_programs_memory(address: Value) -> bool:
        found = origins.of(address)
        return any(o is UNKNOWN or defined_by(o, "chip.pointer_parameter") for o in found)

    def prefetch(b: Builder, load: Instruction) -> Value | None:
        if load.op != "Load" or load.type.kind != "vector" or load.type.size < CACHE_LINE:
            return None
        if not may_be_in_programs_memory(load.args[0]):
            return None
        start = b.reinterpret(load.args[0], I64)
        for offset in range(_BYTES_AHEAD, _BYTES_AHEAD + load.type.size, CACHE_LINE):
            line = b.emit("ConvertUToPtr", pointer(Space.PRIVATE), b.add(start, offset))
            b.emit(ops.PREFETCH, VOID, line, _FOR_READING, _INTO_EVERY_CACHE, _OF_DATA)
        return b.append(load.copy())

    rewrite(kernel, prefetch)
