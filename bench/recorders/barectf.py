"""barectf, which generates a tracer that writes CTF."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from harness.bench import BUILT, PROGRAMS, Bench
from harness.process import run
from recorders import ctf
from recorders.emitter import Cost, Load, build, emit

GENERATED = BUILT / "barectf"


@cache
def program() -> Path:
    GENERATED.mkdir(exist_ok=True)
    folders = [f"--{part}-dir={GENERATED}" for part in ("code", "headers", "metadata")]
    run(["barectf", "generate", *folders, PROGRAMS / "recorders" / "barectf.yaml"])
    return build("barectf", "barectf_recorder.h", f"-isystem{GENERATED}")


@contextmanager
def recorded(bench: Bench, load: Load) -> Iterator[tuple[Path, Cost]]:
    """A trace that has not been checked yet, and what it cost."""
    with bench.folder() as trace:
        cost = emit(program(), load, trace / "stream")
        shutil.copy(GENERATED / "metadata", trace)
        yield trace, cost


def to_file(bench: Bench, load: Load) -> Cost:
    with recorded(bench, load) as (trace, cost):
        return replace(cost, size=ctf.check("barectf", trace, load))
