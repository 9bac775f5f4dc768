"""Run unmodified HIP programs on OpenCL devices.

`chipstar.hip` and `chipstar.hiprtc` follow AMD's hip-python. The names here are the short way:

    module = chipstar.compile(source)
    x = chipstar.asarray(np.arange(n, dtype="f4"))
    module.kernel("scale<float>")(grid, block, (x, 2.0, n))
    x.get()
"""

# Every program and command imports this file, so it imports nothing until a name is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from chipstar.compiler.errors import CompileError
    from chipstar.python.arrays import Array, asarray, empty, zeros
    from chipstar.python.kernels import Kernel, Module, compile
    from chipstar.python.scopes import Device, Event, Stream, synchronize
    from chipstar.runtime.errors import HipError

__all__ = [
    "Array",
    "CompileError",
    "Device",
    "Event",
    "HipError",
    "Kernel",
    "Module",
    "Stream",
    "asarray",
    "compile",
    "empty",
    "synchronize",
    "zeros",
]


def __getattr__(name: str) -> object:
    if name in __all__:
        from chipstar.compiler import errors as compiler_errors
        from chipstar.python import arrays, kernels, scopes
        from chipstar.runtime import errors

        for home in (compiler_errors, errors, scopes, arrays, kernels):
            if hasattr(home, name):
                return globals().setdefault(name, getattr(home, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
