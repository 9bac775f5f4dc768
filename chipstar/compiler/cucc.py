"""The `cucc` command: nvcc's command line, carried out by hipcc."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chipstar.base import paths
from chipstar.compiler import hipcc
from chipstar.compiler.options import arguments, cuda_arithmetic, cuda_libraries
from chipstar.toolchain import cccl
from chipstar.toolchain.errors import CompilerError, UsageError

# The release whose interface the headers follow: CUDART_VERSION.
MAJOR, MINOR, BUILD = 12, 0, 0
# The first architecture with independent lanes, double atomics and every _sync function.
DEFAULT_ARCHITECTURE = 70

USAGE = """\
usage: cucc [OPTION...] FILE...

Compiles CUDA, with nvcc's common options, and:

  --toolkit-path  print a directory that is laid out like CUDA's toolkit
"""

_HIP_MACROS = (
    *("__HIP__", "__HIPCC__", "__HIP_DEVICE_COMPILE__", "__HIP_PLATFORM_AMD__"),
    *(f"__HIP_MEMORY_SCOPE_{s}" for s in ("SINGLETHREAD", "WAVEFRONT", "WORKGROUP", "AGENT")),
    *("__HIP_MEMORY_SCOPE_SYSTEM", "__HIP_MEMORY_SCOPE_CLUSTER"),
    *("__HIP_API_PER_THREAD_DEFAULT_STREAM__", "__AMD__", "__AMDGPU__", "__AMDGCN__"),
)
_SHORT_NAMES = {
    "gpu-architecture": "arch",
    "generate-code": "gencode",
    "compiler-options": "Xcompiler",
    "linker-options": "Xlinker",
    "ptxas-options": "Xptxas",
    "relocatable-device-code": "rdc",
    "options-file": "optf",
    "device-c": "dc",
    "device-link": "dlink",
    "device-debug": "G",
    "generate-line-info": "lineinfo",
    "expt-relaxed-constexpr": "relaxed-constexpr",
    "expt-extended-lambda": "extended-lambda",
    "output-file": "o",
    "include-path": "I",
    "system-include": "isystem",
    "pre-include": "include",
    "define-macro": "D",
    "undefine-macro": "U",
    "library": "l",
    "library-path": "L",
    "optimize": "O",
    "dependency-output": "MF",
    "dependency-target-name": "MT",
    "nvlink-options": "Xnvlink",
    "dlink-time-opt": "dlto",
    "source-in-ptx": "src-in-ptx",
}
# Each of these is written as our code object, which cuModuleLoad takes.
_CODE_FILES = ("cubin", "fatbin", "ptx")
_SWITCHES = {
    "compile": ["-c"],
    "preprocess": ["-E"],
    "shared": ["-shared"],
    "debug": ["-g"],
    "G": ["-g"],
    "lineinfo": ["-g"],
    "dc": ["-fgpu-rdc", "-c"],
    "dlink": ["-fgpu-rdc"],
    **{name: ["--genco"] for name in _CODE_FILES},
    "lib": ["--emit-static-lib"],
    "disable-warnings": ["-w"],
    "generate-dependencies": ["-M"],
    "generate-nonsystem-dependencies": ["-MM"],
    "generate-dependencies-with-compile": ["-MD"],
    "generate-nonsystem-dependencies-with-compile": ["-MMD"],
    "generate-dependency-targets": ["-MP"],
    "relaxed-constexpr": [],
    "extended-lambda": [],
}
_ANNOUNCED = {
    "G": "__CUDACC_DEBUG__",
    "relaxed-constexpr": "__CUDACC_RELAXED_CONSTEXPR__",
    "extended-lambda": "__CUDACC_EXTENDED_LAMBDA__",
}
# These tune, report or choose tools. None changes what a program computes.
_IGNORED_SWITCHES = re.compile(
    r"Wno-deprecated-gpu-targets|restrict|keep|m64|res-usage|resource-usage|dlto|src-in-ptx"
    r"|forward-unknown-to-host-(compiler|linker)|extra-device-vectorization|no-compress"
)
_IGNORED_OPTIONS = re.compile(
    r"code|gpu-code|Xnvlink|maxrregcount|ccbin|compiler-bindir|cudart|Xcudafe|Xfatbin|threads|t"
    r"|diag-suppress|keep-dir|dopt|compress-mode|cudadevrt"
)
_LISTS = ("I", "L", "l", "D", "U", "isystem", "include")
_OPTIONS = (
    *("arch", "gencode", "Xcompiler", "Xlinker", "Xptxas", "rdc", "optf", "std", "default-stream"),
    *("o", "x", "MF", "MT", *_LISTS, *cuda_arithmetic.SWITCHES),
)
_HOST_ARITHMETIC = re.compile(
    r"-Ofast|-ffp-.*|-f(no-)?((fast|finite|associative|reciprocal)-math.*|unsafe-math-.*"
    r"|signed-zeros|honor-.*|approx-func|denormal-.*|math-errno)"
)
_ERROR_KINDS = re.compile(
    r"(,?(all-warnings|cross-execution-space-call|reorder|default-stream-launch"
    r"|missing-launch-bounds|ext-lambda-captures-this|deprecated-declarations))+"
)
_PER_THREAD = "CUDA_API_PER_THREAD_DEFAULT_STREAM"


def _without_kinds_of_error(words: Iterable[str]) -> list[str]:
    """nvcc's -Werror names kinds of warning. Ours are clang's, which the program never met."""
    kept: list[str] = []
    for word in words:
        option, _, kinds = word.rpartition("=")
        follows = not option and kept[-1:] in (["-Werror"], ["--Werror"])
        if not (_ERROR_KINDS.fullmatch(kinds) and (follows or option in ("-Werror", "--Werror"))):
            kept.append(word)
        elif follows:
            kept.pop()
    return kept


def _options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The short name and value of each of nvcc's options. Any other word has no name."""
    remaining = iter(_without_kinds_of_error(arguments.expand_response_files(words)))
    for word in remaining:
        spelled, equals, value = word.lstrip("-").partition("=")
        name = _SHORT_NAMES.get(spelled, spelled)
        takes_value = name in _OPTIONS or _IGNORED_OPTIONS.fullmatch(name) or spelled == "optimize"
        if not word.startswith("-"):
            yield "", word
        elif takes_value:
            if not equals and not (value := next(remaining, "")):
                raise UsageError(f"{word} needs a value")
            if name == "optf":
                yield from _options([f"@{file}" for file in value.split(",")])
            elif not _IGNORED_OPTIONS.fullmatch(name):
                yield name, value
        elif name in _SWITCHES:
            yield name, ""
        elif re.match("-[ILlDU].", word):
            yield word[1], word[2:]
        elif word in ("-Xarch_host", "-Xarch_device"):
            yield from (("", word), ("", next(remaining, "")))
        elif not _IGNORED_SWITCHES.fullmatch(name):
            yield "", word


