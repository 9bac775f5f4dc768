from pathlib import Path

import pytest
from configurations import DEFAULT, environment


@pytest.fixture
def play(build, run, tmp_path):
    """play(scene, configuration, VARIABLE=value, ...) runs process.hip in the test's directory."""
    program = build(Path(__file__).with_name("process.hip"))

    def play_scene(scene="plain", configuration=DEFAULT, **variables):
        variables = environment(configuration) | variables | {"SCENE": scene}
        return run(program, env=variables, cwd=tmp_path)

    return play_scene
