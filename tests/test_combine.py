"""`report` of several traces, against closed forms and the traces' own records."""

import json
import os
import shutil
import subprocess

import pytest
from compared_runs import Runs
from conftest import FORKING, environment
from workers import pause_lengths, percentile, worker

__all__ = ["worker"]


@pytest.fixture
def combined(tickmark):
    return tickmark.report


@pytest.fixture
def pair(worker):
    return worker("alone", 200, 0), worker("alone", 9, 2000, "explicit")


def family(trace):
    return sorted(trace.parent.glob(f"{trace.name}*"))


def by_location(rows, key):
    return {row["location"]: row[key] for row in rows if row[key]}


def test_percentiles_are_those_of_all_the_pauses(pair, combined, tickmark):
    lengths = pause_lengths(tickmark, *pair)
    pauses = combined(*pair)["pauses"]
    assert (pauses["count"], pauses["total_ns"], pauses["exact"]) == (209, sum(lengths), True)
    for key, per_mille in {"p50": 500, "p90": 900, "p99": 990, "p999": 999, "max": 1000}.items():
        assert pauses[f"{key}_ns"] == percentile(lengths, per_mille)
    assert [pause["duration_ns"] for pause in pauses["longest"]] == lengths[:-11:-1]


def test_a_pause_and_a_window_name_their_trace(pair, combined, tickmark):
    report, alone = combined(*pair), {str(trace): tickmark.report(trace) for trace in pair}
    for pause in report["pauses"]["longest"]:
        file = pause.pop("file")
        assert pause in alone[file]["pauses"]["longest"]
        assert by_location(pause["sites"], "survived_bytes") == {"server.c:2": 100}
    windows = [window for each in alone.values() for window in each["mmu"]]
    assert {window["window_ns"] for window in report["mmu"]} == {w["window_ns"] for w in windows}
    for window in report["mmu"]:
        file = window.pop("file")
        assert window in alone[file]["mmu"]
        rivals = [w["utilisation"] for w in windows if w["window_ns"] == window["window_ns"]]
        assert window["utilisation"] == min(rivals)
    recorded = sum(each["recorded_ns"] for each in alone.values())
    assert report["recorded_ns"] == recorded
    assert report["collector_share"] == report["pauses"]["total_ns"] / recorded
    assert report["duration_ns"] == max(each["duration_ns"] for each in alone.values())


def test_totals_add_up_and_sizes_do_not(pair, combined, tickmark):
    report = combined(*pair)
    assert report["complete"] and "warnings" not in report
    assert not {"pid", "snapshots"} & report.keys()
    assert (report["program"], report["event_counts"]) == ("workers", {"step": 209})
    assert report["collection_groups"] == [
        {"reason": "full", "generation": 0, "count": 200},
        {"reason": "explicit", "generation": 0, "count": 9},
    ]
    assert report["max_live_bytes"] == report["last_live_bytes"] == 25000
    assert report["counters"] == {
        "depth": {"sum": 20100 + 45, "count": 209, "min": 1, "max": 200, "last": 200},
        "replies": {"sum": 209 * 15, "count": 209},
        "requests": {"sum": 209 + 14},
    }
    assert report["histograms"] == {"replies": [0, 209, 0]}
    assert report["alloc_buckets"] == {"0-0": 6, "97-104": 209, "4097-8192": 2}
    assert [(node["name"], node["depth"], node["count"]) for node in report["phase_tree"]] == [
        ("minor", 0, 209),
        ("copy", 1, 209),
    ]
    phases = [tickmark.report(trace)["phases"]["minor"] for trace in pair]
    assert report["phases"]["minor"] == {
        key: (max if key == "max_ns" else sum)(each[key] for each in phases) for key in phases[0]
    }
    assert [(each["file"], each["pauses"], each["peak_bytes"]) for each in report["traces"]] == [
        (str(pair[0]), 200, 25000),
        (str(pair[1]), 9, 5900),
    ]


def test_sites_match_by_name(pair, combined):
    report = combined(*pair)
    sites = {"server.c:2": 20900, "server.c:1": 10000}
    assert by_location(report["top_allocating_sites"], "allocated_bytes") == sites
    assert by_location(report["top_sites"], "live_bytes") == sites
    assert by_location(report["top_surviving_sites"], "survived_bytes") == {"server.c:2": 20900}
    assert report["peak_bytes"] == report["allocated_bytes"] == 30900
    assert report["calls"] == {"serve": 209, "pad": 6, "load": 2}


def test_the_order_of_the_files_changes_no_figure(pair, combined):
    forwards, backwards = combined(*pair), combined(*reversed(pair))
    for report in forwards, backwards:
        del report["traces"], report["mmu"]  # windows can tie
        report.pop("findings", None)
    assert forwards == backwards


