"""What docs/compatibility.md promises, held against the records in promises/."""

import platform
import re
import struct
import subprocess

import pytest
from conftest import ROOT
from promises import records
from promises.records import HERE, RELEASES, answer, losses
from test_damage import CHUNK_HEADER, RECORDS, chunks_of

ANSWERS = records.recorded_answers()
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the record is of x86-64")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("promises")
    records.prepare(folder)
    return folder


@pytest.mark.parametrize("command", ANSWERS, ids=lambda command: command[:60])
def test_an_old_command_gives_its_old_answer(command, folder):
    assert list(losses(ANSWERS[command], answer(command, folder))) == [], command


@on_x86_64
@each_release
def test_a_host_that_a_release_compiled_runs_with_todays_library(release, tmp_path):
    """Its inline code shares hashes, keys and headers with the library, which no type shows."""
    records.build_sample(tmp_path, records.unpack(release / "sample.s.gz", tmp_path))
    commands = (release / "commands.txt").read_text().splitlines()
    assert commands
    for command in commands:
        assert list(losses(ANSWERS[command], answer(command, tmp_path))) == [], command


@on_x86_64
@each_release
@pytest.mark.unsanitized("the sanitizers change no type")
def test_the_binary_interface_has_only_gained(release, tmp_path):
    old, new = records.unpack(release / "abi.xml.gz", tmp_path), tmp_path / "new.xml"
    for description in (old, records.describe_abi(new)):
        whole = set(re.findall(r"<class-decl name='tmk_(\w+)' size", description.read_text()))
        shared = "config collection code site_ thread_ stream_ value_ tree_ edges_ edge_"
        assert whole >= set(shared.split()), "the library needs debug information"
    command = ["abidiff", "--no-added-syms", old, new]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_no_name_has_left_the_headers():
    names = set(records.NAMES.read_text().split())
    assert "TMK_CALL/2" in names
    assert sorted(names - records.c_names()) == []


def test_the_header_has_the_commands_version(tickmark):
    major, minor, patch = map(int, tickmark.output("--version").split()[1].split("."))
    header = (ROOT / "include" / "tickmark.h").read_text()
    assert f"#define TMK_VERSION {major * 10000 + minor * 100 + patch} " in header


def test_rare_words_are_still_in_the_source():
    """No golden trace brings these out, so only their spelling is held here."""
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    words = re.sub(r"#.*", "", (HERE / "rare_words.txt").read_text()).split()
    assert [word for word in words if f'"{word}"' not in source] == []


def test_the_traces_of_version_1_hold_all_of_that_format(folder):
    traces = [path.read_bytes() for path in folder.glob("*.1")]
    assert {data[8] for data in traces} == {1}
    chunks = [(data, chunk) for data in traces for chunk in chunks_of(data)]
    assert {chunk.kind for _, chunk in chunks} == {*range(1, 8), *range(0x101, 0x105)}
    numbers = set()
    for data, chunk in chunks:
        if chunk.kind == RECORDS:
            packed = chunk.start + CHUNK_HEADER + 56
            [columns] = struct.unpack_from("<8xI", data, packed)
            headers = struct.unpack_from("<16x" + "I12x" * columns, data, packed)
            numbers |= {header >> 18 for header in headers}
    assert numbers >= set(range(1, 16))
    classes = """event gauge phase pause concurrent stopping collection mark counter total histogram
        log_histogram class code calls heap sizes"""
    declared = set(re.findall(rb"([a-z_]+)\t\w+\t\w+[\t\n]", b"".join(traces)))
    assert [name for name in classes.split() if name.encode() not in declared] == []


def test_the_records_hold_no_absolute_path(tmp_path):
    paths = [records.unpack(archive, tmp_path) for archive in HERE.rglob("*.gz")]
    for path in [*paths, records.ANSWERS]:
        found = re.findall(rb"(?<![\w.<])/(?!proc/self/|dev/)[a-z]{3,}/[\w/]+", path.read_bytes())
        assert found == [], path.name


@pytest.mark.parametrize(
    "new, kept",
    [
        ('{"n": 1, "rows": [{"a": 1}, {"a": 2}], "notes": ["Other words.", "More."]}', True),
        ('{"n": 1, "m": 0, "rows": [{"a": 1, "b": 0}, {}, {"a": 2}], "notes": ["Old."]}', True),
        ('{"m": 1, "rows": [{"a": 1}, {"a": 2}], "notes": ["Old."]}', False),
        ('{"n": true, "rows": [{"a": 1}, {"a": 2}], "notes": ["Old."]}', False),
        ('{"n": 1, "rows": [{"a": 2}, {"a": 1}], "notes": ["Old."]}', False),
        ('{"n": 1, "rows": [{"a": 1}], "notes": ["Old."]}', False),
        ('{"n": 1, "rows": [{"a": 1}, {"a": 2}], "notes": "Old."}', False),
    ],
)
def test_only_additions_and_new_wording_keep_an_answer(new, kept):
    old = records.parse('{"n": 1, "rows": [{"a": 1}, {"a": 2}], "notes": ["Old."]}')
    assert (not list(losses(old, records.parse(new)))) == kept
