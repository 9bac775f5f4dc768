"""Runs clang on one half of a source. CUDA may have to be preprocessed and rewritten first."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from chipstar.compiler.stages.tools import Argument, Tools, read_ir, write_ir
from chipstar.toolchain.errors import CompileError

# Clang would take preprocessed HIP for a bundle, so it is given as a source, without these.
_PREPROCESSING = re.compile(r"-[DUM]|--?(include|imacros)|-Wp,|-Xpreprocessor")
_WITH_VALUE = re.compile(r"-[DU]|-M[FTQJ]|--?(include(-pch)?|imacros)|-Xpreprocessor")
_WHERE_IN_TEXT = (
    *("-fsyntax-only", "-w", "-ferror-limit=0", "-fno-color-diagnostics"),
    *("-fno-caret-diagnostics", "-Xclang", "-fno-diagnostics-use-presumed-location"),
)
_ESCAPED_MARKER = re.compile(r'\n# \d+ "[^\n\\]*\\.*')
# Mending one declaration can bring the next to light.
_ROUNDS = 4


def _after_preprocessing(flags: Sequence[Argument]) -> Iterator[Argument]:
    words = map(str, flags)
    for word in words:
        if word in ("-Xclang", "-Xlinker", "-mllvm"):
            yield from (word, next(words, ""))
        elif word == "-Xclang=-dependency-file":  # the preprocessor has written it
            yield from (word, f"{next(words)}.unused")
        elif _WITH_VALUE.fullmatch(word):
            next(words, "")
        elif not _PREPROCESSING.match(word):
            yield word
    yield "-undef"


def _unescaped(marker: re.Match[str]) -> str:
    return re.sub(r"\\\\|\\([0-7]{3})", lambda x: chr(int(x[1], 8)) if x[1] else x[0], marker[0])


class _Half:
    def __init__(self, tools: Tools, name: str, flags: Sequence[Argument]) -> None:
        self.tools, self.name, self.flags = tools, name, flags
        self.file = tools.scratch / f"{name}-rewritten.cu"

    def preprocess(self, source: Argument) -> str:
        self.tools.clang(*self.flags, "-E", source, "-o", self.file)
        # Clang cannot read back the escapes that it writes in the names of files.
        return _ESCAPED_MARKER.sub(_unescaped, "\n" + read_ir(self.file))

    def words(self, text: str) -> list[Argument]:
        # The host half warns of device code too, and does so in the source's own words.
        quiet = ["-w"] if self.name == "device" else []
        return [*_after_preprocessing(self.flags), *quiet, write_ir(self.file, text)]

    def mend(self, text: str, errors: str) -> str:
        from chipstar.compiler.cuda import dialect  # lazy

        text = dialect.mend_syntax(text)
        for _ in range(_ROUNDS):
            if not dialect.MENDABLE.search(errors):
                break
            trial = self.tools.trial()
            with suppress(CompileError):
                trial.clang(*self.words(text), *_WHERE_IN_TEXT)
            errors = trial.log()
            if text == (text := dialect.mend_diagnosed(text, errors, self.name)):
                break
        return text


def compile_half(
    tools: Tools, name: str, source: Argument, flags: Sequence[Argument], output: Path
) -> None:
    """`flags` are all of clang's for the "host" or "device" half, and make it write `output`."""
    if "-D__CUDACC__" not in flags:
        tools.clang(*flags, source, "-o", output)
        return
    half, trial = _Half(tools, name, flags), tools.trial()
    words, text = [*flags, source], None
    if name == "device":
        from chipstar.compiler.cuda import inline_ptx  # lazy

        plain = half.preprocess(source)
        if (text := inline_ptx.translate(plain)) != plain:
            tools.also_read.update(map(str, inline_ptx.FILES))
            words = half.words(text)
    try:
        trial.clang(*words, "-o", output)
    except CompileError as error:
        text = text or half.preprocess(source)
        if (mended := half.mend(text, str(error))) == text:
            tools.adopt(trial)
            raise tools.failure() from None
        tools.clang(*half.words(mended), "-o", output)
    else:
        tools.adopt(trial)
