"""GHC eventlogs, built by hand."""

import pytest
from ghc_files import (
    END,
    NO_CAP,
    Eventlog,
    band,
    pack,
    profiled,
    stack,
    statistics,
    two_collections,
)
from scenarios import fields


def test_only_the_leader_of_a_collection_has_a_pause(report):
    found = report(two_collections())
    assert found["complete"] and "warnings" not in found
    assert (found["program"], found["pid"], found["duration_ns"]) == ("./a b", 77, 2000)
    assert [found["pauses"][key] for key in ("count", "total_ns", "max_ns")] == [2, 600, 500]
    assert {name: phase["total_ns"] for name, phase in found["phases"].items()} == {
        "gc_gen0": 100,
        "gc_gen1": 500,
    }
    assert (found["collections"], found["copied_bytes"]) == (2, 42)
    assert (found["max_live_bytes"], found["max_heap_bytes"]) == (333, 8192)
    assert found["allocated_bytes"] == 3010 + 700
    assert found["labels"] == ["café", "half", "main"]
    assert found["counters"]["sparks_created"]["sum"] == 7
    assert found["events"] == 24 and "BLOCK_MARKER" not in found["event_counts"]


def test_dump_has_every_event_in_time_order(tickmark, trace):
    trace.write_bytes(two_collections())
    records = tickmark.dump(trace)
    times = [record["time_ns"] for record in records]
    assert times == sorted(times)
    events = [record for record in records if "role" not in record]
    assert len(events) == 24
    ends = [(each["time_ns"], each["thread"]) for each in events if each["name"] == "GC_END"]
    assert ends == [(200, 0), (260, 1), (1500, 1)]
    assert fields(records, "THREAD_LABEL") == [{"thread": 1, "text": "main"}]
    assert fields(records, "mark") == [{"text": "half"}]
    assert [
        (each["allocated_bytes"], each["heap_bytes"], each.get("live_bytes"))
        for each in fields(records, "collection")
    ] == [(1200, 4096, None), (2500, 8192, 333)]


def waiting(waits_us, pause_us):
    """Cap 0 leads a collection each second, and cap 1 stops for it at the last moment."""
    log = Eventlog()
    leader, other = [], []
    for index, wait in enumerate(waits_us):
        request = index * 10**9
        start = request + wait * 1000
        end = start + pause_us * 1000
        leader += [("REQUEST_SEQ_GC" if index % 2 else "REQUEST_PAR_GC", request)]
        leader += [("GC_START", start), statistics(end + 1, 0, 8), ("GC_END", end)]
        other += [("GC_START", start - 1), ("GC_END", end + 2)]
    return log.file(log.block(0, *leader[:1]), log.block(1, *other), log.block(0, *leader[1:]))


@pytest.mark.parametrize(
    "waits_us, pause_us, material",
    [
        ([5, 300_000], 200, True),
        ([9000] * 6, 200, True),
        ([9000] * 5, 200, False),
        ([9000] * 6, 10_000, False),
        ([900] * 100, 200, False),
    ],
    ids=["one long", "many slow", "little in all", "less than the pauses", "many quick"],
)
def test_the_wait_for_threads_to_stop(tickmark, trace, waits_us, pause_us, material):
    trace.write_bytes(waiting(waits_us, pause_us))
    found = tickmark.report(trace)
    waits = [found["phases"]["stop_threads"][key] for key in ("count", "total_ns", "max_ns")]
    assert waits == [len(waits_us), sum(waits_us) * 1000, max(waits_us) * 1000]
    assert found["pauses"]["total_ns"] == len(waits_us) * pause_us * 1000
    (remark,) = found.get("warnings", []) + found.get("notes", [])
    assert "wait for threads to stop" in remark and ("warnings" in found) == material
    assert bool(tickmark("check", trace, "--max-pause", "20ms").returncode) == material


