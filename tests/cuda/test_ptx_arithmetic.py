"""PTX instructions against what an NVIDIA GPU gave for the same seeded operands.

PoCL takes minutes to build them all, so it gets a share unless CHIPSTAR_TEST_PTX=all is set.
"""

import math
import os

import configurations
import pytest
from ptx_program import decoded, program_text, read_outputs, recorded, write_operands
from record_ptx import WITHOUT_BITS

from chipstar.compiler.cuda.ptx.lowering import table


def bound(sample):
    """On the error of an approximation, as in PTX's manual but for both sides together."""
    type = sample.results[0]
    if "16" in type:
        return 2**-6 if "bf16" in type else 2**-9
    return 2**-10 if sample.opcode == "tanh" else 2**-19


def agrees(sample, word, got, wanted):
    type = (sample.results[word:] or [sample.memory])[0]
    if got == wanted or not (sample.is_approximate or type == "f64"):
        return got == wanted
    pairs = list(zip(decoded(type, got), decoded(type, wanted), strict=True))
    if sample.is_approximate:
        return all(abs(x - y) <= bound(sample) * max(abs(y), 1) for x, y in pairs)
    return all(map(math.isnan, pairs[0]))  # which operand's payload it keeps is unspecified


def differences(samples, outputs):
    for sample, rows in zip(samples, outputs, strict=True):
        for word, (got, wanted) in enumerate(zip(rows, recorded()[sample], strict=True)):
            pairs = enumerate(zip(got.tolist(), wanted.tolist(), strict=True))
            for trial in [n for n, pair in pairs if not agrees(sample, word, *pair)][:1]:
                operands = " ".join(map(hex, sample.operands()[trial, sample.memory_at :]))
                yield f"{sample.mnemonic} {operands}: {got[trial]:#x}, not {wanted[trial]:#x}"


@pytest.mark.parametrize("configuration", configurations.KERNELS)
def test_instructions_give_the_hardwares_bits(build, run, tmp_path, configuration):
    takes_all = not configuration.startswith("pocl") or os.environ.get("CHIPSTAR_TEST_PTX") == "all"
    samples = list(recorded())[:: 1 if takes_all else 11]
    (source := tmp_path / "arithmetic.cu").write_text(program_text(samples))
    write_operands(samples, tmp_path / "words")
    result = run(build(source), tmp_path / "words", env=configuration)
    assert result.returncode == 0, result.stderr
    wrong = list(differences(samples, read_outputs(samples, tmp_path / "words")))
    assert not wrong, "\n".join(wrong)


def test_the_record_has_every_row_that_gives_bits():
    missing = [
        form.opcode
        for opcode, forms in table().items()
        for form in forms
        if opcode not in WITHOUT_BITS
        if all(s.opcode != opcode or form.bind(tuple(s.modifiers)) is None for s in recorded())
    ]
    assert missing == ["shfl", "vote", "vote"]  # without a mask, which Hopper does not take
