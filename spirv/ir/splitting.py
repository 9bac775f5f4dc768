"""The common part of passes that replace each value of some types by a list of others."""

from abc import ABC, abstractmethod

from chipstar.spirv.errors import UnsupportedError
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite
from chipstar.spirv.ir.types import BOOL, Type
from chipstar.spirv.ir.values import Constant, Instruction, Module, Value

Parts = list[Value]


class Splitter(ABC):
    """Handles phis and selects. Function signatures hold no split types, thanks to inlining."""

    def __init__(self) -> None:
        self._parts: dict[Value, Parts] = {}
        self._phis: list[tuple[Instruction, list[Instruction]]] = []

    @abstractmethod
    def splits(self, type: Type) -> bool: ...

    @abstractmethod
    def part_types(self, type: Type) -> list[Type]: ...

    @abstractmethod
    def constant_parts(self, value: Constant) -> Parts: ...

    @abstractmethod
    def lower(self, b: Builder, instruction: Instruction) -> Parts | None:
        """The result's parts (one, if it is not split), or None if the operation is unknown."""

    def parts(self, value: Value) -> Parts:
        if not self.splits(value.type):
            return [value]
        if isinstance(value, Constant):
            return self.constant_parts(value)
        if value not in self._parts:
            raise UnsupportedError(f"a function takes {value.type}: it must be inlined first")
        return self._parts[value]

    def run(self, module: Module) -> None:
        for function in module.functions():
            rewrite(function, self._rule)
        for phi, part_phis in self._phis:
            for index, part_phi in enumerate(part_phis):
                part_phi.args = [self.parts(arg)[index] for arg in phi.args]

    def _rule(self, b: Builder, instruction: Instruction) -> Value | None:
        args, split = instruction.args, self.splits(instruction.type)
        if not split and not any(self.splits(arg.type) for arg in args):
            return None
        result: Parts | None
        if instruction.op == "Phi":
            phis = [instruction.copy([], type) for type in self.part_types(instruction.type)]
            b.block.instructions += phis
            self._phis.append((instruction, phis))
            result = list(phis)
        elif instruction.op == "Select" and args[0].type is BOOL:
            pairs = zip(self.parts(args[1]), self.parts(args[2]), strict=True)
            result = [b.select(args[0], *pair) for pair in pairs]
        else:
            result = self.lower(b, instruction)
        if result is None:
            type = next(v.type for v in (instruction, *args) if self.splits(v.type))
            raise UnsupportedError(f"{instruction.op} on {type} is not supported")
        if not split:
            return result[0]
        self._parts[instruction] = result
        return instruction
