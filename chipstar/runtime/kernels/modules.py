"""Modules, their kernels, and what each device holds of them."""

import math
import struct
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from chipstar.abi.enums import hipError_t, hipLimit_t
from chipstar.base import code_object, log
from chipstar.base.demangle import plain_name
from chipstar.runtime import replay
from chipstar.runtime.core import trace
from chipstar.runtime.core.errors import HipError, as_hip_error, not_supported
from chipstar.runtime.core.handles import Handles
from chipstar.runtime.devices.device import Device, opened
from chipstar.runtime.kernels.builds import USUAL_BLOCK, Binary, Processed, is_cached
from chipstar.runtime.kernels.conditions import Conditions, all_of
from chipstar.runtime.kernels.constants import Constants
from chipstar.runtime.kernels.crashes import CodeWatch
from chipstar.runtime.kernels.history import Use, history_of
from chipstar.runtime.kernels.kernel import BuiltKernel, boards_fit
from chipstar.runtime.kernels.subgroups import subgroups_work
from chipstar.runtime.memory import address_map
from chipstar.runtime.memory.address_map import ALIGNMENT, Allocation, round_up
from chipstar.runtime.memory.allocations import allocate_managed_variable
from chipstar.runtime.memory.allocator import allocate
from chipstar.runtime.streams.stream import streams_of
from chipstar.spirv.plan import KernelInfo, VariableInfo
from chipstar.spirv.target import Dim3, Variant, variant_for, warp_size_of

_ADDRESS = struct.Struct("<Q")
# A module with more kernels is a library, of which a program uses few.
_MAX_KERNELS_GUESSED = 64

modules: Handles["Module"] = Handles("module")
functions: Handles["Function"] = Handles("function")


class Module:
    """Device code, from a code object or plain SPIR-V. It serves every device."""

    def __init__(self, image: bytes | memoryview) -> None:
        self.binary = Binary(code_object.unpack(memoryview(image)))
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

    def variable(self, device: Device, name: str, exposed: bool = True) -> tuple[int, int]:
        """The variable's address on the device, and its size.

        `exposed`: the program gets the address, so a kernel might write through it.
        """
        if managed := self.managed.get(name):
            return managed.address, managed.size
        if name not in self.info.variables:
            raise HipError(hipError_t.hipErrorNotFound, f"the module has no variable {name}")
        place, instance = self.info.variables[name], self.on(device)
        if exposed:
            instance.constants.forget()
        return instance.data_address() + place.offset, place.size

    def written(self, device: Device, name: str) -> None:
        if place := self.info.variables.get(name):
            self.on(device).constants.written(place)

    def on(self, device: Device) -> "Instance":
        if self.unloaded:
            raise HipError(hipError_t.hipErrorInvalidHandle, "the module has been unloaded")
        instances = device.attachment(_Instances)
        return instances.get(self) or instances.setdefault(self, Instance(self, device))

    def allocate_managed_variables(self, device: Device) -> None:
        """For modules that no host program registers: NAME points to the storage NAME.managed."""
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
        for device in opened:
            if instance := device.attachment(_Instances).pop(self, None):
                replay.kernels_changed()
                streams_of(device).drain()
                instance.release()
        for allocation in filter(None, self.managed.values()):
            allocation.free()


@dataclass
class _Candidate:
    """A variant of a kernel. The driver sees it only once a launch meets its premises."""

    processed: Processed
    conditions: Conditions
    built: BuiltKernel | None = None
    used: bool = False
    # The variant to use in its place, where the device has shown that this one cannot run.
    substitute: Variant | None = None


class Choice(NamedTuple):
    kernel: BuiltKernel
    # Under which another launch of that block would get the same build.
    condition: bytes | None


