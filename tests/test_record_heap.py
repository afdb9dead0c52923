"""Snapshots, survivors and the side table."""

import signal

import pytest
from scenarios import fields, run, told, under, whole_report
from tree_model import Model, heap, paths, play, total

CALLS = dict(call=30, leave=30)
BLOCKS = CALLS | dict(enter_block=300, free_block=150, move_block=60, sweep=0.5, census=0.4)
endings = pytest.mark.parametrize("ending", ["flush", "kill"])


@pytest.fixture
def script(build):
    return build("tree_script")


def play_to(ending, script, trace, model, **settings):
    model.say(ending)
    play(script, trace, model, status=-signal.SIGKILL if ending == "kill" else 0, **settings)


def live_at(tickmark, trace, moment):
    return paths(tickmark, trace, "live", "live_bytes", "--at", moment)


def check_snapshots_and_survivors(tickmark, trace, model):
    page = heap(tickmark, trace)
    assert "misuse" not in page
    assert len(page["snapshots"]) == len(model.snapshots) > 1
    for number, snapshot in enumerate(model.snapshots, 1):
        assert live_at(tickmark, trace, number) == snapshot
    assert paths(tickmark, trace, "survived", "survived_bytes") == +model.survived


@endings
@under("default", "flight")
def test_snapshots_and_survivors_against_brute_force(script, tickmark, trace, ending, settings):
    moves = CALLS | dict(allocate=30, collect=1, snapshot_in_parts=0.2, change_thread=1)
    model = Model(seed=4).wander(3000, **moves)
    play_to(ending, script, trace, model, **settings)
    check_snapshots_and_survivors(tickmark, trace, model)
    assert paths(tickmark, trace, "survived", "promoted_bytes") == +model.promoted


def test_threads_walk_the_heap_at_once(build, record, tickmark):
    trace = record(build("tree_threads"), "walking")
    each = sum(range(1000))
    report = whole_report(tickmark, trace)
    assert [(one["live_bytes"], one["live_blocks"]) for one in report["snapshots"]] == [
        (4 * each, 4000)
    ] * 3
    assert live_at(tickmark, trace, 3) == {(line,): each for line in range(1, 5)}
    promoted = paths(tickmark, trace, "survived", "promoted_bytes")
    assert promoted == {(line,): 3 * sum(range(1, 1000, 2)) for line in range(1, 5)}


@pytest.mark.parametrize(
    "when, commands",
    [
        ("never", "due 0; request; due 1; due 1; begin; end; due 0; request; census; due 0"),
        ("always", "due 1; begin; end; due 1; pause; due 0; resume; census"),
        ("1000s", "due 0; request; due 1; begin; end; due 0; census"),
        ("5ms", "sleep 6; due 1; begin; end; sleep 6; due 1; census"),
        ("auto", "due 1; begin; end; sleep 200; due 1; census"),
    ],
    ids=lambda text: text.split()[0],
)
def test_when_a_snapshot_is_due(script, tickmark, trace, when, commands):
    play(script, trace, commands, TICKMARK_SNAPSHOTS=when)
    assert len(whole_report(tickmark, trace)["snapshots"]) == 2


def test_a_snapshot_that_a_pause_interrupts_is_lost_whole(script, tickmark, trace):
    play(script, trace, "allocate 1 1 0 8; begin; add 1; pause; add 1; resume; end")
    report = tickmark.report(trace)
    assert report["lost_events"] == 1 and not report.get("snapshots")


@under("no_writer")
def test_snapshots_that_a_full_disk_takes_are_counted(script, tickmark, trace, settings):
    snapshots = "begin; add 1; end;" * 5000
    commands = f"allocate 1 1 0 8; {snapshots} limit 1; {snapshots} limit 0; flush"
    play(script, trace, commands, **settings)
    lost = tickmark.report(trace)["lost_events"]
    assert lost > 0 and 10000 - lost - len(fields(tickmark.dump(trace), "snapshot")) in (0, 1)


@pytest.mark.parametrize("ending, writer", [("flush", 1), ("flush", 0), ("kill", 0)])
def test_the_side_table_against_brute_force(script, tickmark, trace, ending, writer):
    """Without a writer thread, the table takes its way without atomic operations."""
    model = Model(seed=f"{ending}{writer}").wander(6000, **BLOCKS)
    model.wander(2500, **BLOCKS | dict(free_block=600)).census()
    play_to(ending, script, trace, model, TICKMARK_WRITER=writer)
    check_snapshots_and_survivors(tickmark, trace, model)
    assert live_at(tickmark, trace, "end") == total(model.table.values())
    assert live_at(tickmark, trace, "peak") == model.peak
    assert tickmark.report(trace)["peak_bytes"] == model.peak_bytes
    assert paths(tickmark, trace, "short-lived", "short_lived_blocks") == model.short_lived


def test_with_threads_the_peak_is_close(script, tickmark, trace):
    model = Model(seed=5)
    model.SIZES = [1000, 3000]
    model.wander(3000, **BLOCKS, change_thread=5)
    model.wander(1500, **BLOCKS | dict(free_block=600), change_thread=5)
    play(script, trace, model)
    assert live_at(tickmark, trace, "end") == total(model.table.values())
    threads = 8  # counting those that have gone, but whose place is not yet taken
    missed = model.peak_bytes - tickmark.report(trace)["peak_bytes"]
    assert 0 <= missed <= threads * (64 << 10) < model.peak_bytes / 2


def test_threads_free_each_others_blocks(build, tickmark, trace):
    left = told(run(build("tree_threads"), "trading", TICKMARK_OUTPUT=trace))
    expected = {(int(line),): 48 * blocks for line, blocks in left.items() if blocks}
    assert live_at(tickmark, trace, "end") == live_at(tickmark, trace, 1) == expected
    report = whole_report(tickmark, trace)
    assert report["allocations"] == 4 * 40000 and "misuse" not in report


def test_blocks_leave_the_table_while_recording_is_paused(script, tickmark, trace):
    commands = "allocate 1 1 0 8; enter 1 16; enter 1 32; enter 1 48; pause; free 16; move 32 64;"
    play(script, trace, commands + "enter 1 80; resume; free 64; free 80")
    assert live_at(tickmark, trace, "end") == {(1,): 8}
    assert "misuse" not in heap(tickmark, trace)


def test_a_lock_that_is_never_let_go_is_given_up(build, record, tickmark):
    page = heap(tickmark, record(build("tree_threads"), "stuck"))
    assert (page["misuse"], page["end"]["live_bytes"]) == ({"block_given_up": 2}, 24)


@pytest.mark.unsanitized("sanitizers add memory of their own")
@pytest.mark.parametrize("size", [16, 56, 440, 16384])
@pytest.mark.parametrize("step", [1, 100003], ids=["in_order", "scattered"])
def test_a_live_block_takes_at_most_32_bytes(build, tickmark, trace, size, step):
    """Regions of 56 and 440 bytes have just outgrown a table."""
    result = run(build("tree_threads"), "filling", 150000, size, step, TICKMARK_OUTPUT=trace)
    assert told(result)["table_bytes"] <= 32 * 150000
    assert tickmark.report(trace)["peak_bytes"] == 150000 * size
