"""Programs built by GHC, held against their runtime's own statistics."""

import ast
import shutil
import subprocess
from functools import cache

import pytest
from conftest import ROOT, TIMEOUT

pytestmark = pytest.mark.skipif(not shutil.which("ghc"), reason="ghc is not installed")

STATISTICS = ["-tstatistics", "--machine-readable"]


@pytest.fixture(scope="module")
def haskell(tmp_path_factory):
    """haskell(*flags) builds the program."""

    @cache
    def build(*flags, name="Grow.hs"):
        folder = tmp_path_factory.mktemp("haskell")
        source = ROOT / "tests" / "programs" / name
        command = ["ghc", "-v0", *flags, "-outputdir", folder, source, "-o", folder / "grow"]
        subprocess.run(command, check=True, timeout=TIMEOUT)
        return folder / "grow"

    return build


@pytest.fixture
def run(tickmark, trace):
    """Records a program, and gives its lines of output and what tickmark said."""

    def record(*command, **settings):
        result = tickmark("run", "-o", trace, "--", *command, env=settings, cwd=trace.parent)
        assert result.returncode == 3, result.stderr
        return result.stdout.splitlines(), result.stderr

    return record


def test_run_records_what_the_runtime_counts(haskell, run, tickmark, trace):
    program = haskell("-eventlog", "-rtsopts")
    output, summary = run(program, "a", "+RTS", "-hT", "-i0", *STATISTICS, "-RTS", "--", "b")
    assert output == ['["a","--","b"]', "Nothing"] and "gc_gen1" in summary
    folder = trace.parent
    assert {path.name for path in folder.iterdir()} == {trace.name, "grow.hp", "statistics"}

    own = dict(ast.literal_eval((folder / "statistics").read_text().split("\n", 1)[1].strip()))
    found = tickmark.report(trace)
    assert found["complete"] and "warnings" not in found
    assert found["collections"] == found["pauses"]["count"] == int(own["num_GCs"])
    for key in "allocated_bytes", "copied_bytes", "max_live_bytes":
        assert found[key] == int(own[key])
    paused = float(own["gen_0_wall_seconds"]) + float(own["gen_1_wall_seconds"])
    assert found["pauses"]["total_ns"] == pytest.approx(paused * 1e9, abs=2000)
    assert found["program"] == f"{program} a +RTS -hT -i0 {' '.join(STATISTICS)} -RTS -- b"
    assert found["labels"] == ["length 50000", "start"]

    profile = tickmark.report(folder / "grow.hp")
    sizes = [[each["live_bytes"] for each in report["snapshots"]] for report in (found, profile)]
    assert profile["complete"] and sizes[0] == sizes[1] and max(sizes[0]) > 50000 * 24


def test_run_keeps_the_users_own_log(haskell, run, tickmark, trace):
    program = haskell("-eventlog", "-rtsopts")
    run(program, "+RTS", "-l-au")
    assert trace.read_bytes() == (trace.parent / "grow.eventlog").read_bytes()
    assert "collections" not in tickmark.report(trace)
    run("env", program, GHCRTS="-l -olmine")
    assert trace.read_bytes() == (trace.parent / "mine").read_bytes()
    run(program, "a", GHCRTS="-olother")
    assert trace.read_bytes() == (trace.parent / "other").read_bytes()
    assert tickmark.report(trace)["program"] == f"{program} a"
    run(program, "+RTS", "-l", "-olmine", "-RTS")
    assert tickmark.report(trace)["program"] == f"{program} +RTS -l -olmine -RTS"


@pytest.fixture
def strip(tmp_path):
    def copy(program):
        subprocess.run(["strip", program, "-o", tmp_path / "stripped"], check=True)
        return tmp_path / "stripped"

    return copy


@pytest.mark.parametrize("way", ["named", "stripped", "wrapped"])
def test_run_keeps_the_log_that_a_program_is_linked_to_write(
    haskell, run, strip, tickmark, trace, way
):
    program = haskell("-eventlog", "-dynamic", "-with-rtsopts=-A1m -l-au -olmine")
    run(*["env"] * (way == "wrapped"), strip(program) if way == "stripped" else program)
    own = trace.parent / "mine"
    found = tickmark.report(own)
    assert "start" in found["labels"] and "collections" not in found
    assert way == "wrapped" or trace.read_bytes() == own.read_bytes()


