"""The command line of a benchmark that times one HIP program."""

import argparse
import os
import tempfile
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from chipstar import paths
from chipstar.compiler import hipcc


def environment(**more: str) -> dict[str, str]:
    """Finds the library even for a program that was linked on another machine."""
    search = [str(paths.library_dir()), os.environ.get("LD_LIBRARY_PATH")]
    return os.environ | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, search))} | more


def intel_runtime() -> dict[str, str]:
    """The variables that choose Intel's CPU runtime, which the `test` extra installs."""
    files = metadata.files("intel-opencl-rt") or []
    library = next(file.locate() for file in files if file.name == "libintelocl.so")
    return {"OCL_ICD_VENDORS": str(Path(library).resolve())}


def main(source: Path, measure: Callable[[str], None]) -> None:
    parser = argparse.ArgumentParser(description=f"Builds {source.name}, then measures.")
    parser.add_argument("--build", metavar="PROGRAM", help="only build")
    parser.add_argument("--run", metavar="PROGRAM", help="only measure; needs no compiler")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        program = os.path.abspath(options.build or options.run or f"{scratch}/{source.stem}")
        if not options.run:
            hipcc.compile_and_link(["-O2", "-std=c++17", str(source), "-ldl", "-o", program])
        if not options.build:
            measure(program)
