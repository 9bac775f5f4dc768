"""`__constant__` variables, on a device that takes them by value."""

import pytest
from configurations import ON_GPU, pretending

WAYS = ["gpu"] if ON_GPU else ["pocl-usm", "pocl-source"]


def by_value(configuration):
    return configuration if ON_GPU else pretending(configuration, quirks=["caches_values"])


@pytest.mark.parametrize("configuration", WAYS)
@pytest.mark.parametrize(
    "case",
    [
        "a_copy_from_the_host",
        "a_graph_sees_later_copies",
        "an_asynchronous_copy",
        "a_copy_from_the_device",
        "a_fill_through_its_address",
        "a_copy_to_an_address_from_the_device",
        "a_copy_overtakes_a_launch_that_is_held",
    ],
)
def test_kernels_see_the_latest_write(run_cases, configuration, case):
    """Each case has a process of its own: some routes end passing by value for good."""
    run_cases("constants", case, env=by_value(configuration), flags=["-std=c++20"])
