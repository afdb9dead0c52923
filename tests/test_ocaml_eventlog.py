"""The eventlog of OCaml 4, from files built by hand."""

import pytest
from ocaml_files import ALLOC, COUNTER, ENTRY, EXIT, FLUSH, eventlog

FULL_MAJOR, MAJOR, MINOR, COPY = 6, 8, 24, 27
PROMOTED = 12

RECORDS = [
    (100, ENTRY, MINOR),
    (110, ENTRY, COPY),
    (150, EXIT, COPY),
    (155, COUNTER, 40, PROMOTED),
    (160, EXIT, MINOR),
    (200, ENTRY, MAJOR),
    (210, ALLOC, 5, 2),
    (211, ALLOC, 7, 19),
    (500, EXIT, MAJOR),
    (600, FLUSH, 25),
]


def figures(times):
    return times["count"], times["total_ns"], times["max_ns"]


@pytest.mark.parametrize("order", "<>")
def test_every_kind_of_record(tickmark, trace, order):
    trace.write_bytes(eventlog(*RECORDS, order=order))
    report = tickmark.report(trace)
    assert report["complete"] and "warnings" not in report
    assert report["event_counts"] == {"entry": 3, "exit": 3, "counter": 1, "alloc": 2, "flush": 1}
    assert figures(report["pauses"]) == (2, 360, 300)
    assert figures(report["phases"]["minor/copy"]) == (1, 40, 40)
    assert report["counters"]["minor/promoted"]["sum"] == 40
    assert report["alloc_buckets"] == {"alloc 02": 5, "alloc large": 7}
    assert "allocations" not in report, "the buckets leave out the minor heap"
    assert report["recording"]["stall_ns"] == 25
    assert len(tickmark.dump(trace)) == len(RECORDS) + 1, "the counter is also a collection"


def test_pausing_repeats_records_and_abandons_phases(tickmark, trace):
    before = [(10, ENTRY, FULL_MAJOR), (20, ENTRY, MINOR), (30, EXIT, MINOR)]
    after = [(1000, ENTRY, MINOR), (1007, EXIT, MINOR), (1010, FLUSH, 1)]
    trace.write_bytes(eventlog(*before, (40, FLUSH, 10), *before, *after))
    report = tickmark.report(trace)
    assert report["events"] == 7
    assert figures(report["phases"]["minor"]) == (2, 17, 10)
    assert figures(report["pauses"]) == (1, 7, 7)
    assert report["recording"]["paused_ns"] == 1000 - 40


def test_a_cut_keeps_the_whole_records(tickmark, trace):
    for count in range(len(RECORDS)):
        for extra in 0, 1, 17:
            trace.write_bytes(eventlog(*RECORDS)[:len(eventlog(*RECORDS[:count])) + extra])
            report = tickmark.report(trace)
            assert report.get("events", 0) == count
            warning = report["warnings"][0]
            assert not report["complete"] and "had not flushed is missing" in warning
            assert "totals are too low" in warning


@pytest.mark.parametrize(
    "rest, warning",
    [
        (eventlog((700, 5), (800, FLUSH, 1)), "damaged"),
        (eventlog((700, FLUSH, 1), pid=78), "forks"),
        (eventlog(*[(700, ENTRY, MINOR)] * 257), "256 deep"),
        (eventlog((700, ENTRY, 99), (701, COUNTER, 1, 99), (702, ALLOC, 1, 99)), "skipped: 3"),
        (eventlog((700, COUNTER, 1, 0), (650, COUNTER, 1, 0)), "out of time order"),
    ],
    ids=["kind", "pid", "depth", "numbers", "order"],
)
def test_what_cannot_be_read_is_named(tickmark, trace, rest, warning):
    trace.write_bytes(eventlog(*RECORDS) + rest[8:])
    report = tickmark.report(trace)
    assert figures(report["pauses"]) == (2, 360, 300)
    assert warning in " ".join(report["warnings"])


def test_a_file_of_many_buffers(tickmark, trace):
    rounds = 20000
    trace.write_bytes(
        eventlog(*[(1000 * n + time, *rest) for n in range(rounds) for time, *rest in RECORDS])
    )
    report = tickmark.report(trace)
    assert report["complete"] and report["events"] == rounds * len(RECORDS)
    assert figures(report["pauses"]) == (2 * rounds, 360 * rounds, 300)
    assert report["counters"]["minor/promoted"]["sum"] == 40 * rounds
    assert report["collections"] == rounds and "minor ones" in report["notes"][0]


def test_an_unsupported_version_is_named(tickmark, trace):
    trace.write_bytes(eventlog(*RECORDS, version=7))
    result = tickmark("report", trace)
    assert result.returncode == 2 and "version 7" in result.stderr


def test_every_counter_names_its_unit(tickmark, trace):
    trace.write_bytes(eventlog(*[(100, COUNTER, 1, number) for number in range(18)]))
    rows = tickmark.json("sql", trace, "SELECT name, description FROM counters")
    units = {row["name"]: row["description"].split()[0] for row in rows}
    assert len(units) == 18 and units["minor/promoted"] == units["major/work/mark"] == "Words"
