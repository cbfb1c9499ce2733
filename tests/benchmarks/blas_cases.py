"""Prints cases for cublas_times.cpp: blas_cases.py SET [DRAWS]

Every set has the same kinds of call, at sizes that its name draws. The set `ref` is the one whose real times the
estimate holds. It is larger, all in graphs, and also has the sizes that benchmarks like.
"""

import random
import sys
from collections.abc import Iterator
from typing import NamedTuple

WIDE = ("fp32", "fp64")
COMPLEX = ("c32", "c64")
NARROW = ("tf32", "fp16", "bf16", "int8", "fp8")
RARE = ("fp32-as-fp16", "fp16-sums", "fp16-to-fp32")
MAPS = ("axpy", "scal", "copy", "swap", "rot")
OUTER_PRODUCTS = ("ger", "syr", "syr2")
FAVOURITE_SIDES = (32, 64, 100, 128, 256, 384, 500, 512, 768, 1000, 1024, 1536, 2000, 2048, 3000, 3072, 4000, 4096, 5000,
                   6144, 8192, 10000, 16384)
REFERENCE = "ref"
REDUCTIONS = ("dot", "nrm2", "asum", "iamax")


class Case(NamedTuple):
    set: str
    routine: str
    type: str
    layout: str
    m: int
    n: int
    k: int
    batch: int = 1
    way: str = "queued"
    copies: int = 1

    def line(self) -> str:
        return " ".join(map(str, self))


