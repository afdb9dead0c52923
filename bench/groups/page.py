"""The size of `report --html`'s page, and how long it takes to write and to open."""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness.bench import TICKMARK, Bench, compile_program, peak_memory
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Finished, run
from harness.table import Row, number, ratio_row, under, value_row
from recorders import tickmark

EVENTS = 100_000_000
ROUNDS = 3
PHASES_IN_A_PAUSE = {"small pauses": 2, "crowded pauses": 2000}
BROWSER = """chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --window-size=1400,1000""".split()


def browse(bench: Bench, page: Path, *flags: str) -> Finished:
    """Starts a browser, which ends when it has drawn the page."""
    with bench.folder() as folder:
        files = [f"--user-data-dir={folder}", f"--screenshot={folder}/page.png"]
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        return run([*BROWSER, *files, *as_root, *flags, page.as_uri()])


def opening_row(bench: Bench, data: str, page: Path, pauses: int) -> Row:
    if f"in {pauses:,} pauses" not in browse(bench, page, "--dump-dom").output:
        raise BenchError(f"the page does not show its {pauses} pauses")
    blank = page.with_name("blank.html")
    blank.write_text("<p>blank</p>")
    full, empty = interleave(
        bench.rounds(ROUNDS),
        lambda: browse(bench, page).seconds,
        lambda: browse(bench, blank).seconds,
    )
    detail = f"Chromium takes {number(median(full))} s, and {number(median(empty))} s for a blank"
    seconds = median(full) - median(empty)
    return value_row("time to open the page", data, seconds, " s", under(2), detail)


def measure(bench: Bench) -> Iterator[Row]:
    program = compile_program("busy_collector.c", "busy_collector", *tickmark.LINK)
    events = bench.events(EVENTS)
    for data, phases in PHASES_IN_A_PAUSE.items():
        with bench.folder() as folder:
            trace, page = folder / "trace.tmk", folder / "page.html"
            recorded = run([program, str(events), str(phases)], {"TICKMARK_OUTPUT": str(trace)})
            write: list[str | Path] = [TICKMARK, "report", trace, "--html", page]
            peak, _ = peak_memory(bench, *write)
            figure = f"size of the page, {events / 1e6:g} million events"
            yield value_row(figure, data, page.stat().st_size / 1e6, " MB", under(10))
            yield opening_row(bench, data, page, int(recorded.output))
            yield value_row("memory of `report --html`", data, peak / 2**20, " MiB", None)
            times = interleave(
                bench.rounds(ROUNDS),
                lambda: run(write).seconds * 1e9,
                lambda: run([TICKMARK, "report", trace]).seconds * 1e9,
            )
            yield ratio_row("`report --html` / `report`", data, Ratio(*times), None)
