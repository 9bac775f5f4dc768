"""Random kernels against the lockstep model. CHIPSTAR_TEST_KERNELS sets how many."""

import os

import lockstep_model
import pytest

PER_PROGRAM = 10
COUNT = int(os.environ.get("CHIPSTAR_TEST_KERNELS", PER_PROGRAM))


@pytest.mark.parametrize("first_seed", range(0, COUNT, PER_PROGRAM))
def test_random_kernels_match_the_model(build, run, first_seed, mapping):
    kernels = [lockstep_model.Kernel(first_seed + n) for n in range(PER_PROGRAM)]
    result = run(build(lockstep_model.program(kernels), "-w"), env=mapping)
    assert (result.returncode, result.stderr) == (0, "")
    wrong_seeds = [
        kernel.seed
        for kernel, line in zip(kernels, result.stdout.splitlines(), strict=True)
        if list(map(int, line.split())) != kernel.expected()
    ]
    assert wrong_seeds == []
