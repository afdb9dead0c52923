"""`tickmark dump`: its two forms, and its filters."""

import re

import pytest

ROUNDS = 10


@pytest.fixture
def trace(build, record):
    return record(build("collector"), ROUNDS)


def test_threads_are_merged_in_time_order(trace, tickmark):
    records = tickmark.dump(trace)
    times = [each["time_ns"] for each in records]
    assert times == sorted(times)
    pauses = [each for each in records if each["name"] in ("minor", "major")][-4:]
    assert [(each["role"], each["name"]) for each in pauses] == [
        ("begin", "major"),
        ("begin", "minor"),
        ("end", "minor"),
        ("end", "major"),
    ]
    assert pauses[0]["thread"] == pauses[3]["thread"] != pauses[1]["thread"] == pauses[2]["thread"]


def test_json_fields(trace, tickmark):
    segments = tickmark.dump(trace, "--name", "seg_alloc")
    assert list(segments[0]) == ["time_ns", "thread", "name", "fields"]
    assert [each["fields"] for each in segments] == [
        {"pool": pool, "base": hex(0xABD000 + 4096 * index), "size": 4096}
        for index, pool in enumerate(["0x1000"] * 5 + ["young space"] * 5)
    ]
    [note] = tickmark.dump(trace, "--name", "note")
    text = '\033[2J\x9b\ufffd "quoted"\n'
    assert note["fields"] == {"text": text, "weight": 0.1, "level": "high"}
    collection = tickmark.dump(trace, "--name", "collection")[0]["fields"]
    assert list(collection.values()) == ["nursery full", 0, 1 << 20, 1024, 4096, 1024]


def test_text_matches_json_line_for_line(trace, tickmark):
    lines = tickmark.output("dump", trace).splitlines()
    for line, each in zip(lines, tickmark.dump(trace), strict=True):
        seconds, nanoseconds = divmod(each["time_ns"], 10**9)
        assert line.startswith(f"{seconds:4}.{nanoseconds:09} [{each['thread']}")
    shown = {re.sub(r".*?\[\d+ ", "[", line, count=1) for line in lines}
    assert shown >= {
        "[main] seg_alloc pool=0x1000 base=0xabd000 size=4096",
        "[main] seg_alloc pool=<young space> base=0xac6000 size=4096",
        "[main] begin minor",
        "[main] next roots",
        "[main] gauge depth value=-4",
        '[helper] note text="\\u001b[2J\\u009b\ufffd \\"quoted\\"\\n" weight=0.1 level=high',
    }


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_no_control_character_is_printed(trace, tickmark, form):
    assert tickmark.output("dump", trace, *form).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "filters, names",
    [
        (["--kind", "seg"], ["seg_alloc"] * 10),
        (["--kind", "app, gauge"], ["depth"] * 10 + ["note"]),
        (["--name", "note", "--name", "sweep"], ["sweep", "note", "sweep"]),
        (["--kind", "phase", "--thread", "helper"], ["minor", "minor", "sweep"]),
        (["--kind", "seg", "--name", "note"], []),
        (["--address", "0xABD000", "--address", "0xabe000"], ["seg_alloc"] * 2),
        (["--address", "0x1000", "--kind", "seg"], ["seg_alloc"] * 10),
        (["--address", "young space"], ["label"] + ["seg_alloc"] * 5),
        (["--address", hex(1 << 20)], []),
    ],
)
def test_filters(trace, tickmark, filters, names):
    assert [each["name"] for each in tickmark.dump(trace, *filters)] == names


def test_thread_by_id(trace, tickmark):
    records = tickmark.dump(trace)
    [helper] = [each["thread"] for each in records if each["name"] == "note"]
    assert tickmark.dump(trace, "--thread", helper) == [r for r in records if r["thread"] == helper]


def test_times_include_both_ends_and_keep_earlier_labels(trace, tickmark):
    segments = tickmark.dump(trace, "--kind", "seg")
    start, stop = segments[6]["time_ns"], segments[8]["time_ns"]
    times = ["--from", f"{start / 1e9:.9f}s", "--to", f"{stop / 1e3:.3f} us"]
    assert tickmark.dump(trace, "--kind", "seg", *times) == segments[6:9]


def test_a_misspelt_name_is_pointed_out(trace, tickmark):
    result = tickmark("dump", trace, "--name", "mnior")
    assert (result.returncode, result.stdout) == (0, "") and "'mnior'" in result.stderr


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--from", "5"], "such as 1.5s"),
        (["--to", "-1s"], "-1s"),
        (["--to", "1e30s"], "1e30s"),
        (["--from", "2s", "--to", "1s"], "later than"),
        (["--address", "0xg"], "0xg"),
        (["--kind"], "--kind needs a value"),
    ],
)
def test_bad_filters_get_one_line(tickmark, arguments, cause):
    result = tickmark("dump", "trace.tmk", *arguments)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2 and cause in line
