"""dump --follow gives what dump gives afterwards, while the program runs."""

import gzip
import json
import os
import signal
import struct
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import pytest
from conftest import ROOT, TIMEOUT
from scenarios import SETTINGS, runs, under
from watching import obedient_fixture, spawn_fixture, terminal_fixture, until  # noqa: F401


class Follower:
    def __init__(self, spawn, tickmark, trace, *filters):
        self.out, self.errors = trace.with_name("out"), trace.with_name("errors")
        with self.out.open("w") as out, self.errors.open("w") as errors:
            command = [tickmark.path, "dump", "--follow", "--json", trace, *filters]
            self.process = spawn(*command, stdout=out, stderr=errors)

    def records(self):
        return json.loads("[" + ",".join(self.out.read_text().split("\n")[:-1]) + "]")

    def await_step(self, number):
        until(lambda: f'"number":{number},' in self.out.read_text(), self.errors.read_text)

    def await_waiting(self):
        until(lambda: "waiting for" in self.errors.read_text())

    def finish(self):
        assert self.process.wait(TIMEOUT) == 0, self.errors.read_text()
        return self.records(), self.errors.read_text()

    def bytes_read(self):
        return int(Path(f"/proc/{self.process.pid}/io").read_text().split()[1])


@pytest.fixture
def follow(spawn, tickmark, trace):
    return lambda *filters: Follower(spawn, tickmark, trace, *filters)


def by_thread(records):
    threads = defaultdict(list)
    for record in records:
        threads[record["thread"]].append(record)
    return threads


def assert_same(followed, afterwards):
    """The clock is known better afterwards, so times may differ a little."""
    followed, afterwards = by_thread(followed), by_thread(afterwards)
    assert followed.keys() == afterwards.keys()
    for thread, records in afterwards.items():
        times = [record.pop("time_ns") for record in followed[thread]]
        true_times = [record.pop("time_ns") for record in records]
        assert followed[thread] == records
        assert times == sorted(times)
        assert all(abs(time - true) < 100_000 + true / 100 for time, true in zip(times, true_times))


@pytest.mark.parametrize(
    "mode, ending",
    [("default", []), ("default", ["killed"]), ("no_writer", []), ("private", []), ("flight", [])],
)
def test_a_busy_threaded_program(build, spawn, tickmark, trace, follow, mode, ending):
    follower = follow()
    follower.await_waiting()
    settings = SETTINGS[mode] | {"TICKMARK_OUTPUT": trace, "TICKMARK_FLIGHT_SIZE": "4M"}
    program = spawn(build("watched"), "busy", 25, *ending, settings=settings)
    until(trace.exists) if mode == "private" else follower.await_step(0)
    program.communicate("\n")
    assert program.returncode == (-signal.SIGKILL if ending else 0)

    records, errors = follower.finish()
    expected = {0: [range(2)]} | {source: [range(25 * 700)] for source in (1, 2, 3)}
    assert runs(records) == expected | {source: [range(3)] for source in range(10, 30)}
    assert_same(records, tickmark.dump(trace))
    assert errors.count("warning") == errors.count("never closed") == len(ending)


@under("default", "no_writer", "flight")
def test_an_idle_programs_last_record_comes_at_once(obedient, follow, settings):
    program, follower = obedient(**settings), follow()
    for number in range(3):
        program.do("steps 1")
        follower.await_step(number)
    program.end()
    records, errors = follower.finish()
    assert (runs(records), errors) == ({0: [range(3)]}, "")


def test_records_of_all_threads_come_in_time_order(build, spawn, trace, follow):
    program = spawn(build("watched"), "busy", 25, settings={"TICKMARK_OUTPUT": trace})
    follower = follow("--name", "minor,roots")
    until(trace.exists)
    program.communicate("\n")
    times = [record["time_ns"] for record in follower.finish()[0]]
    assert len(times) == 3 * 25 * 4
    # On a loaded machine, a thread can lose its processor in the middle of an emit.
    assert sum(later < earlier for earlier, later in zip(times, times[1:])) <= 2


def test_a_refresh_reads_only_what_is_new(obedient, follow, trace):
    program = obedient()
    program.do("steps 1500000")
    follower = follow("--name", "minor")
    program.do("collect 0")
    until(lambda: len(follower.records()) == 2)
    program.do("collect 0")
    until(lambda: len(follower.records()) == 4)
    before = follower.bytes_read()
    program.do("collect 0")
    until(lambda: len(follower.records()) == 6)
    assert follower.bytes_read() - before < trace.stat().st_size / 10


