"""Reads a device's capability record from its driver."""

import hashlib
import os
import re
import struct
from typing import Any, Literal

from chipstar.backends.capabilities import Capabilities
from chipstar.backends.opencl.binding import cl, info
from chipstar.backends.opencl.driver import device_info
from chipstar.settings import Strategy

_SVM_CAPABILITIES = 0x1053
_SVM_COARSE, _SVM_FINE, _SVM_SYSTEM, _SVM_ATOMICS = 1, 2, 4, 8
_IL_VERSION = 0x105B
_EXTENSIONS_WITH_VERSION = 0x1060
_GENERIC_ADDRESS_SPACE = 0x1069
_UUID = 0x106A
_NV_MAJOR, _NV_MINOR, _NV_REGISTERS = 0x4000, 0x4001, 0x4002
# A launch that asks for all the local memory that NVIDIA's driver reports is out of resources.
_NV_RESERVED_SHARED_BYTES = 128
_SUBGROUP_SIZES = 0x4108
_PCI_BUS_INFO = 0x410F
_USM_HOST, _USM_DEVICE, _USM_SHARED = 0x4190, 0x4191, 0x4192
_BUFFER_ADDRESS = "cl_ext_buffer_device_address"
_BUFFER_ADDRESS_VERSION = 1 << 22 | 2  # 1.0.2: a draft used the same name with other values
_INTEL_CPU = "cl_intel_vec_len_hint"
# The vote extension stands for subgroup operations that are right in divergent code.
_SUBGROUP_EXTENSIONS = {
    "cl_intel_required_subgroup_size",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_non_uniform_vote",
}


def _number(device: Any, name: int) -> int:
    return int.from_bytes(device_info(device, name), "little")


def _extension_version(device: Any, name: str) -> int:
    # Too long a list for device_info, but pyopencl knows the query.
    try:
        listed = device.get_info(_EXTENSIONS_WITH_VERSION)
    except cl.Error:
        return 0
    return next((int(entry.version) for entry in listed if entry.name == name), 0)


def _strategies(device: Any, extensions: set[str]) -> tuple[Strategy, ...]:
    available: dict[Strategy, bool] = {
        "usm": "cl_intel_unified_shared_memory" in extensions
        and all(_number(device, kind) & 1 for kind in (_USM_HOST, _USM_DEVICE, _USM_SHARED)),
        "svm": bool(_number(device, _SVM_CAPABILITIES) & _SVM_COARSE),
        "bufferdevaddr": _BUFFER_ADDRESS in extensions
        and _extension_version(device, _BUFFER_ADDRESS) >= _BUFFER_ADDRESS_VERSION,
    }
    return tuple(name for name, present in available.items() if present)


def _time_stamp_khz() -> int:
    """Linux on x86 derives BogoMIPS from the time-stamp counter: twice its rate."""
    try:
        with open("/proc/cpuinfo", "rb", buffering=0) as text:
            found = re.search(rb"bogomips\s*: ([\d.]+)", text.read(4096))
    except OSError:
        return 0
    return round(float(found[1]) * 500) if found else 0


def kind_of(device: Any) -> Literal["gpu", "accel", "cpu"]:
    if info(device, "TYPE") & cl.device_type.GPU:
        return "gpu"
    return "cpu" if info(device, "TYPE") & cl.device_type.CPU else "accel"


