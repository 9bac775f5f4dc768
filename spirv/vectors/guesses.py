"""The shape that a value has in most vectors of threads, where it has none for certain.

`i % width`, a clamped coordinate or a periodic neighbour counts up with the thread, except at the
end of a row. Code that acts on such a guess must test it first.
"""

from collections.abc import Mapping

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.types import PTR
from chipstar.spirv.ir.values import Constant, Function, Instruction, Value, constant_bits
from chipstar.spirv.vectors.shapes import Shape, Shapes

_CHOICES = ("Select", "ocl.s_min", "ocl.s_max", "ocl.u_min", "ocl.u_max", "ocl.s_abs")
_LINEAR = ("Offset", "SConvert", "UConvert")


def _period(instruction: Instruction) -> int | None:
    """After how many steps a division or mask by a constant starts again."""
    op, bits = instruction.op, constant_bits(instruction.args[1])
    if bits is None:
        return None
    if op in ops.SHIFTS:
        return 1 << min(bits, 63)
    if op == "BitwiseAnd":
        return bits + 1 & ~bits
    return bits & -bits if op in ops.BITWISE else bits


class Guesses(Shapes):
    def __init__(
        self, function: Function, lanes: int, given: Mapping[Value, Shape], certain: Shapes
    ) -> None:
        self.certain = certain
        super().__init__(function, lanes, given)

    def _infer(self, instruction: Instruction, shapes: list[Shape | None]) -> Shape | None:
        if shape := self.certain.of(instruction):
            return shape
        known = [shape for shape in shapes if shape]
        shape = super()._infer(instruction, shapes)
        if shape is None and known and len(known) == len(shapes):
            shape = self._guess(instruction, known)
        if shape is None:
            return None
        # A test confirms only the offsets, and that of a whole value.
        return (
            Shape(shape.offsets, shape.exact) if _is_linear(instruction) else Shape(shape.offsets)
        )

    def _guess(self, instruction: Instruction, shapes: list[Shape]) -> Shape | None:
        op, moving = instruction.op, [shape for shape in shapes if any(shape.offsets)]
        if op in ops.INTEGER_COMPARISONS:
            return self.uniform
        if instruction.type.kind != "int" or len(moving) != 1:
            return None
        if op in _CHOICES:
            return moving[0]
        divides = op in ops.DIVISIONS or op.startswith("ShiftRight")
        if not (divides or op in ops.BITWISE) or (divides and moving[0] is not shapes[0]):
            return None
        period = _period(instruction)
        if period is not None and period <= max(moving[0].offsets) - min(moving[0].offsets):
            return None
        return self.uniform if divides and op not in ("UMod", "SRem") else moving[0]

    def premises(self, address: Value) -> list[Value] | None:
        """The integers whose guessed shapes, if they hold, give the address its own."""
        if self.certain.of(address):
            return []
        if not (isinstance(address, Instruction) and _is_linear(address)):
            return None if address.type is PTR else [address]
        parts = [self.premises(argument) for argument in address.args]
        return None if None in parts else [value for part in parts for value in part or ()]


def _is_linear(instruction: Instruction) -> bool:
    scales = instruction.op == "IMul" and isinstance(instruction.args[1], Constant)
    return scales or (instruction.op in _LINEAR and "sat" not in instruction.flags)
