"""`tickmark heap`, and the heap's part of `report` and `dump`.

The figures follow from programs/heap_views.c. One trade makes 100 pairs of 16 bytes in stock, and
in each of three sales 200 more and a string of 1,000 bytes.
"""

import re
import signal

import pytest
from scenarios import run, under, whole_report

THREADS = 4


@pytest.fixture
def program(build):
    return build("heap_views")


@pytest.fixture
def trading(program, record):
    return record(program, "trading")


@pytest.fixture
def heap(tickmark):
    return lambda trace, *options: tickmark.json("heap", trace, *options)


def columns(view, *keys):
    return [tuple(row.get(key) for key in keys) for row in view["rows"]]


def words(text):
    return [line.split() for line in text.splitlines()]


def warnings(document):
    return " ".join(document.get("warnings", []))


@under("default", "flight", "private")
def test_the_report_has_the_promised_keys(program, record, tickmark, settings):
    report = whole_report(tickmark, record(program, "trading", **settings))
    assert "warnings" not in report
    assert (report["allocations"], report["allocated_bytes"]) == (703 * THREADS, 14200 * THREADS)
    calls = dict(main=1, stock=1, sell=3, cons=700)
    assert report["calls"] == {name: THREADS * count for name, count in calls.items()}
    live = [(each["live_bytes"], each["live_blocks"]) for each in report["snapshots"]]
    assert live == [(1160, 11), (3800, 53), (1600, 100)]
    assert report["peak_bytes"] == 3800
    assert report["top_sites"] == [
        dict(location="shop.x:32", function="sell", live_bytes=3000, live_blocks=3),
        dict(location="list.x:2", function="cons", live_bytes=800, live_blocks=50),
    ]
    top = [(row["location"], row["allocated_bytes"]) for row in report["top_allocating_sites"]]
    assert top == [("list.x:2", 11200 * THREADS), ("shop.x:32", 3000 * THREADS)]


@pytest.mark.parametrize(
    "grouping, key, names",
    [
        ("site", "location", ["list.x:2", "shop.x:32"]),
        ("function", "function", ["cons", "sell"]),
        ("file", "file", ["list.x", "shop.x"]),
        ("type", "type", ["pair", "string"]),
    ],
)
def test_groupings(trading, heap, grouping, key, names):
    view = heap(trading, "--by", grouping)["allocated"]
    assert columns(view, key, "allocations") == list(zip(names, [700 * THREADS, 3 * THREADS]))


def test_top_down(trading, heap):
    view = heap(trading, "--top-down")["allocated"]
    rows = [(row["depth"], row["function"], row["allocations"], row["self"]["allocations"])
            for row in view["rows"]]
    each = [(0, "main", 703, 0), (1, "sell", 603, 3), (2, "cons", 600, 600), (1, "stock", 100, 0),
            (2, "cons", 100, 100)]
    assert rows == [(*where, THREADS * total, THREADS * own) for *where, total, own in each]


def test_bottom_up(trading, heap):
    view = heap(trading, "--bottom-up", "--depth", 2)["allocated"]
    assert columns(view, "depth", "location", "allocations", "cut") == [
        (0, "list.x:2", 700 * THREADS, None),
        (1, "shop.x:31", 600 * THREADS, True),
        (1, "shop.x:21", 100 * THREADS, True),
        (0, "shop.x:32", 3 * THREADS, None),
        (1, "shop.x:11", 3 * THREADS, None),
    ]


@pytest.mark.parametrize(
    "moment, rows",
    [
        (1, [("string", 1000), ("pair", 160)]),
        ("peak", [("string", 3000), ("pair", 800)]),
        ("end", [("pair", 1600)]),
    ],
)
def test_live_at_a_moment(trading, heap, moment, rows):
    view = heap(trading, "--at", moment, "--by", "type")["live"]
    assert columns(view, "type", "live_bytes") == rows


def test_growth(trading, heap):
    keys = "location", "growth_bytes", "growth_blocks"
    overall = heap(trading)["growth"]
    assert columns(overall, *keys) == [("list.x:2", 1440, 90), ("shop.x:32", -1000, -1)]
    between = heap(trading, "--since", 1, "--at", 2)["growth"]
    assert columns(between, *keys) == [("shop.x:32", 2000, 2), ("list.x:2", 640, 40)]


