"""The SQLite export beside a bare loop of inserts, and the memory of the exports and of `sql`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from harness.bench import TICKMARK, Bench, compile_program, peak_memory
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Command, run
from harness.table import Row, at_most, ratio_row, under, value_row
from recorders import tickmark
from recorders.emitter import DATA, Load, expect_events

ROUNDS = 5
SPEED_EVENTS = 2_000_000
MEMORY_EVENTS = 20_000_000
TABLES = ("allocate", "release", "copy", "safepoint", "occupancy", "resize")


def contents(database: Path) -> list[tuple[float, ...]]:
    """Each table's number of rows, and the sums of its columns other than time and thread."""
    sums = []
    with closing(sqlite3.connect(database)) as connection:
        for table in TABLES:
            columns = connection.execute(f'PRAGMA table_info("{table}")').fetchall()[2:]
            totals = "".join(f', total("{column[1]}")' for column in columns)
            sums.append(connection.execute(f'SELECT count(*){totals} FROM "{table}"').fetchone())
    return sums


def speed(bench: Bench, data: str) -> Row:
    load = Load(data, bench.events(SPEED_EVENTS))
    bare = compile_program("insert_rows.c", "insert_rows", "-lsqlite3")
    written: dict[str | Path, list[tuple[float, ...]]] = {}

    def time_writing(command: Command) -> float:
        with bench.folder() as folder:
            seconds = run([*command, folder / "rows.db"]).seconds
            if command[0] not in written:
                written[command[0]] = contents(folder / "rows.db")
        return seconds * 1e9 / load.events

    with tickmark.recorded(bench, load) as (trace, _):
        times = interleave(
            bench.rounds(ROUNDS),
            lambda: time_writing([TICKMARK, "export", trace, "--to", "sqlite", "-o"]),
            lambda: time_writing([bare, data, str(load.events)]),
        )
    expect_events("the export", int(sum(table[0] for table in written[TICKMARK])), load.events)
    if written[TICKMARK] != written[bare]:
        raise BenchError("the export and the bare loop wrote different rows")
    return ratio_row("SQLite export / a bare loop of inserts", data, Ratio(*times), at_most(1.5))


def memory(bench: Bench) -> Iterator[Row]:
    load = Load("mix", bench.events(MEMORY_EVENTS))
    peaks = {}
    with tickmark.recorded(bench, load) as (trace, _):
        expect_events("tickmark's trace", tickmark.count(trace), load.events)
        for name, form in ("the SQLite export", "sqlite"), ("the CSV export", "csv"):
            with bench.folder() as folder:
                export: Command = [TICKMARK, "export", trace, "--to", form, "-o", folder / "out"]
                peaks[name] = peak_memory(bench, *export)[0]
        query = "SELECT size, count(*) FROM allocate GROUP BY size"
        peaks["`sql`"] = peak_memory(bench, TICKMARK, "sql", trace, query)[0]
    for name, peak in peaks.items():
        figure = f"memory of {name}, {load.events / 1e6:g} million events"
        yield value_row(figure, load.data, peak / 2**20, " MiB", under(64))


def measure(bench: Bench) -> Iterator[Row]:
    for data in DATA:
        yield speed(bench, data)
    yield from memory(bench)
