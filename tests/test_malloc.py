"""tickmark run --heap: totals beside arithmetic and valgrind's DHAT, and whole stacks."""

import math
import os
import re
import shutil
import signal
import subprocess
from collections import Counter

import pytest
from conftest import ROOT, TIMEOUT, environment
from native import ON_X86_64, PLAIN_ONLY, plug_ins, workload

ALLOCATORS = {"glibc": [], "jemalloc": ["-l:libjemalloc.so.2"], "mimalloc": ["-l:libmimalloc.so.2"]}
FAMILY = (12, 51113, 41012, 10000)
MIB = 2**20


class Profile:
    def __init__(self, tickmark, path):
        self.view = lambda *options: tickmark.json("heap", path, *options)
        self.heap = self.view("--all")
        self.warnings = self.heap.get("warnings", [])
        self.sound = self.heap["complete"] and not self.warnings
        allocated = (self.heap.get(key, 0) for key in ("allocations", "allocated_bytes"))
        live = (self.heap.get(moment, {}).get("live_bytes", 0) for moment in ("peak", "end"))
        self.totals = (*allocated, *live)

    def by_size(self, measure="allocated"):
        rows = self.view("--show", measure, "--by", "type", "--all")[measure]["rows"]
        return {row["type"]: row for row in rows}

    def stacks(self):
        """Counts allocations by the locations of their stack, innermost first."""
        rows = self.view("--show", "allocated", "--bottom-up", "--all")["allocated"]["rows"]
        counts, path = Counter(), ()
        for row in rows:
            path = (*path[: row["depth"]], row["location"])
            counts[path] += row["allocations"]
            counts[path[:-1]] -= row["allocations"]
        return +counts


@pytest.fixture
def profile(tickmark, trace):
    def run(*command, options=("--heap",), status=0, **settings):
        result = tickmark("run", "-o", trace, *options, "--", *command, env=settings)
        assert result.returncode == status, result.stderr
        found = Profile(tickmark, trace)
        found.result = result
        return found

    return run


@pytest.fixture
def others(tickmark, trace):
    return lambda: [Profile(tickmark, path) for path in trace.parent.glob(f"{trace.name}.*")]


@pytest.fixture
def allocating(native):
    return native("allocating.c")


@pytest.fixture
def stacks(native):
    """With no debugging information or symbols, a location is a module and an offset."""
    return native("stacks.c", "-s")


def linked(allocator):
    return ["-Wl,--no-as-needed", *ALLOCATORS[allocator]]


def dhat(*command):
    options = ["--tool=dhat", "--read-inline-info=no", "--dhat-out-file=/dev/null"]
    options += ["--run-libc-freeres=no", "--run-cxx-freeres=no"]
    result = subprocess.run(
        ["valgrind", *options, *command],
        env=environment(), capture_output=True, text=True, check=True, timeout=TIMEOUT,
    )
    total, peak, end = re.findall(r"(\d+) bytes in (\d+) blocks", result.stderr.replace(",", ""))
    return int(total[1]), int(total[0]), int(peak[0]), int(end[0])


def test_the_summary_is_the_heap_on_stderr(profile, allocating, tickmark, trace):
    found = profile(allocating, "family")
    assert found.totals == FAMILY and found.sound and "estimated" not in found.heap
    assert found.result.stdout == "" and "with the malloc adapter" in found.result.stderr
    assert tickmark.output("heap", trace) in found.result.stderr
    assert profile(allocating, "family", options=["--adapter", "malloc"]).totals == FAMILY


def test_sizes_and_short_lives_by_site(profile, allocating, tickmark, trace):
    found = profile(allocating, "family")
    counts = {name: row["allocations"] for name, row in found.by_size().items()}
    assert counts == {"up to 16 B": 3, "up to 256 B": 1, "up to 1 KiB": 2, "up to 16 KiB": 6}
    assert found.heap["short_lived"]["short_lived_blocks"] == 2
    assert tickmark.report(trace)["alloc_buckets"]["8193-16384"] == 3


@PLAIN_ONLY
@pytest.mark.parametrize("name", ["family", "operators", "sqlite"])
def test_totals_are_those_of_dhat(profile, native, allocating, name):
    if name in ("family", "operators"):
        command = [allocating, name] if name == "family" else [native("operators.cc")]
    else:
        command = workload(native, name, 0.002)
    found = profile(*command)
    assert found.sound and found.totals == dhat(*command)


@pytest.mark.parametrize("allocator", ["jemalloc", "mimalloc"])
def test_the_family_over_a_linked_allocator(profile, native, allocator):
    program = native("allocating.c", *linked(allocator))
    before = profile(program, "nothing").totals
    found = profile(program, "family")
    assert found.sound and tuple(a - b for a, b in zip(found.totals, before)) == FAMILY


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_operator_new_is_charged_to_its_caller(profile, native, allocator):
    program = native("operators.cc", "-s", *linked(allocator))
    found = profile(program, *["out"] * (allocator != "mimalloc"))  # whose own new aborts
    assert found.sound and found.by_size()["up to 4 MiB"]["allocated_bytes"] == 12 * 3 * MIB
    assert 3 * MIB <= found.totals[2] < 4 * MIB
    largest = found.heap["allocated"]["rows"][:12]
    assert all(row["location"].startswith("operators+") for row in largest)


