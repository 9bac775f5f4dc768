"""Random kernels against the lockstep model. CHIPSTAR_TEST_KERNELS sets how many."""

import os

import lockstep_model
import pytest

PER_PROGRAM = 10
COUNT = int(os.environ.get("CHIPSTAR_TEST_KERNELS", PER_PROGRAM))
PROGRAMS = [range(first, first + PER_PROGRAM) for first in range(0, COUNT, PER_PROGRAM)]
# NVIDIA's assembler drops the dispatcher's wait in these if its mask is a constant.
PROGRAMS.append((119, 756, 901))


@pytest.mark.parametrize("seeds", PROGRAMS, ids=lambda seeds: seeds[0])
def test_random_kernels_match_the_model(build, run, seeds, mapping):
    kernels = list(map(lockstep_model.Kernel, seeds))
    result = run(build(lockstep_model.program(kernels), "-w"), env=mapping)
    assert (result.returncode, result.stderr) == (0, "")
    wrong_seeds = [
        kernel.seed
        for kernel, line in zip(kernels, result.stdout.splitlines(), strict=True)
        if list(map(int, line.split())) != kernel.expected()
    ]
    assert wrong_seeds == []
