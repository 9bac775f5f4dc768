"""The few edits of clang's device IR without which it is invalid, slow or untranslatable.

Anything that can be done on SPIR-V belongs in the pipeline instead.
"""

import re

NAME = r'(?:[-\w$.]+|"[^"]*")'
FAULT_TRAP = 1
_TABLE = "@llvm.global.annotations"
_ENTRY = "{ ptr, ptr addrspace(1) }"

_COERCED_POINTER = re.compile(
    rf"^  store ptr addrspace\(1\) (%{NAME}), (ptr addrspace\(4\) %{NAME}),.*\n"
    rf"  (%{NAME}) = load ptr addrspace\(4\), \2,.*",
    re.M,
)
_CONSTANT_FUNCTION_CAST = re.compile(
    rf"\b(?:addrspacecast|bitcast) \((ptr @{NAME}) to (ptr addrspace\(\d\))\)"
)
_POINTER_BITCAST = re.compile(r"= bitcast (ptr .* to ptr)")
_EXTENDED_BOOL = re.compile(rf"= sext i1 (%{NAME}) to (i\d+)")
_TRAP = re.compile(r"call void @llvm\.(?:trap|debugtrap|ubsantrap)\([^)]*\)")
_EMPTY_ASSEMBLY = re.compile(r'^  (?:tail )?call void asm [a-z ]*"", .*\n', re.M)
_DEVICE_FUNCTION = re.compile(r"^define (?:(?:linkonce_odr|weak_odr|weak) )?hidden spir_func", re.M)
_UNIT_ID = re.compile(r"^@__hip_cuid_\w* = .*\n", re.M)
_METADATA = re.compile(rf'^(@{NAME}) = (.*), section "llvm.metadata".*\n', re.M)
# What is annotated, the string, the file, the line and the arguments.
_ANNOTATION = re.compile(
    rf"(ptr(?: addrspace\(\d\))? @{NAME})[^@]*(@{NAME})[^}}]*?(@{NAME}|null) }}"
)
_ZERO_LENGTH_ARRAY = re.compile(r'"[^"]*"|\[0 x ')


def repair(ir: str) -> str:
    """Makes the front end's output valid, and lets the optimiser see through kernel pointers."""
    # Clang reinterprets a kernel's pointers through memory, which would lose `restrict`.
    ir = _COERCED_POINTER.sub(r"  \3 = addrspacecast ptr addrspace(1) \1 to ptr addrspace(4)", ir)
    # Clang casts function pointers to data pointers with a bitcast that its own parser rejects.
    ir = _POINTER_BITCAST.sub(r"= addrspacecast \1", ir)
    ir = re.sub(r"\bbitcast \(ptr ", "addrspacecast (ptr ", ir)
    # With -fgpu-rdc it renames a static variable that the host uses, but not in earlier code.
    for renamed, old in re.findall(r"^(@([\w$]+)\.static\.\w+) = ", ir, re.M):
        ir = re.sub(rf"(?m)^@{re.escape(old)} = external .*\n", "", ir)
        ir = re.sub(rf"@{re.escape(old)}(?![\w.$])", renamed, ir)
    return _EMPTY_ASSEMBLY.sub("", ir)


def internalize(ir: str) -> str:
    """In a whole program only kernels and variables are used from outside."""
    return _DEVICE_FUNCTION.sub("define internal spir_func", ir)


def struct_misplaced_by_translation(ir: str) -> str | None:
    """A struct whose layout matters and would change, as empty arrays get one element."""
    for name, members in re.findall(rf"^(%{NAME}) = type (.*\[0 x .*)", ir, re.M):
        use = re.escape(name) + r"(?![\w.])"
        sized = rf"(?:x |byval\(|[{{,] ){use}|getelementptr[a-z (]*{use}, [^,]*, i\d+ (?!0\b)"
        if not re.fullmatch(r"\[0 x [^,]*", members[members.index("[0 x ") :]) or re.search(
            sized, ir
        ):
            return str(name).strip('%"').partition(".")[2]
    return None


def prepare_for_translation(ir: str) -> str:
    ir = _UNIT_ID.sub("", _spell_out_annotations(ir))
    ir = _CONSTANT_FUNCTION_CAST.sub(r"inttoptr (i64 ptrtoint (\1 to i64) to \2)", ir)
    ir = _ZERO_LENGTH_ARRAY.sub(lambda found: found[0] if found[0][0] == '"' else "[1 x ", ir)
    # The translator would extend a bool with a constant of only 64 ones.
    ir = _EXTENDED_BOOL.sub(r"= select i1 \1, \2 -1, \2 0", ir)
    ir, traps = _TRAP.subn(f"call spir_func void @__chip_v1_fault(i32 {FAULT_TRAP})", ir)
    if traps and not re.search(r"^declare .*@__chip_v1_fault\(", ir, re.M):
        ir += "\ndeclare spir_func void @__chip_v1_fault(i32)\n"
    return ir


def _spell_out_annotations(ir: str) -> str:
    """The translator drops an annotation's arguments: ("name", 8, ...) becomes "name=8".

    The rest of LLVM's bookkeeping variables would become device data, and are dropped.
    """
    metadata = dict(_METADATA.findall(ir))
    entries: list[str] = []
    lines = []
    for subject, string, values in _ANNOTATION.findall(metadata.get(_TABLE, "")):
        name = re.search(r'c"([ -\[\]-~]*)\\00"', metadata.get(string, ""))
        if not name or not subject.startswith("ptr @"):  # only functions
            continue
        value = re.search(r"\} \{ i\d+ (\d+)", metadata.get(values, ""))
        text = f"{name[1]}={value[1]}" if value else name[1]
        symbol = f"@.annotation.{len(entries)}"
        entries.append(f"{_ENTRY} {{ {subject}, ptr addrspace(1) {symbol} }}")
        lines.append(
            f'{symbol} = private addrspace(1) constant [{len(text) + 1} x i8] c"{text}\\00"'
        )
    if entries:
        table = f"[{len(entries)} x {_ENTRY}] [{', '.join(entries)}]"
        lines.append(f"{_TABLE} = appending addrspace(1) global {table}")
    return _METADATA.sub("", ir) + "".join(f'{line}, section "llvm.metadata"\n' for line in lines)
