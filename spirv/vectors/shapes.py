"""How a value differs between the lanes of a vector of threads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.folding import UNSIGNED
from chipstar.spirv.ir.values import Constant, Function, Instruction, Value, constant_bits

_EXACT = 64
# Done once for all lanes.
ONCE = {"chip.unanimous", "chip.any_lane", "chip.first_lane", "chip.fence", *ops.CLOCKS}
# The flag of an instruction whose last operand says which lanes do it. At least one does.
MASKED = frozenset({"masked"})


def _trailing_zeros(value: int, limit: int) -> int:
    return min((value & -value).bit_length() - 1, limit) if value else limit


@dataclass(frozen=True)
class Shape:
    """Lane i holds lane 0's value plus `offsets[i]`, in at least its low `exact` bits.

    Fewer than all bits are exact after extending a value that may have wrapped between lanes.
    The low `known` bits of lane 0 are `residue`. A value without a shape is simply varying.
    """

    offsets: tuple[int, ...]
    exact: int = _EXACT
    known: int = 0
    residue: int = 0

    @staticmethod
    def consecutive(lanes: int) -> "Shape":
        """Counts up from a multiple of `lanes`."""
        return Shape(tuple(range(lanes)), known=lanes.bit_length() - 1)

    @property
    def is_uniform(self) -> bool:
        return self.is_exact and not any(self.offsets)

    @property
    def is_exact(self) -> bool:
        return self.exact == _EXACT

    def low_parts(self, bits: int) -> list[int] | None:
        """Each lane's low bits, if they are known and all lanes share the bits above them."""
        parts = [self.residue % (1 << bits) + offset for offset in self.offsets]
        shared = self.is_exact and all(0 <= part < 1 << bits for part in parts)
        return parts if shared and bits <= self.known else None

    def within(self, bits: int) -> "Shape":
        """As the shape of an integer of this width."""
        known = min(self.known, bits)
        exact = _EXACT if self.exact >= bits else self.exact
        return Shape(self.offsets, exact, known, self.residue % (1 << known))


def _meet(a: Shape | None, b: Shape | None) -> Shape | None:
    if a is None or b is None or a.offsets != b.offsets:
        return None
    known = _trailing_zeros(a.residue ^ b.residue, min(a.known, b.known))
    return Shape(a.offsets, min(a.exact, b.exact), known, a.residue % (1 << known))


def _sum(a: Shape, b: Shape, sign: int) -> Shape:
    offsets = tuple(x + sign * y for x, y in zip(a.offsets, b.offsets, strict=True))
    return Shape(
        offsets, min(a.exact, b.exact), min(a.known, b.known), a.residue + sign * b.residue
    )


def _product(a: Shape, b: Shape, factor: int | None) -> Shape | None:
    """`factor` is the value of `b`, if that is a constant."""
    zeros_a, zeros_b = (_trailing_zeros(s.residue, s.known) for s in (a, b))
    known = min(a.known + zeros_b, b.known + zeros_a)
    if factor is None and not (a.is_uniform and b.is_uniform):
        return None
    offsets = tuple(offset * (factor or 0) for offset in a.offsets)
    return Shape(offsets, a.exact + zeros_b, known, a.residue * b.residue)


def _from_parts(parts: list[int], known: int) -> Shape:
    return Shape(tuple(part - parts[0] for part in parts), _EXACT, known, parts[0])


def _integer_shape(instruction: Instruction, a: Shape, b: Shape) -> Shape | None:
    op, bits, last = instruction.op, instruction.args[0].type.bits, instruction.args[-1]
    amount = constant_bits(last)
    if op in ("IAdd", "Offset", "ISub"):
        return _sum(a, b, -1 if op == "ISub" else 1)
    if op == "IMul":
        return _product(a, b, last.signed if isinstance(last, Constant) else None)
    if op == "ShiftLeftLogical" and amount is not None and amount < bits:
        return _product(a, replace(b, residue=1 << amount), 1 << amount)
    if op in ("UConvert", "SConvert") and not instruction.flags & {"sat"}:
        cannot_wrap = a.is_uniform or a.low_parts(min(a.known, bits - 1)) is not None
        return a if cannot_wrap else replace(a, exact=min(a.exact, bits))
    known = min(a.known, b.known, bits - 1)
    left, right = a.low_parts(known), b.low_parts(known)
    if left and right and op in ops.BITWISE:
        shape = _from_parts(list(map(UNSIGNED[op], left, right)), known)
        zeros = _trailing_zeros(amount, bits) if op == "BitwiseAnd" and amount is not None else 0
        return replace(shape, known=zeros) if zeros > known else shape
    if left and op in ops.SHIFTS and "Right" in op and amount is not None:
        return _from_parts([part >> amount for part in left], max(known - amount, 0))
    return None


class Shapes:
    """Assumes that all lanes follow the same path."""

    def __init__(self, function: Function, lanes: int, given: Mapping[Value, Shape]) -> None:
        self.uniform = Shape((0,) * lanes)
        self._own = set(function.instructions())
        self._shapes: dict[Value, Shape | None] = dict(given)
        users = cfg.users(function)
        pending = function.instructions()[::-1]
        while pending:
            instruction = pending.pop()
            ready = [arg for arg in instruction.args if arg in self._shapes or arg not in self._own]
            if instruction.op != "Phi" and len(ready) < len(instruction.args):
                continue
            shape = self._infer(instruction, [self.of(arg) for arg in ready])
            if instruction in self._shapes:
                shape = _meet(shape, self._shapes[instruction])
                if shape == self._shapes[instruction]:
                    continue
                pending += users.get(instruction, ())
            else:
                pending += [u for u in users.get(instruction, ()) if u in self._shapes]
            self._shapes[instruction] = shape

    def of(self, value: Value) -> Shape | None:
        if isinstance(value, Constant):
            return replace(self.uniform, known=value.type.bits, residue=value.bits)
        return self._shapes.get(value, self.uniform)

    def is_uniform(self, value: Value) -> bool:
        shape = self.of(value)
        return shape is not None and shape.is_uniform

    def _infer(self, instruction: Instruction, shapes: list[Shape | None]) -> Shape | None:
        op = instruction.op
        if op in ONCE or op == "Variable":
            return self.uniform
        if instruction.flags >= MASKED:
            return self.uniform if op == "Load" and shapes[0] and shapes[0].is_uniform else None
        known = [shape for shape in shapes if shape]
        if len(known) < len(shapes):
            return None
        if op == "Phi" or (op == "Select" and known[0].is_uniform):
            return reduce(_meet, shapes[op == "Select" :])
        integral = known and instruction.type.kind in ("int", "pointer") and ops.is_pure(op)
        if integral and (shape := _integer_shape(instruction, known[0], known[-1])):
            return shape.within(instruction.type.bits)
        same = (ops.is_pure(op) or op == "Load") and all(shape.is_uniform for shape in known)
        return self.uniform if same else None
