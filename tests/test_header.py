"""What the header accepts, refuses and leaves behind, under each compiler."""

import platform
import re
import subprocess

import pytest
from conftest import BUILD, ROOT
from scenarios import fields, run, whole_report

pytestmark = pytest.mark.unsanitized("these tests choose their own compilers")

WHOLE_API = ROOT / "tests" / "programs" / "whole_api.c"
COMPILERS = {
    "gcc": ["gcc", "-xc", "-std=c11", "-Wstrict-prototypes", "-Wmissing-prototypes"],
    "clang": ["clang", "-xc", "-std=c11", "-Wstrict-prototypes", "-Wmissing-prototypes"],
    "g++": ["g++", "-xc++", "-std=c++17"],
    "clang++": ["clang++", "-xc++", "-std=c++17"],
}
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wcast-qual -Werror".split()
LIBRARY = [f"-L{BUILD}/lib", "-ltickmark", f"-Wl,-rpath,{BUILD}/lib"]
DECLARATIONS = """#include <tickmark.h>
TMK_EVENT(pair, demo, "Two fields", (ptr, pool), (bytes, size))
TMK_EVENT(bare, demo, "No field")
TMK_PHASE(minor, TMK_PAUSE, "A pause")
TMK_GAUGE(heap, bytes, "A gauge")
TMK_COUNTER(ticks, "A counter")
TMK_TOTAL(lengths, demo, "A total")
TMK_ALLOCATION_CLASS(thunk, "A class")
"""

each_compiler = pytest.mark.parametrize("compiler", COMPILERS)


def compile_text(compiler, text, *flags):
    command = [*COMPILERS[compiler], f"-I{ROOT}/include", "-", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def compile_whole_api(compiler, *flags):
    result = compile_text(compiler, WHOLE_API.read_text(), *STRICT, *flags)
    assert (result.returncode, result.stderr) == (0, "")


@each_compiler
@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-DTMK_LEVEL=2"]], ids=" ".join)
def test_the_whole_interface_compiles_cleanly_and_records(
    compiler, flags, tickmark, record, tmp_path
):
    compile_whole_api(compiler, *flags, "-o", tmp_path / "program", *LIBRARY)
    trace = record(tmp_path / "program")
    report = whole_report(tickmark, trace)
    assert report["event_counts"] == {"zebra_plain": 1, "zebra_numbers": 1, "zebra_texts": 1}
    assert report["counters"]["zebra_counter"]["sum"] == 3
    assert fields(tickmark.dump(trace), "zebra_texts") == [{"a": "zebra", "b": "ze", "c": "zebra"}]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 has Intel's syntax")
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_counters_count_in_intel_syntax(compiler, tickmark, record, tmp_path):
    program = tmp_path / "program"
    compile_whole_api(compiler, "-O2", "-masm=intel", "-o", program, *LIBRARY)
    assert whole_report(tickmark, record(program))["counters"]["zebra_counter"]["sum"] == 3


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", ["-flto"]),
        ("gcc", ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]),
        ("clang", ["-fdata-sections", "-Wl,--gc-sections,-z,start-stop-gc"]),
        ("gcc", ["-static"]),
    ],
    ids=["lto", "gc-sections", "start-stop-gc", "static"],
)
def test_sites_survive_the_linker(compiler, flags, tickmark, record, tmp_path):
    program = tmp_path / "program"
    compile_whole_api(compiler, "-O2", *flags, "-o", program, "-xnone", BUILD / "lib/libtickmark.a")
    assert whole_report(tickmark, record(program))["events"] == 3


@each_compiler
def test_level_0_leaves_nothing_and_needs_no_library(compiler, trace, tmp_path):
    program = tmp_path / "program"
    compile_whole_api(compiler, "-O0", "-DTMK_LEVEL=0", "-o", program)
    assert not re.search(rb"(?i)zebra|tmk_", program.read_bytes())
    run(program, TICKMARK_OUTPUT=trace)
    assert not trace.exists()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level, site", [(0, "TMK_EMIT"), (1, "TMK_EMIT_CRITICAL")])
def test_a_site_above_the_level_leaves_no_instruction(compiler, level, site):
    def assembly(statement):
        text = f"{DECLARATIONS} int cost(void); void work(void) {{ {statement} }}"
        output = compile_text(compiler, text, f"-DTMK_LEVEL={level}", "-O2", "-S", "-o-").stdout
        return re.findall(r"(?m)^\t[a-z].*", re.search(r"(?s)work:.*?\.cfi_endproc", output)[0])

    assert assembly(f"{site}(pair, 0, cost());") == assembly("")
    assert assembly("cost();") != assembly("")


