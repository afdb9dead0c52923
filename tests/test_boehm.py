"""Unmodified programs that use libgc, against the statistics that libgc prints in the same run."""

import re
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import ROOT

PLAIN = "-fno-sanitize=all"  # libgc scans memory that a sanitizer forbids
SECOND = 10**9


@dataclass
class Run:
    stdout: str
    stderr: str
    log: str
    trace: Path
    report: dict
    collections: list

    def logged(self, pattern):
        return re.findall(pattern, self.log, re.MULTILINE)

    def reasons(self):
        return [collection.get("reason") for collection in self.collections]

    def check_against_log(self, at_least):
        heaps = self.logged(r"^GC #\d+ freed .* heap (\d+) KiB")
        assert self.report["collections"] == len(heaps) >= at_least
        assert self.report["phases"]["mark"]["count"] == len(self.logged(r"^--> Marking for"))
        assert self.report["phases"]["reclaim"]["count"] == len(heaps)
        assert self.report["complete"] and self.report["lost_events"] == 0
        warnings = self.report.get("warnings", [])
        assert all("small steps within incremental_mark" in warning for warning in warnings)


@pytest.fixture
def run(tickmark, tmp_path):
    def run_program(*command, status=0, **settings):
        trace, log = tmp_path / "trace.tmk", tmp_path / "gc.log"
        settings |= {"GC_PRINT_STATS": 1, "GC_LOG_FILE": log, "HOME": tmp_path}
        result = tickmark("run", "-o", trace, "--", *command, env=settings)
        assert result.returncode == status, result.stderr
        collections = [r["fields"] for r in tickmark.dump(trace) if r["name"] == "collection"]
        report = tickmark.report(trace)
        return Run(result.stdout, result.stderr, log.read_text(), trace, report, collections)

    return run_program


@pytest.fixture
def host(build):
    return build("boehm", PLAIN, "-lgc", link=None)


@pytest.fixture
def loader(build):
    return build("boehm_loader", PLAIN, link=None)


def real_program(name, directory):
    """A command, and something that it prints."""
    if name == "guile":
        code = "(display (length (map (lambda (i) (iota 9)) (iota 300000))))"
        return ["guile-3.0", "-c", code], "300000"
    if name == "ecl":
        code = "(progn (princ (length (loop repeat 100000 collect (make-list 9)))) (ext:quit 0))"
        return ["ecl", "--norc", "--eval", code], "100000"
    page = directory / "page.html"
    page.write_text("".join(f"<p><a href='#{i}'>line {i}</a></p>" for i in range(20000)))
    return ["w3m", "-dump", page], "line 19999"


@pytest.mark.parametrize("name", ["guile", "ecl", "w3m"])
def test_real_program(run, tmp_path, name):
    command, output = real_program(name, tmp_path)
    result = run(*command)
    assert output in result.stdout
    result.check_against_log(at_least=5)
    assert result.report["pauses"]["count"] == result.report["collections"]

    allocated = result.logged(r"^--> Marking for collection #\d+ after (\d+) allocated")
    assert [c["allocated_bytes"] for c in result.collections] == list(map(int, allocated))

    # libgc's own timer runs inside each pause, and the timer of its marking around each mark.
    def total(what):
        return sum(int(ms) * 10**6 + int(ns) for ms, ns in result.logged(what + r" (\d+) ms (\d+)"))

    assert result.report["pauses"]["total_ns"] >= 0.99 * total("^Complete collection took")
    assert result.report["phases"]["mark"]["total_ns"] <= 1.01 * total("^World-stopped .* took")


@pytest.mark.parametrize("name", ["guile", "ecl", "w3m"])
def test_real_program_in_incremental_mode(run, tmp_path, name):
    command, output = real_program(name, tmp_path)
    result = run(*command, GC_ENABLE_INCREMENTAL=1, GC_PAUSE_TIME_TARGET=5)
    assert output in result.stdout
    result.check_against_log(at_least=3)
    assert "incremental" in result.reasons()
    assert result.report["pauses"]["count"] == len(result.logged(r"^--> Marking for"))


@pytest.mark.parametrize("name", ["INT", "KILL"])
def test_a_real_program_that_is_killed_behind_a_wrapper(run, name):
    code = f"(sigaction SIGINT SIG_DFL) (gc) (gc) (kill (getpid) SIG{name}) (sleep 60)"
    wrapper = ["sh", "-c", 'cd / && exec "$@"', "sh"]
    result = run(*wrapper, "guile-3.0", "-c", code, status=-signal.Signals["SIG" + name])
    assert result.report["collections"] == len(result.logged(r"^GC #\d+ freed")) >= 3
    assert "Pauses" in result.stderr and not result.report["complete"]


