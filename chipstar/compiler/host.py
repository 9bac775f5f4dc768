"""The host half: HIP source to LLVM IR, then to an object file with the device code inside."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from chipstar.compiler import code_object, device
from chipstar.compiler.code_object import Kind
from chipstar.compiler.tools import Argument, Tools, read_ir, write_ir

# All relocatable objects of one executable or library share the code object that the link adds.
LINKED_SYMBOL = "__chip_v1_linked_code"
_OWN_SYMBOL = "__chip_code"
_FIRST_USER_PRIORITY = 101


def front_end(tools: Tools, source: Argument, flags: Sequence[Argument]) -> str:
    """The optimised IR of one source file's host code."""
    output = tools.scratch / "host.ll"
    tools.clang(
        *device.language_flags(),
        *("--offload-host-only", *flags, "-emit-llvm", "-S", source, "-o", output),
    )
    return read_ir(output)


def embedding(tools: Tools, payload: bytes, kind: Kind, symbol: str = "") -> list[str]:
    """Assembly lines that hold a code object."""
    path = tools.scratch / "code.bin"
    path.write_bytes(code_object.pack(payload, kind))
    escaped = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
    # The linker drops an "e" section: bitcode is of no use once linked.
    section = '.hip_fatbin,"a"' if kind is Kind.SPIRV else '.chip_bitcode,"e"'
    label = [f"{symbol}:"] if symbol else []
    return [f".pushsection {section}", ".balign 8", *label, f'.incbin "{escaped}"', ".popsection"]


def registers_device_code(ir: str) -> bool:
    return "@__hip_module_ctor" in ir


def embed(tools: Tools, ir: str, payload: bytes, kind: Kind) -> str:
    """Adds the device code to the host IR, and registers it before the user's constructors run."""
    relocatable = kind is Kind.BITCODE
    symbol = LINKED_SYMBOL if relocatable else _OWN_SYMBOL
    linkage = "weak hidden" if relocatable else "internal"
    ir = re.sub(r"@__hip_fatbin_(?!wrapper)\w*", f"@{symbol}", ir)
    ir = ir.replace(f"@{symbol} = external constant", f"@{symbol} = external hidden constant")
    ir = re.sub(r"@__hip_gpubin_handle_\w*", f"@{symbol}_handle", ir)
    ir = re.sub(rf"(?m)^(@{symbol}_handle) = .*", rf"\1 = {linkage} global ptr null, align 8", ir)
    ir = re.sub(r"(?m)^(@__hip_cuid_\w*) = .*", r"\1 = internal global i8 0", ir)
    ir = ir.replace(
        "i32 65535, ptr @__hip_module_ctor", f"i32 {_FIRST_USER_PRIORITY}, ptr @__hip_module_ctor"
    )
    if not relocatable and not registers_device_code(ir):
        return ir
    for line in embedding(tools, payload, kind, "" if relocatable else symbol):
        ir += 'module asm "' + line.replace("\\", "\\5C").replace('"', "\\22") + '"\n'
    return ir


def back_end(tools: Tools, ir: str, flags: Sequence[Argument], output: Argument) -> None:
    source = write_ir(tools.scratch / "final.ll", ir)
    tools.clang(*flags, *device.NO_PASSES, "-x", "ir", source, "-o", output)


def linked_code_object(tools: Tools, spirv: bytes) -> Path:
    """An object file that defines LINKED_SYMBOL."""
    lines = [f".globl {LINKED_SYMBOL}", f".hidden {LINKED_SYMBOL}"]
    lines += embedding(tools, spirv, Kind.SPIRV, LINKED_SYMBOL)
    lines += ['.section .note.GNU-stack,"",@progbits', ""]
    source, output = tools.scratch / "linked.s", tools.scratch / "linked.o"
    source.write_text("\n".join(lines))
    tools.clang("-c", source, "-o", output)
    return output
