"""Memory on devices whose drivers allow less than HIP programs expect."""

import pytest
from configurations import DEFAULT, ON_GPU, pretending

SVM = "gpu" if ON_GPU else "pocl-svm"
on_cpu = pytest.mark.skipif(ON_GPU, reason="needs the CPU drivers")


def test_kernels_use_registered_memory(run_cases):
    run_cases("registered", env=DEFAULT)


@on_cpu
@pytest.mark.parametrize(("configuration", "grain"), [("pocl-usm", ""), ("pocl-svm", "pinned")])
def test_kernels_use_registered_memory_through_a_mirror(run_cases, configuration, grain):
    variables = pretending(configuration, host_addresses="pinned") | {"CHIP_OCL_SVM_GRAIN": grain}
    log = run_cases("registered", env=variables | {"CHIP_LOGLEVEL": "info"}).stderr
    # A CPU would reach the memory anyway, so only this shows that a host pointer was replaced.
    assert log.count("get a pinned mirror") == 8


@on_cpu
def test_a_kernel_that_polls_a_mirror_is_refused(build, run):
    program = """
    #include <hip/hip_runtime.h>
    __global__ void await(volatile int *flag) { while (!*flag); }
    int main() {
      static int flag = 1;
      hipHostRegister(&flag, sizeof flag, 0);
      await<<<1, 1>>>(&flag);
      return hipGetLastError() == hipErrorNotSupported;
    }"""
    result = run(build(program), env=pretending(host_addresses="pinned"))
    assert result.returncode == 1 and "use hipHostMalloc" in result.stderr


def test_registered_memory_that_the_driver_pins_is_used_in_place(run_cases):
    pinning = {} if ON_GPU else {"host_addresses": "pinned", "quirks": ["pins_buffers_in_place"]}
    log = run_cases("zero_copy", env=pretending(SVM, **pinning) | {"CHIP_LOGLEVEL": "info"}).stderr
    assert (log.count("are pinned in place"), log.count("get a pinned mirror")) == (2, 1)


def with_plain_buffers(**capabilities):
    quirks = {} if ON_GPU else {"quirks": ["fixes_buffer_addresses", "compiles_at_launch"]}
    return pretending(SVM, **capabilities, **quirks)


def test_one_allocation_takes_most_of_the_card(run_cases):
    small_card = {} if ON_GPU else {"memory_bytes": 64 << 20, "largest_allocation": 16 << 20}
    run_cases("most_of_the_card", env=with_plain_buffers(**small_card))


def test_plain_buffers_serve_as_any_device_memory(run_cases):
    run_cases("memory", env=with_plain_buffers(largest_allocation=1 << 20))


@pytest.mark.parametrize("program", ["launches", "untouched", "registered"])
def test_device_memory_that_no_launch_names(run_cases, program):
    quirks = ["keeps_svm_on_device", "maps_pinned_memory", "compiles_at_launch"]
    like_nvidia = {"quirks": quirks, "takes_spirv": False, "host_addresses": "pinned"}
    variables = pretending(SVM, **{} if ON_GPU else like_nvidia) | {"CHIP_LOGLEVEL": "info"}
    log = run_cases(program, env=variables).stderr
    assert log.count("get a pinned mirror") == (8 if program == "registered" and not ON_GPU else 0)


@on_cpu
@pytest.mark.parametrize(
    ("variables", "is_plain"),
    [({}, True), ({"CHIP_OCL_SVM_GRAIN": "coarse"}, False), ({"CHIP_DEVICE_PARTITION": 2}, False)],
)
def test_launches_name_memory_that_may_move(run_python, tmp_path, variables, is_plain):
    code = """if True:
    import chipstar
    source = 'extern "C" __global__ void set(int *out) { *out = 7; }'
    chipstar.compile(source).kernel("set")(1, 1, (out := chipstar.zeros(1, "i4"),))
    assert out.get()[0] == 7
    """
    like_nvidia = pretending(SVM, quirks=["keeps_svm_on_device"], takes_spirv=False)
    dumps = {"CHIP_DUMP_PROCESSED_SPIRV": tmp_path}
    assert run_python(code, env=like_nvidia | variables | dumps).returncode == 0
    (kernel,) = tmp_path.glob("*set*/kernel.cl")
    assert ("ulong address" in kernel.read_text()) == is_plain


@on_cpu
def test_a_refusal_names_the_largest_allocation(run_python):
    code = "import chipstar; chipstar.empty(3 << 29, 'u1')"
    variables = pretending(SVM, memory_bytes=4 << 30) | {"POCL_MEMORY_LIMIT": "1"}
    assert "its largest allocation is " in run_python(code, env=variables).stderr


@on_cpu
def test_concurrent_access_to_usm_is_claimed_only_with_its_bit(run_python):
    code = (
        "from chipstar import hip; print(hip.hipGetDeviceProperties(0)[1].concurrentManagedAccess)"
    )
    for bit in (False, True):
        assert run_python(code, env=pretending(concurrent_usm=bit)).stdout == f"{bit:d}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "is not JSON"), ('{"double": false}', "is it doubles?"), ('{"doubles": 0}', "not true")],
)
def test_wrong_capabilities_are_named(run_python, text, message):
    code = "import chipstar; chipstar.zeros(1, 'i4')"
    assert message in run_python(code, env={"CHIP_OCL_CAPABILITIES": text}).stderr
