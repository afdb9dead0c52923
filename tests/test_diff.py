"""`diff`, on files with known figures and on real programs. unit/test_statistics.c has the rates of
false alarms over thousands of comparisons."""

import html
import math
import os
import random
import re
import shutil
import statistics
import subprocess

import pytest
from compared_runs import MS, Runs
from conftest import ROOT

WORKLOADS = ROOT / "bench" / "workloads"
CALLED = {"worse", "better", "higher", "lower"}
real_program = pytest.mark.unsanitized("an adapter cannot be preloaded beside a sanitizer")


@pytest.fixture
def runs(build, tmp_path):
    return Runs(build("compared"), tmp_path)


@pytest.fixture
def diff(tickmark):
    return lambda *arguments: tickmark.json("diff", *arguments)


def named(rows):
    return {row["name"]: row for row in rows}


def changes(rows):
    return [(row["name"], row["change"]) for row in rows if row["change"]]


def alarms(document):
    return sum(document["verdicts"][verdict] for verdict in CALLED)


def test_one_run_a_side_calls_no_timing_a_regression(tickmark, runs, diff):
    old, new = runs.timed([MS] * 20), runs.timed([3 * MS] * 20)
    document = diff(old, new)
    assert not document["noise_known"] and not alarms(document)
    assert named(document["pauses"])["max_ns"] == {
        "name": "max_ns", "unit": "ns", "old": MS, "new": 3 * MS, "change": 2 * MS,
        "verdict": "unknown",
    }
    (window,) = (row for row in document["mmu"] if row["window_ns"] == 10 * MS)
    assert (window["old"], window["new"], window["verdict"]) == (0.9, 0.7, "unknown")
    assert changes(document["phases"]) == [("minor", 40 * MS)]
    text = tickmark.output("diff", old, new)
    assert "noise is unknown" in text and "worse" not in text
    assert re.search(r"longest pause +1.00 ms +3.00 ms +\+2.00 ms +\+200% +noise unknown", text)


def test_intervals_are_students(runs, diff):
    """Tables give 3.961 for three comparisons at 95%, with four degrees of freedom."""
    paths = [runs.timed([MS], promoted=words) for words in (100, 110, 120, 200, 210, 220)]
    document = diff(*paths[:3], "--vs", *paths[3:])
    row = named(document["counters"])["minor/promoted.max"]
    assert document["tested"] == 3, "its largest value, mean and sum"
    margin = 3.961 * 10 * math.sqrt(2 / 3)
    assert (row["old"], row["new"], row["verdict"]) == (110, 210, "higher")
    assert [row["change_low"], row["change_high"]] == pytest.approx(
        [100 - margin, 100 + margin], abs=0.01
    )


def test_several_runs_tell_a_change_from_noise(runs, diff):
    noise = random.Random(1)

    def side(scale):
        pauses = [round(scale * MS * noise.lognormvariate(0, 0.05)) for _ in range(5)]
        return [runs.timed([pause] * 20) for pause in pauses], pauses

    (old, old_pauses), (again, _), (slow, _) = side(1), side(1), side(1.5)
    document = diff(*old, "--vs", *again)
    assert not alarms(document) and document["verdicts"]["noise"]
    document = diff(*old, "--vs", *slow)
    row = named(document["pauses"])["p99_ns"]
    assert row["old"] == pytest.approx(statistics.geometric_mean(old_pauses))
    assert row["verdict"] == "worse" and row["change_low"] < 0.5 * MS < row["change_high"]
    assert document["mmu"][0]["verdict"] == "worse", "utilisation fell"
    assert named(diff(*slow, "--vs", *old)["pauses"])["p99_ns"]["verdict"] == "better"
    assert named(diff(*old, "--vs", runs.timed([3 * MS]))["pauses"])["max_ns"]["verdict"] == "worse"


def test_sides_and_options_in_any_order(tickmark, runs, diff):
    a, b, c = (runs.timed([MS]) for _ in range(3))
    document = diff(a, "--threshold", "5", "%", b, "--vs", "--all", c)
    assert [[run["file"] for run in document[side]] for side in ("old", "new")] == [
        [str(a), str(b)],
        [str(c)],
    ]
    for arguments, message in [
        ((a,), "OLD NEW"),
        ((a, b, c), "--vs"),
        ((a, b, "--vs"), "--vs"),
        (("--vs", a, b), "--vs"),
        ((a, "--vs", b, "--vs", c), "once"),
        ((a, a, "--vs", b), "same file"),
        ((a, b, "--threshold=5"), "ambiguous"),
        ((a, b, "--json", "--markdown"), "not both"),
        ((a, "missing"), "missing"),
    ]:
        result = tickmark("diff", *arguments)
        assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_the_threshold(runs, diff):
    old, new = runs.scripted("ticks 1000"), runs.scripted("ticks 1010")
    assert diff(old, new)["counters"][0]["verdict"] == "small"
    assert diff(old, new, "--threshold=0.9%")["counters"][0]["verdict"] == "higher"
    assert diff(old, old)["counters"][0]["verdict"] == "same"


