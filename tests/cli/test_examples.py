from pathlib import Path

import pytest
from projects import output_of

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("name", ["vector_add.hip", "block_sum.hip", "mandelbrot.py"])
def test_example_checks_its_own_result(run, name):
    result = run("chipstar", "run", EXAMPLES / name)
    assert output_of(result).endswith(" 0 wrong\n")
    assert result.stderr == ""
