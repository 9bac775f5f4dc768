"""The disk cache saves work, and no state of it gives a wrong kernel."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from configurations import DEFAULT

from chipstar.runtime.cache import trim


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def work(play, cache):
    """Runs a program, and tells how often it ran the pipeline and the driver's compiler."""

    def count(configuration=DEFAULT, **variables):
        variables = {"CHIP_MODULE_CACHE_DIR": cache, "CHIP_LOGLEVEL": "info"} | variables
        result = play("plain", configuration, **variables)
        assert result.stdout == "42 hipSuccess\n", result.stderr
        return result.stderr.count("processing"), result.stderr.count("building")

    return count


def test_a_second_run_builds_nothing_until_something_relevant_changes(work, cache):
    assert work() == (1, 1)
    assert work() == (0, 0)
    assert work(CHIP_JIT_FLAGS="-cl-mad-enable") == (0, 1)
    assert {stat.S_IMODE(path.stat().st_mode) for path in cache.iterdir()} == {0o600}
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700


def test_damaged_and_swapped_entries_are_replaced(work, cache):
    work()
    files = sorted(cache.iterdir())
    originals = [file.read_bytes() for file in files]
    flipped = [data[:-1] + bytes([data[-1] ^ 1]) for data in originals]
    for contents in ([data[:20] for data in originals], flipped, originals[1:] + originals[:1]):
        for file, data in zip(files, contents, strict=True):
            file.write_bytes(data)
        assert work() == (1, 1)
    assert work() == (0, 0)


def test_processes_that_start_together_build_once(work):
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda _: work(), range(4)))
    assert [sum(column) for column in zip(*counts, strict=True)] == [1, 1]


def test_an_unusable_or_shared_directory_is_left_alone(work, cache):
    assert work(CHIP_MODULE_CACHE_DIR="/dev/null/cache") == (1, 1)
    cache.mkdir()
    cache.chmod(0o777)
    assert work() == (1, 1)
    assert not any(cache.iterdir())


def test_trimming_drops_the_oldest_entries_and_no_other_files(tmp_path):
    for age, name in enumerate(["a" * 64, "b" * 64, "c" * 64, "notes"]):
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (1000 - age, 1000 - age))
    trim(tmp_path, 250)
    assert sorted(path.name[0] for path in tmp_path.iterdir()) == ["a", "b", "n"]
