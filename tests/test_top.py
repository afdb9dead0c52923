"""top and run --top, in a tmux server of the test's own."""

import re
from types import SimpleNamespace

import pytest
from conftest import ROOT
from scenarios import under
from watching import obedient_fixture, spawn_fixture, terminal_fixture, until  # noqa: F401


@pytest.fixture
def top(terminal, tickmark, trace):
    return lambda: terminal.run(tickmark.path, "top", trace.name, "--interval", "100ms")


@under("default", "flight")
def test_figures_follow_the_program(terminal, top, obedient, settings):
    top()
    terminal.wait("Waiting for a program to write trace.tmk")
    program = obedient(**settings)
    program.do("collect 20", "tick 1500", "allocate 3")
    terminal.wait(
        rf"^watched \(pid {program.process.pid}\): running for",
        r"^Collector .*% of the last .*% of the run, 1 collection$",
        r"^Heap +size 64.0 MiB, live 12.0 MiB, allocated 3.00 MiB",
        r"^Recent pauses.*\n +[\d.]+ m?s +minor +at ",
        r"^Live in the snapshot.*\n +3.00 MiB +100.0% +guest.src:3 +make_list",
        r" 0/s +1,500 +entered",
        r" 1,501 +depth",
    )
    program.do("collect 1", "tick 500", "allocate 9", "begin 0")
    terminal.wait(
        "in a pause for",
        r"^Pauses +2 in all",
        r"^Live in the snapshot.*\n +9.00 MiB +100.0% +guest.src:9",
        r"^Allocated.*\n +9.00 MiB +75.0% +guest.src:9.*\n +3.00 MiB +25.0% +guest.src:3",
        r" 2,000 +entered",
    )
    program.process.kill()
    terminal.wait(": ended after", "Warning: The trace was never closed", r"^Pauses +2 in all")
    terminal.wait("Warning: 1 pause left out")
    terminal.press("q")
    terminal.assert_restored(0)


def test_it_goes_on_to_the_next_run(terminal, top, obedient, trace):
    first = obedient()
    first.do("tick 7")
    top()
    terminal.wait("running", " 7 +entered")
    first.end()
    assert "Warning" not in terminal.wait("ended after")
    trace.unlink()
    second = obedient()
    second.do("tick 5")
    terminal.wait(rf"pid {second.process.pid}\): running", " 5 +entered")
    terminal.press("C-c")
    terminal.assert_restored(130)


def test_resizing(terminal, top, obedient):
    obedient().do(*["collect 0"] * 50, "tick 1")
    top()
    rows = terminal.wait("50 in all").count("minor")
    terminal.resize(30, 18)
    small = terminal.wait(r"\Awatched", r"^Counters.*\n.*\nq quits\n\Z")
    assert 0 < small.count("minor") < rows
    assert re.search(r"longest [\d.]+ .?s$", small, re.M) and "...\n" in small
    terminal.resize(4, 2)
    terminal.wait(r"\Awatc\nCol\n\Z")
    terminal.resize(1, 1)
    terminal.resize(100, 50)
    until(lambda: terminal.text().count("minor") == rows + 10, terminal.text)


def test_suspending(terminal, tickmark, obedient):
    obedient()
    terminal.type(f"{tickmark.path} top trace.tmk")
    terminal.wait("running")
    terminal.press("C-z")
    terminal.wait("Stopped")
    terminal.type("fg")
    terminal.wait("running")
    terminal.press("q")
    terminal.wait(r"prompt> fg$")


def test_control_characters_are_shown_as_text(terminal, top, obedient):
    obedient().do("hostile 2", "collect 0")
    top()
    terminal.wait(r"on \\u001b\]0;owned\\u0007", r"\\u001b\[2J\\u009b\\r\\n\ufffd")
    assert terminal.state("pane_title") != "owned"


def counts_on_pages(lines):
    """The time of each page of a running program, and its figures for the counter `entered`."""
    page = ""
    for line in lines:
        page += line
        if page.endswith("\n\n\n"):
            time, unit = re.search(r"running for ([\d.]+) (m?s)", page).groups()
            row = re.search(r"([\d,.]+)/s +([\d,]+) +entered", page)
            rate, total = [float(each.replace(",", "")) for each in row.groups()] if row else (0, 0)
            seconds = float(time) / (1000 if unit == "ms" else 1)
            yield SimpleNamespace(seconds=seconds, rate=rate, total=total)
            page = ""