def test_the_text_names_the_traces(pair, tickmark):
    text = tickmark.output("report", *pair)
    assert "in the longest of 2 traces, 2 threads, 209 events" in text
    assert "Live at each trace's own peak, added up: 30.2 KiB in 211 blocks" in text
    longest = text.split("Longest pauses\n")[1].split("\n\n")[0]
    assert "2.tmk\n" in longest
    assert max(map(len, text.split("\n"))) <= 80


def test_a_report_has_one_form(pair, tickmark, tmp_path):
    result = tickmark("report", *pair, "--json", "--html", tmp_path / "page.html")
    assert result.returncode == 2 and "not both" in result.stderr
    assert not (tmp_path / "page.html").exists()


def test_what_a_child_inherits_counts_once(worker, combined):
    report = combined(*family(worker("forks", "blocks", 3, **FORKING)))
    assert len(report["traces"]) == 4 and "warnings" not in report
    assert (report["collections"], report["counters"]["requests"]["sum"]) == (60, 67)
    assert by_location(report["top_sites"], "live_bytes") == {
        "server.c:2": 6000,
        "server.c:1": 5000,
    }
    assert (report["allocated_bytes"], report["survived_bytes"]) == (11000, 6000)
    assert report["max_live_bytes"] == 8000


def test_a_process_that_allocates_nothing_adds_nothing(worker, combined):
    report = combined(*family(worker("delegates", **FORKING)))
    assert len(report["traces"]) == 3 and "warnings" not in report
    assert (report["allocated_bytes"], report["peak_bytes"]) == (1000, 1000)
    assert by_location(report["top_allocating_sites"], "allocated_bytes") == {"server.c:2": 1000}
    stranger = worker("delegates", **FORKING)
    assert "allocation sites" in combined(worker("alone", 1, 0), stranger)["warnings"][0]


def test_what_an_earlier_run_left_is_pointed_out(tickmark, build, combined, trace):
    command = "run", "-o", trace, "--", build("workers"), "forks", "blocks", 1
    settings = {"ASAN_OPTIONS": "verify_asan_link_order=0"} | FORKING
    assert tickmark(*command, env=settings).returncode == 0
    _, child = family(trace)
    assert "warnings" not in combined(trace, child)
    assert tickmark(*command, env=settings).returncode == 0
    (warning,) = combined(*family(trace))["warnings"]
    assert warning.endswith(f"another run left beside the main trace: {child}.")
    assert tickmark("check", *family(trace), "--max-pause=100s").returncode == 1


def test_snapshots_of_forked_children_are_not_added_up(worker, combined):
    report = combined(*family(worker("forks", "snapshots", 2, **FORKING)))
    assert not {"peak_bytes", "top_sites"} & report.keys()
    assert sorted(each["peak_bytes"] for each in report["traces"]) == [5000, 6000, 7000]
    (warning,) = report["warnings"]
    assert "inherited at a fork" in warning and warning.count("1.tmk.") == 2
    assert report["allocated_bytes"] == 8000


def test_a_figure_that_one_trace_lacks_is_left_out(worker, build, record, combined):
    profiled, plain = worker("alone", 10, 0), record(build("collector"), 10)
    report = combined(profiled, plain)
    withheld = {"peak_bytes", "top_sites", "top_allocating_sites", "survived_bytes", "calls"}
    assert not (withheld | {"max_heap_bytes", "promoted_bytes", "program"}) & report.keys()
    assert (report["max_live_bytes"], report["allocated_bytes"]) == (10240, 6000 + 40960)
    assert report["warnings"][0] == (
        f"Left out, because {profiled} cannot give them: the heap's size, promoted bytes."
    )
    assert report["warnings"][1].startswith(f"Left out, because {plain} cannot give them: alloc")
    assert report["warnings"][2].endswith("cover only those: barriers, replies and requests.")


def test_a_trace_without_pauses_does_not_dilute_the_share(worker, combined, tickmark):
    timed, untimed = worker("alone", 10, 100), worker("alone", 10, 100, TICKMARK_KINDS="all,-phase")
    report = combined(timed, untimed)
    assert report["collector_share"] == tickmark.report(timed)["collector_share"]
    assert "pauses" not in report["traces"][1]
    assert any(f"do not cover {untimed}," in warning for warning in report["warnings"])
    assert report["warnings"][-1].startswith(f"{untimed}: Unlike in other traces, the kind phase")


