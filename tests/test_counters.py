"""`tickmark counters`. Each round of programs/counter_views.c observes the values 0 to 9."""

import re

import pytest
from scenarios import whole_report

ROUNDS = 2 * 2 + 1


@pytest.fixture
def counted(build, record):
    return record(build("counter_views"), "counting", 2)


@pytest.fixture
def counters(tickmark):
    return lambda *arguments: tickmark.json("counters", *arguments)


def by_name(rows):
    return {row["name"]: row for row in rows}


def bins(row):
    return [(each["from"], each.get("to"), each["count"] / ROUNDS) for each in row["bins"]]


def test_shares_and_averages(counted, counters):
    document = counters(counted)
    rows = by_name(document["counters"])
    assert document["groups"]["entries"] == 40 * ROUNDS
    assert [rows[name]["share"] for name in ("direct", "indirect", "idle")] == [0.75, 0.25, 0]
    assert rows["alone"] == dict(name="alone", description="In no group", sum=10 * ROUNDS)
    checks = rows["checks"]
    assert (checks["count"], checks["sum"], checks["average"]) == (10 * ROUNDS, 45 * ROUNDS, 4.5)


def test_histograms(counted, counters):
    rows = by_name(counters(counted)["counters"])
    assert bins(rows["arity"]) == [(0, 1, 2), (2, 3, 2), (4, 5, 2), (6, None, 4)]
    assert bins(rows["lengths"]) == [(0, 0, 1), (1, 1, 1), (2, 3, 2), (4, 7, 4), (8, 15, 2)]
    assert bins(rows["wide"]) == [(1, 1, 10)]


def test_classes(counted, counters):
    rows = by_name(counters(counted)["classes"])
    keys = "count", "admin_words", "goods_words", "slop_words"
    assert [rows["array"][key] / ROUNDS for key in keys] == [1, 2, 97, 1]
    assert [rows["thunk"][key] / ROUNDS for key in keys] == [10, 10, 20, 0]
    assert (bins(rows["array"]), bins(rows["thunk"])) == ([(65, 128, 1)], [(3, 3, 10)])


def test_code_objects(counted, counters):
    assert counters(counted)["code_objects"] == [
        dict(function="often", location="a.x:1", entries=10 * ROUNDS, allocated_bytes=0),
        dict(function="once", location="a.x:5", entries=ROUNDS, allocated_bytes=800 * ROUNDS),
    ]


def test_the_report_has_the_promised_keys(counted, tickmark):
    report = whole_report(tickmark, counted)
    assert report["counters"]["direct"] == dict(sum=30 * ROUNDS)
    assert report["counters"]["checks"] == dict(sum=45 * ROUNDS, count=10 * ROUNDS)
    assert report["histograms"]["arity"] == [ROUNDS * count for count in (2, 2, 2, 4)]
    assert report["calls"] == dict(often=10 * ROUNDS, once=ROUNDS)
    assert "alloc_buckets" not in report


def test_over_time(counted, counters):
    series = by_name(counters(counted, "--over-time", "--name", "entries,array")["over_time"])
    sums = {name: [point["sum"] for point in each["points"]] for name, each in series.items()}
    assert sums == dict(direct=[60, 120, 150], indirect=[20, 40, 50], array=[200, 400, 500])


def test_a_long_series_is_thinned_evenly(build, record, tickmark):
    trace = record(build("counter_views"), "counting", 99)
    text = tickmark.output("counters", trace, "--over-time", "--name", "alone")
    sums = [int(found.replace(",", "")) for found in re.findall(r"\d s +([\d,]+)", text)]
    assert "alone: 13 of 100 samples" in text
    assert sums == [20 * rounds for rounds in range(8, 99, 8)] + [20 * 99 + 10]


def test_text(counted, tickmark):
    text = tickmark.output("counters", counted)
    assert max(map(len, text.splitlines())) <= 80
    for line in [
        "direct 150 75.0%",
        "checks 50 100.0% 225 4.50",
        "6 or more 20 40.0%",
        "array 5 10 485 5 100.00",
        "share of words 9.2% 90.0% 0.8%",
        "50 90.9% 0 B 0.0% often a.x:1",
        "1 counter stayed at 0",
    ]:
        assert line in re.sub(" +", " ", text)
    assert "idle" not in text and "idle" in tickmark.output("counters", counted, "--all")


def test_counters_that_were_off_are_not_shown_as_whole(build, record, counters):
    document = counters(record(build("counter_views"), "counting", 2, "off"))
    assert "kind counter was off" in document["warnings"][0]
    assert "idle" not in by_name(document["counters"])


def test_a_misspelt_name_gets_a_warning(counted, tickmark):
    assert "called 'entires'" in tickmark("counters", counted, "--name", "entires").stderr
