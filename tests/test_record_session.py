"""Starting, stopping and flushing, and where a trace goes."""

import errno
import os
import subprocess

import pytest
from conftest import TIMEOUT
from scenarios import later_traces, run, runs, told, under, whole_report

THREE_THREADS = {source: [range(20000)] for source in range(3)}


@under("default", "no_writer", "private", "monotonic")
def test_every_event_of_every_thread_is_read_once(build, tickmark, trace, settings):
    result = run(build("session"), "three_threads", TICKMARK_OUTPUT=trace, **settings)
    assert (list(told(result)), result.stderr) == (["pid"], "")
    assert runs(tickmark.dump(trace)) == THREE_THREADS
    assert whole_report(tickmark, trace)["event_counts"] == {"step": 60000}


def test_the_path_may_hold_the_process_id(build, tmp_path):
    figures = told(run(build("session"), "three_threads", TICKMARK_OUTPUT=tmp_path / "a-%p.tmk"))
    assert os.listdir(tmp_path) == [f"a-{figures['pid']}.tmk"]


@pytest.mark.parametrize("settings", [{}, {"TICKMARK_OUTPUT": ""}], ids=["unset", "empty"])
def test_without_an_output_nothing_happens(build, tmp_path, settings):
    result = run(build("session"), "nowhere", options={"cwd": tmp_path}, **settings)
    assert (result.stdout, result.stderr, os.listdir(tmp_path)) == ("", "", [])


@pytest.mark.parametrize("path, error", [("missing/trace", errno.ENOENT), (".", errno.EISDIR)])
def test_a_start_that_fails_leaves_the_next_free_to_work(build, tickmark, trace, path, error):
    result = run(build("session"), "refused", trace.parent / path, TICKMARK_OUTPUT=trace)
    assert told(result) == {"error": error}
    assert runs(tickmark.dump(trace)) == {0: [range(1)]}


def test_starts_nest_and_the_first_settings_win(build, record, tickmark, tmp_path):
    trace = record(build("session"), "nesting", tmp_path / "ignored.tmk")
    assert runs(tickmark.dump(trace)) == {0: [range(3)]}
    assert whole_report(tickmark, trace)["events"] == 3
    assert os.listdir(tmp_path) == [trace.name]


@under("default", "flight")
def test_a_second_session_starts_from_nothing(build, tickmark, tmp_path, settings):
    traces = [tmp_path / "first.tmk", tmp_path / "second.tmk"]
    run(build("session"), "restart", *traces, **settings)
    for extra, trace in enumerate(traces):
        assert runs(tickmark.dump(trace)) == {0: [range(10 + extra)], 1: [range(100 + extra)]}
        assert whole_report(tickmark, trace)["counters"]["ticks"]["sum"] == 110 + 2 * extra


def test_a_later_run_replaces_the_file_and_spares_who_has_it_open(build, record, tickmark):
    trace = record(build("session"), "three_threads")
    with trace.open("rb") as held:
        before = trace.read_bytes()
        record(build("session"), "exit_handler")
        assert held.read() == before
    assert whole_report(tickmark, trace)["events"] == 2
    assert later_traces(trace) == []


@under("default", "no_writer", "private")
def test_exit_while_a_thread_emits(build, tickmark, trace, settings):
    figures = told(run(build("session"), "exit_under_load", TICKMARK_OUTPUT=trace, **settings))
    [read] = runs(tickmark.dump(trace))[0]
    assert read.start == 0 and read.stop >= figures["returned"]
    assert tickmark.report(trace)["complete"]


@under("default", "no_writer")
def test_restarts_while_threads_emit(build, tickmark, tmp_path, settings):
    traces = [tmp_path / f"{index}.tmk" for index in range(8)]
    run(build("session"), "restarts_under_load", *traces, **settings)
    reached = {}
    for trace in traces:
        sources = runs(tickmark.dump(trace))
        assert sum(len(read) for [read] in sources.values()) >= 2000 - 3
        for source, [read] in sources.items():
            assert read.start >= reached.get(source, 0)
            reached[source] = read.stop


@under("default", "no_writer", "private")
def test_flushes_while_threads_emit(build, record, tickmark, settings):
    trace = record(build("session"), "flushes_under_load", **settings)
    assert runs(tickmark.dump(trace)) == THREE_THREADS


@under("default", "no_writer")
def test_a_flush_takes_in_idle_threads(build, tickmark, trace, settings):
    run(build("session"), "flush_and_vanish", trace, **settings)
    assert runs(tickmark.dump(trace)) == {0: [range(5)], 1: [range(7)]}
    assert not tickmark.report(trace)["complete"]


@under("default", "no_writer")
def test_a_callback_takes_the_place_of_the_file(build, tickmark, trace, settings):
    unused = trace.with_name("unused.tmk")
    run(build("session"), "callback", trace, TICKMARK_OUTPUT=unused, **settings)
    assert runs(tickmark.dump(trace)) == THREE_THREADS
    assert whole_report(tickmark, trace)["events"] == 60000
    assert not unused.exists()


def test_a_callback_that_fails_leaves_a_trace_that_owns_up(build, tickmark, trace):
    result = run(build("session"), "failing_callback", trace)
    assert len(result.stderr.splitlines()) == 1
    report = tickmark.report(trace)
    assert 0 < report["events"] < 200000
    assert not report["complete"] or report["events"] + report["lost_events"] == 200000


@under("default", "no_writer")
def test_a_named_pipe_carries_the_whole_trace(build, tickmark, trace, settings):
    pipe = trace.with_name("pipe")
    os.mkfifo(pipe)
    with trace.open("wb") as output:
        reader = subprocess.Popen(["cat", pipe], stdout=output)
    try:
        run(build("session"), "three_threads", TICKMARK_OUTPUT=pipe, **settings)
        reader.wait(TIMEOUT)
    finally:
        reader.kill()
    assert pipe.is_fifo()
    assert runs(tickmark.dump(trace)) == THREE_THREADS
    assert whole_report(tickmark, trace)["events"] == 60000


def test_the_hosts_exit_handlers_are_recorded(build, record, tickmark):
    trace = record(build("session"), "exit_handler")
    assert runs(tickmark.dump(trace)) == {0: [range(2)]}
