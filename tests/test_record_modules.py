"""Sites in more than one file, library or copy of the recorder."""

import pytest
from conftest import ROOT
from scenarios import fields, later_traces, runs, values, whole_report

PART = ROOT / "tests" / "programs" / "part.c"
SHARED_OBJECT = ("-shared", "-fPIC")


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
