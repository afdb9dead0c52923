"""`tickmark report`, against closed forms and against figures worked out here from `dump`."""

import math
import os
import pty
import re

import pytest

ROUNDS = 100


@pytest.fixture
def trace(build, record):
    return record(build("collector"), ROUNDS)


def pauses_of(records):
    """(begin, end) of each pause. The program never nests them."""
    begun, pauses = {}, []
    for each in records:
        if each["name"] in ("minor", "major"):
            if each["role"] == "begin":
                begun[each["thread"]] = each["time_ns"]
            else:
                pauses.append((begun.pop(each["thread"]), each["time_ns"]))
    return pauses


def paused_within(pauses, start, stop):
    total = 0
    for begin, end in sorted(pauses):
        total += max(0, min(end, stop) - max(begin, start))
        start = max(start, end)
    return total


def test_counts_and_sizes(trace, tickmark):
    report = tickmark.report(trace)
    assert (report["complete"], report["lost_events"]) == (True, 0)
    assert "warnings" not in report and "copied_bytes" not in report
    assert (report["events"], report["event_counts"]) == (101, {"seg_alloc": 100, "note": 1})
    assert report["collections"] == 100
    assert report["collection_groups"] == [
        {"reason": "nursery full", "generation": 0, "count": 90},
        {"reason": "explicit", "generation": 1, "count": 10},
    ]
    assert (report["max_heap_bytes"], report["max_live_bytes"]) == (1 << 20, 102400)
    assert (report["allocated_bytes"], report["promoted_bytes"]) == (409600, 102400)
    assert (report["allocations"], report["alloc_buckets"]) == (100, {"9-16": 50, "129-256": 50})
    assert report["counters"] == {
        "barriers": {"sum": 5050},
        "depth": {"sum": 4550, "count": 100, "min": -4, "max": 95, "last": 95},
    }
    assert report["labels"] == ["young space"]


def test_rates(trace, tickmark):
    seconds = tickmark.dump(trace, "--name", "collection")[-1]["time_ns"] / 1e9
    report = tickmark.report(trace)
    assert report["allocated_bytes_per_second"] == pytest.approx(409600 / seconds, abs=1)
    assert report["promoted_bytes_per_second"] == pytest.approx(102400 / seconds, abs=1)


def test_pauses(trace, tickmark):
    lengths = sorted(end - begin for begin, end in pauses_of(tickmark.dump(trace)))
    pauses = tickmark.report(trace)["pauses"]
    assert (pauses["count"], pauses["total_ns"], pauses["exact"]) == (102, sum(lengths), True)
    for key, per_mille in {"p50": 500, "p90": 900, "p99": 990, "p999": 999, "max": 1000}.items():
        assert pauses[f"{key}_ns"] == lengths[math.ceil(102 * per_mille / 1000) - 1]
    assert [pause["duration_ns"] for pause in pauses["longest"]] == lengths[::-1][:10]
    parts = {name for pause in pauses["longest"] for name in pause.get("phases_ns", {})}
    assert parts == {"stop_threads", "roots", "copy"}


def test_share_and_utilisation_cover_recorded_time(trace, tickmark):
    records, report = tickmark.dump(trace), tickmark.report(trace)
    pauses = pauses_of(records)
    off, on = [each["time_ns"] for each in records if each.get("role") == "recording"][-2:]
    assert report["recording"]["paused_ns"] == on - off >= 20_000_000
    assert report["recorded_ns"] == report["duration_ns"] - (on - off)
    union = paused_within(pauses, 0, off)
    assert union < report["pauses"]["total_ns"]
    assert report["collector_share"] == pytest.approx(union / report["recorded_ns"], rel=1e-12)

    assert [point["window_ns"] for point in report["mmu"]][:3] == [10**5, 10**6, 10**7]
    for point in report["mmu"][:3]:
        width = point["window_ns"]
        starts = [min(begin, off - width) for begin, _ in pauses]
        worst = max(paused_within(pauses, start, start + width) for start in starts)
        assert point["utilisation"] == pytest.approx(1 - worst / width, abs=1e-12)


