"""The default policy against dmdas and eager."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import families
from harness import Bench, measure

# The policy's constants were chosen on the first three sizes of each workload, and never on the last two.
SIZES = {"cholesky": (16, 24, 40, 20, 32), "lu": (12, 18, 30, 15, 24), "gemm": (8, 12, 20, 10, 16), "stencil": (8, 12, 24, 10, 16)}
MATRICES = {"cholesky": 0.52, "lu": 1, "gemm": 3, "stencil": 2}
# StarPU's sample machines have Cholesky's models only, and h800x8 has none: the times given here are assumptions.
STARPU_KERNELS = {"lu": ",getrf=chol_model_potrf", "stencil": ",cpu=3ms,cuda=0.15ms"}


def compare(bench: Bench) -> None:
    platforms: dict[str, tuple[str | Path, int, int]] = {"h100": ("h100", 1, 2048), "h200": ("h200", 1, 2048)}
    platforms["h800x8"] = ("h800x8", 8, 2048)
    for name, gpus in {"sirocco": 4, "mirage": 3, "attila": 3}.items():
        if sampling := bench.outside(f"starpu/{name}"):
            platforms[name] = (bench.imported(sampling), gpus, 960)
    gains: dict[tuple[str, str, bool, int], float] = {}
    for name, (platform, gpus, tile) in platforms.items():
        for kind, sizes in SIZES.items():
            kernels = f",prefix=chol_model_{STARPU_KERNELS.get(kind, '')}" if isinstance(platform, Path) else ""
            if name == "h800x8":
                kernels = ",cuda=0.04ms,cpu=8ms" if kind == "stencil" else ",cuda=0.4ms,cpu=150ms"
            for tiles in sizes:
                half = int(MATRICES[kind] * (tiles * tile) ** 2 * 4 / 2 / gpus)
                for tight in (False, True):
                    run = [platform, f"{kind}:tiles={tiles},tile={tile}{kernels}"] + ["--set", f"CUDA*.memory={half}"] * tight
                    dmdas, twin = (bench.replay(*run, "--scheduler", each).result["makespan_s"] for each in ("dmdas", "twin"))
                    gains[name, kind, tight, tiles] = dmdas / twin

    print("dmdas's makespan over twin's, with the GPUs' own memory / with room for half the data")
    for name in platforms:
        cells = [f"{kind} " + " / ".join(f"{geometric_mean(gains[name, kind, tight, tiles] for tiles in sizes):.2f}"
                                         for tight in (False, True)) for kind, sizes in SIZES.items()]
        print(f"{name:9}" + "   ".join(cells))
    for title, keys in {"all": list(gains), "own memory": [key for key in gains if not key[2]],
                        "half the data": [key for key in gains if key[2]],
                        "sizes not tuned on": [key for key in gains if key[3] in SIZES[key[1]][3:]]}.items():
        print(f"{title:19}{geometric_mean(gains[key] for key in keys):.3f} over {len(keys)} runs")
    losses = sorted((gain, key) for key, gain in gains.items() if gain < 0.98)
    print(f"twin loses over 2% in {len(losses)}; worst: " + ", ".join(f"{gain:.2f} {key}" for gain, key in losses[:4]))


def ratios_to_the_better(bench: Bench, family: families.Family, seeds: range) -> dict[str, float]:
    """For each seed and machine, with and without cores: twin's makespan over the better of dmdas's and eager's."""
    pcie = bench.scratch / "pcie-x4"
    if not pcie.exists():
        measure([bench.nodetwin, "compose", "--gpu", "h100-pcie", "--count", "4", "--cores", "28", "--fabric", "none", "-o", pcie])
    files = [bench.scratch / f"{family.__name__}-{seed}.json" for seed in seeds]
    for seed, file in zip(seeds, files):
        file.write_text(json.dumps(families.workload(family, seed)))
    makespans: dict[str, dict[str, float]] = defaultdict(dict)
    for platforms, cores in ((f"h100,h800x8,{pcie}", []), (f"h100,{pcie}", ["--cpus", "0"])):
        sweep = measure([bench.nodetwin, "sweep", platforms, *files, "--scheduler", "twin,dmdas,eager", *cores, "--json"]).result
        for point in sweep["points"]:
            run = " ".join([Path(point["workload"]).stem, Path(point["platform"]).name, *cores])
            makespans[run][point["scheduler"]] = point["makespan_s"]
    return {run: times["twin"] / min(times["dmdas"], times["eager"]) for run, times in makespans.items()}


def on_families(bench: Bench) -> None:
    """The policy was tuned on seeds below 100 of the first families, and on nothing else here."""
    print(f"{'twin over the better':22}runs  geometric mean  over 1.25  worst")
    everything: dict[str, float] = {}
    for family in [*families.TUNED, *families.UNTUNED, None]:
        ratios = ratios_to_the_better(bench, family, range(100, 130)) if family else everything
        everything |= ratios
        worst = max(ratios, key=ratios.__getitem__)
        name = family.__name__.strip("_") if family else "all"
        print(f"{name:22}{len(ratios):4}{geometric_mean(ratios.values()):16.3f}{sum(ratio > 1.25 for ratio in ratios.values()):11}"
              f"{ratios[worst]:7.2f}  {worst}", flush=True)
