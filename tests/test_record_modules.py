"""Sites in more than one file, library or copy of the recorder."""

import itertools
import os
import shutil

import pytest
from conftest import ROOT
from scenarios import fields, later_traces, runs, values, whole_report

PART = ROOT / "tests" / "programs" / "part.c"
SHARED_OBJECT = ("-shared", "-fPIC")
NEVER_STOPPING = (*SHARED_OBJECT, "-DNEVER_STOPS")


@pytest.mark.parametrize("form", ["source", "shared_object"])
def test_equal_declarations_merge_and_different_ones_stay_apart(build, record, tickmark, form):
    part = PART if form == "source" else build("part", *SHARED_OBJECT)
    trace = record(build("modules", "-Wl,--no-as-needed", part), "linked")
    records = tickmark.dump(trace)
    assert runs(records) == {0: [range(10)], 1: [range(10)]}
    assert values(records, "by_type") == [1, 0.5]
    assert fields(records, "by_field") == [{"left": 2}, {"right": 2}]
    assert values(records, "by_choice") == ["old", "black"]
    report = whole_report(tickmark, trace)
    assert (report["event_counts"]["step"], report["counters"]["ticks"]["sum"]) == (20, 2)


def test_declarations_outlive_dlclose(build, record, tickmark):
    trace = record(build("modules"), "loading", build("part", *SHARED_OBJECT))
    records = tickmark.dump(trace)
    assert runs(records) == {source: [range(10)] for source in range(4)}
    assert values(records, "by_choice") == ["old", "black", "black", "black"]
    counters = whole_report(tickmark, trace)["counters"]
    assert (counters["ticks"]["sum"], counters["part_runs"]["sum"]) == (4, 3)


def test_a_static_copy_beside_the_shared_one_has_its_own_file(build, record, tickmark):
    part = build("part", *SHARED_OBJECT)
    trace = record(build("modules", "-Wl,--no-as-needed", part, link="static"), "linked")
    assert runs(tickmark.dump(trace)) == {0: [range(10)]}
    [second] = later_traces(trace)
    assert runs(tickmark.dump(second)) == {1: [range(10)]}
    for each in (trace, second):
        assert whole_report(tickmark, each)["counters"]["ticks"]["sum"] == 1


@pytest.mark.parametrize("link", ["shared", "static"])
def test_a_host_outlives_the_plug_in_that_brought_the_library(build, record, tickmark, link):
    host = build("modules", "-DTMK_LEVEL=0", link=None)
    trace = record(host, "outliving", build("part", *SHARED_OBJECT, link=link))
    assert runs(tickmark.dump(trace)) == {1: [range(10)]}
    assert whole_report(tickmark, trace)["counters"]["part_runs"]["sum"] == 1


def sources_by_trace(tickmark, trace):
    """The sources in each trace of a run, where every source has made ten steps and a tick."""
    result = []
    for each in [trace, *later_traces(trace)]:
        read = runs(tickmark.dump(each))
        assert all(steps == [range(10)] for steps in read.values())
        assert whole_report(tickmark, each)["counters"]["part_runs"]["sum"] == len(read)
        result.append(sorted(read))
    return result


@pytest.mark.parametrize("scope", ["local", "global"])
@pytest.mark.parametrize("links", itertools.product(["shared", "static"], repeat=2), ids="-".join)
def test_two_libraries_share_a_trace_only_if_they_share_the_recorder(
    build, record, tickmark, tmp_path, links, scope
):
    libraries = [
        shutil.copy(build("part", *NEVER_STOPPING, link=link), tmp_path / f"library{index}.so")
        for index, link in enumerate(links)
    ]
    trace = record(build("modules", "-DTMK_LEVEL=0", link=None), "two_libraries", scope, *libraries)
    expected = [[1], [2, 3]] if "static" in links else [[1, 2, 3]]
    assert sources_by_trace(tickmark, trace) == expected


@pytest.mark.parametrize("link", ["shared", "static"])
def test_unloading_closes_the_trace_and_reloading_spares_it(build, record, tickmark, link):
    host = build("modules", "-DTMK_LEVEL=0", link=None)
    trace = record(host, "reloading", build("part", *NEVER_STOPPING, link=link))
    # musl never unloads.
    expected = [[1, 2, 3]] if "musl" in os.environ.get("CC", "") else [[1], [2], [3]]
    assert sources_by_trace(tickmark, trace) == expected