COUNT = "too (few|many) arguments|no matching function|convert.*end_of_fields"
TYPE = "pointer|conversion|no matching function"
MISTAKES = {
    "TMK_EMIT(pair, pointer);": COUNT,
    "TMK_EMIT(pair, pointer, 1, 2);": COUNT,
    "TMK_EMIT(bare, 1);": COUNT,
    "TMK_EMIT(pair, pointer, pointer);": TYPE,
    "TMK_EMIT_UNTIMED(pair, 7, 1);": TYPE,
    "TMK_EMIT_CRITICAL(pair, pointer, pointer);": TYPE,
    "TMK_SET(heap, pointer);": TYPE,
    "TMK_ADD(ticks, pointer);": TYPE,
    "TMK_ALLOCATION(pointer);": TYPE,
    "TMK_OBSERVE(lengths, pointer);": TYPE,
    "TMK_CLASS_ALLOCATE(thunk, 1, pointer, 0);": TYPE,
    "TMK_CALL(1, pointer);": TYPE,
    "TMK_SITE_ALLOCATE(1, pointer, 8);": TYPE,
    "TMK_SNAPSHOT_ADD(pointer, 8);": TYPE,
    "TMK_CLASS_ALLOCATE(ticks, 1, 1, 0);": "is_class",
    "TMK_TICK(lengths);": "is_counter",
    "TMK_EMIT(undeclared, 1);": "undeclared",
    "TMK_BEGIN(ticks);": "is_phase",
    "TMK_TICK(minor);": "is_counter",
    "TMK_SET(pair, 1);": "is_gauge",
}


@each_compiler
@pytest.mark.parametrize("level", [0, 1])
def test_each_mistake_is_an_error_that_points_at_its_line(compiler, level):
    """No warning flag is given. One file holds every mistake, each in a function of its own."""
    text = DECLARATIONS + "".join(
        f"static void mistake_{index}(char *pointer) {{ {statement} }}\n"
        for index, statement in enumerate(MISTAKES)
    )
    limit = ["-ferror-limit=0"] if "clang" in compiler else []
    result = compile_text(compiler, text, f"-DTMK_LEVEL={level}", "-fsyntax-only", *limit)
    messages = re.split(r"(?m)^(?=\S+ (?:error|warning): )", result.stderr)
    errors = [message for message in messages if re.match(r"\S+ error: ", message)]
    for line, (statement, words) in enumerate(MISTAKES.items(), DECLARATIONS.count("\n") + 1):
        own = [error.split("\n")[0] for error in errors if f"<stdin>:{line}:" in error]
        assert any(re.search(words, error) for error in own), (statement, own)


@pytest.mark.parametrize(
    "text, message",
    [
        (
            'TMK_EVENT(wide, demo, ""' + "".join(f", (u64, f{n})" for n in range(17)) + ")",
            "wide has more than 16 fields",
        ),
        ('TMK_GAUGE(name, str, "")', "a gauge holds a number"),
        ('TMK_HISTOGRAM(wide, demo, "", 1025, 1)', "wide needs 1 to 1024 bins"),
    ],
    ids=["fields", "gauge", "histogram"],
)
def test_a_bad_declaration_says_what_is_wrong(text, message):
    result = compile_text("gcc", DECLARATIONS + text, "-fsyntax-only")
    assert result.returncode != 0
    assert message in result.stderr


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_an_event_in_a_shared_object_calls_only_the_slow_path(compiler, tmp_path):
    text = DECLARATIONS + "void work(void *pool) { TMK_EMIT(pair, pool, 1); TMK_TICK(ticks); }"
    assert compile_text(compiler, text, "-O2", "-fPIC", "-c", "-o", tmp_path / "o").returncode == 0
    needed = set(run("nm", "--undefined-only", "-j", tmp_path / "o").stdout.split())
    assert {name for name in needed if not re.search("^tmk_|_tmk_sites$|OFFSET", name)} == set()
    assert not re.search(r"\block\b", run("objdump", "-d", tmp_path / "o").stdout)


def test_each_public_header_stands_alone():
    headers = sorted((ROOT / "include" / "tickmark").glob("*.h"))
    assert headers
    for header in headers:
        text = f"#include <tickmark/{header.name}>"
        assert compile_text("gcc", text, *STRICT, "-fsyntax-only").stderr == ""
