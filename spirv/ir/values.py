"""Values, instructions, blocks and functions."""

import struct
from collections.abc import Iterable, Sequence
from functools import cache

from chipstar.spirv.ir.graphs import reverse_postorder
from chipstar.spirv.ir.types import BOOL, PTR, VOID, Space, Type
from chipstar.spirv.target import warp_size_of

NO_FLAGS: frozenset[str] = frozenset()
_FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}


class Value:
    __slots__ = ("name", "type")

    def __init__(self, type: Type, name: str = "") -> None:
        self.type = type
        self.name = name


class Constant(Value):
    """A scalar's bit pattern, or a composite's members. A composite with none is all zeros."""

    __slots__ = ("bits", "members")

    def __init__(self, type: Type, bits: int, members: tuple["Constant", ...]) -> None:
        super().__init__(type)
        self.bits = bits
        self.members = members

    @property
    def signed(self) -> int:
        return self.bits - (self.bits >> self.type.bits - 1 << self.type.bits)

    @property
    def real(self) -> float:
        data = self.bits.to_bytes(self.type.size, "little")
        return float(struct.unpack(_FLOAT_CODES[self.type.bits], data)[0])

    def member(self, index: int) -> "Constant":
        return self.members[index] if self.members else constant(self.type.member(index), 0)


_interned = cache(Constant)


def constant(type: Type, bits: int) -> Constant:
    """The constant with this bit pattern; in every lane, if `type` is a vector."""
    if type.kind == "vector" and bits:
        return composite(type, [constant(type.scalar, bits)] * type.count)
    return _interned(type, bits & (1 << type.bits) - 1, ())


def real_constant(type: Type, value: float) -> Constant:
    data = struct.pack(_FLOAT_CODES[type.scalar.bits], value)
    return constant(type, int.from_bytes(data, "little"))


def composite(type: Type, members: Iterable[Constant]) -> Constant:
    return _interned(type, 0, tuple(members))


TRUE, FALSE = constant(BOOL, 1), constant(BOOL, 0)
NOTHING = constant(VOID, 0)
# Stands on paths where a pointer has no use. Unlike null, it fits any address space.
NO_POINTER = Constant(PTR, 0, ())


class Argument(Value):
    """A function's parameter. A kernel's pointers say which `space` they point into.

    With `by_value`, it points to a private copy of that many bytes.
    """

    __slots__ = ("alignment", "by_value", "no_alias", "space")

    def __init__(self, type: Type, name: str = "", space: Space = Space.GENERIC) -> None:
        super().__init__(type, name)
        self.space = space
        self.by_value = 0
        self.alignment = 1
        self.no_alias = False


class SharedVariable(Value):
    """The address of a block's static shared memory."""

    __slots__ = ("alignment", "size")

    def __init__(self, name: str, size: int, alignment: int) -> None:
        super().__init__(PTR, name)
        self.size = size
        self.alignment = alignment


class Instruction(Value):
    """`blocks` holds a terminator's targets, or the predecessor for each of a phi's arguments.

    Flags: volatile, ordered (atomics), nsw, nuw, and sat, rte, rtz, rtp, rtn (conversions).
    `line` is the source's "file:line", if known.
    """

    __slots__ = ("alignment", "args", "blocks", "flags", "line", "literals", "op")

    def __init__(
        self,
        op: str,
        type: Type,
        args: Iterable[Value] = (),
        *,
        blocks: Iterable["Block"] = (),
        literals: Iterable[int] = (),
        flags: frozenset[str] = NO_FLAGS,
        alignment: int = 0,
        name: str = "",
        line: str = "",
    ) -> None:
        self.type = type
        self.name = name
        self.line = line
        self.op = op
        self.args = list(args)
        self.blocks = list(blocks)
        self.literals = tuple(literals)
        self.flags = flags
        self.alignment = alignment

    def copy(self, args: Iterable[Value] | None = None, type: Type | None = None) -> "Instruction":
        copy = object.__new__(Instruction)  # twice as fast as the constructor
        copy.op, copy.type, copy.name, copy.line = self.op, type or self.type, self.name, self.line
        copy.args, copy.blocks = [*(self.args if args is None else args)], [*self.blocks]
        copy.literals, copy.flags, copy.alignment = self.literals, self.flags, self.alignment
        return copy

    def incoming(self, predecessor: "Block") -> Value:
        return self.args[self.blocks.index(predecessor)]

    def add_incoming(self, value: Value, predecessor: "Block") -> None:
        self.args.append(value)
        self.blocks.append(predecessor)

    @property
    def callee(self) -> "Function | None":
        first = self.args[0] if self.args else None
        return first if isinstance(first, Function) else None


