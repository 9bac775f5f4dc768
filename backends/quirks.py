"""Which drivers have which quirks: what they do that no OpenCL query tells.

A driver that is not listed has none, and gets what the standard promises. A row with a version
holds from that version on: we rely on a driver's strengths only where we have seen them.
"""

import re
from typing import NamedTuple

from chipstar.spirv.target import Quirk


class _Row(NamedTuple):
    quirk: Quirk
    reason: str
    since: tuple[int, ...] = ()


_RUSTICL = (_Row("hides_device_scope", "Mesa has it for Vulkan, though rusticl reports none."),)
# By the platform's name and the device's kind.
_TABLE: dict[tuple[str, str], tuple[_Row, ...]] = {
    ("Portable Computing Language", "cpu"): (
        _Row("adds_barriers_to_loops", "In a kernel without any, even where threads diverge."),
        _Row("compiles_at_launch", "It builds again at a first launch, and caches both results."),
        _Row("loads_kernels_in_workers", "At a first launch, one of its threads calls dlopen."),
        _Row("overlaps_path_copies", "Unpacking a binary, it copies a path onto itself."),
        _Row("takes_llvm_intrinsics", "Its SPIR-V reader hands them on to LLVM.", since=(7,)),
        _Row("prefers_narrow_registers", "It keeps to 256 bits unless a call passes more."),
        _Row("inlines_wide_builtins", "A built-in on more than a register undoes `noinline`."),
        _Row("reads_cycle_counter", "It hands a call of LLVM's counter on to LLVM."),
        _Row("slow_pow", "Its pow is a call that costs many vectors' worth of arithmetic."),
    ),
    ("Intel(R) OpenCL", "cpu"): (
        _Row("takes_llvm_intrinsics", "Its SPIR-V reader hands them on to LLVM.", since=(2026,)),
        _Row("prefers_narrow_registers", "It keeps to 256 bits unless a call passes more."),
        _Row("vectorises_work_items", "In 2026.2 that spoils private arrays and divergent loops."),
        _Row("reorders_loops", "In 2026.2 it vectorises `a[i + 3] = a[i + 1] + x`, wrongly."),
        _Row("loses_copied_pointers", "In 2026.2 it drops stores through one copied in words."),
        _Row("reads_cycle_counter", "It hands a call of LLVM's counter on to LLVM."),
        _Row("rounds_division", "It uses x86's exact division and root, but does not say so."),
    ),
    ("rusticl", "cpu"): (
        *_RUSTICL,
        _Row("runs_like_a_gpu", "llvmpipe builds all code for 8 lanes, even a group of one."),
        _Row("computes_denormals", "Only its library of functions flushes them."),
        _Row("misreports_threads", "It reports 8 compute units, however many threads it has."),
        _Row("folds_zero_quotients", "If it knows of a 0, x / 0 is undefined and 0 / 0 is 0."),
        _Row("counts_nanoseconds", "llvmpipe's kernel clock is the system's."),
    ),
    ("rusticl", "gpu"): _RUSTICL,
    ("Intel(R) OpenCL Graphics", "gpu"): (
        _Row("relaxes_allocation_limit", "A flag lifts it, if kernels are built with an option."),
    ),
    ("NVIDIA CUDA", "gpu"): (
        _Row("starts_without_flush", "Work starts as it is enqueued, so a flush only costs time."),
        _Row("caches_values", "Arguments by value lie in the constant cache; `__constant` do not."),
        _Row("maps_pinned_memory", "All pinned memory is in the GPU's address space."),
        _Row("pins_buffers_in_place", "So are the pages of a CL_MEM_USE_HOST_PTR.", since=(580,)),
        _Row("reserves_shared_memory", "Asking for all that it reports is out of resources."),
        _Row("large_local_arrays", "A static one may exceed what it reports.", since=(580,)),
        _Row("fixes_buffer_addresses", "A buffer may fill the card, and stays put.", since=(580,)),
        _Row("keeps_svm_on_device", "Kernels reach it without naming it.", since=(580,)),
        _Row("hides_generic_pointers", "They work under -cl-std=CL2.0, though it reports none."),
        _Row("misplaces_generic_pointers", "It infers one space for a pointer that has several."),
        _Row("takes_irreducible_loops", "It compiles them, and does better without new headers."),
        _Row("division_never_traps", "The hardware gives some value for a divisor of 0."),
        _Row("saturates_conversions", "PTX's cvt clamps a float that is out of range."),
        _Row("accurate_maths", "Its built-ins are CUDA's, on which HIP's bounds are based."),
        _Row("understates_kernel_groups", "It reports 256 work-items for kernels that run 1,024."),
        _Row("inexact_mad", "It may not fuse `mad`, though `fma` costs no more."),
    ),
}
_TABLE["Intel(R) OpenCL HD Graphics", "gpu"] = _TABLE["Intel(R) OpenCL Graphics", "gpu"]
_TABLE["Intel(R) CPU Runtime for OpenCL(TM) Applications", "cpu"] = _TABLE["Intel(R) OpenCL", "cpu"]


def quirks_of(platform: str, kind: str, version: str) -> tuple[Quirk, ...]:
    """`version` is CL_DRIVER_VERSION, of which the leading numbers count."""
    leading = re.match(r"\d{1,9}(\.\d{1,9})*", version)
    numbers = tuple(map(int, leading[0].split("."))) if leading else ()
    return tuple(
        sorted(row.quirk for row in _TABLE.get((platform, kind), ()) if row.since <= numbers)
    )
