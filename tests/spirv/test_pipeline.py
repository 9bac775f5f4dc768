"""What the pipeline makes of features.hip, judged by Khronos's validator and by clang."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from chipstar.compiler import toolchain
from chipstar.spirv import pipeline
from chipstar.spirv.analysis import describe
from chipstar.spirv.errors import StageError, UnsupportedError
from chipstar.spirv.plan import LaunchPlan
from chipstar.spirv.reader.kernel import load_kernel
from chipstar.spirv.target import Target, variant_for
from chipstar.spirv.text import disassemble

CPU = Target(clock="cycles", llvm_intrinsics=True, streaming_bytes=1 << 24)
SUBGROUPS = Target(thread_mapping="native", warps="subgroups", clock="cycles")
PLAIN_GPU = Target("source", "native", clock="cycles")
NVIDIA = Target("source", "native", "ptx", 90, "ptx", language="CL2.0", max_parameter_bytes=32764)


def process(module, kernel, target=CPU, block=(128, 1, 1), observer=None, **options):
    return pipeline.process(module, kernel, target, variant_for(target, block, **options), observer)


def complaints(command, data):
    result = subprocess.run(command, input=data, capture_output=True)
    return result.stderr.decode() if result.returncode else ""


@pytest.mark.parametrize("target", [CPU, SUBGROUPS], ids=["loops", "subgroups"])
def test_every_stage_is_valid_and_the_last_holds_nothing_of_ours(features, target):
    for kernel in describe(features).kernels:
        stages = {}
        program = process(features, kernel, target, observer=stages.__setitem__)
        assert tuple(stages) == pipeline.PASS_NAMES
        # The validator does not know the extension that allows integers of any width.
        first = pipeline.PASS_NAMES.index("integers") if kernel == "wide_integers" else 0
        for module in {*list(stages.values())[first:], program.code}:
            assert complaints([toolchain.tool("spirv-val"), "-"], module) == "", kernel
        if target is CPU:
            load_kernel(program.code, program.plan.entry_point)
        text = disassemble(program.code)
        assert not re.search(r"__chip|UserSemantic|OpVariable \S+ CrossWorkgroup|OpExtension", text)
        assert set(re.findall(r"OpTypeInt (\d+)", text)) <= {"8", "16", "32", "64"}
        assert ("OpControlBarrier" in text) <= (target is SUBGROUPS)


@pytest.mark.parametrize(
    ("target", "triple"), [(NVIDIA, "nvptx64-nvidia-nvcl"), (PLAIN_GPU, "spir64")]
)
def test_source_compiles(features, target, triple):
    for kernel in describe(features).kernels:
        program = process(features, kernel, target)
        clang = [toolchain.tool("clang-19"), "-x", "cl", "-target", triple, "-fsyntax-only"]
        assert complaints([*clang, *program.plan.build_options, "-"], program.code) == "", kernel


@pytest.mark.parametrize(
    ("kernel", "target", "fences"),
    [("exchange", CPU, 1), ("no_exchange", CPU, 0), ("exchange", NVIDIA, 0)],
)
def test_only_exchanges_between_lanes_get_a_fence(features, kernel, target, fences):
    variant = variant_for(target, (128, 1, 1))
    before, after = (
        disassemble(pipeline.run_pass(features, kernel, name, target, variant))
        for name in ("survey", "exchanges")
    )
    assert after.count("OpFunctionCall") - before.count("OpFunctionCall") == fences


@pytest.mark.parametrize(
    ("kernel", "streams"), [("direct", True), ("in_place", False), ("publishing", False)]
)
def test_only_unread_and_unordered_results_bypass_the_cache(features, kernel, streams):
    text = disassemble(process(features, kernel).code)
    assert ("Nontemporal" in text, "sfence" in text) == (streams, streams)


def test_a_block_deeper_than_nvidia_allows_becomes_one_row(features):
    assert process(features, "direct", NVIDIA, block=(2, 1, 64)).plan.work_group == (2, 1, 64)
    assert process(features, "direct", NVIDIA, block=(1, 1, 128)).plan.work_group == (128, 1, 1)


def test_source_keeps_what_makes_code_fast(features):
    source = process(features, "wide", NVIDIA, block=(32, 4, 1)).code.decode()
    assert "reqd_work_group_size(32, 4, 1)" in source
    assert re.search(r"__global uchar \* restrict in_0", source)
    assert len(re.findall(r"\*\(__global \w+4_align16 \*\)", source)) == 2
    assert "#pragma unroll 1" in source


def test_nvidia_gets_its_own_instructions(features):
    source = process(features, "hardware", NVIDIA).code.decode()
    for instruction in ("shfl.sync.bfly", "redux.sync", "atom.global.add.f32", "mul.rn.f16"):
        assert instruction in source
    assert "asm" not in process(features, "hardware", PLAIN_GPU).code.decode()


def test_subgroups_of_32_serve_as_warps(features):
    program = process(features, "hardware", SUBGROUPS, block=(16, 16, 1))
    assert program.plan.work_group == (256, 1, 1)
    assert "SubgroupSize 32" in disassemble(program.code)


def test_a_gpu_without_warps_falls_back_on_thread_loops(features):
    assert process(features, "hardware", PLAIN_GPU).plan.max_work_items > 0
    assert process(features, "either_space", PLAIN_GPU).plan.max_work_items == 0


@pytest.mark.parametrize(
    ("lacking", "refused", "cause"),
    [
        ({"doubles": False}, "through_struct", "double precision"),
        ({"int64_atomics": False}, "wide_integers", "64-bit atomics"),
        ({"generic_pointers": False}, "either_space", "more than one address space"),
        ({"clock": "none"}, "timed", "clock"),
    ],
)
def test_a_missing_feature_fails_only_the_kernels_that_use_it(features, lacking, refused, cause):
    failures = {}
    for kernel in describe(features).kernels:
        try:
            process(features, kernel, replace(PLAIN_GPU, **lacking))
        except StageError as error:
            failures[kernel] = error
    assert list(failures) == [refused]
    error = failures[refused]
    assert isinstance(error.cause, UnsupportedError)
    assert re.search(f"kernel {refused}: stage '{error.stage}' .*{cause}", str(error))
    assert load_kernel(error.stage_input, refused).kernel.name == refused


def test_only_stored_pointers_count_as_indirect_access(features):
    indirect = {k for k in describe(features).kernels if process(features, k).plan.indirect_access}
    assert indirect == {"through_struct", "through_variable"}
    assert process(features, "direct", pointers_as_values=True).plan.indirect_access


def test_arguments_past_the_limit_go_through_memory(features):
    def kinds(target):
        return {slot.kind for slot in process(features, "large_parameter", target).plan.slots}

    assert kinds(CPU) == {"pointer", "spill"}
    assert kinds(NVIDIA) == {"pointer", "value"}


def test_threads_become_vectors_unless_an_index_could_wrap_unseen(features):
    def has_vector_loads(**options):
        text = disassemble(process(features, "direct", **options).code)
        vectors = re.findall(r"(%\w+) = OpTypeVector %\w+ 16", text)
        return any(f"OpLoad {vector} " in text for vector in vectors)

    assert has_vector_loads()
    assert not has_vector_loads(largest_allocation=1 << 40)


def test_all_block_shapes_share_a_few_programs_under_thread_loops():
    shapes = [(x, y, 1) for x in range(1, 1025) for y in range(1, 1024 // x + 1)]
    assert len({variant_for(CPU, shape) for shape in shapes}) <= 24
    assert variant_for(NVIDIA, (64, 1, 1)) != variant_for(NVIDIA, (32, 2, 1))


def test_the_result_is_reproducible_and_survives_json(features):
    first, second = (process(features, "hardware") for _ in range(2))
    assert first == second
    assert LaunchPlan.from_json(first.plan.to_json()) == first.plan


@pytest.mark.parametrize(
    "target",
    [
        replace(CPU, check="race"),
        replace(SUBGROUPS, check="memory"),
        replace(NVIDIA, check="memory"),
    ],
    ids=["loops", "subgroups", "nvidia"],
)
def test_checked_kernels_are_valid(features, target):
    judge = [toolchain.tool("spirv-val")]
    if target.program_format == "source":
        judge = [toolchain.tool("clang-19"), "-x", "cl", "-cl-std=CL2.0", "-fsyntax-only"]
        judge += ["-target", "nvptx64-nvidia-nvcl"]
    for kernel in describe(features).kernels:
        program = process(features, kernel, target)
        assert program.plan.checks.sites, kernel
        assert complaints([*judge, "-"], program.code) == "", kernel


def test_checked_threads_still_become_vectors(features):
    text = disassemble(process(features, "direct", replace(CPU, check="memory")).code)
    assert any(f"OpLoad {v} " in text for v in re.findall(r"(%\w+) = OpTypeVector %\w+ 16", text))


def test_the_check_passes_change_nothing_unless_asked(features):
    stages = {}
    plan = process(features, "hardware", observer=stages.__setitem__).plan
    modules = list(stages.values())
    checking = [number for number, name in enumerate(stages) if name.startswith("check")]
    assert len(checking) == 4
    assert all(modules[number] == modules[number - 1] for number in checking)
    assert plan.checks is None


def test_every_pass_is_run_explained_and_listed():
    root = Path(__file__).parents[2]
    files = {path.stem.replace("_", "-"): path for path in root.glob("spirv/passes/[a-z]*.py")}
    del files["context"]
    assert sorted(files) == sorted(pipeline.PASS_NAMES[1:])
    for path in files.values():
        parts = re.findall(r"^(Problem|Rewrite|Limits):", path.read_text(), re.MULTILINE)
        assert parts == ["Problem", "Rewrite", "Limits"], path
    listed = re.findall(r"^\| `([a-z-]+)` ", (root / "docs/Pipeline.md").read_text(), re.MULTILINE)
    assert tuple(listed) == pipeline.PASS_NAMES
