"""`run` on real OCaml programs.

If PATH has no OCaml 5, TEST_OCAML5 may give words to put before `ocamlopt`, such as `opam exec --`.
"""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD

PROGRAMS = Path(__file__).parent / "programs"


def compile_with(major, folder, source, *flags):
    for wrapper in [], shlex.split(os.environ.get("TEST_OCAML5", "")):
        compiler = [*wrapper, "ocamlopt"]
        found = shutil.which(compiler[0])
        if found and subprocess.check_output([*compiler, "-version"]).startswith(b"%d." % major):
            shutil.copy(PROGRAMS / source, folder)
            subprocess.run([*compiler, *flags, source, "-o", "program"], cwd=folder, check=True)
            return folder / "program"
    pytest.skip(f"OCaml {major} is not installed")


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    return compile_with(4, tmp_path_factory.mktemp("trees"), "trees.ml", "-runtime-variant", "i")


@pytest.fixture(scope="module")
def domains(tmp_path_factory):
    flags = "-I", "+unix", "-I", "+runtime_events", "unix.cmxa", "runtime_events.cmxa"
    return compile_with(5, tmp_path_factory.mktemp("domains"), "domains.ml", *flags)


@pytest.fixture
def run(tickmark, trace):
    def run_program(*command, status=0, **settings):
        settings["TMPDIR"] = trace.parent
        result = tickmark("run", "-o", trace, "--", *command, env=settings, cwd=trace.parent)
        assert result.returncode == status, result.stderr
        return result.stdout, tickmark.report(trace)

    return run_program


def test_ocaml_4_agrees_with_its_runtime(run, trees, trace):
    printed, report = run(trees, OCAMLRUNPARAM="s=8k")
    assert report["complete"] and "warnings" not in report
    assert report["collections"] == int(printed) > 100
    assert trace.stat().st_mode & 0o777 == 0o600
    assert list(trace.parent.iterdir()) == [trace]


def test_a_chosen_eventlog_stays_where_it_is(run, trees, trace):
    run(trees, OCAML_EVENTLOG_PREFIX="mine")
    (chosen,) = trace.parent.glob("mine.*.eventlog")
    assert chosen.read_bytes() == trace.read_bytes()


def steps(report):
    return report["counters"]["step"]["count"], report["counters"]["step"]["sum"]


def test_ocaml_5_is_followed_round_its_rings(run, domains, trace):
    count = 800_000  # three words each, in rings of 2^20
    _, report = run(domains, count, "exit")
    assert report["complete"] and report["lost_events"] == 0
    assert steps(report) == (2 * count, count * (count + 1))
    assert report["pauses"]["count"] >= 2 * count // 2000
    assert list(trace.parent.iterdir()) == [trace]


def test_ocaml_5_agrees_with_its_runtime(run, domains):
    printed, report = run(domains, 20000, "count")
    assert report["counters"]["minor_allocated"]["count"] > report["collections"] == int(printed)


def test_ocaml_5_gives_the_whole_heap(run, tickmark, trace, tmp_path_factory):
    printed, report = run(compile_with(5, tmp_path_factory.mktemp("hoard"), "hoard.ml"))
    shared, adopted = map(int, printed.split())
    rows = tickmark.json("sql", trace, "SELECT heap_bytes FROM collections")
    assert shared in [row["heap_bytes"] for row in rows]
    assert report["last_heap_bytes"] == adopted


def test_what_a_small_ring_loses_is_reported(run, domains):
    _, report = run(domains, 20000, "exit", OCAMLRUNPARAM="e=8")
    assert not report["complete"] and "lost_events" not in report
    missing = 40000 - report["counters"].get("step", {"count": 0})["count"]
    assert report["counters"]["overwritten_words"]["sum"] >= 3 * missing > 0


def test_a_killed_program_leaves_all_its_events(run, domains):
    _, report = run(domains, 100, "kill", status=-signal.SIGKILL)
    assert not report["complete"] and steps(report) == (200, 100 * 101)


def test_an_uncaught_exception_is_not_called_a_kill(run, domains):
    _, report = run(domains, 100, "raise", status=2)
    assert steps(report) == (200, 100 * 101)
    assert "uncaught exception" in report["warnings"][0]


@pytest.mark.parametrize("count", [100, 100_000])
def test_a_program_that_executes_another(run, domains, tickmark, trace, count):
    _, last = run(domains, count, "exec")
    first = tickmark.report(f"{trace}.{last['pid']}.1")
    assert last["complete"] and not first["complete"]
    assert steps(first) == steps(last) == (2 * count, count * (count + 1))


