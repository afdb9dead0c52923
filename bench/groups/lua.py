"""A heap profile of an unmodified Lua program, with source lines."""

from collections.abc import Iterator

from groups.malloc import workload
from harness.bench import Bench
from harness.profiles import cost_with_lines
from harness.table import Row, at_most, ratio_row


def measure(bench: Bench) -> Iterator[Row]:
    times = cost_with_lines(bench, workload(bench, "lua"), "allocated", "trees.lua:6")
    yield ratio_row("`run --heap` with Lua lines / alone", "trees.lua", times, at_most(2))