class Block:
    __slots__ = ("instructions", "name", "unroll")

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.instructions: list[Instruction] = []
        # On a loop's header: how often to unroll (0 for fully), or None to leave it open.
        self.unroll: int | None = None

    @property
    def terminator(self) -> Instruction:
        return self.instructions[-1]

    @property
    def successors(self) -> list["Block"]:
        targets = self.instructions[-1].blocks
        if len(targets) == 2 and targets[0] is not targets[1]:
            return targets[:]
        return targets if len(targets) < 2 else list(dict.fromkeys(targets))

    @property
    def phis(self) -> list[Instruction]:
        for count, instruction in enumerate(self.instructions):
            if instruction.op != "Phi":
                return self.instructions[:count]
        return self.instructions[:]


class Function(Value):
    """A function is whatever its entry block reaches. `type` is its result's."""

    __slots__ = ("arguments", "entry", "keep_out_of_line")

    def __init__(self, name: str, result: Type, arguments: Sequence[Argument] = ()) -> None:
        super().__init__(result, name)
        self.arguments = list(arguments)
        self.entry = Block("entry")
        self.keep_out_of_line = False

    def blocks(self) -> list[Block]:
        """In reverse postorder, so that a block follows those that dominate it."""
        # graphs.reverse_postorder, without its calls: every pass asks for this many times.
        order: list[Block] = []
        seen: set[Block] = set()
        pending: list[Block | None] = [self.entry]  # None: the last block of `path` is done
        path: list[Block] = []
        while pending:
            block = pending.pop()
            if block is None:
                order.append(path.pop())
            elif block not in seen:
                seen.add(block)
                path.append(block)
                pending.append(None)
                targets = block.instructions[-1].blocks
                pending += targets if len(targets) < 3 else dict.fromkeys(targets)
        order.reverse()
        return order

    def instructions(self) -> list[Instruction]:
        found: list[Instruction] = []
        for block in self.blocks():
            found += block.instructions
        return found

    def callees(self) -> list["Function"]:
        calls = [i for i in self.instructions() if i.op == "FunctionCall"]
        return list(dict.fromkeys(callee for call in calls if (callee := call.callee)))


# An annotation that goes on with a number of bytes.
DYNAMIC_ALIGNMENT = "chip.dynamic_alignment="


class Module:
    """One kernel and whatever it calls."""

    def __init__(self, kernel: Function, annotations: tuple[str, ...] = ()) -> None:
        self.annotations = annotations
        self.kernel = kernel
        self.work_group: tuple[int, int, int] | None = None
        self.subgroup_size = 0
        # The code has its own vectors, so the driver need not make any across work-items.
        self.vectorised = False

    @property
    def flushes_denormals(self) -> bool:
        return "chip.flush_denormals" in self.annotations

    @property
    def warp_size(self) -> int:
        return warp_size_of(self.annotations)

    @property
    def dynamic_alignment(self) -> int:
        """Of dynamic shared memory, if a `local` argument would not have it. Otherwise 0."""
        found = (text for text in self.annotations if text.startswith(DYNAMIC_ALIGNMENT))
        return int(next(found, "0").removeprefix(DYNAMIC_ALIGNMENT))

    @property
    def needs_lockstep(self) -> bool:
        return "chip.no_lockstep" not in self.annotations

    @property
    def is_cuda(self) -> bool:
        return "chip.cuda" in self.annotations

    def functions(self) -> list[Function]:
        """Callees before their callers, so the kernel is last."""
        return reverse_postorder(self.kernel, Function.callees)[::-1]

    def instructions(self) -> list[Instruction]:
        own = self.kernel.instructions()
        if not [i for i in own if i.op == "FunctionCall"]:
            return own
        return [i for function in self.functions() for i in function.instructions()]

    def shared_variables(self) -> list[SharedVariable]:
        used = (a for i in self.instructions() for a in i.args if isinstance(a, SharedVariable))
        return list(dict.fromkeys(used))


def constant_bits(value: Value) -> int | None:
    """The bit pattern of a scalar constant."""
    return value.bits if isinstance(value, Constant) and not value.type.is_composite else None


def defined_by(value: Value, *ops: str) -> Instruction | None:
    return value if isinstance(value, Instruction) and value.op in ops else None


def base_and_offset(address: Value) -> tuple[Value, int]:
    """What is left without the address's last constant steps, and their sum."""
    offset = 0
    while (step := defined_by(address, "Offset")) and isinstance(step.args[1], Constant):
        address, offset = step.args[0], offset + step.args[1].signed
    return address, offset


def accessed_type(access: Instruction) -> Type:
    """What a load, store or atomic operation reads or writes."""
    return access.args[1].type if access.op in ("Store", "AtomicStore") else access.type
