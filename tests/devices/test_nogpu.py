"""The backend without a driver, its profiles, and precompiling."""

import json
from pathlib import Path
from typing import get_args

import pytest
from configurations import DEFAULT, KERNELS, environment
from projects import output_of

from chipstar.backends.nogpu import profile
from chipstar.backends.quirks import quirks_of
from chipstar.base.settings import Settings
from chipstar.spirv.target import Quirk

NOGPU = {"CHIP_BE": "nogpu"}
SUM_OF_SHAPES = f"{7 + 200 * (256 + 33 + 256 + 24 + 256)}\n"


@pytest.fixture
def shapes(build):
    return build(Path(__file__).with_name("shapes.hip"))


@pytest.fixture
def report():
    fields = json.loads(json.dumps(profile.DEFAULT._asdict()))
    return {"version": 2, "devices": [{"capabilities": fields}]}


@pytest.fixture
def read(tmp_path):
    def read_profile(content):
        path = tmp_path / "profile.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return profile.read(path, Settings({}))

    return read_profile


@pytest.mark.parametrize("program_format", ["spirv", "source"])
def test_launches_are_listed_but_not_run_and_no_driver_is_loaded(
    run, shapes, tmp_path, program_format
):
    variables = NOGPU | {"CHIP_OCL_PROGRAM_FORMAT": program_format, "LD_DEBUG": "files"}
    result = run(shapes, env=variables | {"CHIP_LAUNCH_LIST": tmp_path / "list"})
    assert output_of(result) == "7\n"
    assert result.stderr.count("does not run kernels") == 1
    assert "libamdhip64" in result.stderr
    assert not any(name in result.stderr for name in ("libOpenCL", "pyopencl", "libpocl"))
    listed = [json.loads(line) for line in (tmp_path / "list").read_text().splitlines()]
    assert len(listed) == 5
    assert listed[3] == {
        "kernel": "count",
        "device": 0,
        "grid": [2, 1, 1],
        "block": [4, 3, 2],
        "shared_bytes": 64,
    }


def test_copies_fills_and_graphs_of_them_work(run_cases):
    cases = ["linear_copies_read_host_memory_at_each_launch", "box_copies_in_both_conventions"]
    cases += ["symbol_copies", "fills", "host_nodes", "batches_of_waits_and_writes"]
    run_cases("../graphs/nodes", *cases, env=NOGPU)


OVERRIDES = """
import sys, chipstar, chipstar.nogpu
from chipstar import hip
launches = chipstar.nogpu.use(sys.argv[1], memory_bytes=1 << 40, compute_units=3)
kernel = chipstar.compile('extern "C" __global__ void k(int *x) { *x = 1; }').kernel("k")
for device in 0, 1:
    hip.hipSetDevice(device)
    found = hip.hipGetDeviceProperties(device)[1]
    print(found.multiProcessorCount, found.totalGlobalMem >> 30, found.sharedMemPerBlock >> 10)
    status, huge = hip.hipMalloc(1 << 36)
    assert not status
    try:
        kernel(5, 512, (hip.Pointer(int(huge)),), shared_bytes=20000)
    except chipstar.HipError as error:
        print(hip.hipError_t(error.code).name)
print(launches)
try:
    chipstar.nogpu.use()
except chipstar.HipError as error:
    print(error)
"""


def test_python_overrides_fields_and_each_device_has_its_own_limits(run_python, report, tmp_path):
    small = report["devices"][0]["capabilities"] | {"kind": "gpu", "shared_bytes": 16 << 10}
    report["devices"].append({"capabilities": small})
    (tmp_path / "two.json").write_text(json.dumps(report))
    assert output_of(run_python(OVERRIDES, tmp_path / "two.json")).splitlines() == [
        "3 1024 64",
        "3 1024 16",
        "hipErrorInvalidValue",
        "[Launch(kernel='k', device=0, grid=(5, 1, 1), block=(512, 1, 1), shared_bytes=20000)]",
        "the devices have been opened already",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_line_ends_and_key_order_change_nothing(read, report, encoding):
    text = json.dumps(report, indent=2, sort_keys=True).replace("\n", "\r\n")
    assert read(text.encode(encoding)) == [profile.DEFAULT]


@pytest.mark.parametrize(
    ("field", "value", "complaint"),
    [
        ("warp_size", 64, "warp_size is not a field"),
        ("compute_unit", 2, "compute_unit is not a field: is it compute_units"),
        ("compute_units", 0, "compute_units cannot be 0"),
        ("compute_units", True, "compute_units is true, not a whole number"),
        ("memory_bytes", -1, "memory_bytes is -1, not a whole number"),
        ("doubles", "yes", 'doubles is "yes", not true or false'),
        ("kind", "tpu", 'kind is "tpu", not one of: gpu, accel, cpu'),
        ("strategies", [], r"strategies is \[\], not a list of one or more"),
        ("pci_address", [1], r"pci_address is \[1\], not a list of 3"),
        ("quirks", ["fast"], 'quirks is "fast", not one of: accurate_maths'),
        ("vectorises", True, "vectorises is not a field"),
        ("uuid", "xyz", "uuid is not 32"),
        ("language", None, "language is missing"),
    ],
)
def test_a_wrong_field_is_named(read, report, field, value, complaint):
    fields = report["devices"][0]["capabilities"]
    fields[field] = value
    if value is None:
        del fields[field]
    with pytest.raises(profile.ProfileError, match=rf"json: devices\[0\].capabilities.{complaint}"):
        read(report)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{"version": 3, "new": 1}', "version is 3"),
        (b'{"version": 1, "version": 1}', "version is given twice"),
        (b'{"version": 1, "devices": []}', "devices is not a list of one or more"),
        (b'{"version": 1, "devices": [{}]}', r"devices\[0\].capabilities is not an object"),
        (b"[]", "the profile is not an object"),
        (b'{"version": 1,\n?}', "line 2"),
    ],
)
def test_a_wrong_file_is_refused(read, content, complaint):
    with pytest.raises(profile.ProfileError, match=complaint):
        read(content)


