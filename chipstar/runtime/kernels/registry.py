"""The kernels and variables that a program's own device code registered with the C library."""

import ctypes
import threading

from chipstar.abi.enums import hipError_t
from chipstar.base import code_object, log
from chipstar.native.interface import (
    Symbol,
    chipstar_find_kernel,
    chipstar_find_symbol,
    chipstar_next_code,
)
from chipstar.runtime.core.errors import HipError, as_hip_error
from chipstar.runtime.devices.device import Device, opened
from chipstar.runtime.kernels.modules import Function, Module, functions
from chipstar.runtime.memory import address_map
from chipstar.runtime.memory.address_map import Allocation
from chipstar.runtime.memory.allocations import allocate_managed_variable
from chipstar.runtime.streams.stream import streams_of

_lock = threading.RLock()
_modules: dict[int, Module] = {}  # by the address of the code object
_kernels: dict[int, Function] = {}  # by the program's handle
_managed: dict[int, Allocation] = {}  # by the address that host code sees


def code_at(address: int) -> memoryview:
    """The code object in the program's memory at that address. It is no copy."""
    size = code_object.total_size(ctypes.string_at(address, code_object.HEADER_BYTES))
    address_map.check_mapped(address, size)
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B").toreadonly()


def _module(code: int) -> Module:
    with _lock:
        if code not in _modules:
            _modules[code] = Module(code_at(code))
        return _modules[code]


def _symbol(host: int, kernel: bool) -> tuple[Module, str] | None:
    found = Symbol()
    if not chipstar_find_symbol(host, found) or bool(found.is_kernel) != kernel:
        return None
    return _module(found.code), found.name.decode()


def known_kernel(host: int) -> Function | None:
    """Like `kernel`, if that would have nothing to load."""
    return _kernels.get(host) or functions.find(host)


def kernel(host: int) -> Function:
    """The kernel that a program names by its function, or by a hipFunction_t."""
    if function := known_kernel(host):
        return function
    if (symbol := _symbol(host, kernel=True)) is None:
        raise HipError(
            hipError_t.hipErrorInvalidDeviceFunction, f"{host:#x} is not a __global__ function"
        )
    return _kernels.setdefault(host, symbol[0].function(symbol[1]))


def module_with(name: str) -> Module | None:
    """One that has registered a kernel of that name."""
    host = chipstar_find_kernel(name.encode())
    return kernel(host).module if host else None


def name_for(function: Function) -> int:
    """What the program calls the kernel: the inverse of `kernel`."""
    named = (host for host, known in list(_kernels.items()) if known is function)
    return next(named, function.handle)


def variable(host: int, device: Device, exposed: bool = True) -> tuple[int, int]:
    """The address on the device, and the size, of the variable that a program names."""
    if managed := _managed.get(host):
        return managed.address, managed.size
    if (symbol := _symbol(host, kernel=False)) is None:
        raise HipError(
            hipError_t.hipErrorInvalidSymbol,
            f"{host:#x} is not a __device__, __constant__ or __managed__ variable",
        )
    return symbol[0].variable(device, symbol[1], exposed)


def variable_written(host: int, device: Device) -> None:
    if symbol := _symbol(host, kernel=False):
        symbol[0].written(device, symbol[1])


def add_managed(device: Device, code: int, name: str, storage: int, size: int) -> int:
    """The address at which host code finds the variable: `storage`, if it cannot be managed."""
    # An inline variable is registered by every module that uses it.
    allocation = _managed.get(storage) or allocate_managed_variable(
        device, ctypes.string_at(storage, size)
    )
    _module(code).managed[name] = allocation
    if allocation is None:
        return storage
    _managed[allocation.address] = _managed[storage] = allocation
    return allocation.address


def build_all(device: Device) -> None:
    code = 0
    while code := chipstar_next_code(code):
        try:
            _module(code).build_all(device)
        except Exception as error:  # as for a kernel that cannot be built, only a launch fails
            log.warn(str(as_hip_error(error)))


def remove(code: int) -> None:
    """The program is ending, or closing a library: its kernels finish and are heard first."""
    with _lock:
        module = _modules.pop(code, None)
        if module is None:
            return
        for host in [host for host, function in _kernels.items() if function.module is module]:
            del _kernels[host]
    module.managed = {}  # host code may outlive the module, and other modules may share them
    module.unload()
    for siblings in map(streams_of, opened):
        if siblings.all:
            siblings.after_wait()
