"""The device half: HIP source to LLVM IR, and whole-program IR to SPIR-V."""

from collections.abc import Sequence
from pathlib import Path

from chipstar import toolchain
from chipstar.base import paths
from chipstar.base.code_object import Kind
from chipstar.compiler.stages.build_cache import CacheEntry
from chipstar.compiler.stages.sources import compile_half
from chipstar.compiler.stages.tools import Argument, Tools, read_ir, write_ir
from chipstar.compiler.textual_ir import device_ir
from chipstar.compiler.textual_ir.debug_info import DebugInfo

NO_PASSES = ("-Xclang", "-disable-llvm-passes")
LINE_TABLES = ("-Xclang", "-debug-info-kind=line-tables-only", "-Xclang", "-dwarf-version=4")
# With AMD's system and no vendor, clang takes AMD's language (__int128, builtins, assembly) but
# keeps the calling convention of plain spirv64, which stored relocatable objects have.
_TRIPLE = "spirv64-unknown-amdhsa"
_TARGETS = {
    # Not --offload, which clang takes for OpenMP's if that is on.
    "host": ("-Xclang=-aux-triple", f"-Xclang={_TRIPLE}"),
    "device": (
        "--offload=spirv64",
        "-Xclang=-triple",
        f"-Xclang={_TRIPLE}",
        "-Xclang=-mlong-double-80",
    ),
}


def language_flags(half: str) -> list[Argument]:
    """What makes clang read the "host" or "device" half of HIP."""
    include, wrappers = paths.include_dir(), toolchain.clang_headers() / "cuda_wrappers"
    return [
        *_TARGETS[half],
        *(f"--offload-{half}-only", "--no-offload-new-driver", "-nogpulib", "-nogpuinc"),
        *("-isystem", include, "-isystem", wrappers, "-isystem", include / "wrappers"),
        *("-include", "hip/detail/prelude.h", "-D__HIP_PLATFORM_AMD__", "-x", "hip"),
    ]


def _front_end_flags(flags: Sequence[Argument]) -> list[Argument]:
    return [
        *language_flags("device"),
        *("-fno-builtin", "-ffp-contract=on"),
        "-fcheck-new",  # a device's `new` cannot throw: it gives null
        # Without this, clang ignores the headers' `#pragma float_control` on this target.
        *("-Xclang", "-fexperimental-strict-floating-point"),
        *flags,
        "-fno-discard-value-names",
        "-fstrict-aliasing",  # for the types of accesses, which show the uses of __float128
        *("-fno-math-errno", "-O3", *NO_PASSES, "-emit-llvm", "-S"),
    ]


def _emit_ir(tools: Tools, source: Argument, flags: Sequence[Argument]) -> str:
    output = tools.scratch / "front.ll"
    compile_half(tools, "device", source, _front_end_flags(flags), output)
    return read_ir(output)


def precompile(tools: Tools, header: Path, flags: Sequence[Argument], output: Path) -> None:
    tools.clang(*_front_end_flags(flags), "-Xclang", "-emit-pch", header, "-o", output)


def _library(tools: Tools, flags: Sequence[Argument]) -> bytes:
    source = paths.include_dir() / "hip" / "detail" / "library" / "library.hip"
    warp_size = [str(flag) for flag in flags if str(flag).startswith("-D__CHIP_WARP_SIZE")]
    entry = CacheEntry("hiprtc", ["library", warp_size])
    if hit := entry.load():
        tools.also_read.update(hit.details)
        return hit.output
    own = tools.nested("library")
    ir = _emit_ir(own, source, ["-D__HIPCC_RTC__", "-w", *warp_size]).encode("latin-1")
    files = [str(source), *own.headers_read()]
    tools.also_read.update(files)
    entry.store(ir, files, files, [])
    return ir


