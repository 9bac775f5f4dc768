"""Loads one kernel, and only what it reaches, as a Module.

Two things that OpenCL lacks end here, because they need the whole source module. A device
variable becomes an offset into the module's data. A function's address becomes a small number,
the same in every kernel, and a call through it a switch over the functions of that signature.
"""

from chipstar.spirv import binary
from chipstar.spirv.errors import InvalidModuleError
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.types import I64, PTR, VOID, Type, alignment_at
from chipstar.spirv.ir.values import (
    Argument,
    Block,
    Function,
    Instruction,
    Module,
    SharedVariable,
    Value,
    constant,
)
from chipstar.spirv.plan import Fault
from chipstar.spirv.reader.data import data_layout, wrapped_kernel
from chipstar.spirv.reader.expansions import opencl_builtin
from chipstar.spirv.reader.functions import FunctionReader
from chipstar.spirv.reader.index import ModuleIndex, index_module, reading
from chipstar.spirv.reader.signatures import read_arguments


class KernelLoader:
    def __init__(self, index: ModuleIndex, name: str, red_zones: bool) -> None:
        if name not in index.entry_points:
            raise InvalidModuleError(f"the module has no kernel named '{name}'")
        self.index = index
        self.layout = data_layout(index, red_zones)
        self.functions: dict[int, Function] = {}
        self._unread: list[FunctionReader] = []
        self._dispatchers: dict[tuple[Type, ...], Function] = {}
        self._shared: dict[int, SharedVariable] = {}
        self._variable_of: dict[Value, int] = {}
        self.kernel = self.function(wrapped_kernel(index, index.entry_points[name]), True)
        self.kernel.name = name

    def load(self) -> Module:
        while self._unread:
            self._unread.pop().read()
        module = Module(self.kernel)
        for function in module.functions():
            clean(function)
        return module

    def function(self, id: int, is_kernel: bool = False) -> Function:
        if id not in self.functions:
            result, _, control, _ = next(self.index.function_body(id)).operands
            arguments = read_arguments(self.index, id, is_kernel)
            function = Function(
                self.index.name(id), self.index.value_type(result), [*arguments.values()]
            )
            no_inline = binary.enum_value("FunctionControl", "DontInline")
            function.keep_out_of_line = bool(control & no_inline)
            self.functions[id] = function
            self._unread.append(FunctionReader(self, id, arguments))
        return self.functions[id]

    def dispatcher(self, result: Type, parameters: tuple[Type, ...]) -> Function:
        """A function that takes a function's address and its arguments, and calls it."""
        signature = (result, *parameters)
        if signature in self._dispatchers:
            return self._dispatchers[signature]
        address, arguments = Argument(I64, "function"), [Argument(type) for type in parameters]
        function = Function("call_through_pointer", result, [address, *arguments])
        self._dispatchers[signature] = function
        cases, unknown = {}, Block("bad_function_pointer")
        for id in self.layout.address_taken:
            if not self.index.linkage(id)[1] and self._signature(id) == signature:
                case = Builder(function, Block("call"))
                cases[self.layout.function_addresses[id]] = case.block
                case.return_(case.call(self.function(id), *arguments))
        Builder(function).switch(address, unknown, cases)
        refusal = Builder(function, unknown)
        refusal.emit("chip.fault", VOID, Fault.BAD_FUNCTION_POINTER)
        refusal.emit("Unreachable", VOID)
        return function

    def _signature(self, function: int) -> tuple[Type, ...]:
        type = next(self.index.function_body(function)).operands[3]
        return tuple(map(self.index.type, self.index.declarations[type].operands[1:]))

    def global_value(self, builder: Builder, id: int) -> Value:
        """A constant or a variable's address, computed with `builder` where that takes code."""
        if id in self.layout.function_addresses:
            return constant(PTR, self.layout.function_addresses[id])
        op, operands, _ = self.index.declarations[id]
        type = self.index.value_type(operands[0])
        if plain := self.index.constant(id):
            return plain
        if op.endswith("ConstantComposite"):
            return builder.construct(type, [self.global_value(builder, m) for m in operands[2:]])
        base, offset = self.layout.evaluate(id)
        if not base:
            return constant(type, offset)
        address = builder.offset(self._variable(builder, base), offset)
        self._variable_of[address] = base
        return address if type is PTR else builder.resize(builder.reinterpret(address, I64), type)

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
            place, data = self.layout.place(id), builder.emit("chip.data", PTR)
            if self.layout.red_zones and isinstance(data, Instruction):
                # Checks need to know which variable is meant, whatever is added to its address.
                data.args = [constant(I64, place.offset), constant(I64, place.size)]
                data.name = self.index.name(id)
            return builder.offset(data, place.offset)
        if self.index.linkage(id)[1]:
            return builder.emit("chip.dynamic_shared", PTR)
        if id not in self._shared:
            alignment = self.index.alignment(id, type)
            self._shared[id] = SharedVariable(self.index.name(id), max(type.size, 1), alignment)
        return self._shared[id]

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


def load_kernel(module: bytes, name: str, red_zones: bool = False) -> Module:
    with reading():
        return KernelLoader(index_module(module), name, red_zones).load()
