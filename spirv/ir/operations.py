"""What kind of thing each operation is."""

from functools import cache

from chipstar.spirv.ir.values import Instruction


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


DIVISIONS = _names("UDiv SDiv UMod SRem")
SHIFTS = _names("ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic")
BITWISE = _names("BitwiseAnd BitwiseOr BitwiseXor")
INTEGER_ARITHMETIC = _names("IAdd ISub IMul BitCount") | DIVISIONS | SHIFTS | BITWISE
INTEGER_COMPARISONS = _names(
    "IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual "
    "SLessThan SLessThanEqual SGreaterThan SGreaterThanEqual"
)
FLOAT_ARITHMETIC = _names("FAdd FSub FMul FDiv FNegate")
FLOAT_COMPARISONS = frozenset(
    f"F{ordering}{relation}"
    for ordering in ("Ord", "Unord")
    for relation in _names("Equal NotEqual LessThan LessThanEqual GreaterThan GreaterThanEqual")
)
LOGICAL = _names("LogicalAnd LogicalOr LogicalNot LogicalEqual LogicalNotEqual")
CONVERSIONS = _names("UConvert SConvert FConvert ConvertFToU ConvertFToS ConvertUToF ConvertSToF")
POINTER_CASTS = _names("ConvertPtrToU ConvertUToPtr PtrCastToGeneric")

# Between a float and a half's bits, by the processor's instructions.
WIDEN_HALF, NARROW_TO_HALF = "chip.widen_half", "chip.narrow_to_half"

# These apply to each lane of a vector on its own.
ELEMENTWISE = (
    INTEGER_ARITHMETIC
    | INTEGER_COMPARISONS
    | FLOAT_ARITHMETIC
    | FLOAT_COMPARISONS
    | LOGICAL
    | CONVERSIONS
    | {"Select", WIDEN_HALF, NARROW_TO_HALF}
)
COMPOSITE = _names(
    "CompositeConstruct CompositeExtract CompositeInsert VectorShuffle "
    "VectorExtractDynamic VectorInsertDynamic"
)

ATOMIC_UPDATES = _names(
    "AtomicExchange AtomicCompareExchange AtomicIAdd AtomicSMin AtomicUMin AtomicSMax AtomicUMax "
    "AtomicAnd AtomicOr AtomicXor AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT"
)
ATOMICS = ATOMIC_UPDATES | _names("AtomicLoad AtomicStore")

# OpenCL.std functions that write a second result through their last argument.
SECOND_RESULT = _names("ocl.fract ocl.frexp ocl.lgamma_r ocl.modf ocl.remquo ocl.sincos")

# LLVM's names for operations, where the meaning is the same.
LLVM_INTRINSICS = {
    **{f"ocl.{name}": name for name in ("sqrt", "fabs", "copysign")},
    **{f"ocl.f{name}": f"{name}num" for name in ("min", "max")},
    **{f"ocl.{sign}_{name}": sign + name for sign in "su" for name in ("min", "max")},
    "ocl.mad": "fmuladd",
    "BitCount": "ctpop",
}
X86_SIGN_BITS = "x86.sse2.pmovmskb.128"
X86_STORE_FENCE = "x86.sse.sfence"
PREFETCH = "llvm.prefetch.p0"
# The operands are an address, a vector of bools and, for a store, the data. Idle lanes read 0.
MASKED_LOAD, MASKED_STORE = "chip.masked_load", "chip.masked_store"
# Loads from a pointer plus signed indices times the literal, in the lanes where a vector is true.
GATHER = "chip.gather"

# The flag of a two-way branch that nearly always goes the first way.
EXPECTED = frozenset({"expected"})

# The flag of a store that need not go through the cache.
STREAMING = frozenset({"streaming"})

# The flag of a load whose memory nothing writes while the threads of a block pass it.
STEADY = frozenset({"steady"})

# Gives its operand. Nothing that the kernel writes need be seen through the result.
READ_ONLY_POINTER = "chip.read_only"
# The flag of a load through such a pointer.
READ_ONLY = frozenset({"read_only"})

# The flag of a write to the report buffer, which no thread reads or waits for.
REPORTING = frozenset({"reporting"})

# The flag of an atomic or a fence in the device heap, where no thread waits for another.
WAIT_FREE = frozenset({"wait_free"})
# How the symbols of the device library's malloc and free begin.
ALLOCATE, RELEASE = "_ZN6__chip8allocateE", "_ZN6__chip7releaseE"

# The flag of a warp operation whose lanes may be at another one of its kind.
MEETS_ELSEWHERE = frozenset({"meets_elsewhere"})

# The lanes of a warp finish what comes before this, and only then go on.
LOCKSTEP = "chip.lockstep"

# The flag of an atomic operation that the host and other devices take part in.
SYSTEM = frozenset({"system"})

# The flag of a program's own PTX. Unless it is pure, it may access any memory.
FOREIGN = frozenset({"foreign"})

# The operand of chip.fence.
BLOCK_SCOPE, DEVICE_SCOPE, SYSTEM_SCOPE = range(3)

