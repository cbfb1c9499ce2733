"""Seeded task graphs of many shapes, sizes and grains."""

from collections.abc import Callable
from random import Random
from typing import Any


class Graph:
    """Tasks that each write one piece of data. Its seed chooses their sizes and times, and how much faster a GPU is."""

    def __init__(self, seed: str) -> None:
        self.random = Random(seed)
        self.size = self.random.choice([8, 24, 100, 400, 1500])
        self.bytes = self.random.choice([2**18, 2**22, 2**24, 2**26])
        self.gpu_s = self.bytes / 40e9 * self.random.choice([0.03, 0.2, 1, 5, 50])
        self.spread = self.random.choice([0, 0, 0.3, 1])
        self.core_slowdowns = self.random.choice([[], [2], [5], [20], [100], [1.5, 8, 60]])
        self.data: list[dict[str, Any]] = []
        self.tasks: list[dict[str, Any]] = []

    def datum(self, home: str | None = "RAM") -> int:
        self.data.append({"id": len(self.data), "bytes": int(self.bytes * self.random.lognormvariate(0, self.spread / 2)), "home": home})
        return len(self.data) - 1

    def task(self, *inputs: int, updates: int | None = None) -> int:
        output = self.datum(None) if updates is None else updates
        seconds = {"CUDA": self.gpu_s * self.random.lognormvariate(0, self.spread)}
        if self.core_slowdowns:
            seconds["CPU"] = seconds["CUDA"] * self.random.choice(self.core_slowdowns)
        reads = sorted({*inputs, *([] if updates is None else [updates])})
        self.tasks.append({"id": len(self.tasks), "reads": reads, "writes": [output], "seconds": seconds})
        return output

    def width(self) -> int:
        return min(self.size // 2, self.random.choice([1, 3, 8, 20, 64]))


def map_(graph: Graph) -> None:
    common = [graph.datum()] * graph.random.randrange(2)
    for _ in range(graph.size):
        graph.task(graph.datum(), *common)


def chains(graph: Graph) -> None:
    states = [graph.datum() for _ in range(graph.width())]
    reads_more = graph.random.randrange(2)
    for step in range(graph.size):
        graph.task(*[graph.datum() for _ in range(reads_more)], updates=states[step % len(states)])


def tree(graph: Graph) -> None:
    arity = graph.random.choice([2, 4])
    level = [graph.task(graph.datum()) for _ in range(graph.size // 2)]
    while len(level) > 1:
        level = [graph.task(*level[first:first + arity]) for first in range(0, len(level), arity)]


def fork_join(graph: Graph) -> None:
    width, joined = graph.width() + 1, graph.datum()
    for _ in range(max(1, graph.size // width)):
        joined = graph.task(*[graph.task(joined) for _ in range(width)])


def pipeline(graph: Graph) -> None:
    stages = [graph.datum() for _ in range(graph.random.choice([2, 4, 8]))]
    has_state = graph.random.randrange(2)
    for _ in range(graph.size // len(stages)):
        item = graph.datum()
        for stage in stages:
            item = graph.task(item, updates=stage) if has_state else graph.task(item, stage)


def layered(graph: Graph) -> None:
    width = graph.width() + 1
    layer = [graph.datum() for _ in range(width)]
    for _ in range(max(1, graph.size // width)):
        layer = [graph.task(*graph.random.choices(layer, k=graph.random.randint(1, 3))) for _ in range(width)]


def wavefront(graph: Graph) -> None:
    side = round(graph.size ** 0.5)
    cells = [[graph.datum() for _ in range(side)] for _ in range(side)]
    for row in range(side):
        for column in range(side):
            graph.task(cells[max(row - 1, 0)][column], cells[row][max(column - 1, 0)], updates=cells[row][column])


def butterfly(graph: Graph) -> None:
    levels = max(2, (graph.size // 6).bit_length())
    values = [graph.datum() for _ in range(2 ** levels)]
    for level in range(levels):
        values = [graph.task(value, values[place ^ 1 << level]) for place, value in enumerate(values)]


def series_parallel(graph: Graph) -> None:
    def part(source: int, tasks: int) -> int:
        if tasks < 3:
            return graph.task(source)
        first = graph.random.randint(1, tasks - 2)
        if graph.random.random() < 0.4:
            return part(part(source, first), tasks - first)
        return graph.task(part(source, first), part(source, tasks - first - 1))
    part(graph.datum(), graph.size)


def random_updates(graph: Graph) -> None:
    pool = [graph.datum() for _ in range(4 * graph.width())]
    for _ in range(graph.size):
        graph.task(*graph.random.choices(pool, k=graph.random.randrange(3)), updates=graph.random.choice(pool))


Family = Callable[[Graph], None]
TUNED: list[Family] = [map_, chains, tree, fork_join, pipeline, layered]
UNTUNED: list[Family] = [wavefront, butterfly, series_parallel, random_updates]


def workload(family: Family, seed: int) -> dict[str, Any]:
    graph = Graph(f"{family.__name__} {seed}")
    family(graph)
    return {"data": graph.data, "tasks": graph.tasks}
