"""Denormal floats on a device that flushes them.

Problem: HIP keeps denormals, and OpenCL lets a device take them for zero, and give zero for them.

Rewrite: where an operand or the result may have been one, the operation is done again: in integers,
or for a function such as log by the driver, at a scale at which nothing is denormal.

Limits: a kernel built to flush denormals pays nothing.
"""

from collections.abc import Sequence
from functools import reduce

from chipstar.spirv.compilation import Compilation
from chipstar.spirv.ir import operations as ops
from chipstar.spirv.ir.builder import Builder
from chipstar.spirv.ir.edit import rewrite, rewrite_module
from chipstar.spirv.ir.types import F32, F64, I32, I64
from chipstar.spirv.ir.values import Argument, Function, Instruction, Value, real_constant
from chipstar.spirv.maths import tiny
from chipstar.spirv.maths.single import Single
from chipstar.spirv.maths.soft import Soft

_ARITHMETIC = {
    **{"FAdd": "add", "FSub": "subtract", "FMul": "multiply", "FDiv": "divide", "ocl.mad": "fma"},
    **{f"ocl.{name}": name for name in ("fma", "sqrt", "fmod", "remainder", "ldexp")},
}
_CHOICES = {"ocl.fmin": "FUnordLessThan", "ocl.fmax": "FUnordGreaterThan"}
_ROUNDINGS = ("ocl.floor", "ocl.ceil")
_EXPONENTIALS = ("ocl.exp", "ocl.exp2")
_SCALED = {f"ocl.{name}" for name in tiny.NAMES}
_MAY_UNDERFLOW = {*_ARITHMETIC, *_EXPONENTIALS, "FConvert", "ocl.nextafter"}
_MAY_UNDERFLOW |= {f"ocl.{name}" for name in tiny.MAY_UNDERFLOW}
_COVERED = {*_MAY_UNDERFLOW, *_SCALED, *_CHOICES, *_ROUNDINGS, *ops.FLOAT_COMPARISONS}
# These are calls of a library, which may flush where the hardware does not.
_OF_LIBRARIES = (
    "ocl.fma",
    "ocl.fmod",
    "ocl.remainder",
    "ocl.ldexp",
    "ocl.nextafter",
    *_EXPONENTIALS,
    *_SCALED,
)
_NORMAL = real_constant(F32, 2.0**-126).bits
# A sum or remainder of larger numbers is a multiple of the smallest normal one.
_SAFE_TO_ADD = real_constant(F32, 2.0**-102).bits


def _size(b: Builder, x: Value) -> Value:
    return b.and_(b.reinterpret(x, I32), (1 << 31) - 1)


def _may_have_flushed(b: Builder, instruction: Instruction, result: Value) -> Value:
    sizes = [_size(b, x) for x in instruction.args if x.type is F32]
    adds = instruction.op in ("FAdd", "FSub", "ocl.fmod", "ocl.remainder")
    signs = [b.below(b.sub(size, 1), (_SAFE_TO_ADD if adds else _NORMAL) - 1) for size in sizes]
    if result.type is F32 and not adds and instruction.op in _MAY_UNDERFLOW:
        # With a zero among these the result is exact. Mesa's fma may still get its sign wrong.
        factors = [] if instruction.op in ("ocl.fma", "ocl.nextafter") else sizes[:2]
        ordinary = [b.unequal(size, 0) for size in factors]
        # The smallest normal number too: a device may flush before it rounds, or after.
        signs.append(reduce(b.both, ordinary, b.below(_size(b, result), _NORMAL + 1)))
    return reduce(b.either, signs)


def _next_after(b: Builder, soft: Soft, args: Sequence[Value], wide: Sequence[Value]) -> Value:
    x, y = (b.reinterpret(value, I32) for value in args)
    away = b.binary("LogicalNotEqual", soft.compare("FOrdLessThan", *wide), b.less(x, 0))
    step = b.select(away, b.add(x, 1), b.sub(x, 1))
    through_zero = b.equal(_size(b, step), (1 << 31) - 1)
    step = b.select(through_zero, b.or_(b.and_(y, 1 << 31), 1), step)
    same_or_nan = b.select(soft.compare("FOrdEqual", *wide), y, -1)
    return b.reinterpret(b.select(soft.compare("FOrdNotEqual", *wide), step, same_or_nan), F32)


def _in_integers(b: Builder, instruction: Instruction, args: Sequence[Value]) -> Value:
    op, soft = instruction.op, Soft(b, to_odd=True)
    if op in _ROUNDINGS:  # any fraction of that sign gives the same
        return b.emit(op, F32, b.reinterpret(b.or_(b.reinterpret(args[0], I32), 1 << 29), F32))
    if op in _EXPONENTIALS:
        return Single(b).exp(args[0], base_two=op == "ocl.exp2")
    if args[0].type is F64:
        return Soft(b).to_float(b.reinterpret(args[0], I64))
    wide = [soft.from_float(x) if x.type is F32 else x for x in args]
    if op == "FConvert":
        return b.reinterpret(wide[0], F64)
    if op == "ocl.nextafter":
        return _next_after(b, soft, args, wide)
    if op in _CHOICES:
        is_number = soft.compare("FOrdEqual", wide[0], wide[0])
        return b.select(b.both(is_number, soft.compare(_CHOICES[op], *wide)), *args)
    if op in ops.FLOAT_COMPARISONS:
        return soft.compare(op, *wide)
    return Soft(b).to_float(getattr(soft, _ARITHMETIC[op])(*wide))


def run(compilation: Compilation) -> None:
    module, target = compilation.module, compilation.target
    if target.denormals or module.flushes_denormals:
        return
    covered = _OF_LIBRARIES if "computes_denormals" in target.quirks else _COVERED
    routines: dict[object, Function] = {}

    def routine_for(instruction: Instruction) -> Function:
        if (key := (instruction.op, instruction.type)) not in routines:
            arguments = [Argument(x.type) for x in instruction.args]
            name = f"denormal_{instruction.op.removeprefix('ocl.')}"
            routine = routines[key] = Function(name, instruction.type, arguments)
            routine.keep_out_of_line, b = True, Builder(routine)
            if instruction.op in _SCALED:
                b.return_(tiny.Tiny(b).function(instruction.op.removeprefix("ocl."), *arguments))
                plain = {"FMul", "FDiv", "ocl.sqrt", *ops.FLOAT_COMPARISONS}
                rewrite(routine, lambda b, i: lower(b, i) if i.op in plain else None)
                return routine
            b.return_(_in_integers(b, instruction, arguments))
            if instruction.op in _EXPONENTIALS:
                rewrite(routine, lambda b, i: lower(b, i) if i.op == "FMul" else None)
        return routines[key]

    def lower(b: Builder, instruction: Instruction) -> Value | None:
        if instruction.op not in covered or instruction.flags - {"rte"}:
            return None
        reals = {x.type for x in (instruction, *instruction.args) if x.type.kind == "float"}
        if reals != ({F32, F64} if instruction.op == "FConvert" else {F32}):
            return None
        if F64 in reals and not target.doubles:
            return None  # its emulation keeps denormals
        usual = b.append(instruction.copy())
        result = b.cell(usual)
        with b.when(_may_have_flushed(b, instruction, usual)):
            result.set(b.call(routine_for(instruction), *instruction.args))
        return result.get()

    rewrite_module(module, lower)
