"""Writes CUDA's runtime interface from HIP's description and the differences in cuda.api.

Each call is an inline function that converts its arguments, calls HIP's, and converts what comes
back. So the runtime knows only HIP, and one process may use both. The build runs this: standard
library only.
"""

import re
from collections.abc import Callable, Iterator

from chipstar.abi.description import Call, Entry, Parameter, calls, entries
from chipstar.abi.generate import c_declaration, c_definition

_TYPE_FILES = ("constants", "enums", "types")
_HIP_NAME = re.compile(r"(?<!struct )\bhip\w+")
_NOT_AN_ENUMERATOR = -1


def _regular_name(name: str) -> str:
    return re.sub("^hip", "cuda", name.replace("hipDeviceAttribute", "cudaDevAttr"))


def _field_name(field: Entry) -> str:
    return field.words[-1].partition("[")[0]


def enum_conversions(hip: Entry, own: Entry, spell: Callable[[str], str]) -> Iterator[str]:
    """Functions to and from HIP's enumeration. What HIP lacks becomes a value that it refuses."""
    hip_type, type = hip.words[0], own.words[0]
    regular = {spell(member.keyword): [member.keyword] for member in hip.members}
    meanings = {m.keyword: m.words[1:] or regular.get(m.keyword, []) for m in own.members}
    values = {member.keyword: member.words[0] for member in hip.members}
    named = {values[h]: m.keyword for m in own.members for h in m.words[1:]}
    backwards = {values[h]: name for name, names in meanings.items() for h in names} | named
    yield f"static inline {hip_type} __chip_to_hip_{type}({type} value) {{"
    yield "  switch ((int)value) {"
    forwards = {m.words[0]: meanings[m.keyword][0] for m in own.members if meanings[m.keyword]}
    yield from (f"  case {value}: return {name};" for value, name in forwards.items())
    yield f"  default: return ({hip_type}){_NOT_AN_ENUMERATOR};\n  }}\n}}"
    yield f"static inline {type} __chip_to_{type}({hip_type} value) {{"
    yield "  switch ((int)value) {"
    yield from (f"  case {value}: return {name};" for value, name in backwards.items())
    yield f"  default: return ({type})value;\n  }}\n}}"


