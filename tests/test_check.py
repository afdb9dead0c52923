"""`check`: budgets pass only when the trace shows that they hold."""

import json

import pytest
from compared_runs import MS, Runs
from conftest import ROOT
from ghc_files import Eventlog, statistics
from mps_files import life_in_version_1, life_in_version_2

WHOLE = "pauses 3", "ticks 7", "depth 10", "keep f a.c 1 1000", "collect 500"
GENEROUS = {
    "max-pause": "100s",
    "p99-pause": "100s",
    "max-gc-share": "100%",
    "max-peak": "1G",
    "max-leaked": "1G",
    "max-allocated": "1G",
    "max-heap": "1G",
    "max-counter": "ticks=1G",
}
PAUSES = {"max-pause", "p99-pause", "max-gc-share"}
MEMORY = {"max-peak", "max-leaked", "max-allocated"}


@pytest.fixture
def runs(build, tmp_path):
    return Runs(build("compared"), tmp_path)


@pytest.fixture
def check(tickmark):
    """check(*arguments) gives the budgets, once it has seen that the status agrees with them."""

    def judge(*arguments):
        result = tickmark("check", "--json", *arguments)
        assert result.returncode in (0, 1), result.stderr
        document = json.loads(result.stdout)
        failed = [each for each in document["budgets"] if each["result"] != "passed"]
        assert document["passed"] == (not failed) == (result.returncode == 0)
        assert all(f"--{each['budget']}" in result.stderr for each in failed)
        return document["budgets"]

    return judge


def results(budgets):
    return [each["result"] for each in budgets]


def not_passed(check, *traces):
    budgets = check(*traces, *(f"--{name}={limit}" for name, limit in GENEROUS.items()))
    return {each["budget"] for each in budgets if each["result"] != "passed"}


def test_pause_budgets_at_their_edges(runs, check):
    trace = runs.timed([MS] * 197 + [0, 2 * MS, 5 * MS])
    for option, within, over, value in [
        ("--max-pause", "5ms", "4999999ns", 5 * MS),
        ("--p99-pause", "1ms", "0.999ms", MS),
        ("--max-gc-share", "10.2%", "10.19%", 204 / 2000),
    ]:
        budgets = check(trace, option, within, option, over)
        assert results(budgets) == ["passed", "exceeded"]
        assert budgets[0]["value"] == value


def test_memory_and_counter_budgets_at_their_edges(runs, check):
    trace = runs.scripted(
        "keep f a.c 1 1000 free f a.c 2 500 free f a.c 3 200 collect 900 ticks 7 depth 10 depth 30"
    )
    for option, value in [
        ("--max-peak=", 1500),
        ("--max-leaked=", 1000),
        ("--max-allocated=", 1700),
        ("--max-heap=", 1800),
        ("--max-counter=ticks=", 7),
        ("--max-counter=depth.max=", 30),
        ("--max-counter=depth.mean=", 20),
        ("--max-counter=depth.sum=", 40),
    ]:
        budgets = check(trace, f"{option}{value}", f"{option}{value - 1}")
        assert results(budgets) == ["passed", "exceeded"], option


def test_text_names_each_budget(tickmark, runs):
    trace = runs.timed([MS, 5 * MS + 1])
    result = tickmark("check", trace, "--max-pause=5ms", "--max-gc-share=50%", "--max-peak=1G")
    assert result.returncode == 1
    assert result.stdout.splitlines()[-5:] == [
        "FAILED  --max-pause: longest pause 5000001 ns is over 5000000 ns",
        "ok      --max-gc-share: collector share 30.0% is within 50.0%",
        "FAILED  --max-peak: no answer: the trace has no figure of live memory",
        "",
        "2 of 3 budgets failed.",
    ]
    assert result.stderr == "tickmark: failed: --max-pause, --max-peak\n"


