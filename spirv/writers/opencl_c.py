"""Writes a lowered module as OpenCL C, for drivers that take no SPIR-V.

Each value is a variable, assigned once by one statement, so the driver sees the same operations
in the same order. Loops become `for (;;)`, which can carry an unroll hint; other edges are gotos.
"""

from chipstar.spirv.ir import cfg
from chipstar.spirv.ir.types import VOID, Space
from chipstar.spirv.ir.values import Argument, Block, Constant, Function, Instruction, Module, Value
from chipstar.spirv.target import Target
from chipstar.spirv.writers import expressions
from chipstar.spirv.writers.binary import storage_type
from chipstar.spirv.writers.expressions import Expressions, type_name
from chipstar.spirv.writers.names import Namer

_INDENT = "  "
_MAX_DEPTH = 12


class _FunctionWriter:
    def __init__(
        self, module: Module, function: Function, target: Target, preamble: set[str]
    ) -> None:
        self.module, self.function, self.preamble = module, function, preamble
        self.is_kernel = function is module.kernel
        taken = frozenset(v.name for v in (*module.functions(), *module.shared_variables()))
        self.namer = Namer(taken)
        self.names: dict[Value | Block, str] = {}
        self.expressions = Expressions(self.value, target, preamble)
        self.takes_addresses = self.is_kernel and target.takes_plain_addresses
        self.nest = cfg.loop_nest(function)
        self.declarations: list[str] = []
        self.lines: list[str] = []
        # The loops that are open: their headers, and the labels at their ends.
        self.open: dict[Block, str] = {}
        self.used_labels: set[str] = set()

    def name(self, key: Value | Block) -> str:
        if key not in self.names:
            self.names[key] = self.namer.fresh(
                key.name or ("block" if isinstance(key, Block) else "")
            )
        return self.names[key]

    def value(self, value: Value) -> str:
        if isinstance(value, Constant):
            return expressions.literal(value)
        return self.name(value) if isinstance(value, Instruction | Argument) else value.name

    def line(self, text: str) -> None:
        self.lines.append(_INDENT * min(len(self.open) + 1, _MAX_DEPTH) + text)

    def storage(self, value: Value, name: str, size: int, alignment: int) -> None:
        """Declares an array, and `name` as the pointer to its bytes."""
        whole, array = storage_type(size, alignment), self.namer.fresh(f"{value.name}_storage")
        space = "__local " if value.type.space is Space.SHARED else ""
        declared = f"{space}{type_name(whole.members[0])} {array}[{whole.count}]"
        self.declarations.append(f"{declared} __attribute__((aligned({alignment})));")
        self.declarations.append(
            f"{type_name(value.type)} {name} = ({type_name(value.type)}){array};"
        )

    def parameter(self, argument: Argument) -> str:
        name, type = self.name(argument), type_name(argument.type)
        if argument.by_value:
            whole = storage_type(argument.by_value, argument.alignment)
            words = f"{type_name(whole.members[0])} words[{whole.count}];"
            holder, value = f"bytes{argument.by_value}_t", self.namer.fresh("passed")
            self.preamble.add(f"typedef struct {{ {words} }} {holder};")
            self.declarations.append(f"{type} {name} = ({type}){value}.words;")
            return f"{holder} {value}"
        if self.is_kernel and argument.space is Space.SHARED:
            # The element type tells the driver how to align dynamic shared memory.
            self.declarations.append(f"{type} {name} = ({type})dynamic_shared;")
            return "__local ulong2 *dynamic_shared"
        if self.takes_addresses and argument.type.kind == "pointer" and not argument.no_alias:
            address = self.namer.fresh("address")
            self.declarations.append(f"{type} {name} = ({type}){address};")
            return f"ulong {address}"
        return f"{type}{' restrict' if argument.no_alias else ''} {name}"

    def write(self) -> str:
        function, attributes = self.function, []
        parameters = ", ".join(map(self.parameter, function.arguments)) or "void"
        if self.is_kernel:
            attributes.append("__kernel")
            if self.module.work_group:
                attributes.append(f"__attribute__((reqd_work_group_size{self.module.work_group}))")
            if self.module.vectorised:
                attributes.append("__attribute__((vec_type_hint(float16)))")
            if size := self.module.subgroup_size:
                attributes.append(f"__attribute__((intel_reqd_sub_group_size({size})))")
            for variable in self.module.shared_variables():
                self.storage(variable, variable.name, variable.size, variable.alignment)
        elif function.keep_out_of_line:
            attributes.append("__attribute__((noinline))")
        for block, following in zip(self.nest.order, [*self.nest.order[1:], None], strict=True):
            self.block(block, following)
        head = " ".join(
            [*attributes, type_name(function.type), f"{function.name}({parameters}) {{"]
        )
        unused = {f"{name}:;" for name in self.names.values()}
        unused -= {f"{label}:;" for label in self.used_labels}
        body = [line for line in self.lines if line.strip() not in unused]
        return "\n".join([head, *(_INDENT + line for line in self.declarations), *body, "}", ""])

    def block(self, block: Block, following: Block | None) -> None:
        self.line(f"{self.name(block)}:;")
        if block in self.nest.loops:
            if block.unroll is not None:
                self.line(f"#pragma unroll {block.unroll or ''}".rstrip())
            self.line("for (;;) {")
            self.open[block] = self.namer.fresh("next")
        for instruction in block.instructions[:-1]:
            self.instruction(instruction)
        closing = [header for header in self.open if following not in self.nest.loops[header]]
        # The block that control reaches by running on.
        self.terminator(block, closing[-1] if closing else following)
        for header in reversed(closing):
            if self.open[header] in self.used_labels:
                self.line(f"{self.open[header]}:;")
            del self.open[header]
            self.line("}")

    def instruction(self, instruction: Instruction) -> None:
        if instruction.op == "Variable":
            size = instruction.literals[0]
            self.storage(instruction, self.name(instruction), size, instruction.alignment)
            return
        result = "" if instruction.type is VOID else self.name(instruction)
        if (type := instruction.type).kind == "array":  # the results of PTX, if they are many
            self.declarations.append(f"{type_name(type.members[0])} {result}[{type.count}];")
        elif result:
            self.declarations.append(f"{type_name(type)} {result};")
        if instruction.op == "Phi":
            self.declarations.append(f"{type_name(instruction.type)} {result}_in;")
            self.line(f"{result} = {result}_in;")
        else:
            self.line(self.expressions.statement(instruction, result))

    def edge(self, source: Block, target: Block, falls_to: Block | None = None) -> str:
        steps = [f"{self.name(p)}_in = {self.value(p.incoming(source))};" for p in target.phis]
        if target is not falls_to:
            label = self.open.get(target) or self.name(target)
            self.used_labels.add(label)
            steps.append(f"goto {label};")
        return " ".join(steps)

    def terminator(self, block: Block, falls_to: Block | None) -> None:
        last = block.terminator
        operand = self.value(last.args[0]) if last.args else ""
        if not last.blocks:
            self.line(f"return {operand};" if operand else "return;")
            return
        otherwise = last.blocks[0]
        if last.op == "BranchConditional":
            taken, otherwise = last.blocks
            if taken is falls_to:
                taken, otherwise, operand = otherwise, taken, f"!{operand}"
            self.line(f"if ({operand}) {{ {self.edge(block, taken)} }}")
        elif last.op == "Switch":
            self.line(f"switch ({operand}) {{")
            for case, target in zip(last.literals, last.blocks[1:], strict=True):
                self.line(f"{_INDENT}case {case}UL: {self.edge(block, target)}")
            self.line("}")
        if steps := self.edge(block, otherwise, falls_to):
            self.line(steps)


def write_source(module: Module, target: Target) -> str:
    preamble = {"#pragma OPENCL FP_CONTRACT OFF"}
    if target.doubles:
        preamble.add("#pragma OPENCL EXTENSION cl_khr_fp64 : enable")
    functions = [_FunctionWriter(module, f, target, preamble).write() for f in module.functions()]
    return "\n".join([*sorted(preamble), "", *functions])
