"""GHC's heap profiles and ticky-ticky reports, built by hand."""

import re

import pytest
from ghc_files import HEAP_PROFILE, TICKY, ticky


def snapshots(found):
    return [(each["time_ns"], each["live_bytes"]) for each in found.get("snapshots", [])]


def test_heap_profile(report):
    found = report(HEAP_PROFILE)
    assert found["complete"] and found["program"] == 'prog "x" +RTS -hc'
    assert snapshots(found) == [(250_000_000, 123), (1_000_001_000, 40)]
    assert (found["max_live_bytes"], found["duration_ns"]) == (123, 1_500_000_000)
    assert "processor time" in found["notes"][0]
    assert found["labels"] == ["(,)", "END_SAMPLE of\ta band", "VOID"]


def test_bands_of_one_name_are_added(tickmark, trace):
    trace.write_bytes(HEAP_PROFILE)
    assert re.search(r"103 B +83\.7% +\(,\)", tickmark.output("heap", trace))


def test_a_short_run_has_no_figures(report):
    found = report(HEAP_PROFILE[: HEAP_PROFILE.index(b"BEGIN_SAMPLE 0.25")] + HEAP_PROFILE[-32:])
    assert found["complete"] and not {"snapshots", "max_live_bytes"} & found.keys()


def test_an_unfinished_sample_is_dropped(report):
    found = report(HEAP_PROFILE[: HEAP_PROFILE.index(b"END_SAMPLE 1.0")])
    assert not found["complete"] and "cut short" in found["warnings"][0]
    assert snapshots(found) == [(250_000_000, 123)] and "VOID" not in found["labels"]


@pytest.mark.parametrize("count", [b"1x", b"-1", b"9" * 20, b"1\0" + b"0"])
def test_a_bad_band_spoils_its_sample(report, count):
    found = report(HEAP_PROFILE.replace(b"\t100", b"\t" + count))
    assert not found["complete"] and "from line 8" in found["warnings"][0]
    assert snapshots(found) == [(1_000_001_000, 40)]


def test_ticky(report, tickmark, trace):
    found = report(TICKY)
    assert found["complete"] and found["program"] == "./prog a b +RTS -r"
    assert found["calls"] == {"go{v s1} (Main) (fun) in r2": 7, "Main.x{v r2}": 0}
    assert {name: counter["sum"] for name, counter in found["counters"].items()} == {
        "ALLOC_HEAP_tot": 4096,
        "ENT_DYN_THK_MANY_ctr": 6,
        "ENT_PAP_ctr": 3,
        "ENT_PERM_IND_ctr": 0,
        "GC_FAILED_PROMOTION_ctr": 2,
    }
    assert (found["histograms"], found["allocated_bytes"]) == ({"RET_NEW_hst": [1, 0, 5]}, 4096)
    assert tickmark.json("counters", trace)["groups"] == {"enters": 9}
    assert tickmark.output("report", trace).startswith("./prog a b +RTS -r\n")


def test_bytes_of_instances_show_only_if_they_were_counted(tickmark, trace):
    trace.write_bytes(TICKY)
    objects = tickmark.json("counters", trace)["code_objects"]
    assert [code["instance_bytes"] for code in objects] == [0, 16]
    assert re.search(r"instances .*\n.*\n.* 16 B +Main\.x", tickmark.output("counters", trace))
    trace.write_bytes(ticky([(7, 48, 0, "i", "go")]))
    for form in [], ["--json"]:
        assert "instance" not in tickmark.output("counters", trace, *form)


@pytest.mark.parametrize("recent", [False, True])
def test_numbers_that_fill_or_overflow_their_fields(tickmark, trace, recent):
    full = 10**11 if recent else 10**10
    rows = [
        (10**12, 1, 0, "i", "wide entries"),
        (10**10, full, full, "i" * 70, "all full"),
        (3, 100 * full, 5, "", "wide bytes"),
        (2, full, 100 * full, "L", "touching"),
    ]
    trace.write_bytes(ticky(rows[:3], recent))
    found = tickmark.json("counters", trace)
    assert "warnings" not in found
    assert [
        (code["entries"], code["allocated_bytes"], code["function"])
        for code in found["code_objects"]
    ] == [(row[0], row[1], row[4]) for row in rows[:3]]

    trace.write_bytes(ticky(rows[3:], recent))
    found = tickmark.report(trace)
    assert found["calls"] == {"touching": 2} and "run together" in found["warnings"][0]


def test_ticky_from_standard_error_with_no_closures(report):
    found = report(ticky([], command="the program's own words\n") + b"3 goodbyes\n")
    assert found["complete"] and found["allocated_bytes"] == 4096
    assert not {"calls", "program"} & found.keys() and "goodbyes" not in found["counters"]


@pytest.mark.parametrize(
    "end, key", [(b"(Main)", "calls"), (b"HEAP_tot", "counters"), (b"hst_2", "histograms")]
)
def test_a_cut_report_has_no_part_of_a_figure(report, end, key):
    found = report(TICKY[: TICKY.index(end)])
    assert not found["complete"] and "cut short" in found["warnings"][0]
    assert key not in found


@pytest.mark.parametrize("content", [HEAP_PROFILE, TICKY], ids=["hp", "ticky"])
def test_other_ways_of_writing_text(report, content):
    expected = report(content)
    foreign = re.sub(rb"(\d)\.(\d)", rb"\1,\2", content).replace(b"\n", b"\r\n")
    assert report(b"\xef\xbb\xbf" + foreign) == expected
    assert report(content.rstrip()) == expected


@pytest.mark.parametrize("cut", [0, 40])
@pytest.mark.parametrize(
    "first, second",
    [(HEAP_PROFILE, HEAP_PROFILE.replace(b"100", b"900")), (TICKY, ticky([(9, 8, 0, "", "new")]))],
    ids=["hp", "ticky"],
)
def test_only_the_first_of_two_runs_is_read(report, first, second, cut):
    first = first[: len(first) - cut]
    alone, joined = report(first), report(first + second)
    assert not joined["complete"] and "more than one run" in joined["warnings"][-1]
    for key in "program", "duration_ns", "snapshots", "max_live_bytes", "calls", "counters":
        assert joined.get(key) == alone.get(key)


def test_names_need_not_be_utf8(report):
    assert "VO\ufffd" in report(HEAP_PROFILE.replace(b"VOID", b"VO\xe9"))["labels"]
    assert "Main.\ufffd{v r2}" in report(TICKY.replace(b"Main.x", b"Main.\xe9"))["calls"]
    assert report(TICKY.replace(b"PAP_ctr", b"PAP_\xf0"))["counters"]["ENT_PAP_\ufffd"]["sum"] == 3


@pytest.mark.parametrize(
    "content, cause",
    [
        (lambda: HEAP_PROFILE + b"x" * 2**21, "line 19 of"),
        (lambda: TICKY[:-36] + b"".join(b"1 c%d\n" % n for n in range(10_000)), "10000 counters"),
        (lambda: b"./a\n\nALLOCATIONS: 5 (20 words total: 5 admin)\n", "from before GHC 8"),
    ],
)
def test_refusals_name_their_cause(tickmark, trace, content, cause):
    trace.write_bytes(content())
    result = tickmark("report", trace)
    assert result.returncode == 2 and cause in result.stderr
