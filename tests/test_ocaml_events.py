"""The runtime events of OCaml 5, from files built by hand."""

import struct

import pytest
from ocaml_files import BEGIN, END, GAUGE, LIFECYCLE, SIZES, rings
from ocaml_files import USER_BEGIN, USER_CUSTOM, USER_END, USER_INT, USER_UNIT

MAJOR, MINOR, LEADER, WAIT = 6, 11, 35, 42
ALLOCATED = 5
START = (5000, LIFECYCLE, 0, 321)
STOP = [(900_000, LIFECYCLE, 1), (900_001, BEGIN, LEADER)]


def collection(time, minor=MINOR, leader=LEADER):
    return [
        (time, BEGIN, leader),
        (time + 10, BEGIN, minor),
        (time + 20, GAUGE, ALLOCATED, 4096),
        (time + 30, END, minor),
        (time + 50, END, leader),
    ]


def figures(times):
    return times["count"], times["total_ns"]


@pytest.mark.parametrize("order", "<>")
def test_domains_are_merged_by_time(tickmark, trace, order):
    sizes = (8000, SIZES, 0, *[0] * 19, 3)
    main = [START, (5001, END, LEADER), *collection(6000), sizes, *STOP]
    trace.write_bytes(rings(main, [], collection(6005), order=order))
    report = tickmark.report(trace)
    assert report["complete"] and "warnings" not in report
    assert figures(report["pauses"]) == (2, 100)
    assert figures(report["phases"]["minor"]) == (2, 40)
    assert report["counters"]["minor_allocated"]["sum"] == 8192
    assert report["alloc_buckets"] == {"19": 3}
    steps = [(row["time_ns"], row["thread"]) for row in tickmark.dump(trace)]
    assert steps[2:6] == [(1000, 0), (1005, 2), (1010, 0), (1015, 2)]


@pytest.mark.parametrize("minor, leader", [(MINOR, LEADER), (10, 32)])
def test_a_collection_counts_once_for_all_its_domains(report, minor, leader):
    handler = leader - 1
    main = [START, *collection(6000, minor, leader), *collection(7000, minor, handler)]
    other = [*collection(6001, minor, handler), *collection(6999, minor, leader)]
    found = report(rings(main, other, collection(6002, minor, handler)))
    assert (found["collections"], found["pauses"]["count"]) == (2, 5)


def test_the_numbering_before_5_3_is_found(tickmark, trace):
    trace.write_bytes(rings([START, *collection(6000, minor=10, leader=32)]))
    assert set(tickmark.report(trace)["phases"]) == {"minor", "stw_leader"}
    trace.write_bytes(rings([START, (6000, BEGIN, 10), (6001, END, 10)]))
    report = tickmark.report(trace)
    assert set(report["phases"]) == {"major_mark"}
    assert "which OCaml" in " ".join(report["warnings"])


def test_waiting_is_no_pause_and_keeps_to_its_domain(tickmark, trace):
    main = [START, (5500, BEGIN, WAIT), *collection(6000), (7500, END, WAIT), *STOP]
    trace.write_bytes(rings(main, [(7000, END, WAIT)]))
    report = tickmark.report(trace)
    assert figures(report["pauses"]) == (1, 50)
    assert figures(report["phases"]["domain_condition_wait"]) == (1, 2000)


def test_the_programs_own_events(tickmark, trace):
    (payload,) = struct.unpack("<Q", b"hello??\2")
    own = [
        (6000, USER_BEGIN, 0),
        (6001, USER_INT, 1, -5),
        (6002, USER_UNIT, 2),
        (6003, USER_CUSTOM, 3, payload),
        (6009, USER_END, 0),
    ]
    trace.write_bytes(rings([START, *own, *STOP], names=[b"minor", b"depth", b"t\xffck", b"note"]))
    report = tickmark.report(trace)
    assert {name: figures(row) for name, row in report["phases"].items()} == {"user.minor": (1, 9)}
    sums = {name: row["sum"] for name, row in report["counters"].items()}
    assert sums == {"depth": -5, "t\ufffdck": 1, "note": 1}
    notes = [row["fields"] for row in tickmark.dump(trace) if row["name"] == "note"]
    assert notes == [{"data": "hello"}]


