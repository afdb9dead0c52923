"""Kinds, pausing, levels, and when arguments are evaluated."""

import pytest
from scenarios import run, runs, told, values, whole_report

KINDS = {"seg", "segment", "phase", "collection", "gauge", "counter", "mark"}


def kinds_recorded(tickmark, trace):
    report = whole_report(tickmark, trace)
    events, counters = report.get("event_counts", {}), report.get("counters", {})
    signs = {
        "seg": events.get("seg_alloc"),
        "segment": events.get("segment_free"),
        "phase": report.get("phases", {}).get("minor"),
        "collection": report.get("collections"),
        "gauge": counters.get("heap_size"),
        "counter": counters.get("ticks", {}).get("sum"),
        "mark": "a mark" in tickmark.output("dump", trace),
    }
    return {kind for kind, sign in signs.items() if sign}


@pytest.mark.parametrize(
    "choice, expected",
    [
        ("", KINDS),
        ("all", KINDS),
        ("seg", {"seg"}),
        ("segment,gauge,mark", {"segment", "gauge", "mark"}),
        ("phase, counter", {"phase", "counter"}),
        ("all,-seg,-collection", KINDS - {"seg", "collection"}),
        ("all,-phase,-gauge,-counter,-mark", {"seg", "segment", "collection"}),
        ("unheard_of", set()),
    ],
)
def test_the_environment_chooses_kinds(build, record, tickmark, choice, expected):
    trace = record(build("switches"), "one_of_each", TICKMARK_KINDS=choice)
    assert kinds_recorded(tickmark, trace) == expected


def test_kinds_switch_at_run_time_and_the_program_overrides_the_environment(
    build, record, tickmark
):
    trace = record(build("switches"), "at_run_time", TICKMARK_KINDS="seg")
    assert values(tickmark.dump(trace), "seg_alloc") == [1, 3]


@pytest.mark.parametrize("paused, expected", [(0, [0, 3]), (1, [3])])
def test_a_pause_stops_everything_and_keeps_the_kinds(build, record, tickmark, paused, expected):
    trace = record(build("switches"), "pausing", TICKMARK_PAUSED=paused)
    records = tickmark.dump(trace)
    assert values(records, "seg_alloc") == expected
    assert values(records, "segment_free") == []
    assert whole_report(tickmark, trace)["counters"]["ticks"]["sum"] == 1


@pytest.mark.parametrize("flags, sites", [((), 5), (("-DTMK_LEVEL=2",), 6)], ids=["1", "2"])
def test_arguments_are_evaluated_once_and_only_while_on(build, tickmark, trace, flags, sites):
    figures = told(run(build("switches", *flags), "evaluation", TICKMARK_OUTPUT=trace))
    assert figures == dict(before=0, first=sites, again=sites, paused=0, cleared=0, after=0)
    assert values(tickmark.dump(trace), "seg_alloc") == [1, 2, 3][: sites - 3] * 2


def test_threads_that_switch_kinds_do_not_undo_each_other(build, record, tickmark):
    trace = record(build("switches"), "from_two_threads")
    assert runs(tickmark.dump(trace)) == {0: [range(20000)]}
