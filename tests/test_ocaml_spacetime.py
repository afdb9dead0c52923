"""Spacetime profiles, from files built by hand: no current compiler writes them."""

import struct
import subprocess

import pytest
from ocaml_files import allocation, cell, framed, marshal, node, snapshot, spacetime

DIRECT, INDIRECT, ALLOCATION = range(3)
MOMENTS = [
    *snapshot(1.0, (1, 2, 10), (2, 1, 4), scanned=20),
    *[2, b"late\xff", 5.0],
    *snapshot(2.0, (1, 6, 30), (2, 2, 8), (3, 1, 100)),
]


def profile(main=0x1000, ping=0x2000, pong=0x3000, leaf=0x4000, moments=MOMENTS, **options):
    """`main` calls `ping`, which forms a tail chain with `pong`. It also calls `leaf`, which has no
    node, through a closure. `pong` allocates both by itself, inlined, and in C."""
    first = node(ping, 0, 50, *allocation(1, 70))
    in_c = cell(0x9000, *allocation(3, 100)[:2], is_call=False)
    first.fields[2] = node(pong, first, 49, *allocation(2, 12), in_c, 1)
    root = node(main, first, 1, cell(leaf, 0, 7))
    shapes = {
        main: [(DIRECT, main + 1, ping), (INDIRECT, main + 2)],
        ping: [(DIRECT, ping + 1, pong), (ALLOCATION, ping + 2)],
        pong: [(DIRECT, pong + 1, ping), (ALLOCATION, pong + 2), (DIRECT, pong + 3, leaf)],
    }
    frames = {
        main + 1: [(b"main.ml", 1)],
        ping + 1: [(b"game.ml", 10)],
        ping + 2: [(b"game.ml", 11)],
        pong + 2: [(b"game.ml", 20), (b"list.ml", 3)],
        pong + 3: [(b"game.ml", 21)],
    }
    return spacetime(moments, frames, shapes, cell(0x8000, root, 0), **options)


def sites(rows, key):
    return [(row["location"], row[key]) for row in rows]


def test_snapshots_sites_and_calls(tickmark, trace):
    trace.write_bytes(profile())
    report = tickmark.report(trace)
    assert report["complete"] and "warnings" not in report
    live = [(row["live_bytes"], row["live_blocks"]) for row in report["snapshots"]]
    assert live == [(112, 3), (1104, 9)]
    assert report["allocated_bytes"] == 8 * 182
    assert "processor time" in tickmark.output("report", trace)
    peak = [("game.ml:21", 800), ("game.ml:11", 240), ("list.ml:3", 64)]
    assert sites(report["top_sites"], "live_bytes") == peak
    assert report["calls"] == {"0x2000": 50, "0x3000": 50, "0x4000": 8}
    assert report["event_counts"] == {"late\ufffd": 1}
    assert report["counters"]["live_without_site"]["max"] == 48
    assert report["counters"]["heap_size"]["max"] == 16 * 64
    times = [row["time_ns"] for row in tickmark.dump(trace)]
    assert times == sorted(times) and times[-1] == 5 * 10**9


def test_backtraces_have_inlined_and_c_frames(tickmark, trace):
    trace.write_bytes(profile())
    tree = tickmark.output("heap", trace, "--bottom-up", "--all", "--show", "allocated")
    names = [line.split()[-1] for line in tree.splitlines() if "%" in line]
    callers = ["game.ml:10", "main.ml:1", "0x8000"]
    assert names[:5] == ["0x9000", "game.ml:21", *callers]
    assert names[-5:] == ["list.ml:3", "game.ml:20", *callers]