def test_the_demonstration_workload(run):
    result = run("guile-3.0", "-e", "main", "-s", ROOT / "bench" / "workloads" / "lists.scm")
    assert result.stdout.endswith(" 20000)\n")
    result.check_against_log(at_least=10)


def test_reasons_and_heap_size(run, host):
    result = run(host, "allocate")
    result.check_against_log(at_least=5)
    first, *middle, next_to_last, last = result.reasons()
    assert (first, next_to_last, last) == ("start-up", "explicit", "explicit")
    assert set(middle) == {"allocation"}
    heap = int(result.logged(r"^GC #\d+ freed .* heap (\d+) KiB")[0])
    assert result.collections[0]["heap_bytes"] == heap * 1024
    assert "max_live_bytes" not in result.report
    assert "warnings" not in result.report


def test_the_hosts_callback_still_runs(run, host):
    result = run(host, "chain")
    assert result.stdout == "2\n"
    result.check_against_log(at_least=4)


@pytest.mark.parametrize("scenario", ["abandon", "abandon_unasked"])
def test_an_abandoned_collection_does_not_take_in_the_sleep_after_it(run, host, scenario):
    result = run(host, scenario)
    result.check_against_log(at_least=3)
    assert result.report["pauses"]["max_ns"] < SECOND


def test_marking_in_steps(run, host):
    result = run(host, "incremental")
    result.check_against_log(at_least=5)
    assert result.report["phases"]["incremental_mark"]["count"] > 0
    assert result.report["pauses"]["count"] > result.report["collections"]
    assert result.reasons()[-1] == "explicit"
    assert "the collector's share is too low" in result.report["warnings"][0]


def test_collections_on_several_threads(run, host, tickmark):
    result = run(host, "threads")
    result.check_against_log(at_least=5)
    assert result.report["phases"]["stop_threads"]["count"] == result.report["collections"]
    assert len({record["thread"] for record in tickmark.dump(result.trace)}) > 1


def test_a_forked_child_has_its_own_trace(run, host, tickmark, tmp_path):
    result = run(host, "forks")
    assert result.reasons() == ["start-up", "explicit"]
    (child,) = tmp_path.glob("trace.tmk.*")
    assert tickmark.report(child)["collections"] == 5


def test_a_killed_host_keeps_its_collections(run, host):
    result = run(host, "crash", status=-signal.SIGKILL)
    assert result.reasons() == ["start-up", "explicit"]
    assert not result.report["complete"]


@pytest.mark.unsanitized("the host cannot have them, and so cannot link to the library")
def test_a_host_that_embeds_the_library_keeps_its_settings(run, build, tickmark, tmp_path):
    own = tmp_path / "own.tmk"
    result = run(build("boehm", PLAIN, "-DEMBEDDING", "-lgc"), "allocate", own)
    result.check_against_log(at_least=5)
    assert tickmark.report(own)["labels"] == ["the host's own"]
    assert "collections" not in tickmark.report(own) and "labels" not in result.report


def test_no_thread_is_added(run, host):
    assert run(host, "count_threads").stdout == "1\n"


def test_an_unused_libgc_leaves_no_trace(tickmark, host, tmp_path):
    result = tickmark("run", "--", host, cwd=tmp_path)
    assert result.returncode == 0 and "nothing was recorded" in result.stderr
    assert not list(tmp_path.iterdir())


def test_libgc_behind_a_plug_in(run, build, loader):
    plug_in = build("boehm", PLAIN, "-shared", "-fPIC", "-lgc", link=None)
    result = run(loader, plug_in, "play", "allocate", "play", "chain")
    assert result.stdout == "2\n"
    result.check_against_log(at_least=8)
    assert set(result.reasons()) == {"start-up", "allocation", "explicit"}


def test_libgc_used_by_a_constructor(run, build):
    early = build("boehm", PLAIN, "-shared", "-fPIC", "-DIN_CONSTRUCTOR", "-lgc", link=None)
    result = run(build("boehm_loader", PLAIN, "-Wl,--no-as-needed", str(early), link=None))
    result.check_against_log(at_least=5)


def test_libgc_called_only_through_dlsym(run, loader):
    result = run(loader, "libgc.so.1", "GC_init", "-", "GC_gcollect", "-", "GC_gcollect", "-")
    result.check_against_log(at_least=3)
    assert result.reasons() == [None] * 3


def test_a_replaced_callback_is_owned_up_to(run, loader):
    calls = ["GC_init", "-", "GC_set_on_collection_event", "-"] + ["GC_gcollect", "-"] * 2
    [warning] = run(loader, "libgc.so.1", *calls).report["warnings"]
    assert "its last 2 collections are missing" in warning
