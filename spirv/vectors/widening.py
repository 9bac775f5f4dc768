"""Writing the vector form of a block's instructions, for the lanes of the current mask.

Every value gets all the `forms` that may be wanted. Dead code removal then keeps what is used.
"""

from collections.abc import Iterable, Sequence

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.types import I32, VOID
from chipstar.spirv.ir.values import (
    NOTHING,
    Block,
    Constant,
    Instruction,
    Value,
    accessed_type,
    constant,
)
from chipstar.spirv.vectors import operations as lane_ops
from chipstar.spirv.vectors.accesses import Access, Place, either_way
from chipstar.spirv.vectors.forms import Forms, is_address_arithmetic
from chipstar.spirv.vectors.rows import Group, Rows
from chipstar.spirv.vectors.shapes import NO_WRAP, ONCE
from chipstar.spirv.vectors.wraps import Wraps

_CASTS = ("ConvertPtrToU", "ConvertUToPtr")


def has_vector_form(op: str) -> bool:
    return ops.is_elementwise(op) or op in ("Bitcast", "Offset", *_CASTS)


class Widening:
    def __init__(self, forms: Forms) -> None:
        self.forms, self.b, self.wraps = forms, forms.b, Wraps(forms)

    def widen(self, block: Block, groups: Sequence[Group]) -> None:
        """All but its phis and its terminator."""
        remaining = {i: (group, rest) for group in groups for rest in [set(group)] for i in group}
        for instruction in block.instructions[len(block.phis) : -1]:
            if instruction not in remaining:
                self._widen(instruction)
                self.wraps.follow(instruction)
                continue
            group, rest = remaining[instruction]
            if len(rest) == (len(group) if instruction.op == "Load" else 1):
                Rows(self.forms, self.wraps, group, instruction).widen()
            rest.remove(instruction)

    def _widen(self, instruction: Instruction) -> None:
        b, forms, op = self.b, self.forms, instruction.op
        if op == "Variable":
            forms.firsts[instruction] = b.variable(instruction.literals[0], instruction.alignment)
        elif op in ("Load", "Store"):
            self._access(instruction)
        elif op in lane_ops.ACROSS_LANES:
            held = forms.firsts if forms.shapes.of(instruction) else forms.vectors
            held[instruction] = self._across_lanes(instruction)
        elif op != ops.LOCKSTEP:
            guesses = forms.guesses
            if forms.shapes.of(instruction) or (
                guesses.of(instruction)
                and (guesses.is_linear(instruction) or guesses.is_cut_index(instruction))
            ):
                forms.firsts[instruction] = self._in_first_lane(instruction)
            is_wanted = op not in ONCE and not is_address_arithmetic(instruction)
            if is_wanted and forms.exact_offsets(instruction) is None:
                widen = self._in_vectors if has_vector_form(op) else self._lane_by_lane
                forms.vectors[instruction] = widen(instruction)

    def _in_first_lane(self, instruction: Instruction) -> Value:
        copy = instruction.copy(map(self.forms.first, instruction.args))
        if self.forms.is_masked and not self.forms.shapes.is_uniform(instruction):
            copy.flags -= NO_WRAP
        return self.b.append(copy)

    def _in_vectors(self, instruction: Instruction) -> Value:
        """No lane may be undefined, even if it is not running: that would spoil a whole vote."""
        b, op, type = self.b, instruction.op, self.forms.vector_type(instruction.type)
        extends = op in ("UConvert", "SConvert") and instruction.type is I32
        if extends and "sat" not in instruction.flags and instruction.args[0] in self.forms.fields:
            return self._extended(instruction.args[0], signed=op == "SConvert")
        args = list(map(self.forms.vector, instruction.args))
        if op in _CASTS:
            return b.resize(args[0], type)
        if op in ops.SHIFTS and not isinstance(instruction.args[1], Constant):
            args[1] = self._shift_counts(instruction.args[1], instruction.type.bits - 1)
        wide = instruction.copy(args, type)
        wide.flags -= NO_WRAP
        return b.append(wide)

    def _extended(self, field: Value, signed: bool) -> Value:
        """Within its word: narrow vectors take many instructions to pack and unpack."""
        b, (word, start), spare = self.b, self.forms.fields[field], I32.bits - field.type.bits
        return (b.sar if signed else b.shr)(b.shl(word, spare - start), spare)

    def _shift_counts(self, count: Value, limit: int) -> Value:
        b, forms = self.b, self.forms
        if forms.shapes.is_uniform(count):
            return b.splat(b.and_(forms.first(count), limit), forms.lanes)
        return b.and_(forms.vector(count), limit)

    def _lane_by_lane(self, instruction: Instruction) -> Value:
        b, forms = self.b, self.forms

        def run(args: Iterable[Value]) -> Value:
            return b.append(instruction.copy(args))

        def looped() -> list[Value]:
            readers = list(map(forms.reader, instruction.args))
            result = forms.each_lane(instruction.type, lambda n: run(read(n) for read in readers))
            return [] if instruction.type is VOID else [result]

        def unrolled() -> list[Value]:
            results = [run(forms.lane(a, n) for a in instruction.args) for n in range(forms.lanes)]
            return [] if instruction.type is VOID else [forms.joined(results)]

        if forms.machine.unrolls and instruction.op in ops.ATOMICS:
            found = either_way(forms, b.equal(forms.mask, forms.everyone), unrolled, looped)
        else:
            found = looped()
        return found[0] if found else NOTHING

    def _access(self, access: Instruction) -> None:
        b, forms, (address, *stored) = self.b, self.forms, access.args
        if forms.shapes.is_uniform(address):
            single = access.copy([forms.first(address), *map(self._in_last_lane, stored)])
            single.flags -= lane_ops.LIKELY_UNIFORM
            forms.firsts[access] = b.append(single)
            return
        place, type = Place(forms, self.wraps, address), accessed_type(access)
        data = forms.vector(stored[0]) if stored else None
        forms.vectors[access] = Access(place, type, access.alignment, access.flags, data).widen()

    def _in_last_lane(self, value: Value) -> Value:
        """The one whose store would stay if the threads ran in turn."""
        b, forms, type = self.b, self.forms, self.forms.mask.type
        if not forms.is_masked:
            return forms.lane(value, forms.lanes - 1)
        zeros = b.resize(b.emit("ocl.clz", type, forms.mask), I32)
        return forms.reader(value)(b.sub(constant(I32, type.bits - 1), zeros))

    def _across_lanes(self, instruction: Instruction) -> Value:
        b, forms, op = self.b, self.forms, instruction.op
        if op == lane_ops.RUNNING_LANES:
            return forms.mask
        operand = instruction.args[0]
        if op == lane_ops.VOTE:
            return b.and_(forms.vote(forms.vector(operand)), forms.mask)
        if op == lane_ops.PUBLISH:
            return forms.write_array(forms.vector(operand))
        if forms.shapes.of(instruction):
            return forms.first(operand)
        data = forms.vector(operand)
        if op == lane_ops.PERMUTE:
            return b.shuffle(data, data, instruction.literals)
        if op == lane_ops.IF_RUNNING and forms.is_masked:
            return b.select(forms.conditions(forms.mask), data, forms.vector(instruction.args[1]))
        return data
