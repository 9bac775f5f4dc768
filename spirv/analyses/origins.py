"""Which objects each pointer may point into, across the whole module."""

from collections.abc import Callable, Iterator, Sequence

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.types import PTR, Space
from chipstar.spirv.ir.values import (
    NO_POINTER,
    Argument,
    Constant,
    Function,
    Instruction,
    SharedVariable,
    Value,
    constant_bits,
    defined_by,
)

# The origin of pointers that were read from memory or made from integers.
UNKNOWN = Value(PTR, "unknown")
_DERIVED = ("Offset", "Phi", "Select", "PtrCastToGeneric", "FunctionCall")


def space_of(origin: Value) -> Space:
    if isinstance(origin, Argument):
        return origin.space
    if isinstance(origin, SharedVariable) or defined_by(origin, "chip.dynamic_shared"):
        return Space.SHARED
    block = defined_by(origin, "chip.argument_block")
    if defined_by(origin, "Variable", ops.CONSTANT_ARGUMENT) or (
        block and not constant_bits(block.args[1])
    ):
        return Space.PRIVATE
    return Space.GLOBAL


class Origins:
    """A pointer for which `is_origin` holds counts as an object of its own, not as UNKNOWN."""

    def __init__(
        self, functions: Sequence[Function], is_origin: Callable[[Value], bool] = lambda _: False
    ) -> None:
        self._is_origin = is_origin
        self._origins: dict[Value, set[Value]] = {}
        self.escaped: set[Value] = set()
        self.written: set[Value] = set()
        self.accessed: set[Value] = set()
        flows: dict[Value, list[Value]] = {}
        for function in functions:
            for source, target in _flows(function):
                flows.setdefault(source, []).append(target)
                self._origins.setdefault(target, set())
        pending = list(flows)
        while pending:
            source = pending.pop()
            origins = self.of(source)
            for target in flows.get(source, ()):
                if not origins <= self._origins[target]:
                    self._origins[target] |= origins
                    pending.append(target)
        for function in functions:
            self._record_uses(function)
        self._unknown_spaces = {Space.GLOBAL, *map(space_of, self.escaped)}

    def _record_uses(self, function: Function) -> None:
        users = cfg.users(function)
        for instruction in function.instructions():
            if instruction.op in _DERIVED or instruction.op == "ReturnValue":
                continue
            if ops.accesses_anything(instruction):
                self.accessed.add(UNKNOWN)
                self.written.add(UNKNOWN)
            addresses = ops.address_operands(instruction)
            for index, argument in enumerate(instruction.args):
                if argument.type.kind != "pointer":
                    continue
                if index in addresses:
                    self.accessed |= self.of(argument)
                    if index == ops.written_operand(instruction):
                        self.written |= self.of(argument)
                elif not self._only_compared(instruction, users.get(instruction, ())):
                    self.escaped |= self.of(argument)

    def _only_compared(self, instruction: Instruction, users: Sequence[Instruction]) -> bool:
        """An address that is only compared, or measured within its object, gives no access."""

        def is_alike(value: Value) -> bool:
            other = defined_by(value, "ConvertPtrToU")
            return other is not None and self.of(other.args[0]) == self.of(instruction.args[0])

        return instruction.op == "ConvertPtrToU" and all(
            user.op in ops.INTEGER_COMPARISONS
            or (user.op == "ISub" and all(map(is_alike, user.args)))
            for user in users
        )

    def of(self, pointer: Value) -> set[Value]:
        if pointer in self._origins:
            return self._origins[pointer]
        if isinstance(pointer, Instruction):
            is_object = pointer.op == "Variable" or pointer.op in ops.HIDDEN_ARGUMENTS
            return {pointer if is_object or self._is_origin(pointer) else UNKNOWN}
        if pointer is NO_POINTER:
            return set()
        return {UNKNOWN if isinstance(pointer, Constant) and pointer.bits else pointer}

    def space(self, pointer: Value) -> Space:
        """The one space that the pointer can be in, or else GENERIC."""
        spaces: set[Space] = set()
        for origin in self.of(pointer):
            spaces |= self._unknown_spaces if origin is UNKNOWN else {space_of(origin)}
        return Space.GENERIC if len(spaces) > 1 else next(iter(spaces), Space.GLOBAL)

    def is_mixed(self, origin: Value) -> bool:
        """Whether some pointer may point either into this object or elsewhere."""
        return any(origin in origins and len(origins) > 1 for origins in self._origins.values())

    def may_be_written(self, origin: Value) -> bool:
        return origin in self.written or origin in self.escaped


def _flows(function: Function) -> Iterator[tuple[Value, Value]]:
    """Pairs of pointers where the second may derive from the first. A function is its result."""
    for instruction in function.instructions():
        args = instruction.args
        pairs: list[tuple[Value, Value]] = []
        if callee := instruction.callee:
            pairs = [*zip(args[1:], callee.arguments, strict=True), (callee, instruction)]
        elif instruction.op == "ReturnValue":
            pairs = [(args[0], function)]
        elif instruction.op in _DERIVED:
            pairs = [(arg, instruction) for arg in args]
        yield from (pair for pair in pairs if pair[0].type.kind == "pointer")
