"""Native places get their functions, files and lines, and never those of another binary."""

import os
import random
import re
import resource
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, FORKING, ROOT, SANITIZE

SOURCE = ROOT / "tests" / "programs" / "symbols.c"
SYMBOLS_CHUNK = b"TMK\x8b" + struct.pack("<I", 7)


def at(mark):
    lines = SOURCE.read_text().split("\n")
    [number] = [number for number, line in enumerate(lines, 1) if f"/* in {mark} */" in line]
    return f"{SOURCE}:{number}"


EXPECTED = {
    300: [("inner", at("inner")), ("middle", at("middle")), ("outer", at("outer"))],
    200: [("shop::stock", at("older_rust"))],
    100: [("shop::sell", at("newer_rust"))],
}


def frames(tickmark, trace):
    """The frames of each site by its bytes, innermost first, and the warnings."""
    view = tickmark.json("heap", trace, "--bottom-up", "--all")
    found = {}
    for row in view["allocated"]["rows"]:
        found.setdefault(row["allocated_bytes"], []).append((row.get("function"), row["location"]))
    return found, view.get("warnings", [])


def assert_only_offsets(found):
    assert found.keys() == EXPECTED.keys()
    for [(function, location)] in found.values():
        assert function is None and re.fullmatch(r"symbols\+0x[0-9a-f]+", location)


@pytest.fixture
def program(build, tmp_path):
    """program(*flags) is a copy that a test may change."""
    return lambda *flags: shutil.copy(build("symbols", *flags), tmp_path)


@pytest.fixture
def run(tickmark, trace):
    def run_program(*command, **options):
        env = {"ASAN_OPTIONS": "verify_asan_link_order=0"} | FORKING
        return tickmark("run", "-o", trace, "--", *command, env=env, **options)

    return run_program


@pytest.mark.parametrize(
    "flags", [(), ("-O0",), ("-gdwarf-4", "-no-pie"), ("-gz",), ("-Wl,--build-id=none",)]
)
def test_a_trace_is_resolved_when_it_is_read(tickmark, record, program, flags):
    assert frames(tickmark, record(program(*flags))) == (EXPECTED, [])


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_names(tickmark, record, tmp_path, compiler):
    if SANITIZE:
        pytest.skip("not under sanitizers: the two compilers' runtimes differ")
    libraries = [f"-L{BUILD}/lib", "-ltickmark", f"-Wl,-rpath,{BUILD}/lib"]
    source = ["-x", "c++", "-O2", "-g", f"-I{ROOT}/include", SOURCE]
    subprocess.run([compiler, *source, "-o", tmp_path / "cxx", *libraries], check=True)
    found, _ = frames(tickmark, record(tmp_path / "cxx"))
    assert found[300] == EXPECTED[300]
    assert found[400] == [("shop::shelf<int>::fill", at("fill"))]
    assert found[500] == [("shop::shelf<int>::fill(int)::{lambda()#1}::operator()", at("lambda"))]


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_run_stores_symbols(tickmark, run, trace, program, ending):
    path = program()
    assert "inner" in run(path, ending).stderr
    os.remove(path)
    found, warnings = frames(tickmark, trace)
    assert found == EXPECTED
    assert ["never closed" in warning for warning in warnings] == [True] * (ending == "kill")


def test_run_stores_symbols_in_every_trace(tickmark, run, trace, program):
    path = program()
    run("sh", "-c", '"$0"; "$0"; "$0"', path)
    os.remove(path)
    traces = trace.parent.glob("trace.tmk*")
    assert [frames(tickmark, each) for each in traces] == [(EXPECTED, [])] * 3


def test_run_leaves_the_trace_of_a_running_process_alone(tickmark, run, trace, program):
    reading, writing = os.pipe()
    with open(reading), open(writing, "w"):
        run(program(), "child", stdin=reading)
        [child] = trace.parent.glob("trace.tmk.*")
        assert SYMBOLS_CHUNK in trace.read_bytes()
        assert SYMBOLS_CHUNK not in child.read_bytes()
        assert frames(tickmark, child)[0] == {300: EXPECTED[300]}


def test_a_trace_with_no_room_for_symbols_stays_whole(tickmark, run, trace, program):
    path = program()
    run(path)
    size = trace.read_bytes().index(SYMBOLS_CHUNK)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 100, size + 100))

    result = run(path, preexec_fn=limit)
    assert result.returncode == 0 and "cannot store symbols" in result.stderr
    assert frames(tickmark, trace) == (EXPECTED, [])


