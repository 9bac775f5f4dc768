"""Mends what nvcc accepts and clang rejects. Only a source that clang has rejected comes here."""

import re
from collections.abc import Iterator
from itertools import accumulate

from chipstar.compiler.cuda import cpp_text
from chipstar.compiler.cuda.cpp_text import Edit

_WARP_SIZE = r"\b(?:(?:static|const|constexpr|inline)\s+)+int\s+(?:const\s+)?warpSize\s*=\s*32\s*;"
_WRONG_SIDE = r"call to __host__ function from __(?:device|global)__ function"
_OVERLOAD = r"((?:__\w+__ )+)function '[^']*' cannot overload ((?:__\w+__ )+)function"
_OUT_OF_LINE = r"out-of-line definition of '[^']*' does not match any declaration"
_CONSTRUCTED = "initialization is not supported for __shared__ variables"
_TAKEN_FOR_COMPARISON = "missing 'template' keyword|reference to overloaded function could not be"
MENDABLE = re.compile(
    "|".join((_WRONG_SIDE, _OVERLOAD, _OUT_OF_LINE, _CONSTRUCTED, _TAKEN_FOR_COMPARISON))
)
_DIAGNOSTIC = re.compile(r"^.*?:(\d+):(\d+): (?:error|note): (.*)", re.M)
_ARGUMENTS = r"<(?:[^<>;]|<(?:[^<>;]|<[^<>;]*>)*>)*>"
_QUALIFIERS = re.compile(rf"(?:\b\w+\s*(?:{_ARGUMENTS}\s*)?::\s*)*~?\Z")
_STORAGE = re.compile(
    r"\bstatic\b|__attribute__\(\((?:[^()]|\([^()]*\))*\)\)|\balignas\s*\([^()]*\)"
)
_SPECIFIERS = re.compile(r"(?<=[;{}])[^;{}]*[^;{},\s]\s*\Z")
_DECLARATOR = re.compile(r"(\w+)((?:[ \t]*\[[^;\n]*\])?)[ \t]*;")
# One step of `a<T>::b(x)[i].c->d`. Its end is where the next name begins.
_MEMBER_ACCESS = re.compile(
    rf"(?:template\s+)?\w+\s*(?:{_ARGUMENTS}\s*)?(?:(?:\([^()]*\)|\[[^][]*\])\s*)*(?:::|\.|->)\s*"
)
_TEMPLATE_CALL = re.compile(rf"\w+\s*{_ARGUMENTS}\s*\(")
_LOOKING_BACK = 2000  # characters


def _braces_in_launches(text: str) -> Iterator[Edit]:
    """`k<<<{2, 2}, 64>>>`."""
    for launch in cpp_text.find(text, r"(?<!operator)<<<"):
        starts = [launch.end()]
        for found in cpp_text.outermost(text, ",|>>>|;", launch.end()):
            if found[0] != ",":
                break
            starts.append(found.end())
        for start in starts[:2]:
            if brace := re.compile(r"\s*\{").match(text, start):
                for end in cpp_text.outermost(text, r"\}", brace.end()):
                    yield Edit(brace.end() - 1, brace.end(), " dim3(")
                    yield Edit(end.start(), end.end(), ")")


def _second_warp_size(text: str) -> Iterator[Edit]:
    """A program's own global `warpSize`, which says what ours does."""
    for found in [*cpp_text.outermost(text, _WARP_SIZE, 0)][1:]:
        yield Edit(found.start(), found.end(), cpp_text.line_breaks(found[0]))


def mend_syntax(text: str) -> str:
    return cpp_text.apply(text, [*_braces_in_launches(text), *_second_warp_size(text)])


def _add_sides(text: str, name: int, sides: set[str]) -> Edit:
    qualifiers = _QUALIFIERS.search(text, max(name - _LOOKING_BACK, 0), name)
    start = qualifiers.start() if qualifiers else name
    attributes = "global" if "global" in sides else ", ".join(sorted(sides))
    return Edit(start, start, f" __attribute__(({attributes})) ")


def _skip_constructor(text: str, name: int) -> Iterator[Edit]:
    """A `__shared__` variable that has one becomes a reference to bytes."""
    before = _SPECIFIERS.search(text, max(name - _LOOKING_BACK, 0), name)
    if before and (declarator := _DECLARATOR.match(text, name)):
        specifiers = cpp_text.on_one_line(before[0])
        storage, type = " ".join(_STORAGE.findall(specifiers)), _STORAGE.sub("", specifiers)
        alias, place = f"__chip_type_{declarator[1]}", f"__chip_bytes_{declarator[1]}"
        yield Edit(
            before.start(),
            declarator.end(),
            f"{cpp_text.line_breaks(before[0])} typedef {type} {alias}{declarator[2]};"
            f" alignas({alias}) {storage} char {place}[sizeof({alias})];"
            f" {alias} &{declarator[1]} = *reinterpret_cast<{alias} *>({place});",
        )


def _name_templates(text: str, start: int) -> Iterator[Edit]:
    """`a<T>::f<N>(x)` becomes `a<T>::template f<N>(x)`. Clang may point at `a` or at `f`."""
    if text[max(start - _LOOKING_BACK, 0) : start].rstrip().endswith(("::", ".", "->")):
        yield Edit(start, start, "template ")
        return
    while access := _MEMBER_ACCESS.match(text, start):
        start = access.end()
        if _TEMPLATE_CALL.match(text, start):
            yield Edit(start, start, "template ")


def mend_diagnosed(text: str, diagnostics: str, half: str) -> str:
    """`diagnostics` are clang's, with the lines of `text` itself.

    nvcc wants `__host__`, `__device__` or `__global__` on just one declaration of a function, its
    host pass does not check device code, it leaves `__shared__` variables unconstructed, and it
    calls a dependent member template without the word `template`.
    """
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    edits, sides = list[Edit](), set[str]()
    for line, column, message in _DIAGNOSTIC.findall(diagnostics):
        name = line_starts[min(int(line), len(line_starts)) - 1] + int(column) - 1
        if overload := re.match(_OVERLOAD, message):
            sides = set(re.findall(r"[a-z]+", overload[1] + overload[2]))
        elif re.match(_OUT_OF_LINE, message):
            sides = {"device"}
        elif half == "host" and re.search(_WRONG_SIDE, message):
            sides = {"host", "device"}
        elif not message.startswith("previous declaration"):
            sides = set()
        if sides:
            edits.append(_add_sides(text, name, sides))
        elif message == _CONSTRUCTED:
            edits += _skip_constructor(text, name)
        elif re.match(_TAKEN_FOR_COMPARISON, message):
            edits += _name_templates(text, name)
    return cpp_text.apply(text, edits)
