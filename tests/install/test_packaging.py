"""Installs the project as a user would, and uses it away from the checkout."""

import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from projects import output_of, write_files

ROOT = Path(__file__).parents[2]
FINDS_HIP = """
cmake_minimum_required(VERSION 3.21)
project(finds NONE)
find_package(hip 6 REQUIRED)
message(STATUS "headers: ${hip_INCLUDE_DIR}")
"""


@pytest.fixture
def repository(tmp_path):
    """The working tree as a new git repository, so without anything that a build left in it."""
    copy = tmp_path / "repository"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", ".*venv", ".*_cache"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-mtree"], ["clean", "-fdx"]):
        subprocess.run(["git", *words], cwd=copy, check=True, capture_output=True)
    return copy


def wheel_from_sdist(repository, shell):
    hook = "import setuptools.build_meta as backend; backend.build_sdist('..')"
    output_of(shell(f'cd {repository}; {sys.executable} -c "{hook}"'))
    output_of(shell(f"{sys.executable} -m pip wheel --no-deps --no-build-isolation *.tar.gz"))
    return next(repository.parent.glob("*.whl"))


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_copy_runs_a_program(route, repository, shell, tmp_path):
    prefix = tmp_path / "new environment"
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": prefix}))
    borrowed = [path for path in sys.path if path.endswith("-packages")] or site.getsitepackages()
    (packages / "dependencies.pth").write_text("\n".join(borrowed))
    source = wheel_from_sdist(repository, shell) if route == "wheel" else f"git+file://{repository}"
    install = (
        f"-m pip install --no-deps --no-build-isolation --no-compile --ignore-installed {source}"
    )
    output_of(shell(f"'{prefix}/bin/python' {install}"))
    shutil.copy(repository / "examples" / "vector_add.hip", tmp_path)
    shutil.rmtree(repository)

    installed = {path.name.partition("-")[0] for path in packages.iterdir()}
    assert installed == {"chipstar", "dependencies.pth"}
    # No driver is named, and the user's own modules do not hide ours.
    write_files(tmp_path, {"backends.py": "1/0", "spirv.py": "1/0", "CMakeLists.txt": FINDS_HIP})
    variables = {"PATH": f"{prefix}/bin:/usr/local/bin:/usr/bin:/bin", "OCL_ICD_VENDORS": None}
    result = shell("hipcc vector_add.hip -o add; ./add; ldd add >libraries", env=variables)
    assert output_of(result).endswith(": 0 wrong\n")
    assert result.stderr == ""
    assert f"{packages}/chipstar/lib/libamdhip64" in (tmp_path / "libraries").read_text()
    variables["PATH"] += f":{Path(shutil.which('cmake')).parent}"
    assert "headers: /" in output_of(shell("cmake -B build .", env=variables))
