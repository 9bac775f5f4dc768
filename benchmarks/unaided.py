"""Runs a HIP program with threads, barriers and warps all left to the driver, as a baseline.

    python benchmarks/unaided.py PROGRAM.so [ARGUMENT...]

chipstar never does this by itself for a kernel that the driver may get wrong, so check the results.
"""

import ctypes
import os
import sys
import tempfile

from chipstar.backends.opencl import probe
from chipstar.compiler import toolchain
from chipstar.spirv.passes import loop_order
from chipstar.spirv.threads import native

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CHIP_TOOLCHAIN"] = str(toolchain.prefix())
        os.environ |= {"CHIP_CACHE_DIR": cache, "CHIP_THREAD_MAPPING": "native"}
        probe._SUBGROUP_EXTENSIONS.discard("cl_khr_subgroup_non_uniform_vote")
        native.is_safe = lambda kernel, target: True
        loop_order.run = lambda compilation: None
        words = [os.fsencode(word) for word in sys.argv[1:]]
        status = ctypes.CDLL(sys.argv[1]).main(len(words), (ctypes.c_char_p * len(words))(*words))
    sys.exit(status)
