"""Heap profiles of programs that use libgc, against what they are written to allocate and keep, and
against libgc's own statistics."""

import json
import re
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import BUILD, ROOT
from test_boehm import PLAIN, real_program

PROGRAMS = ROOT / "tests" / "programs"
COUNT = 10000
STRAYS = 20  # objects that a conservative collector may keep by mistake
GUILE = ["guile-3.0", "--no-auto-compile", "-c"]
INCREMENTAL = {"GC_ENABLE_INCREMENTAL": 1, "GC_PAUSE_TIME_TARGET": 5}


def line_of(source, comment):
    lines = (PROGRAMS / source).read_text().splitlines()
    ends = f"/* {comment} */", f"; {comment}"
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(ends))
    return f"{source}:{number}"


def c_line(comment):
    return line_of("boehm_heap.c", comment)


def scheme_line(comment):
    return line_of("stacks.scm", comment)


@dataclass
class Profile:
    tickmark: object
    trace: Path
    stdout: str = ""
    log: str = ""

    def rows(self, show, *options):
        text = self.tickmark.output("heap", self.trace, "--json", "--all", "--show", show, *options)
        return json.loads(text)[show]["rows"]

    def paths(self, show, *options, figure="blocks", depth=4):
        """The figure for each path that goes from a site out to its callers."""
        key = "allocations" if (show, figure) == ("allocated", "blocks") else f"{show}_{figure}"
        path, found = [], Counter()
        for row in self.rows(show, "--bottom-up", "--depth", depth, *options):
            path = path[: row["depth"]] + [Path(row["location"]).name]
            found[tuple(path)] += row[key]
        return found

    def live(self, at="end", **options):
        return self.paths("live", "--at", at, **options)

    def allocated(self, **options):
        return self.paths("allocated", **options)

    def check_against_log(self, slack_kib, share=0.0):
        """libgc also counts its own tables, and the objects on threads' free lists."""
        report = self.tickmark.report(self.trace)
        assert report["lost_events"] == 0 and "misuse" not in report
        if report["complete"]:
            assert all("incremental_mark" in warning for warning in report.get("warnings", []))
        records = self.tickmark.dump(self.trace)
        ours = [r["fields"].get("live_bytes", 0) for r in records if r["name"] == "collection"]
        logged = re.findall(r"In-use heap: \d+% \((\d+) KiB pointers \+ (\d+) KiB", self.log)
        assert len(ours) == len(logged) > 1
        for live, (pointers, other) in zip(ours, logged):
            in_use = int(pointers) + int(other)
            assert -2 <= in_use - live / 1024 <= slack_kib + share * in_use
        assert report["peak_bytes"] == report["max_live_bytes"] == max(ours)
        return report


@pytest.fixture
def profile(tickmark, tmp_path):
    def run_program(*command, status=0, **settings):
        trace, log = tmp_path / "trace.tmk", tmp_path / "gc.log"
        # Parallel markers make libgc's count approximate.
        settings |= {"GC_PRINT_STATS": 1, "GC_LOG_FILE": log, "GC_MARKERS": 1, "HOME": tmp_path}
        result = tickmark("run", "--heap", "-o", trace, "--", *command, env=settings)
        assert result.returncode == status, result.stderr
        assert "with the boehm adapter" in result.stderr
        return Profile(tickmark, trace, result.stdout, log.read_text())

    return run_program


@pytest.fixture
def host(build):
    return build("boehm_heap", PLAIN, "-lgc", "-fno-optimize-sibling-calls", link=None)


@pytest.fixture(scope="module")
def guile(tmp_path_factory):
    """guile(source, code) is a command that loads the source, compiled, and then runs the code."""
    folder = tmp_path_factory.mktemp("guile")

    def command(source, code):
        compiled = folder / f"{source.stem}.go"
        if not compiled.exists():
            compile_file = f'(compile-file "{source}" #:output-file "{compiled}")'
            subprocess.run([*GUILE, compile_file], check=True)
        return [*GUILE, f'(load-compiled "{compiled}") {code}']

    return command


