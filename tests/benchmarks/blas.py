"""Compares the times that cublas_times.cpp prints in simulation with those of real GPUs."""

import csv
import gzip
import json
import math
import statistics
import subprocess
import zlib
from collections import defaultdict
from pathlib import Path

from blas_cases import Case
from harness import Bench

ROOT = Path(__file__).parents[2]
Times = dict[Case, float]


def read_output(text: str) -> Times:
    rows = [line.split() for line in text.splitlines() if line.strip() and not line.startswith("#")]
    return {Case(*(int(word) if word.isdigit() else word for word in row[:-2])): float(row[-2]) for row in rows}


def unseen_times(output: Path) -> Times:
    """Leaves out the calls that happen to be among those whose real times the estimate holds."""
    def call_of(case: Case) -> Case:
        return case._replace(set="", way="", routine="gemm" if case.routine == "lt" else case.routine)

    held = {call_of(case) for case in read_output((ROOT / "platforms/cublas-h200.txt").read_text())}
    return {case: time for case, time in read_output(output.read_text()).items() if call_of(case) not in held}


def calibrated(platform: str) -> Times:
    """The calibrator's tiles. Those of the H100 were fitted to."""
    routines = {"gemm": ("gemm", "NT", 3), "syrk": ("syrk", "NN", 2), "trsm": ("trsm", "RT", 2),
                "scal": ("scal", "NN", 1), "stencil": ("gemv", "NN", 6)}
    times = {}
    for model in json.loads((ROOT / "platforms" / platform / "kernels.json").read_text())["models"]:
        if model["device"] == "CPU" or model["kernel"][1:] not in routines:
            continue
        routine, layout, tiles = routines[model["kernel"][1:]]
        number, number_bytes = ("fp64", 8) if model["kernel"][0] == "d" else ("fp32", 4)
        for sample in model["history"]:
            order = math.isqrt(sample["bytes"] // tiles // number_bytes)
            shape = {"scal": (order**2, 1, 1), "gemv": (order**2, 1, 5)}.get(routine, (order,) * 3)
            times[Case("fit" if platform == "h100" else "judge", routine, number, layout, *shape)] = 1e6 * sample["mean_s"]
    return times


def traced(traces: list[Path]) -> Times:
    """The kernels of PyTorch's products. Those of few rows in fp32 were fitted to."""
    numbers = {"c10::BFloat16": "bf16", "c10::Half": "fp16", "float": "fp32"}
    samples = defaultdict(list)
    for trace in traces:
        events = json.loads(gzip.decompress(trace.read_bytes()))["traceEvents"]
        kernels_us: dict[int, float] = defaultdict(float)
        for event in events:
            if event.get("cat") == "kernel":
                kernels_us[event["args"].get("External id")] += event["dur"]
        for event in events:
            facts = event.get("args", {})
            if event.get("name") not in ("aten::mm", "aten::addmm", "aten::bmm") or facts["External id"] not in kernels_us:
                continue
            left, right = facts["Input Dims"][1:3] if event["name"] == "aten::addmm" else facts["Input Dims"][:2]
            number = numbers[facts["Input type"][0]]
            name = "fit" if number == "fp32" and min(left[-2:]) <= 8 else "judge"
            case = Case(name, "gemm", number, "NN", right[-1], left[-2], left[-1], math.prod(left[:-2]), "graph")
            # The layout is one whose leading dimensions are aligned, as those of the trace were.
            samples[case._replace(layout="NT" if case.k % 8 else "NN")].append(kernels_us[facts["External id"]])
    return {case: statistics.median(times) for case, times in samples.items()}


def set_by_sizes(*sizes: int) -> str:
    return "judge" if zlib.crc32(" ".join(map(str, sizes)).encode()) % 2 else "fit"


def aiconfigurator(table: Path) -> Times:
    """One in 23 of its bf16 products. It takes up to five weights in turn, to get them out of the cache."""
    rows = [row for row in csv.DictReader(table.open()) if row["gemm_dtype"] == "bfloat16"]
    times = {}
    for row in rows[::23]:
        m, n, k = (int(row[side]) for side in "mnk")
        copies = min(5, math.ceil((50 << 20) / (2 * n * k)))
        name = set_by_sizes(n, k) if table.stem.startswith(("h100", "a100", "b200")) else "judge"
        times[Case(name, "gemm", "bf16", "TN", n, m, k, 1, "graph", copies)] = 1e3 * float(row["latency"])
    return times


def neusight(tables: list[Path]) -> Times:
    """Its fp32 products on an H100. Each time includes PyTorch's call, so those under 150 us are left out."""
    rows = [row for table in tables for row in csv.DictReader(table.open())]
    times = {}
    for row in rows:
        batch, m, n, k = (int(row[side]) for side in "BMNK")
        if "H100" in row["Device"] and float(row["Latency"]) > 0.15:
            times[Case(set_by_sizes(m, n, k), "gemm", "fp32", "NN", k, m, n, batch, "alone")] = 1e3 * float(row["Latency"])
    return times


def compare(bench: Bench, source: str, platform: str, real: Times) -> None:
    program = bench.nodetwin.parents[1] / "tests/bin/cublas-times"
    output = subprocess.run([bench.nodetwin, "run", platform, "--drop-bytes", "--", program], check=True, text=True,
                            input="\n".join(case.line() for case in real), capture_output=True).stdout
    simulated = read_output(output)
    groups = defaultdict(list)
    for case, time_us in simulated.items():
        error = (100 * (time_us / real[case] - 1), case)
        groups[case.set, "all"].append(error)
        groups[case.set, case.routine.removesuffix("-add")].append(error)
    too_large = len(real) - len(simulated)
    print(f"\n{source} on {platform}" + (f", without {too_large} cases that do not fit the program" if too_large else ""))
    for (name, kind), errors in sorted(groups.items()):
        sizes = sorted(abs(error) for error, _ in errors)
        if kind != "all" and len(errors) == len(groups[name, "all"]):
            continue
        worst, case = max(errors, key=lambda error: abs(error[0]))
        print(f"  {name:5} {kind:10} {len(sizes):5} cases, median {statistics.median(sizes):4.1f}%, "
              f"four in five within {sizes[len(sizes) * 4 // 5]:3.0f}%, {sum(size <= 25 for size in sizes) / len(sizes):6.1%} within 25%, "
              f"worst {worst:+4.0f}% at {case.layout} {case.m}x{case.n}x{case.k}x{case.batch}")


def against_real_gpus(bench: Bench) -> None:
    """FOLDER/cublas of --programs may hold PLATFORM.txt, the program's real output; aiconfigurator/PLATFORM.csv, from
    that project's gemm_perf.parquet; and neusight/*.csv, that project's test sets bmm and linear."""
    if not (bench.nodetwin.parents[1] / "tests/bin/cublas-times").exists():
        print("skipped cublas: it was built without cuBLAS's headers")
        return
    for platform in ("h100", "h200"):
        compare(bench, "The calibrator's tiles", platform, calibrated(platform))
    for platform, folders in (("h100", ("h100", "published")), ("h200", ("h200",))):
        if models := bench.outside("models"):
            traces = [trace for folder in folders for trace in (models / folder).glob("*.json.gz")]
            compare(bench, "PyTorch's traces", platform, traced(traces))
    for folder in sorted((ROOT / "tests/benchmarks/real-cublas").iterdir()):
        compare(bench, "cublas_times.cpp", str(folder / "platform.xml"), unseen_times(folder / "times.txt"))
    if bench.programs is None:
        return
    folder = bench.programs / "cublas"
    for output in sorted(folder.glob("*.txt")):
        compare(bench, "cublas_times.cpp", output.stem, unseen_times(output))
    for table in sorted(folder.glob("aiconfigurator/*.csv")):
        compare(bench, "aiconfigurator", table.stem, aiconfigurator(table))
    if tables := sorted(folder.glob("neusight/*.csv")):
        compare(bench, "NeuSight", "h100", neusight(tables))
