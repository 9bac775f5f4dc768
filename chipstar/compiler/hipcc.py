"""The `hipcc` command."""

import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from chipstar.compiler import arguments, toolchain
from chipstar.compiler.build import build
from chipstar.compiler.errors import CompileError, CompilerError, ToolchainError
from chipstar.compiler.tools import Tools

USAGE = """\
usage: hipcc [OPTION...] FILE...

Compiles HIP (.hip, .cu, .cpp) and C, and links programs that run on OpenCL devices.
It takes clang's options, and:

  --genco            write a code object for hipModuleLoad
  -fgpu-rdc          let device code use functions and variables of other files
  --emit-static-lib  write a static library
  -v                 show the commands that are run
"""


def compile_and_link(words: Sequence[str]) -> str:
    """Carries out a hipcc command line and returns its warnings. Raises CompilerError."""
    parsed = arguments.parse(words)
    if shutil.which("g++") is None:
        raise ToolchainError("g++ is not installed: its C++ library and linker are needed")
    toolchain.prefix()
    with tempfile.TemporaryDirectory(prefix="hipcc-") as scratch:
        tools = Tools(Path(scratch), parsed.verbose)
        try:
            build(tools, parsed)
        except CompileError:
            raise CompileError(tools.log()) from None  # with what the other half said since
        return tools.log()


def _is_query(words: Sequence[str]) -> bool:
    return list(words) == ["-v"] or any(
        word == "--version" or word.startswith(("-dump", "-print-", "--print-")) for word in words
    )


def run(words: Sequence[str], name: str = "hipcc") -> int:
    """Like compile_and_link, but reports on stderr and returns the exit status."""
    try:
        if _is_query(words):
            clang = toolchain.tool(toolchain.CLANG)
            os.execv(clang, [clang, *words])
        colour = ["-fcolor-diagnostics"] if sys.stderr.isatty() else []
        sys.stderr.write(compile_and_link([*colour, *words]))
    except CompileError as error:
        sys.stderr.write(str(error))
    except (CompilerError, OSError) as error:
        print(f"{name}: error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    return 1


def main() -> int:
    words = sys.argv[1:]
    if "--help" in words or "-h" in words:
        print(USAGE, end="")
        return 0
    return run([*words, *shlex.split(os.environ.get("HIPCC_COMPILE_FLAGS_APPEND", ""))])


if __name__ == "__main__":
    sys.exit(main())
