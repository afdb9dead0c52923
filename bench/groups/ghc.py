"""`report` beside `ghc-events show` on GHC eventlogs, and its memory."""

import math
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness.bench import BUILT, TICKMARK, WORKLOADS, Bench
from harness.growth import Peak, growth_row, memory_row, peak_of_report
from harness.process import BenchError, run
from harness.table import Row, at_least, duration, value_row
from recorders.tickmark import whole_count

RUNS_EACH_SIDE = 3
FILE_BYTES = 100_000_000
TRIAL_NUMBERS = 10_000

# The size of the nursery decides whether the scheduler or the collector writes most of the log.
NURSERIES = {"mostly scheduling": "1m", "mostly collections": "16k"}


def build() -> Path:
    program = BUILT / "pipeline"
    options: list[str | Path] = ["-O", "-eventlog", "-rtsopts", "-outputdir", BUILT / "haskell"]
    run(["ghc", *options, WORKLOADS / "pipeline.hs", "-o", program])
    return program


def generate(program: Path, nursery: str, log: Path, size: int, numbers: int) -> tuple[int, int]:
    """Writes a log of at least this size, trying so many numbers first. Gives the numbers that it
    took, and the runtime's own count of collections."""
    statistics = log.with_suffix(".statistics")
    options = ["+RTS", "-l", f"-ol{log}", f"-A{nursery}", f"-t{statistics}", "--machine-readable"]
    while True:
        run([program, str(numbers), *options])
        if log.stat().st_size >= size:
            return numbers, int(statistics.read_text().split('"num_GCs", "')[1].split('"')[0])
        numbers = math.ceil(1.02 * numbers * size / log.stat().st_size)


def memory(data: str, peak: Peak, collections: int) -> Row:
    if (counted := whole_count(peak.report, "collections")) != collections:
        raise BenchError(f"`report` gave {counted} collections, and the runtime {collections}")
    return memory_row(data, peak, f"{collections:,} collections")


def speed(data: str, log: Path) -> Row:
    """The peer is slow enough to even out its own noise, so it runs once, amid ours."""

    def time_reports() -> list[float]:
        return [run([TICKMARK, "report", log]).seconds * 1e9 for _ in range(RUNS_EACH_SIDE)]

    before = time_reports()
    peer = run(["ghc-events", "show", log], keep_output=False).seconds * 1e9
    own = before + time_reports()
    detail = (
        f"{duration(peer)} / {duration(median(own))}; one run against {len(own)}, "
        f"of {duration(min(own))} to {duration(max(own))}"
    )
    figure = "`ghc-events show` / `report`"
    return value_row(figure, data, peer / median(own), "x", at_least(50), detail)


def measure(bench: Bench) -> Iterator[Row]:
    program = build()
    size = bench.events(FILE_BYTES)
    for data, nursery in NURSERIES.items():
        with bench.folder() as folder:
            log = folder / "pipeline.eventlog"
            numbers, collections = generate(program, nursery, log, size, TRIAL_NUMBERS)
            small = peak_of_report(bench, log)
            yield memory(data, small, collections)
            yield speed(data, log)
            _, collections = generate(program, nursery, log, 10 * size, 10 * numbers)
            large = peak_of_report(bench, log)
            yield memory(data, large, collections)
            yield growth_row(data, small, large)
