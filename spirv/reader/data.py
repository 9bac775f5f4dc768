"""Lays a module's device variables out in one allocation, and evaluates their initial values.

Drivers limit program-scope variables to about 64 KB, or lack them, so none reaches a driver.
"""

import struct
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from chipstar.spirv.check_plan import MAX_ALIGNMENT, VARIABLE_RED_ZONE
from chipstar.spirv.errors import InvalidModuleError, UnsupportedError
from chipstar.spirv.grammar.tables import INSTRUCTIONS
from chipstar.spirv.ir.folding import UNSIGNED
from chipstar.spirv.ir.types import Type, align_up
from chipstar.spirv.plan import InitialData, VariableInfo
from chipstar.spirv.reader.index import ModuleIndex

MAX_IMAGE_BYTES = 1 << 32
MAX_RELOCATIONS = 1 << 22
_MAX_TABLE_MEMBERS = 256
_ADDRESS = struct.Struct("<Q")
# Pointers to member functions use an address's lowest bit.
FUNCTION_ALIGNMENT = 16
_CASTS = {
    *("Bitcast", "PtrCastToGeneric", "GenericCastToPtr"),
    *("ConvertPtrToU", "ConvertUToPtr", "UConvert"),
}


class Address(NamedTuple):
    """A constant: `offset` bytes after the variable or function `base`, or else after 0."""

    base: int
    offset: int


def member_offset(type: Type, indices: Sequence[int]) -> int:
    offset = 0
    for index in indices:
        offset += type.offset_of(index)
        type = type.member(index)
    return offset


