"""Writing the vector form of a function whose control flow is uniform.

Every value gets all the forms that may be wanted: lane 0 as a scalar if it has a shape, and a
vector if it is not uniform. Pointers get one scalar per lane instead. Dead code removal then
keeps what is used.
"""

from collections.abc import Callable, Collection
from functools import partial

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.outline import region_blocks
from chipstar.spirv.ir.types import BOOL, I8, I32, PTR, VOID, Type, integer, vector
from chipstar.spirv.ir.values import (
    FALSE,
    TRUE,
    Block,
    Constant,
    Function,
    Instruction,
    Value,
    composite,
    constant,
)
from chipstar.spirv.passes.integers import load_value
from chipstar.spirv.vectors.accesses import Access
from chipstar.spirv.vectors.agreement import Agreement
from chipstar.spirv.vectors.guesses import Guesses
from chipstar.spirv.vectors.shapes import MASKED, ONCE

_ADDRESS_ARITHMETIC = ("Offset", "UConvert", "SConvert")


class Widening:
    def __init__(
        self,
        source: Function,
        cold: Collection[Block],
        guesses: Guesses,
        lanes: int,
        address_bits: int,
    ) -> None:
        self.shapes, self.guesses = guesses.certain, guesses
        self.lanes, self.address_bits = lanes, address_bits
        self.function = Function(source.name, VOID, source.arguments)
        self.b = Builder(self.function)
        self.firsts: dict[Value, Value] = {}
        self.vectors: dict[Value, Value] = {}
        self.scalars: dict[Value, list[Value]] = {}
        self._phis: list[tuple[Instruction, Instruction, Callable[[Value], Value]]] = []
        # The blocks that only run when lanes disagree.
        self.cold: set[Block] = set()
        starts = {block: Block(block.name) for block in source.blocks()}
        ends = {}
        self.b.jump(starts[source.entry])
        for block, start in starts.items():
            self.b.block, start.unroll = start, block.unroll
            for instruction in block.instructions[:-1]:
                self._widen(instruction)
            ends[block] = self.b.block
            if block in cold:
                ends[block] = self.b.fall_into(Block())
                self.cold.update(region_blocks(start, [ends[block]]))
        for phi, copy, form in self._phis:
            for value, predecessor in zip(phi.args, phi.blocks, strict=True):
                self.b.block = ends[predecessor]
                copy.add_incoming(form(value), ends[predecessor])
        for block, end in ends.items():
            assert all(map(self.shapes.is_uniform, block.terminator.args))
            last = block.terminator.copy(map(self.first, block.terminator.args))
            last.blocks = [starts[target] for target in last.blocks]
            end.instructions.append(last)

    def _type(self, scalar: Type) -> Type:
        return vector(scalar, self.lanes)

    def exact_offsets(self, value: Value) -> tuple[int, ...] | None:
        shape = self.shapes.of(value)
        return shape.offsets if shape and shape.is_exact else None

    def first(self, value: Value) -> Value:
        if value in self.firsts or self.shapes.of(value):
            return self.firsts.get(value, value)
        return self.lane(value, 0)

    def vector(self, value: Value) -> Value:
        if value in self.vectors:
            return self.vectors[value]
        type, offsets = self._type(value.type), self.exact_offsets(value)
        if offsets is None:
            return self.b.construct(type, self.scalars[value])
        spread = self.b.splat(self.first(value), self.lanes)
        steps = composite(type, [constant(value.type, offset) for offset in offsets])
        return self.b.add(spread, steps) if any(offsets) else spread

    def lane(self, value: Value, lane: int) -> Value:
        if (offsets := self.exact_offsets(value)) is not None:
            step = self.b.offset if value.type is PTR else self.b.add
            return step(self.first(value), offsets[lane]) if offsets[lane] else self.first(value)
        if value in self.scalars:
            return self.scalars[value][lane]
        if isinstance(value, Instruction) and _is_address_arithmetic(value):
            return self.b.append(value.copy([self.lane(arg, lane) for arg in value.args]))
        return self.b.extract(self.vectors[value], lane)

    def _widen(self, instruction: Instruction) -> None:
        b, op, args = self.b, instruction.op, instruction.args
        shaped = self.shapes.of(instruction) is not None
        if op == "Phi":
            self._widen_phi(instruction)
        elif op == "Variable":
            self.firsts[instruction] = b.variable(instruction.literals[0], instruction.alignment)
        elif op == "chip.first_lane":
            self.firsts[instruction] = self.first(args[0])
        elif op == "chip.unanimous":
            self.firsts[instruction] = self._unanimous(*args)
        elif op == "chip.any_lane":
            self.firsts[instruction] = b.unequal(b.lane_mask(self.vector(args[0])), 0)
        elif op == "chip.detour":
            self._detour(instruction)
        elif op in ("Load", "Store"):
            Access(self, instruction).widen()
        elif instruction.flags >= MASKED:
            self.lane_by_lane(instruction)
        else:
            if shaped:
                self.firsts[instruction] = b.append(instruction.copy(map(self.first, args)))
            if self.exact_offsets(instruction) is None and op not in ONCE and op != "Offset":
                self._widen_operation(instruction)

    def _widen_operation(self, instruction: Instruction) -> None:
        op, args = instruction.op, instruction.args
        numeric = all(value.type is not PTR for value in (instruction, *args))
        if numeric and (ops.is_elementwise(op) or op == "Bitcast"):
            wide = instruction.copy(map(self.vector, args), self._type(instruction.type))
            self.vectors[instruction] = self.b.append(wide)
        else:
            self.lane_by_lane(instruction)

    def lane_by_lane(self, instruction: Instruction) -> None:
        if instruction.flags >= MASKED:
            self._in_active_lanes(instruction)
            return
        self.scalars[instruction] = [
            self.b.append(instruction.copy([self.lane(arg, lane) for arg in instruction.args]))
            for lane in range(self.lanes)
        ]

    def _in_active_lanes(self, instruction: Instruction) -> None:
        b, type, (*args, mask) = self.b, instruction.type, instruction.args
        readers = [self.any_lane(arg) for arg in args]
        results = None if type is VOID else b.variable(self.lanes * type.size, type.size)
        if results:
            b.store(results, constant(self._type(integer(8 * type.size)), 0))
        with b.each_bit(b.lane_mask(self.vector(mask))) as lane:
            single = instruction.copy([read(lane) for read in readers])
            single.flags -= MASKED
            b.append(single)
            if results:
                b.store(b.element(results, lane, type.size), single)
        if results and type is PTR:
            places = [b.offset(results, n * type.size) for n in range(self.lanes)]
            self.scalars[instruction] = [b.load(PTR, place) for place in places]
        elif results:
            self.vectors[instruction] = b.load(self._type(type), results)

    def _widen_phi(self, phi: Instruction) -> None:
        def copy(type: Type, form: Callable[[Value], Value]) -> Value:
            self._phis.append((phi, self.b.phi(type, {}, phi.name), form))
            return self._phis[-1][1]

        if self.shapes.of(phi):
            self.firsts[phi] = copy(phi.type, self.first)
        if self.exact_offsets(phi) is not None:
            return
        if phi.type is PTR:
            self.scalars[phi] = [copy(PTR, partial(self.lane, lane=n)) for n in range(self.lanes)]
        else:
            self.vectors[phi] = copy(self._type(phi.type), self.vector)

    def _unanimous(self, value: Value, wanted: Value) -> Value:
        b = self.b
        if value.type is BOOL and (tests := Agreement(self).of(value)):
            return tests[wanted is TRUE]
        lanes = self.vector(value)
        if value.type is not BOOL:
            lanes = b.equal(lanes, b.splat(self.first(wanted), self.lanes))
        return b.equal(b.lane_mask(lanes), 0 if wanted is FALSE else (1 << self.lanes) - 1)

    def any_lane(self, value: Value) -> Callable[[Value], Value]:
        """Prepares to read `value` in a lane that is chosen at run time."""
        b, type, offsets = self.b, value.type, self.exact_offsets(value)
        if offsets is not None and all(o == n * offsets[1] for n, o in enumerate(offsets)):
            first, stride = self.first(value), offsets[1]
            if not stride:
                return lambda lane: first
            if type is PTR:
                return lambda lane: b.element(first, lane, stride)
            return lambda lane: b.add(first, b.mul(b.resize(lane, type), stride))
        if isinstance(value, Instruction) and _is_address_arithmetic(value):
            readers = [self.any_lane(arg) for arg in value.args]
            return lambda lane: b.append(value.copy([read(lane) for read in readers]))
        array = b.variable(self.lanes * type.size, type.size)
        if type is PTR:
            for n in range(self.lanes):
                b.store(b.offset(array, n * type.size), self.lane(value, n))
        else:
            data = self.vector(value)
            b.store(array, b.resize(data, self._type(I8)) if type is BOOL else data)
        return lambda lane: load_value(b, type, b.element(array, lane, type.size))

    def _detour(self, detour: Instruction) -> None:
        b, (_, working, *args) = self.b, detour.args
        readers = [self.any_lane(arg) for arg in args]
        everyone = constant(I32, (1 << self.lanes) - 1)
        with b.each_bit(everyone if working is TRUE else b.lane_mask(self.vector(working))) as lane:
            b.emit("FunctionCall", VOID, detour.args[0], *(read(lane) for read in readers))


def _is_address_arithmetic(instruction: Instruction) -> bool:
    """Cheaper to redo for a lane than to extract, since addressing modes include it."""
    scales = instruction.op == "IMul" and isinstance(instruction.args[1], Constant)
    return instruction.op == "Offset" or (
        instruction.type.bits == 64 and (scales or instruction.op in _ADDRESS_ARITHMETIC)
    )
