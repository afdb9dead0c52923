"""Heap profiles of five programs that use malloc, beside heaptrack's."""

import shutil
from collections.abc import Callable, Iterator
from statistics import geometric_mean

from harness.bench import BUILT, TICKMARK, WORKLOADS, Bench, peak_memory
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Command, run
from harness.profiles import SETTINGS, cost_of, whole_heap
from harness.table import Row, at_most, number, ratio_row, value_row

NAMES = "lua", "python", "sqlite", "jq", "maps"
ROUNDS = 7
HEAPTRACK_ROUNDS = 3
RUN: Command = [TICKMARK, "run", "--adapter", "malloc"]


def workload(bench: Bench, name: str, scale: float = 1) -> Command:
    size = str(scale / 10 if bench.quick else scale)
    configure = f"PRAGMA temp_store=2; CREATE TABLE cfg AS SELECT {size} s"
    commands: dict[str, Command] = {
        "lua": ["lua5.4", WORKLOADS / "trees.lua", size],
        "python": ["/usr/bin/python3", "-S", WORKLOADS / "dicts.py", size],
        "sqlite": ["sqlite3", ":memory:", configure, f".read '{WORKLOADS}/rows.sql'"],
        "jq": ["jq", "-n", "--argjson", "s", size, "-f", WORKLOADS / "group.jq"],
        "maps": [BUILT / "maps", size],
    }
    return commands[name]


def contenders(bench: Bench, program: Command) -> list[Callable[[], float]]:
    """The program alone, exactly profiled, sampled, and under heaptrack."""
    expected = cost_of(program).output

    def checked(command: Command) -> float:
        cost = cost_of(command)
        if expected not in cost.output:
            raise BenchError(f"the program's output changed under {command[0]}")
        return cost.nanoseconds

    def profiled(*options: str) -> float:
        with bench.folder() as folder:
            cost = checked([*RUN, "-o", folder / "trace", *options, "--", *program])
            whole_heap(folder / "trace")
            return cost

    def heaptrack() -> float:
        with bench.folder() as folder:
            return checked(["heaptrack", "-o", folder / "trace", *program])

    return [
        lambda: profiled("--heap"),
        lambda: checked(program),
        lambda: profiled("--sample", "512K"),
        heaptrack,
    ]


def speed(bench: Bench) -> Iterator[Row]:
    ratios = []
    for name in NAMES:
        exact, plain, sampled, heaptrack = contenders(bench, workload(bench, name))
        ours, alone, estimated = interleave(bench.rounds(ROUNDS), exact, plain, sampled)
        theirs = Ratio(*interleave(bench.rounds(HEAPTRACK_ROUNDS), heaptrack, plain)).median()
        ratios.append(Ratio(ours, alone).median())
        yield ratio_row("`run --heap` / the program alone", name, Ratio(ours, alone), None)
        share = (ratios[-1] - 1) / (theirs - 1)
        detail = f"heaptrack takes {number(theirs)}x"
        yield value_row("time added / heaptrack's", name, share, "x", at_most(0.2), detail)
        yield ratio_row("`--sample 512K` / alone", name, Ratio(estimated, alone), at_most(1.05))
    mean = geometric_mean(ratios)
    yield value_row("`run --heap` / alone, geometric mean", "all five", mean, "x", at_most(1.6))


def added_memory(bench: Bench, program: Command) -> tuple[int, int]:
    """The bytes that profiling adds to peak resident memory, and the blocks live at the peak."""
    setting = ["env", *(f"{name}={value}" for name, value in SETTINGS.items())]
    with bench.folder() as folder:
        profiler: Command = [*RUN, "-o", folder / "trace", "--"]
        profiled, _ = peak_memory(bench, *setting, *profiler, *program)
        blocks = whole_heap(folder / "trace")["peak"]["live_blocks"]
    return profiled - peak_memory(bench, *setting, *program)[0], blocks


def memory(bench: Bench, name: str) -> Row:
    """A difference of two sizes leaves out the tree, and all else that is fixed."""
    (small, few), (large, many) = (added_memory(bench, workload(bench, name, n)) for n in (1, 4))
    detail = f"{large / 2**20:.1f} MiB in all for {many:,} blocks"
    each = (large - small) / (many - few)
    return value_row("added memory, a further live block", name, each, " B", at_most(32), detail)


def growth(bench: Bench, name: str) -> Iterator[Row]:
    with bench.folder() as folder:
        long, short = folder / "long", folder / "short"
        for trace, scale in (long, 10), (short, 1):
            cost_of([*RUN, "-o", trace, "--", *workload(bench, name, scale)])
        sizes = [trace.stat().st_blocks * 512 for trace in (long, short)]
        snapshots = [len(whole_heap(trace)["snapshots"]) for trace in (long, short)]
        times = interleave(
            bench.rounds(),
            lambda: cost_of([TICKMARK, "heap", long]).nanoseconds,
            lambda: cost_of([TICKMARK, "heap", short]).nanoseconds,
        )
    detail = f"{sizes[0] >> 10} / {sizes[1] >> 10} KiB; {snapshots[0]} / {snapshots[1]} snapshots"
    larger = sizes[0] / sizes[1]
    yield value_row("a run ten times as long: trace", name, larger, "x", at_most(2), detail)
    yield ratio_row("a run ten times as long: `heap`", name, Ratio(*times), at_most(2))


def measure(bench: Bench) -> Iterator[Row]:
    if shutil.which("heaptrack_gui"):
        raise BenchError("heaptrack would open heaptrack_gui after each run: remove that first")
    run(["g++", "-std=c++17", "-O2", "-g", "-pthread", WORKLOADS / "maps.cc", "-o", BUILT / "maps"])
    yield from speed(bench)
    for name in "lua", "python", "jq":
        yield memory(bench, name)
    for name in "python", "maps":
        yield from growth(bench, name)
