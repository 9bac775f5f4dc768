"""Optimises the device code of a whole program."""

import ctypes
from collections.abc import Collection

from chipstar.compiler.llvm import api
from chipstar.compiler.llvm.api import Handle, Linkage
from chipstar.compiler.llvm.types import Refusal

# Drivers do best with whole kernels. nvcc inlines far larger functions than AMD's compiler, and
# CUDA sources count on it to fold their constant arguments. Calls in inner loops have a
# threshold of their own, even where that is the lower one.
_INLINING = (b"-inline-threshold=2500",)
_INLINING_IN_CUDA = (b"-inline-threshold=20000", b"-locally-hot-callsite-threshold=20000")
_OPTIONS = (
    *(b"-vectorize-loops=false", b"-vectorize-slp=false"),  # the pipeline vectorises across threads
    b"-expand-variadics-override=lowering",
    b"-opt-bisect-verbose=0",
    b"-opt-disable=transform-warning",  # it names no line, and the driver may yet unroll the loop
    # These copy or move code into branches, which a warp's lanes take one after the other.
    b"-opt-disable=jump-threading,dfa-jump-threading,callsite-splitting",
    *(b"-simplifycfg-max-small-block-size=0", b"-unswitch-threshold=0"),
    *(b"-enable-load-pre=false", b"-instcombine-code-sinking=false"),
)
# Quantised kernels unroll thousands of these, of some twenty instructions each, and LLVM would
# spend most of its time on the copies. The pipeline inlines them, in just the kernels that run.
INLINED_LATER = ("amdgcn.sdot", "amdgcn.udot", "amdgcn.sudot")
_FEATURES = b"target-features"
# LLVM unrolls a function before it inlines it, for arguments that it does not know yet, and may
# then find it too large. nvcc inlines first.
_FIRST_IN_CUDA = (
    b"globaldce,function(sroa,early-cse,simplifycfg),"
    b"cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)),"
)
_PASSES = (
    b"globaldce,expand-variadics,function(lower-matrix-intrinsics),default<O3>,"
    b"function(scalarize-masked-mem-intrin,loop-simplify)"
)


def _is_address_taken(function: Handle) -> bool:
    users = map(api.user, api.uses(function))
    return any(not api.is_call(user) or function in api.operands(user)[:-1] for user in users)


def _internalise(module: Handle) -> None:
    """Only kernels and variables are used from outside.

    A function's address is known in another module by the function's code. So where addresses are
    taken, what stays out of line must not be specialised for the callers in this one.
    """
    defined = [f for f in api.functions(module) if not (api.is_declaration(f) or api.is_kernel(f))]
    takes_addresses = any(map(_is_address_taken, defined))
    for function in defined:
        api.set_comdat(function, None)
        if not api.is_private(function):
            kept = takes_addresses and api.attribute(function, api.WHOLE_FUNCTION, b"noinline")
            api.set_linkage(function, Linkage.LINK_ONCE_ODR if kept else Linkage.INTERNAL)


def _widens_float(instruction: Handle) -> bool:
    if api.OPCODES.get(api.opcode(instruction)) != "fpext":
        return False
    type = api.type_of(api.operands(instruction)[0])
    is_vector = api.TYPE_KINDS[api.type_kind(type)] == "vector"
    return api.TYPE_KINDS[api.type_kind(api.element_type(type) if is_vector else type)] == "float"


def _flush_before_widening(module: Handle) -> None:
    """LLVM folds a float's conversion to double as if a denormal were kept, whatever the mode."""
    blocks = (block for function in api.functions(module) for block in api.blocks(function))
    found = [i for block in blocks for i in api.instructions(block) if _widens_float(i)]
    api.wrap_operands(module, found, b"llvm.canonicalize")


def optimise(module: Handle, annotations: Collection[str]) -> None:
    is_cuda = "chip.cuda" in annotations
    _internalise(module)
    if "chip.flush_denormals" in annotations:
        _flush_before_widening(module)
    # Clang notes these on users of AMD's builtins, which LLVM would then not inline elsewhere.
    for function in api.functions(module):
        api.remove_text_attribute(function, api.WHOLE_FUNCTION, _FEATURES, len(_FEATURES))
        if api.name(function).startswith(INLINED_LATER):
            api.forbid_inlining(function)
    options = (b"llvm", *(_INLINING_IN_CUDA if is_cuda else _INLINING), *_OPTIONS)
    api.set_options(len(options), (ctypes.c_char_p * len(options))(*options), None)
    passes = _FIRST_IN_CUDA + _PASSES if is_cuda else _PASSES
    if error := api.run_passes(module, passes, None, api.pass_options()):
        raise Refusal(api.string(api.error_message(error)))
