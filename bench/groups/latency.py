"""The worst single emit to a file, with the disk idle and busy."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Event

from harness.bench import Bench
from harness.table import Row, duration
from recorders import barectf, emitter, tickmark
from recorders.emitter import DATA, Cost, Load

EVENTS = 10_000_000
BALLAST_BYTES = 16 << 20


def keep_disk_busy(scratch: Path, ballast: Path, done: Event) -> None:
    """Syncs the traces too: the kernel would write them back, but not within so short a run."""
    block = os.urandom(BALLAST_BYTES)
    while not done.is_set():
        ballast.write_bytes(block)
        for folder, _, names in os.walk(scratch):
            for name in names:
                with suppress(FileNotFoundError), open(Path(folder, name), "rb") as file:
                    os.fsync(file)


@contextmanager
def busy_disk(bench: Bench) -> Iterator[None]:
    done = Event()
    with bench.folder() as folder, ThreadPoolExecutor(1) as pool:
        writer = pool.submit(keep_disk_busy, bench.scratch, folder / "ballast", done)
        try:
            yield
        finally:
            done.set()
        writer.result()


def extremes(cost: Cost) -> str:
    assert cost.tail is not None and cost.worst is not None
    return f"{duration(cost.tail)}, {duration(cost.worst)}"


def measure(bench: Bench) -> Iterator[Row]:
    for data in DATA:
        load = Load(data, bench.events(EVENTS), "each")
        for disk in "idle", "busy":
            with busy_disk(bench) if disk == "busy" else nullcontext():
                ours = tickmark.to_file(bench, load)
                others = {
                    "private buffers": tickmark.to_file(bench, load, buffers="private"),
                    "barectf": barectf.to_file(bench, load),
                    "bare store": emitter.bare(load),
                }
            detail = "; ".join(f"{name} {extremes(cost)}" for name, cost in others.items())
            yield Row(f"one emit, disk {disk}: p99.99, max", data, extremes(ours), detail=detail)
