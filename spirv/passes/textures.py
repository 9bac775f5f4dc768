"""Textures.

Problem: a texture is sampled by library code that asks its descriptor for every choice of format
and mode, and that reads through a pointer which, for all that one can see, the kernel may write.

Rewrite: for a texture among the kernel's arguments, the choices become premises. The code is
inlined, and all but one way through it folds away. Every read of a texture is marked as one that
no store can change, on the premise that the kernel writes only to other allocations. Otherwise
lanes must meet between a fetch and a later store.

Limits: a texture whose handle is read from device memory keeps the calls, as do those past
_MAX_INSTRUCTIONS.
"""

from collections.abc import Set

from chipstar.spirv import image_traits
from chipstar.spirv.analyses.aliases import Aliases, pairs_to_part, passed_at
from chipstar.spirv.analyses.origins import Origins
from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.cleanup import clean
from chipstar.spirv.ir.edit import inline, rewrite, rewrite_module
from chipstar.spirv.ir.types import I32, PTR, Type
from chipstar.spirv.ir.values import (
    Instruction,
    Value,
    base_and_offset,
    constant,
    defined_by,
)
from chipstar.spirv.premises import Operator, Premises, at_most
from chipstar.spirv.prologue import argument_block, new_entry

_MAX_INSTRUCTIONS = 20_000


def _assume_traits(premises: Premises, offset: int) -> int | None:
    """Each bit is taken to be clear. One that a launch has denied is known to be set."""

    def trait(bit: int) -> tuple[object, ...]:
        return Operator.TRAIT, (Operator.FIELD, offset, PTR.size), bit

    if not premises.assume(f"texture {offset}", trait(image_traits.TEXTURE_BIT)):
        return None
    return sum(
        1 << bit
        for bit in image_traits.FIELD_BITS
        if not premises.assume(f"texture {offset} without {bit}", at_most(trait(bit), 0))
    )


class _Specialiser:
    def __init__(self, compilation: Compilation) -> None:
        self.compilation, self.kernel = compilation, compilation.module.kernel
        # By the handle's offset among the arguments.
        self.fields: dict[int, dict[int, int]] = {}
        for offset in dict.fromkeys(map(self._handle, self.kernel.instructions())):
            traits = None if offset is None else _assume_traits(compilation.premises, offset)
            if offset is not None and traits is not None:
                self.fields[offset] = image_traits.fields_of(traits)
        self.size = 0

    def _handle(self, value: Value) -> int | None:
        mark = defined_by(value, ops.READ_ONLY_POINTER)
        return passed_at(mark.args[0]) if mark else None

    def _place(self, address: Value) -> tuple[int, int] | None:
        """The handle, and the distance in its descriptor."""
        base, distance = base_and_offset(address)
        handle = self._handle(base)
        return (handle, distance) if handle is not None and handle in self.fields else None

    def _fill_in(self, b: Builder, load: Instruction) -> Value | None:
        place = self._place(load.args[0]) if load.op == "Load" and load.type is I32 else None
        known = self.fields[place[0]].get(place[1]) if place else None
        return None if known is None else constant(I32, known)

    def _inline(self, b: Builder, call: Instruction) -> Value | None:
        if not (call.callee and any(map(self._place, call.args))) or self.size > _MAX_INSTRUCTIONS:
            return None
        self.size += 1
        return inline(b, call.callee, call.args[1:])

    def run(self) -> None:
        """A level of calls at a time, so that none is inlined only to be dropped."""
        while self.fields:
            rewrite(self.kernel, self._fill_in)
            clean(self.kernel)
            self.size = before = len(self.kernel.instructions())
            rewrite(self.kernel, self._inline)
            if self.size == before:
                self._read_descriptors_first()
                return
            clean(self.kernel)

    def _read_descriptors_first(self) -> None:
        """Once each, and outside loops. No driver knows that stores leave them alone."""
        places = {
            i: place
            for i in self.kernel.instructions()
            if i.op == "Load" and (place := self._place(i.args[0]))
            if 0 <= place[1] <= image_traits.LEAST_BYTES - i.type.size
        }
        read: dict[tuple[tuple[int, int], Type], Value] = {}
        with new_entry(self.kernel) as b:
            block = argument_block(b, self.compilation)
            descriptors = {
                handle: b.emit(ops.READ_ONLY_POINTER, PTR, b.load(PTR, b.offset(block, handle)))
                for handle in self.fields
            }
            for load, place in places.items():
                if (place, load.type) not in read:
                    address = b.offset(descriptors[place[0]], place[1])
                    read[place, load.type] = b.append(load.copy([address]))
        rewrite(self.kernel, lambda _, i: read[places[i], i.type] if i in places else None)


def _is_mark(pointer: Value) -> bool:
    return defined_by(pointer, ops.READ_ONLY_POINTER) is not None


def _mark_reads(compilation: Compilation) -> None:
    module = compilation.module
    origins, aliases = Origins(module.functions(), _is_mark), Aliases(module.functions())

    def reads_through(marks: Set[Value], value: Value) -> bool:
        load = defined_by(value, "Load")
        return load is not None and origins.of(load.args[0]) <= marks

    marks = set(filter(_is_mark, module.instructions()))
    # The other marks are on the addresses of texels, which are read from descriptors.
    handles = {mark for mark in marks if not reads_through(marks, mark.args[0])}
    read = frozenset(memory for mark in handles for memory in aliases.of(mark.args[0]))
    pairs = pairs_to_part(read, aliases.written_by(module.kernel))
    unchanged = marks if pairs is not None and compilation.premises.assume_apart(pairs) else handles
    for i in module.instructions():
        if reads_through(unchanged, i):
            i.flags |= ops.READ_ONLY
    rewrite_module(module, lambda _, i: i.args[0] if _is_mark(i) else None)


def run(compilation: Compilation) -> None:
    if any(map(_is_mark, compilation.module.instructions())):
        _Specialiser(compilation).run()
        _mark_reads(compilation)
