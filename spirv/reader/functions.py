"""Translates one function's body into the IR."""

from collections.abc import Sequence

from chipstar.spirv import binary
from chipstar.spirv.errors import InvalidModuleError, UnsupportedError
from chipstar.spirv.grammar.tables import INSTRUCTIONS, OPENCL_STD
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import VOLATILE, Builder
from chipstar.spirv.ir.types import I8, I32, I64, PTR, VOID, Type, alignment_at
from chipstar.spirv.ir.values import (
    NO_FLAGS,
    Argument,
    Block,
    Constant,
    Instruction,
    Value,
    constant,
)
from chipstar.spirv.reader import expansions
from chipstar.spirv.reader.imports import WRONG_STAND_IN, call_import
from chipstar.spirv.reader.lines import LineTracker
from chipstar.spirv.reader.loader import Loader

_IGNORED = {
    *("Function", "FunctionParameter", "Line", "NoLine", "Nop", "SelectionMerge"),
    *("LifetimeStart", "LifetimeStop", "AssumeTrueKHR"),
}
_FLAGS = {"NoSignedWrap": "nsw", "NoUnsignedWrap": "nuw", "SaturatedConversion": "sat"}
_ID_OPERANDS = {"CompositeExtract": 1, "CompositeInsert": 2, "VectorShuffle": 2}
_ORDERING_BITS = 0x1E
_CROSS_DEVICE_SCOPE, _DEVICE_SCOPE, _SUBGROUP_SCOPE = 0, 1, 3
_WIDE_FENCES = {_CROSS_DEVICE_SCOPE: ops.SYSTEM_SCOPE, _DEVICE_SCOPE: ops.DEVICE_SCOPE}


