"""Handlers that emit, that stop threads, and that never return."""

import pytest
from scenarios import run, runs, steps, told, under, whole_report


@under("default", "no_writer", "monotonic")
def test_a_handler_emits_at_10_khz(build, tickmark, trace, settings):
    figures = told(run(build("signals"), "alarmed", TICKMARK_OUTPUT=trace, **settings))
    emitted, alarms = figures["emitted"], figures["alarms"]
    report = whole_report(tickmark, trace)
    assert report["event_counts"] == {"step": emitted + alarms, "note": alarms}
    assert report["counters"]["ticks"]["sum"] == emitted + alarms
    assert runs(tickmark.dump(trace)) == {0: [range(emitted)], 1: [range(alarms)]}


@pytest.mark.unsanitized("sanitizers put off a signal until the emit is over")
@under("default", "no_writer")
def test_a_longjmp_out_of_an_emit_does_not_silence_the_thread(build, record, tickmark, settings):
    trace = record(build("signals"), "jumping", **settings)
    assert [each["fields"]["value"] for each in tickmark.dump(trace, "--name", "landed")] == [
        *range(1000)
    ]
    assert tickmark.report(trace)["complete"]


@pytest.mark.unsanitized("sanitizers put off signals, so a thread may never stop")
@under("default", "no_writer", "private")
def test_a_collector_emits_while_the_world_is_stopped(build, tickmark, trace, settings):
    figures = told(run(build("signals"), "stopping_the_world", TICKMARK_OUTPUT=trace, **settings))
    report = whole_report(tickmark, trace)
    assert report["event_counts"] == {"step": sum(figures.values()), "swept": 1_000_000}
    assert report["collections"] == 20


@under("default", "no_writer")
def test_a_handler_may_use_every_call_that_it_interrupts(build, tickmark, trace, settings):
    figures = told(run(build("signals"), "reentering", TICKMARK_OUTPUT=trace, **settings))
    report = whole_report(tickmark, trace)
    assert report["collections"] == figures["rounds"] + figures["alarms"]
    read = steps(tickmark.dump(trace, "--name", "step"))
    assert read == {0: [*range(figures["rounds"])], 1: [*range(figures["alarms"])]}


def test_the_writer_takes_none_of_the_hosts_signals(build, record, tickmark):
    assert whole_report(tickmark, record(build("signals"), "waiting"))["events"] == 50000