def test_units_as_users_type_them(runs, check):
    trace = runs.scripted(*WHOLE)
    typed = {
        ("--max-pause", "5ms"): 5 * MS,
        ("--max-pause", "5 ms"): 5 * MS,
        ("--max-pause", "5", "ms"): 5 * MS,
        ("--max-pause", "0.25s"): 250 * MS,
        ("--max-pause", "300µs"): 300_000,
        ("--max-peak", "200MiB"): 200 << 20,
        ("--max-peak", "200", "MiB"): 200 << 20,
        ("--max-peak", "200M"): 200 << 20,
        ("--max-peak", "200m"): 200 << 20,
        ("--max-peak", "200Mi"): 200 << 20,
        ("--max-peak", "200MB"): 200 * 10**6,
        ("--max-peak", "1.1 kB"): 1100,
        ("--max-peak", "1.5GiB"): 3 << 29,
        ("--max-leaked", "0"): 0,
        ("--max-gc-share", "10%"): 0.1,
        ("--max-gc-share", "2.5 %"): 0.025,
        ("--max-counter", "ticks=2M"): 2 * 10**6,
        ("--max-counter", "ticks=1.1k"): 1100,
        ("--max-counter", "ticks=1,234,567"): 1234567,
        ("--max-counter", f"ticks={2**64 - 2}"): 2**64 - 2,
        ("--max-counter", "depth.max=2M"): 2 << 20,
    }
    budgets = check(*(word for words in typed for word in words), trace)
    assert [each["limit"] for each in budgets] == list(typed.values())


def test_bad_usage(tickmark, runs):
    trace = runs.scripted(*WHOLE)
    for arguments, message in {
        "": "needs a budget",
        "--max-pause 5": "needs a time",
        "--max-pause 5m": "needs a time",
        "--max-pause 1,5ms": "needs a time",
        "--max-pause -1ms": "needs a time",
        "--max-gc-share 0.1": "ambiguous: write 0.1% or 10%",
        "--max-gc-share 101%": "above 100%",
        "--max-peak 10%": "ambiguous",
        "--max-peak 1.5": "needs a size",
        "--max-peak 5ms": "needs a size",
        "--max-peak inf": "needs a size",
        "--max-peak nan": "needs a size",
        "--max-peak +5%": "need --baseline",
        "--tolerance 5%": "need --baseline",
        f"--baseline {trace} --max-peak 1G": "--baseline needs",
        f"--baseline {trace}.missing --tolerance 5%": "No such file",
        "--max-counter ticks": "NAME=LIMIT",
        "--max-counter ticks=many": "needs a number",
        "--max-counter ticks=5ms": "needs a number",
        f"{trace} --max-peak 1G": "same file",
    }.items():
        result = tickmark("check", trace, *arguments.split())
        assert (result.returncode, result.stdout) == (2, ""), arguments
        assert message in result.stderr, arguments


def test_what_the_trace_cannot_answer(runs, check):
    assert not_passed(check, runs.scripted("ticks 1")) == set(GENEROUS) - {"max-counter"}
    budgets = check(runs.scripted(*WHOLE), "--max-counter=tocks=5", "--max-counter=depth=1G")
    assert results(budgets) == ["unanswered"] * 2
    assert "depth.max" in budgets[1]["reason"]


DOUBTS = {
    "none": ((), {}, set()),
    "killed": (("kill",), {}, set(GENEROUS)),
    "paused": (("suspend",), {}, set(GENEROUS)),
    "warned": (("warn Beware",), {}, set(GENEROUS)),
    "flight": ((), {"TICKMARK_MODE": "flight"}, set()),
    "overwritten": (
        ("pauses 50000",),
        {"TICKMARK_MODE": "flight", "TICKMARK_FLIGHT_SIZE": "64K"},
        set(GENEROUS),
    ),
    "unbalanced": (("unbalanced",), {}, PAUSES),
    "misuse": (("misuse",), {}, MEMORY),
    "no_phases": (("off phase",), {}, PAUSES),
    "no_heap": (("off heap",), {}, MEMORY),
    "no_counters": (("off counter",), {}, {"max-counter"}),
    "no_collections": (("off collection",), {}, {"max-heap"}),
    "no_marks": (("off mark",), {}, set()),
}


@pytest.mark.parametrize("steps, settings, failed", DOUBTS.values(), ids=DOUBTS)
def test_doubt_never_passes_alone_or_combined(runs, check, steps, settings, failed):
    trace = runs.scripted(*WHOLE, *steps, **settings)
    assert not_passed(check, trace) == failed
    assert not_passed(check, runs.scripted(*WHOLE), trace) == failed


