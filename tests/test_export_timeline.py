"""The exports for Perfetto, Chrome's viewers and babeltrace2."""

import json
import math
import random
import signal

import pytest
from consumers import check_timeline, event_counts, export, load_timeline, slices_of
from ocaml_files import USER_BEGIN, USER_END, USER_INT, rings
from scenarios import run
from test_damage import RECORDS, chunks_of
from test_ocaml_events import START, STOP, collection

SLOW = pytest.mark.unsanitized("Perfetto is slow to start, and other tests run the same writers")
PERFETTO, CHROME = (pytest.param(name, marks=SLOW) for name in ("perfetto", "chrome"))


@pytest.fixture(scope="module")
def program(build):
    return build("exports", "-Wl,--wrap=tmk_os_thread_id", link="static")


@pytest.fixture(scope="module")
def awkward_trace(program, tmp_path_factory):
    trace = tmp_path_factory.mktemp("awkward") / "trace.tmk"
    run(program, "awkward", status=-signal.SIGKILL, TICKMARK_OUTPUT=trace)
    return trace


@pytest.fixture(scope="module", params=["perfetto", CHROME, "ctf"])
def awkward(request, tickmark, awkward_trace):
    to = request.param
    return to, load_timeline(tickmark, awkward_trace.parent, to, awkward_trace)


def test_counts_and_sums_are_the_reports(tickmark, awkward_trace, awkward):
    _, timeline = awkward
    report = tickmark.report(awkward_trace)
    assert {name: row["count"] for name, row in report["phases"].items()} == {
        "minor": 6,
        "roots": 5,
        "copy": 5,
        "marking": 3,
    }
    assert len(report["warnings"]) >= 3
    check_timeline(timeline, report)
    assert event_counts(timeline) == report["event_counts"]
    assert timeline.samples["ticks"] == [5, 10, 15, 20, 25]
    assert timeline.samples["live after collection"] == [100] * 5
    assert "heap after collection" not in timeline.samples


def test_a_phase_that_is_left_out_leaves_a_mark(awkward):
    marks = slices_of(awkward[1], "tickmark", "incomplete_phase")
    assert sorted(each.arguments["text"] for each in marks) == ["forgotten"] * 3 + ["minor"] * 2


def test_events_keep_their_times_and_numbers(tickmark, awkward_trace, awkward):
    to, timeline = awkward
    steps = slices_of(timeline, "event", "step")
    records = tickmark.dump(awkward_trace, "--name", "step")
    assert [each.time for each in steps] == [each["time_ns"] for each in records]
    assert [int(float(each.arguments["number"])) % 2**64 for each in steps] == [
        2**bits for bits in range(64)
    ]
    if to != "chrome":
        seals = [each["fields"]["seal"] for each in records]
        assert [each.arguments["seal"] % 2**64 for each in steps] == seals


def test_fields_of_each_type(awkward):
    to, timeline = awkward
    first, labelled, last = [each.arguments for each in slices_of(timeline, "event", "mixed")]
    assert float(first.pop("real")) == 0.25
    assert first == {
        "large": 0,
        "whole": -(2**63),
        "truth": 1,
        "colour": "grey",
        "text": 'q"\\\n\x1b[2J \ufffd é',
        "pool": "0x10" if to == "chrome" else 16,
        "pool_label": 1,
    }
    assert (labelled["pool_label_2"], labelled["colour"]) == ("nurs\ufffdry", 7)
    assert "text" not in labelled and "pool_label_2" not in last
    assert last["text"].strip("x") == "…" and math.isinf(float(last["real"]))
    for each in slices_of(timeline, "tickmark", "collection"):
        assert list(each.arguments.values()) == [100]


def test_fields_named_after_keywords(awkward):
    to, timeline = awkward
    [event] = slices_of(timeline, "event", "keywords")
    names = "event integer stream align string Bool _ _align _thread thread größe"
    if to == "ctf":
        names = names.replace("Bool", "Bool_2").replace(" thread", " thread_2")
        names = names.replace("öß", "____")
    assert event.arguments == {name: number for number, name in enumerate(names.split(), 1)}


def test_threads_that_share_an_id_stay_apart(awkward):
    to, timeline = awkward
    threads = [each.thread for each in slices_of(timeline, "phase", "roots")][1:3]
    apart = ["first", 'second "\\\ufffd (thread 4242)']
    assert threads == (["4242", "4242"] if to == "ctf" else apart)


