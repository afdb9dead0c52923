"""The file that `report --html` writes. test_page_browser.py opens it."""

import json
import re

import pytest
from conftest import ROOT

SEEDS = sorted((ROOT / "tests" / "fuzz" / "seeds").glob("*/*"))


def data_of(page):
    return json.loads(re.search('id="data">(.*)</script>', page)[1])


def total_of(cells):
    return sum(cells[1::2])


@pytest.mark.parametrize("seed", SEEDS, ids=lambda seed: f"{seed.parent.name}-{seed.name}")
def test_the_page_of_every_format_has_the_figures_of_its_report(tickmark, seed):
    data = data_of(tickmark.output("report", seed, "--html", "-"))
    report = tickmark.report(seed)
    snapshots = report.pop("snapshots", [])
    assert data["report"] == {key: report[key] for key in report.keys() - {"labels", "calls"}}
    pauses = report.get("pauses", {"count": 0, "total_ns": 0})
    lengths = [pause[3] for pause in data["timeline"]["pauses"]]
    assert (len(lengths), sum(lengths)) == (pauses["count"], pauses["total_ns"])
    assert len(data["timeline"]["collections"]) == report.get("collections", 0)
    live = 0
    for moment in data.get("heap", {}).get("moments", []):
        live += total_of(moment["changes"])
        assert "number" not in moment or live == snapshots[moment["number"] - 1]["live_bytes"]


def test_thinning_keeps_the_longest_pauses_the_peaks_and_the_totals(tickmark, build, record):
    trace = record(build("page"), "crowded")
    data = data_of(tickmark.output("report", trace, "--html", "-"))
    timeline, heap = data["timeline"], data["heap"]
    assert timeline["thinned"]["pauses"] and timeline["thinned"]["tracks"] and heap["thinned"]
    assert 1000 < len(timeline["pauses"]) < 20000
    kept = {(pause[2], pause[3]): pause for pause in timeline["pauses"]}
    longest = tickmark.report(trace)["pauses"]["longest"]
    rows = [kept[pause["time_ns"], pause["duration_ns"]] for pause in longest]
    assert any(row[5] and row[5][2] >= 200e6 for row in rows)
    values = timeline["gauges"][0]["values"]
    assert (min(values), max(values), values[-1]) == (0, 1000000, 99)
    assert total_of(heap["allocated"]) == 20000 * 8
    assert total_of(heap["moments"][0]["changes"]) == 19999 * 8 + 2**20
    assert "make.x:19000" in data["names"] and len(heap["leaves"]) < 4 * 14000


def test_names_cannot_end_a_script_or_reach_a_terminal(tickmark, build, record):
    page = tickmark.output("report", record(build("page"), "hostile"), "--html", "-")
    assert "\x1b" not in page and "<img" not in page and "<!--" not in page
    assert any(name.startswith("</script><img") for name in data_of(page)["names"])


def test_a_pipe_gives_the_same_page(tickmark, build, record):
    trace = record(build("page"), "plain")
    piped = tickmark("report", "-", "--html", "-", input=trace.read_bytes(), text=False)
    whole = data_of(tickmark.output("report", trace, "--html", "-"))
    assert data_of(piped.stdout.decode()) == whole | {"files": ["-"]}


def test_a_failure_leaves_the_old_page_and_the_trace(tickmark, build, record, tmp_path):
    page, trace = tmp_path / "page.html", record(build("page"), "empty")
    page.write_text("old")
    before = trace.read_bytes()
    assert tickmark("report", tmp_path / "missing", "--html", page).returncode == 2
    assert tickmark("report", trace, "--html", trace).returncode == 2
    assert (page.read_text(), trace.read_bytes()) == ("old", before)
    assert sorted(tmp_path.iterdir()) == [page, trace]
