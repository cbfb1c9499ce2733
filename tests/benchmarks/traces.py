"""Replays of real PyTorch traces against real times, on the host that recorded them and on another."""

import gzip
import json
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from statistics import median

from accuracy import rows_of
from harness import Bench, measure

# A variant, the one that does the same work in another way, and the setting that asks for it.
BUFFER_CHANGES = [("pinned", "pageable", "buffers=pageable"), ("pageable", "pinned", "buffers=pinned")]
# A program is bound by its launches if the profiler, which slows only the host, slows it by more than this.
LAUNCH_BOUND = 1.15


@dataclass
class Host:
    """A folder with platform/, the traces, and runs.tsv, which has each variant's time without a profiler."""

    folder: Path
    plain_s: dict[tuple[str, str], float] = field(default_factory=dict)
    launch_bound: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        for row in rows_of(self.folder / "runs.tsv"):
            run = row["program"], row["variant"]
            self.plain_s[run] = float(row["plain_ms"]) / 1e3
            if float(row["default_ms"]) > LAUNCH_BOUND * float(row["plain_ms"]):
                self.launch_bound.add(run)

    def traces(self, program: str, variant: str) -> list[Path]:
        return sorted(self.folder.glob(f"{program}.{variant}.*json.gz"))


class Errors:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.by_question: dict[str, list[tuple[float, float, str]]] = defaultdict(list)

    def ask(self, question: str, trace: Path, on: Host, settings: list[str], real_s: float | None) -> None:
        flags = [word for setting in settings for word in ("--set", setting)]
        result = self.bench.replay(on.folder / "platform", trace, *flags).result
        real_s = real_s or result["real_span_s"]
        name = f"{trace.parent.name}/{trace.name.removesuffix('.json.gz')} {' '.join(settings)}"
        self.by_question[question].append((result["makespan_s"] / real_s - 1, result["real_span_s"] / real_s - 1, name))

    def print(self) -> None:
        print(f"{'prediction':34}cases  median   worst   reusing the span: median, worst")
        for question, cases in self.by_question.items():
            ours, reused = ([abs(case[column]) for case in cases] for column in (0, 1))
            print(f"{question:34}{len(cases):5}{median(ours):8.1%}{max(ours):8.1%}{median(reused):27.1%}{max(reused):8.1%}")
            for error, _, name in sorted(cases, key=lambda case: -abs(case[0]))[:3]:
                print(f"    {error:+7.1%} {name}")


def ask_of_host(errors: Errors, host: Host) -> None:
    for (program, variant), plain_s in host.plain_s.items():
        for trace in host.traces(program, variant):
            errors.ask("own host, against the real span", trace, host, [], None)
            if (program, variant) in host.launch_bound:
                errors.ask("launch-bound, profiler=off", trace, host, ["profiler=off"], plain_s)
            if variant == "eager":
                errors.ask("launch-bound, graphs=on", trace, host, ["graphs=on", "profiler=off"], host.plain_s[program, "graph"])
            for before, after, setting in BUFFER_CHANGES:
                if variant == before and (program, after) in host.plain_s.keys() - host.launch_bound:
                    errors.ask("pageable from pinned, and back", trace, host, [setting], host.plain_s[program, after])


def against_real_times(bench: Bench) -> None:
    folder = bench.outside("traces")
    if folder is None:
        return
    hosts = [Host(table.parent) for table in sorted(folder.glob("*/runs.tsv"))]
    errors = Errors(bench)
    for host in hosts:
        ask_of_host(errors, host)
    for host, other in permutations(hosts, 2):
        for run in sorted((host.plain_s.keys() & other.plain_s.keys()) - host.launch_bound - other.launch_bound):
            for trace in host.traces(*run):
                errors.ask("another host's plain time", trace, other, [], other.plain_s[run])
    errors.print()


def write_long_trace(file: Path, events: int) -> Path:
    """Operators that each launch a kernel, with a copy and a wait now and then."""
    def event(category: str, name: str, thread: int, start_us: float, us: float, arguments: dict[str, object]) -> str:
        return json.dumps({"ph": "X", "cat": category, "name": name, "pid": 0, "tid": thread, "ts": start_us, "dur": us, "args": arguments})

    with (gzip.open if file.suffix == ".gz" else open)(file, "wt") as out:
        out.write('{"traceEvents": [\n')
        for call in range(events // 3):
            start_us, on_gpu = 1e9 + 20.125 * call, {"correlation": call, "device": 0, "stream": 7, "External id": call}
            shape = {"grid": [264, 1, 1], "block": [128, 1, 1], "registers per thread": 32, "shared memory": 0}
            copies = call % 100 == 99
            work = (("gpu_memcpy", "Memcpy DtoH (Device -> Pinned)", 7, start_us + 9, 3, on_gpu | {"bytes": 4096}) if copies else
                    ("kernel", f"void at::native::elementwise_kernel<128, {call % 50}>(int)", 7, start_us + 9, 8, on_gpu | shape))
            out.write(",\n" * (call > 0) + ",\n".join([
                event("cpu_op", "aten::add", 1, start_us, 12, {"External id": call}),
                event("cuda_runtime", "cudaMemcpy" if copies else "cudaLaunchKernel", 1, start_us + 3, 10 if copies else 5, {"correlation": call}),
                event(*work)]))
        out.write("]}\n")
    return file


def reading_speed(bench: Bench) -> None:
    for events in (100_000, 1_000_000):
        file = write_long_trace(bench.scratch / "long.json", events)
        ours = bench.replay("h100", file)
        python = measure([sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", file])
        print(f"{events:9,} events, {file.stat().st_size / 2**20:3.0f} MiB: replayed in {ours.cpu_s:.2f} CPU s and {ours.peak_mib:.0f} MiB; "
              f"json.load takes {python.cpu_s:.2f} s and {python.peak_mib:.0f} MiB")