@pytest.mark.parametrize("settings", [{}, INCREMENTAL], ids=["whole", "incremental"])
@pytest.mark.parametrize("scenario, status", [("peak", 0), ("killed", -signal.SIGKILL)])
def test_allocated_peak_and_end(profile, host, scenario, status, settings):
    result = profile(host, scenario, status=status, TICKMARK_SNAPSHOTS="always", **settings)
    kept, garbage, lasting, passing = map(c_line, ["kept", "garbage", "lasting", "passing"])
    allocated = result.allocated()
    assert allocated[kept, lasting] == allocated[kept, passing] == COUNT
    assert allocated[garbage,] == 21 * COUNT
    peak, end = result.live("peak"), result.live()
    assert peak[kept, lasting] == peak[kept, passing] == end[kept, lasting] == COUNT
    assert end[kept, passing] < STRAYS and end[garbage,] < STRAYS
    assert result.check_against_log(slack_kib=16)["complete"] == (status == 0)


def test_peak_and_end_need_no_other_snapshots(profile, host):
    result = profile(host, "peak", TICKMARK_SNAPSHOTS="never")
    assert result.live("peak")[c_line("kept"),] == 2 * COUNT
    assert 0 <= result.live()[c_line("kept"),] - COUNT < STRAYS


@pytest.mark.parametrize("scenario", ["forms", "escapes"])
def test_each_form_of_allocation_counts_once(profile, host, scenario):
    result = profile(host, scenario)
    live, sizes, types = result.live(figure="bytes"), Counter(), Counter()
    for number, line in enumerate((PROGRAMS / "boehm_heap.c").read_text().splitlines(), 1):
        if form := re.search(r"/\* (form|through) (\d+) (.*) \*/", line):
            at = 0 if form[1] == "form" else 1
            here = [n for path, n in live.items() if path[at:] == (f"boehm_heap.c:{number}",)]
            assert here == [int(form[2])], line
            sizes[form[3]] += int(form[2])
    for row in result.rows("allocated", "--by", "type"):
        types[row["type"]] = row["allocated_bytes"]
    assert types == sizes and len(sizes) == 5


@pytest.mark.parametrize("settings", [{}, INCREMENTAL], ids=["whole", "incremental"])
def test_a_hosts_own_free_lists(profile, host, settings):
    result = profile(host, "inline_lists", **settings)
    assert result.allocated(figure="bytes")[c_line("inline"),] == 32 * 20 * COUNT
    assert 0 <= result.live()[c_line("inline"),] - COUNT < STRAYS
    result.check_against_log(slack_kib=16)


def test_free_and_realloc(profile, host):
    result = profile(host, "frees")
    allocated, live = result.allocated(), result.live()
    assert allocated[c_line("unmoved"),] == 0
    assert allocated[c_line("grown"),] == live[c_line("grown"),] == COUNT / 4
    assert live[c_line("reused"),] == COUNT / 10
    assert live[c_line("kept"),] == COUNT / 2


def test_profiling_keeps_nothing_alive(profile, host):
    result = profile(host, "weak")
    finalised, gone = map(int, result.stdout.split())
    assert finalised == gone > COUNT - STRAYS
    assert result.live("peak")[c_line("watched"),] == COUNT
    assert result.live()[c_line("watched"),] == COUNT - gone
    assert result.allocated()[c_line("finaliser"),] == finalised


@pytest.mark.parametrize("settings", [{}, INCREMENTAL], ids=["whole", "incremental"])
def test_threads(profile, host, settings):
    result = profile(host, "threads", **settings)
    allocated = result.allocated()
    assert allocated[c_line("kept"),] == allocated[c_line("garbage"),] == 40 * COUNT
    assert 0 <= result.live()[c_line("kept"),] - 3 * COUNT < STRAYS
    assert "misuse" not in result.tickmark.report(result.trace)


def test_a_forked_child_knows_the_sites_of_what_it_inherits(profile, host, tickmark, tmp_path):
    profile(host, "forks")
    traces = [Profile(tickmark, trace) for trace in tmp_path.glob("trace.tmk*")]
    figures = [(each.allocated()[c_line("kept"),], each.live()[c_line("kept"),]) for each in traces]
    assert sorted(figures) == [(COUNT, COUNT), (COUNT, 2 * COUNT)]