class DataLayout:
    """With `red_zones`, for checked kernels, variables are kept apart."""

    def __init__(self, index: ModuleIndex, red_zones: bool) -> None:
        self.index, self.red_zones = index, red_zones
        self.places: dict[int, VariableInfo] = {}
        self.size, self.alignment = 0, 1
        self._evaluated: dict[int, Address] = {}
        variables = index.variables()
        data = list(filter(self._is_data, variables))
        self._data_by_name = {index.name(id): id for id in data}
        candidates = data if "Workgroup" in variables.values() else []
        # Clang makes a constant of `float *both[] = {shared_a, shared_b}`, but each block has its
        # own addresses. These are the offset and id of each member of such tables.
        self.shared_tables: dict[int, list[tuple[int, int]]] = {}
        for id in candidates:
            # What cannot be evaluated is reported if a kernel needs the module's data.
            with suppress(UnsupportedError):
                members = self.members(id)
                if any(self._is_in_shared_memory(member) for _, member in members):
                    self.shared_tables[id] = members
        # Zeros go last, where the image need not hold them.
        for id in sorted((id for id in data if id not in self.shared_tables), key=self.is_zero):
            type = index.pointee(index.declarations[id].operands[0])
            alignment = index.alignment(id, type)
            if red_zones:
                self.size = align_up(self.size + VARIABLE_RED_ZONE, MAX_ALIGNMENT)
            self.places[id] = VariableInfo(align_up(self.size, alignment), type.size)
            self.size = self.places[id].offset + max(type.size, 1)
            self.alignment = max(self.alignment, alignment)
        self._function_places: dict[int, VariableInfo] = {}
        kernels = {f for id in index.entry_points.values() for f in (id, wrapped_kernel(index, id))}
        self.address_taken = {
            operands[2]: None
            for op, operands, _ in index.declarations.values()
            if op == "ConstantFunctionPointerINTEL" and operands[2] not in kernels
        }
        for id in index.function_positions if index.has_function_pointers else ():
            self._function_places[id] = VariableInfo(align_up(self.size, FUNCTION_ALIGNMENT), 1)
            self.size = self._function_places[id].offset + 1

    def _is_data(self, id: int) -> bool:
        storage = self.index.storage_class(self.index.declarations[id].operands[0])
        name, imported = self.index.linkage(id)
        bookkeeping = name.startswith(("llvm.", "__hip_cuid_", "__clang_gpu_used_external"))
        return storage in ("CrossWorkgroup", "UniformConstant") and not (imported or bookkeeping)

    def members(self, variable: int) -> list[tuple[int, int]]:
        """None of them, if there are too many for a table."""
        declarations, members = self.index.declarations, []
        pending = [(0, initial) for initial in declarations[variable].operands[3:]]
        for position, id in pending:
            op, operands, _ = declarations[id]
            type = self.index.type(operands[0])
            if max(len(pending), type.count) > _MAX_TABLE_MEMBERS:
                return []
            if op.endswith("ConstantComposite"):
                pending += [
                    (position + type.offset_of(n), m) for n, m in enumerate(self.index.members(id))
                ]
            elif op == "SpecConstantOp" and type.is_composite:
                pending.append((position, self._recast(operands)))
            else:
                members.append((position, id))
        return members

    def _is_in_shared_memory(self, constant: int) -> bool:
        if self.index.declarations[constant].op not in ("Variable", "SpecConstantOp"):
            return False
        base = self.evaluate(constant).base
        variable = self.index.declarations.get(base)
        return (
            variable is not None and self.index.storage_class(variable.operands[0]) == "Workgroup"
        )

    def is_zero(self, variable: int) -> bool:
        initial = self.index.declarations[variable].operands[3:]
        return not initial or self.index.declarations[initial[0]].op in ("ConstantNull", "Undef")

    def evaluate(self, id: int) -> Address:
        if id not in self._evaluated:
            self._evaluated[id] = self._evaluate(id)
        return self._evaluated[id]

    def _definition(self, variable: int) -> int:
        """Where variables hold each other's addresses, the earlier one imports the later."""
        name, imported = self.index.linkage(variable)
        return self._data_by_name.get(name, variable) if imported else variable

    def _evaluate(self, id: int) -> Address:
        op, operands, _ = self.index.declarations[id]
        if op == "Variable":
            return Address(self._definition(id), 0)
        if op == "ConstantFunctionPointerINTEL":
            return Address(operands[2], 0)
        if op != "SpecConstantOp":
            return Address(0, self.index.number(id))
        op, args = INSTRUCTIONS[operands[2]][0], operands[3:]
        base, offset = self.evaluate(args[0])
        if op in _CASTS:
            return Address(base, offset & (1 << self.index.type(operands[0]).bits) - 1)
        if op.endswith("AccessChain"):
            type = self.index.pointee(self.index.declarations[args[0]].operands[0])
            indices = [c.signed for c in map(self.index.constant, args[1:]) if c]
            if "Ptr" in op:
                offset += indices.pop(0) * type.size
            return Address(base, offset + member_offset(type, indices))
        if op in UNSIGNED:
            other = self.evaluate(args[1])
            if op == "ISub" and base == other.base:
                return Address(0, offset - other.offset)
            if not other.base and (not base or op in ("IAdd", "ISub")):
                value = int(UNSIGNED[op](offset, other.offset))
                mask = (1 << self.index.type(operands[0]).bits) - 1
                return Address(base, value if base else value & mask)
        raise UnsupportedError(f"Op{op} on an address is not supported in a constant")

    def place(self, id: int) -> VariableInfo:
        """Of a variable, or the byte whose address stands for a function."""
        if not (place := self.places.get(id) or self._function_places.get(id)):
            raise UnsupportedError(f"undefined device variable '{self.index.name(id)}'")
        return place

    def initial_data(self, function_number: Callable[[int], int | None]) -> InitialData:
        filled = {id: place for id, place in self.places.items() if not self.is_zero(id)}
        image, addresses = self._fill(filled)
        relocations = []
        for position, base in addresses:
            start = function_number(base) if base in self._function_places else None
            if not start:
                start = self.place(base).offset
                relocations.append(position)
            (offset,) = _ADDRESS.unpack_from(image, position)
            _ADDRESS.pack_into(image, position, (start + offset) % 2**64)
        return InitialData(bytes(image), tuple(relocations))

    def contents(self, variable: int) -> tuple[bytearray, list[tuple[int, int]]]:
        """Its first value, and each place in that with what the address there counts from."""
        size = self.place(variable).size
        return self._fill({} if self.is_zero(variable) else {variable: VariableInfo(0, size)})

    def _fill(self, places: dict[int, VariableInfo]) -> tuple[bytearray, list[tuple[int, int]]]:
        size = max((place.offset + place.size for place in places.values()), default=0)
        if size > MAX_IMAGE_BYTES:
            raise UnsupportedError(f"initialised device variables exceed {MAX_IMAGE_BYTES} bytes")
        image = bytearray(size)
        addresses: list[tuple[int, int]] = []
        # Where each composite was first written: nested repeats are copied, not gone through.
        written: dict[int, int] = {}
        pending = [(self._initialiser(id), place.offset) for id, place in reversed(places.items())]
        while pending:
            id, position = pending.pop()
            op, operands, _ = self.index.declarations[id]
            type = self.index.type(operands[0])
            if (first := written.get(id)) is not None:
                image[position : position + type.size] = image[first : first + type.size]
                start, end = (bisect_left(addresses, (at, 0)) for at in (first, first + type.size))
                addresses += [(at - first + position, base) for at, base in addresses[start:end]]
            elif op.endswith("ConstantComposite"):
                written[id] = position
                members = enumerate(self.index.members(id))
                pending += reversed([(m, position + type.offset_of(n)) for n, m in members])
            elif op == "SpecConstantOp" and type.is_composite:
                written[id] = position
                pending.append((self._recast(operands), position))
            elif op not in ("ConstantNull", "Undef"):
                base, value = self.evaluate(id)
                if type.is_composite or (base and type.size != 8):
                    raise UnsupportedError(f"Op{op} cannot give the initial value of a {type}")
                if base:
                    addresses.append((position, base))
                value &= (1 << 8 * type.size) - 1
                image[position : position + type.size] = value.to_bytes(type.size, "little")
            if len(addresses) > MAX_RELOCATIONS:
                raise UnsupportedError(f"device variables hold over {MAX_RELOCATIONS} addresses")
        return image, addresses

    def _recast(self, operands: Sequence[int]) -> int:
        """The constant behind a cast, which the translator puts around arrays of pointers."""
        type, _, opcode, source = operands[:4]
        op, source_type = INSTRUCTIONS[opcode][0], self.index.declarations[source].operands[0]
        if op != "Bitcast" or self.index.type(source_type).size != self.index.type(type).size:
            raise UnsupportedError(f"Op{op} cannot give the initial value of an aggregate")
        return source

    def _initialiser(self, variable: int) -> int:
        initial = self.index.declarations[variable].operands[3]
        type = self.index.type(self.index.declarations[initial].operands[0])
        if type.size > self.places[variable].size:
            name = self.index.name(variable)
            raise InvalidModuleError(f"invalid SPIR-V: the initial value of '{name}' is too large")
        return initial


def wrapped_kernel(index: ModuleIndex, entry_point: int) -> int:
    """The function that holds a kernel's code: in stored programs, entry points only call it."""
    parameters: list[int] = []
    callee = entry_point
    for op, operands, _ in index.function_body(entry_point):
        if op == "FunctionParameter":
            parameters.append(operands[1])
        elif op == "FunctionCall" and callee == entry_point and list(operands[3:]) == parameters:
            callee = operands[2]
        elif op not in ("Function", "Label", "Return", "Line", "NoLine"):
            return entry_point
    return callee if index.entry_points.get(index.name(callee)) == entry_point else entry_point


@lru_cache(maxsize=16)
def data_layout(index: ModuleIndex, red_zones: bool) -> DataLayout:
    return DataLayout(index, red_zones)