def test_a_wrapped_ring_says_what_it_overwrote(tickmark, trace):
    records = [(6000 + n, GAUGE, 17, n) for n in range(100)]
    trace.write_bytes(rings(records, size=64))
    report = tickmark.report(trace)
    # A turn of the ring is 21 records and a word of padding.
    assert report["counters"]["overwritten_words"]["sum"] == 4 * 64 + 16 * 3 - 61
    assert report["counters"]["major_heap_words"]["sum"] == sum(range(80, 100))
    assert not report["complete"] and "lost_events" not in report


def test_unknown_types_are_skipped_and_unknown_ids_numbered(tickmark, trace):
    odd = [(6000, 6, 0, 1, 2, 3), (6001, BEGIN, 500), (6003, END, 500), (6004, GAUGE, 600, 9)]
    trace.write_bytes(rings([START, *odd, *STOP]))
    report = tickmark.report(trace)
    assert figures(report["phases"]["phase_500"]) == (1, 2)
    assert report["counters"]["counter_600"]["sum"] == 9
    assert report["warnings"] == ["Records of an unknown type were skipped: 1."]


def test_a_cut_or_damaged_ring_gives_what_comes_before(tickmark, trace):
    whole = rings([START, *collection(6000), *collection(7000), *STOP])
    second = 64 + 80 + 8 * (3 + 11)
    for damaged, warning in [
        (whole[:second + 12], "cut short"),
        (whole[:second] + bytes(8) + whole[second + 8:], "damaged"),
        (whole[:second] + b"\xff" * 8 + whole[second + 8:], "damaged"),
    ]:
        trace.write_bytes(damaged)
        report = tickmark.report(trace)
        assert figures(report["pauses"]) == (1, 50)
        assert not report["complete"] and warning in report["warnings"][0]


def test_nesting_is_limited(tickmark, trace):
    trace.write_bytes(rings([START, *[(6000, BEGIN, MAJOR)] * 300, *STOP]))
    assert "256 deep" in tickmark.report(trace)["warnings"][0]


@pytest.mark.parametrize(
    "header, cause",
    [
        ((2, 1, 80, 64, 8, 64, 144, 0), "version 2"),
        ((1, 10**9, 80, 64, 8, 64, 64 + 80 * 10**9, 0), "the limit is 4096 rings"),
    ],
)
def test_refusals(tickmark, trace, header, cause):
    trace.write_bytes(struct.pack("<8Q", *header))
    result = tickmark("report", trace)
    assert result.returncode == 2 and cause in result.stderr


def test_long_names_stay_apart_in_text(tickmark, trace):
    levels = [(6000, GAUGE, counter, 10**9) for counter in (12, 15)]
    trace.write_bytes(rings([START, *levels, *STOP]))
    words = tickmark.output("report", trace).split()
    assert "major_heap_pool_live_words" in words and "major_heap_pool_live_blocks" in words


def test_a_second_file_joined_on_is_not_dropped_in_silence(report):
    one = rings([START, *collection(6000), *STOP])
    found = report(one + one)
    assert found["collections"] == 1 and not found["complete"]
    assert f"byte {len(one)} of {2 * len(one)}, and the rest was not read" in found["warnings"][0]


def test_every_counter_names_its_unit(tickmark, trace):
    trace.write_bytes(rings([(6000, GAUGE, number, 8) for number in range(26)]))
    rows = tickmark.json("sql", trace, "SELECT name, description FROM counters")
    units = {row["name"]: row["description"].split()[0] for row in rows}
    assert len(units) == 26 and units["minor_promoted"] == "Bytes"
    assert all(unit == "Words" for name, unit in units.items() if name.endswith("_words"))
