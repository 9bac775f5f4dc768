"""A private cache for each test run, and fixtures that build and run programs."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from harness.judge import assert_every_case_passed

from chipstar import toolchain
from chipstar.base import paths
from chipstar.compiler import cucc, hipcc
from chipstar.compiler.options import arguments
from chipstar.toolchain import amd_headers
from chipstar.toolchain.errors import CompileError, ToolchainError

TESTS = Path(__file__).parent


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="run kernels on this machine's GPU")
    parser.addoption("--programs", metavar="DIR", help="keep built programs here, and reuse them")
    parser.addoption("--build-only", action="store_true", help="fill --programs; run nothing")


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        return  # an xdist worker inherits all of this
    on_gpu = config.getoption("--gpu")
    only_runs = on_gpu and config.getoption("--programs") and not config.getoption("--build-only")
    prefix = toolchain.installed_prefix() if only_runs else toolchain.prefix()
    headers = None
    with suppress(ToolchainError):  # then the tests that need them fail
        headers = amd_headers.present() if only_runs else amd_headers.folder()
    os.environ["CHIPSTAR_TEST_DRIVERS"] = str(paths.cache_dir() / "test-drivers")
    for name in [name for name in os.environ if name.startswith(("CHIP_", "HIP_"))]:
        del os.environ[name]
    cache = tempfile.mkdtemp(prefix="chipstar-tests-")
    config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))
    os.environ["CHIP_CACHE_DIR"] = cache
    os.environ["POCL_CACHE_DIR"] = f"{cache}/pocl"
    os.environ["CHIP_BUILD_AHEAD"] = "0"  # other tests want the other cores
    os.environ["CHIPSTAR_TEST_GPU"] = str(int(on_gpu))
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    if prefix:
        os.environ["CHIP_TOOLCHAIN"] = str(prefix)
    if headers:
        os.environ["CHIP_ROCM_HEADERS"] = str(headers)
    if not on_gpu:
        import configurations

        os.environ.pop("OCL_ICD_FILENAMES", None)
        os.environ["OCL_ICD_VENDORS"] = configurations.vendors_directory("pocl")


def _program_key(source, flags):
    """The same on any machine with this checkout."""
    text = source.read_bytes() if isinstance(source, Path) else source.encode()
    words = "\0".join(flags).replace(str(TESTS.parent), "")
    return hashlib.sha256(text + b"\0" + words.encode()).hexdigest()[:16]


@pytest.fixture(scope="session")
def build(pytestconfig):
    """build(source text or Path, *hipcc flags) gives the output's path, built once per run.

    A .cu file is built by cucc.
    """
    kept = pytestconfig.getoption("--programs")
    programs = Path(kept or Path(os.environ["CHIP_CACHE_DIR"], "test-programs")).absolute()

    def build_program(source, *flags):
        flags = [str(flag) for flag in flags]
        directory = programs / _program_key(source, flags)
        directory.mkdir(parents=True, exist_ok=True)
        output = directory / (source.stem if isinstance(source, Path) else "program")
        with open(directory / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not output.exists():
                if not isinstance(source, Path):
                    (directory / "program.hip").write_text(source)
                    source = directory / "program.hip"
                words = [str(source), f"-I{TESTS}", *flags, "-o", str(output)]
                parse = cucc.parse if source.suffix == ".cu" else arguments.parse
                try:
                    hipcc.compile_and_link(words, parse)
                except CompileError as error:
                    pytest.fail(f"hipcc failed:\n{error}", pytrace=False)
        return output

    return build_program


@pytest.fixture(scope="session")
def run(pytestconfig):
    """run(program, *args, env=, stdin=, cwd=, timeout=) gives a CompletedProcess with text.

    `env` is a configuration's name, or variables to add (None removes one).
    """
    import configurations

    def run_program(program, *args, env=None, stdin=None, cwd=None, timeout=300):
        if pytestconfig.getoption("--build-only"):
            pytest.skip("--build-only")
        variables = dict(os.environ)
        if pytestconfig.getoption("--programs"):  # they may have been linked on another machine
            search = [str(paths.library_dir()), variables.get("LD_LIBRARY_PATH")]
            variables["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, search))
        if configurations.ON_GPU:
            variables |= configurations.environment("gpu")
        variables |= configurations.environment(env) if isinstance(env, str) else env or {}
        loader = variables.pop("CHIPSTAR_TEST_LOADER", "").splitlines()
        if loader and variables.get("LD_LIBRARY_PATH"):
            loader[2] += os.pathsep + variables["LD_LIBRARY_PATH"]  # its option replaces that
        return subprocess.run(
            [str(word) for word in (*loader, program, *args)],
            env={name: str(value) for name, value in variables.items() if value is not None},
            input=stdin or "",
            cwd=cwd,
            timeout=timeout,
            capture_output=True,
            text=True,
            errors="replace",
        )

    return run_program


@pytest.fixture(scope="session")
def run_python(run):
    """Like `run`, for Python source text in a fresh interpreter."""
    return lambda code, *args, **options: run(sys.executable, "-P", "-c", code, *args, **options)


@pytest.fixture
def run_cases(build, run, request):
    """run_cases(name, *cases, env=) checks NAME.hip, beside the test. See harness/cases.h."""

    def run_program(name, *cases, env=None, stdin=None, flags=()):
        source = (request.path.parent / (name if Path(name).suffix else f"{name}.hip")).resolve()
        result = run(build(source, "-std=c++17", *flags), *cases, env=env, stdin=stdin)
        assert_every_case_passed(source, result, *cases)
        return result

    return run_program


@pytest.fixture
def shell(run, tmp_path):
    """shell(command line, env=, stdin=) runs bash in the test's own directory."""
    return lambda line, **options: run("bash", "-ec", line, cwd=tmp_path, **options)