def test_a_wait_is_a_phase_before_its_pause(tickmark, trace):
    trace.write_bytes(waiting([7], 2))
    records = [each for each in tickmark.dump(trace) if each["thread"] == 0]
    assert [(each["time_ns"], each["name"]) for each in records if "role" in each][:4] == [
        (0, "stop_threads"),
        (7000, "stop_threads"),
        (7000, "gc_gen0"),
        (9000, "gc_gen0"),
    ]
    assert len(fields(records, "REQUEST_PAR_GC")) == 1
    assert "Stopping the threads: 7.00 us in all" in tickmark.output("report", trace)


def test_no_wait_spans_damage(report):
    log = Eventlog()
    after = log.block(0, ("GC_START", 10**9), statistics(10**9, 0, 1), ("GC_END", 10**9))
    found = report(log.file(log.block(0, ("REQUEST_PAR_GC", 1), b"\x77" * 30), after))
    assert list(found["phases"]) == ["gc_gen0"]


def test_profiles_phases_and_ticky_counters(report):
    found = report(profiled())
    snapshots = [(each["time_ns"], each["live_bytes"]) for each in found["snapshots"]]
    assert snapshots == [(100, 757), (150, 42)]
    sites = [(site["location"], site["live_bytes"]) for site in found["top_sites"]]
    assert sites == [("T.hs:12", 600), ("T.hs:20", 100), ("A.hs:3", 50), ("MAIN", 7)]
    phases = {name: (each["count"], each["total_ns"]) for name, each in found["phases"].items()}
    assert phases == {"nonmoving_mark": (1, 50), "nonmoving_sync": (1, 30)}
    assert found["calls"] == {"go{v s1} (Main)": 15, "idle": 0}
    assert not {"pauses", "collections", "allocated_bytes", "max_live_bytes"} & found.keys()


def test_ticky_samples_are_added_up(tickmark, trace):
    trace.write_bytes(profiled())
    code = tickmark.json("counters", trace)["code_objects"][0]
    assert (code["entries"], code["allocated_bytes"], code["instance_bytes"]) == (15, 120, 24)


def test_sizes_come_from_the_file(tickmark, trace):
    log = Eventlog(
        STOP_THREAD=(2, "IH"), CREATE_THREAD=(0, "IQ"), NONMOVING_HEAP_CENSUS=(207, "BIII")
    )
    events = (
        ("CREATE_THREAD", 1, 5, 99),
        ("STOP_THREAD", 2, 5, 7),
        ("NONMOVING_HEAP_CENSUS", 3, 4, 1, 2, 3),
    )
    trace.write_bytes(log.file(*(log.event(*event) for event in events)))
    assert [(record["thread"], record["fields"]) for record in tickmark.dump(trace)] == [
        (NO_CAP, {"thread": 5}),
        (NO_CAP, {"thread": 5, "status": "mvar"}),
        (
            NO_CAP,
            {"log2_block_size": 4, "active_segments": 1, "filled_segments": 2, "live_blocks": 3},
        ),
    ]


def test_the_oldest_logs_have_the_union_of_intervals(report):
    log = Eventlog(GC_STATS_GHC=None)
    first = log.block(0, ("GC_START", 10), ("GC_END", 30), ("GC_START", 100), ("GC_END", 105))
    found = report(log.file(first, log.block(1, ("GC_START", 20), ("GC_END", 50))))
    assert (found["pauses"]["count"], found["pauses"]["total_ns"]) == (2, 45)
    assert "collections" not in found


def test_unknown_events_are_counted(report):
    log = Eventlog(NEW=(900, "I"), NEWER=(901, None))
    found = report(log.file(log.block(0, ("NEW", 1, 0), ("NEWER", 2, b"x"), ("GC_IDLE", 3))))
    assert found["event_counts"] == {"UNKNOWN_900": 1, "UNKNOWN_901": 1, "GC_IDLE": 1}
    assert found["complete"] and "unknown types, which are only counted: 2" in found["warnings"][0]


