"""Random stream, event and graph programs, and the values that HIP's ordering rules give them.

The model tracks which operations happen before which. Where a new operation would race with an
earlier one, it adds one randomly chosen way to order them, and nothing else. So a program has one
right result, that of its text order, and most of its dependencies are needed to get it.
"""

import itertools
import random
from typing import NamedTuple

CELLS = 8
NULL, BLOCKING, STREAMS = 0, (1, 2, 3), range(6)
SLOW = 1_000_000  # about 3 ms


class Operation(NamedTuple):
    kind: str
    target: int
    source: int
    add: int
    delay: int

    def apply(self, cells):
        old = cells[self.source]
        value = {"step": 3 * old + self.add, "copy": old, "fill": self.add}[self.kind]
        cells[self.target] = (value + 2**31) % 2**32 - 2**31


def conflict(earlier, later):
    return any(
        a.target in (b.target, b.source) or a.source == b.target for a in earlier for b in later
    )


class Timeline:
    """Real streams, or those of one capture. Sets of entries stand for "happens after"."""

    def __init__(self, program, capturing=False):
        self.program, self.capturing = program, capturing
        self.entries = []  # the stream and operations of each
        self.after = {stream: set() for stream in STREAMS}
        self.host = set()

    def submit(self, stream, *words, also=()):
        self.program.emit(words[0], stream, *words[1:])
        self.after[stream] = self.known(stream) | set(also)

    def known(self, stream):
        implicit = BLOCKING if stream == NULL else [NULL] if stream in BLOCKING else []
        return self.host.union(*(self.after[other] for other in (stream, *implicit)))

    def record(self, stream):
        # Few events, so that they are recorded again while waits for them are pending.
        event = self.program.random.randrange(3) + 3 * self.capturing
        self.submit(stream, "record", event)
        return event

    def link(self, first, second):
        self.submit(second, "wait", self.record(first), also=self.after[first])

    def wait_on_host(self, stream):
        way = self.program.random.choice(["sync_stream", "sync_event", "poll_event"])
        self.program.emit(way, stream if way == "sync_stream" else self.record(stream))
        self.host |= self.after[stream]

    def order(self, stream, operations, known=frozenset()):
        """Makes the stream, or with None the host, wait for what the operations conflict with."""
        for index, (other, earlier) in reversed(list(enumerate(self.entries))):
            done = self.host if stream is None else self.known(stream)
            if index in done or index in known or not conflict(earlier, operations):
                continue
            chance = 1 if self.capturing else self.program.random.random()
            if stream is None or chance < 0.1:
                self.wait_on_host(other)
            elif chance < 0.4 and stream in BLOCKING and other in BLOCKING:
                self.submit(NULL, "nap")
            else:
                self.link(other, stream)

    def run(self, stream, operations, *words, also=frozenset()):
        self.order(stream, operations, also)
        self.submit(stream, *words, also={len(self.entries), *also})
        self.entries.append((stream, operations))


class Program:
    def __init__(self, seed, length):
        self.random = random.Random(seed)
        self.lines = []
        self.cells = [0] * CELLS
        self.streams = Timeline(self)
        self.graphs = []  # the operations of each, as built
        self.executables = []  # as changed since: {node: operations}
        self.last_launch = []
        self.changeable = []
        self.numbers = itertools.count()
        actions = [self.single, self.launch, self.change, self.check, self.capture, self.build]
        self.capture()
        for action in self.random.choices(actions, [12, 4, 1, 1, 0.4, 0.4], k=length):
            action()
        for cell in range(CELLS):
            self.check(cell)

    @property
    def text(self):
        return "".join(f"{line}\n" for line in self.lines)

    def emit(self, *words):
        self.lines.append(" ".join(map(str, words)))

    def operation(self, kinds=("step",) * 6 + ("copy", "fill")):
        target, source = self.random.sample(range(CELLS), 2)
        kind, delay = self.random.choice(kinds), self.random.choice([0, 0, SLOW])
        return Operation(kind, target, source, self.random.randrange(1000), delay)

    def single(self, timeline=None, streams=STREAMS):
        operation = self.operation()
        (timeline or self.streams).run(self.random.choice(streams), [operation], *operation)
        if timeline is None:
            operation.apply(self.cells)

    def check(self, cell=None):
        cell = self.random.randrange(CELLS) if cell is None else cell
        self.streams.order(None, [Operation("copy", -1, cell, 0, 0)])
        self.emit("expect", cell, self.cells[cell])

    def instantiate(self, nodes):
        self.emit("instantiate", len(self.graphs))
        self.graphs.append([operation for node in nodes.values() for operation in node])
        self.executables.append(nodes)
        self.last_launch.append(set())

    def capture(self):
        origin, *forks = members = self.random.sample(STREAMS[1:], 3)
        timeline = Timeline(self, capturing=True)
        self.emit("begin", origin)
        for fork in forks:
            timeline.link(origin, fork)
        for _ in range(self.random.randint(1, 6)):
            self.single(timeline, members)
        for fork in forks:
            timeline.link(fork, origin)
        self.emit("end", origin, len(self.graphs))
        self.instantiate({None: [operations[0] for _, operations in timeline.entries]})

    def build(self):
        """Nodes are made in random order, so that only the edges give the right one."""
        graph, nodes, lines = len(self.graphs), {}, []
        for node in itertools.islice(self.numbers, self.random.randint(1, 5)):
            child = self.random.randrange(graph)
            if self.random.random() < 0.2:
                nodes[node] = self.graphs[child]
                lines.append(("child", graph, node, child))
            else:
                nodes[node] = [self.operation(["step"])]
                lines.append(("node", graph, node, *nodes[node][0][1:]))
                self.changeable.append((graph, node))
        self.emit("graph", graph)
        for line in self.random.sample(lines, len(lines)):
            self.emit(*line)
        for before, after in itertools.combinations(nodes, 2):
            if conflict(nodes[before], nodes[after]):
                self.emit("edge", graph, before, after)
        self.instantiate(nodes)

    def change(self):
        if self.changeable:
            graph, node = self.random.choice(self.changeable)
            changed = self.executables[graph][node][0]._replace(add=self.random.randrange(1000))
            self.executables[graph][node] = [changed]
            self.emit("change", graph, node, *changed[1:])

    def launch(self):
        graph, stream = self.random.randrange(len(self.graphs)), self.random.choice(STREAMS)
        operations = [operation for node in self.executables[graph].values() for operation in node]
        self.streams.run(stream, operations, "launch", graph, also=self.last_launch[graph])
        self.last_launch[graph] = set(self.streams.after[stream])
        for operation in operations:
            operation.apply(self.cells)
