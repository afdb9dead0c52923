"""Interned strings, labels, thread names and marks."""

from scenarios import fields, under, whole_report


def texts(records, name):
    return [each["text"] for each in fields(records, name)]


def test_interned_strings_outlast_kinds_and_sessions(build, record, tickmark, tmp_path):
    first = record(build("names"), "interning", tmp_path / "second.tmk")
    assert texts(tickmark.dump(first), "named") == ["early", "later", "", None]
    assert texts(tickmark.dump(tmp_path / "second.tmk"), "named") == ["later"]


@under("default", "flight", "private")
def test_threads_that_intern_at_once_agree(build, record, tickmark, settings):
    named = fields(tickmark.dump(record(build("names"), "interning_at_once", **settings)), "named")
    assert sorted(each["index"] for each in named) == sorted([*range(5000)] * 3)
    assert all(each["text"] == f"text {each['index']}" for each in named)


@under("default", "flight", "monotonic")
def test_a_label_stands_for_its_address_from_then_on(build, record, tickmark, settings):
    trace = record(build("names"), "labels", **settings)
    assert fields(tickmark.dump(trace), "touched") == [
        {"pointer": shown, "address": shown, "number": 16}
        for shown in ["0x10", "nursery", "0x11", "old space", "0x10"]
    ]
    assert whole_report(tickmark, trace)["labels"] == ["nursery", "old space"]


@under("default", "flight")
def test_a_name_belongs_to_its_thread(build, record, tickmark, settings):
    trace = record(build("names"), "thread_names", **settings)
    names = ["named before the start", "marker thread number 1", "marker thread number 2"]
    for source, name in enumerate(names):
        chosen = fields(tickmark.dump(trace, "--thread", name), "step")
        assert [step["source"] for step in chosen] == [source]


def test_a_mark_keeps_its_place_and_is_no_event(build, record, tickmark):
    trace = record(build("names"), "marks")
    records = [each for each in tickmark.dump(trace) if each["name"] in ("step", "mark")]
    assert [each["name"] for each in records] == ["step", "mark", "step"]
    assert texts(records, "mark") == ["cache warmed"]
    assert whole_report(tickmark, trace)["events"] == 2
