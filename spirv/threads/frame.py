"""The memory of a work-item that runs whole blocks: arrays with one entry for each thread."""

from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import substitute
from chipstar.spirv.ir.types import I64, PTR, align_up
from chipstar.spirv.ir.values import Function, Instruction, Value, constant

CACHE_LINE = 64
# Drivers run work-items on thread stacks, which a few megabytes overflow.
MAX_PRIVATE_BYTES = 1 << 20
# Other devices hold the private memory of thousands of work-items at once.
MAX_PRIVATE_BYTES_OFF_CPU = 1 << 12


class Frame:
    def __init__(self, kernel: Function, capacity: int) -> None:
        self.kernel = kernel
        self.capacity = capacity

    def allocate(self, size: int, alignment: int, name: str = "") -> Value:
        return Builder(self.kernel).variable(size, alignment, name)

    def per_thread(self, size: int, name: str = "", spare: int = 0) -> Value:
        # The extra line keeps the arrays' first entries out of one cache set.
        return self.allocate((self.capacity + spare) * size + CACHE_LINE, CACHE_LINE, name)

    def move_excess_to_scratch(self, limit: int) -> int:
        """Moves the largest arrays to device memory, and returns the bytes a work-item needs."""
        entry = self.kernel.entry
        variables = sorted(
            (i for i in entry.instructions if i.op == "Variable"), key=lambda i: i.literals[0]
        )
        private, size = sum(variable.literals[0] for variable in variables), 0
        offsets: dict[Instruction, int] = {}
        while private > limit:
            variable = variables.pop()
            offsets[variable] = align_up(size, variable.alignment)
            size = align_up(offsets[variable] + variable.literals[0], 2 * CACHE_LINE)
            private -= variable.literals[0]
        if offsets:
            rest, entry.instructions = entry.instructions, []
            b = Builder(self.kernel)
            scratch = b.emit("chip.scratch", PTR, constant(I64, size))
            base = b.element(scratch, b.builtin("WorkgroupId", 0), size)
            replaced: dict[Value, Value] = {v: b.offset(base, at) for v, at in offsets.items()}
            entry.instructions += rest
            substitute(self.kernel, replaced)
        return size
