"""A heap profile of an unmodified Guile program, with source lines."""

from collections.abc import Iterator

from groups.run import compiled_lists
from harness.bench import Bench
from harness.profiles import cost_with_lines
from harness.table import Row, at_most, ratio_row


def measure(bench: Bench) -> Iterator[Row]:
    times = cost_with_lines(bench, compiled_lists(), "live", "lists.scm:10")
    yield ratio_row("`run --heap` with Scheme lines / alone", "lists.scm", times, at_most(2))
