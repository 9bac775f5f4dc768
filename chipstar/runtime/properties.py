"""A device's properties, and the attributes that repeat them."""

import ctypes
from functools import cache

from chipstar.abi.architectures import DEFAULT, Architecture
from chipstar.abi.enums import hipDeviceAttribute_t
from chipstar.abi.structs import hipDeviceProp_t
from chipstar.runtime.core.errors import invalid_value
from chipstar.runtime.devices import identity
from chipstar.runtime.devices.device import MAX_GRID, Device
from chipstar.runtime.images.arrays import MAX_LAYERS, MAX_LINEAR, MAX_SIDE, MAX_SIDE_3D
from chipstar.runtime.kernels.occupancy import compute_unit
from chipstar.runtime.memory import registered
from chipstar.runtime.memory.address_map import ALIGNMENT

_INT_MAX = 2**31 - 1
_IMAGE_LIMITS = {
    "1D": MAX_SIDE,
    "2D": (MAX_SIDE, MAX_SIDE),
    "3D": (MAX_SIDE_3D, MAX_SIDE_3D, MAX_SIDE_3D),
    "Cubemap": MAX_SIDE,
    "CubemapLayered": (MAX_SIDE, MAX_LAYERS),
    "1DLayered": (MAX_SIDE, MAX_LAYERS),
    "2DLayered": (MAX_SIDE, MAX_SIDE, MAX_LAYERS),
}

# Attributes whose field has another name, and the element of the field if it is an array.
_FIELDS = {
    "ComputeCapabilityMajor": ("major", 0),
    "ComputeCapabilityMinor": ("minor", 0),
    "KernelExecTimeout": ("kernelExecTimeoutEnabled", 0),
    "MaxPitch": ("memPitch", 0),
    "MaxRegistersPerBlock": ("regsPerBlock", 0),
    "MaxRegistersPerMultiprocessor": ("regsPerMultiprocessor", 0),
    "MaxSharedMemoryPerBlock": ("sharedMemPerBlock", 0),
    "TotalConstantMemory": ("totalConstMem", 0),
    "PhysicalMultiProcessorCount": ("multiProcessorCount", 0),
    "MaxTexture1DWidth": ("maxTexture1D", 0),
    "MaxTexture2DWidth": ("maxTexture2D", 0),
    "MaxTexture2DHeight": ("maxTexture2D", 1),
    "MaxTexture3DWidth": ("maxTexture3D", 0),
    "MaxTexture3DHeight": ("maxTexture3D", 1),
    "MaxTexture3DDepth": ("maxTexture3D", 2),
    **{f"MaxBlockDim{axis}": ("maxThreadsDim", i) for i, axis in enumerate("XYZ")},
    **{f"MaxGridDim{axis}": ("maxGridSize", i) for i, axis in enumerate("XYZ")},
}
_OF_ARCHITECTURE = {
    hipDeviceAttribute_t.hipDeviceAttributeWarpSize,
    hipDeviceAttribute_t.hipDeviceAttributeComputeCapabilityMajor,
    hipDeviceAttribute_t.hipDeviceAttributeComputeCapabilityMinor,
}
_FIELD_NAMES = {field[0].lower(): field[0] for field in hipDeviceProp_t._fields_}


def properties(device: Device) -> hipDeviceProp_t:
    return _properties(device, identity.current())


