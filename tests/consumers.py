"""Loads exports in the tools that they are for, and holds what those see to the report."""

import json
import os
import re
import subprocess
from collections import Counter, defaultdict, namedtuple

import pytest
from conftest import TIMEOUT

Slice = namedtuple("Slice", "category name time duration parent thread arguments")
Timeline = namedtuple("Timeline", "slices samples")
Sample = namedtuple("Sample", "values stack labels")

QUERY = """
select json_array('slice', s.category, s.name, s.ts, s.dur, p.name, thread.name,
    (select json_group_object(substr(key, instr(key, '.') + 1),
                              coalesce(string_value, int_value, cast(real_value as text)))
     from args where args.arg_set_id = s.arg_set_id and key glob '*.*')) x
from slice s left join slice p on p.id = s.parent_id
left join thread_track on thread_track.id = s.track_id left join thread using (utid)
union all select json_array('sample', name, value)
from counter join counter_track on counter_track.id = track_id
union all select json_array('flaw', name) from stats where value and severity != 'info'
union all select json_array('flaw', name) from stats where value and name = 'misplaced_end_event'
"""


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def export(tickmark, folder, to, *arguments):
    tickmark.output("export", *arguments, "--to", to, "-o", folder / f"out.{to}")
    return folder / f"out.{to}"


def load_in_perfetto(path):
    program = os.environ.get("TEST_PERFETTO_SQL")
    if not program:
        pytest.skip("TEST_PERFETTO_SQL names no program that runs Perfetto's trace processor")
    timeline = Timeline([], defaultdict(list))
    for sort, *row in map(json.loads, output_of(program, path, QUERY).split("\n")[:-1]):
        assert sort != "flaw", row
        if sort == "slice":
            timeline.slices.append(Slice(*row))
        else:
            name = row[0].removesuffix(" value") if path.suffix == ".chrome" else row[0]
            timeline.samples[name].append(row[1])
    return timeline


EVENT_LINE = re.compile(
    r"\[(\d+)\] (?:.* )??(event|phase|gauge|counter|tickmark):(.*?): "
    r"(?:\{ thread = (\d+) \}, )?\{(.*) \}"
)
FIELD = re.compile(r' (\w+) = ("(?:[^"\\]|\\.)*"|[^,]*)')


def value_in_ctf(text):
    if text.startswith('"'):
        return re.sub(r"\\(.)", lambda m: {"n": "\n", "e": "\x1b"}.get(m[1], m[1]), text[1:-1])
    return int(text, 0) if re.fullmatch(r"-?\d+|0x\w+", text) else float(text)


def load_in_babeltrace(path):
    timeline = Timeline([], defaultdict(list))
    text = output_of("babeltrace2", "--clock-cycles", "--no-delta", "--fields=emf", path)
    for line in text.split("\n")[:-1]:
        time, category, name, thread, fields = EVENT_LINE.fullmatch(line).groups()
        fields = {key: value_in_ctf(value) for key, value in FIELD.findall(fields)}
        if category in ("gauge", "counter") or (category == "tickmark" and "value" in fields):
            timeline.samples[name].append(fields["value"])
        else:
            duration = fields.pop("duration_ns") if category == "phase" else 0
            begin = int(time) - duration
            timeline.slices.append(Slice(category, name, begin, duration, None, thread, fields))
    return timeline


def load_timeline(tickmark, folder, to, trace):
    load = load_in_babeltrace if to == "ctf" else load_in_perfetto
    return load(export(tickmark, folder, to, trace))


def slices_of(timeline, category, name=None):
    return [
        each
        for each in timeline.slices
        if each.category.split(",")[0] == category and name in (None, each.name)
    ]


def check_phases(timeline, report):
    durations = defaultdict(list)
    for phase in slices_of(timeline, "phase"):
        durations[phase.name].append(phase.duration)
    assert {name: (len(each), sum(each), max(each)) for name, each in durations.items()} == {
        name: (row["count"], row["total_ns"], row["max_ns"])
        for name, row in report.get("phases", {}).items()
    }


def check_timeline(timeline, report):
    """All but the events, since another runtime's report counts the file's raw records as those."""
    check_phases(timeline, report)
    for name, row in report.get("counters", {}).items():
        if "last" in row:
            samples = timeline.samples[name]
            # babeltrace2 prints six digits of a real.
            total = pytest.approx(row["sum"], 1e-5 if isinstance(row["sum"], float) else 1e-15)
            assert (len(samples), sum(samples)) == (row["count"], total)
    assert len(slices_of(timeline, "tickmark", "collection")) == report.get("collections", 0)
    live = [snapshot["live_bytes"] for snapshot in report.get("snapshots", [])]
    assert timeline.samples["live in snapshot"] == live
    warnings = [each.arguments["text"] for each in slices_of(timeline, "tickmark", "warning")]
    assert warnings == report.get("warnings", [])


def event_counts(timeline):
    return Counter(each.name for each in slices_of(timeline, "event"))


def pprof(path, *options):
    return output_of("go", "tool", "pprof", *options, path)


def load_in_pprof(path):
    """Each sample's stack is a list of functions and lines, innermost first."""
    text = pprof(path, "-raw")
    _, samples, locations, _ = re.split("(?m)^(?:Samples:|Locations|Mappings)\n", text)
    frames = defaultdict(list)
    number = None
    for line in locations.splitlines():
        head, function, place = re.fullmatch(
            r" *(?:(\d+): 0x0 M=1 )?(.*) (\S*:\d+)(?::0)? s=0\(\)", line
        ).groups()
        number = head or number
        frames[number].append((function, place))
    heading, *lines = samples.splitlines()
    names = [each.split("/")[0] for each in heading.split()]
    found = []
    for line in lines:
        if match := re.fullmatch(r"([ \d]+):([ \d]+)", line):
            stack = [frame for number in match[2].split() for frame in frames[number]]
            found.append(Sample(dict(zip(names, map(int, match[1].split()))), stack, []))
        else:
            found[-1].labels.append(line.strip())
    return found


def totals(samples):
    return {name: sum(each.values[name] for each in samples) for name in samples[0].values}


def read_folded(path):
    lines = [line.rsplit(" ", 1) for line in path.read_text().split("\n")[:-1]]
    return {stack: int(weight) for stack, weight in lines}
