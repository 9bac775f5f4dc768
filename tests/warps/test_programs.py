"""Runs the self-checking programs of this folder."""

from pathlib import Path

import pytest
from self_checking import assert_every_case_passed

HERE = Path(__file__).parent


def test_everyday_convergence_patterns(build, run, mapping):
    result = run(build(HERE / "convergence.hip"), env=mapping)
    assert result.stdout.count(" right\n") == 9, result.stdout + result.stderr
    assert result.returncode == 0


@pytest.mark.parametrize("name", ["exchanges", "lanes", "waiting"])
def test_every_case_passes(build, run, name, mapping):
    source = HERE / f"{name}.hip"
    assert_every_case_passed(source, run(build(source), env=mapping))
