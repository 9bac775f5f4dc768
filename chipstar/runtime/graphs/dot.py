"""A graph in Graphviz's DOT language. A child graph is a cluster beside its node."""

from collections.abc import Iterator

from chipstar.abi.enums import hipGraphDebugDotFlags as Flags
from chipstar.runtime.graphs import graph as kinds
from chipstar.runtime.graphs.graph import Graph, Node, Work

# Each type's name, and the flag that asks for its parameters.
_TYPES = {
    kinds.KERNEL: ("KERNEL", Flags.hipGraphDebugDotFlagsKernelNodeParams),
    kinds.COPY: ("MEMCPY", Flags.hipGraphDebugDotFlagsMemcpyNodeParams),
    kinds.FILL: ("MEMSET", Flags.hipGraphDebugDotFlagsMemsetNodeParams),
    kinds.HOST: ("HOST", Flags.hipGraphDebugDotFlagsHostNodeParams),
    kinds.WAIT: ("EVENT_WAIT", Flags.hipGraphDebugDotFlagsEventNodeParams),
    kinds.RECORD: ("EVENT_RECORD", Flags.hipGraphDebugDotFlagsEventNodeParams),
    kinds.ALLOCATE: ("MEM_ALLOC", Flags.hipGraphDebugDotFlagsVerbose),
    kinds.FREE: ("MEM_FREE", Flags.hipGraphDebugDotFlagsVerbose),
    kinds.BATCH: ("BATCH_MEM_OP", 0),
    kinds.CHILD: ("CHILD_GRAPH", 0),
    kinds.EMPTY: ("EMPTY", 0),
}


def _summary(work: Work) -> str:
    if work.type == kinds.KERNEL:
        return str(work.command.function.name)
    if work.type == kinds.COPY:
        sides = (work.command.source_allocation, work.command.target_allocation)
        return "to".join("D" if side and side.kind == "device" else "H" for side in sides)
    return ""


def _parameters(work: Work) -> str:
    command = work.command
    match work.type:
        case kinds.KERNEL:
            sizes = f"grid {command.grid}, block {command.block}, {command.shared} shared bytes"
            return f"{command.function.info.name}, {sizes}"
        case kinds.COPY:
            return (
                f"{command.extent} from {command.source.address:#x} to {command.target.address:#x}"
            )
        case kinds.FILL:
            return f"{command.extent} at {command.target.address:#x} with {command.pattern.hex()}"
        case kinds.HOST:
            return f"function {command.address:#x}, data {command.data:#x}"
        case kinds.WAIT | kinds.RECORD:
            return f"event {command.event.handle:#x}"
        case _:
            allocation = command.reservation.allocation
            return f"{allocation.size} bytes at {allocation.address:#x}"


def _label(node: Node, flags: int) -> str:
    name, flag = _TYPES[node.work.type]
    lines = [name, _summary(node.work)]
    if flags & flag:
        lines.append(_parameters(node.work))
    if flags & Flags.hipGraphDebugDotFlagsKernelNodeAttributes and node.attributes:
        lines.append(f"attributes {sorted(node.attributes)}")
    if flags & Flags.hipGraphDebugDotFlagsHandles:
        lines.append(f"node {node.handle:#x}")
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"') for line in lines if line)
    return "\\n".join(escaped)


def _cluster(graph: Graph, name: str, flags: int) -> Iterator[str]:
    names = {node: f"{name}_{place}" for place, node in enumerate(graph.nodes)}
    yield f'  subgraph cluster_{name} {{\n    label="{name}";'
    yield from (f'    {names[node]} [label="{_label(node, flags)}"];' for node in graph.nodes)
    yield from (f"    {names[before]} -> {names[after]};" for before, after in graph.edges())
    yield "  }"
    for node in graph.nodes:
        if node.work.type == kinds.CHILD:
            yield from _cluster(node.work.command, names[node], flags)


def to_dot(graph: Graph, flags: int) -> str:
    if flags & Flags.hipGraphDebugDotFlagsVerbose:
        flags = ~0
    return "\n".join(["digraph {", *_cluster(graph, "node", flags), "}", ""])
