"""Recording to a file with nothing lost, beside barectf and LTTng-UST."""

from collections.abc import Iterator
from statistics import median

from harness.bench import Bench
from harness.pairs import Ratio, interleave
from harness.table import Row, at_most, number, ratio_row, value_row
from recorders import barectf, lttng, tickmark
from recorders.emitter import DATA, Cost, Load

EVENTS = 10_000_000
# LTTng takes longer over these than the others do over theirs, and its set-up is not counted.
LTTNG_EVENTS = 2_000_000


def size(costs: list[Cost]) -> float:
    return median(cost.size for cost in costs if cost.size is not None)


def compare(bench: Bench, daemon: lttng.Daemon, data: str) -> Iterator[Row]:
    load = Load(data, bench.events(EVENTS))
    by_barectf, ours, by_lttng = interleave(
        bench.rounds(),
        lambda: barectf.to_file(bench, load),
        lambda: tickmark.to_file(bench, load),
        lambda: daemon.to_file(Load(data, bench.events(LTTNG_EVENTS))),
    )
    wall = Ratio([cost.wall for cost in ours], [cost.wall for cost in by_barectf])
    yield ratio_row("to a file: wall time / barectf", data, wall, at_most(0.6))
    for peer, theirs, limit in ("barectf", by_barectf, 0.9), ("LTTng", by_lttng, 0.15):
        cpu = Ratio([cost.cpu for cost in ours], [cost.cpu for cost in theirs])
        yield ratio_row(f"to a file: CPU of all threads / {peer}", data, cpu, at_most(limit))
    peers = f"barectf {number(size(by_barectf))}, LTTng {number(size(by_lttng))}"
    target = at_most(10) if data == "allocations" else None
    yield value_row("file size for each event", data, size(ours), " bytes", target, peers)


def measure(bench: Bench) -> Iterator[Row]:
    with lttng.private_daemon(bench) as daemon:
        for data in DATA:
            yield from compare(bench, daemon, data)
