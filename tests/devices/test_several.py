"""Several devices, and groups of them. tests/runtime covers peers and the choice of devices."""

import json
import re

import pytest
from configurations import ON_GPU, environment, vendors_directory
from ordering_model import Program

pytestmark = pytest.mark.skipif(ON_GPU, reason="needs the CPU drivers")

TWO = {"POCL_DEVICES": "cpu cpu"}
HALVES = {"CHIP_DEVICE_PARTITION": "2", "POCL_CPU_MAX_CU_COUNT": "2"}
GROUP = {"CHIP_DEVICE_GROUP": "0,1"}
PLATFORMS = {"OCL_ICD_VENDORS": vendors_directory("intel", "pocl")}
PAIRS = {
    "usm": environment("pocl-usm") | TWO,
    "svm": environment("pocl-svm") | HALVES,
    "bufferdevaddr": environment("pocl-bufferdevaddr") | TWO,
    "platforms": PLATFORMS,
}
GROUPS = {
    "halves-usm": environment("pocl-usm") | HALVES | GROUP,
    "two-svm": environment("pocl-svm") | TWO | GROUP,
}


@pytest.mark.parametrize("pair", PAIRS)
def test_two_devices(run_cases, pair):
    run_cases("several", env=PAIRS[pair])
    run_cases("../graphs/capture", "a_capture_spans_devices", env=PAIRS[pair])


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize(
    "program", ["group", "../runtime/streams", "../runtime/memory", "../graphs/structure"]
)
def test_a_group_behaves_as_one_device(run_cases, program, group):
    run_cases(program, env=GROUPS[group])


@pytest.mark.parametrize(("seed", "group"), list(enumerate(GROUPS, 100)))
def test_random_programs_on_a_group(run_cases, seed, group):
    run_cases("../graphs/interpreter", env=GROUPS[group], stdin=Program(seed, length=400).text)


def test_groups_and_single_devices_stand_side_by_side(run):
    variables = {"POCL_DEVICES": "cpu cpu cpu cpu cpu", "CHIP_DEVICE_GROUP": "4,0; 2,3"}
    devices = json.loads(run("chipstar", "info", "--json", env=variables).stdout)["devices"]
    assert [device["name"].count(" + ") for device in devices] == [0, 1, 1]


@pytest.mark.parametrize(
    ("variables", "reason"),
    [
        (PLATFORMS | GROUP, "share no address space: they belong to different platforms"),
        (PAIRS["bufferdevaddr"] | GROUP, "each device has its own addresses"),
        (GROUP, "CHIP_DEVICE_GROUP: no device 1: there are 1"),
        (TWO | {"CHIP_DEVICE_GROUP": "0,1;1"}, "names a device twice"),
        (TWO | {"CHIP_DEVICE_GROUP": "0,x"}, "is not a list of devices"),
    ],
)
def test_an_impossible_group_is_refused_with_the_reason(run_python, variables, reason):
    result = run_python("from chipstar import hip; exit(not hip.hipInit(0)[0])", env=variables)
    assert result.returncode == 0
    assert reason in result.stderr


# No driver here has devices with memories of their own, so these are described as if they had.
SEPARATE_MEMORIES = """
import sys
from chipstar.backends.opencl import discovery
read = discovery.read_capabilities
discovery.read_capabilities = lambda device: read(device)._replace(
    shares_host_memory=False, fine_grain_svm=sys.argv[1] == "fine")
import chipstar
from chipstar.runtime import state
x = chipstar.zeros(4, "i4")
print(state.device(0).memory.name, x.get().sum())
"""


def test_members_with_separate_memories_need_fine_grain_svm(run_python):
    assert run_python(SEPARATE_MEMORIES, "fine", env=TWO | GROUP).stdout == "svm 0\n"
    refused = run_python(SEPARATE_MEMORIES, "coarse", env=TWO | GROUP)
    assert re.search("HipError: .*needs fine-grain SVM", refused.stderr)
