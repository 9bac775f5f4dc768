"""A program that runs PTX instructions on seeded operands, one trial in each thread.

A sample is written as a row of the table is, but with every choice made:
"ld.global.v2.u32 : {u32*2} [global]". Each value takes a word of 64 bits, and memory takes two.
"""

import random
import re
from functools import cache
from pathlib import Path

import numpy as np

RECORD = Path(__file__).parent / "cuda" / "ptx_on_hopper.npz"
TRIALS, PER_KERNEL = 64, 40
_FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "tf32": 23, "f64": 52}
_CONSTRAINTS = {8: "h", 16: "h", 32: "r", 64: "l"}
_HOST = """
#include <fstream>
int main(int, char **files) {
  Word *words;
  cudaMallocManaged(&words, 8 * WORDS);
  std::ifstream(files[1]).read((char *)words, 8 * WORDS);
  for (auto kernel : kernels)
    kernel<<<1, TRIALS>>>(words);
  if (cudaDeviceSynchronize())
    return 1;
  std::ofstream(files[1]).write((char *)words, 8 * WORDS);
}
"""


def width(type):
    bits = 32 if type == "pred" else int(re.search(r"\d+", type)[0])
    return bits * (2 if type.endswith("x2") else 1)


def _encoded(type, number):
    if type == "bf16":
        return _encoded("f32", number) >> 16
    return int.from_bytes(np.dtype(f"<f{width(type) // 8}").type(number).tobytes(), "little")


def decoded(type, word):
    """The numbers in a word of floats."""
    element = type.removesuffix("x2")
    parts = np.array([word], np.uint64).view(f"u{width(element) // 8}")[: 1 + (element != type)]
    if element == "bf16":
        parts = parts.astype(np.uint32) << 16
    return parts.view(f"f{parts.itemsize}").tolist()


def _operand(type, chance, usual=None):
    """`usual` gives the only floats that are wanted."""
    if type.endswith("x2"):
        low, high = (_operand(type[:-2], chance, usual) for _ in range(2))
        return low | high << width(type) // 2
    size, fraction = width(type), _FRACTION_BITS.get(type)
    bits, kind = chance.getrandbits(size), chance.randrange(4)
    if type == "pred":
        return int(kind > 0)
    if fraction and usual:
        return _encoded(type, usual())
    if kind == 0:  # low zeros make ties in conversions
        return bits >> (zeros := chance.choice([0, 0, 12, 15, 20, 28]) % size) << zeros
    if not fraction:
        edge = chance.choice([0, 2 ** (size - 1)]) + chance.randint(-2, 2)
        return (edge if kind == 1 else chance.randrange(70)) % 2**size
    infinity = 2 ** (size - 1) - 2**fraction
    edge = chance.choice([0, 1, 3, 2**fraction, infinity - 1, infinity, infinity + 1])
    number = chance.uniform(-4, 4) if kind == 2 else chance.randint(-40, 40) / 4
    return edge | bits & 1 << size - 1 if kind == 1 else _encoded(type, number)