BARRIERS = _names("chip.barrier chip.barrier_count")
WARP_OPERATIONS = _names(
    "chip.active_lanes chip.sync_warp chip.ballot chip.match_any chip.reduce "
    "chip.shuffle32 chip.shuffle64"
)
COLLECTIVES = BARRIERS | WARP_OPERATIONS
MATRIX_PRODUCT = "chip.matrix_multiply_add"
SHARED_OFFSET, SHARED_POINTER = "chip.shared_offset", "chip.shared_pointer"
ADDRESS_SPACE, DYNAMIC_SHARED_BYTES = "chip.address_space", "chip.dynamic_shared_bytes"
BLOCK_COUNTERS = "chip.block_counters"
SHARED_WINDOW = {SHARED_OFFSET, SHARED_POINTER, ADDRESS_SPACE, DYNAMIC_SHARED_BYTES, BLOCK_COUNTERS}
EXIT, NANOSECONDS = "chip.exit", "chip.nanoseconds"
TAKES_PTX = "chip.takes_ptx"
# Goes on with a message, in hexadecimal.
REFUSAL = "chip.refusal."
CLOCKS = _names("chip.clock chip.wall_clock")
THREAD_POSITION = _names("chip.thread_idx chip.thread_rank")
LAUNCH_SHAPE = _names("chip.block_idx chip.block_dim chip.grid_dim")

# The address of a copy of the variable that has this offset in the module's data, and this size.
CONSTANT_ARGUMENT = "chip.constant"
# Stand-ins for the built kernel's arguments. Executables hold only chip.service.
HIDDEN_ARGUMENTS = {CONSTANT_ARGUMENT} | _names(
    "chip.service chip.data chip.dynamic_shared chip.scratch chip.pointer_parameter "
    "chip.argument_block chip.frames"
)
# Fixed for a thread's whole life.
CONTEXT = THREAD_POSITION | LAUNCH_SHAPE | HIDDEN_ARGUMENTS

INTRINSIC_PREFIX = "__chip_v1_"
# The warp operations for 64 lanes, whose masks have 64 bits.
WIDE_INTRINSIC_PREFIX = "__chip_v2_"
# A kernel that reaches an import named "<prefix><message>" cannot run.
REFUSAL_PREFIX = "__chip_v1_refusal "
# Dumps hold the pipeline's own operations as imports named "<prefix><number> <operation>".
INTERNAL_PREFIX = "__chip_internal_"

# The intrinsics that executables may hold, as declared in hip/detail/intrinsics.h.
PUBLIC_INTRINSICS = (
    COLLECTIVES
    | THREAD_POSITION
    | LAUNCH_SHAPE
    | CLOCKS
    | SHARED_WINDOW
    | {MATRIX_PRODUCT, READ_ONLY_POINTER, EXIT, NANOSECONDS, TAKES_PTX}
    | _names("chip.fence chip.service chip.fault")
)

_PURE = (
    ELEMENTWISE
    | COMPOSITE
    | POINTER_CASTS
    | CONTEXT
    | {READ_ONLY_POINTER}
    | _names("Offset Bitcast BuiltIn chip.lane_mask chip.locate chip.judge")
)
_OTHER_FUNCTIONS = SECOND_RESULT | {
    "llvm.readcyclecounter",
    "llvm.readsteadycounter",
    f"llvm.{X86_STORE_FENCE}",
    PREFETCH,
}
_LLVM_ACCESSES = ("llvm.masked.", "llvm.x86.avx2.gather.")
_WRITES = ATOMIC_UPDATES | _names("Store AtomicStore CopyMemorySized chip.fill") | {MASKED_STORE}


def is_elementwise(op: str) -> bool:
    if op.startswith(("ocl.", "llvm.")):
        return op not in _OTHER_FUNCTIONS and not op.startswith(_LLVM_ACCESSES)
    return op in ELEMENTWISE


@cache
def is_pure(op: str) -> bool:
    """The result depends on the operands alone, and nothing else happens."""
    return op in _PURE or is_elementwise(op) or op.startswith("ptx ")


def is_removable(instruction: Instruction) -> bool:
    """The instruction can go if its result is unused."""
    op = instruction.op
    return is_pure(op) or (
        op in ("Load", "Phi", "Variable", MASKED_LOAD, GATHER)
        and "volatile" not in instruction.flags
    )


def accesses_anything(instruction: Instruction) -> bool:
    return instruction.flags >= FOREIGN and not is_pure(instruction.op)


def read_operand(instruction: Instruction) -> int | None:
    """The index of the pointer that the instruction reads through."""
    if instruction.op == "CopyMemorySized":
        return 1
    reads = instruction.op in ("Load", "AtomicLoad", MASKED_LOAD, GATHER)
    return 0 if reads or instruction.op in ATOMIC_UPDATES else None


def written_operand(instruction: Instruction) -> int | None:
    """The index of the pointer that the instruction writes through."""
    if instruction.op in SECOND_RESULT:
        return len(instruction.args) - 1
    return 0 if instruction.op in _WRITES else None


def address_operands(instruction: Instruction) -> set[int]:
    if instruction.op in _PURE:
        return set()
    return {i for i in (read_operand(instruction), written_operand(instruction)) if i is not None}
