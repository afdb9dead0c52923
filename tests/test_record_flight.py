"""The flight recorder, in a file and in memory."""

import os
import re
import signal

import pytest
from scenarios import fields, run, runs, seal, unemulated, whole_report

FLIGHT = {"TICKMARK_MODE": "flight"}


def printed_steps(text):
    """The numbers of the steps that tmk_flight_print wrote. A torn step fails the test."""
    found = re.findall(r"step +source=(\d+) number=(\d+) seal=(\d+)", text)
    printed = [tuple(map(int, step)) for step in found]
    assert all(shown == seal(source, number) for source, number, shown in printed)
    return [number for _, number, _ in printed]


def test_the_file_keeps_its_size_and_the_newest_events(build, record, tickmark):
    sizes = []
    for count in (50_000, 1_000_000):
        trace = record(build("flight"), "chatter", count, **FLIGHT)
        [newest] = runs(tickmark.dump(trace))[0]
        assert newest.stop == count and 5000 < len(newest) < 50_000
        assert whole_report(tickmark, trace)["event_counts"] == {"step": len(newest), "note": 1}
        sizes.append(trace.stat().st_size)
    assert sizes[1] < 1.5 * sizes[0]


def test_the_ring_has_the_size_that_is_asked_for(build, record, tickmark):
    trace = record(build("flight"), "chatter", 300_000, TICKMARK_FLIGHT_SIZE=4 << 20, **FLIGHT)
    record_bytes = 5 * 8
    assert 2 << 20 < tickmark.report(trace)["events"] * record_bytes <= 4 << 20


def test_chatter_evicts_neither_names_nor_collections(build, record, tickmark):
    trace = record(build("flight"), "chatter", 200_000, **FLIGHT)
    assert fields(tickmark.dump(trace, "--thread", "mutator"), "note") == [
        {"copied": "copied late", "kept": "interned early", "place": "nursery", "change": -7}
    ]
    report = whole_report(tickmark, trace)
    assert (report["collections"], report["pauses"]["count"]) == (20, 20)


@pytest.mark.parametrize(
    "settings",
    [FLIGHT, FLIGHT | {"TICKMARK_OUTPUT": "trace"}, {"TICKMARK_OUTPUT": "trace"}],
    ids=["memory", "flight_file", "whole_file"],
)
def test_one_call_prints_the_newest_events(build, tmp_path, settings):
    text = run(build("flight"), "chatter", 50000, 6, options={"cwd": tmp_path}, **settings).stdout
    assert printed_steps(text) == [*range(49995, 50000)]
    assert re.search("note.*copied late.*interned early.*nursery.*-7", text.splitlines()[-1])
    assert os.listdir(tmp_path) == (["trace"] if "TICKMARK_OUTPUT" in settings else [])


def test_printing_without_a_recording_is_harmless(build):
    assert printed_steps(run(build("flight"), "chatter", 10, 10).stdout) == []


@pytest.mark.unsanitized("sanitizers need a larger signal stack")
@pytest.mark.parametrize(
    "arguments, status", [(["aborting"], signal.SIGABRT), (["faulting", 8], signal.SIGSEGV)]
)
def test_a_crash_handler_prints_all_threads_in_order(build, arguments, status):
    text = run(build("flight"), *arguments, status=status).stdout
    assert printed_steps(text) == [*range(99990, 100000)]


@unemulated("gdb cannot start the program")
@pytest.mark.unsanitized("LeakSanitizer refuses to run under a debugger")
@pytest.mark.parametrize("link", ["shared", "static"])
def test_gdb_prints_the_newest_events(build, link):
    commands = ["-ex", "run trapping", "-ex", "call (void)tmk_flight_print(1, 10)"]
    result = run("gdb", "-nx", "-batch", *commands, "-ex", "echo", build("flight", link=link))
    assert printed_steps(result.stdout) == [*range(99990, 100000)], result.stderr


@pytest.mark.unsanitized("printing races with the emitting thread by design, and checks afterwards")
def test_printing_beside_a_busy_thread_shows_no_torn_event(build):
    assert printed_steps(run(build("flight"), "printing_under_load", **FLIGHT).stdout)