def test_a_cut_file_gives_what_it_holds(report):
    whole = two_collections()
    cuts = range(len(Eventlog().header()), len(whole), 23)
    reports = [report(whole[:size]) for size in [*cuts, len(whole) - 1]]
    assert all(not each["complete"] and "cut short" in each["warnings"][0] for each in reports)
    assert not any("damaged" in warning for each in reports for warning in each["warnings"])
    counts = [each["events"] for each in reports]
    assert counts == sorted(counts) and (counts[0], counts[-1]) == (0, 24)
    totals = {each["pauses"]["total_ns"] for each in reports if "pauses" in each}
    assert totals == {500, 600}


def test_half_a_census_is_no_snapshot(report):
    whole = profiled()
    found = report(whole[: whole.rindex(b"LAG")])
    assert [snapshot["live_bytes"] for snapshot in found["snapshots"]] == [757]
    assert found["calls"] == {"0x1": 15}


@pytest.mark.parametrize("damage", [b"\x77" * 30, bytes(56), pack("HQ", 20, 2**63), END * 9])
def test_damage_costs_the_rest_of_its_block(report, damage):
    log = Eventlog()
    spoilt = log.block(0, ("GC_START", 10), damage, statistics(21, 0, 1), ("GC_END", 20))
    after = log.block(
        0, statistics(51, 0, 1), ("GC_END", 50), ("GC_START", 60), statistics(66, 0, 1)
    )
    found = report(log.file(spoilt, after, log.block(0, ("GC_END", 65))))
    assert not found["complete"] and "damaged" in found["warnings"][0]
    assert (found["events"], found["collections"], found["pauses"]["total_ns"]) == (6, 2, 5)


def test_any_bytes_make_a_label(report):
    log = Eventlog()
    texts = b"a\xff", b"b\0c", b"", b"x" * 65535
    found = report(log.file(log.block(0, *(("USER_MSG", 1, text) for text in texts))))
    assert found["labels"] == ["", "a\ufffd", "b\ufffdc", "x" * 65535]


def test_labels_stop_at_their_limit(report):
    log = Eventlog()
    messages = (("USER_MSG", 1, b"%d" % number) for number in range(100_001))
    found = report(log.file(log.block(0, *messages)))
    assert (found["events"], len(found["labels"])) == (100_001, 100_000)
    assert "first 100000 distinct messages" in found["warnings"][0]


def test_events_out_of_order_are_owned_up_to(tickmark, trace):
    log = Eventlog()
    trace.write_bytes(log.file(log.block(0, ("GC_IDLE", 9), band(5, b"x", 1))))
    assert [record["time_ns"] for record in tickmark.dump(trace)] == [9, 9]
    assert "out of time order" in tickmark("dump", trace).stderr


def many_capabilities():
    log = Eventlog()
    return log.file(*(log.block(cap, ("GC_IDLE", 1)) for cap in range(5000)))


def many_cost_centres():
    log = Eventlog()
    stacks = (stack(1, 8, *range(first, first + 255)) for first in range(0, 251_000, 255))
    return log.file(log.block(NO_CAP, *stacks))


@pytest.mark.parametrize(
    "content, cause",
    [
        (lambda: two_collections()[:100], "ends inside its header"),
        (lambda: two_collections().replace(b"ete\0", b"oops", 1), "header is damaged at byte 37"),
        (lambda: b"hdrbhetbetb\0" + pack("HHI", 1, 4, 2**32 - 1), "limit of 65536 bytes"),
        (many_capabilities, "limit of 4096 capabilities"),
        (many_cost_centres, "limit of 250000 cost centres"),
    ],
)
def test_refusals_name_their_cause(tickmark, trace, content, cause):
    trace.write_bytes(content())
    result = tickmark("report", trace)
    assert result.returncode == 2 and cause in result.stderr
