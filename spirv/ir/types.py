"""Types, with the memory layout of the spirv64 target. Equal types are the same object."""

from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Literal


class Space(Enum):
    """Address spaces, valued by their SPIR-V storage class."""

    GLOBAL = "CrossWorkgroup"
    SHARED = "Workgroup"
    PRIVATE = "Function"
    GENERIC = "Generic"


@dataclass(frozen=True, eq=False, repr=False)
class Type:
    kind: Literal["void", "bool", "int", "float", "pointer", "vector", "array", "struct"]
    name: str
    size: int
    alignment: int
    bits: int = 0
    space: Space = Space.GENERIC
    # A vector or array has one entry, its element, which it holds `count` times.
    members: tuple["Type", ...] = ()
    offsets: tuple[int, ...] = ()
    count: int = 0

    def __repr__(self) -> str:
        return self.name

    @property
    def scalar(self) -> "Type":
        return self.members[0] if self.kind == "vector" else self

    @property
    def is_composite(self) -> bool:
        return self.kind in ("vector", "array", "struct")

    def member(self, index: int) -> "Type":
        return self.members[index if self.kind == "struct" else 0]

    def offset_of(self, index: int) -> int:
        return self.offsets[index] if self.kind == "struct" else index * self.members[0].size

    def with_scalar(self, scalar: "Type") -> "Type":
        """`scalar`, in as many lanes as this type has."""
        return vector(scalar, self.count) if self.kind == "vector" else scalar


def align_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def alignment_at(alignment: int, offset: int) -> int:
    """The alignment that remains `offset` bytes after an aligned address."""
    return min(alignment, offset & -offset) if offset else alignment


def _next_power_of_two(value: int) -> int:
    return 1 << (value - 1).bit_length()


@cache
def integer(bits: int) -> Type:
    stored = -(-bits // 8)
    alignment = min(8, _next_power_of_two(stored))
    return Type("int", f"i{bits}", align_up(stored, alignment), alignment, bits)


@cache
def floating(bits: int) -> Type:
    return Type("float", f"f{bits}", bits // 8, bits // 8, bits)


@cache
def pointer(space: Space) -> Type:
    return Type("pointer", f"{space.name.lower()}*", 8, 8, 64, space)


@cache
def vector(element: Type, count: int) -> Type:
    size = element.size * _next_power_of_two(count)
    name = f"{element}x{count}"
    return Type("vector", name, size, size, element.bits * count, members=(element,), count=count)


@cache
def array(element: Type, count: int) -> Type:
    size = element.size * count
    return Type("array", f"[{count}]", size, element.alignment, members=(element,), count=count)


@cache
def struct(members: tuple[Type, ...], packed: bool, /) -> Type:
    offsets, end, alignment = [], 0, 1
    for member in members:
        step = 1 if packed else member.alignment
        offsets.append(align_up(end, step))
        end = offsets[-1] + member.size
        alignment = max(alignment, step)
    return Type(
        "struct",
        "packed struct" if packed else "struct",
        align_up(end, alignment),
        alignment,
        members=members,
        offsets=tuple(offsets),
        count=len(members),
    )


VOID = Type("void", "void", 0, 1)
BOOL = Type("bool", "bool", 1, 1, 1)
I8, I16, I32, I64 = (integer(bits) for bits in (8, 16, 32, 64))
F16, F32, F64 = (floating(bits) for bits in (16, 32, 64))
PTR = pointer(Space.GENERIC)
