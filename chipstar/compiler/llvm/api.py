"""The part of LLVM's C interface that we use. Its objects are plain addresses, with 0 for none."""

import ctypes
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache

from chipstar import toolchain

Handle = int

_library = ctypes.PyDLL(str(toolchain.llvm_library()))


def _bind(name: str, arity: int, result: type = ctypes.c_size_t) -> Callable[..., int]:
    """On x86-64, integers are passed as pointers are."""
    function = _library[f"LLVM{name}"]
    function.restype, function.argtypes = result, [ctypes.c_void_p] * arity
    return function


def _number(name: str, arity: int = 1) -> Callable[..., int]:
    return _bind(name, arity, ctypes.c_int)


def _bytes(name: str) -> Callable[[Handle], bytes]:
    function, length = _bind(name, 2), ctypes.c_size_t()
    place = ctypes.addressof(length)

    def read(handle: Handle) -> bytes:
        length.value = 0  # some functions write only its lower half
        start = function(handle, place)
        return ctypes.string_at(start, length.value) if length.value else b""

    return read


def _text(name: str) -> Callable[[Handle], str]:
    read = _bytes(name)
    return lambda handle: read(handle).decode(errors="replace")


def _chain(kind: str) -> Callable[[Handle], Iterator[Handle]]:
    first, following = _bind(f"GetFirst{kind}", 1), _bind(f"GetNext{kind}", 1)

    def walk(parent: Handle) -> Iterator[Handle]:
        item = first(parent)
        while item:
            yield item
            item = following(item)

    return walk


def _indexed(count_name: str, item_name: str) -> Callable[[Handle], list[Handle]]:
    count, item = _number(count_name), _bind(item_name, 2)
    return lambda parent: [item(parent, index) for index in range(count(parent))]


def _filled(count_name: str, fill_name: str) -> Callable[[Handle], list[Handle]]:
    count, fill = _number(count_name), _bind(fill_name, 2)

    def read(parent: Handle) -> list[Handle]:
        items = (ctypes.c_size_t * count(parent))()
        fill(parent, items)
        return list(items)

    return read


class ValueKind(IntEnum):
    FUNCTION, ALIAS, VARIABLE, BLOCK_ADDRESS, EXPRESSION = 5, 6, 8, 9, 10
    DATA_ARRAY, INTEGER, METADATA, ASSEMBLY = 16, 18, 23, 24


class Linkage(IntEnum):
    LINK_ONCE_ODR, INTERNAL, PRIVATE = 3, 8, 9


TYPE_KINDS = {
    **{0: "void", 1: "half", 2: "float", 3: "double", 4: "x86_fp80", 8: "integer", 10: "struct"},
    **{11: "array", 12: "pointer", 13: "vector", 18: "bfloat", 21: "byte"},
}
OPCODES = {
    **{1: "ret", 3: "switch", 4: "indirectbr", 7: "unreachable", 70: "br", 71: "br"},
    **dict(enumerate(("add", "fadd", "sub", "fsub", "mul", "fmul", "udiv", "sdiv", "fdiv"), 8)),
    **dict(enumerate(("urem", "srem", "frem", "shl", "lshr", "ashr", "and", "or", "xor"), 17)),
    **dict(enumerate(("alloca", "load", "store", "getelementptr", "trunc", "zext", "sext"), 26)),
    **dict(enumerate(("fptoui", "fptosi", "uitofp", "sitofp", "fptrunc", "fpext"), 33)),
    **dict(enumerate(("ptrtoint", "inttoptr", "bitcast", "icmp", "fcmp", "phi", "call"), 39)),
    **dict(enumerate(("extractelement", "insertelement", "shufflevector", "extractvalue"), 50)),
    **dict(enumerate(("insertvalue", "fence", "cmpxchg", "atomicrmw"), 54)),
    **{46: "select", 60: "addrspacecast", 66: "fneg", 68: "freeze", 69: "ptrtoint"},
}
INTEGER_PREDICATES = dict(
    enumerate(("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"), 32)
)
FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"),
)
ATOMIC_UPDATES = (
    *("xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd"),
    *("fsub", "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum"),
    *("fminimum", "fmaximumnum", "fminimumnum"),
)
KERNEL_CONVENTION = 76
APPROXIMATE_FUNCTIONS = 1 << 6
WHOLE_FUNCTION = 0xFFFFFFFF  # as the index of an attribute; parameters count from 1

