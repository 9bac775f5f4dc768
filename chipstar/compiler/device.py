"""The device half: HIP source to LLVM IR, and whole-program IR to SPIR-V."""

import re
from collections.abc import Sequence
from pathlib import Path

from chipstar import paths
from chipstar.compiler import device_ir, toolchain
from chipstar.compiler.code_object import Kind
from chipstar.compiler.debug_info import DebugInfo
from chipstar.compiler.demangle import demangle
from chipstar.compiler.tools import Argument, Tools, read_ir, write_ir

NO_PASSES = ("-Xclang", "-disable-llvm-passes")
LINE_TABLES = ("-Xclang", "-debug-info-kind=line-tables-only", "-Xclang", "-dwarf-version=4")
_IR_INPUT = ("--target=spirv64", "-fno-discard-value-names", "-emit-llvm", "-x", "ir")
# The pipeline vectorises across threads, and drivers do best with whole kernels.
_OPTIMISE = ("-O3", "-fno-vectorize", "-fno-slp-vectorize", "-mllvm", "-inline-threshold=2500")
_LINK_FILE = "-mlink-bitcode-file"
_EXTENSIONS = (
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_function_pointers",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_min_max",
)
_DECLARED = re.compile(
    rf"^declare [^@]*@({device_ir.NAME})\(|^@({device_ir.NAME}) = external (?!.*addrspace\(3\) g)",
    re.M,
)
_ASSEMBLY = re.compile(r'^  [^"\n]*\bcall [^"@\n]*\basm [a-z ]*"(?:.*!dbg (!\d+))?', re.M)
_PROVIDED = re.compile(r"llvm\.|__chip_v\d+_|(?:_Z\d+)?__spirv_")


def language_flags() -> list[Argument]:
    """What makes clang read HIP, for either half."""
    include = paths.include_dir()
    wrappers = toolchain.prefix() / "lib" / "clang" / "19" / "include" / "cuda_wrappers"
    return [
        *("--offload=spirv64", "-nogpulib", "-nogpuinc", "-isystem", include, "-isystem", wrappers),
        *("-isystem", include / "wrappers"),
        *("-include", "hip/detail/prelude.h", "-D__HIP_PLATFORM_AMD__", "-x", "hip"),
    ]


def _emit_ir(tools: Tools, source: Argument, flags: Sequence[Argument]) -> str:
    output = tools.scratch / "front.ll"
    tools.clang(
        *language_flags(),
        *("--offload-device-only", "-fno-discard-value-names", "-fno-builtin", "-ffp-contract=on"),
        "-fcheck-new",  # a device's `new` cannot throw: it gives null
        # Without this, clang ignores the headers' `#pragma float_control` on this target.
        *("-Xclang", "-fexperimental-strict-floating-point"),
        *flags,
        *("-fno-math-errno", "-O3", *NO_PASSES, "-emit-llvm", "-S", source, "-o", output),
    )
    return device_ir.repair(read_ir(output))


def front_end(tools: Tools, source: Argument, flags: Sequence[Argument]) -> str:
    """The unoptimised IR of one source file's device code."""
    ir = _emit_ir(tools, source, flags)
    if _ASSEMBLY.search(ir):
        ir = _emit_ir(tools, source, [*flags, *LINE_TABLES, "-w"])  # only to learn the lines
        info = DebugInfo(ir)
        places = dict.fromkeys(info.location(line) for line in _ASSEMBLY.findall(ir) if line)
        message = "error: inline assembly is not supported in device code\n"
        raise tools.failure("".join(f"{place}: {message}" for place in places) or message)
    return ir


def _run_on_ir(tools: Tools, ir: str, output: str, *flags: Argument) -> Path:
    source = write_ir(tools.scratch / f"{output}.in", ir)
    tools.clang(*_IR_INPUT, "-w", *flags, source, "-o", tools.scratch / output)
    return tools.scratch / output


def assemble(tools: Tools, ir: str) -> bytes:
    """Relocatable device code, as bitcode."""
    return _run_on_ir(tools, ir, "device.bc", *NO_PASSES, "-c").read_bytes()


def optimise(tools: Tools, ir: str) -> str:
    """Optimises a whole program, and refuses it if it uses something that nothing defines."""
    ir = read_ir(_run_on_ir(tools, device_ir.internalize(ir), "optimised.ll", *_OPTIMISE, "-S"))
    declared = [(function or variable).strip('"') for function, variable in _DECLARED.findall(ir)]
    if undefined := [name for name in declared if not _PROVIDED.match(name)]:
        raise tools.failure(
            "".join(f"error: undefined device symbol: {demangle(name)}\n" for name in undefined)
            + "note: device code in another file needs -fgpu-rdc, to compile and to link\n"
        )
    return ir


def translate(tools: Tools, ir: str) -> bytes:
    """The SPIR-V for an optimised program."""
    if struct := device_ir.struct_misplaced_by_translation(ir):
        raise tools.failure(
            f"error: in device code, a zero-length array must be the last member of {struct}, "
            "which can then only be used through a pointer\n"
        )
    prepared = device_ir.prepare_for_translation(ir)
    bitcode = _run_on_ir(tools, prepared, "final.bc", *NO_PASSES, "-c")
    output = tools.scratch / "device.spv"
    options = [
        "--spirv-max-version=1.4",
        "--spirv-allow-unknown-intrinsics=llvm.",
        "--spirv-ext=" + ",".join(f"+{name}" for name in _EXTENSIONS),
    ]
    tools.run(toolchain.TRANSLATOR, [*options, bitcode, "-o", output])
    return output.read_bytes()


def compile_to(kind: Kind, tools: Tools, source: Argument, flags: Sequence[Argument]) -> bytes:
    """One source file's device code: a whole program's SPIR-V, or bitcode to be linked later."""
    ir = front_end(tools, source, flags)
    if kind is Kind.BITCODE:
        return assemble(tools, ir)
    return translate(tools, optimise(tools, ir))


def link_program(tools: Tools, modules: Sequence[bytes]) -> bytes:
    """The SPIR-V of several bitcode modules together."""
    files = [tools.scratch / f"linked-{number}.bc" for number in range(len(modules))]
    for file, module in zip(files, modules, strict=True):
        file.write_bytes(module)
    others = [word for file in files[1:] for word in ("-Xclang", _LINK_FILE, "-Xclang", str(file))]
    output = tools.scratch / "linked.ll"
    checks = "-Werror=override-module"
    tools.clang(*_IR_INPUT, *NO_PASSES, checks, *others, "-S", files[0], "-o", output)
    return translate(tools, optimise(tools, read_ir(output)))