@cache
def _properties(device: Device, architecture: Architecture) -> hipDeviceProp_t:
    record, memory, unit = device.capabilities, device.memory, compute_unit(device)
    major, minor = architecture.version
    domain, bus, slot = record.pci_address
    registers = record.registers_per_block or 65536
    coherent = memory.concurrent_host_access
    # A checked kernel may use the program's own memory only once it is registered.
    pageable = registered.is_direct(device) and device.target.check == "none"
    found = hipDeviceProp_t(
        name=record.name.encode()[:255],
        gcnArchName=architecture.target_id.encode(),
        gcnArch=architecture.number,
        major=major,
        minor=minor,
        totalGlobalMem=record.memory_bytes,
        totalConstMem=min(record.memory_bytes, _INT_MAX),
        memPitch=_INT_MAX,
        l2CacheSize=min(record.cache_bytes, _INT_MAX),
        sharedMemPerBlock=device.shared.usual,
        sharedMemPerBlockOptin=device.shared.on_request,
        sharedMemPerMultiprocessor=unit.shared_bytes,
        maxSharedMemoryPerMultiProcessor=unit.shared_bytes,
        regsPerBlock=registers,
        regsPerMultiprocessor=registers,
        warpSize=architecture.lanes,
        maxThreadsPerBlock=device.max_block_threads,
        maxThreadsDim=(device.max_block_threads,) * 3,
        maxGridSize=MAX_GRID,
        multiProcessorCount=record.compute_units,
        maxThreadsPerMultiProcessor=unit.threads,
        maxBlocksPerMultiProcessor=unit.blocks,
        clockRate=record.clock_khz,
        clockInstructionRate=record.clock_khz,
        ECCEnabled=record.error_correction,
        integrated=record.shares_host_memory,
        pciDomainID=domain,
        pciBusID=bus,
        # Devices that are not on a bus still need addresses that tell them apart.
        pciDeviceID=slot if any(record.pci_address) else device.index,
        textureAlignment=ALIGNMENT,
        texturePitchAlignment=ALIGNMENT,
        surfaceAlignment=ALIGNMENT,
        maxTexture1DLinear=MAX_LINEAR,
        maxTexture2DLinear=(MAX_SIDE, MAX_SIDE, _INT_MAX // ALIGNMENT * ALIGNMENT),
        maxTexture2DGather=(MAX_SIDE, MAX_SIDE),
        maxTexture1DMipmap=MAX_SIDE,
        maxTexture2DMipmap=(MAX_SIDE, MAX_SIDE),
        maxTexture3DAlt=_IMAGE_LIMITS["3D"],
        deviceOverlap=1,
        concurrentKernels=1,
        asyncEngineCount=1,
        globalL1CacheSupported=1,
        localL1CacheSupported=1,
        cooperativeLaunch=1,
        memoryPoolsSupported=1,
        hostRegisterSupported=1,
        unifiedAddressing=memory.unified,
        canMapHostMemory=memory.reaches_host,
        managedMemory=memory.reaches_host,
        concurrentManagedAccess=coherent,
        directManagedMemAccessFromHost=coherent and record.shares_host_memory,
        hostNativeAtomicSupported=coherent and record.svm_atomics,
        pageableMemoryAccess=pageable,
        pageableMemoryAccessUsesHostPageTables=pageable,
        canUseHostPointerForRegisteredMem=registered.is_direct(device),
        **{
            f"max{kind}{shape}": limit
            for kind in ("Texture", "Surface")
            for shape, limit in _IMAGE_LIMITS.items()
        },
    )
    uuid = bytes.fromhex(record.uuid)
    if [other.capabilities.uuid for other in device.neighbours].count(record.uuid) > 1:
        uuid = uuid[:-1] + bytes([(uuid[-1] + device.index) % 256])
    ctypes.memmove(ctypes.addressof(found.uuid), uuid, len(uuid))
    for feature, *_ in found.arch._fields_:
        present = record.int64_atomics if "Int64" in feature else feature != "hasDynamicParallelism"
        setattr(found.arch, feature, present)
    return found


def attribute_value(device: Device, attribute: int) -> int:
    if attribute == hipDeviceAttribute_t.hipDeviceAttributeWarpSize:
        identity.tell()
    # Finding the architecture means reading the notes of all loaded libraries.
    architecture = identity.current() if attribute in _OF_ARCHITECTURE else DEFAULT
    return _attribute_value(device, architecture, attribute)


@cache
def _attribute_value(device: Device, architecture: Architecture, attribute: int) -> int:
    found = _properties(device, architecture)
    try:
        name = hipDeviceAttribute_t(attribute).name.removeprefix("hipDeviceAttribute")
    except ValueError:
        name = ""
    without_field = {
        "CudaCompatibleBegin": found.ECCEnabled,  # shares EccEnabled's value
        "AmdSpecificBegin": found.clockInstructionRate,  # shares ClockInstructionRate's
        "WallClockRate": device.capabilities.wall_clock_khz,
        "ImageSupport": 1,
        "CanUseStreamWaitValue": 1,
        "FineGrainSupport": found.concurrentManagedAccess,
        "VirtualMemoryManagementSupported": device.works_in_process_memory,
        "NumberOfXccs": 1,
    }
    if name in without_field:
        return int(without_field[name])
    field, element = _FIELDS.get(name, (_FIELD_NAMES.get(name.lower(), ""), 0))
    value = getattr(found, field, None)
    if isinstance(value, ctypes.Array):
        value = value[element]
    if not isinstance(value, int):
        raise invalid_value(f"the device has no attribute {name or attribute}")
    return min(value, _INT_MAX)
