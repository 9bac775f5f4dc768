"""A private cache for each test run, and fixtures that build and run programs."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from chipstar.compiler import hipcc, toolchain
from chipstar.compiler.errors import CompileError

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
    for name in [name for name in os.environ if name.startswith(("CHIP_", "HIP_"))]:
        del os.environ[name]
    cache = tempfile.mkdtemp(prefix="chipstar-tests-")
    config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))
    os.environ["CHIP_CACHE_DIR"] = cache
    os.environ["POCL_CACHE_DIR"] = f"{cache}/pocl"
    os.environ["CHIPSTAR_TEST_GPU"] = str(int(on_gpu))
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    if prefix:
        os.environ["CHIP_TOOLCHAIN"] = str(prefix)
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
    """build(source text or Path, *hipcc flags) gives the output's path, built once per run."""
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
                try:
                    hipcc.compile_and_link([str(source), f"-I{TESTS}", *flags, "-o", str(output)])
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

    from chipstar import paths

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
        return subprocess.run(
            [str(word) for word in (program, *args)],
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
    """run_cases(name, *cases, env=) checks NAME.hip, beside the test. See runtime/cases.h."""

    def run_program(name, *cases, env, stdin=None):
        source = (request.path.parent / f"{name}.hip").resolve()
        result = run(build(source, "-std=c++17"), *cases, env=env, stdin=stdin)
        wanted = cases or re.findall(r"^CASE\((\w+)\)", source.read_text(), re.MULTILINE)
        passed = re.findall(r"^passed (\w+)", result.stdout, re.MULTILINE)
        assert (passed, result.returncode) == (list(wanted), 0), result.stdout + result.stderr
        return result

    return run_program


@pytest.fixture
def shell(run, tmp_path):
    """shell(command line, env=, stdin=) runs bash in the test's own directory."""
    return lambda line, **options: run("bash", "-ec", line, cwd=tmp_path, **options)
