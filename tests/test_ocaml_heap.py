"""The size of OCaml 5's heap, and its figures by domain, from files built by hand."""

import re
from pathlib import Path

import pytest
from ocaml_files import BEGIN, END, GAUGE, LIFECYCLE, rings

MINOR, CYCLE, HANDLER, LEADER = 11, 23, 34, 35
ALLOCATED, POOLS, POOLS_LIVE, LARGE, SHARE = 5, 11, 12, 13, 17
RESUME, TERMINATE, GAP = 3, 7, 15


def inside(phase, time, length, records):
    return [(time, BEGIN, phase), *records, (time + length, END, phase)]


def emptying(time, allocated=4096):
    return inside(MINOR, time + 10, 10, [(time + 15, GAUGE, ALLOCATED, allocated)])


def minor(time):
    return inside(LEADER, time, 90, emptying(time))


def cycle(time, pools, large=0, role=LEADER, allocated=4096):
    levels = [(POOLS, pools), (POOLS_LIVE, pools // 2), (LARGE, large)]
    records = emptying(time, allocated) + [(time + 30, GAUGE, *level) for level in levels]
    return inside(role, time, 90, inside(CYCLE, time + 5, 80, records))


@pytest.fixture
def sizes(tickmark, trace):
    def of_collections(*domains, **options):
        trace.write_bytes(rings(*domains, **options))
        rows = tickmark.json("sql", trace, "SELECT heap_bytes FROM collections ORDER BY id")
        return [row["heap_bytes"] for row in rows]

    return of_collections


def test_the_shares_of_all_domains_are_added(sizes, tickmark, trace):
    main = [*minor(50), *cycle(200, 100, 20), *minor(300), *minor(500)]
    other = [*cycle(201, 1000, 3, HANDLER), (400, GAUGE, SHARE, 2000)]
    assert sizes(main, other) == [None, 8 * 1123, None, 8 * 2120]
    report = tickmark.report(trace)
    assert report["max_heap_bytes"] == 8 * 2120 and "max_live_bytes" not in report


def test_the_numbering_before_5_3(sizes):
    old = {MINOR: 10, CYCLE: 20, LEADER: 32}
    records = [(*row[:2], old[row[2]]) if row[1] != GAUGE else row for row in cycle(100, 70, 7)]
    assert sizes(records) == [8 * 77]


def test_words_of_four_bytes(sizes):
    assert sizes(cycle(100, 70, allocated=4092)) == [4 * 70]


@pytest.mark.parametrize("doubt", [(LIFECYCLE, TERMINATE, 1), (LIFECYCLE, RESUME, 0), (GAP, 0, 9)])
def test_a_doubtful_sum_waits_for_the_next_cycle(sizes, doubt):
    main = [*cycle(100, 10), (300, GAUGE, SHARE, 15), *minor(400), *cycle(600, 20)]
    other = [*cycle(101, 5, role=HANDLER), (200, *doubt), *cycle(599, 7, role=HANDLER)]
    assert sizes(main, other) == [8 * 15, None, 8 * 27]


def test_a_domain_that_is_ending_still_has_its_share(sizes):
    main = [*cycle(100, 10), *cycle(300, 10), *cycle(600, 15)]
    other = [*cycle(101, 5, role=HANDLER), (500, LIFECYCLE, TERMINATE, 1)]
    assert sizes(main, other) == [8 * 15, None, 8 * 15]


def test_no_size_is_given_before_all_rings_begin(sizes):
    overwritten = [(200, GAUGE, 0, 1)] * 50 + cycle(299, 5, role=HANDLER)
    assert sizes([*cycle(100, 10), *cycle(300, 10)], overwritten, size=64) == [None, 8 * 15]


def test_a_cycle_that_breaks_off_is_still_a_collection(sizes):
    assert sizes(cycle(100, 10)[:-2]) == [None]


@pytest.mark.parametrize("growth, rules", [(1 << 20, ["growing_heap"]), (0, [])])
def test_a_leak_is_found(report, growth, rules):
    records = [row for n in range(20) for row in cycle(n * 10**8, (1 << 20) + n * growth)]
    assert [finding["rule"] for finding in report(rings(records))["findings"]] == rules


@pytest.mark.parametrize("start, rules", [(1, ["growing_heap"]), (8, [])])
def test_a_heap_that_settles_to_its_overhead_is_no_leak(report, start, rules):
    """From its first quarter on, the heap grows 3.4 times or 2.1 times."""
    steps = [[*minor(n * 10**8), *cycle(n * 10**8 + 100, (start + n) << 20)] for n in range(20)]
    found = report(rings([record for step in steps for record in step]))
    assert [finding["rule"] for finding in found["findings"]] == rules


def test_figures_by_domain(tickmark, trace, report):
    main, other = [*cycle(100, 10), *minor(300)], cycle(101, 5, role=HANDLER)
    assert "by domain" not in " ".join(report(rings(main))["notes"])
    assert "by domain" in " ".join(report(rings(main, other))["notes"])
    manual = (Path(__file__).parent.parent / "docs" / "ocaml.md").read_text()
    pauses, phases, gauges = (
        [tuple(row.values()) for row in tickmark.json("sql", trace, query)]
        for query in re.findall(r"'(SELECT[^']*)'", manual)
    )
    assert pauses == [(0, 2, 180, 90), (1, 1, 90, 90)]
    assert {(0, "minor", 2, 20), (1, "minor", 1, 10)} <= set(phases)
    pools = "major_heap_pool_words"
    assert {(0, pools, 10, 10), (1, pools, 5, 5)} <= set(gauges)