def test_phase_tree(trace, tickmark):
    report = tickmark.report(trace)
    children = {}
    for node in report["phase_tree"]:
        if node["depth"] == 0:
            inside = children[node["name"]] = []
        else:
            inside.append(node)
    assert children.keys() == {"minor", "major", "sweep"} and children["sweep"] == []
    for name, count in ("minor", 90), ("major", 10):
        counts = {node["name"]: node["count"] for node in children[name]}
        assert counts == {"stop_threads": count, "roots": count, "copy": count}
        phase = report["phases"][name]
        assert phase["count"] == count + 1
        assert phase["total_ns"] - phase["self_ns"] == sum(n["total_ns"] for n in children[name])


def test_text_has_every_section(trace, tickmark):
    result = tickmark("report", trace)
    assert (result.returncode, result.stderr) == (0, "")
    assert max(map(len, result.stdout.splitlines())) <= 80
    for pattern in [
        r"^Pauses\n.*p99\.9 +max\n +102 ",
        r"^  Collector share: \d",
        r"^  Stopping the threads: \d",
        r"^Longest pauses$",
        r"^Minimum mutator utilisation\n.*\n +100 us ",
        r"^    copy +90 ",
        r"^  nursery full +0 +90 +90\.0%$",
        r"^  live +100 KiB at most",
        r"^  allocated +400 KiB in all, at .*B/s$",
        r"^ +129 B +256 B +50 +50\.0%",
        r"^  depth +100 +-4 +45\.5 +95 +95$",
        r"^  barriers +5,050$",
        r"^  seg_alloc +100 +99\.0%$",
        r"^  Lost events: 0",
        r"^  Paused for \d",
        r"^  Recorder's time: ",
    ]:
        assert re.search(pattern, result.stdout, re.MULTILINE), pattern


def test_kinds_that_were_off_give_no_figures(build, record, tickmark):
    trace = record(build("collector"), 10, TICKMARK_KINDS="all,-phase,-seg")
    report = tickmark.report(trace)
    assert not report.keys() & {"pauses", "phases", "mmu", "collector_share"}
    assert (report["recording"]["kinds_off"], report["collections"]) == (["phase", "seg"], 10)
    assert "of the run: phase, seg." in tickmark.output("report", trace)


def test_a_cut_file_warns_once_on_a_terminal_and_also_when_redirected(trace, tickmark):
    os.truncate(trace, trace.stat().st_size - 1)
    result = tickmark("report", trace)
    assert result.returncode == 0
    assert "\nWarning: " in result.stdout and result.stderr.startswith("tickmark: warning: ")
    report = tickmark.report(trace)
    assert not report["complete"] and report["warnings"]

    controller, terminal = pty.openpty()
    with open(controller, "rb", buffering=0) as screen, open(terminal, "wb") as out:
        with open(trace.with_name("errors"), "w+") as errors:
            tickmark("report", trace, capture_output=False, stdout=out, stderr=errors)
            assert (b"Warning: " in screen.read(4096), errors.tell()) == (True, 0)


def test_standard_input(trace, tickmark):
    piped = tickmark("report", "-", "--json", input=trace.read_bytes(), text=False)
    assert piped.stdout.decode() == tickmark.output("report", trace, "--json")


@pytest.mark.parametrize("command", ["report", "dump"])
def test_a_full_disk_is_an_error(trace, tickmark, command):
    with open("/dev/full", "w") as full, open(trace.with_name("errors"), "w+") as errors:
        result = tickmark(command, trace, capture_output=False, stdout=full, stderr=errors)
        errors.seek(0)
        [line] = errors
    assert result.returncode == 2 and "No space left" in line


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["report"], "one trace file"),
        (["report", "a", "b"], "cannot open a"),
        (["report", "a", "--jsno"], "--jsno"),
        (["report", "a", "-xy"], "-x"),
        (["report", "missing\033.tmk"], "missing\\u001b.tmk"),
        (["report", __file__], "test_report.py"),
        (["reprot"], "reprot"),
    ],
)
def test_bad_usage_gets_one_line(tickmark, arguments, cause):
    result = tickmark(*arguments)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "") and cause in line


def test_help_and_version(tickmark):
    assert re.fullmatch(r"tickmark \d+\.\d+\.\d+\n", tickmark.output("--version"))
    for command in "report", "dump":
        assert f"\n  {command} " in tickmark.output("--help")
        lines = tickmark.output(command, "--help").splitlines()
        assert lines[0].startswith(f"Usage: tickmark {command} ") and max(map(len, lines)) <= 80
