"""`chipstar selftest`."""

import json

import configurations
import mappings
import pytest
from projects import error_of, output_of

from chipstar.cli import selftest


def test_every_promise_is_kept_in_small_groups_without_subgroups(run):
    """On a CPU, that stands for the plainest GPU."""
    plain = mappings.forced("intel-usm", "native", subgroups="none", max_work_group=96)
    report = output_of(run("chipstar", "selftest", env={} if configurations.ON_GPU else plain))
    assert report.count("| ok |") == 26, report
    assert report.endswith("0 of 26 checks failed.\n")


def test_a_broken_promise_is_reported_with_a_profile_that_can_be_read(run, tmp_path):
    variables = {
        "CHIP_JIT_FLAGS": "-cl-denorms-are-zero",
        "CHIP_MODULE_CACHE_DIR": tmp_path / "private",
    }
    result = run("chipstar", "selftest", "--only", "floats", env=variables)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "| Floats keep denormals | FAILED |" in result.stdout
    # NVIDIA's report has a different line for the failure.
    detail = "    operation " if configurations.ON_GPU else "    operation 0 of 0x1"
    assert "1 of 2 checks failed" in result.stdout and detail in result.stdout
    assert "`CHIP_JIT_FLAGS=-cl-denorms-are-zero`" in result.stdout
    assert "private" not in result.stdout
    (tmp_path / "profile.json").write_text(result.stdout.splitlines()[-1])
    nogpu = {"CHIP_BE": "nogpu", "CHIP_TARGET": tmp_path / "profile.json"}
    (device,) = json.loads(output_of(run("chipstar", "info", "--json", env=nogpu)))["devices"]
    assert result.stdout.splitlines()[0].endswith(device["name"])


@pytest.mark.parametrize(
    ("script", "timeout", "verdict"),
    [
        ("kill -SEGV $$", 60, "CRASHED: Segmentation fault"),
        ("exec sleep 60", 1, "NO ANSWER in 1 s"),
    ],
)
def test_a_check_may_crash_or_hang(tmp_path, script, timeout, verdict):
    (program := tmp_path / "check").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    result = selftest._run_check(program, 0, "promise", timeout)
    assert (result.verdict, result.failed) == (verdict, True)


def test_nogpu_cannot_pass_it(run):
    assert "nothing to test" in error_of(run("chipstar", "selftest", env={"CHIP_BE": "nogpu"}))
