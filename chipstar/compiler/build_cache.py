"""Keeps compiler outputs for as long as every file that went into them is unchanged.

An entry is a directory holding the output and a manifest. The manifest has the digest of each
file that was read, and the places where a new header would hide one of them. Whatever is wrong
with an entry or the disk, the answer is a miss.
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from chipstar import paths
from chipstar.compiler import toolchain

FORMAT = 1
MAX_BYTES = 256 << 20
_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_SEARCH_OPTION = re.compile(r"(?:-I|-isystem|-iquote|-idirafter)(.*)")
_TIME_MACROS = re.compile(rb"__(?:DATE|TIME|TIMESTAMP)__")
_PROBED_HEADER = re.compile(rb'__has_include(?:_next)?\s*\(\s*[<"]([^>"\n]+)')


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_private(section: Path) -> bool:
    """Entries hold code that runs."""
    status = section.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022


def _compiler_identity() -> list[object]:
    files = sorted(Path(__file__).parent.glob("*.py"))
    stamps = [(str(file), file.stat().st_mtime_ns) for file in files]
    return [FORMAT, stamps, str(toolchain.prefix()), *map(os.environ.get, _SEARCH_VARIABLES)]


def _search_directories(flags: Sequence[str]) -> list[str]:
    directories = [
        option[1] or following
        for flag, following in pairwise([*flags, ""])
        if (option := _SEARCH_OPTION.fullmatch(flag))
    ]
    for variable in _SEARCH_VARIABLES:
        directories += filter(None, os.environ.get(variable, "").split(os.pathsep))
    return directories


@dataclass(frozen=True)
class Hit:
    path: Path
    output: bytes
    details: Any


class CacheEntry:
    """Make it before compiling. `request` is JSON data: all that matters apart from files."""

    def __init__(self, section: str, request: object, output_name: str = "output") -> None:
        key = _digest(json.dumps([_compiler_identity(), request]).encode())[:32]
        self._directory = paths.cache_dir() / section / key
        self._output = self._directory / "files" / output_name
        self._manifest = self._directory / "manifest.json"
        self._started = time.time_ns()

    def load(self) -> Hit | None:
        try:
            if not _is_private(self._directory.parent):
                return None
            checksum, _, text = self._manifest.read_bytes().partition(b"\n")
            if checksum.decode() != _digest(text):
                return None
            manifest = json.loads(text)
            output = self._output.read_bytes()
            inputs = manifest["inputs"].items()
            if (
                _digest(output) != manifest["output"]
                or any(_digest(Path(file).read_bytes()) != digest for file, digest in inputs)
                or any(map(os.path.exists, manifest["absent"]))
            ):
                return None
        except (OSError, ValueError):
            return None
        with suppress(OSError):
            os.utime(self._directory)
        return Hit(self._output, output, manifest["details"])

    def store(
        self,
        output: bytes,
        details: object,
        files: Iterable[str],
        flags: Sequence[str],
        texts: Iterable[bytes] = (),
    ) -> Path | None:
        """Returns where the output now is. `texts` are the sources that were not in files."""
        try:
            contents = {file: Path(file).read_bytes() for file in files}
            if any(os.stat(file).st_ctime_ns > self._started for file in contents):
                return None  # edited while it was compiled
            system = ("/usr/", str(toolchain.prefix()), str(paths.include_dir()))
            own = {file: text for file, text in contents.items() if not file.startswith(system)}
            own_texts = [*texts, *own.values()]
            if any(map(_TIME_MACROS.search, own_texts)):
                return None
            directories = {*_search_directories(flags), *map(os.path.dirname, own)}
            names = {os.path.join(*Path(file).parts[-n:]) for file in contents for n in (1, 2, 3)}
            names |= {
                os.fsdecode(name) for text in own_texts for name in _PROBED_HEADER.findall(text)
            }
            places = {os.path.join(directory, name) for directory in directories for name in names}
            present = set(filter(os.path.exists, places))
            contents |= {file: Path(file).read_bytes() for file in present if os.path.isfile(file)}
            manifest = {
                "output": _digest(output),
                "details": details,
                "inputs": {file: _digest(text) for file, text in contents.items()},
                "absent": sorted({_first_missing(place) for place in places - present}),
            }
            text = json.dumps(manifest).encode()
            paths.cache_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._directory.parent.mkdir(mode=0o700, exist_ok=True)
            if not _is_private(self._directory.parent):
                return None
            self._output.parent.mkdir(parents=True, exist_ok=True)
            _replace(self._output, output, 0o700)
            _replace(self._manifest, _digest(text).encode() + b"\n" + text, 0o600)
            _trim(self._directory)
        except OSError:
            return None
        return self._output


def _first_missing(path: str) -> str:
    """One missing directory stands for everything that could be in it."""
    while (parent := os.path.dirname(path)) and not os.path.exists(parent):
        path = parent
    return path


def _replace(path: Path, data: bytes, mode: int) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(data)
        os.replace(draft, path)
    except OSError:
        os.unlink(draft)
        raise


def _trim(newest: Path) -> None:
    """Now and then, drops the least recently used entries of a section that is too large."""
    if not newest.name.startswith("0"):
        return
    total = 0
    for entry in sorted(newest.parent.iterdir(), key=os.path.getmtime, reverse=True):
        total += sum(file.stat().st_size for file in entry.rglob("*"))
        if total > MAX_BYTES and entry != newest:
            shutil.rmtree(entry, ignore_errors=True)