class Sample:
    def __init__(self, signature):
        self.signature, (self.mnemonic, _, result, *sources) = signature, signature.split()
        self.opcode, *self.modifiers = self.mnemonic.split(".")
        self.results, self.sources, self.space = [], [], None
        self._before, self._after = [], []
        if is_carried := self.opcode in ("addc", "subc", "madc"):
            self._before.append(f".reg .b32 t; add.cc.u32 t, {self._source('u32')}, 0x80000000;")
        spelled = [] if result == "-" else ["|".join(map(self._result, result.split("|")))]
        spelled += map(self._source, sources)
        if "cc" in self.modifiers:
            self._after.append(f"addc.u32 {self._result('u32')}, 0, 0;")
        text = " ".join([*self._before, f"{self.mnemonic} {', '.join(spelled)};", *self._after])
        # Sources are numbered after the results, and an address comes last.
        text = re.sub(r"%s(\d+)", lambda n: f"%{len(self.results) + int(n[1])}", text)
        text = text.replace("%a", f"%{len(self.results) + len(self.sources)}")
        self.text = f"{{ {text} }}" if self._before or is_carried else text
        self.memory = self.sources[-1] if self.opcode in ("atom", "red") else "u32"
        # A thread has its results, then its memory, which is aligned, then its sources.
        self.memory_at = len(self.results) + len(self.results) % 2
        self.outputs = self.memory_at + 2 * bool(self.space)
        self.words = self.outputs + len(self.sources) + len(self.sources) % 2

    def _register(self, type):
        name = f"r{len(self._before)}"
        self._before.append(f".reg .{'pred' if type == 'pred' else 'b8'} {name};")
        return name

    def _vector(self, operand, each):
        type, count = operand.strip("{}").split("*")
        parts = ", ".join(each(type) for _ in range(int(count)))
        return parts if count == "1" and self.opcode in ("ld", "ldu", "st") else f"{{{parts}}}"

    def _result(self, type):
        if type.startswith("{"):
            return self._vector(type, self._result)
        name = f"%{len(self.results)}"
        self.results.append(type)
        if type == "pred" or (type == "u8" and self.opcode == "mov"):
            inner = self._register(type)
            copy = f"selp.u32 {name}, 1, 0," if type == "pred" else f"cvt.u16.u8 {name},"
            self._after.append(f"{copy} {inner};")
            return inner
        return name

    def _source(self, type):
        if type.startswith("{"):
            return self._vector(type, self._source)
        if type.startswith("["):
            self.space = type.strip("[]") or "generic"
            return "[%a]"
        if type.startswith("0x"):
            return type
        name = f"%s{len(self.sources)}"
        self.sources.append(type)
        if type == "pred" or (type == "u8" and self.opcode == "mov"):
            inner = self._register(type)
            copy = (
                f"setp.ne.u32 {inner}, {name}, 0;"
                if type == "pred"
                else f"cvt.u8.u16 {inner}, {name};"
            )
            self._before.append(copy)
            return inner
        return name

    @property
    def is_approximate(self):
        return not {"approx", "full"}.isdisjoint(self.modifiers)

    @property
    def constraints(self):
        letters = [_CONSTRAINTS[width(type)] for type in (*self.results, *self.sources)]
        return letters + ["l"] * bool(self.space)

    def operands(self):
        """A row of words for each trial."""
        chance, usual = random.Random(self.signature), None
        if self.is_approximate:
            usual = lambda: chance.uniform(0.01, 3)  # noqa: E731
        elif self.opcode == "mma":  # whose sums are then exact, in any order
            usual = lambda: chance.randint(-4, 4)  # noqa: E731
        rows = np.zeros((TRIALS, self.words), np.uint64)
        for trial, row in enumerate(rows):
            sources = [_operand(type, chance, usual) for type in self.sources]
            if trial % 8 == 0 and self.sources[-2:] == self.sources[-1:] * 2 and sources:
                sources[-1] = sources[-2]
            if self.opcode == "fns":  # it is undefined beyond the word
                sources[1:] = sources[1] % 32, chance.randint(-9, 9) % 2**32
            row[self.outputs :][: len(sources)] = sources
            for word in range(self.memory_at, self.outputs):
                above = chance.getrandbits(64) << width(self.memory)
                row[word] = (above | _operand(self.memory, chance)) % 2**64
            if "cas" in self.modifiers and trial % 2:
                row[self.outputs] = int(row[self.memory_at]) % 2 ** width(self.memory)
        return rows

    def code(self, start):
        """C++, for words that begin at `start`."""
        types = {"h": "uint16_t", "r": "uint32_t", "l": "Word"}
        letters, count = self.constraints, len(self.results)
        outputs = [f'"={letter}"(y{n})' for n, letter in enumerate(letters[:count])]
        inputs = [
            f'"{letter}"({types[letter]}(x[{self.outputs + n}]))'
            for n, letter in enumerate(letters[count:][: len(self.sources)])
        ]
        before = [f"Word *x = words + {start} + {self.words} * threadIdx.x;"]
        before += [f"{types[letter]} y{n};" for n, letter in enumerate(letters[:count])]
        after = [f"x[{n}] = y{n};" for n in range(count)]
        memory = f"x + {self.memory_at}"
        if self.space == "global":
            inputs.append(f'"l"({memory})')
        elif self.space:
            own = "own" if self.space == "generic" else "__cvta_generic_to_shared(own)"
            inputs.append(f'"l"({own})')
            before.append(f"copy(own, {memory}), __syncwarp();")
            after.append(f"__syncwarp(), copy({memory}, own);")
        clobber = ' : "memory"' * bool(self.space)
        statement = (
            f'asm volatile("{self.text}" : {", ".join(outputs)} : {", ".join(inputs)}{clobber});'
        )
        return " ".join(["{", *before, statement, *after, "}"])


def program_text(samples):
    """Its argument is a file of all samples' words, which it updates."""
    starts = np.cumsum([0, *(TRIALS * sample.words for sample in samples)])
    code = [sample.code(start) for sample, start in zip(samples, starts, strict=False)]
    firsts = range(0, len(code), PER_KERNEL)
    lines = [
        "#include <cstdint>",
        "typedef unsigned long long Word;",
        f"const int TRIALS = {TRIALS}, WORDS = {starts[-1]};",
        "__device__ void copy(Word *to, Word *from) { to[0] = from[0], to[1] = from[1]; }",
    ]
    for first in firsts:
        lines += [f"__global__ void k{first}(Word *words) {{"]
        lines += ["__shared__ __align__(16) Word all[TRIALS][2]; Word *own = all[threadIdx.x];"]
        lines += [*code[first : first + PER_KERNEL], "}"]
    kernels = ", ".join(f"k{first}" for first in firsts)
    return "\n".join([*lines, f"void (*kernels[])(Word *) = {{{kernels}}};", _HOST])


def write_operands(samples, file):
    np.concatenate([sample.operands().ravel() for sample in samples]).tofile(file)


def read_outputs(samples, file):
    """For each sample, the results and the memory: a row for each word, with its trials."""
    ends = np.cumsum([TRIALS * sample.words for sample in samples])
    parts = zip(samples, np.split(np.fromfile(file, np.uint64), ends[:-1]), strict=True)
    return [words.reshape(TRIALS, -1).T[: sample.outputs] for sample, words in parts]


@cache
def recorded():
    """Each sample, with what the hardware gave."""
    with np.load(RECORD) as record:
        samples = [Sample(signature) for signature in record["signatures"].tolist()]
        ends = np.cumsum([sample.outputs for sample in samples])
        return dict(zip(samples, np.split(record["outputs"], ends[:-1]), strict=True))
