"""`report` and `dump` beside babeltrace2, and the memory of `report`."""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.bench import TICKMARK, Bench, peak_memory
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Finished, run, start
from harness.table import Row, at_least, ratio_row, under, value_row
from recorders import babeltrace, barectf, ctf, tickmark
from recorders.emitter import DATA, Load, expect_events

ROUNDS = 5
REPORT_EVENTS = 10_000_000
DUMP_EVENTS = 2_000_000
MEMORY_EVENTS = 100_000_000

Reader = Callable[[Path], Finished]


def race(bench: Bench, load: Load, theirs: Reader, ours: Reader) -> Ratio:
    """Each reader gets the same events in its own format, from the page cache."""
    with barectf.recorded(bench, load) as (peer, _), tickmark.recorded(bench, load) as (trace, _):
        ctf.check("barectf", peer, load)
        expect_events("tickmark's trace", tickmark.count(trace), load.events)
        return Ratio(
            *interleave(
                bench.rounds(ROUNDS),
                lambda: theirs(peer).seconds * 1e9 / load.events,
                lambda: ours(trace).seconds * 1e9 / load.events,
            )
        )


def report_speed(bench: Bench, data: str) -> Row:
    load = Load(data, bench.events(REPORT_EVENTS))
    times = race(
        bench,
        load,
        lambda trace: babeltrace.count(trace, load.events),
        lambda trace: run([TICKMARK, "report", trace]),
    )
    return ratio_row("babeltrace2's counter / `report`", data, times, at_least(30))


def count_dumped(trace: Path) -> int:
    with start([TICKMARK, "dump", trace], subprocess.PIPE, subprocess.DEVNULL) as dump:
        assert dump.stdout
        return sum(1 for _ in dump.stdout)


def dump_speed(bench: Bench, data: str) -> Row:
    load = Load(data, bench.events(DUMP_EVENTS))
    with tickmark.recorded(bench, load) as (trace, _):
        if (lines := count_dumped(trace)) < load.events:
            raise BenchError(f"`dump` printed {lines} lines for {load.events} events")
    times = race(
        bench,
        load,
        babeltrace.print_text,
        lambda trace: run([TICKMARK, "dump", trace], keep_output=False),
    )
    return ratio_row("babeltrace2's text / `dump`", data, times, at_least(15))


def report_memory(bench: Bench, data: str) -> Row:
    load = Load(data, bench.events(MEMORY_EVENTS))
    with tickmark.recorded(bench, load) as (trace, _):
        peak, report = peak_memory(bench, TICKMARK, "report", trace, "--json")
        detail = f"a file of {trace.stat().st_size / 2**20:.0f} MiB"
    expect_events("tickmark's trace", tickmark.whole_count(report, "events"), load.events)
    figure = f"memory of `report`, {load.events / 1e6:g} million events"
    return value_row(figure, data, peak / 2**20, " MiB", under(64), detail)


def measure(bench: Bench) -> Iterator[Row]:
    for row in report_speed, report_memory, dump_speed:
        for data in DATA:
            yield row(bench, data)
