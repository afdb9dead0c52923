"""babeltrace2, which reads the traces of barectf and LTTng."""

import re
from pathlib import Path

from harness.process import BenchError, Finished, run
from recorders.emitter import expect_events

AS_TEXT = "babeltrace2", "--no-delta", "--clock-cycles"


def count(trace: Path, expected: int) -> Finished:
    """Runs the counter sink, and fails unless the trace holds every event."""
    finished = run(["babeltrace2", trace, "--component=sink.utils.counter", "--params=step=+0"])
    totals = re.findall(r"^ *(\d+) (.+) messages?$", finished.output, re.MULTILINE)
    counts = {name: int(total) for total, name in totals}
    expect_events(str(trace), counts["Event"], expected)
    if counts["Discarded event"] or counts["Discarded packet"]:
        raise BenchError(f"{trace} says that events were discarded")
    return finished


def print_text(trace: Path) -> Finished:
    return run([*AS_TEXT, trace], keep_output=False)