def test_a_call_point_lists_its_callees(trading, heap, tickmark):
    rows = heap(trading, "--show", "calls", "--by", "site")["calls"]["rows"]
    callees = {row["location"]: [(each["function"], each["calls"]) for each in row["callees"]]
               for row in rows}
    assert callees["shop.x:11"] == [("sell", 3 * THREADS), ("stock", THREADS)]
    assert callees["shop.x:31"] == [("cons", 600 * THREADS)]
    lines = words(tickmark.output("heap", trading, "--show", "calls"))
    assert ["2,400", "85.1%", "shop.x:31", "cons"] in lines and ["12", "0.4%", "sell"] in lines


def test_the_side_table_gives_the_peak_the_end_and_the_short_lived(program, record, heap):
    trace = record(program, "side_table")
    document = heap(trace)
    assert (document["peak"]["live_bytes"], document["end"]["live_bytes"]) == (5200, 200)
    at_peak = columns(document["live"], "location", "live_bytes")
    assert at_peak == [("shop.x:2", 5000), ("shop.x:1", 200)]
    assert columns(document["short_lived"], "location", "short_lived_blocks") == [("shop.x:3", 7)]
    since_peak = heap(trace, "--since", "peak")["growth"]
    assert columns(since_peak, "location", "growth_bytes") == [("shop.x:2", -5000)]


def test_a_pause_names_the_sites_that_survived_it(program, record, tickmark):
    trace = record(program, "collecting")
    report = whole_report(tickmark, trace)
    pauses = sorted(report["pauses"]["longest"], key=lambda pause: pause["time_ns"])
    sites = [[(site["location"], site["survived_bytes"], site["promoted_bytes"])
              for site in pause.get("sites", [])] for pause in pauses]
    assert sites == [[("shop.x:32", 3000, 0), ("list.x:2", 1600, 1600)], [("list.x:2", 32, 0)], []]
    assert report["survived_bytes"] == 4632
    assert [site["survived_bytes"] for site in report["top_surviving_sites"]] == [3000, 1632]
    assert "4.49 KiB survived: 65.2% from shop.x:32 (sell)" in tickmark.output("report", trace)
    dumped = [each["fields"] for each in tickmark.dump(trace, "--name", "survivors")]
    assert [each["survived_bytes"] for each in dumped] == [3000, 1600, 32]


def test_dump_has_a_line_for_each_snapshot(trading, tickmark):
    lines = tickmark.output("dump", trading, "--kind", "heap").splitlines()
    assert len(lines) == 3
    assert lines[0].endswith('snapshot label="opening" live_bytes=1160 live_blocks=11 rows=2')


def test_native_code_without_symbols(program, tickmark, trace):
    stripped = trace.with_name("heap_views")
    run("strip", program, "-o", stripped)
    address = run(stripped, "native", TICKMARK_OUTPUT=trace).stdout.strip()
    symbols = {line[-1]: line[0] for line in words(run("nm", program).stdout)}
    report = whole_report(tickmark, trace)
    assert report["calls"] == {address: 1}
    location = f"heap_views+{int(symbols['native'], 16) + 4:#x}"
    assert [site["location"] for site in report["top_allocating_sites"]] == [location]


def test_overflow_is_visible_and_totals_stay_exact(program, record, heap):
    document = heap(record(program, "trading", TICKMARK_NODE_LIMIT=5))
    assert document["allocated_bytes"] == 14200 * THREADS
    assert document["allocated"]["rows"][0]["location"] == "(overflow)"
    assert "TICKMARK_NODE_LIMIT" in warnings(document)


def test_misuse_is_counted(program, record, tickmark):
    report = whole_report(tickmark, record(program, "misusing"))
    assert report["misuse"] == dict(return_without_call=2, unknown_address=1, snapshot_not_ended=1)
    assert "2 times: a return without a call" in warnings(report)
    assert report["allocated_bytes"] == 14200


@pytest.mark.parametrize(
    "how, buffers, allocated, warning",
    [
        ("kill", "shared", 14200 * THREADS, "never closed"),
        ("flush_and_kill", "private", 14200 * THREADS, "allocation sites are as they stood at"),
        ("kill", "private", None, ""),
    ],
)
def test_a_killed_program(program, heap, trace, how, buffers, allocated, warning):
    settings = dict(TICKMARK_OUTPUT=trace, TICKMARK_BUFFERS=buffers)
    run(program, "trading", how, status=-signal.SIGKILL, **settings)
    document = heap(trace)
    assert (document["complete"], document.get("allocated_bytes")) == (False, allocated)
    assert warning in warnings(document)


