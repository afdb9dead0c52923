"""Every field comes back as it was emitted, at the time and in the order that it was."""

import signal
import sys

import pytest
from conftest import POINTER_BITS
from scenarios import fields, run, runs, under, values, whole_report

STRING_LIMIT = 4096


@under("default", "monotonic", "flight")
def test_each_type_keeps_its_extremes(build, record, tickmark, settings):
    records = tickmark.dump(record(build("fields"), "extremes", **settings))
    assert [tuple(each.values()) for each in fields(records, "integers")] == [
        (0, 0, 0, 0),
        (2**32 - 1, 2**64 - 1, 2**63 - 1, 2**64 - 1),
        (1, 2**63, -(2**63), 1),
        (0, 0, -1, 0),
    ]
    largest, smallest = sys.float_info.max, sys.float_info.min
    assert values(records, "real") == [0, 0, 0.1, largest, -largest, smallest, 5e-324]
    assert values(records, "truth") == [False, True]
    assert fields(records, "places") == [
        {"pointer": "0x0", "address": hex(2**POINTER_BITS - 1)},
        {"pointer": hex(2**POINTER_BITS - 1), "address": "0x0"},
    ]
    assert values(records, "colour") == ["white", "grey", "black", 3]
    assert fields(records, "nothing") == [{}]
    assert fields(records, "sixteen") == [dict(zip("abcdefghijklmnop", range(16)))]
    gauges = [values(records, name) for name in ("heap_size", "balance", "load")]
    assert gauges == [[2**64 - 1], [-5], [0.25]]


def test_reals_that_json_lacks_stay_apart(build, record, tickmark):
    shown = values(tickmark.dump(record(build("fields"), "not_finite")), "real")
    assert [str(float(value)) for value in shown] == ["inf", "-inf", "nan"]


def test_numbers_of_every_width(build, record, tickmark):
    expected, state = [], 1
    for width in range(1, 65):
        for _ in range(300):
            state = (state * 6364136223846793005 + 1) % 2**64
            value = state >> (64 - width)
            negated = (2**63 - value) % 2**64 - 2**63
            expected.append((value % 2**32, value, negated, value << (64 - width)))
            if state >> 62 == 0:
                expected.append(())
    records = tickmark.dump(record(build("fields"), "every_width"))
    emitted = [each for each in records if each["name"] in ("integers", "nothing")]
    assert [tuple(each["fields"].values()) for each in emitted] == expected


@under("default", "flight")
def test_strings_are_whole_up_to_the_limit(build, record, tickmark, settings):
    lengths = [*range(18), 255, 256, STRING_LIMIT - 1, STRING_LIMIT]
    records = tickmark.dump(record(build("fields"), "lengths", *lengths, **settings))
    assert fields(records, "text") == [{"before": 1, "value": "s" * n, "after": 2} for n in lengths]
    assert values(records, "counted") == ["c" * length for length in lengths]


@pytest.mark.parametrize("length", [STRING_LIMIT + 1, 500_000])
def test_a_cut_is_marked(build, record, tickmark, length):
    records = tickmark.dump(record(build("fields"), "lengths", length))
    assert fields(records, "text") == [{"before": 1, "value": "s" * STRING_LIMIT + "…", "after": 2}]
    assert values(records, "counted") == ["c" * STRING_LIMIT + "…"]


def test_null_and_control_characters(build, record, tickmark):
    records = tickmark.dump(record(build("fields"), "odd_text"))
    assert values(records, "text") == [None, '"\\\n\033[2Jé']
    assert values(records, "counted") == [None, "a\0b"]


@under("default", "no_writer")
def test_the_largest_record_fits(build, record, tickmark, settings):
    records = tickmark.dump(record(build("fields"), "largest_records", **settings))
    largest = {letter: letter * STRING_LIMIT for letter in "abcdefghijklmnop"}
    assert fields(records, "texts") == [largest] * 30
    assert runs(records) == {0: [range(30)]}


@under("default", "monotonic", "flight")
@pytest.mark.parametrize("killed", [False, True], ids=["closed", "killed"])
def test_times_agree_with_the_programs_own_clock(build, tickmark, trace, settings, killed):
    """A record is stamped after its own reading and before the next, however slow the machine."""
    arguments, status = (["kill"], -signal.SIGKILL) if killed else ([], 0)
    run(build("times"), "readings", *arguments, status=status, TICKMARK_OUTPUT=trace, **settings)
    readings = [each for each in tickmark.dump(trace) if each["name"] == "reading"]
    assert len(readings) == 20000
    earliest, latest = [], []
    for thread in {each["thread"] for each in readings}:
        own = [each for each in readings if each["thread"] == thread]
        earliest += [each["fields"]["ns"] - each["time_ns"] for each in own]
        latest += [after["fields"]["ns"] - each["time_ns"] for each, after in zip(own, own[1:])]
    # Some origin must lie between all these bounds, but for the error in converting ticks.
    assert max(earliest) - min(latest) < 500_000


@under("default", "monotonic")
def test_an_untimed_event_takes_the_time_before(build, record, tickmark, settings):
    records = tickmark.dump(record(build("times"), "untimed", **settings))
    assert runs(records) == {0: [range(60000)]}
    times = [each["time_ns"] for each in records if each["name"] == "step"]
    assert times == sorted(times)
    assert times[4] < times[25000] < times[50000]
    # The recorder's own work, such as making a buffer, reads the clock too.
    own = {each["time_ns"] for each in records if each["name"] != "step"}
    untimed = range(5, 1000, 3)
    assert len(own) < len(untimed) / 4
    assert all(times[number] in own | {times[number - 1]} for number in untimed)


@under("default", "monotonic")
def test_threads_merge_in_the_order_that_they_took_turns(build, record, tickmark, settings):
    trace = record(build("times"), "turns", **settings)
    records = tickmark.dump(trace)
    assert runs(records) == {0: [range(600)]}
    assert len({each["thread"] for each in records if each["name"] == "step"}) == 3
    assert whole_report(tickmark, trace)["event_counts"] == {"step": 600}


def test_the_hosts_own_overhead_is_counted_once(build, tickmark, trace):
    result = run(build("times"), "overhead", TICKMARK_OUTPUT=trace, TICKMARK_WRITER=0)
    names = [each["name"] for each in tickmark.dump(trace)]
    second_step = names.index("step", names.index("step") + 1)
    assert names[second_step:].count("overhead") == 1
    assert 20_000_000 <= tickmark.report(trace)["recording"]["max_stall_ns"] <= int(result.stdout)