class Drawing:
    """One draw of a set. Half of the draws have round sizes, as most benchmarks do."""

    def __init__(self, name: str, draw: int, purpose: str = "") -> None:
        self.name = name
        self.chance = random.Random(f"{name} {draw} {purpose}")
        self.is_round = draw % 2 == 1

    def size(self, low: int, high: int, multiple: int = 1) -> int:
        wanted = low * (high / low) ** self.chance.random()
        if self.is_round:
            quarter_of_a_power = 1 << max(0, int(wanted).bit_length() - 3)
            multiple = max(multiple, quarter_of_a_power)
        return max(1, round(wanted / multiple)) * multiple

    def way(self) -> str:
        if self.name == REFERENCE:
            return "graph"
        return self.chance.choice(["queued"] * 3 + ["alone", "graph"])

    def shapes(self, number: str) -> Iterator[tuple[int, int, int]]:
        size = self.size
        largest = 3000 if number in COMPLEX else 8500
        for side in (size(48, 300, 16), size(300, 900, 16), size(900, 2000, 64), size(2000, largest, 128)):
            yield side, side, side
        yield size(256, 4000, 16), size(256, 4000, 16), size(256, 4000, 16)
        yield size(2000, 16000, 16), size(16, 256, 16), size(1000, 8000, 16)
        yield size(16, 256, 16), size(2000, 16000, 16), size(1000, 8000, 16)
        yield size(32, 512, 16), size(32, 512, 16), size(8000, 100_000, 16)
        yield size(1000, 8000, 16), size(1000, 8000, 16), size(16, 256, 16)
        yield size(16, largest, 16), size(16, largest, 16), size(16, largest, 16)
        if number not in ("int8", "fp8"):
            yield size(2, largest), size(2, largest), size(2, largest)
            yield size(100, 3000), size(100, 3000), size(100, 3000)
            yield size(300, 5000, 4), size(300, 5000, 4), size(300, 5000, 4)
            yield size(100, 3000, 10), size(100, 3000, 10), size(100, 3000, 10)
            yield size(1000, 8000, 8), size(2, 12), size(1000, 8000, 8)

    def products(self, number: str) -> Iterator[Case]:
        choose = self.chance.choice
        routines = ["gemm"] * 3 + ["gemm-add"] + ([] if number in COMPLEX + RARE or self.name == REFERENCE else ["lt"])
        for shape in self.shapes(number):
            routine = "lt" if number == "fp8" else choose(routines)
            layout = "TN" if routine == "lt" else choose(["NN", "NN", "NN", "TN", "TN", "NT", "TT"])
            yield Case(self.name, routine, number, layout, *shape, way=self.way())
        if number == "fp8":
            return
        multiple = 16 if number == "int8" else choose([8, 8, 8, 2])
        for low, high, most in ((4, 48, 30_000), (48, 200, 2000), (200, 1100, 64)):
            sides = [self.size(low, high, multiple) for _ in range(3)]
            m, n, k = choose([sides, sides[:1] * 3])
            yield Case(self.name, "gemm", number, choose(["NN", "NN", "TN", "NT"]), m, n, k, self.size(most // 30, most),
                       self.way())

    def vector_case(self, routine: str, number: str, length: int) -> Case:
        m, k = (length, 1) if routine in MAPS else (1, length)
        return Case(self.name, routine, number, "NN", m, 1, k, way=self.way())

    def level_1(self, number: str) -> Iterator[Case]:
        for routine in MAPS + REDUCTIONS:
            for low, high in ((1000, 500_000), (500_000, 10_000_000), (10_000_000, 120_000_000)):
                yield self.vector_case(routine, number, self.size(low, high))

    def level_2(self, number: str) -> Iterator[Case]:
        def case(routine: str, layout: str, m: int, k: int, batch: int = 1) -> Case:
            n, k = (k, 1) if routine in OUTER_PRODUCTS else (1, k)
            return Case(self.name, routine, number, layout, m, n, k, batch, self.way())

        size = self.size
        for low, high in ((60, 1200), (1200, 4000), (4000, 10_000 if number == "c64" else 15_000)):
            for routine, layout in (("gemv", "NN"), ("gemv", "TN"), ("ger", "NN")):
                yield case(routine, layout, size(low, high), size(low, high))
            for routine in ("symv", "trmv", "trsv", self.chance.choice(["syr", "syr2"])):
                order = size(low, high)
                layout = self.chance.choice(["NN", "TN"]) if routine.startswith("tr") else "NN"
                yield case(routine, layout, order, order)
        for layout in ("NN", "TN"):
            yield case("gemv", layout, size(10_000, 5_000_000), size(2, 200))
            yield case("gemv", layout, size(2, 200), size(10_000, 5_000_000))
            yield case("gemv", layout, size(8, 512), size(8, 512), size(8, 2000))

    def level_3(self, number: str) -> Iterator[Case]:
        def case(routine: str, layout: str, m: int, n: int, k: int, batch: int = 1) -> Case:
            return Case(self.name, routine, number, layout, m, n, k, batch, self.way())

        size, choose = self.size, self.chance.choice
        for low, high in ((30, 600), (600, 2000), (2000, 3000 if number in COMPLEX else 6500)):
            m, n = size(2 * low, 2 * high), size(2 * low, 2 * high)
            yield case(choose(["geam", "geam-add"]), choose(["NN", "TN"]), m, n, 1)
            yield case("dgmm", choose(["LN", "RN"]), m, n, 1)
            for routine in ("syrk", choose(["syrk", "syrkx", "syr2k"])):
                order = size(low, high)
                yield case(routine, choose(["NN", "TN"]), order, order, choose([order, size(16, 4 * high)]))
            for routine in ("trsm", "trsm", "trmm", "symm"):
                order = size(low, high)
                other = choose([order, size(low, high), size(4, 2 * high)])
                layout = choose("LR") + ("N" if routine == "symm" else choose("NT"))
                yield case(routine, layout, *((order, other) if layout[0] == "L" else (other, order)), order)
        for _ in range(2):
            order = size(4, 256)
            other = choose([order, size(2, 256)])
            layout = choose(["LN", "LN", "LT", "RN", "RT"])
            yield case("trsm", layout, *((order, other) if layout[0] == "L" else (other, order)), order, size(8, 2000))

    def cases(self) -> Iterator[Case]:
        for number in WIDE + NARROW + (self.chance.choice(COMPLEX), self.chance.choice(RARE)):
            yield from self.products(number)
        for number in WIDE + (self.chance.choice(COMPLEX),):
            yield from self.level_1(number)
            yield from self.level_2(number)
            yield from self.level_3(number)


def favourite_products(number: str) -> Iterator[Case]:
    """Squares, at the sides that benchmarks like."""
    routine = "lt" if number == "fp8" else "gemm"
    largest = 4096 if number in COMPLEX else 8192 if number in WIDE + ("int8",) else 16384
    for side in (side for side in FAVOURITE_SIDES if side <= largest and (number != "fp8" or side % 16 == 0)):
        for layout in ["TN"] if number == "fp8" else ["NN", "TN", "NT"]:
            yield Case(REFERENCE, routine, number, layout, side, side, side, way="graph")
    for side in () if number == "fp8" else (4, 8, 16, 32, 64, 128, 256, 512, 1024):
        for batch in (batch for batch in (8, 32, 128, 512, 2048, 8192, 65536) if batch * side**2 <= 2**26):
            yield Case(REFERENCE, routine, number, "NN", side, side, side, batch, "graph")


def favourite_routines(number: str) -> Iterator[Case]:
    for routine in MAPS + REDUCTIONS:
        for power in range(6, 28):
            yield Drawing(REFERENCE, 0).vector_case(routine, number, 2**power)
    for side in FAVOURITE_SIDES:
        calls = [(routine, "NN", side, 1, side) for routine in ("gemv", "symv", "trmv", "trsv")]
        calls += [(routine, "NN", side, side, 1) for routine in OUTER_PRODUCTS + ("geam-add",)]
        calls += [("gemv", "TN", side, 1, side), ("geam", "TN", side, side, 1)]
        if side <= (4096 if number in COMPLEX else 8192):
            calls += [(routine, "LN", side, side, side) for routine in ("trsm", "trmm", "symm")]
            calls += [("trsm", "RT", side, side, side), ("syrk", "NN", side, side, side), ("syr2k", "NN", side, side, side)]
        for routine, layout, m, n, k in calls:
            yield Case(REFERENCE, routine, number, layout, m, n, k, way="graph")


def reference_cases() -> Iterator[Case]:
    def drawings(count: int) -> Iterator[Drawing]:
        return (Drawing(REFERENCE, draw, number) for draw in range(count))

    draws_of_products = {"fp32": 70, "fp64": 50, "tf32": 55, "fp16": 55, "bf16": 35, "int8": 40, "fp8": 40, "c32": 25,
                         "c64": 25, "fp16-sums": 25, "fp16-to-fp32": 15}
    for number, count in draws_of_products.items():
        yield from favourite_products(number)
        for drawing in drawings(count):
            yield from drawing.products(number)
    for number in WIDE + COMPLEX:
        yield from favourite_routines(number)
        for level, count in ((Drawing.level_1, 6), (Drawing.level_2, 28), (Drawing.level_3, 44)):
            for drawing in drawings(count if number in WIDE else count // 2):
                yield from level(drawing, number)
    for drawing in drawings(14):
        yield from (case for case in drawing.level_3("tf32") if case.k > 1)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    name, draws = sys.argv[1], int(sys.argv[2]) if len(sys.argv) == 3 else 2
    drawn = (case for draw in range(draws) for case in Drawing(name, draw).cases())
    print("\n".join(case.line() for case in dict.fromkeys(reference_cases() if name == REFERENCE else drawn)))
