"""Modules, their kernels, and what each device holds of them."""

import struct
import threading
from dataclasses import replace

from chipstar import log
from chipstar.abi.enums import hipError_t, hipLimit_t
from chipstar.compiler import code_object
from chipstar.runtime import memory, state, trace
from chipstar.runtime.builds import Binary, readable
from chipstar.runtime.crashes import CodeWatch
from chipstar.runtime.device import Device
from chipstar.runtime.errors import HipError, as_hip_error, not_supported
from chipstar.runtime.handles import Handles
from chipstar.runtime.kernel import BuiltKernel
from chipstar.runtime.memory import ALIGNMENT, Allocation, round_up
from chipstar.spirv.plan import KernelInfo
from chipstar.spirv.target import Dim3, Variant, variant_for

_ADDRESS = struct.Struct("<Q")
_USUAL_BLOCK = 256

modules: Handles["Module"] = Handles("module")
functions: Handles["Function"] = Handles("function")


class Module:
    """Device code, from a code object or plain SPIR-V. It serves every device."""

    def __init__(self, image: bytes) -> None:
        self.binary = Binary(code_object.unpack(image))
        self.info = self.binary.describe()
        # The memory of each __managed__ variable; None if the strategy has no managed memory.
        self.managed: dict[str, Allocation | None] = {}
        self.unloaded = False
        self._functions: dict[str, Function] = {}

    def function(self, name: str) -> "Function":
        if name not in self._functions:
            if name not in self.info.kernels:
                raise HipError(hipError_t.hipErrorNotFound, f"the module has no kernel {name}")
            self._functions.setdefault(name, Function(self, self.info.kernels[name]))
        return self._functions[name]

    def variable(self, device: Device, name: str) -> tuple[int, int]:
        """The variable's address on the device, and its size."""
        if managed := self.managed.get(name):
            return managed.address, managed.size
        if name not in self.info.variables:
            raise HipError(hipError_t.hipErrorNotFound, f"the module has no variable {name}")
        place = self.info.variables[name]
        return self.on(device).data_address() + place.offset, place.size

    def on(self, device: Device) -> "Instance":
        if self.unloaded:
            raise HipError(hipError_t.hipErrorInvalidHandle, "the module has been unloaded")
        instances = device.attachment(_Instances)
        return instances.get(self) or instances.setdefault(self, Instance(self, device))

    def allocate_managed_variables(self, device: Device) -> None:
        """For modules that no host program registers: NAME points to the storage NAME.managed."""
        from chipstar.runtime.allocations import allocate_managed_variable

        image = b""
        for name, place in self.info.variables.items():
            pointer = name.removesuffix(".managed")
            if pointer != name and pointer in self.info.variables:
                image = image or self.binary.initial_data().image
                initial = image[place.offset : place.offset + place.size].ljust(place.size, b"\0")
                self.managed[pointer] = allocate_managed_variable(device, initial)

    def build_all(self, device: Device) -> None:
        """CHIP_LAZY_JIT=0. A kernel that cannot be built fails only if it is launched."""
        for name in self.info.kernels:
            try:
                self.function(name).usual_kernel(device)
            except Exception as error:
                log.warn(str(as_hip_error(error)))

    def unload(self) -> None:
        self.unloaded = True
        for function in self._functions.values():
            functions.discard(function.handle)
        for device in state.started_devices():
            if instance := device.attachment(_Instances).pop(self, None):
                device.forget_launches()
                device.drain()
                instance.release()
        for allocation in filter(None, self.managed.values()):
            allocation.free()


class Instance:
    """A module on one device: its variables and built kernels, each made at first use."""

    def __init__(self, module: Module, device: Device) -> None:
        self._module = module
        self._device = device
        self._data: Allocation | None = None
        self._kernels: dict[tuple[str, Variant], BuiltKernel | None] = {}
        self._data_lock = threading.Lock()
        self._build_lock = threading.Lock()

    def data_address(self) -> int:
        info = self._module.info
        alignment = max(info.data_alignment, ALIGNMENT)
        with self._data_lock:
            if self._data is None:
                data = self._device.allocate(max(info.data_bytes, 1) + alignment - ALIGNMENT)
                try:
                    self._initialise(round_up(data.address, alignment))
                except BaseException:
                    data.free()
                    raise
                if memory.watcher:
                    memory.watcher.divide(data, round_up(data.address, alignment), info.variables)
                self._data = data
            return round_up(self._data.address, alignment)

    def _initialise(self, address: int) -> None:
        module, device = self._module, self._device
        initial = module.binary.initial_data()
        image = bytearray(initial.image)
        for offset in initial.relocations:
            (relative,) = _ADDRESS.unpack_from(image, offset)
            _ADDRESS.pack_into(image, offset, (relative + address) % 2**64)
        device.write(address, bytes(image))
        device.fill(address + len(image), b"\0", module.info.data_bytes - len(image))
        for name, allocation in module.managed.items():
            if allocation is None or allocation.device.memory is not device.memory:
                raise not_supported(
                    f"device {device.index} cannot reach the __managed__ variable {readable(name)}"
                    f" under the {device.memory.name} strategy"
                )
            if place := module.info.variables.get(name):
                device.write(address + place.offset, _ADDRESS.pack(allocation.address))

    def kernel(self, info: KernelInfo, variant: Variant, block: Dim3) -> BuiltKernel:
        key = (info.name, variant)
        if key not in self._kernels:
            with self._build_lock:
                if key not in self._kernels:
                    self._kernels[key] = self._build(info, variant)
        return self._kernels[key] or self.kernel(info, replace(variant, block=block), block)

    def _build(self, info: KernelInfo, variant: Variant) -> BuiltKernel | None:
        code = CodeWatch(self._device)
        with trace.on_host("build", f"build {readable(info.name)}"):
            built = self._module.binary.build(info.name, self._device, variant)
        if built is None:
            return None
        kernel = BuiltKernel(*built, info, self.data_address)
        code.built(info.name, kernel.plan.entry_point)
        return kernel

    def release(self) -> None:
        if self._data:
            self._data.free()
        self._data = None
        self._kernels.clear()


class _Instances(dict[Module, Instance]):
    def __init__(self, device: Device) -> None:
        super().__init__()

    def release(self) -> None:
        while self:
            self.popitem()[1].release()


class Function:
    """A kernel, on any device and for any block."""

    def __init__(self, module: Module, info: KernelInfo) -> None:
        self.module = module
        self.info = info
        self.parameter_bytes = info.header_offset
        self.handle = functions.add(self)
        self.max_dynamic_shared: int | None = None
        self.shared_carveout = -1

    @property
    def name(self) -> str:
        return readable(self.info.name)

    def max_threads(self, device: Device) -> int:
        return min(self.info.launch_bounds or device.max_block_threads, device.max_block_threads)

    def kernel(self, device: Device, block: Dim3, pointers_as_values: bool = False) -> BuiltKernel:
        variant = variant_for(
            device.target,
            block,
            pointers_as_values=pointers_as_values,
            stack_bytes=device.limits[hipLimit_t.hipLimitStackSize],
            largest_allocation=device.largest_allocation,
        )
        return self.module.on(device).kernel(self.info, variant, block)

    def usual_kernel(self, device: Device) -> BuiltKernel:
        """The build that answers questions which name no block size."""
        return self.kernel(device, (min(_USUAL_BLOCK, self.max_threads(device)), 1, 1))