def test_moved_lines_and_build_folders_are_no_change(runs, diff):
    def build(folder, shift, retained):
        return runs.scripted(
            f"keep load {folder}/src/a.c {10 + shift} 9000",
            f"keep load {folder}/src/a.c {12 + shift} {retained}",
            f"keep load {folder}/src/a.c {14 + shift} 5000",
            f"keep init {folder}/x/util.c {5 + shift} 700",
            f"keep init {folder}/y/util.c {5 + shift} {retained // 2}",
        )

    old = build("/home/ann/one", 0, 1000)
    assert not changes(diff(old, build("/ci/two", 2, 1000))["live_at_end"])
    assert changes(diff(old, build("/ci/two", 2, 4000))["live_at_end"]) == [
        ("/ci/two/src/a.c:14", 3000),
        ("/ci/two/y/util.c:7", 1500),
    ]


def test_names_that_compilers_make_up_are_no_change(runs, diff):
    pairs = [
        ("function at line 3", "function at line 9"),
        ("parse", "parse.constprop.0.isra.0"),
        ("app::grow::h0123456789abcdef", "app::grow::hfedcba9876543210"),
        ("camlMain__step_81", "camlMain__step_270"),
        ("go{v s4g5} (Main) (fun) in r4ac", "go{v s5aa} (Main) (fun) in r5zz"),
        ("(278)ins/main", "(301)ins/main"),
        ("each<(lambda at a.cc:3:9)>", "each<(lambda at a.cc:8:9)>"),
        ("main::{lambda()#1}::operator()", "main::{lambda()#2}::operator()"),
        ("main::$_0::operator()", "main::$_1::operator()"),
        ("stage_1", "stage_2"),
    ]
    old, new = (
        runs.scripted(*(("keep", name, "a.c", line, 100) for line, name in enumerate(names, 1)))
        for names in zip(*pairs)
    )
    rows = diff(old, new)["allocated"]
    assert {row["function"]: row["change"] for row in rows if row["change"]} == {
        "stage_1": -100,
        "stage_2": 100,
    }


def test_a_figure_of_one_side_is_not_zero_on_the_other(tickmark, runs, diff):
    old, new = runs.scripted("pauses 2"), runs.scripted("keep f a.c 1 100 depth 5")
    document = diff(old, new)
    for section in "pauses", "phases":
        assert all(row["verdict"] == "only_old" and "new" not in row for row in document[section])
    for row in document["live_at_end"] + [named(document["counters"])["depth.max"]]:
        assert row["verdict"] == "only_new" and "old" not in row and "change" not in row
    assert re.search(r"a.c:1 f +- +100 B +only new", tickmark.output("diff", old, new))


def test_a_lossy_trace_is_said_to_be_so_in_every_form(tickmark, runs, diff):
    old, new = runs.scripted("ticks 100"), runs.scripted("ticks 50 kill")
    document = diff(old, new)
    assert document["counters"][0]["verdict"] == "doubtful" and not alarms(document)
    assert not document["new"][0]["complete"] and document["new"][0]["warnings"]
    for form in (), ("--markdown",):
        result = tickmark("diff", old, new, *form)
        assert "in doubt" in result.stdout and "No figure can be judged" in result.stdout
        assert "never closed" in result.stdout and "never closed" in result.stderr


def test_copies_of_a_run_do_not_pass_for_repeated_runs(runs, diff):
    old, new = runs.scripted("ticks 100"), runs.scripted("ticks 150")
    copies = [shutil.copy(each, f"{each}.copy") for each in (old, new)]
    document = diff(old, copies[0], "--vs", new, copies[1])
    assert document["counters"][0]["verdict"] == "doubtful" and not alarms(document)
    assert f"a copy of {old}" in document["old"][1]["warnings"][0]
    assert not diff(old, copies[0])["new"][0].get("warnings")


def test_markdown_keeps_names_as_text(tickmark, runs):
    names = [
        "<img src=x>", "a|b", "a\\|b", "`x`", "``", "*b* _i_ ~s~", "[l](http://x.invalid)",
        "@ann #1", "&amp;", "end\\", " pad ",
    ]
    steps = [("keep", name, "a.c", line, 100) for line, name in enumerate(names, 1)]
    old = runs.scripted("keep f a.c 99 1")
    new = runs.scripted(*steps, ("keep", "x\n# y\x1b", "<b>.c", 1, 900), ("warn", "<i>w</i> `"))
    markdown = tickmark.output("diff", old, new, "--markdown", "--all")
    page = subprocess.run(
        "cmark-gfm --unsafe -e table -e autolink -e strikethrough".split(),
        input=markdown, capture_output=True, text=True, check=True,
    ).stdout
    spans = {html.unescape(text) for text in re.findall("<code>(.*?)</code>", page)}
    assert spans >= {*names, "x\\n# y\\u001b", "<b>.c:1", "<i>w</i> `"}
    assert set(re.findall(r"<(\w+)", page)) <= set(
        "h2 h3 p ul li strong code table thead tbody tr th td".split()
    )
    assert "\x1b" not in tickmark.output("diff", old, new, "--all")


