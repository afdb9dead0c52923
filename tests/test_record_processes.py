"""Sudden death, fork and exec."""

import mmap
import random
import re
import shutil
import signal
import struct
import subprocess
import time

import pytest
from conftest import TIMEOUT, environment
from scenarios import fields, later_traces, run, runs, told, under, unemulated, whole_report

forks_with_threads = pytest.mark.unsanitized("sanitizers forbid threads in a forked child")
needs_wiping = unemulated("it ignores MADV_WIPEONFORK, by which a child without handlers is known")


def kill_at_random(program, trace, signal_number, settings):
    """Gives the number of emits that had returned in each of two threads."""
    board = trace.with_name("returned")
    board.write_bytes(bytes(16))
    command = [program, "until_killed", board]
    with board.open("r+b") as file, mmap.mmap(file.fileno(), 16) as shared:
        goal, deadline = random.randrange(1, 60000), time.monotonic() + TIMEOUT
        host = subprocess.Popen(command, env=environment(TICKMARK_OUTPUT=trace, **settings))
        while sum(struct.unpack("2Q", shared)) < goal and time.monotonic() < deadline:
            if host.poll() is not None:
                break
        host.send_signal(signal_number)
        assert host.wait(TIMEOUT) == -signal_number
        return struct.unpack("2Q", shared)


@under("default", "no_writer", "monotonic")
@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGSEGV], ids=["kill", "crash"])
def test_every_emit_that_returned_is_read_once(build, tickmark, trace, signal_number, settings):
    returned = kill_at_random(build("processes"), trace, signal_number, settings)
    read = runs(tickmark.dump(trace))
    for source, count in enumerate(returned):
        assert read.get(source, [range(0)]) in ([range(count)], [range(count + 1)])
    report = tickmark.report(trace)
    assert (report["complete"], report["lost_events"]) == (False, 0)


@under("flight")
def test_flight_mode_keeps_the_newest_events_after_kill_9(build, tickmark, trace, settings):
    returned = kill_at_random(build("processes"), trace, signal.SIGKILL, settings)
    read = runs(tickmark.dump(trace))
    for source, count in enumerate(returned):
        [newest] = read.get(source, [range(0)])
        assert newest.stop in (count, count + 1)
        assert len(newest) >= min(count, 5000)


@forks_with_threads
@under("default", "no_writer", "private")
@pytest.mark.parametrize("call", ["fork", pytest.param("_Fork", marks=needs_wiping)])
def test_a_child_has_a_file_of_its_own(build, tickmark, trace, call, settings):
    figures = told(run(build("processes"), "forking", call, TICKMARK_OUTPUT=trace, **settings))
    assert runs(tickmark.dump(trace)) == {0: [range(20100)]}
    assert whole_report(tickmark, trace)["counters"]["ticks"]["sum"] == 100
    [child] = later_traces(trace)
    assert re.fullmatch(rf"trace\.tmk\.{figures['child']}\.\d+", child.name)
    records = tickmark.dump(child)
    assert runs(records) == {1: [range(20000)]}
    assert fields(records, "named") == [{"text": "from the parent"}]
    assert whole_report(tickmark, child)["counters"]["ticks"]["sum"] == 7
    assert tickmark.report(child)["warnings"] == ["A caveat for both."]


@forks_with_threads
def test_a_child_puts_its_own_id_in_the_path(build, tickmark, tmp_path):
    figures = told(run(build("processes"), "forking", "fork", TICKMARK_OUTPUT=tmp_path / "%p"))
    assert runs(tickmark.dump(tmp_path / str(figures["child"]))) == {1: [range(20000)]}
    assert len(list(tmp_path.iterdir())) == 2


def test_a_child_that_records_nothing_leaves_no_file(build, record, tickmark):
    trace = record(build("processes"), "forking_to_exec", shutil.which("true"))
    assert runs(tickmark.dump(trace)) == {0: [range(200)]}
    assert later_traces(trace) == []


@pytest.mark.parametrize("scenario", ["forking_to_exec", "replacing_itself"])
def test_a_program_that_is_executed_spares_the_first_trace(build, record, tickmark, scenario):
    program = build("processes")
    trace = record(program, scenario, program, "after_exec")
    assert runs(tickmark.dump(trace)) == {0: [range(200)]}
    assert [runs(tickmark.dump(later)) for later in later_traces(trace)] == [{1: [range(50)]}]


def test_an_executed_program_inherits_no_descriptor(build, trace):
    command = [shutil.which("ls"), "-l", "/proc/self/fd"]
    listing = run(build("processes"), "forking_to_exec", *command, TICKMARK_OUTPUT=trace).stdout
    assert "pipe" in listing and trace.name not in listing


@forks_with_threads
@under("default", "no_writer")
def test_fork_while_another_thread_is_inside_the_library(build, tickmark, trace, settings):
    figures = told(run(build("processes"), "forking_under_load", TICKMARK_OUTPUT=trace, **settings))
    assert runs(tickmark.dump(trace)) == {0: [range(figures["emitted"])]}
    children = sorted([*runs(tickmark.dump(later)).items()] for later in later_traces(trace))
    assert children == [[(source, [range(10)])] for source in range(1, 11)]
