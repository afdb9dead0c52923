"""Counters, size buckets, collections and phases."""

import signal
from collections import Counter

import pytest
from scenarios import SETTINGS, run, runs, under, whole_report


def counters(tickmark, trace, *options):
    return tickmark.json("counters", trace, *options)


def counts(report):
    return {name: phase["count"] for name, phase in report["phases"].items()}


@under("default", "flight", "private")
def test_counters_add_up_over_threads_alive_and_gone(build, record, tickmark, settings):
    report = whole_report(tickmark, record(build("totals"), "counting", **settings))
    words = sum((size << 20) + source for size in range(5000) for source in range(13))
    assert report["counters"]["ticks"]["sum"] == 13 * 5000
    assert report["counters"]["words"]["sum"] == words
    assert sum(report["alloc_buckets"].values()) == 13 * 5000


@under("default", "flight")
def test_counters_survive_kill_9(build, tickmark, trace, settings):
    program = build("totals")
    run(program, "counting", "kill", status=-signal.SIGKILL, TICKMARK_OUTPUT=trace, **settings)
    report = tickmark.report(trace)
    assert report["counters"]["ticks"]["sum"] == 13 * 5000
    assert sum(report["alloc_buckets"].values()) == 13 * 5000
    assert (report["collections"], report["complete"]) == (3, False)


def test_sizes_fall_in_their_buckets(build, record, tickmark):
    buckets = [(0, 0), (1, 8), (9, 16), (121, 128), (129, 256), (257, 512), (2**63 + 1, 2**64 - 1)]
    sizes = [size for bucket in buckets for size in bucket]
    report = whole_report(tickmark, record(build("totals"), "allocating", *sizes))
    assert list(report["alloc_buckets"].values()) == [2] * len(buckets)
    assert list(report["alloc_buckets"])[1:] == [f"{low}-{high}" for low, high in buckets[1:]]


@under("default", "flight", "monotonic")
def test_the_collectors_vocabulary(build, record, tickmark, settings):
    report = whole_report(tickmark, record(build("totals"), "collecting", **settings))
    assert counts(report) == dict(background=1, major=3, stop_threads=3, marking=3, sweeping=3)
    assert (report["collections"], report["copied_bytes"]) == (3, 60)
    assert report["max_live_bytes"] == 3000
    assert "allocated_bytes" not in report
    total = {name: phase["total_ns"] for name, phase in report["phases"].items()}
    assert (report["pauses"]["count"], report["pauses"]["total_ns"]) == (3, total["major"])
    parts = total["stop_threads"] + total["marking"] + total["sweeping"]
    assert 0 < parts <= total["major"] <= total["background"]


@pytest.mark.parametrize("mistake", ["stray_end", "missing_end", "crossed", "never_ended", "deep"])
def test_unbalanced_phases_spoil_nothing_else(build, record, tickmark, mistake):
    """Around each mistake there are five pauses that are in order."""
    trace = record(build("totals"), "unbalanced", mistake)
    assert counts(whole_report(tickmark, trace))["minor"] == 10
    assert runs(tickmark.dump(trace)) == {0: [range(10)]}
    result = tickmark("report", trace)
    assert "phase" in (result.stdout + result.stderr).lower().partition("warning")[2]


@pytest.mark.parametrize(
    "ending, settings",
    [([], {}), ([], SETTINGS["private"]), (["kill"], {}), (["kill"], SETTINGS["flight"])],
    ids=["exit", "private", "kill", "flight"],
)
def test_totals_histograms_classes_and_code_objects(build, tickmark, trace, ending, settings):
    """Twelve threads, four at a time, each count the same values."""
    status = -signal.SIGKILL if ending else 0
    command = [build("tree_threads"), "counting", *ending]
    run(*command, status=status, TICKMARK_OUTPUT=trace, **settings)
    report, values = tickmark.report(trace), list(range(1000)) * 12
    sums = {name: counter["sum"] for name, counter in report["counters"].items()}
    assert sums == {
        "even": 3 * 6000,
        "odd": 6000,
        "lengths": sum(values),
        "linear": sum(values),
        "logarithmic": sum(value * value for value in values),
        "thunk": sum(2 + value + value % 2 for value in values),
    }
    assert report["counters"]["lengths"]["count"] == report["counters"]["thunk"]["count"] == 12000
    linear = Counter(min(value // 7, 10) for value in values)
    logarithmic = Counter((value * value).bit_length() for value in values)
    assert report["histograms"]["linear"] == [linear[index] for index in range(11)]
    assert report["histograms"]["logarithmic"] == [logarithmic[index] for index in range(65)]
    assert report["calls"] == {"compiled": 12000}

    page = counters(tickmark, trace, "--all")
    [thunk] = page["classes"]
    uses = [thunk[f"{use}_words"] for use in ("admin", "goods", "slop")]
    assert uses == [2 * 12000, sum(values), 6000]
    words = [2 + value + value % 2 for value in values]
    assert sum(each["count"] for each in thunk["bins"]) == 12000
    for each in thunk["bins"]:
        assert each["count"] == sum(each["from"] <= size <= each["to"] for size in words)
    rows = page["code_objects"]
    code = {row["location"]: (row["entries"], row["allocated_bytes"]) for row in rows}
    by_line = {f"program:{index + 1}": range(index, 1000, 700) for index in range(700)}
    assert code == {line: (12 * len(own), 12 * sum(own)) for line, own in by_line.items()}


@pytest.mark.unsanitized("half a million places take them too long")
def test_past_the_limits_of_places_and_code_objects_totals_stay_exact(build, record, tickmark):
    report = whole_report(tickmark, record(build("tree_threads"), "compiling", 530_000))
    assert sum(report["calls"].values()) == 530_000
    assert 125_000 < report["calls"]["compiled"] < 135_000
    assert (report["allocated_bytes"], report["counters"]["odd"]["sum"]) == (8, 1)
