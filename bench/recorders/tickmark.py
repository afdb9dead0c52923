"""tickmark, as `make` builds it, linked as a shared library."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.bench import PRODUCT, TICKMARK, Bench
from harness.process import BenchError, Command, Finished, run
from recorders.emitter import Cost, Load, build, emit, expect_events

LINK = (f"-L{PRODUCT}/lib", "-ltickmark", f"-Wl,-rpath,{PRODUCT}/lib")


def program(timed: bool = True) -> Path:
    if timed:
        return build("tickmark", "tickmark_recorder.h", *LINK)
    return build("tickmark-untimed", "tickmark_recorder.h", "-DUNTIMED", *LINK)


def whole_count(report: str, key: str) -> int:
    """A count from the output of `report --json`, which must say that nothing was lost."""
    figures = json.loads(report)
    if not figures["complete"] or figures["lost_events"] != 0:
        raise BenchError(f"tickmark's trace is not whole: it lost {figures['lost_events']} events")
    return int(figures.get(key, 0))


def count(trace: Path, key: str = "events") -> int:
    return whole_count(run([TICKMARK, "report", trace, "--json"]).output, key)


def reported(bench: Bench, command: Command, **settings: str) -> tuple[Finished, Any]:
    """Runs a program that records to a file, and gives the report of a whole trace."""
    with bench.folder() as folder:
        finished = run(command, {"TICKMARK_OUTPUT": str(folder / "trace.tmk"), **settings})
        report = run([TICKMARK, "report", folder / "trace.tmk", "--json"]).output
        whole_count(report, "events")
        return finished, json.loads(report)


@contextmanager
def recorded(
    bench: Bench, load: Load, timed: bool = True, **settings: str
) -> Iterator[tuple[Path, Cost]]:
    """A trace that has not been checked yet, and what it cost."""
    with bench.folder() as folder:
        trace = folder / "trace.tmk"
        cost = emit(program(timed), load, trace, settings)
        yield trace, replace(cost, size=trace.stat().st_size / load.events)


def to_file(bench: Bench, load: Load, buffers: str | None = None) -> Cost:
    settings = {"TICKMARK_BUFFERS": buffers} if buffers else {}
    with recorded(bench, load, True, **settings) as (trace, cost):
        expect_events("tickmark's trace", count(trace), load.events)
        return cost


def in_flight(bench: Bench, load: Load, timed: bool = True) -> Cost:
    with recorded(bench, load, timed, TICKMARK_MODE="flight") as (trace, cost):
        if count(trace) == 0:
            raise BenchError("flight mode kept no events")
        return cost


def switched_off(bench: Bench, load: Load) -> Cost:
    with recorded(bench, load, TICKMARK_KINDS="all,-heap") as (trace, cost):
        if count(trace) != 0:
            raise BenchError("a kind that was switched off was recorded")
        return cost
