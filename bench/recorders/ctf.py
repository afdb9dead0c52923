"""Checks that a trace of barectf or LTTng holds every event."""

import re
from functools import cache
from pathlib import Path

from harness.bench import compile_program
from harness.process import run
from recorders import babeltrace
from recorders.emitter import Load, expect_events

# In the notation of bench/programs/count_ctf.c.
PAYLOADS = {
    "allocate": "24",
    "release": "16",
    "copy": "29",
    "safepoint": "0",
    "occupancy": "12",
    "resize": "s8",
}

seen_by_babeltrace: set[tuple[str, str]] = set()


@cache
def counter() -> Path:
    return compile_program("count_ctf.c", "count_ctf")


def payloads_by_id(folder: Path) -> list[str]:
    metadata = run(["babeltrace2", "--output-format=ctf-metadata", folder]).output
    payloads = {}
    for declaration in metadata.split("\nevent {")[1:]:
        name = re.findall(r'\sname = "(?:heap:)?(\w+)";', declaration)[0]
        payloads[int(re.findall(r"\sid = (\d+);", declaration)[0])] = PAYLOADS[name]
    return [payloads[index] for index in range(len(payloads))]


def check(tracer: str, folder: Path, load: Load) -> float:
    """Gives the bytes for each event. A tracer's first trace of each data is counted twice."""
    streams = [path for path in folder.iterdir() if path.is_file() and path.name != "metadata"]
    payloads = payloads_by_id(folder)
    found = sum(int(run([counter(), tracer, stream, *payloads]).output) for stream in streams)
    expect_events(f"{tracer}'s trace", found, load.events)
    if (tracer, load.data) not in seen_by_babeltrace:
        babeltrace.count(folder, load.events)
        seen_by_babeltrace.add((tracer, load.data))
    return sum(stream.stat().st_size for stream in streams) / load.events
