"""`report` beside `ghc-events show` on GHC eventlogs, and its memory."""

import math
from collections.abc import Iterator
from pathlib import Path

from harness.bench import BUILT, TICKMARK, WORKLOADS, Bench, peak_memory
from harness.pairs import Ratio, interleave
from harness.process import BenchError, run
from harness.table import Row, at_least, ratio_row, under, value_row
from recorders.tickmark import whole_count

ROUNDS = 3
FILE_BYTES = 100_000_000
TRIAL_NUMBERS = 10_000

# The size of the nursery decides whether the scheduler or the collector writes most of the log.
NURSERIES = {"mostly scheduling": "1m", "mostly collections": "16k"}


def build() -> Path:
    program = BUILT / "pipeline"
    options: list[str | Path] = ["-O", "-eventlog", "-rtsopts", "-outputdir", BUILT / "haskell"]
    run(["ghc", *options, WORKLOADS / "pipeline.hs", "-o", program])
    return program


def generate(program: Path, nursery: str, log: Path, size: int) -> int:
    """Writes a log of at least this size, and gives the runtime's own count of collections."""
    statistics = log.with_suffix(".statistics")
    options = ["+RTS", "-l", f"-ol{log}", f"-A{nursery}", f"-t{statistics}", "--machine-readable"]
    numbers = TRIAL_NUMBERS
    while True:
        run([program, str(numbers), *options])
        if log.stat().st_size >= size:
            return int(statistics.read_text().split('"num_GCs", "')[1].split('"')[0])
        numbers = math.ceil(1.02 * numbers * size / log.stat().st_size)


def memory(bench: Bench, data: str, log: Path, collections: int) -> Row:
    peak, report = peak_memory(bench, TICKMARK, "report", log, "--json")
    if (counted := whole_count(report, "collections")) != collections:
        raise BenchError(f"`report` gave {counted} collections, and the runtime {collections}")
    figure = f"memory of `report`, an eventlog of {log.stat().st_size / 1e6:.0f} MB"
    return value_row(figure, data, peak / 2**20, " MiB", under(64), f"{collections:,} collections")


def speed(bench: Bench, data: str, log: Path) -> Row:
    times = interleave(
        bench.rounds(ROUNDS),
        lambda: run(["ghc-events", "show", log], keep_output=False).seconds * 1e9,
        lambda: run([TICKMARK, "report", log]).seconds * 1e9,
    )
    return ratio_row("`ghc-events show` / `report`", data, Ratio(*times), at_least(50))


def measure(bench: Bench) -> Iterator[Row]:
    program = build()
    size = bench.events(FILE_BYTES)
    for data, nursery in NURSERIES.items():
        with bench.folder() as folder:
            log = folder / "pipeline.eventlog"
            yield memory(bench, data, log, generate(program, nursery, log, size))
            yield speed(bench, data, log)
            yield memory(bench, data, log, generate(program, nursery, log, 10 * size))
