"""What a program takes for granted about a launch, as conditions that each launch is tested for.

A launch that fails some gets another program: the variant in which those are `denied`.

A condition is a tree of integer operations on the argument block, each a tuple of an operator and
its operands. Plain numbers are constants. The C library evaluates it, in 128 bits.
"""

from collections.abc import Collection, Iterable
from enum import StrEnum, auto
from functools import reduce
from typing import Any

Expression = int | tuple[Any, ...]
# In place of a pointer's offset in the argument block: the module's variables.
MODULE_DATA = -1


class Operator(StrEnum):
    FIELD = auto()  # the signed number at an offset, of a size
    APART = auto()  # the pointers at two offsets lie in different allocations, or one is null
    START = auto()  # the pointers at two offsets are the starts of their allocations, or null
    TRAIT = auto()  # a bit of what the runtime has noted about the allocation at an address
    ADD = auto()
    MULTIPLY = auto()
    DIVIDE = auto()  # by a positive number; else 0
    SIGNED = auto()  # so many low bits of a number, with their sign
    UNSIGNED = auto()
    MAGNITUDE = auto()  # the same as SIGNED, without the sign
    AT_MOST = auto()
    AND = auto()
    OR = auto()


def _chain(operator: Operator, neutral: int, parts: Iterable[Expression]) -> Expression:
    rest = [part for part in parts if part != neutral]
    return reduce(lambda tail, head: (operator, head, tail), rest[::-1]) if rest else neutral


def total(parts: Iterable[Expression]) -> Expression:
    return _chain(Operator.ADD, 0, parts)


def product(*parts: Expression) -> Expression:
    return _chain(Operator.MULTIPLY, 1, parts)


def every(parts: Iterable[Expression]) -> Expression:
    return _chain(Operator.AND, 1, parts)


def either(*parts: Expression) -> Expression:
    return _chain(Operator.OR, 0, parts)


def at_most(left: Expression, right: Expression) -> Expression:
    return (Operator.AT_MOST, left, right)


def restored(saved: Any) -> Expression:
    """From JSON, which has lists for tuples."""
    return saved if isinstance(saved, int) else (saved[0], *map(restored, saved[1:]))


class Premises(dict[str, Expression]):
    """Those of one program, by name."""

    def __init__(self, denied: Collection[str] = ()) -> None:
        super().__init__()
        self.denied = denied

    def assume(self, name: str, condition: Expression) -> bool:
        """Unless the launch denies it."""
        if name not in self.denied:
            self[name] = condition
        return name not in self.denied

    def assume_apart(self, pairs: Iterable[tuple[int, int]]) -> bool:
        """Takes these pointers to lie in different allocations, unless the launch denies that."""
        wanted = {f"apart {p} {q}": (Operator.APART, p, q) for p, q in pairs}
        if any(name in self.denied for name in wanted):
            return False
        self.update(wanted)
        return True