@pytest.mark.parametrize("has_lines", [True, False])
def test_lists_pass_over_standard_libraries(profile, native, tmp_path, has_lines):
    source = ROOT / "tests" / "programs" / "containers.cc"
    marks = [re.search(r"// allocates (\d+)", line) for line in source.read_text().split("\n")]
    expected = {f"{source}:{line}": int(mark[1]) for line, mark in enumerate(marks, 1) if mark}
    program = shutil.copy(native(source, "-O1", "-fno-inline-functions-called-once"), tmp_path)
    if not has_lines:
        subprocess.run(["strip", "--strip-debug", program], check=True)
    found = profile(program)
    tree = found.view("--show", "allocated", "--bottom-up", "--all")["allocated"]["rows"]
    assert any(row.get("function", "").startswith("std::_Rb_tree") for row in tree)
    rows = found.heap["allocated"]["rows"]
    own = {row["location"]: row["allocations"] for row in rows if row.get("function") == "main"}
    assert sorted(own.values()) == sorted(expected.values())
    assert own == expected or not has_lines
    # The runtime's reserve for exceptions is made before main.
    assert all(row["location"] in own or row["allocations"] == 1 for row in rows)
    assert "?" not in [row["location"] for row in rows]


def test_a_programs_own_operator_new_is_still_reached(profile, native):
    found = profile(native("operators.cc", "-DREPLACE", "-Wno-sized-deallocation"))
    assert found.sound
    assert found.by_size()["up to 4 MiB"]["allocated_bytes"] == 12 * 3 * MIB + 6 * 16


def test_a_cxx_plug_in_of_a_c_program(profile, native, allocating):
    found = profile(allocating, "plug_in", native("operators.cc", "-shared", "-fPIC"))
    assert found.sound and found.by_size()["up to 4 MiB"]["allocations"] == 12


@pytest.mark.parametrize("scenario", ["failures", "threaded_failures"])
def test_a_failed_call_changes_nothing(profile, allocating, scenario):
    found = profile(allocating, scenario)
    assert found.sound and found.by_size()["up to 16 KiB"]["allocated_bytes"] == 10000
    assert 5000 <= found.totals[3] < 6000


def test_before_constructors_and_after_destructors(profile, native):
    library = native("allocating.c", "-DLIBRARY", "-shared", "-fPIC")
    found = profile(native("allocating.c", "-Wl,--no-as-needed", library), "nothing")
    assert found.sound and found.totals == (3, 321000, 320000, 320000)


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_threads_that_free_each_others_blocks(profile, native, allocator):
    found = profile(native("allocating.c", *linked(allocator)), "threads")
    row = found.by_size()["up to 4 KiB"]
    assert found.sound and (row["allocations"], row["allocated_bytes"]) == (160000, 80000 * 5000)
    at_end = found.view("--at", "end", "--by", "type")["live"]["rows"]
    assert [row["live_bytes"] for row in at_end if row["type"] == "up to 4 KiB"] == [64 * 2000]


def test_each_child_that_allocates_has_a_profile(profile, allocating, others):
    found = profile(allocating, "forks")
    assert found.sound and found.totals == (5, 1000400, 1000400, 1000400)
    children = sorted((child.totals, child.sound) for child in others())
    assert children == [((10, 1000, 1000, 1000), True), ((20, 2000, 2000, 2000), True)]


def test_forks_while_another_thread_allocates(profile, allocating, others):
    assert profile(allocating, "busy_forks").sound
    assert [child.totals for child in others()] == [(7, 700, 700, 700)] * 20


def test_exec_begins_another_profile(profile, allocating, others):
    assert profile(allocating, "executes").totals == FAMILY
    assert [earlier.totals for earlier in others()] == [(3, 300, 300, 300)]


def test_a_wrapper_script_is_not_the_main_profile(profile, allocating):
    assert profile("sh", "-c", f"{allocating} family; true").totals == FAMILY


def test_kill_9_loses_nothing(profile, allocating):
    found = profile(allocating, "killed", status=-signal.SIGKILL)
    assert found.totals == (5000, 500000, 500000, 500000) and not found.heap["complete"]


def test_a_programs_own_recording_is_left_alone(build, tickmark, trace):
    result = tickmark("run", "--heap", "-o", trace, build("run_steps"), 7)
    assert result.returncode == 0
    reports = [tickmark.report(path) for path in trace.parent.glob(f"{trace.name}*")]
    assert sorted(report["event_counts"].get("step", 0) for report in reports) == [0, 7]


@pytest.mark.parametrize("scenario", ["threads", "jumps", "signals", "contexts"])
def test_stacks_reach_their_roots(profile, stacks, scenario):
    found = profile(stacks, scenario)
    roots = {stack[-1] for stack in found.stacks()}
    assert found.sound and len(roots) == (2 if scenario in ("threads", "contexts") else 1)