def test_the_census_is_outside_the_pause(profile, host, tickmark):
    result = profile(host, "peak")
    pausing, since_pause, censuses = False, [], []
    for record in tickmark.dump(result.trace):
        if record["name"] == "collect":
            pausing, pause_ended, since_pause = record["role"] == "begin", record["time_ns"], []
        since_pause.append(record)
        if "live_bytes" in record["fields"] and record["name"] == "collection":
            assert not pausing and "survivors" in [each["name"] for each in since_pause]
            own = since_pause[-2]
            assert own["name"] == "overhead"
            censuses.append(own["fields"]["nanoseconds"])
            assert censuses[-1] <= 1.01 * (own["time_ns"] - pause_ended) + 1000
    assert len(censuses) > 3
    assert tickmark.report(result.trace)["recording"]["stall_ns"] >= sum(censuses)


def test_without_heap_no_allocator_is_wrapped():
    adapter = BUILD / "lib" / "tickmark" / "libtickmark-boehm.so"
    exported = subprocess.check_output(["nm", "-D", "--defined-only", adapter], text=True)
    assert "GC_init" in exported and not re.search(r"alloc|free|\btmk_", exported)


@pytest.mark.parametrize("name", ["ecl", "w3m"])
def test_real_program(profile, tmp_path, name):
    command, output = real_program(name, tmp_path)
    result = profile(*command)
    assert output in result.stdout
    report = result.check_against_log(slack_kib=128, share=0.01)
    assert len(result.rows("live")) > 5 and report["allocations"] > 100000


@pytest.mark.parametrize("settings", [{}, INCREMENTAL], ids=["whole", "incremental"])
def test_the_demonstration_workload(profile, guile, settings):
    lists = ROOT / "bench" / "workloads" / "lists.scm"
    result = profile(*guile(lists, '(main (list "lists" "1/8")) (gc)'), **settings)
    assert result.stdout.endswith(" 2500)\n")
    report = result.check_against_log(slack_kib=400)
    assert report["top_sites"][0]["location"].endswith("lists.scm:10")
    # Each record has 20 vectors of 32 bytes, and two pairs in the table, which also has a vector.
    extra = result.live(figure="bytes")["lists.scm:10",] - 2500 * (20 * 32 + 2 * 16)
    assert 2500 * 8 <= extra < 2500 * 32
    assert result.allocated()["lists.scm:6",] // 10000 == 41


@pytest.fixture
def scheme(profile, guile):
    return lambda name, **settings: profile(
        *guile(PROGRAMS / "stacks.scm", f"(main '{name})"), **settings
    )


@pytest.mark.parametrize("threshold", [-1, 0], ids=["bytecode", "machine code"])
def test_scheme_callers_whose_frames_lie_in_the_same_place(scheme, threshold):
    result = scheme("callers", GUILE_JIT_THRESHOLD=threshold)
    vectors, live = scheme_line("vectors"), result.live()
    assert live[vectors, scheme_line("first caller")] == 1000
    assert live[vectors, scheme_line("second caller")] == 2000
    (row,) = (row for row in result.rows("live") if row["location"].endswith(vectors))
    assert (row["function"], row["live_bytes"]) == ("vectors", 3000 * 32)


def test_a_primitive_allocates_for_its_caller(scheme):
    assert 0 <= scheme("primitive").live()[scheme_line("primitive"),] - 5000 < STRAYS


def test_deep_scheme_recursion(scheme):
    def total(site, caller):
        site, caller = scheme_line(site), scheme_line(caller)
        return sum(n for path, n in live.items() if (path[0], path[-1]) == (site, caller))

    live = scheme("deep").live(depth=12)
    assert total("descend", "first descent") == 100000
    assert total("descend", "second descent") == 50000
    assert total("ping", "mutual descent") == 10000


def test_scheme_threads(scheme):
    """Guile's own work after a collection interrupts the loop, and allocates a little."""
    assert 0 <= scheme("threads").allocated()[scheme_line("vectors"),] - 4 * 200000 < 100


def test_scheme_continuations(scheme):
    live = scheme("suspended").live(depth=5)
    for resumption in "first resumption", "second resumption":
        ends = scheme_line("vectors"), scheme_line(resumption)
        assert sum(n for path, n in live.items() if (path[0], path[-1]) == ends) == 100


def test_guardians_still_return_their_objects(scheme):
    assert int(scheme("guarded").stdout) > 1000 - STRAYS


def test_a_script_gets_the_adapter_of_its_interpreter(profile, tmp_path):
    script = tmp_path / "script"
    script.write_text("#!/usr/bin/env -S guile-3.0 --no-auto-compile -s\n!#\n(display 42)\n")
    script.chmod(0o755)
    assert profile(script).stdout == "42"