@pytest.mark.parametrize(
    "kind, warning",
    [([], "was paused"), (["heap"], "kind heap was off"), (["call"], "kind call was off")],
)
def test_time_that_was_not_recorded_gets_a_warning(program, record, heap, tickmark, kind, warning):
    trace = record(program, "interrupted", *kind)
    assert warning in warnings(heap(trace)) and warning in warnings(tickmark.report(trace))


def test_flight_mode_says_that_snapshots_were_overwritten(program, record, heap):
    settings = dict(TICKMARK_MODE="flight", TICKMARK_FLIGHT_SIZE="64K")
    document = heap(record(program, "branching", 8, 256, 100, **settings))
    live = [snapshot["live_bytes"] for snapshot in document["snapshots"]]
    assert 0 < len(live) < 100 and live == [256 * size for size in range(101 - len(live), 101)]
    assert document["complete"] and "overwritten" in warnings(document)


def test_figures_that_are_unknown_are_left_out(program, record, tickmark):
    trace = record(program, "collecting", TICKMARK_KINDS="phase")
    keys = {"allocated_bytes", "peak_bytes", "snapshots", "top_sites", "calls", "survived_bytes"}
    assert not keys & set(tickmark.report(trace))
    assert "has no allocation sites" in tickmark.output("heap", trace)


def test_rows_that_are_left_out_are_counted(program, record, heap, tickmark):
    trace = record(program, "branching", 8, 256, 2)
    assert heap(trace)["allocated"]["rows_left_out"] == 256 - 20
    assert len(heap(trace, "--all")["allocated"]["rows"]) == 256
    assert "calls" not in heap(trace)
    overview = tickmark.output("heap", trace)
    assert overview.count("(251 more)") == 3 and len(overview.splitlines()) <= 32


@pytest.mark.parametrize(
    "options, line",
    [
        ([], "43.8 KiB 78.9% 2,800 list.x:2 cons"),
        (["--show", "growth"], "-1000 B -1 shop.x:32 sell"),
        (["--top-down"], "49.2 KiB 88.7% 11.7 KiB + sell"),
        (["--bottom-up", "--by", "type"], "43.8 KiB 78.9% 2,800 list.x:2 cons"),
        (["--show", "calls", "--top-down"], "2,412 85.5% 12 + sell"),
        (["--show", "snapshots"], r"1.56 KiB 100 clos\u001bing"),
    ],
)
def test_text(trading, tickmark, options, line):
    text = tickmark.output("heap", trading, *options)
    assert line in re.sub(" +", " ", text)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "options, message",
    [
        (["--at", 4], "no snapshot 4: the trace has 3"),
        (["--at", 0], "--at needs peak, end or"),
        (["--show", "dead"], "--show needs one of allocated, live"),
        (["--show", "allocated", "--at", 1], "--at goes only with"),
        (["--show", "short-lived"], "has no side table"),
        (["--show", "calls", "--by", "type"], "calls have no type"),
        (["--top-down", "--bottom-up"], "not both"),
    ],
)
def test_what_cannot_be_shown_is_an_error(trading, tickmark, options, message):
    result = tickmark("heap", trading, *options)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_resident_memory_beside_snapshots(build, record, heap, tickmark):
    trace = record(build("resident"))
    snapshots = heap(trace)["snapshots"]
    assert [(each.get("resident_bytes"), each.get("resident_parts")) for each in snapshots] == [
        (500, {"code_pages": 600}),
        (None, None),
        (900, {"code_pages": 100, "nursery": 250}),
        (700, None),
    ]
    listed = tickmark.output("heap", trace, "--show", "snapshots")
    assert re.findall(r" s +0 B +0 +(\d+|-)", listed) == ["500", "-", "900", "700"]
    parts = "number pages nursery rest\n1 600 B - -100 B\n3 100 B 250 B 550 B\n4 - - 700 B"
    assert words(listed)[-4:] == words(parts)
    overview = " ".join(tickmark.output("heap", trace).split())
    assert "900 B, with 0 B live 100 B Code 250 B Young objects 550 B The rest" in overview
