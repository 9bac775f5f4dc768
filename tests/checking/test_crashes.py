"""What a program says, without checking, when a kernel crashes a CPU device."""

import signal
from pathlib import Path

import configurations
import pytest

pytestmark = pytest.mark.skipif(configurations.ON_GPU, reason="a GPU's fault raises no signal")


@pytest.fixture
def crash(build, run):
    program = build(Path(__file__).parent / "crash.hip", "-w")
    return lambda way, env=configurations.DEFAULT: run(program, way, env=env, timeout=100)


@pytest.mark.parametrize("configuration", configurations.KERNELS)
def test_the_kernel_is_named(crash, configuration):
    for _ in ("built", "from the cache"):
        result = crash("kernel", configuration)
        assert result.stderr == (
            "chipstar: kernel app::guilty<3> crashed:"
            " `chipstar run --check`, or CHIP_CHECK=memory, finds the bad access\n"
        )
        assert result.returncode == -signal.SIGSEGV


@pytest.mark.parametrize("way", ["host", "signal"])
def test_no_kernel_is_blamed_for_the_host(crash, way):
    result = crash(way)
    assert (result.stderr, result.returncode) == ("", -signal.SIGSEGV)


@pytest.mark.parametrize("way", ["handler_first", "handler_later"])
def test_the_programs_own_handler_runs(crash, way):
    result = crash(way)
    assert (result.stderr, result.returncode) == ("", 70)
