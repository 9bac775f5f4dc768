"""Loading modules, and finding kernels and variables."""

import ctypes
import mmap
import os
from pathlib import Path

from chipstar.abi import nvidia_code
from chipstar.abi.enums import hipError_t
from chipstar.base import code_object
from chipstar.base.settings import settings
from chipstar.runtime import state
from chipstar.runtime.core.errors import HipError, invalid_value, require
from chipstar.runtime.kernels import preloading, registry
from chipstar.runtime.kernels.modules import Module, modules
from chipstar.runtime.memory import address_map
from chipstar.spirv.errors import InvalidModuleError

_SPIRV_MAGIC, _SPIRV_HEADER_BYTES = 0x07230203, 20
_FUNCTION, _FUNCTION_END = 5 << 16 | 54, 1 << 16 | 56
_LINE, _NO_LINE = 4 << 16 | 8, 1 << 16 | 317


def _spirv_at(start: int) -> bytes:
    """SPIR-V does not state its length. It ends with a function that no other follows."""
    place, mapped_end, between_functions = start + _SPIRV_HEADER_BYTES, start, False
    while True:
        if place + 4 > mapped_end:
            if not address_map.is_mapped(mapped_end, place + 4 - mapped_end):
                break
            mapped_end = address_map.round_up(place + 4, mmap.PAGESIZE)
        word = ctypes.c_uint32.from_address(place).value
        if not word >> 16 or (between_functions and word not in (_FUNCTION, _LINE, _NO_LINE)):
            break
        between_functions = word == _FUNCTION_END or (between_functions and word != _FUNCTION)
        place += 4 * (word >> 16)
    address_map.check_mapped(start, place - start)
    return ctypes.string_at(start, place - start)


def _name(text: bytes | None) -> str:
    if not text:
        raise invalid_value("the name is null or empty")
    return os.fsdecode(text)


def _refuse_nvidias(what: str, start: bytes) -> None:
    if kind := nvidia_code.kind_of(start):
        raise HipError(hipError_t.hipErrorNoBinaryForGpu, nvidia_code.refusal(what, kind))


def _start_at(image: int) -> bytes:
    """An image's size is not known, so this ends with the page unless the next is mapped."""
    size = nvidia_code.START_BYTES
    if not address_map.is_mapped(image, size):
        size = address_map.round_up(image + 1, mmap.PAGESIZE) - image
    return ctypes.string_at(image, max(size, code_object.HEADER_BYTES))


def load_module(image: bytes) -> Module:
    device = state.current_device()
    module = Module(image)
    module.allocate_managed_variables(device)
    if not settings().lazy_jit:
        module.build_all(device)
    preloading.module_kernels(module, device)
    return module


def _read_file(file: Path) -> bytes:
    try:
        return code_object.read_file(file)
    except InvalidModuleError:
        if file.is_file():  # a pipe cannot be read again
            with file.open("rb") as opened:
                _refuse_nvidias(str(file), opened.read(nvidia_code.START_BYTES))
        raise


def hipModuleLoad(path: bytes | None) -> int:
    """Loads a file from `hipcc --genco`, or of plain OpenCL SPIR-V."""
    file = Path(_name(path))
    try:
        image = _read_file(file)
    except OSError as error:
        raise HipError(hipError_t.hipErrorFileNotFound, f"{file}: {error.strerror}") from None
    return modules.add(load_module(image))


def hipModuleLoadData(image: int) -> int:
    """hipModuleLoad from memory."""
    require(image, "the image is null")
    address_map.check_mapped(image, code_object.HEADER_BYTES)
    plain = ctypes.c_uint32.from_address(image).value == _SPIRV_MAGIC
    try:
        code = _spirv_at(image) if plain else bytes(registry.code_at(image))
    except InvalidModuleError:
        _refuse_nvidias("the image", _start_at(image))
        raise
    return modules.add(load_module(code))


def hipModuleLoadDataEx(image: int, option_count: int, options: int, values: int) -> int:
    """hipModuleLoadData. As on AMD's runtime, the options have no effect."""
    return hipModuleLoadData(image)


def hipModuleUnload(module: int) -> None:
    """Waits for the devices that used the module, then frees its kernels and variables."""
    if module and not modules.find(module):
        raise HipError(hipError_t.hipErrorNotFound, f"{module:#x} is not a loaded module")
    modules.remove(module).unload()


def hipModuleGetFunction(module: int, name: bytes | None) -> int:
    """The kernel of that name: a C++ kernel's is mangled."""
    kernel = _name(name)
    return modules.get(module).function(kernel).handle


def hipModuleGetGlobal(module: int, name: bytes | None) -> tuple[int, int]:
    """The address on the current device, and the size, of a module's variable."""
    variable = _name(name)
    return modules.get(module).variable(state.current_device(), variable)


def hipGetSymbolAddress(symbol: int) -> int:
    """A variable's address on the current device."""
    return registry.variable(symbol, state.current_device())[0]


def hipGetSymbolSize(symbol: int) -> int:
    """A device variable's size."""
    return registry.variable(symbol, state.current_device(), exposed=False)[1]
