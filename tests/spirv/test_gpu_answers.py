from pathlib import Path

import configurations
import pytest
from self_checking import assert_every_case_passed


@pytest.mark.parametrize("configuration", configurations.KERNELS)
def test_undefined_operations_behave_as_on_a_gpu(build, run, configuration):
    source = Path(__file__).parent / "gpu_answers.hip"
    assert_every_case_passed(source, run(build(source), env=configuration))
