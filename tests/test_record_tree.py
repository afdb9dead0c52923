"""The call tree: calls, allocation sites, coroutines, limits and misuse."""

import os
import signal
import subprocess

import pytest
from conftest import TIMEOUT
from scenarios import later_traces, run, told, under, unemulated, whole_report
from tree_model import Model, heap, paths, play

CALLS = dict(call=30, tail_call=10, leave=28, set_handler=3, throw=2, allocate=20)
EVERYTHING = CALLS | dict(switch=4, change_thread=1)
KILLED = -signal.SIGKILL


@pytest.fixture
def script(build):
    return build("tree_script")


def check_the_tree(tickmark, trace, model):
    assert paths(tickmark, trace, "calls", "calls") == model.calls
    assert paths(tickmark, trace, "allocated", "allocations") == model.blocks
    assert paths(tickmark, trace, "allocated", "allocated_bytes") == +model.bytes
    assert "misuse" not in heap(tickmark, trace)


def allocated(tickmark, trace):
    return paths(tickmark, trace, "allocated", "allocated_bytes")


def fibonacci(number):
    low, high = 0, 1
    for _ in range(number):
        low, high = high, low + high
    return low


@under("default", "private", "flight")
@pytest.mark.parametrize("moves", [CALLS, EVERYTHING], ids=["one_stack", "coroutines_and_threads"])
def test_random_programs_against_brute_force(script, tickmark, trace, moves, settings):
    model = Model(seed=len(str(settings))).wander(8000, **moves)
    play(script, trace, model, **settings)
    check_the_tree(tickmark, trace, model)
    whole_report(tickmark, trace)


@under("default", "flight")
def test_the_tree_survives_kill_9(script, tickmark, trace, settings):
    model = Model(seed=1).wander(4000, **EVERYTHING)
    model.say("kill")
    play(script, trace, model, status=KILLED, **settings)
    check_the_tree(tickmark, trace, model)


@under("private")
def test_a_private_tree_survives_as_far_as_it_was_flushed(script, tickmark, trace, settings):
    commands = "call 1 100; allocate 1 101 0 8; flush; allocate 1 101 0 8; kill"
    play(script, trace, commands, status=KILLED, **settings)
    assert allocated(tickmark, trace) == {(1, 101): 8}
    assert any("as they stood" in warning for warning in heap(tickmark, trace)["warnings"])


def test_a_pipe_carries_the_tree(script, tickmark, trace):
    model = Model(seed=2).wander(4000, **EVERYTHING)
    pipe = trace.with_name("pipe")
    os.mkfifo(pipe)
    with trace.open("wb") as output:
        reader = subprocess.Popen(["cat", pipe], stdout=output)
    try:
        play(script, pipe, model)
        reader.wait(TIMEOUT)
    finally:
        reader.kill()
    check_the_tree(tickmark, trace, model)


def test_a_disk_that_is_full_for_a_while_costs_the_tree_nothing(script, tickmark, trace):
    model = Model(seed=3)
    model.say("limit", 1)
    model.wander(4000, **CALLS).say("limit", 0)
    assert len(play(script, trace, model).stderr.splitlines()) == 1
    check_the_tree(tickmark, trace, model)


def test_a_disk_that_stays_full_gives_no_partial_tree(script, tickmark, trace):
    model = Model(seed=3).wander(20, **CALLS)
    model.say("limit", 1)
    play(script, trace, model.wander(4000, **CALLS))
    report = tickmark.report(trace)
    assert not report["complete"] and "calls" not in report and "allocations" not in report


@pytest.mark.parametrize("ending", [[], ["kill"]], ids=["exit", "kill"])
def test_recursion_in_threads_alive_and_gone(build, tickmark, trace, ending):
    status = KILLED if ending else 0
    run(build("tree_threads"), "recursing", *ending, status=status, TICKMARK_OUTPUT=trace)
    leaves = 3 * sum(fibonacci(number + 1) for number in range(15, 19))
    inner = leaves - 12
    assert paths(tickmark, trace, "calls", "calls") == {(1,): 12, (1, 11): inner, (1, 12): inner}
    assert allocated(tickmark, trace) == {(1, 13): 16 * leaves}


@unemulated("it keeps memory for each thread")
@pytest.mark.unsanitized("sanitizers keep memory for each thread")
def test_short_lived_threads_share_their_nodes(build, tickmark, trace):
    settings = dict(TICKMARK_OUTPUT=trace, TICKMARK_NODE_LIMIT=200)
    figures = told(run(build("tree_threads"), "short_lives", **settings))
    assert figures["late_bytes"] - figures["early_bytes"] < 1 << 20
    assert paths(tickmark, trace, "calls", "calls") == {(1,): 2000, (1, 11): 4000, (1, 12): 4000}


