"""Random kernels full of divergence, and a model of what warps in lockstep compute for them.

A kernel is a tree of statements. Each can print itself as HIP, and run itself on all threads of
a block at once under a mask, the way a GPU's warps do.
"""

import random
from dataclasses import dataclass

import numpy as np

WARP = 32
VARIABLES = ("a", "b", "c")
BLOCKS = [(32, 1, 1), (64, 1, 1), (96, 1, 1), (70, 1, 1), (16, 6, 1), (8, 4, 3), (5, 3, 3)]
GRID = 2


class State:
    def __init__(self, threads, block):
        rank = np.arange(threads, dtype=np.uint32)
        self.values = {"t": rank, "n": np.uint32(threads), "block": np.uint32(block)}
        self.values |= {"a": rank * np.uint32(2654435761) + np.uint32(block), "b": rank + 7}
        self.values["c"] = np.full(threads, 3 + block, np.uint32)
        self.shared = rank.copy()
        self.returned = np.zeros(threads, bool)
        self.loops = []

    def evaluate(self, expression):
        """Expressions are written in the part of C that Python reads alike."""
        value = eval(expression.replace("/", "//"), {}, self.values)
        return np.broadcast_to(np.asarray(value).astype(np.uint32), self.returned.shape)

    def mix(self, target, value, active):
        old = self.values[target]
        self.values[target] = np.where(active, old * 33 + value.astype(np.uint32), old)

    def per_warp(self, active, function):
        """Gives each thread `function(its warp's slice, the active lanes of that slice)`."""
        result = np.zeros(len(active), np.uint32)
        for first in range(0, len(active), WARP):
            part = slice(first, first + WARP)
            result[part] = function(part, active[part])
        return result


def run_all(statements, state, active):
    for statement in statements:
        active = statement.run(state, active)
    return active


def print_all(statements):
    return "{\n" + "\n".join(statement.source() for statement in statements) + "\n}"


@dataclass
class Assign:
    target: str
    value: str

    def source(self):
        return f"mix({self.target}, {self.value});"

    def run(self, state, active):
        state.mix(self.target, state.evaluate(self.value), active)
        return active


@dataclass
class Vote(Assign):
    def source(self):
        return f"mix({self.target}, __ballot({self.value}));"

    def run(self, state, active):
        votes = state.evaluate(self.value) != 0

        def ballot(part, lanes):
            return sum(1 << int(lane) for lane in np.flatnonzero(lanes & votes[part]))

        state.mix(self.target, state.per_warp(active, ballot), active)
        return active


@dataclass
class Shuffle(Assign):
    """What an inactive lane gives is undefined, so the kernel drops it."""

    mode: str
    operand: str
    width: int

    def source(self):
        shuffle = f"__shfl{self.mode}({self.value}, ({self.operand}) & 31, {self.width})"
        source = f"lane{self.mode}(t % 32, ({self.operand}) & 31, {self.width})"
        return f"mix({self.target}, if_active({shuffle}, {source}));"

    def run(self, state, active):
        values, operands = state.evaluate(self.value), state.evaluate(self.operand) & 31

        def shuffle(part, lanes):
            sources = [
                self.source_lane(n, int(operand)) for n, operand in enumerate(operands[part])
            ]
            return [values[part][n] if n < len(lanes) and lanes[n] else 0 for n in sources]

        state.mix(self.target, state.per_warp(active, shuffle), active)
        return active

    def source_lane(self, lane, operand):
        first = lane - lane % self.width
        wanted = {
            "": first + operand % self.width,
            "_up": lane - operand,
            "_down": lane + operand,
            "_xor": lane ^ operand,
        }[self.mode]
        lowest = 0 if self.mode == "_xor" else first
        return wanted if lowest <= wanted < first + self.width else lane


@dataclass
class Exchange(Assign):
    """Through shared memory, between two barriers."""

    distance: int

    def source(self):
        read = f"mix({self.target}, shared[(t + {self.distance}) % n]);"
        return f"shared[t] = {self.value}; __syncthreads(); {read} __syncthreads();"

    def run(self, state, active):
        state.shared = np.where(active, state.evaluate(self.value), state.shared)
        state.mix(self.target, np.roll(state.shared, -self.distance), active)
        return active


@dataclass
class Count(Assign):
    def source(self):
        return f"mix({self.target}, __syncthreads_count({self.value}));"

    def run(self, state, active):
        count = np.sum(active & (state.evaluate(self.value) != 0))
        state.mix(self.target, np.asarray(count), active)
        return active


@dataclass
class Leave:
    keyword: str
    condition: str

    def source(self):
        return f"if ({self.condition}) {self.keyword};"

    def run(self, state, active):
        leaving = active & (state.evaluate(self.condition) != 0)
        if self.keyword == "return":
            state.returned |= leaving
        else:
            state.loops[-1] |= leaving
        return active & ~leaving


@dataclass
class If:
    condition: str
    then: list
    otherwise: list

    def source(self):
        return f"if ({self.condition}) {print_all(self.then)} else {print_all(self.otherwise)}"

    def run(self, state, active):
        taken = state.evaluate(self.condition) != 0
        return run_all(self.then, state, active & taken) | run_all(
            self.otherwise, state, active & ~taken
        )


