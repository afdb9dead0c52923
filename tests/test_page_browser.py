"""The page in a browser, with real clicks and keys. programs/page.c gives the figures."""

import re
import subprocess
from functools import cache

import pytest
from browser import Page, open_browser
from conftest import ROOT, environment
from ocaml_files import ALLOC, COUNTER, FLUSH, eventlog
from selenium.webdriver import Keys

pytestmark = pytest.mark.unsanitized("test_page.py writes the same pages")

HOSTILE = "</script><img src=x onerror=alert(1)><!--\\u001b[2J\ufffd"


@pytest.fixture(scope="module")
def driver():
    with open_browser() as browser:
        yield browser


@pytest.fixture(scope="module")
def recorded(build, tmp_path_factory):
    @cache
    def run(scenario):
        trace = tmp_path_factory.mktemp("page") / f"{scenario}.tmk"
        settings = environment(TICKMARK_OUTPUT=trace)
        subprocess.run([build("page"), scenario], env=settings, check=True)
        return trace

    return run


@pytest.fixture
def show(driver, tickmark, tmp_path):
    """show(*traces) opens their page, which must log no error and fetch nothing."""
    shown = []

    def open_page(*traces):
        tickmark.output("report", *traces, "--html", tmp_path / "page.html")
        shown.append(Page(driver, tmp_path / "page.html"))
        return shown[-1]

    yield open_page
    assert shown[-1].complaints() == []
    fetched = {address for address in shown[-1].requests() if not address.startswith("data:")}
    assert fetched == {(tmp_path / "page.html").as_uri()}


def width_ms(page):
    figure, unit = page.text("#range").split()[:2]
    return float(figure) * {"ns": 1e-6, "µs": 1e-3, "ms": 1, "s": 1e3}[unit]


def test_the_first_screen_agrees_with_the_text_report(show, recorded, tickmark):
    page, report = show(recorded("plain")), tickmark.report(recorded("plain"))
    tiles = dict(zip(page.texts(".tile .name"), page.texts(".tile .figure")))
    text = tickmark.output("report", recorded("plain"))
    assert tiles["Collections"] == "5" and tiles["Allocated"] == "9.77 KiB"
    assert tiles["Longest pause"] in text and tiles["Collector share"] in text
    assert page.texts(".finding h3") == [finding["title"] for finding in report["findings"]]
    assert "Permission is hereby granted" in page.find("footer pre").get_attribute("textContent")
    assert "Thunks" in page.text("#counters") and "Arity" in page.text("#counters")

    before = page.find("body").value_of_css_property("background-color")
    page.press("header", "Light / dark")
    assert page.find("body").value_of_css_property("background-color") != before


def test_choosing_pauses_and_zooming(show, recorded, tickmark):
    page, report = show(recorded("plain")), tickmark.report(recorded("plain"))
    whole = width_ms(page)
    longest = report["pauses"]["longest"][0]
    assert "major" in page.text("#chosen h3")
    assert [row.split()[0] for row in page.rows("#chosen")[:2]] == ["mark", "sweep"]
    assert {"make.x:7 make 300 B 300 B", "barriers +33", "queue 21"} <= set(page.rows("#chosen"))

    page.press("#chosen", "Next")
    assert {"make.x:7 make 400 B 400 B", "barriers +44"} <= set(page.rows("#chosen"))
    middle = (longest["time_ns"] + longest["duration_ns"] / 2) / report["duration_ns"]
    page.pointer(".lanes", middle, 0.45).click().perform()
    assert "major" in page.text("#chosen h3")
    page.keys("z")
    assert width_ms(page) == pytest.approx(1.25 * longest["duration_ns"] / 1e6, rel=0.01)
    page.keys("p", "0", "+")
    assert "barriers +22" in page.rows("#chosen")
    assert width_ms(page) == pytest.approx(whole / 2, rel=0.01)
    before = page.text("#range")
    page.keys(Keys.ARROW_RIGHT)
    assert page.text("#range") != before and width_ms(page) == pytest.approx(whole / 2, rel=0.01)

    page.pointer("#scatter", 0.9, 0.5).double_click().perform()
    page.pointer("#scatter", middle, 0.08).click().perform()
    assert "major" in page.text("#chosen h3") and width_ms(page) == whole
    quarter = page.find("#scatter .u-over").size["width"] // 4
    drag = page.pointer("#scatter", 0.1, 0.5).click_and_hold()
    drag.move_by_offset(quarter, 0).release().perform()
    assert width_ms(page) == pytest.approx(whole / 4, rel=0.03)


def test_the_worst_window_and_the_table_of_collections(show, recorded):
    page = show(recorded("plain"))
    page.pointer("#utilisation", 0.03, 0.5).click().perform()
    assert page.text("#chosen h3") == "The worst 100 µs"
    page.press("#pauses", "100 ms")
    assert page.rows("#chosen")[0] == "major 100 ms 100.0%" and width_ms(page) == 125

    page.press("#collections", "Live")
    assert [row.split()[0] for row in page.rows("#collections .card:first-child")] == list("54321")
    page.keys(Keys.TAB, Keys.ENTER)
    assert "barriers +55" in page.rows("#chosen")


