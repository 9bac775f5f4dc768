import configurations
import pytest

# On Intel's runtime this takes the route of GPUs that have SPIR-V and 32-wide subgroups.
SUBGROUPS = [] if configurations.ON_GPU else ["intel-subgroups"]


@pytest.fixture(params=configurations.KERNELS + SUBGROUPS)
def mapping(request):
    """The environment for each way in which warps are lowered."""
    if request.param in SUBGROUPS:
        return configurations.environment("intel-usm") | {"CHIP_THREAD_MAPPING": "native"}
    return request.param