def test_a_target_that_no_longer_follows_from_the_capabilities_is_reported(read, report, capfd):
    report["devices"][0]["target"] = {"compute_units": 2, "doubles": True}
    read(report)
    (warning,) = capfd.readouterr().err.splitlines()
    assert "target.compute_units is 2" in warning


@pytest.fixture
def precompile_then_run(run, shapes, tmp_path):
    """Gives the number of times that the real device had to run the pipeline."""

    def count_misses(variables, *options, edit=None):
        variables = variables | {"CHIP_MODULE_CACHE_DIR": tmp_path / "cache"}
        report = json.loads(output_of(run("chipstar", "info", "--json", env=variables)))
        report["devices"][0]["capabilities"] |= edit or {}
        (tmp_path / "target.json").write_text(json.dumps(report))
        target = ("--target", tmp_path / "target.json")
        output_of(run("chipstar", "precompile", shapes, *target, *options, env=variables))
        result = run(shapes, env=variables | {"CHIP_LOGLEVEL": "info"})
        assert output_of(result) == SUM_OF_SHAPES
        return result.stderr.count("processing ")

    return count_misses


BLOCKS = [f"--block={block}" for block in ("256", "33", "16x16", "4x3x2")]


@pytest.mark.parametrize("configuration", KERNELS)
def test_the_real_device_finds_what_was_precompiled(precompile_then_run, configuration):
    options = BLOCKS if configuration == "gpu" else []
    assert precompile_then_run(environment(configuration), *options) == 0


def test_a_native_mapping_is_precompiled_for_the_usual_blocks(precompile_then_run):
    variables = environment(DEFAULT) | {"CHIP_THREAD_MAPPING": "native"}
    assert precompile_then_run(variables) == 2  # 33 and 4x3x2
    assert precompile_then_run(variables, *BLOCKS) == 0


def test_a_wrong_limit_in_the_profile_misses_the_cache(precompile_then_run):
    assert (
        precompile_then_run(environment(DEFAULT), *BLOCKS, edit={"max_parameter_bytes": 512}) == 4
    )


def test_precompile_refuses_what_it_cannot_use(run, shapes, report, tmp_path):
    target = tmp_path / "target.json"
    target.write_text(json.dumps(report))
    for program, more, variables, complaint in [
        (target, (), {}, "holds no linked device code"),
        (shapes, ("--block", "64x64"), {}, "more than 1024 threads"),
        (shapes, (), {"CHIP_MODULE_CACHE_DIR": ""}, "the kernel cache is off"),
        (shapes, ("--target", shapes), {}, "target profile"),
    ]:
        result = run("chipstar", "precompile", program, "--target", target, *more, env=variables)
        assert result.returncode
        assert complaint in result.stderr


def test_every_quirk_is_some_drivers_and_follows_its_version():
    drivers = [
        ("Portable Computing Language", "cpu", "7.1"),
        ("Intel(R) OpenCL", "cpu", "2026.22.11.0.18_160000"),
        ("NVIDIA CUDA", "gpu", "580.95.05"),
        ("Intel(R) OpenCL Graphics", "gpu", "25.18.33578"),
        ("rusticl", "cpu", "26.1.6"),
    ]
    assert {quirk for driver in drivers for quirk in quirks_of(*driver)} == set(get_args(Quirk))
    assert quirks_of("Portable Computing Language", "gpu", "7.1") == ()
    assert quirks_of("Clover", "cpu", "22.3") == ()
    older = quirks_of("Portable Computing Language", "cpu", "3.1+debian")
    assert set(quirks_of(*drivers[0])) - set(older) == {"takes_llvm_intrinsics"}