@dataclass
class Loop:
    counter: str
    trips: str
    body: list

    def source(self):
        i = self.counter
        return (
            f"for (unsigned {i} = 0, end = {self.trips}; {i} < end; {i}++) {print_all(self.body)}"
        )

    def run(self, state, active):
        trips = state.evaluate(self.trips)
        state.loops.append(np.zeros_like(active))
        for trip in range(trips.max()):
            state.values[self.counter] = np.uint32(trip)
            run_all(self.body, state, active & (trip < trips) & ~state.returned & ~state.loops[-1])
        state.loops.pop()
        return active & ~state.returned


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []

    def value(self):
        pick, number = self.random.choice, self.random.randrange
        names = [*VARIABLES, "t", *self.counters]
        return f"({pick(names)} {pick('+^-')} ({pick(names)} >> {number(5)}) * {number(1, 9)})"

    def small(self, uniform):
        """A number below 4, and whether it is the same in the whole block."""
        uniform = uniform or self.random.random() < 0.25
        sources = ["t", "t / 32", "t / 16", "t / 5", f"{self.value()} / 8", self.value()]
        source = self.random.choice(["block", "n / 16", "block + n"] if uniform else sources)
        return f"(({source} + {self.random.randrange(4)}) % 4)", uniform

    def statements(self, depth, together, in_loop):
        """`together` says that all threads that have not returned are here, as barriers need."""
        count = self.random.randint(1, 3) if depth else self.random.randint(3, 6)
        return [self.statement(depth, together, in_loop) for _ in range(count)]

    def statement(self, depth, together, in_loop):
        pick, target = self.random.choice, self.random.choice(VARIABLES)
        kinds = ["assign", "vote", "shuffle", "shuffle", "leave"]
        kinds += ["if", "if", "loop", "loop"] * (depth < 3) + ["exchange", "count"] * together
        match pick(kinds):
            case "assign":
                return Assign(target, self.value())
            case "vote":
                return Vote(target, f"{self.small(False)[0]} < 3")
            case "shuffle":
                operand = pick([str(self.random.randrange(32)), "1", "16", "block", self.value()])
                mode = pick(["", "_up", "_down", "_xor"])
                return Shuffle(target, self.value(), mode, operand, pick([32, 32, 16, 4]))
            case "exchange":
                return Exchange(target, self.value(), self.random.randrange(1, 50))
            case "count":
                return Count(target, f"{self.small(False)[0]} < 2")
            case "leave":
                keyword = pick(["break", "break", "return"]) if in_loop else "return"
                return Leave(keyword, f"{self.value()} % {pick([3, 7, 11])} == 1")
            case "if":
                number, uniform = self.small(False)
                then, otherwise = (
                    self.statements(depth + 1, together and uniform, in_loop) for _ in range(2)
                )
                return If(f"{number} < {pick([1, 2, 3])}", then, pick([otherwise, []]))
        trips, uniform = self.small(self.random.random() < 0.2)
        self.counters.append(f"i{depth}")
        # Lanes leave a loop one by one, so a loop holds either barriers or breaks.
        together = together and uniform
        body = self.statements(depth + 1, together, not together)
        return Loop(self.counters.pop(), trips, body)


PRELUDE = """
#include <hip/hip_runtime.h>
#include <cstdio>
#include <vector>
__device__ void mix(unsigned &x, unsigned value) { x = x * 33 + value; }
__device__ unsigned if_active(unsigned value, int lane) {
  return __ballot(1) >> lane & 1 ? value : 0;
}
__device__ int lane(int own, int n, int w) { return own / w * w + n % w; }
__device__ int lane_up(int own, int n, int w) { return own % w >= n ? own - n : own; }
__device__ int lane_down(int own, int n, int w) { return own % w + n < w ? own + n : own; }
__device__ int lane_xor(int own, int n, int w) { return (own ^ n) / w <= own / w ? own ^ n : own; }
template <class Kernel> void show(Kernel kernel, dim3 block) {
  std::vector<unsigned> host(GRID * block.x * block.y * block.z);
  unsigned *out;
  hipMalloc(&out, 4 * host.size());
  hipMemset(out, 0, 4 * host.size());
  kernel<<<GRID, block>>>(out);
  hipMemcpy(host.data(), out, 4 * host.size(), hipMemcpyDeviceToHost);
  for (unsigned value : host) printf("%u ", value);
  puts("");
  hipFree(out);
}
""".replace("GRID", str(GRID))

KERNEL = """
__global__ void kernel_{seed}(unsigned *out) {{
  __shared__ unsigned shared[96];
  const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned n = blockDim.x * blockDim.y * blockDim.z, block = blockIdx.x;
  unsigned a = t * 2654435761u + block, b = t + 7, c = 3 + block;
  shared[t] = t;
  __syncthreads();
  {body}
  out[block * n + t] = (a + 3 * b + 5 * c) | 1;
}}
"""


class Kernel:
    def __init__(self, seed):
        generator = Generator(seed)
        self.seed, self.block = seed, generator.random.choice(BLOCKS)
        self.body = generator.statements(0, together=True, in_loop=False)

    def source(self):
        return KERNEL.format(seed=self.seed, body=print_all(self.body))

    def expected(self):
        results = []
        for block in range(GRID):
            state = State(int(np.prod(self.block)), block)
            with np.errstate(over="ignore"):
                active = run_all(self.body, state, ~state.returned)
                results += np.where(active, state.evaluate("(a + 3 * b + 5 * c) | 1"), 0).tolist()
        return results


def program(kernels):
    """Prints one line of results for each kernel."""
    launches = "\n".join(f"show(kernel_{k.seed}, dim3{k.block});" for k in kernels)
    return f"{PRELUDE}{''.join(k.source() for k in kernels)}int main() {{\n{launches}\n}}\n"