def test_damaged_symbols_are_looked_up_again(tickmark, run, trace, program):
    run(program())
    trace.write_bytes(trace.read_bytes().replace(b"middle", b"muddle"))
    found, [warning] = frames(tickmark, trace)
    assert found == EXPECTED and "damaged" in warning


def rebuild(path, program):
    program("-O0")


def touch(path, program):
    os.utime(path, (1, 1))


def replace_by(make):
    def replace(path, program):
        os.remove(path)
        make(path)

    return replace


@pytest.mark.parametrize(
    "flags, change, cause",
    [
        ((), rebuild, "has changed"),
        (("-Wl,--build-id=none",), touch, "has changed"),
        ((), replace_by(lambda path: None), "No such file"),
        ((), replace_by(os.mkfifo), "not an executable"),
        ((), replace_by(os.mkdir), "not an executable"),
        ((), replace_by(lambda path: os.symlink("/dev/zero", path)), "not an executable"),
        ((), replace_by(lambda path: shutil.copy(SOURCE, path)), "not an executable"),
    ],
)
def test_another_file_is_never_misread(tickmark, record, program, flags, change, cause):
    path = program(*flags)
    trace = record(path)
    change(path, program)
    found, [warning] = frames(tickmark, trace)
    assert_only_offsets(found)
    assert path in warning and cause in warning
    assert tickmark.report(trace)["complete"]


@pytest.mark.parametrize("flags", [(), ("-gdwarf-4",), ("-gz",)])
def test_damage_to_a_program_leaves_its_figures(tickmark, record, program, flags):
    path = Path(program(*flags))
    trace = record(path)
    whole = path.read_bytes()
    # The compiler's name comes after the code, and before the debug information and the symbols.
    first = re.search(rb"GCC: |clang version", whole).start()
    chance = random.Random(1)
    for _ in range(15):
        damaged = bytearray(whole)
        for _ in range(chance.choice([1, 10, 100])):
            byte = chance.choice([0, 255, *chance.randbytes(2)])
            damaged[chance.randrange(first, len(whole))] = byte
        path.write_bytes(damaged)
        rows = tickmark.json("heap", trace, "--all")["allocated"]["rows"]
        assert sum(row["allocated_bytes"] for row in rows) == sum(EXPECTED)


def test_a_stripped_program_shows_offsets(tickmark, record, build, program):
    path = program()
    subprocess.run(["strip", path], check=True)
    found, warnings = frames(tickmark, record(path))
    assert_only_offsets(found)
    assert not warnings
    offset = found[200][0][1].split("+")[1]
    line = subprocess.check_output(["addr2line", "-e", build("symbols"), offset], text=True)
    assert line.split()[0] == at("older_rust")


def test_a_symbol_table_alone_gives_functions(tickmark, record, program):
    found, _ = frames(tickmark, record(program("-g0")))
    names = {size: function for size, [(function, _)] in found.items()}
    assert names == {300: "outer", 200: "shop::stock", 100: "shop::sell"}


def test_a_linked_debug_file_counts_only_if_it_matches(tickmark, record, build, program):
    path = program()
    debug = f"{path}.debug"
    subprocess.run(["objcopy", "--only-keep-debug", path, debug], check=True)
    subprocess.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", path], check=True)
    trace = record(path)
    assert frames(tickmark, trace) == (EXPECTED, [])
    shutil.copy(build("symbols", "-O0"), debug)
    assert_only_offsets(frames(tickmark, trace)[0])
    os.remove(debug)
    os.mkfifo(debug)
    assert_only_offsets(frames(tickmark, trace)[0])


def test_debug_information_shared_by_dwz(tickmark, record, program, tmp_path):
    path = program()
    shared = tmp_path / "shared.debug"
    subprocess.run(["dwz", "-m", shared, path, shutil.copy(path, f"{path}.twin")], check=True)
    trace = record(path)
    assert frames(tickmark, trace) == (EXPECTED, [])
    os.remove(shared)
    os.mkfifo(shared)
    [(function, _)] = frames(tickmark, trace)[0][300]
    assert function == "outer"


def test_split_debug_files_are_not_opened(tickmark, record, build):
    path = build("symbols", "-gsplit-dwarf")
    for split in path.parent.glob("*.dwo"):
        split.unlink()
        os.mkfifo(split)
    assert frames(tickmark, record(path))[0][300] == [("outer", at("inner"))]


@pytest.mark.unsanitized("qsort is the sanitizer's")
def test_debug_files_are_found_by_build_id(tickmark, record, program):
    function, location = frames(tickmark, record(program(), "libc"))[0][50][0]
    assert "sort" in function and re.fullmatch(r"stdlib/[mq]sort\.c:\d+", location)
