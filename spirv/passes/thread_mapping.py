"""Threads, warps and barriers.

Problem: HIP programs rely on 32-wide warps that run in lockstep and reconverge, on barriers
that ignore threads which have returned, and on spin locks. OpenCL leaves all that undefined,
and CPU drivers then give wrong answers silently.

Rewrite: where the device has such warps, or the kernel needs none of this, each thread is a
work-item (`threads.native`). Otherwise, and by default on CPUs, one work-item runs a whole block
in loops of our own (`threads.loops`), and the driver never sees a barrier. If those loops stay
scalar where the driver would vectorise, the plan asks for work-items instead.

Limits: with thread loops, blocks that wait for each other must be running at once.
"""

from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.threads import loops, native

# The driver keeps a copy for each work-item of a group on one stack.
_MAX_PRIVATE_BYTES = 1024
# In the vectoriser's units. Less work for a thread does not repay the driver's cost for a block.
_LEAST_WORK = 256


def _driver_may_run(compilation: Compilation) -> bool:
    kernel, target = compilation.module.kernel, compilation.target
    return (
        target.chooses_mapping
        and target.check == "none"
        and compilation.private_bytes <= _MAX_PRIVATE_BYTES
        and not (kernel.callees() or native.uses_warps(kernel))
        and native.is_safe(kernel, target)
    )


def run(compilation: Compilation) -> None:
    block = compilation.variant.block
    if block and native.is_safe(compilation.module.kernel, compilation.target):
        native.lower(compilation, block)
        return
    has_choice = _driver_may_run(compilation)
    work = loops.lower(compilation)
    compilation.left_to_driver = has_choice and work.missed >= max(_LEAST_WORK, work.total / 2)