@pytest.mark.parametrize("depth", [100_000, 2**24 + 100])
def test_a_deep_stack_comes_back_to_its_root(build, record, tickmark, depth):
    trace = record(build("tree_threads"), "plunging", depth)
    assert paths(tickmark, trace, "calls", "calls") == {(1,): 1, (1, 11): depth - 1}
    assert allocated(tickmark, trace) == {(1, 13): 16, (1,): 1}


def test_a_loop_of_tail_calls_needs_few_nodes(script, tickmark, trace):
    loop = "tail 101 200; tail 201 100;" * 1000
    play(script, trace, f"call 1 100; {loop} return; allocate 1 2 0 8", TICKMARK_NODE_LIMIT=4)
    assert tickmark.report(trace)["calls"] == {"f1": 1001, "f2": 1000}
    assert allocated(tickmark, trace) == {(2,): 8}


def test_an_indirect_call_lists_its_callees(script, tickmark, trace):
    play(script, trace, "call 1 100; return; call 1 200; return; call 1 200")
    [row] = heap(tickmark, trace, "--show", "calls", "--by", "site")["calls"]["rows"]
    assert {each["function"]: each["calls"] for each in row["callees"]} == {"f1": 1, "f2": 2}


def test_walked_frames_are_no_calls_and_fold_after_three_repeats(script, tickmark, trace):
    play(script, trace, "call 101 0;" * 50 + "allocate 1 102 0 8")
    assert allocated(tickmark, trace) == {(101, 101, 101, 102): 8}
    assert "calls" not in tickmark.report(trace)


def test_native_frames_sit_between_the_runtimes_own(build, tickmark, trace):
    run(build("tree_threads"), "native", TICKMARK_OUTPUT=trace)
    rows = heap(tickmark, trace, "--top-down", "--by", "site")["allocated"]["rows"]
    assert [row["allocated_bytes"] for row in rows] == [16] * 3
    assert (rows[0]["location"], rows[2]["location"]) == ("program:1", "program:13")
    assert "tree_threads" in rows[1]["location"]


@pytest.mark.parametrize("limit", [1, 50, 500])
def test_past_the_limit_of_nodes_totals_stay_exact(script, tickmark, trace, limit):
    model = Model(seed=limit).wander(6000, **EVERYTHING)
    play(script, trace, model, TICKMARK_NODE_LIMIT=limit)
    page = heap(tickmark, trace)
    assert page["calls"]["calls"] == model.calls.total()
    assert page["allocations"] == model.blocks.total()
    assert page["allocated_bytes"] == model.bytes.total()
    assert any("TICKMARK_NODE_LIMIT" in warning for warning in page["warnings"])


@pytest.mark.parametrize("setting", ["NODE_LIMIT=0", "NODE_LIMIT=1x", "SNAPSHOTS=5"])
def test_a_bad_setting_is_named(build, trace, setting):
    name, value = f"TICKMARK_{setting}".split("=")
    settings = {"TICKMARK_OUTPUT": trace, name: value}
    result = run(build("session"), "exit_handler", status=99, **settings)
    assert f"{name} must be" in result.stderr


@pytest.mark.parametrize(
    "off, on", [("pause", "resume"), ("clear 0", "set 0")], ids=["pause", "kind"]
)
@pytest.mark.parametrize(
    "way_out",
    ["return; return", "tail 201 400; return", "call 201 400; catch 1", "tail 201 400; catch 1"],
)
def test_stacks_start_afresh_after_calls_were_missed(script, tickmark, trace, off, on, way_out):
    commands = f"try 1; call 1 100; {off}; call 101 200; {on}; {way_out};"
    play(script, trace, commands + "call 2 300; allocate 1 301 0 8")
    assert allocated(tickmark, trace) == {(2, 301): 8}
    assert "misuse" not in heap(tickmark, trace)


def test_a_coroutine_entered_while_paused_keeps_its_calls_apart(script, tickmark, trace):
    commands = "new 1; switch 1; resume; call 1 100; switch 0; allocate 1 2 0 1;"
    play(script, trace, commands + "switch 1; allocate 1 101 0 8", TICKMARK_PAUSED=1)
    assert allocated(tickmark, trace) == {(2,): 1, (1, 101): 8}