def test_bands_split_by_caller_and_the_flame_graph_follows(show, recorded):
    page = show(recorded("plain"))
    assert page.rows("#bands") == ["make.x:7 make 1.56 KiB 100.0%"]
    page.pointer("#bands", 0.01, 0.95).click().perform()
    assert page.rows("#bands") == ["parse.x:2 parse 300 B 75.0%", "print:2 print 100 B 25.0%"]
    assert page.texts(".frames button")[1:3] == ["parse 300 B", "print 100 B"]
    page.find("#bands input").send_keys(Keys.ARROW_RIGHT)
    assert page.texts(".frames button")[1] == "parse 600 B"
    page.press("#bands", "By type")
    assert page.rows("#bands") == ["pair 600 B 85.7%", "print 100 B 14.3%"]

    page.press("#flame", "Allocated")
    page.press("#flame", "Bottom-up")
    assert page.texts(".frames button")[1:3] == ["make 9.77 KiB", "parse 8.79 KiB"]
    page.find("#flame input").send_keys("PRI")
    assert page.text("#flame output") == "Matches: 1000 B (10.0%)"
    page.keys(Keys.TAB, Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ENTER)
    assert "parse" not in page.text(".frames") and "print 1000 B" in page.text(".frames")
    page.keys(Keys.ESCAPE)
    page.press("#flame", "Calls")
    assert page.texts(".frames button")[:2] == ["Calls, over the whole run 4", "make 2"]
    page.press("#flame", "Survived")
    assert page.texts(".frames button")[1] == "make 1.46 KiB"


def test_names_stay_text(show, recorded):
    page = show(recorded("hostile"))
    page.press("#bands", "By type")
    page.pointer(".lanes", 0.5, 0.45).perform()
    for part in ".warning", "#chosen", "#collections", "#bands", "#counters", ".tooltip":
        assert HOSTILE in page.text(part), part
    assert page.texts("img") == []


def test_a_thinned_page_says_so(show, recorded):
    page = show(recorded("crowded"))
    assert re.search(r"thinned\. It has [\d,]+ of the 60,000 pauses", page.text(".notice"))
    assert "The profile is thinned" in page.text("#heap")
    assert page.rows("#bands")[0].startswith("make.x:19000 make 1.00 MiB")


def test_several_traces_have_figures_but_no_timeline(show, recorded):
    page = show(recorded("plain"), recorded("hostile"))
    assert "no timeline" in page.text("#summary") and "in 10 pauses" in page.text(".tiles")
    assert page.texts("#timeline") == [] and "major" in page.text("#chosen h3")


def test_only_the_sections_with_data_are_shown(show, recorded):
    assert show(recorded("empty")).texts("h2") == []
    seeds = ROOT / "tests" / "fuzz" / "seeds"
    for seed, has, lacks in [
        ("ghc_hp/bands", "Heap", "Pauses"),
        ("ghc_ticky/closures", "Counters", "Timeline"),
        ("ghc_eventlog/collections", "Collections", "Heap"),
        ("mps/version2", "Timeline", "Calls"),
        ("ocaml_eventlog/paused", "Pauses", "Heap"),
        ("ocaml_events/domains", "Timeline", "Heap"),
        ("spacetime/tail_chain", "Heap", "Pauses"),
    ]:
        page = show(seeds / seed)
        assert has in page.texts("h2") and lacks not in page.texts("h2"), seed
        assert not re.search("NaN|undefined|Infinity", page.text("main")), seed


def test_what_pools_hold_is_not_called_live(show):
    page = show(ROOT / "tests" / "fuzz" / "seeds" / "mps" / "version2")
    notes = dict(zip(page.texts(".tile .name"), page.texts(".tile .note")))
    assert notes["Peak"].startswith("held") and notes["Largest heap"].startswith("after a coll")
    assert "Held in snapshots" in page.text("#timeline") and "Live" not in page.text("#heap")


def test_sizes_in_words_say_so(show, tmp_path):
    (tmp_path / "log").write_bytes(eventlog((1, ALLOC, 3, 2), (2, ALLOC, 1, 19), (3, FLUSH, 1)))
    page = show(tmp_path / "log")
    assert "Major-heap allocations by size" in page.texts("#counters h3")
    assert page.text(".histogram th") == "Words"
    assert page.rows(".histogram") == ["2 3 75.0%", "100 or more 1 25.0%"]


def test_a_gauge_is_described_with_its_chart_and_its_figures(show):
    page = show(ROOT / "tests" / "fuzz" / "seeds" / "mps" / "version2")
    assert "Memory that pools hold" in page.texts(".track-title small")
    assert "Memory that pools hold" in page.text("#counters")


@pytest.mark.parametrize("width", [1300, 500])
def test_no_figure_of_a_table_is_clipped(show, driver, tmp_path, width):
    samples = [(time, COUNTER, 2**50 + time, 8) for time in (1, 2)]
    (tmp_path / "log").write_bytes(eventlog(*samples, (3, ALLOC, 3, 2), (4, FLUSH, 1)))
    page = show(tmp_path / "log")
    driver.execute_script(f"document.body.style.width = '{width}px'")
    page.settle()
    assert f"{2**50 + 2:,}" in page.text("#counters")
    assert driver.execute_script(
        "return [...document.querySelectorAll('.scroll')]"
        ".every((holder) => holder.scrollWidth <= holder.clientWidth)"
    )


def test_the_keyboard_keeps_its_place_when_a_control_goes_away(show, recorded):
    page = show(recorded("plain"))
    page.find("#bands tbody tr").send_keys(Keys.ENTER)
    page.find(".trail button").send_keys(Keys.ENTER)
    assert page.texts(".trail :focus") == ["All sites"]
    page.find("[aria-label^=Hide]").send_keys(Keys.ENTER)
    assert len(page.texts("select:focus")) == 1
