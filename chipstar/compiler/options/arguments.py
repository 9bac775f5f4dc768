"""Sorts hipcc's command line into what each stage needs."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from chipstar.abi import nvidia_code
from chipstar.abi.architectures import DEFAULT, Architecture
from chipstar.compiler.options import architecture_options
from chipstar.toolchain.errors import UsageError

Action = Literal[
    "link", "device-link", "object", "assembly", "preprocess", "syntax", "code-object", "archive"
]

_ACTIONS: dict[str, Action] = {
    "-c": "object",
    "-S": "assembly",
    "-E": "preprocess",
    "-M": "preprocess",
    "-MM": "preprocess",
    "-fsyntax-only": "syntax",
    "--genco": "code-object",
    "--emit-static-lib": "archive",
}
# clang's long spellings of the options that are told apart here.
_SHORT_FORMS = {
    "--compile": "-c",
    "--assemble": "-S",
    "--preprocess": "-E",
    "--dependencies": "-M",
    "--user-dependencies": "-MM",
    "--write-dependencies": "-MD",
    "--write-user-dependencies": "-MMD",
    "--print-missing-file-dependencies": "-MG",
    "--output": "-o",
    "--language": "-x",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--include-directory": "-I",
    "--imacros": "-imacros",
    "--library-directory": "-L",
    "--for-linker": "-Xlinker",
    "--force-link": "-u",
    "--shared": "-shared",
    "--static": "-static",
    "--no-standard-libraries": "-nostdlib",
    "--debug": "-g",
    "--signed-char": "-fsigned-char",
    "--unsigned-char": "-funsigned-char",
}
# When several are given, the one that stops earliest wins.
_PRECEDENCE = ("preprocess", "syntax", "code-object", "assembly", "object", "archive", "link")
_LANGUAGES = {
    **dict.fromkeys((".hip", ".cu"), "hip"),
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".c++", ".cp", ".C"), "c++"),
    **{".c": "c", ".i": "cpp-output", ".s": "assembler", ".S": "assembler-with-cpp"},
}
_BINARY = re.compile(r".*\.(o|a|so(\.\d+)*)", re.S)
_SOURCE_TEXT = re.compile(rb"^\s*#\s*(include|pragma)\b|\b(__global__|int\s+main)\b", re.M)
_TAKES_VALUE = re.compile(
    r"-[oxIDULlTuze]|-M[FTQJ]|-i(nclude|macros|system|quote|dirafter|sysroot)|-X\w+|-mllvm"
    r"|-target|--(sysroot|param|include|offload-arch|rocm-path|hip-path|gcc-toolchain)|-rpath"
)
# Flags for AMD's tools, and for link-time optimisation, that cannot change a result here.
_IGNORED = re.compile(
    r"--(no-)?(offload-compress|offload-new-driver)\b.*"
    r"|--(rocm-path|hip-path|rocm-device-lib-path|hip-device-lib(-path)?|hip-version)\b.*"
    r"|--hipstdpar(-thrust|-prim)?-path=.*"
    r"|--hip-link|--(no-)?gpu-bundle-output|--gpu-max-threads-per-block=.*|-parallel-jobs=.*"
    r"|-m(no-)?(unsafe-fp-atomics|cumode|xnack|sram-ecc|amdgpu-ieee)"
    r"|-mcode-object-version=.*|-mllvm -?-amdgpu.*|-Xoffload-linker .*"
    r"|-Rpass-analysis=kernel-resource-usage|-nogpu(lib|inc)|--driver-mode=g\+\+|-no-hip-rt"
    r"|-f(no-)?(lto(=.*)?|fat-lto-objects)|--rtlib=compiler-rt|--?unwindlib=libgcc"
    r"|-l ?(amdhip64|hiprtc|hip_hcc)"
)
_REFUSED = {
    "--hipstdpar-interpose-alloc": "use hipMallocManaged for what a GPU's algorithms work on",
    **dict.fromkeys(("-m16", "-m32", "-mx32"), "the device and the runtime have 64-bit pointers"),
    **dict.fromkeys(
        ("-mlong-double-64", "-mlong-double-128"), "device code would not follow its layout"
    ),
}
# These change the size, layout or meaning of types, on which the two halves must agree.
_TYPE_OPTIONS = re.compile(
    r"-f(no-)?(short-(enums|wchar)|pack-struct(=.*)?|(un)?signed-char|char8_t|ms-compatibility)"
    r"|-m(no-)?ms-bitfields|-fclang-abi-compat=.*|-fexperimental-relative-c\+\+-abi-vtables"
)
# Our headers must know of these. The last of each pair of options counts.
_ANNOUNCED = {
    "short-enums": "__CHIP_SHORT_ENUMS",
    "pack-struct": "__CHIP_PACKED_STRUCTS",
}
_FLUSH_DENORMALS = re.compile(r"-f(no-)?(?:gpu|cuda)-flush-denormals-to-zero")
# The last version for which omp.h reads without OpenMP itself, which device code must not get.
_OPENMP_MACRO = "-D_OPENMP=201511"
_LINK_ONLY = re.compile(
    r"-[lL].*|-Wl,.*|-Xlinker .*|-[Tuze] .*|-rpath .*|-shared|-static(-.*)?|-rdynamic|-(no-)?pie"
    r"|-fuse-ld=.*|-s|-r|-nostdlib|-nostartfiles|-nodefaultlibs"
)
_DEPENDENCIES = re.compile(r"-M(M?D?|[PG]|[FTQJ].*)")
# The device half parses host code too, so it needs the macros of the host's instruction set.
_HOST_ONLY = re.compile(
    r"-m(?!llvm|arch=|(no-)?(s?sse|avx|fma|f16c|bmi)).*"
    r"|-g.*|-pg|--?coverage|-Wa,.*|-f(no-)?(openmp.*|PI[CE]|pi[ce]|plt|sanitize.*"
    r"|stack-.*|cf-protection.*|profile-.*|coverage-.*|test-coverage|visibility.*|split-stack"
    r"|omit-frame-pointer|function-sections|data-sections|instrument-functions.*|inline.*"
    r"|rounding-math|trapping-math|fp-exception-behavior=.*)"
)


@dataclass(frozen=True)
class Source:
    path: str
    language: str


@dataclass
class Arguments:
    action: Action = "link"
    output: str | None = None
    # Of a code object that is not given a name.
    code_suffix: str = ".hipfb"
    half: Literal["both", "host", "device"] = "both"
    relocatable: bool = False
    verbose: bool = False
    device_lines: bool = False
    # Where intermediate files are kept: in the current directory, or beside the output.
    save_temps: Literal["", "cwd", "obj"] = ""
    # None for CUDA. Otherwise the default, unless an option asked for one.
    architecture: Architecture | None = None
    architecture_asked: bool = False
    host_flags: list[str] = field(default_factory=list)
    device_flags: list[str] = field(default_factory=list)
    # For both halves of a source with kernels, but not for plain C or C++.
    dialect_flags: list[str] = field(default_factory=list)
    dependency_flags: list[str] = field(default_factory=list)
    # In command-line order, which matters to the linker. A source stands for its object.
    link_items: list[str | Source] = field(default_factory=list)
    link_inputs: list[str] = field(default_factory=list)

    @property
    def sources(self) -> list[Source]:
        return [item for item in self.link_items if isinstance(item, Source)]


def expand_response_files(words: Sequence[str], depth: int = 0) -> Iterator[str]:
    for word in words:
        if not word.startswith("@"):
            yield word
            continue
        if depth > 20:
            raise UsageError(f"response file {word[1:]} includes itself")
        try:
            with open(word[1:], encoding="utf-8-sig", errors="surrogateescape") as file:
                text = file.read()
            if "\0" in text:
                raise ValueError("it is not UTF-8 text")
            inner = shlex.split(text.replace("\\\n", ""))
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot read response file {word[1:]}: {error}") from error
        yield from expand_response_files(inner, depth + 1)


def group(words: Sequence[str]) -> Iterator[list[str]]:
    """Each option together with its value."""
    remaining = expand_response_files(words)
    for given in remaining:
        name, joined, rest = given.partition("=")
        word = _SHORT_FORMS.get(given, given)
        if joined and _TAKES_VALUE.fullmatch(_SHORT_FORMS.get(name, "")):
            yield [_SHORT_FORMS[name], rest]
        elif word[:2] in ("-o", "-x") and len(word) > 2:
            yield [word[:2], word[2:]]
        elif _TAKES_VALUE.fullmatch(word):
            value = next(remaining, None)
            if value is None:
                raise UsageError(f"{given} needs a value")
            yield [word, value]
        else:
            yield [word]


def language_of(path: str) -> str | None:
    """What a file's suffix says that it holds. Case matters only where it tells two apart."""
    suffix = os.path.splitext(path)[1]
    return _LANGUAGES.get(suffix) or _LANGUAGES.get(suffix.lower())


