"""What a function's reader needs from the rest of its module: callees, constants and addresses."""

from abc import ABC, abstractmethod

from chipstar.spirv import binary
from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.grammar.tables import INSTRUCTIONS
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.folding import UNSIGNED
from chipstar.spirv.ir.types import I64, PTR, Type, alignment_at
from chipstar.spirv.ir.values import (
    Argument,
    Function,
    SharedVariable,
    Value,
    constant,
    constant_bits,
)
from chipstar.spirv.reader.data import DataLayout
from chipstar.spirv.reader.expansions import CORE, opencl_builtin
from chipstar.spirv.reader.signatures import read_arguments

_MAX_INITIAL_NUMBERS = 32


class Loader(ABC):
    def __init__(self, layout: DataLayout) -> None:
        self.index, self.layout = layout.index, layout
        self._shared: dict[int, SharedVariable] = {}
        # The most that the code read so far asks of dynamic shared memory.
        self.dynamic_alignment = 0
        self._variable_of: dict[Value, int] = {}
        self._computed: dict[tuple[Builder, int], Value] = {}

    @abstractmethod
    def function(self, id: int) -> Function:
        """The callee, whose body may not have been read yet."""

    @abstractmethod
    def dispatcher(self, result: Type, parameters: tuple[Type, ...]) -> Function:
        """A function that takes a function's address and its arguments, and calls it."""

    @abstractmethod
    def address(self, builder: Builder, id: int) -> Value:
        """Of a function, or of a variable in the module's data."""

    def declare(self, id: int, is_kernel: bool = False) -> tuple[Function, dict[int, Argument]]:
        """The function without its body, and its parameters by id."""
        result, _, control, _ = next(self.index.function_body(id)).operands
        arguments = read_arguments(self.index, id, is_kernel)
        function = Function(
            self.index.name(id), self.index.value_type(result), [*arguments.values()]
        )
        no_inline = binary.enum_value("FunctionControl", "DontInline")
        function.keep_out_of_line = bool(control & no_inline)
        return function, arguments

    def global_value(self, builder: Builder, id: int) -> Value:
        """A constant or a variable's address, computed with `builder` where that takes code."""
        if id in self.index.function_positions:
            return self.address(builder, id)
        op, operands, _ = self.index.declarations[id]
        type = self.index.value_type(operands[0])
        if plain := self.index.constant(id):
            return plain
        if op.endswith("ConstantComposite"):
            return builder.construct(type, [self.global_value(builder, m) for m in operands[2:]])
        try:
            base, offset = self.layout.evaluate(id)
        except UnsupportedError:
            if not (computed := self._compute(builder, id, type)):
                raise
            return computed
        if not base:
            return constant(type, offset)
        find = self.address if base in self.index.function_positions else self._variable
        address = builder.offset(find(builder, base), offset)
        self._variable_of[address] = base
        return address if type is PTR else builder.resize(builder.reinterpret(address, I64), type)

    def _compute(self, builder: Builder, id: int, type: Type) -> Value | None:
        """Arithmetic on addresses that only a running kernel can do, such as `0 - &x`."""
        _, _, opcode, *operands = self.index.declarations[id].operands
        op = INSTRUCTIONS[opcode][0]
        if (builder, id) not in self._computed and (
            op in UNSIGNED or op in CORE or op == "UConvert"
        ):
            args = [self.global_value(builder, operand) for operand in operands]
            value = CORE[op](builder, type, *args) if op in CORE else builder.emit(op, type, *args)
            self._computed[builder, id] = value
        return self._computed.get((builder, id))

    def _variable(self, builder: Builder, id: int) -> Value:
        pointer_type = self.index.declarations[id].operands[0]
        type, storage = self.index.pointee(pointer_type), self.index.storage_class(pointer_type)
        if builtin := self.index.decoration(id, "BuiltIn"):
            value = opencl_builtin(builder, binary.enum_name("BuiltIn", builtin[0]), type)
            return builder.cell(value).address
        if table := self.layout.shared_tables.get(id):
            copy = builder.variable(type.size, self.index.alignment(id, type))
            for offset, member in table:
                value, aligned = self.global_value(builder, member), copy.alignment
                builder.store(builder.offset(copy, offset), value, alignment_at(aligned, offset))
            return copy
        if storage != "Workgroup":
            return self.address(builder, id)
        if self.index.linkage(id)[1]:
            self.dynamic_alignment = max(self.dynamic_alignment, self.index.alignment(id, type))
            return builder.emit("chip.dynamic_shared", PTR)
        if id not in self._shared:
            alignment = self.index.alignment(id, type)
            self._shared[id] = SharedVariable(self.index.name(id), max(type.size, 1), alignment)
        return self._shared[id]

    def initial_numbers(self, address: Value, size: Value) -> list[tuple[int, Value]]:
        """Each with its offset, if the bytes are all that a short local array starts with.

        Clang puts those in a constant that no program can name, and so none can change.
        """
        id = self._variable_of.get(address)
        if not (id and id in self.layout.places and self.index.name(id).startswith("__const.")):
            return []
        members = self.layout.members(id)
        numbers = [(at, n) for at, member in members if (n := self.index.constant(member))]
        is_whole = sum(n.type.size for _, n in numbers) == self.layout.places[id].size
        is_short = len(numbers) <= _MAX_INITIAL_NUMBERS
        is_plain = all(n.type.kind in ("int", "float") for _, n in numbers)
        asked = constant_bits(size) == self.layout.places[id].size
        return list(numbers) if is_whole and is_short and is_plain and asked else []

    def repeated_byte(self, address: Value) -> int | None:
        """The byte that fills the private constant at `address`, if one does."""
        id = self._variable_of.get(address)
        if id is None or self.index.linkage(id)[0] or id not in self.layout.places:
            return None
        pointer_type, _, _, *initial = self.index.declarations[id].operands
        if self.index.storage_class(pointer_type) != "UniformConstant":
            return None
        if self.layout.is_zero(id):
            return 0
        value = self.index.constant(initial[0])
        if value and len(set(value.members)) == 1 and value.members[0].type.bits == 8:
            return value.members[0].bits
        return None
