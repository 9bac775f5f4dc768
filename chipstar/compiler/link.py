"""Links objects into executables and libraries, relocatable device code included."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from chipstar import paths
from chipstar.compiler import code_object, device, host, toolchain
from chipstar.compiler.errors import CompileError
from chipstar.compiler.tools import Argument, Tools


def _values(items: Sequence[str], option: str) -> list[str]:
    """The values of "-Lx" and of "-L", "x"."""
    pairs = pairwise([*items, ""])
    return [item[2:] or after for item, after in pairs if item.startswith(option)]


def named_libraries(items: Sequence[str]) -> Iterator[str]:
    """The files that the -l options pick from the -L directories."""
    directories = _values(items, "-L")
    for name in _values(items, "-l"):
        files = [name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"]
        candidates = (os.path.join(directory, file) for directory in directories for file in files)
        yield from list(filter(os.path.exists, candidates))[:1]


def _relocatable_code(files: Sequence[str]) -> list[bytes]:
    modules: list[bytes] = []
    for file in files:
        with open(file, "rb") as stream:
            header = stream.read(18)
            is_object = header.startswith(b"\x7fELF") and header[16:] == b"\x01\x00"
            if is_object or header.startswith(b"!<arch>"):
                modules += code_object.find_all(stream.read(), code_object.Kind.BITCODE)
    return list(dict.fromkeys(modules))  # a library may be named twice


def runtime_flags() -> list[Argument]:
    """What links a program to this installation's HIP libraries."""
    paths.note_interpreter()
    library = paths.library_dir()
    return [
        f"-L{library}",
        *("-Xlinker", "--enable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", library),
        *("-Wl,--push-state,--as-needed", "-lamdhip64", "-lhiprtc", "-Wl,--pop-state"),
    ]


def link(
    tools: Tools, items: Sequence[str], inputs: Sequence[str], flags: Sequence[str], output: str
) -> None:
    """`items` is the linker's command line, and `inputs` the files named on it."""
    extra: list[Argument] = []
    if "-r" not in items:
        if modules := _relocatable_code([*inputs, *named_libraries(items)]):
            extra.append(host.linked_code_object(tools, device.link_program(tools, modules)))
        extra += runtime_flags()
    if tools.verbose:
        extra.append("-v")
    if "-fopenmp" in flags:
        extra += ["-Xlinker", "-rpath", "-Xlinker", toolchain.prefix() / "lib"]
    try:
        tools.clang(*flags, *items, *extra, "-o", output)
    except CompileError as error:
        if host.LINKED_SYMBOL in str(error):
            note = "note: name libraries built with -fgpu-rdc by path, or give their -L\n"
            raise tools.failure(note) from None
        raise


def archive(tools: Tools, objects: Sequence[str], output: str) -> None:
    Path(output).unlink(missing_ok=True)
    result = subprocess.run(["ar", "rcsD", output, *objects], stderr=subprocess.PIPE, text=True)
    if result.returncode:
        raise tools.failure(result.stderr)