def test_warnings_name_their_traces(worker, combined, tickmark):
    whole, *cut = [worker("alone", 10, 0) for _ in range(6)]
    for trace in cut:
        os.truncate(trace, trace.stat().st_size - 8)
    sentences = tickmark.report(cut[0])["warnings"]
    report = combined(whole, *cut)
    assert not report["complete"]
    assert [each["complete"] for each in report["traces"]] == [True] + [False] * 5
    assert report["traces"][1]["warnings"] == sentences and "warnings" not in report["traces"][0]
    assert report["warnings"][0] == f"{cut[0]}, {cut[1]}, {cut[2]} and 2 more: {sentences[0]}"
    assert report["warnings"][0] in tickmark("report", whole, *cut).stderr


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_one_file_twice_is_refused(worker, tickmark, tmp_path, link):
    trace = worker("alone", 1, 0)
    link(trace, tmp_path / "again")
    for again in trace, tmp_path / "again", "-":
        with trace.open() as stdin:
            result = tickmark("report", trace, again, stdin=stdin)
        assert (result.returncode, result.stdout) == (2, "")
        assert f"{trace} and {again} are the same file" in result.stderr


def test_a_copy_is_pointed_out(worker, combined, tmp_path):
    trace = worker("alone", 1, 0)
    copy = shutil.copy(trace, tmp_path / "copy")
    assert combined(trace, copy)["warnings"] == [
        f"{copy}: This looks like a copy of {trace}, and counts again."
    ]


@pytest.mark.parametrize("place", [0, 1])
def test_one_bad_file_fails_the_report(worker, tickmark, tmp_path, place):
    files = [worker("alone", 1, 0)]
    files.insert(place, tmp_path / "missing")
    result = tickmark("report", *files)
    assert (result.returncode, result.stdout) == (2, "")
    assert "missing" in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.unsanitized("sanitizers hold on to freed memory")
def test_hundreds_of_traces_need_few_descriptors_and_little_memory(worker, tickmark, tmp_path):
    trace = worker("alone", 200, 0)
    copies = [shutil.copy(trace, tmp_path / f"copy{number}") for number in range(300)]
    limits = ["prlimit", "--nofile=16", f"--data={64 << 20}"]
    command = [*limits, tickmark.path, "report", "--json", *copies]
    output = subprocess.run(command, env=environment(), capture_output=True, check=True).stdout
    report = json.loads(output)
    assert (report["pauses"]["count"], report["allocated_bytes"]) == (60000, 300 * 25000)


@pytest.mark.unsanitized("adapters are preloaded")
def test_native_sites_match_at_any_address(native, tickmark, combined, tmp_path):
    program = native("boehm_heap.c", "-lgc")
    traces = [tmp_path / "a.tmk", tmp_path / "b.tmk"]
    for trace in traces:
        tickmark.output("run", "--heap", "-o", trace, "--", program, "peak")
    alone = by_location(tickmark.report(traces[0])["top_allocating_sites"], "allocations")
    assert any("boehm_heap.c:" in location for location in alone)
    together = by_location(combined(*traces)["top_allocating_sites"], "allocations")
    assert together == {location: 2 * count for location, count in alone.items()}


@pytest.mark.unsanitized("adapters are preloaded")
def test_a_boehm_child_does_not_count_what_its_parent_allocated(native, tickmark, combined, trace):
    tickmark.output("run", "-o", trace, "--", native("boehm_workers.c", "-lgc"))
    report = combined(*family(trace))
    assert len(report["traces"]) == 4
    assert report["allocated_bytes"] == pytest.approx(4 << 20, rel=0.1)


@pytest.mark.unsanitized("an adapter cannot be preloaded beside a sanitizer")
@pytest.mark.parametrize("parent, mebibytes", [("waits", 0), ("allocates", 1)])
def test_an_idle_boehm_parent_hides_nothing(native, tickmark, combined, trace, parent, mebibytes):
    tickmark.output("run", "--heap", "-o", trace, "--", native("boehm_workers.c", "-lgc"), parent)
    report = combined(*family(trace))
    allocated = sum(site["allocated_bytes"] for site in report["top_allocating_sites"])
    assert allocated == pytest.approx((3 + mebibytes) << 20, rel=0.1)
    (budget,) = tickmark.json("check", *family(trace), "--max-peak=1G")["budgets"]
    of_workers = sum(each.get("peak_bytes", 0) for each in report["traces"])
    assert budget["value"] - of_workers == pytest.approx(mebibytes << 20, rel=0.1)


def test_promotion_by_site_is_left_out_unless_every_trace_gives_it(combined, build, tmp_path):
    runs = Runs(build("compared"), tmp_path)
    steps = "promote 10", "promote 20", "survive 40"
    first, second, flat = (runs.scripted(step, "collect 100") for step in steps)
    [site] = combined(first, second)["top_surviving_sites"]
    assert site["promoted_bytes"] == 30
    [site] = combined(first, flat)["top_surviving_sites"]
    assert site["survived_bytes"] == 50 and "promoted_bytes" not in site