def test_damage_never_passes(runs, check):
    trace = runs.timed([MS] * 10)
    assert results(check(trace, "--max-pause=1s")) == ["passed"]
    trace.write_bytes(trace.read_bytes()[:-30])
    assert results(check(trace, "--max-pause=1s", "--max-pause=1us")) == ["doubtful", "exceeded"]


def test_estimated_percentiles_pass_only_by_more_than_their_error(tickmark, runs, check):
    trace = runs.scripted(f"pauses {2**20 + 1}")
    pauses = tickmark.report(trace)["pauses"]
    budgets = check(
        trace,
        f"--p99-pause={pauses['p99_ns']}ns",
        f"--p99-pause={2 * pauses['p99_ns']}ns",
        f"--max-pause={pauses['max_ns']}ns",
    )
    assert results(budgets) == ["doubtful", "passed", "passed"]


def test_a_peak_of_several_threads_passes_only_by_more_than_its_error(runs, check):
    alone, shared = (runs.scripted(f"keep f a.c 1 1000 threads {count}") for count in (0, 1))
    limits = "--max-peak=1001", "--max-peak=128K", "--max-peak=130K"
    assert results(check(alone, *limits)) == ["passed"] * 3
    assert results(check(shared, *limits)) == ["doubtful", "doubtful", "passed"]
    assert results(check(shared, alone, *limits[1:])) == ["doubtful", "passed"]


def test_a_counter_that_only_some_traces_have_spoils_no_other_budget(runs, check):
    ours, theirs = runs.scripted(*WHOLE), runs.timed([MS])
    limits = "--max-counter=ticks=1G", "--max-counter=depth.max=1G", "--max-pause=1s"
    budgets = check(ours, theirs, *limits)
    assert results(budgets) == ["doubtful", "doubtful", "passed"]
    assert budgets[0]["reason"] == budgets[1]["reason"] == "only some of the traces have it"
    never_set = runs.scripted("pauses 1")
    assert results(check(ours, never_set, *limits)) == ["passed"] * 3


def test_the_words_of_a_warning_do_not_narrow_it(runs, check):
    trace = runs.scripted(*WHOLE, ("warn", "Left out, because they are estimated from a sample"))
    assert not_passed(check, trace) == set(GENEROUS)


def test_stops_that_are_not_pauses_fail_pause_budgets(check, trace):
    trace.write_bytes(b"".join(life_in_version_2()))
    budgets = "--max-pause=1s", "--max-gc-share=100%", "--max-peak=1G"
    assert results(check(trace, *budgets, "--tick-rate=1GHz")) == ["doubtful", "doubtful", "passed"]
    collection = ("GC_START", 100), statistics(210, 0, 2), ("GC_END", 200)
    sync = ("CONC_SYNC_BEGIN", 300), ("CONC_SYNC_END", 900)
    for events, result in (collection, "passed"), (collection + sync, "doubtful"):
        log = Eventlog()
        trace.write_bytes(log.file(log.block(0, *events)))
        assert results(check(trace, "--max-pause=200ns")) == [result]


def test_a_guessed_clock_rate_fails_budgets_of_time(check, trace):
    trace.write_bytes(b"".join(life_in_version_1()))
    budgets = "--max-pause=1s", "--max-gc-share=100%"
    assert results(check(trace, *budgets)) == ["doubtful", "passed"]
    assert results(check(trace, *budgets, "--tick-rate=1GHz")) == ["passed", "passed"]


def test_snapshots_and_collections_alone(runs, check):
    fresh, stale = runs.scripted("collect 90 walk 90"), runs.scripted("walk 90 collect 300")
    budgets = "--max-leaked=100", "--max-peak=100", "--max-allocated=1G"
    assert results(check(fresh, *budgets)) == ["passed", "passed", "doubtful"]
    assert results(check(stale, *budgets)) == ["doubtful", "exceeded", "doubtful"]
    assert results(check(fresh, stale, "--max-leaked=1G")) == ["doubtful"]


def test_several_traces_are_combined(runs, check):
    quick, slow = runs.timed([MS] * 199), runs.timed([7 * MS])
    budgets = check(quick, slow, "--max-pause=5ms", "--p99-pause=1ms")
    assert results(budgets) == ["exceeded", "passed"]
    workers = [runs.scripted(f"keep f a.c 1 {size} ticks {size}") for size in (100, 200)]
    budgets = check(*workers, "--max-leaked=1K", "--max-counter=ticks=1K")
    assert [each["value"] for each in budgets] == [300, 300]
    (budget,) = check(quick, workers[0], "--max-pause=1s")
    assert budget["result"] == "passed", "the worker would have recorded a pause"


