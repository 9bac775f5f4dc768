"""pyopencl, and the OpenCL functions that it does not wrap or that must take plain addresses.

Those come from the ICD loader that pyopencl loaded, because its wheel bundles its own.
"""

import ctypes
import itertools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from chipstar.abi.library import libc
from chipstar.backends.errors import BackendError, OutOfMemoryError, OutOfResourcesError

_CODES = {"p": ctypes.c_uint64, "i": ctypes.c_int32, "u": ctypes.c_uint32, "*": ctypes.c_void_p}
_ICD2_TAG = int.from_bytes(b"OPENCL31", "big")
_OUT_OF_MEMORY = (-4, -6, -61)
_OUT_OF_RESOURCES = (-5, -54, -55)


def _variable_names() -> set[bytes]:
    """From C's list: os.environ does not see what a driver adds."""
    entries = ctypes.POINTER(ctypes.c_char_p).in_dll(libc, "environ")
    names: set[bytes] = set()
    for index in itertools.count():
        if not (entries and entries[index]):
            break
        names.add(entries[index].partition(b"=")[0])
    return names


@contextmanager
def environment_kept(**temporary: str) -> Iterator[None]:
    """Sets variables for a while: the program must find its environment as it left it."""
    names = _variable_names()
    before = {name: os.environ[name] for name in temporary if name in os.environ}
    os.environ.update(temporary)
    try:
        yield
    finally:
        for added in _variable_names() - names:
            os.environb.pop(added, None)
            os.unsetenv(added)
        os.environ.update(before)


def _import_pyopencl() -> Any:
    # numpy comes with it. Inside a C++ program its BLAS is never used, and needs no threads.
    embedded = getattr(sys, "chipstar_embedded", False)
    with environment_kept(OPENBLAS_NUM_THREADS="1") if embedded else nullcontext():
        import pyopencl
    return pyopencl


cl = _import_pyopencl()
_loader = ctypes.CDLL(cl._cl.__file__)


def prototype(signature: str) -> Any:
    """The result's code, then the parameters': p address or size, * buffer, i int, u unsigned."""
    return ctypes.CFUNCTYPE(*(_CODES[code] for code in signature))


def core(name: str, signature: str) -> Any:
    return prototype(signature)((name, _loader))


def extension(platform: Any, name: str, signature: str) -> Any:
    find = core("clGetExtensionFunctionAddressForPlatform", "pp*")
    address = find(platform.int_ptr, name.encode())
    if not address:
        raise BackendError(f"the driver lists an extension, but lacks its function {name}")
    return prototype(signature)(address)


def address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def check(status: int, action: str) -> None:
    if not status:
        return
    message = f"the driver could not {action}: {cl.status_code.to_string(status, 'error %d')}"
    if status in _OUT_OF_MEMORY:
        raise OutOfMemoryError(message)
    raise (OutOfResourcesError if status in _OUT_OF_RESOURCES else BackendError)(message)


def device_info(device: Any, name: int) -> bytes:
    """A device property that pyopencl may not know; empty if the driver does not either."""
    value, size = ctypes.create_string_buffer(1024), ctypes.c_size_t()
    query = core("clGetDeviceInfo", "ipup**")
    failed = query(device.int_ptr, name, len(value), value, ctypes.byref(size))
    return b"" if failed else value.raw[: size.value]


def driver_library(platform: Any) -> str:
    """The file that holds the platform's table of functions."""
    described = (ctypes.c_char_p * 4)()  # Dl_info, which starts with the file's name
    libc.dladdr(ctypes.c_void_p.from_address(platform.int_ptr), described)
    return os.fsdecode(described[0] or b"?")


def provoke_signal_handlers(platform: Any) -> None:
    """Makes the driver's LLVM, if any, install its handlers now, when they can be undone.

    LLVM does so once in a process, and otherwise on a driver's thread at some launch.
    """
    with suppress(OSError, AttributeError):
        ctypes.CDLL(driver_library(platform), os.RTLD_NOLOAD).LLVMEnablePrettyStackTrace()


def platforms_of(library: str) -> list[Any]:
    """The platforms of a driver that is not registered with the ICD loader."""
    find = prototype("p*")(("clGetExtensionFunctionAddress", ctypes.CDLL(library)))
    list_platforms = prototype("iu**")(find(b"clIcdGetPlatformIDsKHR"))
    handles, count = (ctypes.c_uint64 * 8)(), ctypes.c_uint32()
    check(list_platforms(len(handles), handles, ctypes.byref(count)), "list its platforms")
    platforms = handles[: count.value]
    for platform in platforms:
        table = ctypes.c_uint64.from_address(platform).value
        # Under cl_khr_icd 2.0, loaders call through a table that they gave the driver when they
        # registered it. The driver's own table serves as well.
        if ctypes.c_uint64.from_address(table).value == _ICD2_TAG:
            prototype("ipp")(find(b"clIcdSetPlatformDispatchDataKHR"))(platform, table)
    return [cl.Platform.from_int_ptr(platform) for platform in platforms]
