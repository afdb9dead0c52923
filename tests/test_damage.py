"""Files that are cut, damaged, piped, still being written, or no trace at all."""

import json
import os
import random
import struct
import subprocess
from collections import Counter, namedtuple

import pytest
from conftest import TIMEOUT, environment

# From docs/format.md.
FILE_HEADER, CHUNK_HEADER, CHUNK_MAGIC = 16, 24, b"TMK\x8b"
PROCESS, RECORDS, TOTALS, END, LIVE = 1, 2, 3, 5, 0x100

Chunk = namedtuple("Chunk", "kind start stop stream")

ROUNDS = 1500


def chunks_of(data):
    offset = FILE_HEADER
    while (offset := data.find(CHUNK_MAGIC, offset)) >= 0:
        kind, size, stream = struct.unpack_from("<4xII12xI", data, offset)
        yield Chunk(kind, offset, offset + CHUNK_HEADER + size, stream)
        offset += CHUNK_HEADER + size


def contents(records):
    """What a dump holds, less its times, and less the labels that a lost definition takes along."""
    return Counter(
        (each["name"], each.get("role"), str(each["fields"] | {"pool": None}))
        for each in records
        if each.get("role") != "gap"
    )


class Original:
    """A trace of several chunks, and a place for spoilt copies of it."""

    def __init__(self, tickmark, path):
        self.tickmark, self.copy = tickmark, path.with_name("copy.tmk")
        self.data = path.read_bytes()
        self.chunks = list(chunks_of(self.data))
        self.records = tickmark.dump(path)
        self.contents = contents(self.records)
        self.report = tickmark.report(path)
        self.pieces = [each for each in self.chunks if each.kind == RECORDS and each.stream]
        assert self.report["complete"] and len(self.pieces) > 3

    def read(self, data):
        """The report of a spoilt copy, which must own up to any loss and invent nothing."""
        self.copy.write_bytes(data)
        report, records = self.tickmark.report(self.copy), self.tickmark.dump(self.copy)
        times = [each["time_ns"] for each in records]
        assert times == sorted(times)
        assert not contents(records) - self.contents
        assert report["events"] == sum("role" not in each for each in records)
        if report["complete"]:
            assert report == self.report
        else:
            assert report["warnings"]
        return report

    def changed(self, offset, replacement):
        stop = offset + len(replacement)
        return self.data[:offset] + replacement + self.data[stop:]

    def flipped(self, offset):
        return self.changed(offset, bytes([self.data[offset] ^ 0x10]))


