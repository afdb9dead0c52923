"""Runs programs/endurance.c for a long time, or until a kill, and checks what it recorded."""

import mmap
import random
import signal
import struct
import subprocess
import time

from conftest import SANITIZE, TIMEOUT, environment
from scenarios import SETTINGS, told, whole_report

BOARD = struct.Struct("7Q")
MUTATORS, HANDLERS = range(3), range(3, 6)
# The queue of full buffers may reach its limit only late in a run.
GROWTH_LIMIT = 6 << 20


def new_board(trace):
    board = trace.with_name("returned")
    board.write_bytes(bytes(BOARD.size))
    return board


def steps_read(program, tickmark, trace):
    """For each source, how many steps the trace holds, and the number after the last."""
    command = [tickmark.path, "dump", trace, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as dump:
        lines = subprocess.check_output([program, "checking"], stdin=dump.stdout).splitlines()
    assert dump.returncode == 0
    return [tuple(map(int, line.split())) for line in lines]


def soak(program, tickmark, trace, settings, seed, nap_microseconds, seconds=0, steps=0):
    """Gives the host's figures."""
    board = new_board(trace)
    result = subprocess.run(
        [program, "running", board, *map(str, (seed, nap_microseconds, seconds, steps))],
        env=environment(TICKMARK_OUTPUT=trace, **settings),
        capture_output=True,
        text=True,
        timeout=seconds + TIMEOUT,
    )
    assert (result.returncode, result.stderr) == (0, "")
    figures, returned = told(result), BOARD.unpack(board.read_bytes())
    assert steps_read(program, tickmark, trace) == [(count, count) for count in returned]
    report = whole_report(tickmark, trace)
    assert report.get("warnings", []) == []
    assert report["events"] == report["counters"]["ticks"]["sum"] == sum(returned)
    assert report["pauses"]["count"] == report["collections"] == figures["collections"]
    assert report["calls"]["work"] == report["allocations"] == figures["blocks"]
    # A sanitizer keeps memory for each thread that has ever run.
    if not SANITIZE:
        assert figures["late_resident"] - figures["early_resident"] < GROWTH_LIMIT
        assert figures["late_size"] - figures["early_size"] < 8 * GROWTH_LIMIT
    in_handlers = sum(returned[source] for source in HANDLERS)
    return figures | {"steps": sum(returned), "in_handlers": in_handlers}


def kill(program, trace, settings, seed):
    """Gives the steps that had returned. One kill in ten aims at the start of the recording."""
    chance, board = random.Random(seed), new_board(trace)
    goal = 0 if chance.random() < 0.1 else chance.randrange(1, 60000)
    command = [program, "running", board, str(seed), "1", str(TIMEOUT), "0"]
    with board.open("r+b") as file, mmap.mmap(file.fileno(), BOARD.size) as shared:
        host = subprocess.Popen(command, env=environment(TICKMARK_OUTPUT=trace, **settings))
        time.sleep(chance.random() / 1000)
        while sum(BOARD.unpack(shared)) < goal and host.poll() is None:
            time.sleep(0.0002)
        host.kill()
        assert host.wait(TIMEOUT) == -signal.SIGKILL
        return BOARD.unpack(shared)


def check_a_kill(program, tickmark, trace, seed):
    """Gives the number of steps that had returned."""
    mode = ["default", "no_writer", "monotonic", "flight"][seed % 4]
    trace.unlink(missing_ok=True)
    returned = kill(program, trace, SETTINGS[mode], seed)
    if not trace.exists():
        assert not any(returned), seed
        return 0
    for source, (count, end) in enumerate(steps_read(program, tickmark, trace)):
        # A mutator may overwrite all steps of its handler, or of a thread that had its ring before.
        if mode != "flight" or source in MUTATORS:
            assert end - returned[source] in (0, 1), seed
            assert count == end or (mode == "flight" and count > 5000), seed
    report = tickmark.report(trace)
    assert (report["complete"], report["lost_events"]) == (False, 0), seed
    ticks = report.get("counters", {}).get("ticks", {}).get("sum", 0)
    assert 0 <= ticks - sum(returned) <= len(returned), seed
    return sum(returned)
