"""Loads one kernel, and only what it reaches, as a Module.

Two things that OpenCL lacks end here, because they need the whole source module. A device
variable becomes an offset into the module's data. A function's address becomes its number
(`function_numbers`) or else a place in that data, and a call through it a switch over the
functions of that signature.
"""

from chipstar.spirv.binary import Spirv
from chipstar.spirv.errors import InvalidModuleError
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.types import I64, PTR, VOID, Type
from chipstar.spirv.ir.values import (
    DYNAMIC_ALIGNMENT,
    Argument,
    Block,
    Function,
    Instruction,
    Module,
    Value,
    constant,
)
from chipstar.spirv.plan import Fault
from chipstar.spirv.reader.data import DataLayout, data_layout, wrapped_kernel
from chipstar.spirv.reader.function_numbers import function_numbers
from chipstar.spirv.reader.functions import FunctionReader
from chipstar.spirv.reader.index import index_module, reading
from chipstar.spirv.reader.loader import Loader
from chipstar.spirv.reader.signatures import read_annotations

# What every driver gives dynamic shared memory unasked.
_LOCAL_ARGUMENT_ALIGNMENT = 16


class KernelLoader(Loader):
    def __init__(self, layout: DataLayout, name: str) -> None:
        super().__init__(layout)
        if name not in self.index.entry_points:
            raise InvalidModuleError(f"the module has no kernel named '{name}'")
        self._number = function_numbers(layout)
        self._functions: dict[int, Function] = {}
        self._unread: list[FunctionReader] = []
        self._dispatchers: dict[tuple[Type, ...], Function] = {}
        entry_point = self.index.entry_points[name]
        body = wrapped_kernel(self.index, entry_point)
        self._annotations = read_annotations(self.index, entry_point, body)
        self._kernel = self.function(body, True)
        self._kernel.name = name

    def load(self) -> Module:
        while self._unread:
            self._unread.pop().read()
        module = Module(self._kernel, self._annotations)
        if self.dynamic_alignment > _LOCAL_ARGUMENT_ALIGNMENT:
            module.annotations += (f"{DYNAMIC_ALIGNMENT}{self.dynamic_alignment}",)
        for function in module.functions():
            clean(function)
        return module

    def function(self, id: int, is_kernel: bool = False) -> Function:
        if id not in self._functions:
            reader = FunctionReader(self, id, is_kernel)
            self._functions[id] = reader.function
            self._unread.append(reader)
        return self._functions[id]

    def dispatcher(self, result: Type, parameters: tuple[Type, ...]) -> Function:
        signature = (result, *parameters)
        if signature in self._dispatchers:
            return self._dispatchers[signature]
        address, arguments = Argument(I64, "function"), [Argument(type) for type in parameters]
        function = Function("call_through_pointer", result, [address, *arguments])
        self._dispatchers[signature] = function
        by_number, by_place = {}, {}
        for id in self.layout.address_taken:
            if not self.index.linkage(id)[1] and self._signature(id) == signature:
                case = Builder(function, Block("call"))
                case.return_(case.call(self.function(id), *arguments))
                if number := self._number(id):
                    by_number[number] = case.block
                else:
                    by_place[self.layout.place(id).offset] = case.block
        b = Builder(function)
        b.switch(address, unnumbered := Block(), by_number)
        b.block = unnumbered
        if by_place:
            place = b.sub(address, b.reinterpret(self._data(b, 0, 0), I64))
            b.switch(place, unknown := Block("bad_function_pointer"), by_place)
            b.block = unknown
        b.emit("chip.fault", VOID, Fault.BAD_FUNCTION_POINTER)
        b.emit("Unreachable", VOID)
        return function

    def _signature(self, function: int) -> tuple[Type, ...]:
        type = next(self.index.function_body(function)).operands[3]
        return tuple(map(self.index.type, self.index.declarations[type].operands[1:]))

    def address(self, builder: Builder, id: int) -> Value:
        if id in self.index.function_positions and (number := self._number(id)):
            return constant(PTR, number)
        place = self.layout.place(id)
        is_constant = self.index.decoration(id, "Constant") is not None
        data = self._data(builder, place.offset, place.size, self.index.name(id), is_constant)
        return builder.offset(data, place.offset)

    def _data(
        self, builder: Builder, offset: int, size: int, name: str = "", is_constant: bool = False
    ) -> Value:
        data = builder.emit("chip.data", PTR)
        if (self.layout.red_zones or is_constant) and isinstance(data, Instruction):
            # Checks and the constants pass need to know which variable is meant, whatever is added
            # to its address.
            data.args, data.name = [constant(I64, offset), constant(I64, size)], name
        return data


def load_kernel(module: Spirv, name: str, red_zones: bool = False) -> Module:
    with reading():
        return KernelLoader(data_layout(index_module(module), red_zones), name).load()
