"""Builds and runs bench/programs/emit.c."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.bench import compile_program
from harness.process import Account, BenchError, run

DATA = ("allocations", "mix")


@dataclass(frozen=True)
class Load:
    """The program's arguments, which its first comment explains."""

    data: str
    events: int
    mode: str = "plain"


@dataclass(frozen=True)
class Cost:
    """Nanoseconds and bytes for one event."""

    loop: float  # in the emitting loop of the slowest thread
    wall: float  # from opening the trace until it is closed
    cpu: float  # of all threads over the same span
    tail: float | None  # p99.99, if each emit was timed
    worst: float | None
    size: float | None = None


@cache
def build(name: str, header: str, *flags: str) -> Path:
    return compile_program("emit.c", f"emit-{name}", f'-DRECORDER="recorders/{header}"', *flags)


def emit(
    program: Path,
    load: Load,
    trace: Path = Path("unused"),
    settings: Mapping[str, str] | None = None,
    account: Account | None = None,
) -> Cost:
    command = [str(program), load.data, load.mode, str(load.events), str(trace)]
    times = json.loads(run(command, settings, account).output)
    loop, wall, cpu = (times[key] / load.events for key in ("loop_ns", "wall_ns", "cpu_ns"))
    return Cost(loop, wall, cpu, times.get("tail_ns"), times.get("worst_ns"))


def bare(load: Load) -> Cost:
    return emit(build("bare", "bare.h"), load)


def nothing(load: Load) -> Cost:
    return emit(build("nothing", "nothing.h"), load)


def expect_events(source: str, found: int, expected: int) -> None:
    if found != expected:
        raise BenchError(f"{source} has {found} events, where {expected} were emitted")
