"""Sorts hipcc's command line into what each stage needs."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from chipstar.compiler.errors import UsageError

Action = Literal["link", "object", "assembly", "preprocess", "syntax", "code-object", "archive"]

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
# When several are given, the one that stops earliest wins.
_PRECEDENCE = ("preprocess", "syntax", "code-object", "assembly", "object", "archive", "link")
_LANGUAGES = {
    **dict.fromkeys((".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++", ".C"), "hip"),
    **{".c": "c", ".i": "cpp-output", ".s": "assembler", ".S": "assembler-with-cpp"},
}
_TAKES_VALUE = re.compile(
    r"-[oxIDULlTuze]|-M[FTQJ]|-i(nclude|macros|system|quote|dirafter|sysroot)|-X\w+|-mllvm"
    r"|-target|--(sysroot|param|include|offload-arch|rocm-path|hip-path|gcc-toolchain)|-rpath"
)
# Flags for AMD's tools, and for link-time optimisation, that cannot change a result here.
_IGNORED = re.compile(
    r"--(no-)?(offload-arch|amdgpu-target|cuda-gpu-arch|offload-compress|offload-new-driver)\b.*"
    r"|--(rocm-path|hip-path|rocm-device-lib-path|hip-device-lib(-path)?|hip-version)\b.*"
    r"|--hip-link|--(no-)?gpu-bundle-output|--gpu-max-threads-per-block=.*|-parallel-jobs=.*"
    r"|-m(no-)?(unsafe-fp-atomics|cumode|xnack|sram-ecc|amdgpu-ieee)|-mno-wavefrontsize64"
    r"|-mcode-object-version=.*|-mllvm -?-amdgpu.*|-Xoffload-linker .*|--?save-temps(=.*)?"
    r"|-Rpass-analysis=kernel-resource-usage|-nogpu(lib|inc)|--driver-mode=g\+\+|-no-hip-rt"
    r"|-f(no-)?(lto(=.*)?|fat-lto-objects)|--rtlib=compiler-rt|--?unwindlib=libgcc"
    r"|-l ?(amdhip64|hiprtc|hip_hcc)"
)
_REFUSED = {
    "-mwavefrontsize64": "a warp has 32 lanes",
    "--hipstdpar": "it needs rocThrust, a ROCm library that chipstar does not have",
}
_LINK_ONLY = re.compile(
    r"-[lL].*|-Wl,.*|-Xlinker .*|-[Tuze] .*|-rpath .*|-shared|-static(-.*)?|-rdynamic|-(no-)?pie"
    r"|-fuse-ld=.*|-s|-r|-nostdlib|-nostartfiles|-nodefaultlibs"
)
_DEPENDENCIES = re.compile(r"-M(M?D?|[PG]|[FTQJ].*)|-Wp,-M.*")
# The device half parses host code too, so it needs the macros of the host's instruction set.
_HOST_ONLY = re.compile(
    r"-m(?!llvm|arch=|(no-)?(s?sse|avx|fma|f16c|bmi)).*"
    r"|-g.*|-pg|--coverage|-Wa,.*|-f(no-)?(openmp.*|PI[CE]|pi[ce]|plt|sanitize.*"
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
    half: Literal["both", "host", "device"] = "both"
    relocatable: bool = False
    verbose: bool = False
    device_lines: bool = False
    host_flags: list[str] = field(default_factory=list)
    device_flags: list[str] = field(default_factory=list)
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
                inner = shlex.split(file.read())
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot read response file {word[1:]}: {error}") from error
        yield from expand_response_files(inner, depth + 1)


def _group(words: Sequence[str]) -> Iterator[list[str]]:
    """Each option together with its value."""
    remaining = expand_response_files(words)
    for word in remaining:
        if word[:2] in ("-o", "-x") and len(word) > 2:
            yield [word[:2], word[2:]]
        elif _TAKES_VALUE.fullmatch(word):
            value = next(remaining, None)
            if value is None:
                raise UsageError(f"{word} needs a value")
            yield [word, value]
        else:
            yield [word]


def parse(words: Sequence[str]) -> Arguments:
    arguments = Arguments()
    language = "none"
    for option in _group(words):
        word = option[0]
        if word == "-x":
            language = "hip" if option[1] in ("cu", "cuda") else option[1]
        elif word == "-" or not word.startswith("-"):
            _add_input(arguments, word, language)
        else:
            _add_option(arguments, option)
    return arguments


def _add_input(arguments: Arguments, path: str, language: str) -> None:
    if path != "-" and not os.path.exists(path):
        raise UsageError(f"no such file: {path}")
    if language == "none" or re.search(r"\.(o|a|so(\.\d+)*)$", path):
        language = _LANGUAGES.get(os.path.splitext(path)[1], "")
    if language:
        arguments.link_items.append(Source(path, language))
    else:
        arguments.link_items.append(path)
        arguments.link_inputs.append(path)


def _add_option(arguments: Arguments, option: list[str]) -> None:
    word, text = option[0], " ".join(option)
    if word in _ACTIONS:
        arguments.action = min(arguments.action, _ACTIONS[word], key=_PRECEDENCE.index)
    if word in _REFUSED:
        raise UsageError(f"{word} is not supported: {_REFUSED[word]}")
    if _DEPENDENCIES.fullmatch(text):
        arguments.dependency_flags += option
    elif word in _ACTIONS or _IGNORED.fullmatch(text):
        pass
    elif word == "-o":
        arguments.output = option[1]
    elif word in ("-v", "--verbose"):
        arguments.verbose = True
    elif word in ("-fgpu-rdc", "-fno-gpu-rdc"):
        arguments.relocatable = word == "-fgpu-rdc"
    elif half := re.fullmatch(r"--(?:cuda|offload)-(host|device)-only", word):
        arguments.half = "host" if half[1] == "host" else "device"
    elif word == "-ffp-model=strict":  # a device has no rounding modes or exceptions to respect
        arguments.host_flags.append(word)
        arguments.device_flags.append("-ffp-contract=off")
    elif word == "-Xarch_host":
        arguments.host_flags.append(option[1])
    elif word == "-Xarch_device":
        arguments.device_flags.append(option[1])
    elif _LINK_ONLY.fullmatch(text):
        arguments.link_items += option
    elif _HOST_ONLY.fullmatch(text):
        if re.fullmatch(r"-g(\d|gdb\d?|dwarf.*|line-tables-only)?", word):
            arguments.device_lines = word != "-g0"
        # GNU's OpenMP library would link, but clang's code then runs on one thread.
        arguments.host_flags += ["-fopenmp"] if word.startswith("-fopenmp=") else option
    else:
        arguments.host_flags += option
        arguments.device_flags += option
