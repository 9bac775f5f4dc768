"""The attributes of kernels."""

from chipstar.abi.enums import hipFuncAttribute, hipFunction_attribute
from chipstar.abi.structs import hipFuncAttributes
from chipstar.calls.devices.management import check_cache_config, check_shared_config
from chipstar.runtime import replay, state
from chipstar.runtime.core.errors import invalid_value, require
from chipstar.runtime.kernels import registry
from chipstar.runtime.kernels.modules import Function, functions

# In the order of hipFunction_attribute.
_FIELDS = (
    "maxThreadsPerBlock",
    "sharedSizeBytes",
    "constSizeBytes",
    "localSizeBytes",
    "numRegs",
    "ptxVersion",
    "binaryVersion",
    "cacheModeCA",
    "maxDynamicSharedSizeBytes",
    "preferredShmemCarveout",
)


def _attributes(function: Function) -> hipFuncAttributes:
    from chipstar.runtime.properties import properties  # lazy

    device = state.current_device()
    kernel = function.usual_kernel(device)
    found = properties(device)
    version = 10 * found.major + found.minor
    dynamic = function.max_dynamic_shared
    if dynamic is None:
        dynamic = max(0, function.shared_room(device, kernel.plan.static_shared_bytes))
    return hipFuncAttributes(
        maxThreadsPerBlock=function.max_threads(device),
        sharedSizeBytes=kernel.plan.static_shared_bytes,
        localSizeBytes=kernel.plan.private_bytes,
        numRegs=kernel.backend.registers,
        ptxVersion=version,
        binaryVersion=version,
        maxDynamicSharedSizeBytes=dynamic,
        preferredShmemCarveout=function.shared_carveout,
    )


def hipFuncGetAttributes(kernel: int) -> hipFuncAttributes:
    """The kernel's limits and resources, as built for blocks of 256 threads or its bound."""
    return _attributes(registry.kernel(kernel))


def hipFuncGetAttribute(attribute: int, function: int) -> int:
    """One field of hipFuncGetAttributes, for a module's kernel."""
    kernel = functions.get(function)
    known = 0 <= attribute < hipFunction_attribute.HIP_FUNC_ATTRIBUTE_MAX
    require(known, f"{attribute} is not a hipFunction_attribute")
    return int(getattr(_attributes(kernel), _FIELDS[attribute]))


def hipFuncSetAttribute(kernel: int, attribute: int, value: int) -> None:
    """Allows a kernel shared memory up to sharedMemPerBlockOptin. The carve-out is only kept."""
    function = registry.kernel(kernel)
    if attribute == hipFuncAttribute.hipFuncAttributeMaxDynamicSharedMemorySize:
        device = state.current_device()
        own = function.static_shared_bytes(device)
        room = function.shared_room(device, own, device.shared.on_request)
        require(0 <= value <= room, f"the kernel has room for {room} bytes, not {value}")
        if function.shared_room(device, own, value) < function.shared_room(device, own):
            replay.kernels_changed()
        function.max_dynamic_shared = value
    elif attribute == hipFuncAttribute.hipFuncAttributePreferredSharedMemoryCarveout:
        require(-1 <= value <= 100, f"the carve-out {value} is not a percentage, or -1")
        function.shared_carveout = value
    else:
        raise invalid_value(f"{attribute} is not a hipFuncAttribute")


def hipFuncSetCacheConfig(kernel: int, config: int) -> None:
    """Accepts a preference that no OpenCL driver can act on."""
    registry.kernel(kernel)
    check_cache_config(config)


def hipFuncSetSharedMemConfig(kernel: int, config: int) -> None:
    """Accepts a preference. The width of shared memory's banks is fixed."""
    registry.kernel(kernel)
    check_shared_config(config)


def hipGetFuncBySymbol(kernel: int) -> int:
    """The hipFunction_t of a __global__ function."""
    return registry.kernel(kernel).handle


def hipKernelNameRef(function: int) -> bytes:
    """The mangled name of a module's kernel."""
    return functions.get(function).info.name.encode()


def hipKernelNameRefByPtr(kernel: int, stream: int) -> bytes:
    """The mangled name of a __global__ function."""
    return registry.kernel(kernel).info.name.encode()
