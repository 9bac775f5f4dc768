"""`chipstar run`: builds if need be, then becomes the program."""

import os
import re
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import click

from chipstar.base import memory_file, paths
from chipstar.cli.program_arguments import explain_failure, split_words
from chipstar.compiler import cucc, hipcc, rocm_layout
from chipstar.compiler.options import arguments
from chipstar.compiler.stages import dependencies, link
from chipstar.compiler.stages.build_cache import CacheEntry, search_directories
from chipstar.toolchain.errors import CompileError

_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?\s*#\s*include\s*[<"]([^>"\r\n]+)', re.M)


class _CommandWithProgramArguments(click.Command):
    """Click drops "--", and with it the line between our words and the program's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        line = args.index("--") if "--" in args else len(args)
        ours, theirs = args[:line], args[line + 1 :]
        first = 0
        while first < len(ours) and ours[first].startswith("--"):
            first += 2 if ours[first] == "--trace" else 1
        # A program that is ready to run may have options named like ours.
        if first < len(ours) and (ours[first].endswith(".py") or _is_executable(ours[first])):
            ours, theirs = ours[: first + 1], ours[first + 1 :] + theirs
        elif line == len(args):
            ours, theirs = split_words(ours)
        remaining = super().parse_args(ctx, ours)
        ctx.params["program_arguments"] = theirs
        return remaining


@click.command(
    cls=_CommandWithProgramArguments,
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument(
    "words", nargs=-1, required=True, type=click.UNPROCESSED, metavar="FILE... [--] [ARGS]"
)
@click.option(
    "--trace",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a timeline for Perfetto to FILE, and show the time per kernel.",
)
@click.option(
    "--check",
    is_flag=True,
    help="Report bad memory accesses in kernels, and leaks. CHIP_CHECK=race adds races.",
)
def run(
    words: tuple[str, ...], program_arguments: list[str], trace: Path | None, check: bool
) -> None:
    """Build and run HIP or CUDA sources, or run an executable or a Python script for ROCm.

    hipcc's options, such as -D, -I and -l, may stand among the source files. The program's
    arguments follow; put -- before them if they look like files or options for hipcc.
    """
    paths.note_interpreter()
    if trace:
        if trace.is_file() and not _is_trace(trace):
            raise click.UsageError(f"--trace would overwrite {trace}, which is not a trace")
        os.environ["CHIP_TRACE"] = str(trace.absolute())
    if check and "race" not in os.environ.get("CHIP_CHECK", "").lower():
        os.environ["CHIP_CHECK"] = "memory"
    if words[0].endswith(".py"):
        command = [sys.executable, *words, *program_arguments]
        _become(sys.executable, command, rocm_layout.variables())
    if _is_executable(words[0]):
        program: Path | bytes = Path(words[0]).absolute()
        if not os.access(words[0], os.X_OK):  # the copy from another machine lost its mode
            program = Path(words[0]).read_bytes()
        _become(program, [*words, *program_arguments], rocm_layout.variables())
    try:
        name, program = _build(["-gline-tables-only", *words] if check else words)
    except CompileError as error:
        raise CompileError(explain_failure(str(error))) from None
    _become(program, [name, *program_arguments], {})


def _is_trace(path: Path) -> bool:
    """`--trace a.hip b.hip` must not cost the user a source file."""
    with open(path, "rb") as file:
        return path.suffix == ".json" or file.read(3) in (b"", b"[\n{")


def _is_executable(path: str) -> bool:
    if not os.path.isfile(path) or arguments.is_binary_input(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"\x7fELF"


def _is_cuda(words: Sequence[str]) -> bool:
    """HIP programs often keep the suffix .cu. They include hip/, perhaps through a header."""
    files = [Path(word) for word in words if arguments.language_of(word) and os.path.isfile(word)]
    if not any(file.suffix.lower() == ".cu" for file in files):
        return False
    directories = [Path(directory) for directory in search_directories(words)]
    for file in files:  # grows by the program's own headers
        for name in map(os.fsdecode, _INCLUDE.findall(file.read_bytes())):
            if name.startswith("hip/"):
                return False
            places = ((place / name).resolve() for place in (file.parent, *directories))
            files += [place for place in places if place.is_file() and place not in files]
    return True


def _build(given: Sequence[str]) -> tuple[str, Path | bytes]:
    """The program's name, and its place in the cache or, if it has none, its contents."""
    words = ["-O2", *arguments.expand_response_files(given)]
    is_cuda = _is_cuda(words)
    parsed = cucc.parse(words, cpp_language="hip") if is_cuda else arguments.parse(words)
    if parsed.action != "link" or parsed.output:
        raise click.UsageError("use hipcc to keep or inspect the compiler's output")
    files = [*(source.path for source in parsed.sources), *parsed.link_inputs]
    name = Path(files[0]).stem if files else "program"
    files += link.named_libraries([item for item in parsed.link_items if isinstance(item, str)])
    entry = CacheEntry("programs", [os.getcwd(), words, is_cuda, files], name)
    if hit := entry.load():
        return name, hit.path
    with tempfile.NamedTemporaryFile(suffix=".d") as linked:
        parsed.link_items += ["-Xlinker", f"--dependency-file={linked.name}"]
        with hipcc.building(parsed, cached_output="program") as tools:
            sys.stderr.write(tools.log())
            program = (tools.scratch / "program").read_bytes()
            files += dependencies.linked_files(Path(linked.name), besides=tools.scratch)
            read = {*files, *tools.headers_read()}
    return name, entry.store(program, None, read, words) or program


def _become(program: str | Path | bytes, command: list[str], variables: dict[str, str]) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec keeps that
        signal.signal(number, signal.SIG_DFL)
    sys.stderr.flush()
    environment = {**os.environ, **variables}
    if isinstance(program, bytes):
        with open(memory_file.create("program"), "wb") as image:
            image.write(program)
            image.flush()
            os.execve(image.fileno(), command, environment)
    os.execve(program, command, environment)
