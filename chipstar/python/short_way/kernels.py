"""Compiles source text, and launches its kernels with checked arguments."""

import os
import re
import struct
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import numpy.typing as npt

from chipstar.base.demangle import demangle, plain_name
from chipstar.base.settings import settings
from chipstar.calls.execution import modules
from chipstar.compiler import rtc
from chipstar.python.short_way.arguments import BAD_VALUE, Parameters
from chipstar.python.short_way.arrays import Array
from chipstar.python.short_way.lifetimes import Uncopyable, hip_errors, release_unused, release_with
from chipstar.python.short_way.scopes import Device, Stream, current
from chipstar.runtime import state
from chipstar.runtime.devices import identity
from chipstar.runtime.kernels import modules as runtime
from chipstar.runtime.kernels.launch import Launch
from chipstar.runtime.replay import LAUNCH_REQUEST, repeat_launch
from chipstar.toolchain.errors import UsageError

Extents = int | Sequence[int]

_REQUEST = struct.Struct(LAUNCH_REQUEST)  # function, stream, shared bytes, grid, block
_INTEGERS = (int, np.integer)


def _three(extents: Any) -> tuple[Any, ...]:
    if isinstance(extents, _INTEGERS):
        return extents, 1, 1
    given = tuple(extents)
    if not 1 <= len(given) <= 3:
        raise ValueError
    return (*given, 1, 1)[:3]


class Kernel:
    """Call it to launch. Get one from `Module.kernel`."""

    @hip_errors()
    def __init__(self, module: "Module", symbol: str) -> None:
        self.name = plain_name(symbol)
        self._module = module
        self._function = module._loaded.function(symbol)
        signature = module._compiled.signatures[symbol]
        self._parameters = Parameters(self.name, signature, self._function.info)
        self._pack = self._parameters.packer(self._function.handle)

    def __repr__(self) -> str:
        return f"<chipstar.Kernel {self.name}({self._parameters})>"

    def __call__(
        self,
        grid: Extents,
        block: Extents,
        args: Sequence[Any] = (),
        *,
        shared_bytes: int = 0,
        stream: Stream | None = None,
    ) -> None:
        """Launches `grid` blocks of `block` threads, in `stream` or else the current stream."""
        queue = current.stream if stream is None else stream.handle
        try:
            if type(grid) is int and type(block) is int:
                request = self._pack(queue, shared_bytes, grid, 1, 1, block, 1, 1, args)
            else:
                request = self._pack(queue, shared_bytes, *_three(grid), *_three(block), args)
        except BAD_VALUE:
            self._parameters.check(args)
            given = f"grid {grid!r}, block {block!r}, shared_bytes {shared_bytes!r}"
            raise ValueError(f"{self.name}: {given} is not a launch configuration") from None
        if not repeat_launch(request):
            self._launch(request)

    @hip_errors()
    def _launch(self, request: bytes) -> None:
        handle, queue, shared, gx, gy, gz, bx, by, bz = _REQUEST.unpack_from(request)
        stream, parameters = state.stream(queue), request[_REQUEST.size :]
        launch = Launch(
            self._function, stream.device, (gx, gy, gz), (bx, by, bz), shared, parameters
        )
        launch.repeat_as = handle
        launch.submit(stream)


class Module(Uncopyable):
    """Compiled device code. Get one from `chipstar.compile`."""

    def __init__(self, request: rtc.Request) -> None:
        self._request = request
        self._compiled = rtc.compile_source(request)
        self._instantiations: dict[str, Module] = {}
        if self._compiled.relocatable:
            raise UsageError("chipstar.compile cannot link relocatable code: use chipstar.hiprtc")

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return self._compiled.log

    @cached_property
    @hip_errors()
    def _loaded(self) -> runtime.Module:
        release_unused()
        loaded = modules.load_module(self._compiled.code)
        release_with(self, partial(modules.hipModuleUnload, runtime.modules.add(loaded)))
        return loaded

    def _find(self, name: str, symbols: Iterable[str]) -> str | None:
        wanted = name.replace(" ", "")
        lowered = self._compiled.lowered_names.get(name, name)
        found = [s for s in symbols if s == lowered or plain_name(s).replace(" ", "") == wanted]
        if len(found) > 1:
            choices = "; ".join(f"{symbol} for {demangle(symbol)}" for symbol in found)
            raise LookupError(f"{name} is overloaded. Use its symbol: {choices}")
        return found[0] if found else None

    def kernel(self, name: str) -> Kernel:
        """The kernel of that C++ name or symbol. A template is instantiated if need be."""
        if symbol := self._find(name, self._compiled.signatures):
            return Kernel(self, symbol)
        if not re.search(r"<.*>", name):
            known = ", ".join(map(plain_name, self._compiled.signatures)) or "none"
            raise LookupError(f"the module has no kernel {name}. It has: {known}")
        if name not in self._instantiations:
            self._instantiations[name] = self._instantiate(name)
        return self._instantiations[name].kernel(name)

    def _instantiate(self, name: str) -> "Module":
        """A second module. It would have variables of its own, which the user does not expect."""
        module = Module(replace(self._request, name_expressions=(name,)))
        if module._compiled.has_state:
            raise LookupError(
                f"{name} would not share the module's variables: "
                f"name it in chipstar.compile(..., kernels=[{name!r}])"
            )
        if module._compiled.lowered_names[name] not in module._compiled.signatures:
            raise LookupError(f"{name} is not a kernel")
        return module

    @hip_errors()
    def variable(self, name: str, dtype: npt.DTypeLike) -> Array:
        """A __device__, __constant__ or __managed__ variable, as a flat array of `dtype`."""
        symbol = self._find(name, self._loaded.info.variables)
        if symbol is None:
            raise LookupError(f"the module has no variable {name}")
        address, size = self._loaded.variable(state.current_device(), symbol)
        count, spare = divmod(size, np.dtype(dtype).itemsize)
        if spare:
            raise TypeError(f"the {size} bytes of {name} are not whole items of {np.dtype(dtype)}")
        return Array(address, (count,), np.dtype(dtype), Device(), base=self)


def compile(
    source: str | bytes,
    *,
    options: Sequence[str] = (),
    headers: Mapping[str, str] | None = None,
    kernels: Sequence[str] = (),
    name: str = "source",
) -> Module:
    """Compiles HIP device code, or raises CompileError with the log. No device is opened.

    `options` are hipcc's, `headers` maps include names to their text, `kernels` are templates to
    instantiate now, and `name` is the file name that diagnostics show.
    """
    if isinstance(options, str) or isinstance(kernels, str):
        raise TypeError("options and kernels must be sequences of strings")
    included = dict(headers or {})
    with hip_errors():
        if settings().check != "none":
            options = ["-g", *options]  # for the source lines of reports
        architecture = identity.current()
    request = rtc.Request(
        os.fsdecode(source), name, included, tuple(options), tuple(kernels), True, architecture
    )
    module = Module(request)
    if module.log:
        warnings.warn(module.log, stacklevel=2)
    return module