def _with_library(tools: Tools, ir: str, flags: Sequence[Argument]) -> str:
    """Adds the functions that clang calls by itself, such as cbrt for __builtin_cbrt."""
    inputs = {"caller.ll": ir, "library.ll": _library(tools, flags).decode("latin-1")}
    files = [write_ir(tools.scratch / name, text) for name, text in inputs.items()]
    tools.llvm("provide", [tools.scratch / "provided.ll"], files)
    return read_ir(tools.scratch / "provided.ll")


def _may_alias_any_type(flags: Sequence[Argument]) -> bool:
    """nvcc's device code always may, and CUB counts on that."""
    aliasing = [flag for flag in flags if flag in ("-fstrict-aliasing", "-fno-strict-aliasing")]
    return "-D__CUDACC__" in flags or aliasing[-1:] == ["-fno-strict-aliasing"]


def _edited_ir(tools: Tools, source: Argument, flags: Sequence[Argument]) -> str:
    ir = _emit_ir(tools, source, flags)
    if _may_alias_any_type(flags) and not any(device_ir.float128_accesses(ir)):
        ir = device_ir.drop_types_of_accesses(ir)
    ir = device_ir.join_static_variables(device_ir.cast_kernel_pointers(ir))
    ir = device_ir.ignore_vector_pragmas(ir)
    return _with_library(tools, ir, flags) if device_ir.may_need_library(ir) else ir


def front_end(tools: Tools, source: Argument, flags: Sequence[Argument]) -> str:
    """The unoptimised IR of one source file's device code."""
    ir = _edited_ir(tools, source, flags)
    if (device_ir.may_be_refused(ir) or any(device_ir.float128_accesses(ir))) and "!dbg" not in ir:
        ir = _edited_ir(tools, source, [*flags, *LINE_TABLES, "-w"])  # so that an error has a line
    if accesses := list(device_ir.float128_accesses(ir)):
        places = dict.fromkeys(map(DebugInfo(ir).place_of, accesses))
        message = "error: __float128 is not supported in device code\n"
        raise tools.failure("".join(place + message for place in places))
    return ir


def assemble(tools: Tools, ir: str) -> bytes:
    """Relocatable device code, as bitcode."""
    output = tools.scratch / "device.bc"
    tools.llvm("link", [output], [write_ir(tools.scratch / "relocatable.ll", ir)])
    return output.read_bytes()


def _optimise(tools: Tools, ir: str, *outputs: Path) -> None:
    ir = device_ir.pin_relaxed_atomics(device_ir.allow_unset_values(ir))
    tools.llvm("optimise", outputs, [write_ir(tools.scratch / "whole.ll", ir)])


def optimise(tools: Tools, ir: str) -> str:
    """The optimised IR of a whole program."""
    _optimise(tools, ir, tools.scratch / "optimised.ll")
    return read_ir(tools.scratch / "optimised.ll")


def translate(tools: Tools, ir: str) -> bytes:
    """Optimises a whole program and gives its SPIR-V."""
    _optimise(tools, ir, tools.scratch / "device.spv")
    return (tools.scratch / "device.spv").read_bytes()


def compile_to(kind: Kind, tools: Tools, source: Argument, flags: Sequence[Argument]) -> bytes:
    """One source file's device code: a whole program's SPIR-V, or bitcode to be linked later."""
    ir = front_end(tools, source, flags)
    return assemble(tools, ir) if kind is Kind.BITCODE else translate(tools, ir)


def link_program(tools: Tools, required: Sequence[bytes], optional: Sequence[bytes] = ()) -> bytes:
    """The SPIR-V of several bitcode modules, with those `optional` ones that they need."""
    modules = [*required, *optional]
    files = [tools.scratch / f"linked-{number}.bc" for number in range(len(modules))]
    for file, module in zip(files, modules, strict=True):
        file.write_bytes(module)
    tools.llvm(
        "link", [tools.scratch / "linked.ll"], files[: len(required)], files[len(required) :]
    )
    return translate(tools, read_ir(tools.scratch / "linked.ll"))
