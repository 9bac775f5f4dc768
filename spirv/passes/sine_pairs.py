"""The sine and the cosine of one angle, on NVIDIA.

Problem: each reduces the angle by itself, and the driver does not share that work.

Rewrite: the two become one `sincos`.

Limits: floats, within one block.
"""

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import F32
from chipstar.spirv.ir.values import Instruction, Value

_OTHER = {"ocl.sin": "ocl.cos", "ocl.cos": "ocl.sin"}


def run(compilation: Compilation) -> None:
    if not compilation.target.ptx_architecture:
        return
    kernel = compilation.module.kernel
    partners: dict[Instruction, Instruction] = {}
    for block in kernel.blocks():
        calls = {(i.op, i.args[0]): i for i in block.instructions if i.op in _OTHER}
        for (op, angle), call in calls.items():
            if call.type is F32 and (other := calls.get((_OTHER[op], angle))):
                partners[call] = other
    results: dict[Instruction, Value] = {}

    def together(b: Builder, call: Instruction) -> Value | None:
        if call in partners and call not in results:
            cosine = b.variable(F32.size, F32.alignment)
            both = {"ocl.sin": b.emit("ocl.sincos", F32, call.args[0], cosine)}
            both["ocl.cos"] = b.load(F32, cosine)
            results.update({each: both[each.op] for each in (call, partners[call])})
        return results.get(call)

    if partners:
        rewrite(kernel, together)