def test_each_allocation_has_the_stack_that_it_came_by(profile, stacks):
    (shorter, first), (longer, second) = sorted(
        profile(stacks, "gaps").stacks().items(), key=lambda item: len(item[0])
    )
    assert (first, second) == (400, 400)
    assert len(longer) == len(shorter) + 1 and longer[:2] == shorter[:2]


def test_deep_recursion_is_folded(profile, stacks):
    found = profile(stacks, "deep")
    assert found.sound and found.totals[0] == 6
    assert all(len(stack) < 12 for stack in found.stacks())


def test_a_library_in_the_place_of_another(profile, stacks, native, tmp_path):
    libraries = [shutil.copy(path, tmp_path / name) for path, name in zip(plug_ins(native), "ab")]
    subprocess.run(["strip", *libraries], check=True)
    found = profile(stacks, "libraries", *libraries)
    sites = {row["location"][:2]: row["allocated_bytes"] for row in found.heap["allocated"]["rows"]}
    assert found.sound and (sites["a+"], sites["b+"]) == (3000, 6000)


@ON_X86_64
def test_generated_code_is_owned_up_to(profile, stacks):
    found = profile(stacks, "generated")
    assert found.totals[0] == 400 and "lack their outer frames" in " ".join(found.warnings)
    assert min(map(len, found.stacks())) == 2


def test_gauges_explain_resident_memory(profile, allocating, tickmark, trace):
    profile(allocating, "touched", TICKMARK_SNAPSHOTS="always")
    gauges = {name: gauge["last"] for name, gauge in tickmark.report(trace)["counters"].items()}
    rest = gauges["resident"] - sum(gauges[name] for name in ("resident_files", "profile_memory"))
    assert 40e6 < rest < 42e6 and 0 < gauges["thread_stacks"] < MIB
    last = Profile(tickmark, trace).heap["snapshots"][-1]
    assert last["resident_bytes"] == gauges["resident"]
    assert last["resident_parts"]["profile_memory"] == gauges["profile_memory"]


@pytest.mark.parametrize("interval", [512, 32768])
def test_samples_are_unbiased_at_every_size(profile, allocating, interval):
    found = profile(allocating, "sizes", options=["--sample", str(interval)])
    allocated = found.by_size()
    at_end = {row["type"]: row for row in found.view("--at", "end", "--by", "type")["live"]["rows"]}
    classes = {8: "16 B", 64: "64 B", 512: "1 KiB", 4096: "4 KiB", 32768: "64 KiB", 2**21: "4 MiB"}
    for size, limit in classes.items():
        count = min(MIB, 64 * MIB // size)
        chance = -math.expm1(-size / interval)
        for row, blocks, total, expected in (
            (allocated[f"up to {limit}"], "allocations", "allocated_bytes", count),
            (at_end[f"up to {limit}"], "live_blocks", "live_bytes", count // 2),
        ):
            # Rounding the weights adds at most a quarter to each sample's variance.
            deviation = math.sqrt(expected * (1 - chance) * (1 / chance + 1))
            assert abs(row[blocks] - expected) <= 6 * deviation, (size, row)
            assert row[total] == size * row[blocks]


def test_samples_are_marked_in_every_output(profile, allocating, tickmark, trace):
    found = profile(allocating, "threads", options=["--sample", "64K"])
    report = tickmark.report(trace)
    assert found.heap["estimated"] and report["estimated"] and "misuse" not in report
    assert "short_lived" not in found.heap and found.totals[3] < 2 * MIB
    assert sum(report["alloc_buckets"].values()) == report["allocations"]
    assert "estimated" in found.result.stderr
    for command in "report", "heap", "counters", "dump":
        result = tickmark(command, trace)
        assert "estimated" in result.stdout + result.stderr


def test_a_program_with_a_malloc_of_its_own(tickmark, trace, tmp_path, native):
    source = tmp_path / "own.c"
    source.write_text(
        "#include <stddef.h>\nvoid *__libc_malloc(size_t);\n"
        "void *malloc(size_t size) { return __libc_malloc(size); }\nint main(void) {}\n"
    )
    assert "defines malloc itself" in tickmark("run", "--heap", "-o", trace, native(source)).stderr


def test_a_static_program_gets_a_message(tickmark, native, trace):
    program = native("allocating.c", "-static")
    result = tickmark("run", "--heap", "-o", trace, program, "family")
    assert result.returncode == 0 and not trace.exists()
    assert "will not be profiled" in result.stderr and "is statically linked" in result.stderr


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_a_setuid_program_gets_a_message(tickmark, allocating, trace, tmp_path):
    program = shutil.copy(allocating, tmp_path)
    os.chown(program, 65534, -1)
    os.chmod(program, 0o4755)
    result = tickmark("run", "--heap", "-o", trace, program, "family")
    assert result.returncode == 0
    assert "will not be profiled" in result.stderr and "is setuid" in result.stderr


def test_a_profile_names_its_program_and_explains_its_last_snapshot(tickmark, trace):
    assert tickmark("run", "--heap", "-o", trace, "--", "jq", "-n", "1").returncode == 0
    report = tickmark.report(trace)
    assert report["program"] == "jq"
    assert report["snapshots"][-1]["resident_parts"]["allocator_used"] > 0