@pytest.mark.parametrize("flag, bias", [("-no-pie", 0), ("-pie", 0x55AA00007000)])
def test_an_executable_names_the_functions(tickmark, native, trace, tmp_path, flag, bias):
    source = tmp_path / "game.c"
    names = "main", "ping", "pong", "leaf"
    body = "(void) { volatile int step = 1; return step; }\n"
    source.write_text("".join(f"int {name}{body}" for name in names))
    program = native(source, "-fPIE", "-O0", "-falign-functions=16", flag)
    table = subprocess.run(["nm", program], capture_output=True, text=True, check=True).stdout
    addresses = {row[2]: int(row[0], 16) for row in map(str.split, table.splitlines()) if row[2:]}
    trace.write_bytes(profile(*[addresses[name] + bias for name in names]))
    report = tickmark.report(trace, "--executable", program)
    assert report["calls"] == {"ping": 50, "pong": 50, "leaf": 8}
    assert "pong" in tickmark.output("heap", trace, "--by", "function", "--executable", program)

    trace.write_bytes(profile(0x10002, 0x20002, 0x30002))
    for path, cause in (program, "not the program"), (source, "not an executable"):
        result = tickmark("report", trace, "--executable", path)
        assert result.returncode == 2 and cause in result.stderr


def test_a_killed_program_leaves_snapshots(tickmark, trace):
    whole = profile()
    end = 29 + len(b"".join(map(marshal, MOMENTS)))
    for size, count in (29, 0), (end - 1, 1), (end, 2), (end + 100, 2):
        trace.write_bytes(whole[:size])
        report = tickmark.report(trace)
        assert len(report.get("snapshots", [])) == count
        assert not report["complete"] and "ends early" in report["warnings"][0]
        assert not {"allocated_bytes", "top_sites", "calls"} & set(report)


def test_deep_recursion(tickmark, trace):
    depth, trie = 30000, 0
    for _ in range(depth):
        trie = node(0x1000, trie, 1)
    trace.write_bytes(spacetime([], {}, {0x1000: [(DIRECT, 0x1001, 0x1000)]}, trie))
    assert tickmark.report(trace)["calls"] == {"0x1000": depth}


def test_a_node_that_does_not_fit_its_shape(tickmark, trace):
    shapes = {0x1000: [(ALLOCATION, 0x1001)]}
    trace.write_bytes(spacetime([], {}, shapes, node(0x1000, 0, 0, *allocation(1, 5))))
    assert "do not fit" in tickmark.report(trace)["warnings"][0]


@pytest.mark.parametrize(
    "body", [b"\x13" + b"\xff" * 8, b"\x15" + b"\xff" * 8, b"\x04\x01", b"\x11" * 99, b"\x90" * 99]
)
def test_lengths_and_references_are_not_trusted(tickmark, trace, body):
    trace.write_bytes(profile()[:29] + marshal(0) + framed(body))
    assert "damaged" in tickmark.report(trace)["warnings"][0]


def test_refusals(tickmark, trace):
    huge = profile()[:29] + struct.pack(">II3Q", 0x8495A6BF, 0, 2**40, 1, 1)
    for content, cause in (profile(version=3), "version 3"), (huge, "2 GiB"):
        trace.write_bytes(content)
        result = tickmark("report", trace)
        assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("unknown_words", [100, 100_000])
def test_blocks_without_a_site_count_against_a_budget(tickmark, trace, unknown_words):
    trace.write_bytes(profile(moments=snapshot(1.0, (1, 2, 10), scanned=10 + unknown_words)))
    whole, material = 8 * (10 + unknown_words), unknown_words > 100
    report = tickmark.report(trace)
    assert report["peak_bytes"] == 80
    assert (f"the peak is {whole} bytes" in " ".join(report.get("warnings", []))) == material
    assert tickmark("check", trace, "--max-peak", whole - 1).returncode == 1
    assert tickmark("check", trace, "--max-peak", whole).returncode == material


def test_a_second_file_joined_on_is_not_dropped_in_silence(report):
    one = profile()
    found = report(one + one)
    assert len(found["snapshots"]) == 2 and not found["complete"]
    assert f"byte {len(one)} of {2 * len(one)}, and the rest was not read" in found["warnings"][0]
