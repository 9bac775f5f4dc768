"""The program's side: starts servers as they are needed, and asks them for binaries."""

import marshal
import os
import socket
import sys
import weakref
from contextlib import suppress
from functools import cache
from pathlib import Path

from chipstar.backends.errors import BuildError
from chipstar.backends.interface import Built
from chipstar.base import detached, memory_file

_START = (
    "import sys; sys.path.append(sys.argv[1]); from pocl.server import main; main(*sys.argv[2:])"
)
# What the server is written for. Any other PoCL builds by itself.
_PINNED = (
    "lib/libpocl.so.2.15.0",
    "lib/libLLVM.so.19.1",
    "lib/libOpenCL.so.1",
    "bin/llvm-spirv-19",
    "share/pocl/kernel-x86_64-conda-linux-gnu-generic.bc",
)
_CRASHED = "ended by signal"


class _Connection:
    def __init__(self, toolchain: Path, device: str) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(None)
        self._identity = os.fstat(self._socket.fileno())
        self._messages = memory_file.create("chipstar-build")
        with theirs:
            command = [sys.executable, "-IS", "-c", _START, str(Path(__file__).parents[1])]
            detached.start([*command, str(toolchain), device], theirs.fileno(), self._messages)
        self._heard = 0
        weakref.finalize(self, self._socket.detach)  # or Python warns of it at exit

    def is_ours(self) -> bool:
        """A program may close all descriptors, and get their numbers again for its own files."""
        with suppress(OSError):
            return os.path.samestat(os.fstat(self._socket.fileno()), self._identity)
        return False

    def ask(self, code: bytes, options: str) -> Built | None:
        """None if the server has ended quietly."""
        try:
            self._socket.sendall(marshal.dumps((code, options)), socket.MSG_NOSIGNAL)
            with self._socket.makefile("rb") as answers:
                return Built(*marshal.load(answers))
        except (OSError, EOFError):
            if _CRASHED in (messages := self.messages()):
                raise BuildError("its compiler crashed", messages) from None
            return None

    def messages(self) -> str:
        """What the server and its tools have printed since the last call."""
        text = os.pread(self._messages, os.fstat(self._messages).st_size, self._heard)
        self._heard += len(text)
        return text.decode(errors="replace").strip()

    def close(self) -> None:
        if self.is_ours():
            with suppress(OSError):  # closing is not enough if a forked child has it open too
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            os.close(self._messages)
        else:
            self._socket.detach()


class Servers:
    """Each thread that builds gets one to itself."""

    def __init__(self, toolchain: Path, device: str) -> None:
        self._arguments = toolchain, device
        self._idle: list[_Connection] = []

    def __reduce__(self) -> tuple[type["Servers"], tuple[Path, str]]:
        return Servers, self._arguments

    def prepare(self) -> None:
        if not self._idle:
            with suppress(OSError):
                self._idle.append(_Connection(*self._arguments))

    def build(self, code: bytes, options: str) -> Built | None:
        """None if no server can run, as without a temporary directory. Raises BuildError."""
        while True:
            try:
                connection, fresh = self._take()
            except OSError:
                return None
            built = None
            try:
                built = connection.ask(code, options) if connection.is_ours() else None
            finally:
                if not built:
                    connection.close()
            if built:
                log = "\n".join(filter(None, (built.log, connection.messages())))
                self._idle.append(connection)
                if not built.binary:
                    raise BuildError("clBuildProgram failed: BUILD_PROGRAM_FAILURE", log)
                return built._replace(log=log)
            if fresh:
                return None

    def _take(self) -> tuple[_Connection, bool]:
        with suppress(IndexError):
            return self._idle.pop(), False
        return _Connection(*self._arguments), True


@cache
def servers_for(library: str, device: str) -> Servers | None:
    """Given the file that a PoCL was loaded from, and the name of its device."""
    toolchain = Path(library).resolve().parents[1]
    is_pinned = all((toolchain / name).exists() for name in _PINNED)
    return Servers(toolchain, device.strip()) if is_pinned else None
