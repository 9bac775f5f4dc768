"""The files that CHIP_DUMP_SPIRV and CHIP_DUMP_PROCESSED_SPIRV ask for."""

import ctypes
import os
import re
import sys
from pathlib import Path

from chipstar import log
from chipstar.abi.library import libc
from chipstar.spirv.errors import SpirvError, StageError


def _safe(name: str) -> str:
    """Names come from user code, and must stay a short part of one file name."""
    return re.sub(r"[^\w.+-]", "_", name, flags=re.ASCII)[:80]


def _program_name() -> str:
    if getattr(sys, "chipstar_embedded", False):
        name = ctypes.c_char_p.in_dll(libc, "program_invocation_short_name").value
        return os.fsdecode(name or b"program")
    return Path(sys.argv[0]).stem.lstrip("-") or "python"


def _write(path: Path, data: bytes) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        log.error(f"cannot dump to {path}: {error.strerror}")
        return False
    return True


def announce(module_digest: str, suffix: str, data: bytes, what: str) -> None:
    """Writes a file into the working directory, and says so."""
    path = Path(f"hip-spirv-{_safe(_program_name())}-{module_digest[:16]}{suffix}")
    if _write(path, data):
        log.say(f"dumped {what} to {path}")


def source(module_digest: str, kernel: str, key: str, code: bytes) -> None:
    announce(module_digest, f"-{_safe(kernel)}-{key[:8]}.cl", code, f"the OpenCL C of {kernel}")


def failed_stage(module_digest: str, error: StageError) -> None:
    suffix = f"-before-{_safe(error.stage)}.spv"
    announce(module_digest, suffix, error.stage_input, f"the input of stage '{error.stage}'")


class Stages:
    """One kernel's folder under CHIP_DUMP_PROCESSED_SPIRV."""

    def __init__(self, root: Path, kernel: str, key: str) -> None:
        self._folder = root / f"{_safe(kernel)}-{key[:8]}"
        self._count = 0

    def add(self, stage: str, binary: bytes) -> None:
        from chipstar.spirv.text import disassemble

        stem = f"{self._count:02}-{_safe(stage)}"
        self._count += 1
        self.add_file(f"{stem}.spv", binary)
        try:
            text = disassemble(binary)
        except SpirvError as error:
            text = f"; {error}\n"
        self.add_file(f"{stem}.spvasm", text.encode(errors="backslashreplace"))

    def add_file(self, name: str, data: bytes) -> None:
        _write(self._folder / name, data)