context = _bind("ContextCreate", 0)()
discard_new_names = _bind("ContextSetDiscardValueNames", 2)

# Modules
read_file = _number("CreateMemoryBufferWithContentsOfFile", 3)
parse = _number("ParseIRInContext2", 4)
verify = _number("VerifyModule", 3)
link = _number("LinkModules2", 2)
write_text = _number("PrintModuleToFile", 3)
write_bitcode = _number("WriteBitcodeToFile", 2)
target, set_target = _bind("GetTarget", 1), _bind("SetTarget", 2)
data_layout, set_data_layout = _bind("GetModuleDataLayout", 1), _bind("SetDataLayout", 2)
functions, variables = _chain("Function"), _chain("Global")
named_variable = _bind("GetNamedGlobal", 2)

# Passes
set_options = _bind("ParseCommandLineOptions", 3)
pass_options = _bind("CreatePassBuilderOptions", 0)
run_passes = _bind("RunPasses", 4)
error_message = _bind("GetErrorMessage", 1)

# Types
type_kind, print_type = _number("GetTypeKind"), _bind("PrintTypeToString", 1)
integer_type = _bind("IntTypeInContext", 2)
element_type, member_type = _bind("GetElementType", 1), _bind("StructGetTypeAtIndex", 2)
member_types = _filled("CountStructElementTypes", "GetStructElementTypes")
array_length, vector_length = _bind("GetArrayLength2", 1), _number("GetVectorSize")
is_packed, address_space = _number("IsPackedStruct"), _number("GetPointerAddressSpace")
result_type = _bind("GetReturnType", 1)
size_of = _bind("ABISizeOfType", 2)
alignment_of, offset_of = _number("ABIAlignmentOfType", 2), _bind("OffsetOfElement", 3)

# Values
value_kind, type_of = _number("GetValueKind"), _bind("TypeOf", 1)
name, print_value = _text("GetValueName2"), _bind("PrintValueToString", 1)
operands = _indexed("GetNumOperands", "GetOperand")
uses, user = _chain("Use"), _bind("GetUser", 1)
alignment = _number("GetAlignment")

# Constants
is_null, is_undefined = _number("IsNull"), _number("IsUndef")
small_integer, constant_bitcast = _bind("ConstIntGetZExtValue", 1), _bind("ConstBitCast", 2)
member, raw_data = _bind("GetAggregateElement", 2), _bytes("GetRawDataValues")
expression_opcode = _number("GetConstOpcode")
addressed_block = _bind("GetBlockAddressBasicBlock", 1)

# Functions and variables
linkage, set_linkage = _number("GetLinkage"), _bind("SetLinkage", 2)
set_comdat, section = _bind("SetComdat", 2), _bind("GetSection", 1)
is_declaration, is_read_only = _number("IsDeclaration"), _number("IsGlobalConstant")
held_type, initialiser = _bind("GlobalGetValueType", 1), _bind("GetInitializer", 1)
aliasee, convention = _bind("AliasGetAliasee", 1), _number("GetFunctionCallConv")
parameters, entry_block = _filled("CountParams", "GetParams"), _bind("GetEntryBasicBlock", 1)
blocks = _chain("BasicBlock")
attribute_number = _bind("GetEnumAttributeValue", 1)
remove_text_attribute = _bind("RemoveStringAttributeAtIndex", 4)
set_name, set_call_convention = _bind("SetValueName2", 3), _bind("SetInstructionCallConv", 2)
attribute_type = _bind("GetTypeAttributeValue", 1)

# Instructions
instructions, terminator = _chain("Instruction"), _bind("GetBasicBlockTerminator", 1)
opcode, is_call = _number("GetInstructionOpcode"), _bind("IsACallInst", 1)
successors = _indexed("GetNumSuccessors", "GetSuccessor")
case_value = _bind("GetSwitchCaseValue", 2)
incoming_blocks = _indexed("CountIncoming", "GetIncomingBlock")
integer_predicate, float_predicate = _number("GetICmpPredicate"), _number("GetFCmpPredicate")
no_signed_wrap, no_unsigned_wrap = _number("GetNSW"), _number("GetNUW")
fast_math = _number("GetFastMathFlags")
allocated_type, indexed_type = _bind("GetAllocatedType", 1), _bind("GetGEPSourceElementType", 1)
index_count, indices = _number("GetNumIndices"), _bind("GetIndices", 1)
mask_value = _number("GetMaskValue", 2)
is_volatile, ordering = _number("GetVolatile"), _number("GetOrdering")
atomic_update, scope = _number("GetAtomicRMWBinOp"), _number("GetAtomicSyncScopeID")
assembly_text = _text("GetInlineAsmAsmString")
assembly_constraints = _text("GetInlineAsmConstraintString")