def test_each_kind_works_without_the_other(script, tickmark, trace):
    commands = "call 1 100; allocate 1 101 0 8; return"
    play(script, trace, commands, TICKMARK_KINDS="heap")
    assert allocated(tickmark, trace) == {(101,): 8}
    assert "calls" not in tickmark.report(trace)
    play(script, trace, commands, TICKMARK_KINDS="call", TICKMARK_RUN=1)
    report = tickmark.report(trace)
    assert report["calls"] == {"f1": 1} and "allocations" not in report


@pytest.mark.parametrize(
    "change",
    [
        pytest.param("fork", marks=pytest.mark.unsanitized("sanitizers forbid it with threads")),
        "restart",
    ],
)
@under("default", "private")
def test_a_later_trace_has_the_old_sites_and_only_its_own_counts(
    script, tickmark, trace, change, settings
):
    before = "call 1 100; allocate 1 101 0 8; enter 1 64"
    after = "free 64; return; call 1 100; allocate 2 101 0 3; begin; add 1; add 2; end"
    play(script, trace, f"{before}; {change}; {after}", **settings)
    [later] = later_traces(trace)
    assert (allocated(tickmark, trace), allocated(tickmark, later)) == (
        {(1, 101): 8},
        {(1, 101): 3},
    )
    assert paths(tickmark, later, "live", "live_bytes", "--at", 1) == {(1, 101): 11}
    assert whole_report(tickmark, later)["calls"] == {"f1": 1}
    assert "misuse" not in heap(tickmark, later)


@under("default", "private")
def test_pauses_and_restarts_while_threads_call_and_allocate(build, tickmark, tmp_path, settings):
    traces = [tmp_path / f"{index}.tmk" for index in range(4)]
    run(build("tree_threads"), "switching_under_load", *traces, **settings)
    for trace in traces:
        report = whole_report(tickmark, trace)
        assert report["calls"]["fibonacci"] >= 15 * 5 * (50 - 2)
        assert len(report["snapshots"]) == 5


def test_a_remembered_site_keeps_its_path(script, tickmark, trace):
    first = "call 1 100; allocate 1 101 0 8; return"
    play(script, trace, f"{first}; call 2 200; repeat 1 16; repeat 1 32; allocate 2 201 0 1")
    assert allocated(tickmark, trace) == {(1, 101): 56, (2, 201): 1}
    assert paths(tickmark, trace, "allocated", "allocations") == {(1, 101): 3, (2, 201): 1}


@pytest.mark.parametrize("site, misuse", [(0, None), (4000000000, {"unknown_site": 1})])
def test_a_block_at_no_known_site_is_still_counted(script, tickmark, trace, site, misuse):
    play(script, trace, f"allocate 1 101 0 8; forge 2 {site} 0; repeat 2 16")
    report = whole_report(tickmark, trace)
    assert (report["allocations"], report["allocated_bytes"]) == (2, 24)
    assert report.get("misuse") == misuse


MISUSES = {
    "return_without_call": "return",
    "unwind_upwards": "call 2 200; try 1; return; catch 1",
    "unknown_place": "call 400000 200; return",
    "unknown_site": "forge 9 4000000000 1; survived 9 0; collected",
    "unknown_address": "free 64",
    "address_in_use": "enter 1 64; enter 1 64",
    "snapshot_not_ended": "begin; add 1",
    "snapshot_not_begun": "end",
    "coroutine_in_use": "new 1; thread 1; switch 1; thread 0; drop 1",
    "survivors_not_flushed": "survived 1 0",
    "block_given_up": f"forge 9 0 {2**60}; enter 9 64",
}
MORE_MISUSES = [
    ("return_without_call", "tail 2 200; return"),
    ("unknown_site", "forge 9 7 1; enter 9 64"),
    ("unknown_site", "forge 9 7 1; begin; add 9; end"),
    ("unknown_address", "move 64 128"),
    ("snapshot_not_ended", "begin; begin; end"),
    ("snapshot_not_begun", "add 1"),
    ("coroutine_in_use", "new 1; thread 1; switch 1; thread 0; switch 1"),
    ("coroutine_in_use", "new 1; drop 1; drop 1"),
    ("survivors_not_flushed", "thread 1; survived 1 0; leave 2; call 2 200; collected; thread 0"),
]


@pytest.mark.parametrize("kind, mistake", [*MISUSES.items(), *MORE_MISUSES])
def test_misuse_is_counted_and_spoils_nothing_else(script, tickmark, trace, kind, mistake):
    work = "call 1 100; allocate 1 101 0 8; return"
    play(script, trace, f"{work}; {mistake}; {work}")
    assert whole_report(tickmark, trace)["misuse"] == {kind: 1}
    assert allocated(tickmark, trace) == {(1, 101): 16}
