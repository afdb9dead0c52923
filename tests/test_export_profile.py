"""The exports for pprof and for flame graphs."""

import shutil
from collections import Counter

import pytest
from consumers import export, load_in_pprof, pprof, read_folded, totals
from ghc_files import TICKY, profiled, two_collections

# What one thread of heap_views.c allocates, and how many threads do.
STOCK, SCRATCH, TEXT, THREADS = 1600, 9600, 3000, 4


@pytest.fixture
def trading(build, record):
    return record(build("heap_views"), "trading")


def by_leaf(samples, figure, part):
    sums = Counter()
    for sample in samples:
        sums[sample.stack[0][part]] += sample.values[figure]
    return +sums


def test_pprof_has_every_figure_of_the_report(tickmark, trading, tmp_path):
    samples = load_in_pprof(export(tickmark, tmp_path, "pprof", trading))
    report = tickmark.report(trading)
    assert totals(samples) == {
        "alloc_objects": report["allocations"],
        "alloc_space": report["allocated_bytes"],
        "inuse_objects": report["snapshots"][-1]["live_blocks"],
        "inuse_space": report["snapshots"][-1]["live_bytes"],
        "peak_objects": 53,
        "peak_space": report["peak_bytes"],
        "calls": sum(report["calls"].values()),
    }
    assert by_leaf(samples, "calls", 0) == report["calls"]
    for figure, rows, key in [
        ("alloc_space", "top_allocating_sites", "allocated_bytes"),
        ("peak_space", "top_sites", "live_bytes"),
    ]:
        assert by_leaf(samples, figure, 1) == {row["location"]: row[key] for row in report[rows]}
    [kept] = [each for each in samples if each.values["inuse_space"]]
    assert kept.stack == [("cons", "list.x:2"), ("stock", "shop.x:21"), ("main", "shop.x:11")]
    assert (kept.values["alloc_space"], kept.labels) == (THREADS * STOCK, ["type:[pair]"])


def test_the_weight_is_what_pprof_starts_with(tickmark, trading, tmp_path):
    assert "Type: alloc_space" in pprof(export(tickmark, tmp_path, "pprof", trading), "-top")
    path = export(tickmark, tmp_path, "pprof", trading, "--weight", "calls")
    assert "Type: calls" in pprof(path, "-top")


def test_folded_stacks(tickmark, trading, tmp_path):
    def stacks(*options):
        return read_folded(export(tickmark, tmp_path, "folded", trading, *options))

    assert stacks() == {
        "main;stock;cons": THREADS * STOCK,
        "main;sell;cons": THREADS * SCRATCH,
        "main;sell": THREADS * TEXT,
    }
    assert stacks("--weight", "peak_objects") == {"main;stock;cons": 50, "main;sell": 3}
    calls = {"main": 1, "main;stock": 1, "main;stock;cons": 100, "main;sell": 3}
    calls["main;sell;cons"] = 600
    assert stacks("--weight", "calls") == {stack: THREADS * each for stack, each in calls.items()}


def test_several_traces_add_up(build, record, tickmark, trading, tmp_path):
    first = shutil.move(trading, tmp_path / "first.tmk")
    traces = first, record(build("heap_views"), "side_table")
    reports = [tickmark.report(each) for each in traces]
    found = totals(load_in_pprof(export(tickmark, tmp_path, "pprof", *traces)))
    assert found["alloc_space"] == sum(each["allocated_bytes"] for each in reports)
    assert found["peak_space"] == sum(each["peak_bytes"] for each in reports)
    assert found["inuse_space"] == STOCK + 200
    stacks = read_folded(export(tickmark, tmp_path, "folded", *traces))
    assert sum(stacks.values()) == found["alloc_space"]


def test_survivors(build, record, tickmark, tmp_path):
    trace = record(build("heap_views"), "collecting")
    found = totals(load_in_pprof(export(tickmark, tmp_path, "pprof", trace)))
    assert found["survived_space"] == tickmark.report(trace)["survived_bytes"] == 4632
    assert "peak_space" not in found


def test_native_code_has_its_symbols(build, record, tickmark, tmp_path):
    trace = record(build("heap_views"), "native")
    samples = load_in_pprof(export(tickmark, tmp_path, "pprof", trace))
    [site] = tickmark.report(trace)["top_allocating_sites"]
    assert by_leaf(samples, "alloc_space", 1) == {site["location"]: 8}
    assert by_leaf(samples, "calls", 0) == {"native": 1}


def test_warnings_reach_pprof_and_the_terminal(build, record, tickmark, tmp_path):
    trace = record(build("heap_views"), "interrupted")
    [warning] = tickmark.json("heap", trace)["warnings"]
    assert warning in pprof(export(tickmark, tmp_path, "pprof", trace), "-top")
    assert warning in tickmark("export", trace, "--to", "folded", "-o", "-").stderr


def test_odd_names_stay_one_frame_each(build, record, tickmark, tmp_path):
    trace = record(build("exports", "-Wl,--wrap=tmk_os_thread_id", link="static"), "odd_functions")
    assert read_folded(export(tickmark, tmp_path, "folded", trace)) == {
        "'#semi:colon';new\\nline\\u001b[2J;bad\ufffd;'ends in 12'": 48
    }
    samples = load_in_pprof(export(tickmark, tmp_path, "pprof", trace))
    [stack] = [each.stack for each in samples if each.values["alloc_space"]]
    names = ["ends in 12", "bad\ufffd", "new\\nline\\u001b[2J", "#semi;colon"]
    assert [function for function, _ in stack] == names


def test_code_objects_give_calls(tickmark, trace, tmp_path):
    trace.write_bytes(TICKY)
    [sample] = load_in_pprof(export(tickmark, tmp_path, "pprof", trace))
    assert sample.values == {"calls": 7, "code_alloc_space": 48}
    assert read_folded(export(tickmark, tmp_path, "folded", trace)) == {sample.stack[0][0]: 7}


def test_a_census_has_no_allocations(tickmark, trace, tmp_path):
    trace.write_bytes(profiled())
    peak = tickmark.report(trace)["peak_bytes"]
    found = totals(load_in_pprof(export(tickmark, tmp_path, "pprof", trace)))
    assert found["peak_space"] == peak and not {"alloc_space", "peak_objects"} & found.keys()
    assert sum(read_folded(export(tickmark, tmp_path, "folded", trace)).values()) == peak
    result = tickmark("export", trace, "--to", "folded", "--weight", "alloc_space", "-o", "-")
    assert (result.returncode, result.stdout) == (2, "")
    assert "has no alloc_space, only inuse_space, peak_space" in result.stderr


@pytest.mark.parametrize("to", ["pprof", "folded"])
def test_no_profile_is_an_error(tickmark, trace, tmp_path, to):
    trace.write_bytes(two_collections())
    result = tickmark("export", trace, "--to", to, "-o", tmp_path / "out")
    assert result.returncode == 2 and "has no heap profile" in result.stderr
    assert list(tmp_path.iterdir()) == [trace]
