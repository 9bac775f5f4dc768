"""What NVIDIA's driver gets of a program's PTX, judged by NVIDIA's assembler."""

import re
import subprocess
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import configurations
import pytest
from pipeline_targets import CPU, NVIDIA
from ptx_program import program_text, recorded

from chipstar import toolchain
from chipstar.backends.interface import Built
from chipstar.backends.opencl import ptx_edits
from chipstar.base import code_object
from chipstar.spirv import pipeline
from chipstar.spirv.analysis import describe
from chipstar.spirv.errors import StageError
from chipstar.spirv.target import variant_for

HERE = Path(__file__).parent
HOPPER = replace(NVIDIA, wall_clock_mhz=1000)
needs_compiler = pytest.mark.skipif(configurations.ON_GPU, reason="needs the compiler")


@pytest.fixture(scope="module")
def module_of(build):
    return lambda source: code_object.unpack(build(source, "-arch=sm_80", "-fatbin").read_bytes())


@pytest.fixture
def lowered(module_of):
    def lower(kernel, target=HOPPER, block=(64, 1, 1)):
        module = module_of(HERE / "native_ptx.cu")
        return pipeline.process(module, kernel, target, variant_for(target, block))

    return lower


def assemble(program, folder):
    clang = [toolchain.tool("clang-19"), "-x", "cl", "-target", "nvptx64-nvidia-nvcl", "-O1", "-S"]
    clang += ["-march=sm_90a", "-Xclang=-target-feature", "-Xclang=+ptx85", "-", "-o", "-"]
    ptx = subprocess.check_output([*clang, *program.plan.build_options], input=program.code)
    # The driver would supply OpenCL's built-in functions, and ptx_edits.py the rest.
    ptx = re.sub(rb"/\*sm_90a|sm_90a\*/", b"", re.sub(rb"(?m)^(\.func[^;{]*);", rb"\1{ret;}", ptx))
    (folder / "k.ptx").write_bytes(ptx)
    ptxas = metadata.distribution("nvidia-cuda-nvcc-cu12").locate_file("nvidia/cuda_nvcc/bin/ptxas")
    result = subprocess.run([ptxas, "-arch=sm_90a", "k.ptx"], cwd=folder, capture_output=True)
    # It also says when it has had to make `wgmma` wait.
    assert (result.returncode, result.stdout + result.stderr) == (0, b"")


@needs_compiler
@pytest.mark.parametrize("name", ["ptx.cu", "native_ptx.cu", "examples.cu"])
def test_the_assembler_takes_every_kernel(module_of, tmp_path, name):
    (tmp_path / "examples.cu").write_text(program_text(list(recorded())[::3]))
    module = module_of((tmp_path if name == "examples.cu" else HERE) / name)
    kernels = [kernel for kernel in describe(module).kernels if not kernel.startswith("refused")]
    assert len(kernels) >= 4
    for kernel in kernels:
        assemble(
            pipeline.process(module, kernel, HOPPER, variant_for(HOPPER, (64, 1, 1))), tmp_path
        )


@needs_compiler
def test_instructions_stay_themselves(lowered):
    code = lowered("tiles").code.decode()
    for text in ("cvta.to.shared", "cp.async.cg", "cp.async.wait_group 0", "ldmatrix.sync", "lop3"):
        assert text in code
    assert "%1, %2, %3, 234;" in code and "shfl" not in code


@needs_compiler
@pytest.mark.parametrize(
    ("target", "block"),
    [
        (replace(HOPPER, ptx_architecture=75), (64, 1, 1)),
        (replace(HOPPER, check="memory"), (64, 1, 1)),
        (replace(HOPPER, max_work_group=64), (128, 1, 1)),
        (HOPPER, (1, 1, 128)),
        (CPU, (64, 1, 1)),
    ],
    ids=["older", "checked", "small groups", "flattened", "cpu"],
)
def test_elsewhere_only_the_known_ones_run(lowered, target, block):
    assert not re.search(rb"cp\.async|ldmatrix|cvta\.to", lowered("tiles", target, block).code)
    with pytest.raises(StageError, match=r"native_ptx.cu:\d+: the PTX 'vabsdiff4"):
        lowered("unknown", target, block)


@needs_compiler
def test_a_carry_never_passes_between_the_two_forms(lowered):
    assert b"addc" in lowered("carries").code
    assert not re.search(rb"addc|add\.cc", lowered("carries_through_a_kept_register").code)


@needs_compiler
def test_threads_may_leave_a_wait_apart_and_a_fault_ends_it(lowered):
    assert b"barrier.sync 0" in lowered("waits_in_a_statement").code
    code = lowered("waits_in_a_loop").code
    assert b"barrier.sync 0" in code
    assert re.search(rb'for \(;;\) \{[^;]*volatile __global[^"]*"[^"]*ld\.acquire', code)


@needs_compiler
def test_cudas_functions_wait_for_the_programs_own_ptx(lowered):
    code = lowered("waits_by_functions").code
    assert b'"barrier.sync %0;" :  : "r"(3U)' in code and b"cp.async.wait_group 0" in code


@needs_compiler
def test_a_sleep_is_the_hardwares_own(lowered):
    assert b"nanosleep.u32" in lowered("sleeps").code
    assert b"nanosleep.u32" not in lowered("sleeps", CPU).code


@needs_compiler
def test_unknown_accesses_count_as_reaching_any_memory(lowered):
    assert lowered("unknown").plan.indirect_access
    assert not lowered("on_registers").plan.indirect_access


@needs_compiler
@pytest.mark.parametrize("kernel", ["label", "quote", "kept_register", "constant_memory"])
def test_what_cannot_be_handed_on_is_refused(lowered, kernel):
    with pytest.raises(StageError, match="is not supported"):
        lowered(f"refused_{kernel}")


@pytest.mark.parametrize("configuration", configurations.KERNELS)
def test_values(build, run, configuration):
    result = run(build(HERE / "native_ptx.cu", "-arch=sm_80"), env=configuration)
    unknown = "1030507" if configurations.ON_GPU else "refused"
    assert result.stdout == f"tiles 1 carries 0 4 kept 0 4 unknown {unknown}\n", result.stderr


def test_insertions_into_64_bits_become_masks():
    ptx = b"""
\tbfi.b64 \t%rd3, %rd2, %rd1, 16, 48;
\tbfi.b64 \t%rd5, %rd4, %rd3, 32, 32;"""
    masks, whole_words = ptx_edits.edited(b"", Built(ptx, "")).binary.strip().splitlines()
    assert masks == (
        b"{ .reg .b64 field, rest; shl.b64 field, %rd2, 16; and.b64 field, field,"
        b" 0xffffffffffff0000; and.b64 rest, %rd1, 0xffff; or.b64 %rd3, field, rest; }"
    )
    assert ptx_edits.edited(b"", Built(whole_words, "")) is None
