from pathlib import Path

import configurations
import pytest
from self_checking import assert_every_case_passed


@pytest.mark.parametrize("configuration", configurations.KERNELS)
@pytest.mark.parametrize("name", ["gpu_answers", "vectors"])
def test_every_case_passes(build, run, name, configuration):
    source = Path(__file__).parent / f"{name}.hip"
    assert_every_case_passed(source, run(build(source), env=configuration))