def test_peaks_add_up_whether_profiles_or_collections_give_them(runs, check):
    collected = [runs.scripted(f"collect {size}") for size in (300, 400)]
    mixed = [runs.scripted(f"walk {700 - size} collect {size}") for size in (300, 400)]
    for traces, peak in (collected, 700), (mixed, 800):
        budgets = check(*traces, f"--max-peak={peak - 1}", f"--max-peak={peak}")
        assert results(budgets) == ["exceeded", "passed"]


def test_a_tick_rate_that_is_not_needed_spoils_nothing(runs, check):
    assert not_passed(check, runs.scripted(*WHOLE), "--tick-rate=1GHz") == set()


def test_a_baseline(runs, check):
    old, new = (runs.scripted(f"keep f a.c 1 {size} ticks {size}") for size in (1000, 1100))
    assert results(check(new, "--baseline", old, "--tolerance=10%")) == ["passed"] * 3
    budgets = check(new, "--baseline", old, "--tolerance=9.9%", "--max-peak=+100")
    assert {each["budget"]: each["result"] for each in budgets} == {
        "max-peak": "passed",
        "max-leaked": "exceeded",
        "max-allocated": "exceeded",
    }
    (budget,) = check(new, "--baseline", old, "--max-counter=ticks=+5%")
    assert (budget["baseline"], budget["limit"], budget["result"]) == (1000, 1050, "exceeded")


def test_pauses_where_the_baseline_had_none_are_beyond_tolerance(runs, check):
    old, new = (runs.scripted(f"keep f a.c 1 1000 pauses {count}") for count in (0, 3))
    budgets = check(new, "--baseline", old, "--tolerance=5%")
    assert {each["budget"] for each in budgets if each["result"] != "passed"} == PAUSES


def test_the_heap_was_no_smaller_than_its_peak(runs, check):
    trace = runs.scripted("free f a.c 1 5000 collect 400")
    for traces in [trace], [trace, runs.scripted("free f a.c 1 3000 collect 400")]:
        budgets = check(*traces, "--max-heap=4999", "--max-heap=5000")
        assert results(budgets) == ["exceeded", "passed"]


def test_collections_do_not_stand_in_for_a_profile_that_was_off(runs, check):
    steps = "free f a.c 1 5000 collect 400"
    off, whole = runs.scripted(steps, TICKMARK_KINDS="all,-heap"), runs.scripted(steps)
    assert results(check(off, "--max-peak=1000")) == ["doubtful"]
    assert results(check(whole, "--baseline", off, "--max-peak=+1M")) == ["doubtful"]


def test_a_baseline_must_answer_too(runs, check):
    whole, killed, bare = (runs.scripted(*steps) for steps in (WHOLE, (*WHOLE, "kill"), ()))
    assert results(check(whole, "--baseline", killed, "--max-peak=+5%")) == ["doubtful"]
    assert results(check(whole, "--baseline", bare, "--max-peak=+5%")) == ["unanswered"]
    assert results(check(bare, "--baseline", runs.scripted(), "--tolerance=5%")) == ["unanswered"]
    assert set(results(check(bare, "--baseline", whole, "--tolerance=5%"))) == {"unanswered"}


@pytest.mark.unsanitized("an adapter cannot be preloaded beside a sanitizer")
def test_profiles_of_real_programs(tickmark, runs, check, trace):
    lua = "lua5.4", ROOT / "bench" / "workloads" / "trees.lua", 0.01
    tickmark.output("run", "--heap", "-o", trace, "--", *lua)
    assert results(check(trace, "--max-peak=1G", "--max-pause=1s")) == ["passed", "unanswered"]
    assert results(check(trace, runs.timed([MS]), "--max-pause=1s")) == ["doubtful"]
    tickmark.output("run", "--sample", "4K", "--adapter", "malloc", "-o", trace, "--", *lua)
    (budget,) = check(trace, "--max-peak=1G")
    assert budget["result"] == "doubtful" and "sample" in budget["reason"]
