"""Each rule of findings, on a real program that has the problem and on one that has not."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT, TIMEOUT
from scenarios import run, told

PROGRAMS = ROOT / "tests" / "programs"
LAZY = BUILD / "examples" / "lazy"

slow = pytest.mark.unsanitized("heap profiles are slow there, and the unit tests cover growth")


def findings(report):
    return {finding["rule"]: finding for finding in report["findings"]}


def only(report, rule):
    """The evidence of the one finding. A busy machine may add long pauses to any run."""
    found = findings(report)
    assert set(found) - {"dominant_phase"} == {rule} - {"dominant_phase"}
    return " ".join(found[rule]["evidence"])


def site(name, remark):
    lines = (PROGRAMS / name).read_text().splitlines()
    return f"{name}:{next(number for number, line in enumerate(lines, 1) if remark in line)}"


def first_culprit(evidence):
    return re.search(r", with [\d.,]+ (?:\w*B )?from \S*?([^/\s]+:\d+)", evidence)[1]


def follow(tickmark, trace, finding):
    """Runs the command that a next step gives."""
    words = shlex.split(re.search("`tickmark (.*?)`", finding["next_step"])[1])
    return tickmark.output(*(trace if word == "FILE" else word for word in words))


@pytest.fixture
def profile(tickmark, trace):
    def run_program(*arguments, **settings):
        result = tickmark("run", "-o", trace, *arguments, env=settings, cwd=trace.parent)
        assert result.returncode == 0, result.stderr
        return tickmark.report(trace), result

    return run_program


@pytest.fixture
def boehm(build, profile):
    program = build("ailing_boehm", "-fno-sanitize=all", "-lgc", link=None)
    return lambda scenario, *options: profile(*options, "--", program, scenario)


@pytest.fixture
def malloc(native, profile):
    program = native("ailing_malloc.c")
    return lambda scenario, *options: profile("--heap", *options, "--", program, scenario)[0]


def test_a_healthy_user_of_boehm_gets_none(boehm):
    report, result = boehm("healthy")
    assert "explicit" in {group["reason"] for group in report["collection_groups"]}
    assert report["findings"] == [] and "Findings" not in result.stderr


def test_explicit_collections(boehm):
    report, result = boehm("explicit_collections")
    assert f" {told(result)['calls']:,} times" in only(report, "explicit_collections")


def test_slow_stopping(boehm):
    report, _ = boehm("slow_stopping")
    assert f"over {report['collections']} stops" in only(report, "slow_stopping")
    assert "dominant_phase" not in findings(report)


def test_a_heap_at_its_limit(boehm):
    assert re.search(r"in a heap of 8\.\d+ MiB", only(boehm("small_heap")[0], "small_heap"))


def test_garbage_that_keeps_a_collector_busy(boehm):
    report, _ = boehm("churn")
    assert f"{report['collections']:,} collections" in only(report, "churn")


def test_a_dominant_phase(boehm, tickmark, trace):
    report, _ = boehm("dominant_phase")
    only(report, "dominant_phase")
    (finding,) = report["findings"]
    assert finding["title"] == "The phase mark dominates the longest pauses"
    assert len(re.findall(r"\bcollect\b", follow(tickmark, trace, finding))) >= 2


@slow
def test_without_generations_there_is_no_promotion(boehm, tickmark, trace):
    report, result = boehm("healthy", "--heap")
    assert report["survived_bytes"] > 0 and "Survived" in result.stderr
    assert "promoted" not in result.stderr + json.dumps(report)
    assert "promoted" not in tickmark.output("heap", trace, "--show", "survived", "--json")


@slow
def test_blocks_that_are_freed_at_once(malloc, tickmark, trace):
    report = malloc("churning")
    evidence, buffer = only(report, "churn"), site("ailing_malloc.c", "the buffer")
    assert "1,200,000 of " in evidence and first_culprit(evidence) == buffer
    assert buffer in follow(tickmark, trace, report["findings"][0])


@slow
@pytest.mark.parametrize("options", [(), ("--sample", "64K")], ids=["exact", "sampled"])
def test_a_leak_of_malloc(malloc, options):
    evidence = only(malloc("leaking", *options), "growing_heap")
    assert first_culprit(evidence) == site("ailing_malloc.c", "the record")
    assert ("estimated from a sample" in evidence) == bool(options)


@slow
def test_run_shows_the_findings_of_a_malloc_profile(native, profile):
    report, result = profile("--heap", "--", native("ailing_malloc.c"), "leaking")
    assert report["findings"][0]["title"] in result.stderr


@slow
def test_old_garbage_of_lua_is_not_surely_a_leak(profile):
    script = """local size, kept = 20000, {}
        local function make() local t = {} for j = 1, 5 do t[j] = {j} end return t end
        for i = 1, size do kept[i] = make() end
        for i = 1, 15000 do
            for j = 1, 100 do local brief = {i, j} end
            kept[i % size + 1] = make()
        end"""

    def report_in(mode):
        return profile("--heap", "--", "lua5.4", "-e", f'collectgarbage("{mode}") {script}')[0]

    assert 'collectgarbage("incremental")' in only(report_in("generational"), "growing_heap")
    assert report_in("incremental")["findings"] == []


@slow
@pytest.mark.parametrize(
    "scenario, remark, size",
    [("freeing_nothing", "the record", "28.6 MiB"), ("trickling", "the drop", "58.6 KiB")],
)
def test_a_program_that_frees_nothing(malloc, scenario, remark, size):
    evidence = only(malloc(scenario), "growing_heap")
    assert first_culprit(evidence) == site("ailing_malloc.c", remark)
    assert f"{size} had not been freed" in evidence


@slow
@pytest.mark.parametrize("scenario", ["filling_a_cache", "building", "tidying_up"])
def test_growth_that_is_no_leak(malloc, scenario):
    report = malloc(scenario)
    assert report["peak_bytes"] >= 10_000_000 and report["findings"] == []


@slow
def test_a_leak_is_not_blamed_on_what_was_set_up_first(profile, tickmark, trace):
    command = "--heap", "--", "lua5.4", PROGRAMS / "journal.lua"
    report, _ = profile(*command, 10**6, TICKMARK_SNAPSHOTS="always")
    record = site("journal.lua", "the record")
    assert first_culprit(only(report, "growing_heap")) == record
    assert record in follow(tickmark, trace, report["findings"][0])
    assert profile(*command, 100)[0]["findings"] == []


@pytest.mark.unsanitized("the unit tests cover the rule, and the runtime is slow under them")
def test_lists_that_outlive_the_nursery(record, tickmark):
    lists = PROGRAMS / "lists.lazy"
    evidence = only(tickmark.report(record(LAZY, lists, 30000)), "high_survival")
    assert first_culprit(evidence) == site("lists.lazy", "longer (Cons")
    assert tickmark.report(record(LAZY, lists, 100))["findings"] == []
    one_list = tickmark.report(record(LAZY, lists, 2_000_001))
    assert one_list["promoted_bytes"] > 0.9 * one_list["allocated_bytes"]
    assert "high_survival" not in findings(one_list)


@pytest.mark.skipif(not shutil.which("ocamlopt"), reason="OCaml is not installed")
@pytest.mark.unsanitized("the unit tests cover explicit phases")
def test_explicit_collections_of_ocaml(profile, tmp_path):
    (tmp_path / "full.ml").write_text(
        """let kept = List.init 100000 succ
        let () = for _ = 1 to int_of_string Sys.argv.(1) do Gc.full_major () done
        let () = print_int (List.length kept)"""
    )
    command = ["ocamlopt", "-runtime-variant", "i", "full.ml", "-o", "full"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=TIMEOUT)
    evidence = only(profile("--", "./full", 100)[0], "explicit_collections")
    assert "100 times" in evidence and "gc_full_major" in evidence
    assert profile("--", "./full", 1)[0]["findings"] == []


def test_lost_events_but_not_overwritten_ones(build, tickmark, trace):
    run(build("guest"), "overflowing", 4 << 20, TICKMARK_OUTPUT=trace)
    report = tickmark.report(trace)
    evidence = only(report, "lost_events")
    assert f"{2_000_000 - report['events']:,} events were lost" in evidence
    assert "counts of events" in evidence and "pause" not in evidence

    run(build("guest"), "overflowing", TICKMARK_OUTPUT=trace, TICKMARK_MODE="flight")
    report = tickmark.report(trace)
    assert report["recording"]["overwritten"] and report["findings"] == []


def test_text_has_the_sentences_of_json_near_its_top(boehm, tickmark, trace):
    (finding, *_) = boehm("slow_stopping")[0]["findings"]
    assert list(finding) == ["rule", "title", "evidence", "next_step"]
    sentences = ["Findings 1.", finding["title"], *(f"- {line}" for line in finding["evidence"])]
    section = tickmark.output("report", trace).split("\n\n")[1]
    assert " ".join(section.split()) == " ".join([*sentences, "Next:", finding["next_step"]])


def test_each_of_several_traces_is_judged_alone(boehm, tickmark, trace):
    boehm("healthy")
    healthy = [shutil.copy(trace, trace.with_name(f"{index}.tmk")) for index in range(20)]
    assert tickmark.report(*healthy)["findings"] == []

    alone = only(boehm("slow_stopping")[0], "slow_stopping")
    together = tickmark.report(*healthy, trace)
    assert only(together, "slow_stopping") == (
        f"Found in 1 of 21 traces. These figures are of {trace}. {alone}"
    )
