"""Runs the toolchain's programs and gathers what they say."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chipstar.compiler import missing_libraries, toolchain
from chipstar.compiler.errors import CompileError, ToolchainError

Argument = str | Path

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_HEADLINE = re.compile(r"(?:^|: )(?:fatal error|error|warning): ")
_HEADER_LISTING = "headers.txt"
_INCLUDE_STACK = "In file included from "
_NOISE = re.compile(r"\d+ (warning|error)s?( and \d+ errors?)? generated|warning: ignoring debug")


def _split_diagnostics(output: str) -> list[tuple[str, str]]:
    """Each diagnostic's headline and its whole text, with include stack and notes."""
    diagnostics = [("", "")]
    stack = ""
    for line in output.splitlines(keepends=True):
        plain = _COLOUR.sub("", line)
        if plain.startswith(_INCLUDE_STACK):
            stack += line
            continue
        if _NOISE.match(plain):
            continue
        if _HEADLINE.search(plain) and not plain.startswith(" "):
            diagnostics.append((plain, stack + line))
        else:
            headline, text = diagnostics[-1]
            diagnostics[-1] = (headline, text + stack + line)
        stack = ""
    return diagnostics


@dataclass
class Tools:
    """One compilation's scratch directory and log."""

    scratch: Path
    verbose: bool = False
    # For headers_read. It would also put system headers into the output of -MMD.
    lists_headers: bool = False
    _outputs: list[str] = field(default_factory=list)

    def log(self) -> str:
        """Everything said so far. What both halves of a source file said appears once."""
        seen: set[str] = set()
        texts = []
        for output in self._outputs:
            diagnostics = _split_diagnostics(output)
            texts += [text for headline, text in diagnostics if headline not in seen]
            seen.update(headline for headline, _ in diagnostics if headline)
        log = "".join(texts)
        return log + missing_libraries.note(log)

    def clear_log(self) -> None:
        self._outputs.clear()

    def failure(self, message: str = "") -> CompileError:
        self._outputs.append(message)
        return CompileError(self.log())

    def headers_read(self) -> set[str]:
        """Every file outside the scratch directory that clang has included so far."""
        listing = self.scratch / _HEADER_LISTING
        lines = os.fsdecode(listing.read_bytes()).splitlines() if listing.exists() else []
        files = {re.sub(r"\\(.)", r"\1", line) for line in lines}
        return {file for file in files if not file.startswith(str(self.scratch))}

    def run(self, name: str, arguments: Sequence[Argument]) -> None:
        command = [os.fspath(part) for part in (toolchain.tool(name), *arguments)]
        if self.verbose:
            import shlex

            self._outputs.append(shlex.join(command) + "\n")
        variables = dict(os.environ)
        if self.lists_headers:
            listing = str(self.scratch / _HEADER_LISTING)
            variables |= {"CC_PRINT_HEADERS": "1", "CC_PRINT_HEADERS_FILE": listing}
        try:
            result = subprocess.run(command, stderr=subprocess.PIPE, env=variables)
        except OSError as error:
            raise ToolchainError(f"cannot run {command[0]}: {error.strerror}") from error
        self._outputs.append(result.stderr.decode(errors="replace"))
        if result.returncode < 0:
            raise self.failure(f"error: {name} was ended by signal {-result.returncode}\n")
        if result.returncode:
            raise self.failure()

    def clang(self, *arguments: Argument) -> None:
        self.run(toolchain.CLANG, ["-Qunused-arguments", *arguments])


def read_ir(path: Path) -> str:
    return path.read_text("latin-1")


def write_ir(path: Path, text: str) -> Path:
    path.write_text(text, "latin-1")
    return path