@pytest.fixture(scope="module", params=["shared", "private"])
def original(request, build, tickmark, tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "trace.tmk"
    settings = {"TICKMARK_BUFFERS": "private"} if request.param == "private" else {}
    env = environment(TICKMARK_OUTPUT=path, **settings)
    subprocess.run([build("collector"), str(ROUNDS)], env=env, check=True, timeout=TIMEOUT)
    return Original(tickmark, path)


def test_a_cut_file_gives_more_the_longer_it_is(original):
    edges = [chunk.start + extra for chunk in original.pieces[:3] for extra in (0, 5, 24, 90)]
    anywhere = random.Random(1).sample(range(FILE_HEADER, len(original.data)), 15)
    events = []
    for size in sorted({FILE_HEADER, *edges, *anywhere, len(original.data) - 1}):
        report = original.read(original.data[:size])
        assert not report["complete"]
        events.append(report["events"])
    assert events == sorted(events) and (events[0], events[-1]) == (0, ROUNDS + 1)


@pytest.mark.parametrize("place", [0, 8, CHUNK_HEADER + 8, CHUNK_HEADER + 48, -9])
def test_a_damaged_chunk_costs_only_its_own_records(original, place):
    piece = original.pieces[1]
    report = original.read(original.flipped((piece.stop if place < 0 else piece.start) + place))
    assert f"damaged, first at byte {piece.start}." in report["warnings"][0]
    assert report["events"] > ROUNDS / 2 and report["event_counts"]["note"] == 1
    assert report["counters"]["barriers"] == original.report["counters"]["barriers"]
    assert report["duration_ns"] == pytest.approx(original.report["duration_ns"], abs=10_000)


def test_a_chunk_that_became_zeros_is_missed(original):
    for piece in original.pieces:
        report = original.read(original.changed(piece.start, bytes(piece.stop - piece.start)))
        assert not report["complete"]


def test_damage_to_any_sealed_chunk_is_noticed(original):
    for chunk in original.chunks:
        if chunk.kind < LIVE:
            report = original.read(original.flipped(chunk.start + CHUNK_HEADER + 1))
            assert not report["complete"], chunk
            if chunk.kind in (PROCESS, TOTALS, END):
                assert report["events"] == ROUNDS + 1


def test_live_chunks_cannot_spoil_a_closed_trace(original):
    data = bytearray(original.data)
    for chunk in original.chunks:
        if chunk.kind > LIVE:
            start, stop = chunk.start + CHUNK_HEADER, chunk.stop
            data[start:stop] = random.Random(start).randbytes(stop - start)
    assert original.read(data) == original.report


def test_rubbish_anywhere(original):
    chance = random.Random(2)
    for _ in range(15):
        chunk = chance.choice(original.chunks)
        offset = chance.randrange(chunk.start, chunk.stop)
        original.read(original.changed(offset, chance.randbytes(chance.choice([1, 8, 5000]))))


def test_zeros_between_chunks_are_no_damage(original):
    start = original.pieces[1].start
    assert original.read(original.data[:start] + bytes(10000) + original.data[start:])["complete"]


def test_zeros_in_place_of_a_chunk_leave_a_gap(original):
    _, start, stop, _ = original.pieces[1]
    report = original.read(original.changed(start, bytes(stop - start)))
    assert (report["complete"], report["recording"]["gaps"]) == (False, 1)


def test_a_repeated_chunk_is_read_once(original):
    _, start, stop, _ = original.pieces[1]
    assert original.read(original.data + original.data[start:stop])["complete"]


def test_pipes_give_what_files_do(original, tickmark, tmp_path):
    for path in "-", "/dev/stdin":
        result = tickmark("report", path, "--json", input=original.data, text=False)
        assert json.loads(result.stdout) == original.report
    after_a_prefix = tmp_path / "after_a_prefix"
    after_a_prefix.write_bytes(b"prefix" + original.data)
    with after_a_prefix.open("rb", buffering=0) as file:
        file.seek(len(b"prefix"))
        assert json.loads(tickmark("report", "-", "--json", stdin=file).stdout) == original.report


def test_a_pipe_needs_a_temporary_folder(original, tickmark, tmp_path):
    result = tickmark("report", "-", input=original.data, text=False, env={"TMPDIR": tmp_path})
    assert (result.returncode, os.listdir(tmp_path)) == (0, [])
    absent = tmp_path / "absent"
    result = tickmark("report", "-", input=original.data, text=False, env={"TMPDIR": absent})
    assert result.returncode == 2 and str(absent) in result.stderr.decode()


def test_a_trace_can_be_read_while_it_is_written(build, tickmark, trace):
    host = subprocess.Popen([build("collector"), "5000"], env=environment(TICKMARK_OUTPUT=trace))
    while host.poll() is None:
        result = tickmark("dump", trace, "--json", "--name", "seg_alloc")
        bases = [int(json.loads(line)["fields"]["base"], 16) for line in result.stdout.splitlines()]
        assert bases == sorted(set(bases))
        assert set(bases) <= set(range(0xABD000, 0xABD000 + 5000 * 4096, 4096))
        assert len(bases) == 5000 or result.stderr
    assert host.returncode == 0 and tickmark.report(trace)["complete"]


@pytest.mark.parametrize("command", ["report", "dump"])
@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b"some text\n" * 100, "not a trace"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), "not a trace"),
        (b"\x89TMK\r\n\x1a\n\x01", "cut short"),
        (b"\x89TMK\r\n\x1a\n\x02" + bytes(100), "version 2"),
        (None, "Is a directory"),
    ],
    ids=["empty", "text", "image", "header", "newer", "directory"],
)
def test_what_is_no_trace_gets_one_line(tickmark, trace, command, content, cause):
    trace.mkdir() if content is None else trace.write_bytes(content)
    result = tickmark(command, trace)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in line and str(trace) in line


def test_an_endless_stream_of_something_else_is_refused(tickmark):
    assert tickmark("report", "/dev/zero").returncode == 2
