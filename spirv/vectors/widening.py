"""Writing the vector form of a function whose control flow is uniform.

Every value gets all the forms that may be wanted: lane 0 as a scalar if it has a shape, and a
vector if it is not uniform. Pointers get one scalar per lane instead. Dead code removal then
keeps what is used.
"""

from collections.abc import Callable
from functools import partial, reduce

from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.outline import region_blocks
from chipstar.spirv.ir.types import BOOL, I8, I32, PTR, VOID, Type, vector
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
from chipstar.spirv.vectors.agreement import Agreement
from chipstar.spirv.vectors.guesses import Guesses
from chipstar.spirv.vectors.shapes import ONCE

# Strided loads read this many vectors at most; beyond that single loads are cheaper.
_MAX_VECTORS_PER_LOAD = 4
_MAX_RECOMPUTED_DEPTH = 6
_ADDRESS_ARITHMETIC = ("Offset", "UConvert", "SConvert")


class Widening:
    def __init__(self, source: Function, guesses: Guesses, lanes: int, address_bits: int) -> None:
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
            if any(instruction.op == "chip.detour" for instruction in block.instructions):
                ends[block] = self.b.fall_into(Block())
                self.cold.update(region_blocks(start, [ends[block]]))
        for phi, copy, form in self._phis:
            for value, predecessor in zip(phi.args, phi.blocks, strict=True):
                self.b.block = ends[predecessor]
                copy.add_incoming(form(value), ends[predecessor])
        for block, end in ends.items():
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

    def _lowest(self, address: Value, elements: list[int]) -> Value:
        """The lowest lane's address, computed from the thread's index as the program does it.

        The driver can then see when it is the address of an earlier store.
        """
        lane = elements.index(min(elements))

        def recompute(value: Value, depth: int = 0) -> Value:
            if not isinstance(value, Instruction) or self.shapes.is_uniform(value):
                return self.lane(value, lane)
            if not ops.is_pure(value.op) or depth == _MAX_RECOMPUTED_DEPTH:
                return self.lane(value, lane)
            return self.b.append(value.copy([recompute(arg, depth + 1) for arg in value.args]))

        return recompute(address) if lane else self.first(address)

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
        elif op == "chip.detour":
            self._detour(instruction)
        elif op == "Store":
            self._store(instruction)
        elif op == "Load" and not shaped:
            self._load(instruction)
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
            self._lane_by_lane(instruction)

    def _lane_by_lane(self, instruction: Instruction) -> None:
        self.scalars[instruction] = [
            self.b.append(instruction.copy([self.lane(arg, lane) for arg in instruction.args]))
            for lane in range(self.lanes)
        ]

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

    def _elements(self, address: Value, type: Type) -> list[int] | None:
        """Each lane's distance from lane 0 in elements, if the addresses have a usable shape.

        The shape may be a guess, for `_access` to test.

        Addresses that agree with their shape in the low bits, and lie in one allocation that is
        smaller than those bits can count, agree with it exactly.
        """
        shape = self.guesses.of(address)
        if shape is None or shape.exact < self.address_bits or type is PTR:
            return None
        if self.guesses.premises(address) is None:
            return None
        if any(offset % type.size for offset in shape.offsets):
            return None
        return [offset // type.size for offset in shape.offsets]

    def _access(self, access: Instruction, at_once: Callable[[], Value]) -> None:
        """Uses `at_once` for the vectors of threads in which the address has its shape."""
        b, premises = self.b, self.guesses.premises(access.args[0])
        if not premises:
            self.vectors[access] = at_once()
            return
        quick, slow, after = Block(), Block(), Block()
        b.branch(reduce(b.both, map(self._has_guessed_shape, premises)), quick, slow)
        b.block = quick
        results = {quick: at_once()}
        b.jump(after)
        b.block = slow
        self.cold.add(slow)
        self._lane_by_lane(access)
        lanes = self.scalars.pop(access)
        if access.type is not VOID:
            results[slow] = b.construct(self._type(access.type), lanes)
        b.fall_into(after)
        if access.type is not VOID:
            self.vectors[access] = b.phi(self._type(access.type), results)

    def _has_guessed_shape(self, value: Value) -> Value:
        b, shape = self.b, self.guesses.of(value)
        assert shape
        steps = composite(self._type(value.type), [constant(value.type, n) for n in shape.offsets])
        expected = b.add(b.splat(self.first(value), self.lanes), steps)
        return b.equal(b.lane_mask(b.unequal(self.vector(value), expected)), 0)

    def _load(self, load: Instruction) -> None:
        b, elements = self.b, self._elements(load.args[0], load.type)
        span = max(elements) - min(elements) + 1 if elements else 0
        if span == 1 and not load.flags:
            self._access(
                load, lambda: b.splat(b.append(load.copy([self.first(load.args[0])])), self.lanes)
            )
        elif elements and self.lanes <= span <= _MAX_VECTORS_PER_LOAD * self.lanes:
            self._access(load, partial(self._load_vectors, load, elements))
        else:
            self._lane_by_lane(load)

    def _load_vectors(self, load: Instruction, elements: list[int]) -> Value:
        b, type, address = self.b, load.type, load.args[0]
        span = max(elements) - min(elements) + 1
        alignment, result = min(load.alignment, type.size), None
        lowest = self._lowest(address, elements)
        # The last vector overlaps the one before it, so that nothing beyond the lanes is read.
        for step in range(0, span, self.lanes):
            start = min(elements) + min(step, span - self.lanes)
            place = b.offset(lowest, (start - min(elements)) * type.size)
            part = b.load(self._type(type), place, alignment, load.flags)
            found = {n: e - start for n, e in enumerate(elements) if 0 <= e - start < self.lanes}
            if result is None:
                result = b.shuffle(part, part, [found.get(n, 0) for n in range(self.lanes)])
            else:
                picks = [self.lanes + found[n] if n in found else n for n in range(self.lanes)]
                result = b.shuffle(result, part, picks)
        assert result
        return result

    def _store(self, store: Instruction) -> None:
        b, (address, value) = self.b, store.args
        elements = self._elements(address, value.type)
        low = min(elements or [0])
        if self.shapes.is_uniform(address):
            b.append(store.copy([self.first(address), self.lane(value, self.lanes - 1)]))
        elif elements and sorted(elements) == list(range(low, low + self.lanes)):
            self._access(store, partial(self._store_vector, store, elements))
        else:
            self._lane_by_lane(store)

    def _store_vector(self, store: Instruction, elements: list[int]) -> Value:
        b, (address, value), low = self.b, store.args, min(elements)
        data = self.vector(value)
        data = b.shuffle(data, data, [elements.index(low + n) for n in range(self.lanes)])
        place = self._lowest(address, elements)
        return b.store(place, data, min(store.alignment, value.type.size), store.flags)

    def _any_lane(self, value: Value) -> Callable[[Value], Value]:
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
            readers = [self._any_lane(arg) for arg in value.args]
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
        readers = [self._any_lane(arg) for arg in args]
        everyone = constant(I32, (1 << self.lanes) - 1)
        with b.each_bit(everyone if working is TRUE else b.lane_mask(self.vector(working))) as lane:
            b.emit("FunctionCall", VOID, detour.args[0], *(read(lane) for read in readers))


def _is_address_arithmetic(instruction: Instruction) -> bool:
    """Cheaper to redo for a lane than to extract, since addressing modes include it."""
    scales = instruction.op == "IMul" and isinstance(instruction.args[1], Constant)
    return instruction.op == "Offset" or (
        instruction.type.bits == 64 and (scales or instruction.op in _ADDRESS_ARITHMETIC)
    )
