"""`report` beside babeltrace2 on an OCaml eventlog, and its memory."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.bench import BUILT, PROGRAMS, TICKMARK, Bench
from harness.growth import Peak, growth_row, memory_row, peak_of_report
from harness.pairs import Ratio, interleave
from harness.process import run
from harness.table import Row, at_least, ratio_row
from recorders import babeltrace, tickmark

ROUNDS = 11
SIZE = 100_000_000
DATA = "OCaml eventlog"


def compile_writer() -> Path:
    source = shutil.copy(PROGRAMS / "eventlog.ml", BUILT)
    run(["ocamlopt", "-runtime-variant", "i", source, "-o", BUILT / "eventlog"])
    return BUILT / "eventlog"


@contextmanager
def recorded(bench: Bench, writer: Path, size: int) -> Iterator[Path]:
    """A real runtime writes the eventlog. Its small minor heap makes it do so quickly."""
    with bench.folder() as folder:
        settings = {
            "OCAML_EVENTLOG_ENABLED": "1",
            "OCAML_EVENTLOG_PREFIX": str(folder / "trace"),
            "OCAMLRUNPARAM": "s=4k",
        }
        run([writer, folder, str(size)], settings)
        (trace,) = folder.iterdir()
        yield trace


def report_speed(bench: Bench, trace: Path) -> Row:
    """babeltrace2 must count as many events as tickmark."""
    events = tickmark.count(trace)
    library = Path(run(["ocamlopt", "-where"]).output.strip())
    shutil.copy(library / "eventlog_metadata", trace.with_name("metadata"))
    times = interleave(
        bench.rounds(ROUNDS),
        lambda: babeltrace.count(trace.parent, events).seconds * 1e9 / events,
        lambda: run([TICKMARK, "report", trace]).seconds * 1e9 / events,
    )
    return ratio_row("babeltrace2's counter / `report`", DATA, Ratio(*times), at_least(30))


def report_memory(peak: Peak) -> Row:
    return memory_row(DATA, peak, f"{tickmark.whole_count(peak.report, 'events'):,} events")


def measure(bench: Bench) -> Iterator[Row]:
    writer = compile_writer()
    with recorded(bench, writer, bench.events(SIZE)) as trace:
        yield report_speed(bench, trace)
        small = peak_of_report(bench, trace)
    yield report_memory(small)
    with recorded(bench, writer, bench.events(10 * SIZE)) as trace:
        large = peak_of_report(bench, trace)
    yield report_memory(large)
    yield growth_row(DATA, small, large)