def is_binary_input(path: str) -> bool:
    return bool(_BINARY.fullmatch(path))


def parse(
    words: Sequence[str], cpp_language: str = "hip", default: Architecture | None = DEFAULT
) -> Arguments:
    """`cpp_language` is what a file with a suffix of C++ holds, unless -x says.

    Without a `default` architecture the sources are CUDA, and can be given none of AMD's.
    """
    arguments = Arguments()
    options = list(group(words))
    asked = list(filter(architecture_options.is_option, map(" ".join, options)))
    if default:
        _set_architecture(arguments, architecture_options.chosen(asked, default))
        arguments.architecture_asked = bool(asked)
    elif asked:
        raise UsageError(f"{asked[0]} is for HIP: CUDA has 32 lanes, and takes -arch")
    language = "none"
    for option in options:
        word = option[0]
        if word == "-x":
            language = "hip" if option[1] in ("cu", "cuda") else option[1]
        elif word == "-" or not word.startswith("-"):
            by_suffix = language_of(word)
            by_suffix = cpp_language if by_suffix == "c++" else by_suffix
            overridden = language != "none" and not is_binary_input(word)
            _add_input(arguments, word, language if overridden else by_suffix)
        elif " ".join(option) not in asked:
            _add_option(arguments, option)
    return arguments


