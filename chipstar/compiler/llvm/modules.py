"""Translates an optimised whole program."""

from collections.abc import Iterator, Sequence

from chipstar.base.demangle import demangle
from chipstar.compiler.llvm import api
from chipstar.compiler.llvm.api import Handle, ValueKind
from chipstar.compiler.llvm.assembler import Assembler
from chipstar.compiler.llvm.constants import Constants, is_shared
from chipstar.compiler.llvm.expressions import integer_value
from chipstar.compiler.llvm.functions import FunctionTranslator, parameter_types, result_type
from chipstar.compiler.llvm.intrinsics import PROVIDED
from chipstar.compiler.llvm.types import Refusal
from chipstar.spirv.binary import encode, encode_string, enum_value
from chipstar.spirv.ir import graphs

_BOOKKEEPING = ("llvm.", "__hip_cuid_", "__clang_gpu_used_external")


def _is_data(variable: Handle) -> bool:
    section = api.string(api.section(variable))
    return section != "llvm.metadata" and not api.name(variable).startswith(_BOOKKEEPING)


def _refuse_undefined(functions: Sequence[Handle], variables: Sequence[Handle]) -> None:
    symbols = [*functions, *(variable for variable in variables if not is_shared(variable))]
    declared = [api.name(symbol) for symbol in symbols if api.is_declaration(symbol)]
    if undefined := [demangle(name) for name in declared if not PROVIDED.match(name)]:
        raise Refusal(
            "\nerror: ".join(f"undefined device symbol: {name}" for name in undefined)
            + "\nnote: device code in another file needs -fgpu-rdc, to compile and to link"
        )


def _table(module: Handle, name: bytes) -> list[Handle]:
    variable = api.named_variable(module, name)
    return api.operands(api.initialiser(variable)) if variable else []


def annotations(module: Handle) -> Iterator[tuple[Handle, str]]:
    """`annotate("name", 8, ...)` gives "name=8"."""
    for entry in _table(module, b"llvm.global.annotations"):
        subject, string, _, _, arguments = map(api.without_casts, api.operands(entry))
        name = api.initialiser(string)
        if api.is_null(name):
            continue
        text = api.raw_data(name).rstrip(b"\0").decode(errors="replace")
        has_arguments = api.value_kind(arguments) == ValueKind.VARIABLE
        number = integer_value(api.member(api.initialiser(arguments), 0)) if has_arguments else None
        yield subject, text if number is None else f"{text}={number}"


def translate(module: Handle) -> bytes:
    out, layout = Assembler(), api.data_layout(module)
    functions, variables = (
        list(api.functions(module)),
        list(filter(_is_data, api.variables(module))),
    )
    _refuse_undefined(functions, variables)
    if _table(module, b"llvm.global_ctors") or _table(module, b"llvm.global_dtors"):
        raise Refusal("constructors and destructors of device variables are not supported")
    constants = Constants(out, layout)
    defined = [function for function in functions if not api.is_declaration(function)]
    for function in defined:
        id, result = out.new_id(), out.type(result_type(function))
        signature = out.declare("TypeFunction", result, *parameter_types(out, layout, function))
        constants.functions[function] = id, signature
        out.name(id, api.name(function))
    constants.declare_variables(variables)
    for function in defined:
        try:
            FunctionTranslator(constants, function).translate()
        except Refusal as refusal:
            if refusal.place:
                raise
            raise Refusal(f"in {demangle(api.name(function))}: {refusal}") from None
    for subject, text in annotations(module):
        if subject in constants.functions:
            operands = enum_value("Decoration", "UserSemantic"), *encode_string(text)
            out.annotations += encode("DecorateString", constants.functions[subject][0], *operands)
    for kernel in filter(api.is_kernel, defined):
        reached = graphs.reachable([kernel], constants.references.__getitem__)
        interface = sorted(
            id for symbol in reached for id in constants.variable_ids.get(symbol, ())
        )
        model, name = enum_value("ExecutionModel", "Kernel"), encode_string(api.name(kernel))
        id = constants.functions[kernel][0]
        out.entry_points += encode("EntryPoint", model, id, *name, *interface)
    return out.to_bytes()
