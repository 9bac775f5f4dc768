"""Adds allocation and free nodes. An allocation reuses memory that it follows the freeing of."""

from collections.abc import Sequence

from chipstar.runtime import allocations, memory
from chipstar.runtime.device import Device
from chipstar.runtime.errors import require
from chipstar.runtime.graphs.graph import ALLOCATE, FREE, Graph, Node, Work
from chipstar.runtime.graphs.memory import MemoryCommand, Reservation


def _last_memory_nodes(graph: Graph) -> dict[Reservation, Node]:
    return {n.work.command.reservation: n for n in graph.nodes if n.work.type in (ALLOCATE, FREE)}


def _reusable(graph: Graph, after: Sequence[Node], device: Device, size: int) -> Reservation | None:
    own = {node.work.command.reservation for node in graph.nodes if node.work.type == ALLOCATE}
    freeing = {
        node: reservation
        for reservation, node in _last_memory_nodes(graph).items()
        if node.work.type == FREE
        and reservation in own
        and (reservation.allocation.device, reservation.allocation.size) == (device, size)
    }
    earlier = (node for start in after if freeing for node in start.with_ancestors())
    return next((freeing[node] for node in earlier if node in freeing), None)


def _check_top_level(graph: Graph) -> None:
    require(not graph.is_child, "a child graph cannot have memory nodes")


def add_allocation(
    graph: Graph, after: Sequence[Node], device: Device, size: int, given: object = None
) -> Node:
    _check_top_level(graph)
    require(size, "the size is 0")
    reservation = _reusable(graph, after, device, size) or Reservation(device, size)
    return graph.add(Work(ALLOCATE, MemoryCommand(reservation, allocates=True), given), after)


def add_free(graph: Graph, after: Sequence[Node], address: int) -> Node:
    _check_top_level(graph)
    reservation = allocations.starting_at(memory.find(address), address).pool
    require(isinstance(reservation, Reservation), f"no graph has allocated {address:#x}")
    last = _last_memory_nodes(graph).get(reservation)
    require(not last or last.work.type == ALLOCATE, f"the graph frees {address:#x} already")
    return graph.add(Work(FREE, MemoryCommand(reservation, allocates=False)), after)
