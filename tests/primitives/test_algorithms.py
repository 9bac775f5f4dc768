"""Sort, scan and reduce through AMD's unmodified headers."""

import configurations
import pytest

_DRIVERS = [name for name in configurations.KERNELS if name != "pocl-source"]


@pytest.mark.parametrize("configuration", _DRIVERS)
def test_with_32_lanes(run_cases, configuration):
    run_cases("primitives", env=configuration)


def test_with_64_lanes(run_cases):
    run_cases("primitives", flags=["--offload-arch=gfx90a"])


def test_standard_algorithms_become_thrusts(run_cases):
    run_cases("stdpar", flags=["--hipstdpar"], env=_DRIVERS[-1])


@pytest.mark.skipif(configurations.ON_GPU, reason="needs PoCL")
def test_the_host_does_what_the_device_cannot_reach(run_cases):
    variables = configurations.environment() | {"CHIP_CHECK": "memory"}
    run_cases("stdpar", "the_device_does_what_it_can_reach", flags=["--hipstdpar"], env=variables)