def _items(name: str, value: str) -> list[str]:
    """A list's items. A comma that is not followed by another macro stays in a macro's value."""
    items = re.split(r"(?<!\\),", value)
    if name == "D" and not all(re.fullmatch(r"[A-Za-z_]\w*(=[^()<>{}]*)?", i) for i in items):
        items = [value]
    return [item.replace("\\,", ",") for item in items]


@dataclass
class _Translation:
    names: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    macros: list[str] = field(default_factory=list)
    architectures: list[int] = field(default_factory=list)

    def add(self, name: str, value: str) -> None:
        self.names.append(name)
        if name in _ANNOUNCED:
            self.macros.append(_ANNOUNCED[name])
        if name in ("arch", "gencode"):
            self.architectures += _architectures(name, value)
        else:
            self.words += _hipcc_words(name, value)


def _architectures(name: str, value: str) -> list[int]:
    if value in ("native", "all", "all-major"):  # an executable chooses no device
        return [DEFAULT_ARCHITECTURE]
    pattern = r"(?:sm|compute|lto)_(\d{2,3})[af]?"
    found = re.findall(rf"^{pattern}$" if name == "arch" else rf"arch=\"?{pattern}\b", value)
    if not found:
        raise UsageError(f"-{name} {value} names no architecture, such as sm_80 or compute_80")
    return [int(number) for number in found]


def _hipcc_words(name: str, value: str) -> Iterator[str]:
    if not name:
        yield value
    elif name in _SWITCHES:
        yield from _SWITCHES[name]
    elif name in _LISTS:
        for item in _items(name, value):
            for meant in cuda_libraries.meant_by(item) if name == "l" else [item]:
                yield from (f"-{name}", meant)
    elif name == "Xcompiler":
        for word in re.findall(r"-Wl,\S+|[^,\s]+", value.strip('"')):
            yield from ("-Xarch_host", word) if _HOST_ARITHMETIC.fullmatch(word) else (word,)
    elif name == "Xlinker":
        yield f"-Wl,{value}"
    elif name == "Xptxas":
        yield from (f"--fmad={fused}" for fused in re.findall(r"-fmad[ =,](\w+)", value))
    elif name == "rdc":
        yield "-fgpu-rdc" if cuda_arithmetic.boolean(name, value) else "-fno-gpu-rdc"
    elif name == "default-stream":
        if value not in ("legacy", "null", "per-thread"):
            raise UsageError(f"--default-stream is legacy, null or per-thread, not '{value}'")
        yield from ("-D", f"{_PER_THREAD}=1") if value == "per-thread" else ()
    elif name == "std" or name in cuda_arithmetic.SWITCHES:
        yield f"-{name}={value}"
    else:
        yield from (f"-O{value}",) if name == "O" else (f"-{name}", value)


