"""The `cucc` command: nvcc's command line, carried out by hipcc."""

import re
import sys
from collections.abc import Iterator, Sequence

from chipstar import paths
from chipstar.compiler import hipcc
from chipstar.compiler.arguments import expand_response_files
from chipstar.compiler.errors import UsageError

# The first architecture with independent lanes, double atomics and every _sync function.
CUDA_ARCH = 700

_SWITCHES = {
    "compile": ["-c"],
    "preprocess": ["-E"],
    "shared": ["-shared"],
    "debug": ["-g"],
    "use_fast_math": ["-ffast-math"],
    **{name: ["-g"] for name in ("G", "device-debug", "lineinfo", "generate-line-info")},
    **{name: ["-fgpu-rdc", "-c"] for name in ("dc", "device-c")},
    **{name: ["--genco"] for name in ("cubin", "fatbin", "ptx")},
    "lib": ["--emit-static-lib"],
    "disable-warnings": ["-w"],
}
_IGNORED_SWITCHES = re.compile(
    r"(expt-)?(relaxed-constexpr|extended-lambda)|Wno-deprecated-gpu-targets|restrict|keep|m64"
    r"|res-usage|resource-usage|forward-unknown-to-host-(compiler|linker)|dlto|src-in-ptx"
    r"|l(cuda|cudart|cudart_static|cudadevrt)"
)
_IGNORED_OPTIONS = re.compile(
    r"arch|gpu-architecture|code|gpu-code|gencode|generate-code|Xptxas|ptxas-options|Xnvlink"
    r"|maxrregcount|ccbin|compiler-bindir|cudart|Xcudafe|Xfatbin|threads|t|diag-suppress"
    r"|ftz|prec-div|prec-sqrt"
)
_RENAMED = {
    "output-file": "-o",
    "include-path": "-I",
    "define-macro": "-D",
    "library": "-l",
    "library-path": "-L",
    "pre-include": "-include",
    "isystem": "-isystem",
}
_TRANSLATED = re.compile(
    r"Xcompiler|compiler-options|Xlinker|linker-options|rdc|relocatable-device-code|fmad|std"
    r"|default-stream|options-file|optf|" + "|".join(_RENAMED)
)


def cuda_flags() -> list[str]:
    """What makes hipcc read CUDA."""
    include = paths.include_dir() / "cuda"
    return [
        *("-isystem", str(include), "-include", str(include / "cuda_runtime.h")),
        *("-D__CUDACC__", "-Xarch_device", f"-D__CUDA_ARCH__={CUDA_ARCH}"),
    ]


def _translate_option(name: str, value: str) -> list[str]:
    if name in ("Xcompiler", "compiler-options"):
        return value.strip('"').replace(",", " ").split()
    if name in ("Xlinker", "linker-options"):
        return [f"-Wl,{value}"]
    if name in ("rdc", "relocatable-device-code"):
        return ["-fgpu-rdc"] if value == "true" else []
    if name == "fmad":
        return ["-Xarch_device", "-ffp-contract=off"] if value == "false" else []
    if name == "std":
        return [f"-std={value}"]
    if name == "default-stream":
        return ["-DHIP_API_PER_THREAD_DEFAULT_STREAM"] if value == "per-thread" else []
    if name in ("options-file", "optf"):
        return list(translate([f"@{value}"]))
    return [_RENAMED[name], value]


def translate(words: Sequence[str]) -> Iterator[str]:
    """hipcc's words for nvcc's."""
    remaining = expand_response_files(words)
    for word in remaining:
        name, equals, value = word.lstrip("-").partition("=")
        if not word.startswith("-"):
            yield word
        elif name in ("dlink", "device-link"):
            raise UsageError(f"{word} is not supported: link the objects with cucc itself")
        elif name in _SWITCHES:
            yield from _SWITCHES[name]
        elif _IGNORED_OPTIONS.fullmatch(name) or _TRANSLATED.fullmatch(name):
            if not equals and not (value := next(remaining, "")):
                raise UsageError(f"{word} needs a value")
            if _TRANSLATED.fullmatch(name):
                yield from _translate_option(name, value)
        elif not _IGNORED_SWITCHES.fullmatch(name):
            yield word


def main() -> int:
    words = sys.argv[1:]
    if "--help" in words or "-h" in words:
        print("usage: cucc [OPTION...] FILE...\n\nCompiles CUDA, with nvcc's common options.")
        return 0
    return hipcc.run("cucc", lambda: [*cuda_flags(), *translate(words)])


if __name__ == "__main__":
    sys.exit(main())