def read_capabilities(device: Any) -> Capabilities:
    extensions = set(info(device, "EXTENSIONS").split())
    kind = kind_of(device)
    svm = _number(device, _SVM_CAPABILITIES)
    major = int(info(device, "VERSION").split()[1][0])
    ptx = 0
    if "cl_nv_device_attribute_query" in extensions:
        ptx = 10 * _number(device, _NV_MAJOR) + _number(device, _NV_MINOR)
    on_x86 = kind == "cpu" and os.uname().machine == "x86_64"
    counter_khz = _time_stamp_khz() if on_x86 else 0
    subgroup_sizes = memoryview(device_info(device, _SUBGROUP_SIZES)).cast("Q")
    pci = device_info(device, _PCI_BUS_INFO) if "cl_khr_pci_bus_info" in extensions else b""
    uuid = device_info(device, _UUID) if "cl_khr_device_uuid" in extensions else b""
    name = info(device, "NAME").strip()
    platform = info(device, "PLATFORM")
    platform_version = info(platform, "VERSION")
    return Capabilities(
        name=name,
        platform=info(platform, "NAME"),
        driver_version=f"{info(device, 'DRIVER_VERSION')} ({platform_version.strip()})",
        kind=kind,
        uuid=(uuid or hashlib.blake2b(name.encode(), digest_size=16).digest()).hex(),
        pci_address=struct.unpack_from("3I", pci) if pci else (0, 0, 0),
        compute_units=info(device, "MAX_COMPUTE_UNITS"),
        clock_khz=counter_khz or 1000 * info(device, "MAX_CLOCK_FREQUENCY"),
        wall_clock_khz=1_000_000 if ptx else counter_khz,
        memory_bytes=info(device, "GLOBAL_MEM_SIZE"),
        cache_bytes=info(device, "GLOBAL_MEM_CACHE_SIZE"),
        shared_bytes=info(device, "LOCAL_MEM_SIZE") - (_NV_RESERVED_SHARED_BYTES if ptx else 0),
        max_work_group=info(device, "MAX_WORK_GROUP_SIZE"),
        max_parameter_bytes=info(device, "MAX_PARAMETER_SIZE"),
        registers_per_block=_number(device, _NV_REGISTERS) if ptx else 0,
        error_correction=bool(info(device, "ERROR_CORRECTION_SUPPORT")),
        shares_host_memory=kind == "cpu" or bool(info(device, "HOST_UNIFIED_MEMORY")),
        strategies=_strategies(device, extensions),
        fine_grain_svm=bool(svm & _SVM_FINE),
        svm_atomics=bool(svm & _SVM_ATOMICS),
        # NVIDIA's driver maps all pinned memory into the GPU's address space.
        host_addresses="all" if kind == "cpu" or svm & _SVM_SYSTEM else "pinned" if ptx else "none",
        starts_without_flush=bool(ptx),
        compiles_at_launch="PoCL" in platform_version,
        takes_spirv=b"SPIR-V_1.4" in device_info(device, _IL_VERSION),
        # NVIDIA's compiler has generic pointers under CL2.0, though its driver does not say so.
        language="CL2.0" if ptx or major == 2 else "CL3.0" if major >= 3 else "CL1.2",
        generic_pointers=bool(ptx or major == 2 or _number(device, _GENERIC_ADDRESS_SPACE)),
        doubles="cl_khr_fp64" in extensions,
        int64_atomics="cl_khr_int64_base_atomics" in extensions,
        correctly_rounded_divide=bool(
            info(device, "SINGLE_FP_CONFIG") & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
        ),
        subgroups_of_32=extensions >= _SUBGROUP_EXTENSIONS and 32 in subgroup_sizes,
        ptx_architecture=ptx,
        clock="ptx" if ptx else "cycles" if counter_khz else "none",
        llvm_intrinsics=on_x86 and ("PoCL" in platform_version or _INTEL_CPU in extensions),
        vectorises=kind == "cpu" and _INTEL_CPU in extensions,
    )


def why_unusable(device: Any, capabilities: Capabilities) -> str | None:
    if not info(device, "AVAILABLE") or not info(device, "COMPILER_AVAILABLE"):
        return "it is not available, or has no compiler"
    if info(device, "ADDRESS_BITS") != 64 or not info(device, "ENDIAN_LITTLE"):
        return "its addresses are not 64-bit little-endian"
    if not capabilities.strategies:
        return "it has none of USM, SVM and cl_ext_buffer_device_address 1.0.2"
    return None
