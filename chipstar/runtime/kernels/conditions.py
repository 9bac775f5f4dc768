"""Testing launches for the premises of a kernel's builds, in the form that the C library reads."""

import struct
from collections.abc import Callable, Iterable

from chipstar.native import interface as c
from chipstar.spirv.premises import MODULE_DATA, Expression, Operator

_WORD = 8


def _node(operator: int, operands: bytes) -> bytes:
    return struct.pack("<2q", operator, 2 + len(operands) // _WORD) + operands


def _encoded(expression: Expression, data_address: Callable[[], int]) -> bytes:
    if isinstance(expression, int):
        return _node(c.OP_CONSTANT, struct.pack("<qQ", *divmod(expression, 1 << 64)))
    operator, *operands = expression
    if operator == Operator.FIELD:
        return _node(c.OP_FIELD, struct.pack("<2q", *operands))
    if operator in (Operator.APART, Operator.START):
        operands = [
            data_address() if offset == MODULE_DATA else (Operator.FIELD, offset, _WORD)
            for offset in operands
        ]
    parts = (_encoded(operand, data_address) for operand in operands)
    return _node(getattr(c, f"OP_{operator.upper()}"), b"".join(parts))


def all_of(conditions: Iterable[bytes | None]) -> bytes | None:
    """None holds always. Halving keeps C's recursion shallow."""
    parts = [condition for condition in conditions if condition]
    if len(parts) < 2:
        return parts[0] if parts else None
    halves = (all_of(half) or b"" for half in (parts[::2], parts[1::2]))
    return _node(c.OP_AND, b"".join(halves))


class Conditions:
    """Those of one build."""

    def __init__(
        self, premises: Iterable[tuple[str, Expression]], data_address: Callable[[], int]
    ) -> None:
        self._each = {name: _encoded(premise, data_address) for name, premise in premises}
        self._outcomes: dict[tuple[str, ...], bytes | None] = {(): all_of(self._each.values())}

    def denied_by(self, arguments: bytes) -> tuple[str, ...]:
        everything = self._outcomes[()]
        if not everything or c.chipstar_holds(everything, arguments):
            return ()
        return tuple(n for n, test in self._each.items() if not c.chipstar_holds(test, arguments))

    def denying(self, names: tuple[str, ...]) -> bytes | None:
        """The condition that a launch denies just these."""
        if names not in self._outcomes:
            zero = _encoded(0, int)
            self._outcomes[names] = all_of(
                _node(c.OP_AT_MOST, test + zero) if name in names else test
                for name, test in self._each.items()
            )
        return self._outcomes[names]
