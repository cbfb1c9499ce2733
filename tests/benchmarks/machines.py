"""Machines composed from data sheets, and their collectives, against real measurements."""

import json
from pathlib import Path
from statistics import median

from harness import Argument, Bench, measure

MIB = 2**20
# Each file of sweeps, and how its machine is composed.
SWEEPS = {"h100x4-sweeps": "--gpu h100-sxm --count 4", "a100x8": "--gpu a100-sxm-40gb --count 8",
          "h100-10nodes-x1": "--gpu h100-sxm --count 1 --nodes 10 --network 400Gb/s",
          "h100-10nodes-x8": "--gpu h100-sxm --count 8 --nodes 10 --network 400Gb/s"}


def made(bench: Bench, name: str, *command: Argument) -> Path:
    if not (bench.scratch / name).exists():
        measure([bench.nodetwin, *command, "-o", bench.scratch / name])
    return bench.scratch / name


def spread(errors: list[float]) -> str:
    sizes = [abs(error) for error in errors]
    return f"{len(errors):4} cases, median {median(sizes):5.1%}, worst {max(errors, key=abs):+6.1%}"


def copy_s(bench: Bench, platform: Argument, ends: str) -> float:
    return float(measure([bench.nodetwin, "transfer", platform, f"{ends}:256MiB", "--json"]).result["transfers"][0]["end_s"])


def composed_against_real(bench: Bench) -> None:
    """The efficiencies of the links were set from host-b, h800x8 and rtx6000ada-x2, and the kernels' from other runs on
    an H100 and an H200. For each of those three, the host link's efficiency is the median of the other two."""
    real: dict[str, tuple[Argument, str]] = {"h100": ("h100", "h100-sxm"), "h200": ("h200", "h200"), "h800x8": ("h800x8", "h800-sxm")}
    if bench.data:
        real |= {host: (bench.data / "traces" / host / "platform", "h100-sxm") for host in ("host-a", "host-b")}
        real["rtx6000ada-x2"] = (made(bench, "ada", "import", *bench.data.glob("*/rtx6000ada-x2.txt")), "rtx-6000-ada")
    composed = {name: made(bench, model, "compose", "--gpu", model, "--count", "2") for name, (_, model) in real.items()}
    ratios = {name: [copy_s(bench, composed[name], ends) / copy_s(bench, platform, ends) for ends in ("RAM:CUDA0", "CUDA0:RAM")]
              for name, (platform, _) in real.items()}
    teachers = {"host-b", "h800x8", "rtx6000ada-x2"} & real.keys()
    errors: list[float] = []
    for name, own in ratios.items():
        others = [ratio for other in teachers - {name} for ratio in ratios[other]]
        left_out = [ratio / (median(others) if name in teachers and others else 1) - 1 for ratio in own]
        errors += left_out
        print(f"{name:14} upload {left_out[0]:+6.1%}  download {left_out[1]:+6.1%}")
    print(f"large copies   {spread(errors)}")
    for name in ("h100", "h200"):
        for kind in ("gemm:tiles=6", "cholesky:tiles=16"):
            runs = [[f"{kind},tile={tile},type={number}", "--cpus", "0", "--set", "gpus=1"] for tile in (2048, 4096) for number in ("float", "double")]
            errors = [bench.replay(composed[name], *run).result["makespan_s"]
                      / bench.replay(name, *run, "--set", "*.first_call=0").result["makespan_s"] - 1 for run in runs]
            print(f"{name} {kind:18}{spread(errors)}")


def collectives_against_real(bench: Bench) -> None:
    folder = bench.outside("nccl")
    for name, recipe in SWEEPS.items() if folder else ():
        whole = made(bench, f"{name}-whole", "import", f"{folder}/{name}.txt")
        sheets = made(bench, f"{name}-sheets", "compose", *recipe.split())
        errors: list[float] = []
        for sweep in json.loads((whole / "measurements.json").read_text())["sweeps"]:
            points = [(point["bytes"], point["time_s"]) for point in sweep["times"] if point["bytes"] >= MIB]
            sizes = ",".join(str(size) for size, _ in points)
            rows = measure([bench.nodetwin, "collective", sheets, sweep["kind"], "--size", sizes, "--json"]).result["collectives"]
            errors += [row["time_s"] / real_s - 1 for row, (_, real_s) in zip(rows, points)]
        cases = measure([bench.nodetwin, "validate", whole, "--json"]).result["cases"]
        print(f"{name:16} from data sheets, 1 MiB up: {spread(errors)}")
        for kind in sorted({case["kind"] for case in cases}):
            print(f"{'':16} {kind + ' kept out:':28}{spread([case['error'] for case in cases if case['kind'] == kind])}")


def cluster_speed(bench: Bench) -> None:
    for nodes in (64, 512):
        cluster = made(bench, f"cluster-{nodes}", "compose", "--gpu", "h100-sxm", "--count", "8", "--nodes", str(nodes), "--network", "400Gb/s")
        cost = measure([bench.nodetwin, "collective", cluster, "all-reduce", "--size", "1GiB"])
        print(f"{8 * nodes:5} GPUs: one all-reduce in {cost.cpu_s:.3f} CPU s and {cost.peak_mib:.0f} MiB")