def test_rings_that_start_again_in_one_file(run, domains):
    _, report = run("env", "-u", "LD_PRELOAD", domains, 100_000, "exec")
    assert not report["complete"] and 200_000 < steps(report)[0] <= 400_000


def test_a_scripts_programs_are_named_by_their_own_pids(run, domains, trees, tickmark, trace):
    run("sh", "-c", '"$0" 100 exit; "$0" 200 exit; "$1"; exit', domains, trees)
    others = list(trace.parent.glob(f"{trace.name}.*"))
    assert len(others) == 2
    assert all(path.name == f"{trace.name}.{tickmark.report(path)['pid']}.1" for path in others)


@pytest.fixture
def public(domains, trees):
    """A folder that all users can reach, with the programs and the library that `run` preloads."""
    if os.geteuid() or not shutil.which("setpriv"):
        pytest.skip("changing user needs root and setpriv")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copy(domains, folder / "domains")
        shutil.copy(trees, folder / "trees")
        shutil.copy(BUILD / "lib" / "tickmark" / "libtickmark-boehm.so", folder)
        yield folder


def as_nobody(public, *command):
    preload = f"LD_PRELOAD={public}/libtickmark-boehm.so"
    return "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", preload, *command


def test_a_program_of_another_user_is_recorded_in_private(tickmark, public, trace):
    script = 'cd "$OCAML_RUNTIME_EVENTS_DIR"; "$0" 100 exit && ! ls . && ! ls ..'
    command = as_nobody(public, "sh", "-c", script, public / "domains")
    assert tickmark("run", "-o", trace, *command, env={"TMPDIR": public}).returncode == 0
    assert steps(tickmark.report(trace)) == (200, 100 * 101)
    assert not list(public.glob("tickmark-*"))


@pytest.mark.parametrize("command", [["domains", 100, "exit"], ["trees"]])
def test_a_program_that_cannot_reach_its_file_runs_unrecorded(tickmark, public, trace, command):
    trace.parent.chmod(0o700)
    command = as_nobody(public, public / command[0], *command[1:])
    result = tickmark("run", "-o", trace, *command, env={"TMPDIR": trace.parent})
    assert result.returncode == 0 and "nothing was recorded" in result.stderr


@pytest.mark.parametrize("bytes_allowed, recorded", [(1 << 20, False), (1 << 27, True)])
def test_a_script_may_limit_the_size_of_files(tickmark, domains, trace, bytes_allowed, recorded):
    script = f'ulimit -f {bytes_allowed // 512}; "$0" 100 exit'
    tickmark.output("run", "-o", trace, "sh", "-c", script, domains)
    assert trace.exists() == recorded


def test_chosen_rings_stay_where_they_are(run, domains, trace):
    _, report = run(domains, 100, "exit", OCAML_RUNTIME_EVENTS_PRESERVE=1)
    (chosen,) = trace.parent.glob("*.events")
    chosen.unlink()
    assert steps(report) == (200, 100 * 101)


@pytest.mark.parametrize("lives_on", [False, True])
def test_the_folder_of_rings_lasts_while_a_process_may_need_it(tickmark, trace, lives_on):
    script = 'echo "$OCAML_RUNTIME_EVENTS_DIR"'
    if lives_on:
        script += '; sleep 60 >&- 2>&- & echo $!; until grep -q sleep /proc/$!/comm; do :; done'
    result = tickmark("run", "-o", trace, "--", "sh", "-c", script, env={"TMPDIR": trace.parent})
    folder, *pids = result.stdout.splitlines()
    for pid in pids:
        os.kill(int(pid), signal.SIGKILL)
    assert folder.startswith(str(trace.parent)) and os.path.isdir(folder) == lives_on


def test_the_folder_of_rings_lasts_for_a_process_in_the_middle_of_exec(tickmark, trace, native):
    script = f'echo "$OCAML_RUNTIME_EVENTS_DIR"; {native("restarting.c")}'
    settings = {"TMPDIR": trace.parent}
    for _ in range(20):
        result = tickmark("run", "-o", trace, "--", "sh", "-c", script, env=settings)
        folder, pid = result.stdout.splitlines()
        os.kill(int(pid), signal.SIGKILL)
        assert os.path.isdir(folder)
