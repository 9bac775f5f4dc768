"""Threads, warps and barriers.

Problem: HIP programs rely on 32-wide warps that run in lockstep and reconverge, on barriers
that ignore threads which have returned, and on spin locks. OpenCL leaves all that undefined,
and CPU drivers then give wrong answers silently.

Rewrite: where the device has such warps, or the kernel needs none of this, each thread is a
work-item (`threads.native`). Otherwise, and by default on CPUs, one work-item runs a whole block
in loops of our own (`threads.loops`), and the driver never sees a barrier.

Limits: with thread loops, blocks that wait for each other must be running at once.
"""

from chipstar.spirv.passes.context import Compilation
from chipstar.spirv.threads import loops, native


def run(compilation: Compilation) -> None:
    block = compilation.variant.block
    if block and native.is_safe(compilation.module.kernel, compilation.target):
        native.lower(compilation, block)
    else:
        loops.lower(compilation)
