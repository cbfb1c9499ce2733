"""Prints cases for cublas_times.cpp: blas_cases.py SET [DRAWS]

Every set has the same kinds of call, at sizes that its name draws. Constants may be fitted to a set whose name starts
with `fit`, and to no other.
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

    def __init__(self, name: str, number: int) -> None:
        self.name = name
        self.chance = random.Random(f"{name} {number}")
        self.is_round = number % 2 == 1

    def size(self, low: int, high: int, multiple: int = 1) -> int:
        wanted = low * (high / low) ** self.chance.random()
        if self.is_round:
            quarter_of_a_power = 1 << max(0, int(wanted).bit_length() - 3)
            multiple = max(multiple, quarter_of_a_power)
        return max(1, round(wanted / multiple)) * multiple

    def way(self) -> str:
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
        if number not in ("int8", "fp8"):
            yield size(100, 3000), size(100, 3000), size(100, 3000)
            yield size(100, 3000, 10), size(100, 3000, 10), size(100, 3000, 10)
            yield size(1000, 8000, 8), size(1, 12), size(1000, 8000, 8)

    def products(self, number: str) -> Iterator[Case]:
        choose = self.chance.choice
        routines = ["gemm"] * 3 + ["gemm-add"] + ([] if number in COMPLEX + RARE else ["lt"])
        for shape in self.shapes(number):
            routine = "lt" if number == "fp8" else choose(routines)
            layout = "TN" if routine == "lt" else choose(["NN", "NN", "NN", "TN", "TN", "NT", "TT"])
            yield Case(self.name, routine, number, layout, *shape, way=self.way())
        if number == "fp8":
            return
        multiple = 16 if number == "int8" else 8
        for low, high, most in ((8, 48, 20_000), (48, 200, 2000), (200, 1100, 64)):
            sides = [self.size(low, high, multiple) for _ in range(3)]
            m, n, k = choose([sides, sides[:1] * 3])
            yield Case(self.name, "gemm", number, choose(["NN", "NN", "TN", "NT"]), m, n, k, self.size(most // 30, most),
                       self.way())

    def level_1(self, number: str) -> Iterator[Case]:
        for routine in MAPS + REDUCTIONS:
            for low, high in ((1000, 500_000), (500_000, 10_000_000), (10_000_000, 120_000_000)):
                yield Case(self.name, routine, number, "NN", self.size(low, high), 1, 1, way=self.way())

    def level_2(self, number: str) -> Iterator[Case]:
        def case(routine: str, layout: str, m: int, k: int, batch: int = 1) -> Case:
            return Case(self.name, routine, number, layout, m, 1, k, batch, self.way())

        size = self.size
        for low, high in ((200, 1200), (1200, 4000), (4000, 10_000 if number == "c64" else 15_000)):
            for routine, layout in (("gemv", "NN"), ("gemv", "TN"), ("ger", "NN")):
                yield case(routine, layout, size(low, high), size(low, high))
            for routine in ("symv", "trmv", "trsv", self.chance.choice(["syr", "syr2"])):
                order = size(low, high)
                layout = self.chance.choice(["NN", "TN"]) if routine.startswith("tr") else "NN"
                yield case(routine, layout, order, order)
        for layout in ("NN", "TN"):
            yield case("gemv", layout, size(50_000, 1_000_000), size(8, 128))
            yield case("gemv", layout, size(8, 128), size(50_000, 1_000_000))
            yield case("gemv", layout, size(16, 512), size(16, 512), size(16, 400))

    def level_3(self, number: str) -> Iterator[Case]:
        def case(routine: str, layout: str, m: int, n: int, k: int, batch: int = 1) -> Case:
            return Case(self.name, routine, number, layout, m, n, k, batch, self.way())

        size, choose = self.size, self.chance.choice
        for low, high in ((100, 600), (600, 2000), (2000, 3000 if number in COMPLEX else 6500)):
            m, n = size(2 * low, 2 * high), size(2 * low, 2 * high)
            yield case(choose(["geam", "geam-add"]), choose(["NN", "TN"]), m, n, n)
            yield case("dgmm", choose(["LN", "RN"]), m, n, n)
            for routine in ("syrk", choose(["syrk", "syrkx", "syr2k"])):
                order = size(low, high)
                yield case(routine, choose(["NN", "TN"]), order, order, choose([order, size(100, high)]))
            for routine in ("trsm", "trsm", "trmm", "symm"):
                order = size(low, high)
                other = choose([order, size(low, high), size(16, high)])
                layout = choose("LR") + ("N" if routine == "symm" else choose("NT"))
                yield case(routine, layout, *((order, other) if layout[0] == "L" else (other, order)), order)
        order = size(8, 256)
        yield case("trsm", "LN", order, choose([order, size(4, 256)]), order, size(16, 1000))

    def cases(self) -> Iterator[Case]:
        for number in WIDE + NARROW + (self.chance.choice(COMPLEX), self.chance.choice(RARE)):
            yield from self.products(number)
        for number in WIDE + (self.chance.choice(COMPLEX),):
            yield from self.level_1(number)
            yield from self.level_2(number)
            yield from self.level_3(number)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    for draw in range(int(sys.argv[2]) if len(sys.argv) == 3 else 2):
        print("\n".join(case.line() for case in Drawing(sys.argv[1], draw).cases()))