ODD_NAMES = [b'quote"\\', b"caf\xc3\xa9\xff", b"caf\xc3\xa9\xfe", b"*/ };", b"same", b"same"]


def steps_at_few_times(seed):
    """Most begin or end at the same time as another, and some are unbalanced."""
    choices, steps, open_phases, time = random.Random(seed), [], [], 1000
    for _ in range(300):
        time += choices.choice([0, 0, 0, 1, 4060])
        name = choices.randrange(len(ODD_NAMES))
        if choices.random() < 0.1:
            steps.append((time, choices.choice([USER_BEGIN, USER_END]), name))
        elif open_phases and choices.random() < 0.55:
            steps.append((time, USER_END, open_phases.pop()))
        else:
            open_phases.append(name)
            steps.append((time, USER_BEGIN, name))
    return steps + [(time, USER_INT, name, -name) for name in range(len(ODD_NAMES))]


@pytest.mark.parametrize("to", [PERFETTO, CHROME, "ctf"])
def test_odd_names_and_phases_that_share_their_times(tickmark, trace, to):
    domains = [steps_at_few_times(seed) for seed in range(3)]
    trace.write_bytes(rings(*domains, names=ODD_NAMES))
    timeline = load_timeline(tickmark, trace.parent, to, trace)
    report = tickmark.report(trace)
    assert len(report["phases"]) == len(report["counters"]) == 4
    check_timeline(timeline, report)


@pytest.mark.parametrize("to", [PERFETTO, "ctf"])
def test_a_trace_with_a_hole(program, record, tickmark, to):
    trace = record(program, "many", 45, TICKMARK_BUFFERS="private")
    data = trace.read_bytes()
    lost = [each for each in chunks_of(data) if each.kind == RECORDS and each.stream][1]
    trace.write_bytes(data[:lost.start] + data[lost.stop:])
    report = tickmark.report(trace)
    assert 0 < report["event_counts"]["step"] < 4500
    timeline = load_timeline(tickmark, trace.parent, to, trace)
    check_timeline(timeline, report)
    assert event_counts(timeline) == report["event_counts"]
    assert slices_of(timeline, "tickmark", "gap")


def test_a_flight_recording(build, record, tickmark):
    trace = record(build("flight"), "chatter", 10, TICKMARK_MODE="flight")
    timeline = load_timeline(tickmark, trace.parent, "ctf", trace)
    check_timeline(timeline, tickmark.report(trace))
    assert slices_of(timeline, "event", "note")[0].arguments["place_label"] == "nursery"


def test_one_name_as_a_phase_and_as_an_event(tickmark, trace):
    trace.write_bytes(rings([START, *collection(10_000), *STOP]))
    timeline = load_timeline(tickmark, trace.parent, "ctf", trace)
    check_timeline(timeline, tickmark.report(trace))
    assert event_counts(timeline)["stw_leader"] == 1


def test_names_cannot_steer_the_terminal_that_babeltrace_prints_on(tickmark, trace):
    trace.write_bytes(rings([(1, USER_INT, 0, 5)], names=[b"a\x1b[2J\nb"]))
    timeline = load_timeline(tickmark, trace.parent, "ctf", trace)
    assert timeline.samples == {"a\\u001b[2J\\nb": [5]}


def test_json_is_strict(program, record, tickmark, awkward_trace, tmp_path):
    def events(trace):
        text = export(tickmark, tmp_path, "chrome", trace).read_text()
        return json.loads(text, parse_constant=pytest.fail)["traceEvents"]

    assert {each["ph"] for each in events(awkward_trace)} == set("MiXbeC")
    [load] = [each for each in events(record(program, "not_a_number")) if each["name"] == "load"]
    assert (load["ph"], load["args"]) == ("i", {"value": "nan"})


@pytest.mark.parametrize("to", ["perfetto", "chrome", "ctf"])
def test_nothing_to_show_is_an_error(program, record, tickmark, tmp_path, to):
    trace = record(program, "only_names")
    result = tickmark("export", trace, "--to", to, "-o", tmp_path / "out")
    assert result.returncode == 2 and "has no events, phases or samples" in result.stderr
    assert list(tmp_path.iterdir()) == [trace]
