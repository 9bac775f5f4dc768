"""Runs the self-checking programs of this folder."""

import re
from pathlib import Path

import configurations
import pytest

HERE = Path(__file__).parent
# On Intel's runtime this takes the route of GPUs that have SPIR-V and 32-wide subgroups.
SUBGROUPS = [] if configurations.ON_GPU else ["intel-subgroups"]


def environment(configuration):
    if configuration in SUBGROUPS:
        return configurations.environment("intel-usm") | {"CHIP_THREAD_MAPPING": "native"}
    return configuration


@pytest.mark.parametrize("configuration", configurations.KERNELS + SUBGROUPS)
def test_everyday_convergence_patterns(build, run, configuration):
    result = run(build(HERE / "convergence.hip"), env=environment(configuration))
    assert result.stdout.count(" right\n") == 9, result.stdout + result.stderr
    assert result.returncode == 0


@pytest.mark.parametrize("configuration", configurations.KERNELS + SUBGROUPS)
@pytest.mark.parametrize("name", ["lanes", "waiting"])
def test_every_case_passes(build, run, name, configuration):
    source = HERE / f"{name}.hip"
    result = run(build(source), env=environment(configuration))
    cases = re.findall(r"^(?:HOST|DEVICE)_CASE\((\w+)", source.read_text(), re.MULTILINE)
    assert cases
    assert result.stdout.splitlines() == [f"ok {case}" for case in cases], result.stderr
