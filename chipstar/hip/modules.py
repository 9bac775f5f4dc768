"""Loading modules, and finding kernels and variables."""

import os
from pathlib import Path

from chipstar.abi.enums import hipError_t
from chipstar.compiler import code_object
from chipstar.runtime import memory, registry, state
from chipstar.runtime.errors import HipError, invalid_value, require
from chipstar.runtime.modules import Module, modules
from chipstar.settings import settings


def _name(text: bytes | None) -> str:
    if not text:
        raise invalid_value("the name is null or empty")
    return os.fsdecode(text)


def load_module(image: bytes) -> Module:
    device = state.current_device()
    module = Module(image)
    module.allocate_managed_variables(device)
    if not settings().lazy_jit:
        module.build_all(device)
    return module


def hipModuleLoad(path: bytes | None) -> int:
    """Loads a file from `hipcc --genco`, or of plain OpenCL SPIR-V."""
    file = Path(_name(path))
    try:
        image = file.read_bytes()
    except OSError as error:
        raise HipError(hipError_t.hipErrorFileNotFound, f"{file}: {error.strerror}") from None
    return modules.add(load_module(image))


def hipModuleLoadData(image: int) -> int:
    """Loads a code object from memory. Plain SPIR-V has no length, and must come from a file."""
    require(image, "the image is null")
    memory.check_mapped(image, code_object.HEADER_BYTES)
    return modules.add(load_module(registry.code_at(image)))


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
    return registry.variable(symbol, state.current_device())[1]