class Instance:
    """A module on one device: its variables and built kernels, each made at first use."""

    def __init__(self, module: Module, device: Device) -> None:
        self._module = module
        self._device = device
        self._data: Allocation | None = None
        self._candidates: dict[tuple[str, Variant], _Candidate] = {}
        self._static_shared: dict[str, int] = {}
        self._data_lock = threading.Lock()
        self._build_lock = threading.Lock()
        self._uncached: set[str] = set()  # the kernels that the pipeline has had to lower
        self._works_ahead = False
        self.constants = Constants(self._read)

    def data_address(self) -> int:
        info = self._module.info
        alignment = max(info.data_alignment, ALIGNMENT)
        with self._data_lock:
            if self._data is None:
                data = allocate(self._device, max(info.data_bytes, 1) + alignment - ALIGNMENT)
                try:
                    self._initialise(data, round_up(data.address, alignment))
                except BaseException:
                    data.free()
                    raise
                if address_map.watcher:
                    address_map.watcher.divide(
                        data, round_up(data.address, alignment), info.variables
                    )
                data.before_write = self.constants.forget
                self._data = data
            return round_up(self._data.address, alignment)

    def _read(self, variable: VariableInfo) -> bytes:
        address = self.data_address() + variable.offset
        assert self._data
        return self._data.read(address, variable.size)

    def _initialise(self, data: Allocation, address: int) -> None:
        module, device = self._module, self._device
        initial = module.binary.initial_data()
        image = bytearray(initial.image)
        for offset in initial.relocations:
            (relative,) = _ADDRESS.unpack_from(image, offset)
            _ADDRESS.pack_into(image, offset, (relative + address) % 2**64)
        data.write(address, bytes(image))
        data.clear(address + len(image), module.info.data_bytes - len(image))
        for name, allocation in module.managed.items():
            if allocation is None or allocation.device.memory is not device.memory:
                raise not_supported(
                    f"device {device.index} cannot reach the __managed__ variable"
                    f" {plain_name(name)} under the {device.memory.name} strategy"
                )
            if place := module.info.variables.get(name):
                data.write(address + place.offset, _ADDRESS.pack(allocation.address))

    def kernel(
        self, info: KernelInfo, variant: Variant, block: Dim3, arguments: bytes | None, shared: int
    ) -> "Choice":
        """The build whose premises the argument block meets. Without one, the fastest."""
        conditions = []
        while True:
            key = (info.name, variant)
            candidate = self._candidates.get(key) or self._process(info, variant)
            if not candidate.used:
                candidate.used = True
                history_of(self._device).note(Use(self._module.binary.digest, *key))
            plan = candidate.processed.program.plan
            if plan.wants_block:
                variant = replace(variant, block=block)
                continue
            if not boards_fit(self._device, plan, shared):
                variant = replace(variant, boards_in_scratch=True)
                continue
            if plan.takes_constants and not self.constants.are_known:
                variant = replace(variant, constants_by_value=False)
                continue
            denied = candidate.conditions.denied_by(arguments) if arguments else ()
            conditions.append(candidate.conditions.denying(denied))
            if not (denied or candidate.built or candidate.substitute):
                self._build(info, variant, candidate)
            if candidate.built and not denied:
                return Choice(candidate.built, all_of(conditions))
            variant = candidate.substitute or variant.denying(denied)

    def static_shared_bytes(self, info: KernelInfo) -> int:
        """It takes no build, which would be wasted if launches have another kind of block."""
        if info.name not in self._static_shared:
            target, warp_size = self._device.target, warp_size_of(info.annotations)
            variant = variant_for(target, (USUAL_BLOCK, 1, 1), warp_size=warp_size)
            size = self._module.binary.static_shared_bytes(info.name, target, variant)
            self._static_shared[info.name] = size
        return self._static_shared[info.name]

    def _process(self, info: KernelInfo, variant: Variant) -> "_Candidate":
        with self._build_lock:
            if (key := (info.name, variant)) not in self._candidates:
                binary, on_miss = self._module.binary, partial(self._expect_builds, info.name)
                with trace.on_host("build", f"lower {plain_name(info.name)}"):
                    self._add(
                        variant, binary.process(info.name, self._device.target, variant, on_miss)
                    )
            return self._candidates[key]

    def _add(self, variant: Variant, processed: Processed) -> "_Candidate":
        plan = processed.program.plan
        if not plan.wants_block:
            self._static_shared[processed.kernel] = plan.static_shared_bytes
        conditions = Conditions(() if plan.wants_block else plan.premises, self.data_address)
        candidate = self._candidates[processed.kernel, variant] = _Candidate(processed, conditions)
        return candidate

    def preload(self, name: str, variant: Variant) -> bool:
        """Takes what the cache has of the variant. False if it has not even lowered code."""
        info, device = self._module.function(name).info, self._device
        with self._build_lock:
            if (name, variant) in self._candidates:
                return True
            if not (processed := self._module.binary.cached(name, device.target, variant)):
                return False
            candidate = self._add(variant, processed)
        if is_cached(processed.program, device.capabilities):
            self._build(info, variant, candidate)
        return True

    def _expect_builds(self, name: str) -> None:
        """A program that needs a second kernel of a small module is likely to need the others."""
        device, names = self._device, self._module.info.kernels
        if device.backend.compiler:
            device.backend.compiler.prepare()
        self._uncached.add(name)
        if len(self._uncached) == 2 and len(names) <= _MAX_KERNELS_GUESSED:
            seen = {name, *(kernel for kernel, _ in self._candidates)}
            self.build_ahead([(other, None) for other in names if other not in seen])

    def build_ahead(self, wanted: Sequence[tuple[str, Variant | None]]) -> None:
        """Without a variant, it takes that of the usual block."""
        device, binary = self._device, self._module.binary
        if wanted and device.backend.compiler and not self._works_ahead:
            from chipstar.runtime.kernels import ahead  # lazy

            self._works_ahead = True
            ahead.start(binary, device, device.backend.compiler, wanted)

    def _build(self, info: KernelInfo, variant: Variant, candidate: "_Candidate") -> None:
        """Gives the candidate either its kernel or a substitute."""
        device, plan = self._device, candidate.processed.program.plan
        if plan.subgroup_size and not subgroups_work(device, plan.subgroup_size):
            candidate.substitute = replace(variant, subgroups=False)
        with self._build_lock:
            if candidate.built or candidate.substitute:
                return
            code = CodeWatch(device)
            with trace.on_host("build", f"build {plain_name(info.name)}"):
                program = candidate.processed.build(device)
            built = BuiltKernel(program, plan, info, self.data_address, self.constants)
            code.built(info.name, plan.entry_point)
            may_vary = plan.subgroup_size and device.capabilities.subgroups == "khr"
            if math.prod(plan.work_group) > (limit := max(built.backend.max_work_group, 1)):
                candidate.substitute = replace(variant, max_work_group=limit)
            elif may_vary and built.backend.subgroup_size() != plan.subgroup_size:
                candidate.substitute = replace(variant, subgroups=False)
            else:
                candidate.built = built

    def release(self) -> None:
        if self._data:
            self._data.free()
        self._data = None
        self._candidates.clear()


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
        return plain_name(self.info.name)

    def max_threads(self, device: Device) -> int:
        return min(self.info.launch_bounds or device.max_block_threads, device.max_block_threads)

    def static_shared_bytes(self, device: Device) -> int:
        return self.module.on(device).static_shared_bytes(self.info)

    def shared_room(self, device: Device, own: int, asked: int | None = None) -> int:
        """The most dynamic shared memory beside the kernel's `own`. May be negative."""
        asked = self.max_dynamic_shared if asked is None else asked
        limits = device.shared
        limit = min(max(limits.usual, own + asked if asked else 0), limits.on_request)
        return limit - own

    def kernel(self, device: Device, block: Dim3, shared: int = 0) -> BuiltKernel:
        """The build for a usual launch of this block."""
        return self.choose(device, block, None, shared).kernel

    def choose(
        self,
        device: Device,
        block: Dim3,
        arguments: bytes | None,
        shared: int,
        pointers_as_values: bool = False,
        shared_array: int = 0,
    ) -> Choice:
        variant = variant_for(
            device.target,
            block,
            warp_size=warp_size_of(self.info.annotations),
            pointers_as_values=pointers_as_values,
            stack_bytes=device.limits[hipLimit_t.hipLimitStackSize],
            shared_array=shared_array,
        )
        return self.module.on(device).kernel(self.info, variant, block, arguments, shared)

    def usual_kernel(self, device: Device) -> BuiltKernel:
        """The build that answers questions which name no block size."""
        return self.kernel(device, (min(USUAL_BLOCK, self.max_threads(device)), 1, 1))
