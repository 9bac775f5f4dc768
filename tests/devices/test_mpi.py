"""The MPI example, with MPICH from the test requirements."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from configurations import ON_GPU, environment
from projects import output_of

pytestmark = pytest.mark.skipif(ON_GPU, reason="needs the CPU drivers")

EXAMPLE = Path(__file__).parents[2] / "examples" / "mpi_stencil.hip"
# With this launcher and these transports no network port is opened, as mpirun's default would.
MPIRUN = "mpiexec.gforker"
SHARED_MEMORY_ONLY = {
    "MPIR_CVAR_CH4_NETMOD": "ucx",
    "UCX_TLS": "self,sm",
    "HWLOC_COMPONENTS": "-gl",
}


def expected_checksum(width=96, height=61, steps=40):
    plate = (np.arange(width * height) * 37 % 101).astype("f4").reshape(height, width)
    for _ in range(steps):
        old = np.pad(plate, 1)
        plate = 0.25 * ((old[1:-1, :-2] + old[1:-1, 2:]) + (old[:-2, 1:-1] + old[2:, 1:-1]))
    return sum(value * (place + 1.0) for place, value in enumerate(plate.ravel().tolist()))


@pytest.fixture
def stencil(build, run, tmp_path):
    flags = shlex.split(subprocess.check_output(["mpicxx", "-show"], text=True))[1:]
    program = build(EXAMPLE, *flags)
    common = SHARED_MEMORY_ONLY | {"CHIP_MODULE_CACHE_DIR": tmp_path, "CHIP_LOGLEVEL": "info"}
    return lambda ranks, variables: run(MPIRUN, "-n", ranks, program, env=common | variables)


def checksum(result):
    return float(re.search(r"checksum (\S+)", output_of(result))[1])


def test_two_ranks_on_their_own_devices_match_one_process(stencil):
    two, one = (stencil(ranks, {"POCL_DEVICES": "cpu cpu"}) for ranks in (2, 1))
    assert checksum(two) == checksum(one) == pytest.approx(expected_checksum(), rel=1e-12)
    assert "rank 0 uses device 0" in two.stdout
    assert "rank 1 uses device 1" in two.stdout
    assert two.stderr.count("processing ") == 1


def test_ranks_that_start_together_build_each_kernel_once(stencil):
    """Not on PoCL, which is asked by every rank and answers from a cache of its own."""
    result = stencil(2, environment("intel-usm"))
    assert checksum(result) == pytest.approx(expected_checksum(), rel=1e-12)
    assert (result.stderr.count("processing "), result.stderr.count("building ")) == (1, 1)