def test_pages_without_a_terminal_end_as_the_report_does(obedient, spawn, tickmark, trace):
    program = obedient()
    program.do("collect 30", "collect 10", "collect 20")
    top = spawn(tickmark.path, "top", trace, "--interval", "200ms")
    counts = counts_on_pages(top.stdout)
    before = next(counts)
    program.do("tick 1000000")
    while (after := next(counts)).total < 1_000_000:
        before = after
    # A page gives its time to three figures.
    elapsed = pytest.approx(after.seconds - before.seconds, abs=after.seconds / 100)
    assert (after.total - before.total) / after.rate == elapsed and after.total == 1_000_000
    program.end()
    last = top.stdout.read().split("\n\n\n")[-1]
    assert top.wait() == 0 and "\033" not in last
    report = tickmark.report(trace)
    share = float(re.search(r"([\d.]+)% of the run, 3 collections", last)[1])
    expected = 100 * report["pauses"]["total_ns"] / report["duration_ns"]
    assert share == pytest.approx(expected, rel=0.01)


SEEDS = sorted((ROOT / "tests/fuzz/seeds").glob("*/*"))


@pytest.mark.parametrize("seed", SEEDS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_format(tickmark, seed):
    page = tickmark.output("top", seed)
    pauses = tickmark.report(seed).get("pauses", {}).get("count")
    assert ": ended" in page and bool(pauses) == (f"Pauses     {pauses} in all" in page)


def test_run_keeps_the_programs_input_output_and_status(terminal, tickmark, build):
    terminal.run(tickmark.path, "run", "--top", "--", build("watched"), "obedient")
    terminal.wait("running", "^ready$")
    terminal.type("collect 1")
    terminal.wait("1 collection", "^did collect$")
    terminal.type("print 1500")
    terminal.wait("^line 1499\ndid print$")
    terminal.type("exit 3")
    terminal.wait("the trace is in tickmark.tmk")
    terminal.assert_restored(3)
    lines = "".join(f"line {number}\n" for number in range(1500))
    assert f"ready\ndid collect\n{lines}did print\n\nwatched (pid" in terminal.text("-S", "-")
    assert "\033[1mline" in terminal.text("-e", "-S", "-")


@pytest.mark.unsanitized("the malloc adapter cannot be preloaded beside a sanitizer")
def test_run_shows_the_live_sites_behind_a_wrapper(terminal, tickmark, native, tmp_path):
    source = tmp_path / "hoard.c"
    source.write_text(
        "#include <stdlib.h>\n#include <unistd.h>\nvoid *volatile kept;\n"
        "int main(void) { kept = malloc(5 << 20); for (;;) kept = (void *)(long)getppid(); }\n"
    )
    wrapper = ["sh", "-c", f"{native(source)}; true"]
    terminal.run(tickmark.path, "run", "--heap", "--top", "--", *wrapper)
    terminal.wait(r"^hoard \(pid", r"^Live\n +5.00 MiB +100.0% .*hoard.c:4 +main")
    terminal.press("C-c")
    terminal.wait("the main trace is in")
    terminal.assert_restored(130)


def test_run_passes_on_output_that_outlives_it(terminal, tickmark, tmp_path):
    child = "(until [ -e go ]; do sleep 0.1; done; echo late)"
    script = f"{child} & echo early; read word; kill -9 $PPID"
    terminal.run(tickmark.path, "run", "--top", "--", "sh", "-c", script)
    terminal.wait("Waiting for", "^early$")
    terminal.type("now")
    until(lambda: terminal.state("alternate_on") == "0")
    (tmp_path / "go").touch()
    terminal.wait("early$", "late$")


def test_run_gives_the_terminal_back_while_it_is_stopped(terminal, tickmark, build):
    terminal.type(f"{tickmark.path} run --top {build('watched')} obedient")
    terminal.wait("running", "^ready$")
    terminal.press("C-z")
    terminal.wait("^ready\n.*Stopped")
    terminal.type("fg")
    terminal.wait("running")
    terminal.type("exit 0")
    terminal.wait("the trace is in")
    assert terminal.text("-S", "-").count("ready") == 1


def test_run_leaves_redirected_output_alone(terminal, tickmark, tmp_path):
    command = [tickmark.path, "run", "--top", "--", "sh", "-c", "echo kept; read word"]
    terminal.run(*command, after="> out")
    assert "kept" not in terminal.wait("Waiting for")
    terminal.type("now")
    terminal.assert_restored(0)
    assert (tmp_path / "out").read_text() == "kept\n"


def test_run_goes_ahead_without_a_terminal(tickmark, build, trace):
    result = tickmark("run", "--top", "-o", trace, build("watched"), "obedient", input="exit 4\n")
    assert (result.returncode, result.stdout) == (4, "ready\n")
    assert "--top is off" in result.stderr and "the trace is in" in result.stderr