def _chosen(architectures: Sequence[int]) -> int:
    """A file has one device half: the oldest asked for that has all of Volta, else the newest."""
    modern = [number for number in architectures if number >= DEFAULT_ARCHITECTURE]
    return min(modern, default=max(architectures, default=DEFAULT_ARCHITECTURE))


def parse(words: Sequence[str], cpp_language: str = "c++") -> arguments.Arguments:
    """What nvcc's words ask of hipcc."""
    translation = _Translation()
    for name, value in _options(words):
        translation.add(name, value)
    include = paths.include_dir() / "cuda"
    versions = {"CUDACC_VER_MAJOR": MAJOR, "CUDACC_VER_MINOR": MINOR, "CUDACC_VER_BUILD": BUILD}
    versions |= {"CUDA_API_VER_MAJOR": MAJOR, "CUDA_API_VER_MINOR": MINOR}
    every_file = ["-isystem", str(include), "-D__NVCC__", "-D__CHIP_CUDA"]
    every_file += [word for folder in cccl.folders() for word in ("-isystem", str(folder))]
    every_file += [f"-D__{name}__={number}" for name, number in versions.items()]
    given = cuda_arithmetic.translate(translation.words)
    parsed = arguments.parse([*every_file, *given], cpp_language, default=None)
    if "dlink" in translation.names:
        parsed.action = "device-link"
    parsed.code_suffix = next((f".{n}" for n in translation.names if n in _CODE_FILES), ".fatbin")

    architecture = 10 * _chosen(translation.architectures)
    macros = ["__CUDACC__", f"__CUDA_ARCH_LIST__={architecture}", *translation.macros]
    macros += ["__CUDACC_RDC__"] * parsed.relocatable
    parsed.dialect_flags += [f"-U{name}" for name in _HIP_MACROS]
    parsed.dialect_flags += [f"-D{macro}" for macro in macros]
    parsed.dialect_flags += ["-include", "cuda/cuda_runtime.h"]
    if any(word.partition("=")[0] == _PER_THREAD for word in given):
        parsed.dialect_flags.append("-fgpu-default-stream=per-thread")  # for <<<...>>>
    parsed.device_flags.append(f"-D__CUDA_ARCH__={architecture}")
    return parsed


def _show_settings() -> None:
    """What build systems read from nvcc's -v: its directories, architecture and linker."""
    root = _toolkit()
    libraries = f'"-L{root}/lib64"'
    lines = [f"TOP={root}", f"PATH={root}/bin", f'INCLUDES="-I{root}/include"']
    lines += [f"LIBRARIES={libraries}", f"by default: -arch compute_{DEFAULT_ARCHITECTURE}"]
    lines += [f'"{root}/bin/cucc" {libraries} -lcudart_static']
    print("".join(f"#$ {line}\n" for line in lines), end="", file=sys.stderr, flush=True)


def _toolkit() -> Path:
    from chipstar.compiler import cuda_layout  # lazy

    return cuda_layout.root()


def _answer(words: Sequence[str]) -> bool:
    """Whether the words were a question, and no more."""
    if "--help" in words or "-h" in words:
        print(USAGE, end="")
    elif "--toolkit-path" in words:
        print(_toolkit())
    elif {"--version", "-V"} & set(words) and "-Xcompiler" not in words:
        # Build systems look for the last two lines.
        print("cucc: chipstar's compiler for CUDA. It is not NVIDIA's, but takes the options of")
        print("nvcc: NVIDIA (R) Cuda compiler driver")
        print(f"Cuda compilation tools, release {MAJOR}.{MINOR}, V{MAJOR}.{MINOR}.{BUILD}")
    else:
        if "-v" in words or "--verbose" in words:
            _show_settings()
        return False
    return True


def main() -> int:
    words = sys.argv[1:]
    try:
        if _answer(words):
            return 0
    except (CompilerError, OSError) as error:
        print(f"cucc: error: {error}", file=sys.stderr)
        return 1
    if "-Xcompiler" in words and "--version" in words:  # a question for the host's compiler
        words = ["--version"]
    before, after = (os.environ.get(f"NVCC_{at}_FLAGS", "").split() for at in ("PREPEND", "APPEND"))
    return hipcc.run("cucc", [*before, *words, *after], parse)


if __name__ == "__main__":
    sys.exit(main())