class FunctionReader:
    def __init__(self, loader: Loader, id: int, is_kernel: bool) -> None:
        self.loader, self.index, self.id, self.is_kernel = loader, loader.index, id, is_kernel
        self.function, arguments = loader.declare(id, is_kernel)
        self.values: dict[int, Value] = dict(arguments)
        self.type_ids: dict[int, int] = {}
        self.blocks: dict[int, Block] = {}
        # An expansion may add blocks, so a label's code may end in another block than its own.
        self.label = 0
        self.last_blocks: dict[int, Block] = {}
        self.phis: list[tuple[Instruction, Sequence[int]]] = []
        # Addresses of variables are computed in a block of their own, ahead of all uses.
        self.prologue = Builder(self.function)
        self.builder = Builder(self.function, Block())

    def read(self) -> None:
        self._copy_value_parameters()
        lines = LineTracker(self.index)
        for op, operands, _ in self.index.function_body(self.id):
            self.builder.line = lines.follow(op, operands)
            if op == "FunctionParameter":
                self.type_ids[operands[1]] = operands[0]
            if op not in _IGNORED and not self._read_statement(op, operands):
                type, id = operands[:2]
                self.type_ids[id] = type
                self.values[id] = value = self._read_value(op, type, id, operands[2:])
                if isinstance(value, Instruction) and not value.name:
                    value.name = self.index.names.of(id)
            self.last_blocks[self.label] = self.builder.block
        for phi, pairs in self.phis:
            for source, id in dict(zip(pairs[1::2], pairs[::2], strict=True)).items():
                phi.add_incoming(self.value(id), self.last_blocks[source])
        if not self.blocks or not all(block.instructions for block in self.blocks.values()):
            raise InvalidModuleError(f"invalid SPIR-V: {self.function.name} lacks a block")
        self.prologue.jump(next(iter(self.blocks.values())))

    def _copy_value_parameters(self) -> None:
        if self.is_kernel:
            return
        for id, argument in list(self.values.items()):
            if isinstance(argument, Argument) and argument.by_value:
                copy = self.prologue.variable(argument.by_value, argument.alignment, argument.name)
                args = [copy, argument, constant(I64, argument.by_value)]
                self.prologue.append(
                    Instruction("CopyMemorySized", VOID, args, alignment=argument.alignment)
                )
                self.values[id], argument.by_value = copy, 0

    def value(self, id: int) -> Value:
        if id not in self.values:
            self.values[id] = self.loader.global_value(self.prologue, id)
        return self.values[id]

    def block(self, id: int) -> Block:
        if id not in self.blocks:
            self.blocks[id] = Block(self.index.names.of(id))
        return self.blocks[id]

    def _read_statement(self, op: str, operands: Sequence[int]) -> bool:
        """Reads an instruction that has no result type; False if `op` is not one."""
        b, value = self.builder, self.value
        match op:
            case "Label":
                self.label, b.block = operands[0], self.block(operands[0])
            case "Branch":
                b.jump(self.block(operands[0]))
            case "BranchConditional":
                b.branch(value(operands[0]), self.block(operands[1]), self.block(operands[2]))
            case "Switch":
                self._read_switch(value(operands[0]), operands[1], operands[2:])
            case "Return" | "ReturnValue" | "Unreachable":
                b.emit(op, VOID, *map(value, operands))
            case "LoopMerge":
                self._read_loop_hint(operands[2], operands[3:])
            case "LoopControlINTEL":
                self._read_loop_hint(operands[0], operands[1:])
            case "Store":
                b.store(value(operands[0]), value(operands[1]), *_memory_access(operands[2:]))
            case "CopyMemory":
                size = constant(I64, self._pointee(operands[0]).size)
                self._read_copy(operands[0], operands[1], size, operands[2:])
            case "CopyMemorySized":
                size_value = b.resize(value(operands[2]), I64)
                self._read_copy(operands[0], operands[1], size_value, operands[3:])
            case "AtomicStore":
                self._read_atomic(op, VOID, operands)
            case "ControlBarrier" if self.index.number(operands[0]) == _SUBGROUP_SCOPE:
                b.emit("chip.sync_warp", VOID, 0)
            case "ControlBarrier":
                b.emit("chip.barrier", VOID)
            case "MemoryBarrier":
                scope = _WIDE_FENCES.get(self.index.number(operands[0]), ops.BLOCK_SCOPE)
                b.emit("chip.fence", VOID, scope)
            case _ if len(operands) < 2 or operands[0] not in self.index.declarations:
                raise UnsupportedError(f"the instruction Op{op} is not supported")
            case _:
                return False
        return True

    def _read_switch(self, selector: Value, default: int, cases: Sequence[int]) -> None:
        width = -(-selector.type.bits // 32)
        targets = {
            constant(selector.type, binary.decode_number(cases[n : n + width])).bits: self.block(
                cases[n + width]
            )
            for n in range(0, len(cases), width + 1)
        }
        self.builder.switch(selector, self.block(default), targets)

    def _read_loop_hint(self, control: int, parameters: Sequence[int]) -> None:
        def has(name: str) -> bool:
            return bool(control & binary.enum_value("LoopControl", name))

        if has("PartialCount"):
            self.builder.block.unroll = parameters[-1]
        elif has("Unroll") or has("DontUnroll"):
            self.builder.block.unroll = int(has("DontUnroll"))

    def _read_copy(self, target: int, source: int, size: Value, access: Sequence[int]) -> None:
        alignment, flags = _memory_access(access)
        if len(access) > 2:
            alignment = min(alignment, _memory_access(access[2:])[0])
        if not flags and (numbers := self.loader.initial_numbers(self.value(source), size)):
            for offset, number in numbers:
                place = self.builder.offset(self.value(target), offset)
                self.builder.store(place, number, alignment_at(alignment or 1, offset))
            return
        # Khronos's translator writes memset as a copy from a constant.
        byte = self.loader.repeated_byte(self.value(source))
        op, origin = ("CopyMemorySized", self.value(source))
        if byte is not None:
            op, origin = "chip.fill", constant(I8, byte)
        args = [self.value(target), origin, size]
        self.builder.append(Instruction(op, VOID, args, alignment=alignment or 1, flags=flags))

    def _pointee(self, pointer: int) -> Type:
        type = self.type_ids.get(pointer) or self.index.declarations[pointer].operands[0]
        return self.index.pointee(type)

    def _read_value(self, op: str, type_id: int, id: int, operands: Sequence[int]) -> Value:
        b, type = self.builder, self.index.value_type(type_id)
        if op in ops.ELEMENTWISE or op in ops.COMPOSITE:
            return self._read_plain(op, type, id, operands)
        if op in expansions.CORE:
            if len(operands) != INSTRUCTIONS[binary.OPCODES[op]][1].count("IdRef"):
                raise InvalidModuleError(f"invalid SPIR-V: Op{op} has {len(operands)} operands")
            return expansions.CORE[op](b, type, *map(self.value, operands))
        if op.endswith("AccessChain"):
            return self._read_access_chain("Ptr" in op, operands[0], operands[1:])
        if op.startswith("Atomic"):
            return self._read_atomic(op, type, operands)
        match op:
            case "Load":
                return b.load(type, self.value(operands[0]), *_memory_access(operands[1:]))
            case "Phi":
                self.phis.append((b.phi(type, {}), operands))
                return self.phis[-1][0]
            case "Undef":
                return constant(type, 0)
            case "Variable":
                pointee = self.index.pointee(type_id)
                variable = b.variable(max(pointee.size, 1), self.index.alignment(id, pointee))
                if operands[1:]:
                    b.store(variable, self.value(operands[1]))
                return variable
            case "ExtInst":
                return self._read_extended(type, operands)
            case "FunctionCall":
                args = [self.value(arg) for arg in operands[1:]]
                symbol, imported = self.index.linkage(operands[0])
                if imported or symbol.startswith(WRONG_STAND_IN):
                    return call_import(b, symbol, type, args)
                return b.call(self.loader.function(operands[0]), *args)
            case "FunctionPointerCallINTEL":
                address, *args = map(self.value, operands)
                dispatcher = self.loader.dispatcher(type, tuple(arg.type for arg in args))
                return b.call(dispatcher, b.reinterpret(address, I64), *args)
        raise UnsupportedError(f"the instruction Op{op} is not supported")

    def _read_plain(self, op: str, type: Type, id: int, operands: Sequence[int]) -> Value:
        count = _ID_OPERANDS.get(op, len(operands))
        args = [self.value(operand) for operand in operands[:count]]
        if op in ops.SHIFTS:
            args[1] = self.builder.resize(args[1], type)
        flags = NO_FLAGS
        if decorations := self.index.decorations.of(id):
            flags = frozenset(flag for name, flag in _FLAGS.items() if name in decorations)
            if rounding := self.index.decoration(id, "FPRoundingMode"):
                flags |= {binary.enum_name("FPRoundingMode", rounding[0]).lower()}
        literals = operands[count:]
        return self.builder.append(Instruction(op, type, args, literals=literals, flags=flags))

    def _read_access_chain(self, steps_over: bool, base: int, indices: Sequence[int]) -> Value:
        b, address, type = self.builder, self.value(base), self._pointee(base)
        for number, index in enumerate(map(self.value, indices)):
            if number or not steps_over:
                if type.kind == "struct" and isinstance(index, Constant):
                    address = b.offset(address, type.offset_of(index.bits))
                    type = type.member(index.bits)
                    continue
                type = type.members[0]
            address = b.element(address, index, type.size, signed=True)
        return address

    def _read_atomic(self, op: str, type: Type, operands: Sequence[int]) -> Value:
        b, address = self.builder, self.value(operands[0])
        exchanges = op.startswith("AtomicCompareExchange")
        args = [self.value(operand) for operand in operands[4 if exchanges else 3 :]]
        if exchanges:
            op = "AtomicCompareExchange"
        elif op == "AtomicISub":
            op, args = "AtomicIAdd", [b.sub(constant(type, 0), args[0])]
        elif op in ("AtomicIIncrement", "AtomicIDecrement"):
            op, args = "AtomicIAdd", [constant(type, 1 if "Inc" in op else -1)]
        if op not in ops.ATOMICS:
            raise UnsupportedError(f"the instruction Op{op} is not supported")
        semantics = self.index.constant(operands[2]) or constant(I32, _ORDERING_BITS)
        flags = frozenset({"ordered"}) if semantics.bits & _ORDERING_BITS else NO_FLAGS
        if self.index.constant(operands[1]) is constant(I32, _CROSS_DEVICE_SCOPE):
            flags |= ops.SYSTEM
        if type is PTR:
            args = [b.reinterpret(arg, I64) for arg in args]
            return b.reinterpret(b.append(Instruction(op, I64, [address, *args], flags=flags)), PTR)
        return b.append(Instruction(op, type, [address, *args], flags=flags))

    def _read_extended(self, type: Type, operands: Sequence[int]) -> Value:
        instruction_set = self.index.instruction_sets[operands[0]]
        if "DebugInfo" in instruction_set or instruction_set.startswith(("NonSem", "SPIRV.debug")):
            return constant(type, 0)
        if instruction_set != "OpenCL.std":
            raise UnsupportedError(f"the instruction set {instruction_set} is not supported")
        name, signature = OPENCL_STD[operands[1]]
        args = [self.value(id) for id in operands[2 : 2 + signature.count("IdRef")]]
        return expansions.opencl_function(self.builder, name, type, args)


def _memory_access(operands: Sequence[int]) -> tuple[int, frozenset[str]]:
    """The alignment (0 if none is stated) and the flags."""
    mask = operands[0] if operands else 0
    alignment = operands[1] if mask & binary.enum_value("MemoryAccess", "Aligned") else 0
    return alignment, VOLATILE if mask & binary.enum_value("MemoryAccess", "Volatile") else NO_FLAGS