def test_what_flight_mode_overwrote_is_a_gap(obedient, follow):
    program = obedient(TICKMARK_MODE="flight", TICKMARK_FLIGHT_SIZE="64K")
    follower = follow()
    program.do("steps 5")
    follower.await_step(4)
    follower.process.send_signal(signal.SIGSTOP)
    program.do("steps 20000")
    follower.process.send_signal(signal.SIGCONT)
    follower.await_step(20004)
    until(lambda: "overwrote some records" in follower.errors.read_text())
    program.end()
    records, _ = follower.finish()
    first, *_, last = runs(records)[0]
    assert (first.start, last.stop) == (0, 20005) and 5 <= first.stop < last.start
    assert [record["name"] for record in records].count("gap") == len(runs(records)[0]) - 1


def test_a_chunk_that_is_written_late_into_its_hole(obedient, follow, tickmark, trace):
    """The test plays a thread that has reserved its place, and is slow to write."""
    program = obedient(TICKMARK_BUFFERS="private", TICKMARK_WRITER=0)
    program.do("steps 12000")
    content = trace.read_bytes()
    first = content.index(b"TMK\x8b\x02\0\0\0")
    start = content.index(b"TMK\x8b\x02\0\0\0", first + 8)
    end = start + 24 + struct.unpack_from("<I", content, start + 8)[0]
    with trace.open("r+b", buffering=0) as file:
        os.pwrite(file.fileno(), bytes(end - start - 64), start + 64)
        follower = follow()
        follower.await_step(0)
        assert len(follower.records()) < 1000
        os.pwrite(file.fileno(), content[start:end], start)
    follower.await_step(5000)
    program.end()
    records, errors = follower.finish()
    assert (runs(records), errors) == ({0: [range(12000)]}, "")


def test_dump_follows_in_a_terminal_until_ctrl_c(terminal, tickmark, obedient):
    program = obedient()
    terminal.run(tickmark.path, "dump", "--follow", "trace.tmk")
    for number in range(2):
        program.do("steps 1")
        terminal.wait(f"step source=0 number={number} ")
    terminal.press("C-c")
    terminal.assert_restored(130)
    program.do("steps 1")


def test_exec_ends_the_trace(obedient, follow):
    program, follower = obedient(TICKMARK_MODE="flight"), follow()
    program.do("steps 2")
    follower.await_step(1)
    program.send("exec 0")
    records, errors = follower.finish()
    assert runs(records) == {0: [range(2)]} and "never closed" in errors
    assert program.process.poll() is None


def test_it_stays_with_a_file_that_is_replaced(obedient, follow, trace):
    program, follower = obedient(), follow()
    program.do("steps 1")
    follower.await_step(0)
    trace.unlink()
    obedient().do("steps 100")
    program.do("steps 1")
    program.end()
    records, errors = follower.finish()
    assert runs(records) == {0: [range(2)]} and "was replaced" in errors


@pytest.mark.parametrize("delay", [0, 0.04, 0.08, 0.12])
def test_a_file_that_is_cut_ends_it_with_a_warning(obedient, follow, trace, delay):
    """The cut may come at any point of a refresh."""
    program, follower = obedient(TICKMARK_WRITER=0), follow()
    program.do("steps 1")
    follower.await_step(0)
    time.sleep(delay)
    os.truncate(trace, 4096)
    records, errors = follower.finish()
    assert runs(records) == {0: [range(1)]} and "cut or overwritten" in errors


def test_it_ends_when_its_reader_does(obedient, spawn, tickmark, trace):
    obedient().do("steps 1")
    follower = spawn(tickmark.path, "dump", "--follow", trace, "--name", "step")
    assert "number=0" in follower.stdout.readline()
    follower.stdout.close()
    assert follower.wait(TIMEOUT) == -signal.SIGPIPE


def test_finished_compressed_and_foreign_files_are_dumped(obedient, tickmark, trace):
    program = obedient()
    program.do("steps 10", "collect 1")
    program.end()
    packed = trace.with_suffix(".gz")
    packed.write_bytes(gzip.compress(trace.read_bytes()))
    foreign = ROOT / "tests/fuzz/seeds/ghc_eventlog/collections"
    for path in trace, packed, foreign:
        result = tickmark("dump", "--follow", path)
        assert (result.returncode, result.stdout) == (0, tickmark.output("dump", path))
        assert result.stdout and ("as it stands" in result.stderr) == (path == foreign)


@pytest.mark.parametrize("command", [["dump", "--follow"], ["top"]])
def test_what_cannot_be_followed_is_refused(tickmark, trace, command):
    os.mkfifo(trace)
    text = trace.with_name("text")
    text.write_text("no trace\n")
    for path, cause in (trace, "regular file"), ("-", "regular file"), (text, "not a trace"):
        result = tickmark(*command, path, stdin=subprocess.DEVNULL)
        assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr
