"""The examples, and tickmark's figures for them against ones that are derived without it."""

import json
from collections import Counter

import pytest
from conftest import BUILD, ROOT
from scenarios import run, whole_report

EXAMPLES = BUILD / "examples"
PROGRAMS = ROOT / "examples" / "lazy" / "programs"
WORD = 8

# An argument for each sample, and its result: from a table, or in closed form.
SAMPLES = {
    "fib": (20, 6765),
    "queens": (8, 92),
    "primes": (1000, 7919),
    "trees": (14, 2 * (2**14 - 1) + 16 * (2**12 - 1)),
    "leak": (200_000, 200_000 * 200_001 // 2),
    "cured": (400_000, 400_000 * 400_001 // 2),
}


class Run:
    """One recorded run of `lazy`, with what the runtime itself says of it."""

    def __init__(self, tickmark, source, number, trace, **settings):
        self.tickmark, self.trace = tickmark, trace
        settings = {"TICKMARK_OUTPUT": trace, "TICKMARK_SNAPSHOTS": "always"} | settings
        output = run(EXAMPLES / "lazy", source, number, "--statistics", **settings).stdout
        *self.censuses, self.result, self.statistics = map(json.loads, output.splitlines())
        self.report = whole_report(tickmark, trace)
        self.sums = {name: each["sum"] for name, each in self.report.get("counters", {}).items()}

    def ask(self, command, *options):
        result = self.tickmark(command, self.trace, "--json", *options)
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads(result.stdout)

    def call_paths(self):
        paths, path = Counter(), []
        for row in self.ask("heap", "--show", "calls", "--top-down", "--all")["calls"]["rows"]:
            path[row["depth"]:] = [row["function"]]
            paths[" > ".join(path)] += row["self"]["calls"]
        return paths


@pytest.fixture(scope="module")
def samples(tickmark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return {
        name: Run(tickmark, PROGRAMS / f"{name}.lazy", number, folder / f"{name}.tmk")
        for name, (number, _) in SAMPLES.items()
    }


@pytest.fixture
def source(tmp_path):
    def write(text):
        (tmp_path / "test.lazy").write_text(text)
        return tmp_path / "test.lazy"

    return write


each_sample = pytest.mark.parametrize("name", SAMPLES)


def line_of(location):
    return int(location.rpartition(":")[2])


def test_the_first_example(tickmark, record):
    report = whole_report(tickmark, record(EXAMPLES / "first"))
    resets = (1_000_000 - 1) // (2**20 // 64)
    assert report["counters"]["blocks"]["sum"] == 1_000_000
    assert report["pauses"]["count"] == report["event_counts"]["arena_full"] == resets


def test_every_sample_is_tested():
    assert {path.stem for path in PROGRAMS.iterdir()} == set(SAMPLES)


@each_sample
def test_each_build_gives_the_result_and_the_same_heap(name, samples, trace):
    number, result = SAMPLES[name]
    assert samples[name].result == result
    command = [EXAMPLES / "lazy-level0", PROGRAMS / f"{name}.lazy", number, "--statistics"]
    lines = run(*command, TICKMARK_OUTPUT=trace).stdout.splitlines()
    assert list(map(json.loads, lines[-2:])) == [result, samples[name].statistics]
    assert not trace.exists()


@pytest.mark.parametrize("build, kinds", [("lazy", "phase,collection"), ("lazy-mixed", "all")])
def test_a_machine_that_counts_nothing_still_has_pauses(build, kinds, samples, tickmark, record):
    trace = record(EXAMPLES / build, PROGRAMS / "leak.lazy", 200_000, TICKMARK_KINDS=kinds)
    report = whole_report(tickmark, trace)
    assert report["pauses"]["count"] == samples["leak"].report["collections"]
    assert not report.get("calls")


@each_sample
def test_totals_agree_with_the_runtime(name, samples):
    sample = samples[name]
    own, report, counters = sample.statistics, sample.report, sample.ask("counters")
    collections = own["minor_collections"] + own["major_collections"]
    assert report["collections"] == report["pauses"]["count"] == collections > 0
    assert len(report.get("snapshots", [])) == own["major_collections"]

    allocated = own["allocated_bytes"]
    assert report["allocated_bytes"] == allocated
    assert sum(code["allocated_bytes"] for code in counters["code_objects"]) == allocated
    assert WORD * sample.sums["machine_heap_check"] == allocated
    classes = ("machine_thunk", "machine_constructor", "machine_function")
    assert WORD * sum(sample.sums[each] for each in classes) == allocated
    assert sum(report["alloc_buckets"].values()) == report["allocations"]

    assert report.get("survived_bytes", 0) == report["copied_bytes"] == own["copied_bytes"]
    assert WORD * sample.sums["machine_words_copied"] == own["copied_bytes"]
    if own["copied_bytes"]:
        rows = sample.ask("heap", "--show", "survived", "--all")["survived"]["rows"]
        assert sum(row["promoted_bytes"] for row in rows) == own["promoted_bytes"]


@each_sample
def test_the_call_tree_agrees_with_the_counters(name, samples):
    entries = Counter()
    for code in samples[name].ask("counters")["code_objects"]:
        entries[code["function"]] += code["entries"]
    assert +entries == samples[name].report["calls"]
    sums = samples[name].sums
    assert sums["machine_update_young"] + sums["machine_update_old"] == sum(
        count for function, count in entries.items() if function.startswith("thunk in ")
    )


@pytest.mark.parametrize("name", ["primes", "trees", "leak", "cured"])
def test_each_snapshot_agrees_with_a_separate_walk_of_the_heap(name, samples):
    sample = samples[name]
    assert sample.censuses
    for number, census in enumerate(sample.censuses, 1):
        live = sample.ask("heap", "--show", "live", "--at", number, "--by", "type", "--all")["live"]
        for figure in "blocks", "bytes":
            walked = Counter()
            for shape in census:
                walked[shape["type"]] += shape[figure]
            assert {row["type"]: row[f"live_{figure}"] for row in live["rows"]} == walked


def test_live_thunks_are_blamed_on_their_own_lines(samples):
    """A thunk's shape knows its line, and this program keeps nothing else alive."""
    for number, census in enumerate(samples["leak"].censuses, 1):
        walked = Counter()
        for shape in census:
            walked[shape["line"] if shape["type"] == "thunk" else 7] += shape["bytes"]
        rows = samples["leak"].ask("heap", "--show", "live", "--at", number)["live"]["rows"]
        assert {line_of(row["location"]): row["live_bytes"] for row in rows} == walked


def test_fib_in_closed_form(samples):
    calls = 2 * 10946 - 1  # 2 fib(21) - 1
    report = samples["fib"].report
    assert report["calls"] == {"main": 1, "fib": calls, "thunk in fib": calls - 1}
    assert (report["allocations"], report["allocated_bytes"]) == (calls - 1, (calls - 1) * 2 * WORD)


def test_trees_in_closed_form(samples):
    nodes, trees = 2**14 - 1 + 16 * (2**12 - 1), 17
    report = samples["trees"].report
    assert report["calls"]["tree"] == 2 * nodes + trees
    assert report["calls"]["size"] == 2 * nodes + trees + 2**15 - 1
    assert report["histograms"]["machine_return_new"][2] == nodes
    (asked,) = [each for each in report["snapshots"] if each["label"] == "requested"]
    assert (asked["live_blocks"], asked["live_bytes"]) == (2**14 - 1, (2**14 - 1) * 3 * WORD)


def test_the_exceptions_of_queens_against_another_search(samples):
    seen = Counter()

    def place(placed):
        seen["ways"] += 1
        for column in range(8 if len(placed) < 8 else 0):
            seen["tried"] += 1
            if all(abs(column - other) not in (0, far) for far, other in enumerate(placed, 1)):
                place([column, *placed])
            else:
                seen["clashes"] += 1

    place([])
    sample = samples["queens"]
    assert sample.report["calls"]["ways"] == seen["ways"]
    assert sample.report["calls"]["lambda in ways"] == seen["tried"]
    assert sample.sums["machine_catch_frame_pushed"] == seen["tried"]
    assert sample.report["counters"]["frames_unwound"]["count"] == seen["clashes"]


def test_the_leak_is_found_and_the_cure_removes_it(samples):
    text = (PROGRAMS / "leak.lazy").read_text().splitlines()
    leak, cured = samples["leak"].report, samples["cured"].report
    for site in leak["top_sites"][0], leak["top_surviving_sites"][0]:
        assert "(let next" in text[line_of(site["location"]) - 1]
    assert leak["calls"]["thunk in fold"] == leak["calls"]["add"] == 200_000
    assert "thunk in fold" not in cured["calls"]
    assert cured["max_live_bytes"] < 200 < 200_000 * 3 * WORD < leak["max_live_bytes"]


def test_a_loop_of_tail_calls_makes_no_more_paths_for_running_longer(samples, tickmark, trace):
    short = Run(tickmark, PROGRAMS / "cured.lazy", 10, trace)
    assert set(short.call_paths()) == set(samples["cured"].call_paths())


def test_calls_go_on_from_the_handler_and_a_failed_thunk_fails_again(tickmark, source, trace):
    program = """
        (define (dive n) (if n (+ 1 (dive (- n 1))) (raise 7)))
        (define (after n) n)
        (define (main n)
          (let doomed (dive n)
            (+ (catch doomed error (after error)) (catch doomed error (after error)))))"""
    sample = Run(tickmark, source(program), 1000, trace)
    assert sample.result == 14
    assert sample.report["calls"]["dive"] == 1001
    assert sample.call_paths()["main > after"] == 2


def test_totals_stay_exact_past_the_limit_of_nodes(samples, tickmark, trace):
    limited = Run(tickmark, PROGRAMS / "primes.lazy", 1000, trace, TICKMARK_NODE_LIMIT=8).report
    whole = samples["primes"].report
    assert limited["calls"] != whole["calls"]
    assert sum(limited["calls"].values()) == sum(whole["calls"].values())
    assert limited["allocated_bytes"] == whole["allocated_bytes"]
    assert limited["peak_bytes"] == whole["peak_bytes"]


def test_an_object_without_fields_has_slop(tickmark, source, trace):
    sample = Run(tickmark, source("(define (main n) (let three (+ 1 2) three))"), 0, trace)
    (thunks,) = [each for each in sample.ask("counters")["classes"] if each["count"]]
    assert [thunks[f"{part}_words"] for part in ("admin", "goods", "slop")] == [1, 0, 1]


MISTAKES = {
    "(define (main n) (+ n 1)": "test.lazy:1: a parenthesis has no partner",
    "(define (main n) n))": "a parenthesis has no partner",
    "(" * 1000: "lists nest at most 100 deep",
    '(define (main n) "n")': "a word is under 63 ASCII characters",
    "": "a program needs a function main",
    "(define main 1)": "expected a list",
    "(data main) (define (main n) n)": "main is defined twice",
    "(define (main n) ())": "expected a list",
    "(define (main n)\n m)": "test.lazy:2: m is not a variable",
    "(define (main n) 4611686018427387904)": "a number of 63 bits",
    "(define (main n) (main 1 2))": "main needs 1 after it, and has 2",
    "(define (main n) (case n (Nil 0)))": "a clause is a constructor",
    "(define (main n) (n" + " 1" * 300 + "))": "at most 256 values",
    "(data Nil) (define (main n) (case n (Nil 0)))": "no clause matches",
    "(data Nil) (define (main n) (+ Nil 1))": "expected a number",
    "(define (main n) (n 1))": "expected a function that takes 1",
    "(define (main n) (/ 1 n))": "division by zero",
    "(define (main n) (raise n))": "an exception was not caught",
    "(define (main n) (+ 1 (main n)))": "the stack is full",
    "(define (main n) (catch (main n) error 0))": "catches nest at most",
}


@pytest.mark.parametrize("text", MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_in_a_program_is_named(text, source):
    assert MISTAKES[text] in run(EXAMPLES / "lazy", source(text), 0, status=1).stderr