@pytest.mark.parametrize("wrapper", [[], ["env"]])
def test_run_records_a_program_that_ignores_arguments(haskell, run, tickmark, trace, wrapper):
    run(*wrapper, haskell("-eventlog", "-dynamic", "-rtsopts=ignore", "-with-rtsopts=-A64k"))
    assert tickmark.report(trace)["collections"] > 20


def test_run_explains_a_stripped_program_that_takes_no_options(haskell, run, strip):
    _, summary = run(strip(haskell("-eventlog", "-dynamic", "-rtsopts=none")))
    assert "is stripped" in summary and "link it with -rtsopts" in summary


def test_run_records_a_stripped_program(haskell, run, strip, tickmark, trace):
    output, _ = run(strip(haskell("-eventlog", "-rtsopts")), GHCRTS="-A64k")
    assert output[1].startswith('Just "-A64k -l ')
    assert tickmark.report(trace)["collections"] > 20


@pytest.mark.parametrize("wrapper", [[], ["env"]])
def test_run_records_a_program_with_a_shared_runtime(haskell, run, tickmark, trace, wrapper):
    run(*wrapper, haskell("-eventlog", "-dynamic"))
    assert "start" in tickmark.report(trace)["labels"]


def test_run_spares_a_program_that_takes_no_options(haskell, run):
    output, summary = run(haskell("-eventlog", "-dynamic", "-rtsopts=none"))
    assert output == ["[]", "Nothing"] and "link it with -rtsopts" in summary
    output, summary = run("env", haskell("-eventlog", "-dynamic", "-rtsopts=none"))
    assert output == ["[]", "Nothing"] and summary.startswith("tickmark: nothing was recorded")


@pytest.mark.parametrize("wrapper", [[], ["env"]])
def test_run_spares_a_program_without_the_eventlog(haskell, run, wrapper):
    output, _ = run(*wrapper, haskell("-dynamic"))
    assert output == ["[]", "Nothing"]


def test_run_records_each_program_of_a_script(haskell, run, tickmark, trace):
    script = 'for turn in 1 2; do "$0" a & wait $!; echo $!; done; exit 3'
    output, _ = run("sh", "-c", script, haskell("-eventlog", "-rtsopts"), GHCRTS="-A64k")
    assert output[:2] == output[3:5] == ['["a"]', 'Just "-A64k"']
    (other,) = trace.parent.glob(f"{trace.name}.*")
    reports = [tickmark.report(path) for path in (trace, other)]
    assert {str(report["pid"]) for report in reports} == {output[2], output[5]}
    assert other.name == f"{trace.name}.{reports[1]['pid']}.1"
    assert all(report["complete"] and report["collections"] > 20 for report in reports)


def test_run_leaves_a_wrapped_programs_own_log(haskell, run, trace):
    run("env", haskell("-eventlog", "-rtsopts"), "+RTS", "-l")
    assert [path.name for path in trace.parent.iterdir()] == ["grow.eventlog"]


@pytest.mark.unsanitized("the preloaded library is not sanitized, and linking is slow")
def test_a_forked_process_has_its_own_log(haskell, run, tickmark, trace):
    (child,), _ = run(haskell("-eventlog", "-dynamic", name="Fork.hs"))
    reports = [tickmark.report(path) for path in (trace, f"{trace}.{child}.1")]
    assert [report["labels"] for report in reports] == [["after", "before"], ["child"]]
    assert all(report["complete"] for report in reports)
    parent, child = reports
    assert child["duration_ns"] < parent["duration_ns"]
    assert child["allocated_bytes"] < 2_000_000 and parent["allocated_bytes"] > 16_000_000


def test_ticky_counts_calls(haskell, tickmark, tmp_path):
    program = haskell("-ticky", "-rtsopts", "-dynamic")
    subprocess.run([program, "+RTS", "-r"], cwd=tmp_path, capture_output=True, timeout=TIMEOUT)
    found = tickmark.report(tmp_path / "grow.ticky")
    assert found["complete"] and "warnings" not in found
    assert [count for name, count in found["calls"].items() if "step{" in name] == [50000]
