"""Records what an NVIDIA GPU gives for each row of the table of PTX. It needs nvcc, and Hopper.

`python tests/record_ptx.py` writes the record anew, after a change to the table or the operands.
"""

import itertools
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from ptx_program import RECORD, Sample, program_text, read_outputs, write_operands

from chipstar.compiler.cuda.ptx.lowering import table

# These give addresses or states of the device's own, or nothing, or need one address for all
# threads. tests/cuda/ptx.cu runs them.
WITHOUT_BITS = {
    *(
        "ldu",
        "cvta",
        "isspacep",
        "prefetch",
        "prefetchu",
        "membar",
        "fence",
        "cp",
        "bar",
        "barrier",
    ),
    *("mbarrier", "bra", "exit", "trap", "brkpt", "nanosleep"),
}
# A thread's memory is global or shared.
_OTHER_SPACES = {"local", "const"}
_MOST_TRIED, _LEAST_TAKEN = 3000, 6


def _concrete(operand, names):
    def named(found):
        return names.get(found[0], found[0])

    operand = re.sub(r"\b[A-Z]\b", named, operand)
    operand = re.sub(r"wide<(\w)(\d+)>", lambda found: f"{found[1]}{2 * int(found[2])}", operand)
    return re.sub(r"\*[vx]?(\d*)", lambda found: f"*{found[1] or 1}", operand)


def _signature(form, modifiers):
    names = {slot.name: modifier for slot, modifier in zip(form.slots, modifiers, strict=True)}
    result, *sources = (_concrete(operand, names) for operand in (form.result, *form.sources))
    used = [modifier for modifier in modifiers if modifier]
    if form.opcode == "lop3":
        sources[-1] = "0xb4"
    elif form.opcode == "mma":
        types = [modifier for modifier in used if re.fullmatch(r"[a-z]+\d+", modifier)][1:]
        for n, type in enumerate(types):
            if "f" in type:
                sources[n] = re.sub(r"\w+(?=\*)", type + "x2" * ("16" in type), sources[n])
    elif "sync" in used and "aligned" not in used:
        sources[-1] = "0xffffffff"
    elif packed := [modifier for modifier in used[-1:] if modifier.endswith("16x2")]:
        sources[-1] = packed[0]
    return f"{'.'.join([form.opcode, *used])} : {' '.join([result, *sources])}"


def _accepted(samples, folder):
    """Those that NVIDIA's assembler takes. It reports the line of each that it does not."""
    head = ".version 8.5 .target sm_90 .address_size 64 .entry k() {"
    while samples:
        lines = []
        for sample in samples:
            sizes = [{"h": 16, "r": 32, "l": 64}[letter] for letter in sample.constraints]
            registers = "".join(f".reg .b{size} x{n};" for n, size in enumerate(sizes))
            lines.append("{" + registers + re.sub(r"%(\d+)", r"x\1", sample.text) + "}")
        (folder / "row.ptx").write_text("\n".join([head, *lines, "}"]))
        command = ["nvcc", "-arch=sm_90", "-cubin", "row.ptx"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if not result.returncode:
            break
        wrong = {int(n) - 2 for n in re.findall(r"line (\d+); (?:error|fatal)", result.stderr)}
        assert wrong, result.stderr
        samples = [sample for n, sample in enumerate(samples) if n not in wrong]
    return samples


def _is_documented(sample):
    """The assembler takes directed rounding in bfloats' arithmetic, and makes nonsense of it."""
    is_directed = not {"rz", "rm", "rp"}.isdisjoint(sample.modifiers)
    return not (is_directed and sample.opcode != "cvt" and "bf16" in sample.mnemonic)


def _samples_of(form, folder):
    """Random ones, until each choice in the row and each signature has been among them."""
    choices = [sorted(slot.choices - _OTHER_SPACES) + [""] * slot.optional for slot in form.slots]
    chance = random.Random(form.code)
    drawn = dict.fromkeys(tuple(map(chance.choice, choices)) for _ in range(_MOST_TRIED))
    tried = {Sample(_signature(form, modifiers)): modifiers for modifiers in drawn}
    times = Counter()
    for number, sample in enumerate(_accepted(list(filter(_is_documented, tried)), folder)):
        made = [*enumerate(tried[sample]), (*sample.results, *sample.sources)]
        if number < _LEAST_TAKEN or not all(times[choice] for choice in made):
            times.update(made)
            yield sample


def chosen_samples(folder):
    rows = (form for forms in table().values() for form in forms if form.opcode not in WITHOUT_BITS)
    found = itertools.chain.from_iterable(_samples_of(form, folder) for form in rows)
    return list({sample.signature: sample for sample in found}.values())


def record(samples, folder):
    (folder / "all.cu").write_text(program_text(samples))
    write_operands(samples, folder / "words")
    subprocess.run(["nvcc", "-arch=sm_90", "-w", "all.cu", "-o", "all"], cwd=folder, check=True)
    subprocess.run([folder / "all", folder / "words"], check=True)
    outputs = np.concatenate(read_outputs(samples, folder / "words"))
    np.savez_compressed(RECORD, signatures=[s.signature for s in samples], outputs=outputs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(chosen_samples(Path(scratch)), Path(scratch))
