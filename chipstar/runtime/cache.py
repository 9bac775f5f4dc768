"""The disk cache of analysed modules and built kernels.

An entry is a header (magic, format version, length of the fields, digest), JSON fields, then bytes.
The digest covers the entry's key too. Whatever is wrong with an entry or with the directory, the
result is a miss: never a wrong kernel, and never an error.
"""

import fcntl
import hashlib
import json
import os
import re
import stat
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import chipstar.spirv
from chipstar import log
from chipstar.settings import settings

MAX_BYTES = 512 << 20
_MAGIC = b"CHIPCACH"
_VERSION = 2
_HEADER = struct.Struct("<8sII32s")


class Entry(NamedTuple):
    fields: dict[str, Any]
    data: bytes = b""


def digest(*parts: bytes | str) -> str:
    state = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()


@cache
def pipeline_version() -> str:
    """Changes with any of the pipeline's files, so that no release sees another's results."""
    contents = []
    for folder, inner, names in os.walk(chipstar.spirv.__path__[0]):
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                contents.append(file.read())
    return digest(*contents)


@cache
def _directory() -> Path | None:
    """Entries hold code that runs, so a directory that others can write to is not used."""
    directory = settings().module_cache
    if directory is None:
        return None
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = directory.stat()
    except OSError as error:
        log.warn(f"kernels are not cached: {error}")
        return None
    if status.st_uid != os.geteuid() or status.st_mode & stat.S_IWOTH:
        log.warn(f"kernels are not cached: other users can write to {directory}")
        return None
    return directory


def is_on() -> bool:
    return _directory() is not None


def _header(key: str, fields: bytes, data: bytes) -> bytes:
    return _HEADER.pack(_MAGIC, _VERSION, len(fields), bytes.fromhex(digest(key, fields, data)))


def encode(key: str, entry: Entry) -> bytes:
    fields = json.dumps(entry.fields).encode()
    return _header(key, fields, entry.data) + fields + entry.data


def decode(key: str, stored: bytes) -> Entry | None:
    """Nothing is parsed before the digest has shown it to be what was written."""
    if len(stored) < _HEADER.size:
        return None
    end = _HEADER.size + _HEADER.unpack_from(stored)[2]
    fields, data = stored[_HEADER.size : end], stored[end:]
    if not stored.startswith(_header(key, fields, data)):
        return None
    return Entry(json.loads(fields), data)


def load(key: str) -> Entry | None:
    if (directory := _directory()) is None:
        return None
    try:
        return decode(key, (directory / key).read_bytes())
    except OSError:
        return None


def trim(directory: Path, max_bytes: int) -> None:
    """Drops the least recently used entries. The directory may hold other files too."""
    found = []
    for path in directory.iterdir():
        if re.fullmatch(r"[0-9a-f]{64}(\..*\.part)?", path.name):
            with suppress(FileNotFoundError):
                status = path.stat()
                found.append((max(status.st_atime, status.st_mtime), status.st_size, path))
    for _, size, path in sorted(found, reverse=True):
        max_bytes -= size
        if max_bytes < 0:
            path.unlink(missing_ok=True)


def store(key: str, entry: Entry) -> None:
    if (directory := _directory()) is None:
        return
    draft = directory / f"{key}.{os.getpid()}.{threading.get_ident()}.part"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(encode(key, entry))
        draft.replace(directory / key)
        if key.startswith("0"):  # now and then
            trim(directory, MAX_BYTES)
    except OSError as error:
        log.warn(f"a kernel was not cached: {error}")
        with suppress(OSError):
            draft.unlink()


@contextmanager
def making(key: str) -> Iterator[None]:
    """Makes other processes that want the same entry wait, so that it is made once."""
    directory = _directory()
    descriptor = None
    if directory:
        with suppress(OSError):
            descriptor = os.open(directory / f"{key}.lock", os.O_WRONLY | os.O_CREAT, 0o600)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if directory and descriptor is not None:
            with suppress(OSError):
                (directory / f"{key}.lock").unlink()
            os.close(descriptor)


def get(key: str, make: Callable[[], Entry]) -> Entry:
    if entry := load(key):
        return entry
    with making(key):
        entry = load(key)
        if entry is None:
            entry = make()
            store(key, entry)
    return entry
