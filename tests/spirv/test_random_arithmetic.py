"""Random per-thread code must give on the device what the host's own build of it gives.

This covers integer widths, wrapping and jumps in both writers, and the vectoriser's reasoning
about addresses and branches. CHIPSTAR_TEST_KERNELS sets how many kernels there are.
"""

import os
import random

import configurations
import pytest

PER_PROGRAM = 12
COUNT = int(os.environ.get("CHIPSTAR_TEST_KERNELS", PER_PROGRAM))
WIDTHS = [8, 16, 32, 32, 32, 64, 24, 33, 128]
BLOCKS = ["64", "100", "16, 4", "8, 3", "4, 2, 2", "3, 5"]

PRELUDE = """
#include <hip/hip_runtime.h>
#include <cstdio>
#include <vector>
template <int N> using U = unsigned _BitInt(N);
template <int N> using S = _BitInt(N);
using u64 = unsigned long long;
constexpr unsigned kInputs = 1 << 14, kGrid = 3;
struct Inputs { const unsigned char *in8; const unsigned *in32; const u64 *in64; unsigned n; };
template <class Body> __global__ void each_thread(u64 *out, Inputs inputs) {
  const unsigned y = threadIdx.z * blockDim.y + threadIdx.y;
  const unsigned i = (blockIdx.x * blockDim.y * blockDim.z + y) * blockDim.x + threadIdx.x;
  out[i] = Body::run(i, threadIdx.x, y, inputs);
}
template <class Body> void compare(int seed, dim3 block) {
  std::vector<u64> data(kInputs), got(kGrid * block.x * block.y * block.z);
  for (unsigned i = 0; i < kInputs; i++) data[i] = (i + 1) * 0x9e3779b97f4a7c15 ^ i * i;
  u64 *in, *out;
  hipMalloc(&in, 8 * data.size()), hipMalloc(&out, 8 * got.size());
  hipMemcpy(in, data.data(), 8 * data.size(), hipMemcpyHostToDevice);
  auto view = [](u64 *p) { return Inputs{(unsigned char *)p, (unsigned *)p, p, 70}; };
  each_thread<Body><<<kGrid, block>>>(out, view(in));
  hipMemcpy(got.data(), out, 8 * got.size(), hipMemcpyDeviceToHost);
  int wrong = 0, rows = block.y * block.z;
  for (unsigned i = 0; i < got.size(); i++)
    wrong += got[i] != Body::run(i, i % block.x, i / block.x % rows, view(data.data()));
  printf("%d:%d ", seed, wrong);
}
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def index(self):
        base = self.pick(["i", "i", "x", "(y * 40 + x)", "(y * p.n + x)", "(i + p.n)", "k"])
        forms = ["{}", "{} + 5", "{} * 2", "{} * 3 + 1", "{} ^ 5", "{} ^ 16", "{} / 2", "{} % 16"]
        forms += ["{} / 32", "{} | 3", "2000 - {}", "(unsigned char)({} + 250)", "(int){} - -7"]
        forms += ["({} + 9) % p.n", "{} / p.n", "({0} < p.n ? {0} : p.n)", "({} + 40) & 63"]
        return self.pick([*forms, "{} + k * 64", "({} + unsigned(a)) % 1000"]).format(base)

    def value(self, width, depth=2):
        if not depth:
            load = f"p.in{self.pick([8, 32, 32, 64])}[{self.index()}]"
            leaves = ["a", "b", "i", "x", "p.n", load, load, f"{self.random.getrandbits(64)}ull"]
            return f"U<{width}>({self.pick(leaves)})"
        other = self.pick(WIDTHS)
        x, y = self.value(width, depth - 1), self.value(width, depth - 1)
        amount, signed = f"unsigned({y}) % {width}", f"S<{width}>"
        forms = [f"{x} {operator} {y}" for operator in "+-*&|^"]
        forms += [f"{x} << {amount}", f"{x} >> {amount}", f"{signed}({x}) >> {amount}"]
        forms += [f"{x} % ({y} >> 3 | 1)", f"{signed}({x}) / {signed}({y} >> 3 | 1)"]
        forms += [f"{x} < {y} ? {x} : {y}", f"{signed}({x}) >= {signed}({y})"]
        forms += [f"{sign}<{other}>({self.value(other, depth - 1)})" for sign in "US"]
        return f"U<{width}>({self.pick(forms)})"

    def condition(self):
        limit = self.pick(["p.n", "16", "37", "k", "200"])
        return self.pick(
            [
                f"({self.index()}) {self.pick(['<', '>=', '==', '!='])} {limit}",
                f"int(i) - 20 > 3 && x < {limit}",
                f"unsigned({self.value(32, 1)}) % 3",
                "p.n > 5",
            ]
        )

    def statement(self, depth):
        width, target = self.pick(WIDTHS), self.pick("ab")
        value = self.value(width)
        body = (lambda: self.statement(depth + 1) + self.statement(depth + 1)) if depth < 2 else str
        match self.pick(["assign", "assign", "if", "loop", "leave", "array"]):
            case "if":
                return f"if ({self.condition()}) {{ {body()} }} else {{ {self.statement(2)} }}\n"
            case "loop":
                trips = self.pick(["p.n / 16", "x % 4", "3", "i / 64"])
                return f"for (unsigned k = 0; k < {trips}; k++) {{ {body()} }}\n"
            case "leave":
                return f"if ({self.condition()}) {self.pick(['return a', 'goto middle'])};\n"
            case "array":
                return f"own[b % 4] += a; {target} ^= own[i % 4];\n"
        return f"{target} = {target} * 3 + u64({value} >> {max(0, width - 90)});\n"

    def body(self):
        """`middle` is a second way into a loop."""
        return f"""
            u64 a = i, b = 7, own[4] = {{1, 2, 3, 4}};
            unsigned k = 2, rounds = 0;
            {"".join(self.statement(0) for _ in range(3))}
            do {{ a += b >> 3; middle: b += a + 1; }} while (++rounds < p.n / 32);
            return a ^ b;"""


def program(seeds):
    parts, calls = [PRELUDE], []
    for seed in seeds:
        generator = Generator(seed)
        head = "static __host__ __device__ u64 run(unsigned i, unsigned x, unsigned y, Inputs p)"
        parts.append(f"struct Body{seed} {{ {head} {{ {generator.body()} }} }};")
        calls.append(f"compare<Body{seed}>({seed}, dim3({generator.pick(BLOCKS)}));")
    return "\n".join([*parts, "int main() {", *calls, "}"])


@pytest.mark.parametrize("configuration", configurations.KERNELS)
@pytest.mark.parametrize("first_seed", range(0, COUNT, PER_PROGRAM))
def test_device_agrees_with_host(build, run, first_seed, configuration):
    seeds = range(first_seed, first_seed + PER_PROGRAM)
    result = run(build(program(seeds), "-w", "-fno-strict-aliasing"), env=configuration)
    assert (result.stdout.split(), result.stderr) == ([f"{seed}:0" for seed in seeds], "")