class _Interface:
    def __init__(self) -> None:
        self.differences = entries("cuda")
        self.absent = re.compile(f"hip(?:{'|'.join(self._words('absent'))})")
        self.hip = {entry.words[0]: entry for entry in entries(*_TYPE_FILES)}
        self.named = {entry.words[0]: entry.words[1] for entry in self._entries("named")}
        self.type_names = {hip: cuda for cuda, hip in self.named.items() if self._is_type(hip)}
        self.enums = {entry.words[0]: entry for entry in self._entries("enum")}
        self.structs = {entry.words[0]: entry for entry in self._entries("struct")}
        self.defaults = {(e.words[0], e.words[1]): e.words[2] for e in self._entries("default")}

    def _entries(self, keyword: str) -> list[Entry]:
        return [entry for entry in self.differences if entry.keyword == keyword]

    def _words(self, keyword: str) -> list[str]:
        return [word for entry in self._entries(keyword) for word in entry.words]

    def _is_type(self, name: str) -> bool:
        return name in self.hip and self.hip[name].keyword in ("enum", "struct", "union")

    def spell(self, text: str) -> str:
        """C text with CUDA's names in place of HIP's."""

        def spelled(found: re.Match[str]) -> str:
            name = found[0]
            regular = name if self.absent.fullmatch(name) else _regular_name(name)
            return self.type_names.get(name, regular)

        return _HIP_NAME.sub(spelled, text).replace("HipArray", "CudaArray")

    def names_for(self, name: str) -> list[str]:
        """What CUDA calls one of HIP's types, constants or calls."""
        others = [cuda for cuda, hip in self.named.items() if hip == name]
        regular = self.spell(name)  # a type has only the name that it is given
        if not name.startswith("hip") or self.absent.fullmatch(name) or regular in self.named:
            return others
        return [regular, *others]

    def _fields(self, entry: Entry) -> list[Entry]:
        """HIP's fields of a struct, in CUDA's order."""
        own = self.structs.get(self.spell(entry.words[0]))
        if own is None:
            return entry.members
        position = [_field_name(field) for field in entry.members].index
        runs = (member.text.split() for member in own.members)
        return [f for run in runs for f in entry.members[position(run[0]) : position(run[-1]) + 1]]

    def _spelled(self, entry: Entry) -> Entry:
        kept = (member for member in entry.members if not self.absent.fullmatch(member.keyword))
        return Entry(self.spell(entry.text), [self._spelled(member) for member in kept])

    def types(self) -> Iterator[str]:
        for entry in entries(*_TYPE_FILES):
            hip_name, *rest = entry.words
            for name in self.names_for(hip_name):
                if entry.keyword == "renamed":
                    if not rest[0].startswith(hip_name):  # not just a version of the ABI
                        yield f"#define {name} {self.spell(rest[0])}"
                elif entry.keyword == "handle":
                    yield f"typedef {hip_name} {name};"
                else:
                    fields = entry.members if entry.keyword == "enum" else self._fields(entry)
                    renamed = Entry(" ".join([entry.keyword, name, *rest]), fields)
                    yield from c_definition(self.enums.get(name) or self._spelled(renamed))
        for group in self._entries("own"):
            yield from (line for entry in group.members for line in c_definition(entry))

    def _struct_conversions(self, hip: Entry) -> Iterator[str]:
        hip_type, type = hip.words[0], self.spell(hip.words[0])
        names = [(name, self.spell(name)) for name in map(_field_name, self._fields(hip))]
        for function, source, result, pairs in (
            (f"__chip_to_hip_{type}", type, hip_type, names),
            (f"__chip_to_{type}", hip_type, type, [pair[::-1] for pair in names]),
        ):
            yield f"static inline {result} {function}({source} value) {{"
            yield f"  {result} result;\n  __builtin_memset((void*)&result, 0, sizeof result);"
            for to, origin in pairs:
                field = f"result.{to}"
                yield f"  __builtin_memcpy((void*)&{field}, &value.{origin}, sizeof {field});"
            yield "  return result;\n}"

    def conversions(self) -> Iterator[str]:
        for name, entry in self.hip.items():
            if entry.keyword == "enum" and self.spell(name) in self.enums:
                yield from enum_conversions(entry, self.enums[self.spell(name)], self.spell)
            elif entry.keyword == "struct" and self.spell(name) in self.structs:
                yield from self._struct_conversions(entry)

    def error_texts(self) -> Iterator[str]:
        errors = [member.keyword for member in self.enums["cudaError"].members]
        texts = {entry.words[0]: " ".join(entry.words[1:]) for entry in self._entries("text")}
        hip = {m.words[0]: " ".join(m.words[1:]) for m in self.hip["hipError_t"].members[::-1]}
        for member in self.enums["cudaError"].members:
            texts.setdefault(member.keyword, hip.get(member.words[0], member.keyword))
        for call, answers in (("Name", {name: name for name in errors}), ("String", texts)):
            yield "__host__ __device__"
            yield f"static inline const char* cudaGetError{call}(cudaError_t error) {{"
            yield "  switch ((int)error) {"
            yield from (f'  case {name}: return "{text}";' for name, text in answers.items())
            yield '  default: return "unrecognized error code";\n  }\n}'

    def _differs(self, type: str) -> bool:
        return self.spell(type) in self.enums or self.spell(type) in self.structs

    def _holds_difference(self, entry: Entry) -> bool:
        types = [name for member in entry.members for name in _HIP_NAME.findall(member.text)]
        inner = [self.hip[name] for name in types if self._is_type(name)]
        return any(map(self._differs, types)) or any(
            self._holds_difference(part) for part in [*inner, *entry.members] if part is not entry
        )

    def _argument(self, parameter: Parameter, before: list[str], after: list[str]) -> str:
        """HIP's argument for CUDA's. Adds the statements that it needs around the call."""
        name, pointee = parameter.name, parameter.pointee
        hip_type = pointee or parameter.type
        type = self.spell(hip_type)
        if parameter.type == "hipStream_t":
            return f"__chip_stream({name})"
        if self._is_type(hip_type) and self._holds_difference(self.hip[hip_type]):
            raise ValueError(f"a call that takes a {type} has to be adapted by hand")
        if self._differs(hip_type) and not pointee:
            return f"__chip_to_hip_{type}({name})"
        if self._differs(hip_type):
            before.append(f"{hip_type} {name}_;")
            if not parameter.output:
                before.append(f"if ({name}) {name}_ = __chip_to_hip_{type}(*{name});")
            if not parameter.type.startswith("const "):
                filled = f"{name} && !status_" if parameter.output else name
                after.append(f"if ({filled}) *{name} = __chip_to_{type}({name}_);")
            return f"{name} ? &{name}_ : 0"
        if type == hip_type:
            return name
        if not pointee and self.hip[hip_type].keyword in ("struct", "union"):
            before.append(f"{hip_type} {name}_;")
            before.append(f"__builtin_memcpy(&{name}_, &{name}, sizeof {name});")
            return f"{name}_"
        return f"({parameter.type}){name}"

    def _call(self, name: str, call: Call) -> Iterator[str]:
        parameters = tuple(
            p._replace(default=self.defaults.get((name, p.name), p.default))
            for p in call.parameters
        )
        declaration = c_declaration(call._replace(name="NAME", parameters=parameters))
        before: list[str] = []
        after: list[str] = []
        arguments = ", ".join(self._argument(p, before, after) for p in parameters)
        if call.returns_status:
            # These describe or choose a device, which a fault does not stop.
            describes = call.family.startswith("devices") and call.name != "hipDeviceSynchronize"
            result = f"{'__chip_to_cudaError' if describes else '__chip_cuda_status'}(status_)"
        else:
            after += [f"{self.spell(call.result)} result_;"]
            after += ["__builtin_memcpy(&result_, &status_, sizeof result_);"]
            result = "result_"
        yield f"static inline {self.spell(declaration).replace('NAME', name).rstrip(';')} {{"
        made = f"{call.result} status_ = {call.name}({arguments});"
        yield from (f"  {line}" for line in (*before, made, *after, f"return {result};"))
        yield "}"

    def calls(self) -> Iterator[str]:
        adapted = self._words("adapted")
        for call in calls():
            for name in self.names_for(call.name):
                if name not in adapted:
                    yield from self._call(name, call)


def headers() -> dict[str, str]:
    """The text of each header, by its name in cuda/detail."""
    interface = _Interface()
    return {
        "api_types.h": "\n".join([*interface.types(), ""]),
        "api_conversions.h": "\n".join([*interface.conversions(), ""]),
        "api_calls.h": "\n".join([*interface.error_texts(), *interface.calls(), ""]),
    }
