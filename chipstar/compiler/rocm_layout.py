"""A directory that looks like a ROCm installation, for build systems and AMD's hip-python."""

import os
import shlex
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

from chipstar import cache_files, paths

ARCHITECTURE = "spirv64"


def _scripts() -> dict[str, str]:
    def module(command: str) -> str:
        return f'exec {shlex.quote(sys.executable)} -P -E -m chipstar.compiler.{command} "$@"'

    return {
        "bin/hipcc": module("hipcc"),
        "bin/hipconfig": module("hipconfig"),
        "bin/rocm_agent_enumerator": f"echo {ARCHITECTURE}",
        # CMake's HIP language refuses a compiler that is called hipcc.
        "llvm/bin/clang++": module("hipcc"),
        "llvm/bin/clang-cpp": module("hipcc -E -x c"),
    }


def _links() -> dict[str, Path]:
    libraries = {f"lib/{file.name}": file for file in sorted(paths.library_dir().glob("*.so*"))}
    return {"include": paths.include_dir(), "lib/cmake": paths.package_dir() / "cmake", **libraries}


def root() -> Path:
    """The directory for this installation and interpreter, made if need be."""
    try:
        return _root_in(paths.cache_dir())
    except OSError:
        return _root_in(cache_files.spare_directory())


def _root_in(parent: Path) -> Path:
    scripts, links = _scripts(), _links()
    directory = parent / f"rocm-{zlib.crc32(ascii([scripts, links]).encode()):08x}"
    if directory.exists():
        cache_files.check_own(directory.stat(), directory)
        return directory
    directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=directory.parent))
    for name in [*scripts, *links]:
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
    for name, command in scripts.items():
        (draft / name).write_bytes(os.fsencode(f"#!/bin/sh\n{command}\n"))
        (draft / name).chmod(0o755)
    for name, target in links.items():
        (draft / name).symlink_to(target)
    try:
        draft.rename(directory)
    except OSError:
        shutil.rmtree(draft)
        if not directory.exists():  # otherwise another process was quicker
            raise
    return directory
