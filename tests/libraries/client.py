"""Calls the libraries through their C entry points, as a program does.

A test that is marked `@on_engines` or `@on_device` runs in another process, which has the
configuration's variables. That process serves many tests, so that each kernel is built once.
"""

import ctypes
import functools
import gc
import inspect
import os
import runpy
import traceback

import numpy as np
import pytest
from configurations import DEFAULT, ON_GPU

from chipstar.abi import description, libraries
from chipstar.base import paths

ENGINES = ["gpu"] if ON_GPU else ["host", "kernels"]


class _Complex(ctypes.Structure):
    @classmethod
    def from_param(cls, value):
        return cls(value.real, value.imag)


class _Word(ctypes.c_uint64):
    """Takes a Buffer, a NumPy array on the host, a ctypes reference, a number or None."""

    @classmethod
    def from_param(cls, value):
        if isinstance(value, np.ndarray):
            value = value.ctypes.data
        return ctypes.c_void_p.from_param(getattr(value, "address", value))


_C_TYPES = {
    **{code: np.ctypeslib.as_ctypes_type(code) for code in "bBhHiIqfd"},
    "Q": _Word,
    "F": type("F", (_Complex,), {"_fields_": [("x", ctypes.c_float), ("y", ctypes.c_float)]}),
    "D": type("D", (_Complex,), {"_fields_": [("x", ctypes.c_double), ("y", ctypes.c_double)]}),
}


class StatusError(Exception):
    def __init__(self, name, status):
        super().__init__(name, status)
        self.status = status


class Library:
    """`library.call(inputs)` gives the call's `out` values, or raises StatusError."""

    def __init__(self, name):
        self._file = ctypes.CDLL(str(paths.library_dir() / f"lib{name}.so"))
        self._find = description.find_call if name == "amdhip64" else libraries.read(name).call
        self._codes = libraries.PASSING if name == "amdhip64" else libraries.read(name).passing

    def _type(self, name):
        if name == "const char*":
            return ctypes.c_char_p
        if name == "half":
            return ctypes.c_uint16
        return _C_TYPES[self._codes.get(name, "Q")]

    def __getattr__(self, name):
        call, function = self._find(name), self._file[name]
        function.argtypes = [self._type(p.type) for p in call.parameters]
        if not call.returns_status:
            function.restype = None if call.result == "void" else self._type(call.result)
            return function

        def checked(*inputs):
            assert len(inputs) == len(call.inputs), f"{name} takes {len(call.inputs)} inputs"
            outputs = [self._type(p.type[:-1])() for p in call.outputs]
            given, made = iter(inputs), map(ctypes.byref, outputs)
            if status := function(*(next(made if p.output else given) for p in call.parameters)):
                raise StatusError(name, status)
            values = tuple(output.value for output in outputs)
            return values[0] if len(values) == 1 else values

        return checked


load = functools.cache(Library)


def hip():
    return load("amdhip64")


def status_of(function, *inputs):
    try:
        function(*inputs)
    except StatusError as error:
        return error.status
    return 0


class Buffer:
    """A copy of a C- or Fortran-contiguous array in device memory."""

    def __init__(self, array):
        self._like = np.array(array, order="K")
        self.address = hip().hipMalloc(max(self._like.nbytes, 1))
        hip().hipMemcpyHtoD(self.address, self._like, self._like.nbytes)

    def get(self):
        array = np.empty_like(self._like)
        hip().hipMemcpyDtoH(array, self.address, array.nbytes)
        return array

    def __del__(self):
        hip().hipFree(self.address)


_tests_of = functools.cache(runpy.run_path)


def serve(connection, variables):
    """A worker: runs tests, and answers each with its failure or None."""
    os.environ.update(variables)
    # A Buffer that is freed at a chance moment would take the failure that a test waits for.
    gc.disable()
    while True:
        gc.collect(0)
        file, name, arguments = connection.recv()
        try:
            _tests_of(file)[name].body(**arguments)
            connection.send(None)
        except (Exception, pytest.fail.Exception):
            connection.send(traceback.format_exc())


def _in_worker(settings):
    def decorate(body):
        def test(workers, setting, **arguments):
            workers(*setting).apply(inspect.getfile(body), body.__name__, arguments)

        added = [
            inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY) for n in ("workers", "setting")
        ]
        own = inspect.signature(body).parameters.values()
        test.__signature__ = inspect.Signature([*own, *added])
        test.__doc__, test.body = body.__doc__, body
        test.pytestmark = list(getattr(body, "pytestmark", []))
        ids = ["-".join(dict.fromkeys(setting)) for setting in settings]
        return pytest.mark.parametrize("setting", settings, ids=ids)(test)

    return decorate


def on_device(*configurations, engines=ENGINES):
    """Runs the test under each of these configurations and engines."""
    chosen = ["gpu"] if ON_GPU else configurations
    return _in_worker(
        [(name, engine) for name in chosen for engine in (ENGINES if ON_GPU else engines)]
    )


on_engines = on_device(DEFAULT)
