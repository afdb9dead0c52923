"""The example runtime while it records, beside its build with tickmark compiled out."""

from collections.abc import Iterator
from pathlib import Path

from harness.bench import PRODUCT, ROOT, Bench
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Finished, run
from harness.table import Row, at_most, ratio_row
from recorders import tickmark

RUNTIME = PRODUCT / "examples" / "lazy"
MIXED = PRODUCT / "examples" / "lazy-mixed"  # machine.c at level 0, and the rest at level 1
LEVEL_0 = PRODUCT / "examples" / "lazy-level0"
PHASES = "phase,collection"

# Every sample program, with its argument for a full run and for a quick one.
PROGRAMS = {
    "fib": (32, 24),
    "queens": (10, 8),
    "primes": (2500, 500),
    "trees": (18, 13),
    "leak": (1_500_000, 100_000),
    "cured": (4_000_000, 100_000),
}


def one_program(bench: Bench, name: str) -> Iterator[Row]:
    source = ROOT / "examples" / "lazy" / "programs" / f"{name}.lazy"
    arguments: list[str | Path] = [source, str(PROGRAMS[name][bench.quick])]

    def recorded(runtime: Path, kinds: str) -> Finished:
        finished, report = tickmark.reported(bench, [runtime, *arguments], TICKMARK_KINDS=kinds)
        if not report.get("collections") or bool(report.get("calls")) != (kinds == "all"):
            raise BenchError(f"the trace does not hold the kinds {kinds}")
        return finished

    runs = interleave(
        bench.rounds(11),
        lambda: recorded(RUNTIME, "all"),
        lambda: run([LEVEL_0, *arguments]),
        lambda: recorded(RUNTIME, PHASES),
        lambda: recorded(MIXED, PHASES),
    )
    if len({finished.output for series in runs for finished in series}) != 1:
        raise BenchError(f"the result of {source.name} changed from one run to another")
    everything, level_0, phases, mixed = ([each.seconds * 1e9 for each in own] for own in runs)
    for figure, times, limit in (
        ("`lazy`, everything on / level 0", everything, 1.3),
        ("`lazy`, phases and collections / level 0", phases, 1.02),
        ("`lazy-mixed`, phases and collections / level 0", mixed, 1.02),
    ):
        yield ratio_row(figure, source.name, Ratio(times, level_0), at_most(limit))


def measure(bench: Bench) -> Iterator[Row]:
    for name in PROGRAMS:
        yield from one_program(bench, name)
