"""A program that `top` is watching, and the same program unwatched."""

import subprocess
from collections.abc import Iterator

from harness.bench import TICKMARK, Bench
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Command, run, start
from harness.table import Row, at_most, ratio_row
from recorders import emitter, tickmark
from recorders.emitter import Load

from groups.run import compiled_lists

EVENTS = 20_000_000


def nanoseconds(bench: Bench, program: Command | Load, watched: bool) -> float:
    """Wall time: for each event of a load, or for the whole of a program under `run --heap`."""

    def record() -> float:
        if isinstance(program, Load):
            return emitter.emit(tickmark.program(), program, trace).loop
        return run([TICKMARK, "run", "--heap", "-o", trace, "--", *program]).seconds * 1e9

    with bench.folder() as folder:
        trace = folder / "trace.tmk"
        if not watched:
            return record()
        # Ten times the usual rate, so that a short run meets several refreshes.
        command: Command = [TICKMARK, "top", trace, "--interval", "100ms"]
        with (folder / "pages").open("w") as pages:
            with start(command, pages.fileno(), subprocess.DEVNULL) as top:
                try:
                    spent = record()
                    top.wait(60)
                finally:
                    top.kill()
        if not bench.quick and ": running" not in (folder / "pages").read_text():
            raise BenchError("`top` never saw the program running")
        return spent


def compare(bench: Bench, program: Command | Load) -> Ratio:
    watched, alone = interleave(
        bench.rounds(11),
        lambda: nanoseconds(bench, program, True),
        lambda: nanoseconds(bench, program, False),
    )
    return Ratio(watched, alone)


def measure(bench: Bench) -> Iterator[Row]:
    load = Load("mix", bench.events(EVENTS))
    yield ratio_row("event under `top` / unwatched", load.data, compare(bench, load), at_most(1.05))
    times = compare(bench, compiled_lists())
    yield ratio_row("`run --heap` under `top` / unwatched", "lists.scm", times, at_most(1.02))
