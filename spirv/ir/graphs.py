"""Graph algorithms, for control flow and calls alike. None recurses, so size is no limit."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)
Edges = Callable[[Node], Iterable[Node]]


def _postorder(root: Node, successors: Edges[Node], seen: set[Node]) -> list[Node]:
    order = []
    seen.add(root)
    stack = [(root, list(successors(root)))]
    while stack:
        pending = stack[-1][1]
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                stack.append((node, list(successors(node))))
                break
        else:
            order.append(stack.pop()[0])
    return order


def reverse_postorder(root: Node, successors: Edges[Node]) -> list[Node]:
    return _postorder(root, successors, set())[::-1]


def reachable(roots: Iterable[Node], successors: Edges[Node]) -> dict[Node, None]:
    """The roots and all that they reach, as an ordered set."""
    found = dict.fromkeys(roots)
    pending = list(found)
    while pending:
        for node in successors(pending.pop()):
            if node not in found:
                found[node] = None
                pending.append(node)
    return found


def reversed_edges(nodes: Iterable[Node], successors: Edges[Node]) -> dict[Node, list[Node]]:
    incoming: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in incoming:
        for successor in successors(node):
            incoming[successor].append(node)
    return incoming


def immediate_dominators(root: Node, successors: Edges[Node]) -> dict[Node, Node]:
    """Cooper, Harvey and Kennedy's iteration. The root dominates itself."""
    order = reverse_postorder(root, successors)
    rank = {node: index for index, node in enumerate(order)}
    incoming = reversed_edges(order, successors)
    parent = {0: 0}
    changed = True
    while changed:
        changed = False
        for index in range(1, len(order)):
            known = [rank[node] for node in incoming[order[index]] if rank[node] in parent]
            common = known[0]
            for other in known[1:]:
                while other != common:
                    other, common = parent[max(other, common)], min(other, common)
            if parent.get(index) != common:
                parent[index] = common
                changed = True
    return {order[index]: order[above] for index, above in parent.items()}


def components(root: Node, successors: Edges[Node]) -> list[list[Node]]:
    """Strongly connected components in topological order, each led by a node that is entered."""
    order = reverse_postorder(root, successors)
    incoming = reversed_edges(order, successors)
    seen: set[Node] = set()
    return [
        _postorder(node, incoming.__getitem__, seen)[::-1] for node in order if node not in seen
    ]


def is_cycle(component: Sequence[Node], successors: Edges[Node]) -> bool:
    return len(component) > 1 or component[0] in successors(component[0])
