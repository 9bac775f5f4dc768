"""Integers and addresses as polynomials in values that are not themselves sums or products."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from math import gcd, lcm, prod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from chipstar.spirv.ir.values import Block

# One number for each thread of the block, in the order of their ranks.
Table = NDArray[np.int64]
EXACT = 64
_numbers = count()


@dataclass(eq=False)
class Atom:
    """A signed number from `low` to `high`, and a multiple of `multiple`.

    table:   known for each thread
    launch:  in the argument block, at the offset and size in `place`
    counter: how often a loop has gone round
    uniform: unknown, but the same in the lanes of a warp
    varying: unknown

    It may change with each iteration of `loops`, which are named by their headers.
    """

    kind: Literal["table", "launch", "counter", "uniform", "varying"]
    low: int
    high: int
    multiple: int = 1
    loops: frozenset[Block] = frozenset()
    table: Table | None = None
    place: tuple[int, int] = (0, 0)
    number: int = field(default_factory=lambda: next(_numbers))


Monomial = tuple[Atom, ...]


def bounds(monomial: Monomial, factor: int = 1) -> tuple[int, int]:
    low = high = factor
    for atom in monomial:
        corners = [end * other for end in (low, high) for other in (atom.low, atom.high)]
        low, high = min(corners), max(corners)
    return low, high


def trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1 if number else EXACT


@dataclass(frozen=True)
class Polynomial:
    """It has the low `bits` bits of a signed value. With fewer than EXACT, the value may have
    wrapped."""

    terms: dict[Monomial, int]
    bits: int = EXACT

    @staticmethod
    def of(part: Atom | int) -> "Polynomial":
        return _collected([((part,), 1) if isinstance(part, Atom) else ((), part)], EXACT)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return _collected([*self.terms.items(), *other.terms.items()], min(self.bits, other.bits))

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + other * Polynomial.of(-1)

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        products = [
            (tuple(sorted(left + right, key=lambda atom: atom.number)), a * b)
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        ]
        mine, others = min(self.zeros, self.bits), min(other.zeros, other.bits)
        return _collected(products, min(self.bits + others, other.bits + mine, EXACT))

    @property
    def atoms(self) -> list[Atom]:
        return [atom for monomial in self.terms for atom in monomial]

    @property
    def zeros(self) -> int:
        """How many low bits are certain to be zero."""
        return trailing_zeros(self.divisor({}))

    def divisor(self, multiples: Mapping[Atom, int]) -> int:
        """If these atoms are multiples of these numbers too."""
        return gcd(
            *(
                factor * prod(lcm(atom.multiple, multiples.get(atom, 1)) for atom in monomial)
                for monomial, factor in self.terms.items()
            )
        )

    @property
    def constant(self) -> int | None:
        return None if self.atoms or self.bits < EXACT else self.terms.get((), 0)

    def bounds(self) -> tuple[int, int]:
        ends = [bounds(monomial, factor) for monomial, factor in self.terms.items()]
        return sum(low for low, _ in ends), sum(high for _, high in ends)

    def lies_in(self, low: int, high: int) -> bool:
        least, most = self.bounds()
        return self.bits == EXACT and low <= least and most <= high

    def wrapped(self, bits: int) -> "Polynomial":
        return Polynomial(self.terms, min(self.bits, bits))

    def is_made_of(self, kind: str) -> bool:
        return all(atom.kind == kind for atom in self.atoms)

    def split(self, kind: str) -> tuple["Polynomial", "Polynomial"]:
        """The constant with the terms that have only atoms of this kind, and the other terms."""
        own = {m: factor for m, factor in self.terms.items() if all(a.kind == kind for a in m)}
        rest = {m: factor for m, factor in self.terms.items() if m not in own}
        return Polynomial(own, self.bits), Polynomial(rest, self.bits)


def _collected(terms: Iterable[tuple[Monomial, int]], bits: int) -> Polynomial:
    total: dict[Monomial, int] = {}
    for monomial, factor in terms:
        total[monomial] = total.get(monomial, 0) + factor
    return Polynomial({monomial: factor for monomial, factor in total.items() if factor}, bits)


def tabulate(terms: Iterable[tuple[Monomial, int]], threads: int) -> Table:
    """The sum of terms that have only tables. It wraps at 64 bits."""
    total = np.zeros(threads, np.int64)
    for monomial, factor in terms:
        wrapped = (factor + 2**63) % 2**64 - 2**63
        total += wrapped * prod(atom.table for atom in monomial if atom.table is not None)
    return total