# Metadata
attached, node_items = _bind("GetMetadata", 2), _filled("GetMDNodeNumOperands", "GetMDNodeOperands")
node_text = _text("GetMDString")
location, location_line = _bind("InstructionGetDebugLoc", 1), _number("DILocationGetLine")
location_scope, inlined_at = _bind("DILocationGetScope", 1), _bind("DILocationGetInlinedAt", 1)
location_column, scope_file = _number("DILocationGetColumn"), _bind("DIScopeGetFile", 1)
file_directory, file_name = _text("DIFileGetDirectory"), _text("DIFileGetFilename")

_attribute_kind = _number("GetEnumAttributeKindForName", 2)
_attribute = _bind("GetEnumAttributeAtIndex", 3)
_new_attribute, _add_attribute = _bind("CreateEnumAttribute", 3), _bind("AddAttributeAtIndex", 3)
_remove_attribute = _bind("RemoveEnumAttributeAtIndex", 3)
_call_attribute = _bind("GetCallSiteEnumAttribute", 3)
_metadata_kind, _scope_named = _number("GetMDKindIDInContext", 3), _number("GetSyncScopeID", 3)
_builder, _position_before = _bind("CreateBuilderInContext", 1), _bind("PositionBuilderBefore", 2)
_intrinsic_id, _intrinsic = _number("LookupIntrinsicID", 2), _bind("GetIntrinsicDeclaration", 4)
_build_call, _set_operand = _bind("BuildCall2", 6), _bind("SetOperand", 3)


def attribute(function: Handle, index: int, kind: bytes) -> Handle:
    return _attribute(function, index, _attribute_kind(kind, len(kind)))


def forbid_inlining(function: Handle) -> None:
    always, never = (_attribute_kind(kind, len(kind)) for kind in (b"alwaysinline", b"noinline"))
    _remove_attribute(function, WHOLE_FUNCTION, always)
    _add_attribute(function, WHOLE_FUNCTION, _new_attribute(context, never, 0))


def wrap_operands(module: Handle, users: list[Handle], intrinsic: bytes) -> None:
    """Each instruction's only operand `x` becomes `intrinsic(x)`."""
    builder, id = _builder(context), _intrinsic_id(intrinsic, len(intrinsic))
    for instruction in users:
        (operand,) = operands(instruction)
        types, arguments = (ctypes.byref(ctypes.c_size_t(x)) for x in (type_of(operand), operand))
        callee = _intrinsic(module, id, types, 1)
        _position_before(builder, instruction)
        call = _build_call(builder, held_type(callee), callee, arguments, 1, b"")
        _set_operand(instruction, 0, call)


def call_attribute(call: Handle, index: int, kind: bytes) -> Handle:
    return _call_attribute(call, index, _attribute_kind(kind, len(kind)))


@cache
def metadata_kind(kind: bytes) -> int:
    return _metadata_kind(context, kind, len(kind))


def scope_named(scope: str) -> int:
    return _scope_named(context, scope.encode(), len(scope))


def string(address: int | None) -> str:
    return ctypes.string_at(address).decode(errors="replace") if address else ""


def is_kernel(function: Handle) -> bool:
    return convention(function) == KERNEL_CONVENTION


def is_private(symbol: Handle) -> bool:
    return linkage(symbol) in (Linkage.INTERNAL, Linkage.PRIVATE)


def without_casts(constant: Handle) -> Handle:
    """The function or variable behind aliases and casts between address spaces."""
    while True:
        kind = value_kind(constant)
        if kind == ValueKind.ALIAS:
            constant = aliasee(constant)
        elif kind == ValueKind.EXPRESSION and OPCODES[expression_opcode(constant)].endswith("cast"):
            constant = operands(constant)[0]
        else:
            return constant
