"""The native unwinder beside libunwind, at every allocation."""

import os
import platform
import subprocess
from collections import namedtuple

import pytest
from conftest import BUILD, ROOT, TIMEOUT, environment
from native import ON_X86_64, PLAIN_ONLY, plug_ins, workload

pytestmark = PLAIN_ONLY

Walks = namedtuple("Walks", "count different deepest cut_short reused cached")
SCALE = float(os.environ.get("TEST_WORKLOAD_SCALE", 0.01))


@pytest.fixture
def walks(native, tmp_path):
    def run(*command, portably=False, **settings):
        sources = sorted((ROOT / "src" / "hosts" / "unwind").glob("*.c"))
        flags = ["-shared", "-fPIC", "-g0", "-Wl,-z,now", *["-DUNWIND_PORTABLY", "-O0"] * portably]
        libraries = [BUILD / "lib" / "libtickmark.a", "-lgcc_s", "-lunwind"]
        checker = native("unwind_check.c", *flags, *sources, *libraries)
        result = tmp_path / "result"
        settings |= {"LD_PRELOAD": checker, "UNWIND_RESULT": result, "PYTHONMALLOC": "malloc"}
        subprocess.run(command, env=environment(**settings), check=True, timeout=TIMEOUT)
        return Walks(*map(int, result.read_text().split()))

    return run


@pytest.mark.parametrize("name", ["lua", "python", "sqlite", "jq", "maps"])
def test_workloads(native, walks, name):
    found = walks(*workload(native, name, SCALE))
    assert found.count > 15000
    assert found.cached > 5000 or platform.machine() != "x86_64"
    assert (found.different, found.cut_short) == (0, 0)


@pytest.mark.parametrize("flags", [[], ["-fno-omit-frame-pointer"]], ids=["plain", "pointers"])
@pytest.mark.parametrize(
    "scenario",
    ["paths", "gaps", "jumps", "threads", "signals", "interruptions", "contexts"]
    + [pytest.param("registers", marks=ON_X86_64)],
)
def test_hard_stacks(native, walks, scenario, flags):
    found = walks(native("stacks.c", *flags), scenario, UNWIND_THOROUGH=1)
    assert found.count >= 200
    assert (found.different, found.cut_short) == (0, 0)


def test_an_executable_with_gaps_between_its_segments(native, walks):
    found = walks(native("stacks.c", "-no-pie", "-Wl,-z,max-page-size=0x200000"), "jumps")
    assert found.deepest > 5
    assert (found.different, found.cut_short) == (0, 0)


@pytest.mark.parametrize("scenario", ["jumps", "threads", "signals"])
def test_the_portable_walk(native, walks, scenario):
    found = walks(native("stacks.c"), scenario, portably=True, UNWIND_THOROUGH=1)
    assert found.count >= 200
    assert (found.different, found.cut_short, found.reused) == (0, 0, 0)


@ON_X86_64
def test_most_walks_stop_at_a_known_frame(native, walks):
    found = walks(native("stacks.c"), "threads")
    assert found.reused > 0.9 * found.count


@ON_X86_64
@pytest.mark.parametrize("flags", [[], ["-fno-omit-frame-pointer"]], ids=["plain", "pointers"])
@pytest.mark.parametrize("scenario", ["paths", "gaps"])
def test_stacks_that_differ_only_far_out_are_cached_apart(native, walks, scenario, flags):
    found = walks(native("stacks.c", *flags), scenario)
    assert found.cached > 200 and found.different == 0


def test_deep_recursion(native, walks):
    found = walks(native("stacks.c"), "deep")
    assert found.deepest > 100000
    assert (found.different, found.cut_short) == (0, 0)


def test_exceptions(native, walks):
    found = walks(native("operators.cc"), "out", UNWIND_THOROUGH=1)
    assert found.count > 1000
    assert (found.different, found.cut_short) == (0, 0)


def test_a_library_in_the_place_of_another(native, walks):
    found = walks(native("stacks.c"), "libraries", *plug_ins(native), UNWIND_THOROUGH=1)
    assert found.count > 6
    assert (found.different, found.cut_short) == (0, 0)


@ON_X86_64
def test_a_walk_ends_at_generated_code(native, walks):
    found = walks(native("stacks.c"), "generated", UNWIND_THOROUGH=1)
    assert (found.count, found.different, found.cut_short) == (400, 0, 200)


@ON_X86_64
def test_false_tables_cause_no_fault_and_no_loop(native, walks):
    found = walks(native("stacks.c"), "false_tables", UNWIND_ALONE=1)
    assert (found.count, found.cut_short) == (7, 7)
    assert found.deepest < 100
