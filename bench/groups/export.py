"""`export` beside babeltrace2, and its memory."""

from collections.abc import Iterator
from pathlib import Path

from groups.read import race
from harness.bench import TICKMARK, Bench, peak_memory
from harness.process import BenchError, Finished, run
from harness.table import Row, at_least, ratio_row, under, value_row
from recorders import babeltrace, tickmark
from recorders.emitter import DATA, Load, expect_events

SPEED_EVENTS = 2_000_000
CHECKED_EVENTS = 100_000
MEMORY_EVENTS = 100_000_000


def command(trace: Path, to: str, out: str | Path = "/dev/null") -> list[str | Path]:
    """Unless told, the output is thrown away, as that of babeltrace2 is."""
    return [TICKMARK, "export", trace, "--to", to, "-o", out]


def count_packets(stream: bytes) -> int:
    """Each is a byte of key, a length of seven bits a byte, and then that many bytes."""
    count = offset = 0
    while offset < len(stream):
        length = shift = 0
        while shift == 0 or stream[offset] & 0x80:
            offset += 1
            length |= (stream[offset] & 0x7F) << shift
            shift += 7
        offset += 1 + length
        count += 1
    return count


def check_nothing_is_skipped(bench: Bench, data: str) -> None:
    load = Load(data, bench.events(CHECKED_EVENTS))
    with tickmark.recorded(bench, load) as (trace, _):
        run(command(trace, "perfetto", trace.with_name("out")))
        if (packets := count_packets(trace.with_name("out").read_bytes())) < load.events:
            raise BenchError(f"`export` wrote {packets} packets for {load.events} events")


def speed(bench: Bench, data: str, to: str) -> Row:
    def export(trace: Path) -> Finished:
        return run(command(trace, to))

    times = race(bench, Load(data, bench.events(SPEED_EVENTS)), babeltrace.print_text, export)
    target = at_least(10) if to == "perfetto" else None
    return ratio_row(f"babeltrace2's text / `export --to {to}`", data, times, target)


def speed_to_files(bench: Bench, data: str) -> Row:
    def timed(arguments: list[str | Path], out: Path) -> Finished:
        finished = run(arguments)
        out.unlink()
        return finished

    with bench.folder() as folder:
        out = folder / "out"
        times = race(
            bench,
            Load(data, bench.events(SPEED_EVENTS)),
            lambda trace: timed([*babeltrace.AS_TEXT, trace, f"--output={out}"], out),
            lambda trace: timed(command(trace, "perfetto", out), out),
        )
    figure = "babeltrace2's text / `export --to perfetto`, both to files"
    return ratio_row(figure, data, times, at_least(10))


def memory(bench: Bench, data: str) -> Row:
    load = Load(data, bench.events(MEMORY_EVENTS))
    with tickmark.recorded(bench, load) as (trace, _):
        expect_events("tickmark's trace", tickmark.count(trace), load.events)
        peak, _ = peak_memory(bench, *command(trace, "perfetto"))
    figure = f"memory of `export --to perfetto`, {load.events / 1e6:g} million events"
    return value_row(figure, data, peak / 2**20, " MiB", under(64))


def measure(bench: Bench) -> Iterator[Row]:
    for data in DATA:
        check_nothing_is_skipped(bench, data)
        yield speed(bench, data, "perfetto")
        yield speed_to_files(bench, data)
    yield speed(bench, DATA[0], "chrome")
    yield memory(bench, DATA[0])