def profiles(tickmark, folder, count, options, *command, **settings):
    folder.mkdir()
    for number in range(count):
        trace = folder / f"{number}.tmk"
        result = tickmark("run", *options, "-o", trace, "--", *command, env=settings)
        assert result.returncode == 0, result.stderr
    return sorted(folder.iterdir())


@real_program
def test_lua_names_the_line_that_retains_and_seldom_cries_wolf(tickmark, diff, tmp_path):
    moved = tmp_path / "trees.lua"
    moved.write_text("\n" * 5 + (WORKLOADS / "trees.lua").read_text())
    record = ["--heap"], "lua5.4"
    same = profiles(tickmark, tmp_path / "old", 10, *record, WORKLOADS / "trees.lua", 0.04)
    more = profiles(tickmark, tmp_path / "new", 5, *record, moved, 0.04, KEEP=2)
    row = diff(*same[:5], "--vs", *more)["live_at_end"][0]
    assert (row["name"], row["function"], row["verdict"]) == (f"{moved}:16", "remember", "worse")
    unwrapped = "".join(tickmark.output("diff", same[0], more[0]).split())
    assert f"Livememorygrewmostat{moved}:16" in unwrapped
    assert false_alarms(diff, same) <= 5


def false_alarms(diff, traces):
    """Of 20 random splits in two. No load can favour a side, so about one may raise an alarm."""
    order, half = random.Random(7), len(traces) // 2
    splits = (order.sample(traces, len(traces)) for _ in range(20))
    return sum(bool(alarms(diff(*split[:half], "--vs", *split[half:]))) for split in splits)


@real_program
def test_identical_runs_of_a_collector_seldom_cry_wolf(tickmark, diff, tmp_path):
    script = "(let loop ((n 300)) (when (> n 0) (iota 3000) (loop (- n 1))))"
    traces = profiles(tickmark, tmp_path / "runs", 10, [], "guile-3.0", "-c", script)
    assert diff(*traces[:5], "--vs", *traces[5:])["tested"] >= 10
    assert false_alarms(diff, traces) <= 5


@real_program
def test_guile_names_the_line_that_retains(tickmark, diff, tmp_path):
    compiled = tmp_path / "lists.go"
    source = os.fspath(WORKLOADS / "lists.scm")
    guile = "guile-3.0", "--no-auto-compile", "-c"
    compiling = f'(compile-file "{source}" #:output-file "{compiled}" #:optimization-level 1)'
    subprocess.run([*guile, f"(use-modules (system base compile)) {compiling}"], check=True)
    script = f'(load-compiled "{compiled}") (main \'("" "1/8")) (gc)'
    old, new = (
        profiles(tickmark, tmp_path / str(keep), 1, ["--heap"], *guile, script, KEEP=keep)[0]
        for keep in (4, 2)
    )
    row = diff(old, new)["live_at_end"][0]
    assert row["name"].endswith("lists.scm:10") and row["verdict"] == "higher"


@real_program
def test_native_builds_match_and_sampling_is_said(tickmark, native, diff, tmp_path):
    source = "#include <stdlib.h>\nvoid *volatile p;\nint main(void) {\np = malloc(900000);\n}\n"
    traces, builds = [], []
    for name, start, flag in ("one", "", "-O0"), ("two", "\n\nchar padding[9999] = {1};\n", "-O2"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "leak.c").write_text(start + source)
        builds.append((name, tmp_path / name / "leak.c", flag))
        program = native(tmp_path / name / "leak.c", flag)
        traces += profiles(tickmark, tmp_path / name / "runs", 1, ["--heap"], program)
    (row,) = diff(*traces)["live_at_end"]
    assert (row["function"], row["old"], row["verdict"]) == ("main", 900000, "same")
    stripped = [
        profiles(tickmark, tmp_path / f"{name}.s", 1, ["--heap"], native(path, flag, "-s"))[0]
        for name, path, flag in builds
    ]
    (row,) = diff(*stripped)["live_at_end"]
    assert (row["function"], row["verdict"]) == ("(all unnamed)", "same")
    sampled = profiles(tickmark, tmp_path / "sampled", 2, ["--sample", "4K"], program)
    assert diff(*sampled)["live_at_end"][0]["estimated"]
    assert "estimated from a sample" in tickmark.output("diff", *sampled, "--all")
    assert "sampled" in diff(traces[1], sampled[0])["live_at_end"][0]["doubt"]
