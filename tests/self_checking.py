"""Judging a program that is written with language/checks.h."""

import re


def assert_every_case_passed(source, result):
    cases = re.findall(r"^(?:HOST|DEVICE)_CASE\((\w+)", source.read_text(), re.MULTILINE)
    assert cases
    assert result.stdout.splitlines() == [f"ok {case}" for case in cases], (
        result.stdout + result.stderr
    )
    assert result.returncode == 0
