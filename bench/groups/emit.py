"""The cost of an event in flight mode: timed, untimed, switched off, and from two threads."""

import os
from collections.abc import Iterator

from harness.bench import Bench
from harness.pairs import Ratio, interleave
from harness.table import Row, at_most, ratio_row
from recorders import emitter, tickmark
from recorders.emitter import DATA, Load

EVENTS = 5_000_000


def one_thread(bench: Bench, data: str) -> Iterator[Row]:
    load = Load(data, bench.events(EVENTS))
    bare, timed, untimed, off, nothing = interleave(
        bench.rounds(),
        lambda: emitter.bare(load).loop,
        lambda: tickmark.in_flight(bench, load).loop,
        lambda: tickmark.in_flight(bench, load, timed=False).loop,
        lambda: tickmark.switched_off(bench, load).loop,
        lambda: emitter.nothing(load).loop,
    )
    yield ratio_row("flight mode / bare clock and store", data, Ratio(timed, bare), at_most(1.3))
    yield ratio_row("untimed / timed event", data, Ratio(untimed, timed), at_most(0.3))
    yield ratio_row("kind switched off / loop with no site", data, Ratio(off, nothing), None)


def two_threads(bench: Bench, data: str) -> Iterator[Row]:
    figure = "flight mode: slower of two threads / one"
    if len(os.sched_getaffinity(0)) < 2:
        yield Row(figure, data, detail="not measured: needs two processors")
        return
    alone, together = (Load(data, bench.events(EVENTS), threads) for threads in ("1", "2"))
    one, two, bare_one, bare_two = interleave(
        bench.rounds(),
        lambda: tickmark.in_flight(bench, alone).loop,
        lambda: tickmark.in_flight(bench, together).loop,
        lambda: emitter.bare(alone).loop,
        lambda: emitter.bare(together).loop,
    )
    yield ratio_row(figure, data, Ratio(two, one), at_most(1.1))
    control = Ratio(bare_two, bare_one)
    yield ratio_row("bare store: slower of two threads / one", data, control, None)


def measure(bench: Bench) -> Iterator[Row]:
    for data in DATA:
        yield from one_thread(bench, data)
        yield from two_threads(bench, data)