def _set_architecture(arguments: Arguments, architecture: Architecture) -> None:
    arguments.architecture = architecture
    arguments.dialect_flags += architecture_options.shared_macros(architecture)
    arguments.device_flags += architecture_options.device_macros(architecture)


def _add_input(arguments: Arguments, path: str, language: str | None) -> None:
    if path != "-" and not os.path.exists(path):
        raise UsageError(f"no such file: {path}")
    if language:
        arguments.link_items.append(Source(path, language))
        return
    start = b"" if path == "-" else _start_of(path)
    if kind := nvidia_code.kind_of(start):
        raise UsageError(nvidia_code.refusal(path, kind))
    # The linker would read a source as a script, and report a syntax error.
    if path == "-" or (b"\0" not in start and _SOURCE_TEXT.search(start)):
        raise UsageError(f"the language of {path} is unknown: name it *.hip, or put -x hip first")
    arguments.link_items.append(path)
    arguments.link_inputs.append(path)


def _start_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(1 << 16)


def _add_for_one_half(flags: list[str], prefix: str, word: str) -> None:
    if _TYPE_OPTIONS.fullmatch(word) or word in _REFUSED or architecture_options.is_option(word):
        raise UsageError(f"{prefix} {word} is not supported: both halves must have the same types")
    flags.append(word)


def _add_flushing(arguments: Arguments, on: bool) -> None:
    """The optimiser flushes what it folds. The macro marks kernels for the pipeline."""
    mode, macro = ("preserve-sign", "-D") if on else ("ieee", "-U")
    arguments.device_flags += ["-Xclang", f"-fdenormal-fp-math-f32={mode}"]
    arguments.device_flags += [f"{macro}__CHIP_FLUSH_DENORMALS"]


def _add_type_option(arguments: Arguments, word: str) -> None:
    flags = [word]
    if macro := _ANNOUNCED.get(re.sub(r"^-f(no-)?|=.*", "", word)):
        flags.append(("-U" if word.startswith("-fno-") else "-D") + macro)
    arguments.host_flags += flags
    arguments.device_flags += flags


def _add_option(arguments: Arguments, option: list[str]) -> None:
    word, text = option[0], " ".join(option)
    if word in _ACTIONS:
        arguments.action = min(arguments.action, _ACTIONS[word], key=_PRECEDENCE.index)
    if word in _REFUSED:
        raise UsageError(f"{word} is not supported: {_REFUSED[word]}")
    if word.startswith("-Wp,-M"):  # "-Wp,-MD,FILE" is "-MD -MF FILE"
        arguments.dependency_flags += re.sub(r"(,-MM?D),", r"\1,-MF,", word).split(",")[1:]
    elif _DEPENDENCIES.fullmatch(text):
        arguments.dependency_flags += option
    elif word in _ACTIONS or _IGNORED.fullmatch(text):
        pass
    elif word == "-o":
        arguments.output = option[1]
    elif word in ("-v", "--verbose"):
        arguments.verbose = True
    elif re.fullmatch(r"--?save-temps(=.*)?", word):
        arguments.save_temps = "obj" if word.endswith("=obj") else "cwd"
    elif word in ("-fgpu-rdc", "-fno-gpu-rdc"):
        arguments.relocatable = word == "-fgpu-rdc"
    elif word == "--hipstdpar":  # with the first, kernels may call functions that are not marked
        arguments.dialect_flags += ["-Xclang=--hipstdpar", "-include", "hip/detail/stdpar.h"]
    elif half := re.fullmatch(r"--(?:cuda|offload)-(host|device)-only", word):
        arguments.half = "host" if half[1] == "host" else "device"
    elif word == "-ffp-model=strict":  # a device has no rounding modes or exceptions to respect
        arguments.host_flags.append(word)
        arguments.device_flags.append("-ffp-contract=off")
    elif flush := _FLUSH_DENORMALS.fullmatch(text.removeprefix("-Xarch_device ")):
        _add_flushing(arguments, on=not flush[1])
    elif word == "-Xarch_host":
        _add_for_one_half(arguments.host_flags, *option)
    elif word.startswith("-Xarch_"):
        chosen = arguments.architecture.processor if arguments.architecture else None
        if word.removeprefix("-Xarch_") in ("device", chosen):
            _add_for_one_half(arguments.device_flags, *option)
    elif _TYPE_OPTIONS.fullmatch(word):
        _add_type_option(arguments, word)
    elif _LINK_ONLY.fullmatch(text):
        arguments.link_items += option
    elif _HOST_ONLY.fullmatch(text):
        if re.fullmatch(r"-g(\d|gdb\d?|dwarf.*|line-tables-only)?", word):
            arguments.device_lines = word != "-g0"
        if re.fullmatch(r"-fopenmp(=.*)?", word):  # a struct's members may depend on the macro
            arguments.device_flags.append(_OPENMP_MACRO)
        # GNU's OpenMP library would link, but clang's code then runs on one thread.
        arguments.host_flags += ["-fopenmp"] if word.startswith("-fopenmp=") else option
    else:
        arguments.host_flags += option
        arguments.device_flags += option
