"""A counter's tick, and a mix of eight counters, beside plain global variables."""

from collections.abc import Iterator
from pathlib import Path

from harness.bench import PRODUCT, Bench, compile_program
from harness.pairs import Ratio, interleave
from harness.process import BenchError, run
from harness.table import Row, at_most, ratio_row
from recorders import tickmark

ROUNDS = 20_000_000

# With the shared library, a tick takes one more load to find its thread's table.
LIBRARIES = {"shared": tickmark.LINK, "static": (f"{PRODUCT}/lib/libtickmark.a",)}


def compare(bench: Bench, plain: Path, counted: Path, loop: str) -> Ratio:
    arguments = [loop, str(bench.events(ROUNDS))]

    def with_globals() -> float:
        return float(run([plain, *arguments]).output.split()[0])

    def with_counters() -> float:
        finished, report = tickmark.reported(bench, [counted, *arguments])
        nanoseconds, expected = finished.output.split()
        if sum(counter["sum"] for counter in report["counters"].values()) != int(expected):
            raise BenchError("the counters do not add up to what was counted")
        return float(nanoseconds)

    return Ratio(*interleave(bench.rounds(), with_counters, with_globals))


def measure(bench: Bench) -> Iterator[Row]:
    # Where a loop this short falls in its cache line would otherwise decide the result.
    aligned = "-falign-loops=64"
    plain = compile_program("ticks.c", "ticks-plain", aligned, "-DPLAIN")
    for library, link in LIBRARIES.items():
        counted = compile_program("ticks.c", f"ticks-{library}", aligned, *link)
        for figure, loop, limit in (
            ("a tick / a global increment", "one", 1.2),
            ("eight counters / eight globals", "mix", 2.5),
        ):
            times = compare(bench, plain, counted, loop)
            yield ratio_row(figure, f"{library} library", times, at_most(limit))
