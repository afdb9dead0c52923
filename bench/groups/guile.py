"""A heap profile of an unmodified Guile program, with source lines."""

from collections.abc import Iterator

from groups.malloc import cost_of, whole_heap
from groups.run import compiled_lists
from harness.bench import TICKMARK, Bench
from harness.pairs import Ratio, interleave
from harness.process import BenchError
from harness.table import Row, at_most, ratio_row


def measure(bench: Bench) -> Iterator[Row]:
    program = compiled_lists()
    expected = cost_of(program).output

    def profiled() -> float:
        with bench.folder() as folder:
            cost = cost_of([TICKMARK, "run", "--heap", "-o", folder / "trace", "--", *program])
            top = whole_heap(folder / "trace")["live"]["rows"][0]["location"]
        if cost.output != expected:
            raise BenchError("the program's output changed under `run --heap`")
        if not top.endswith("lists.scm:10"):
            raise BenchError(f"the largest live site is {top}, and not the journal's")
        return cost.nanoseconds

    times = Ratio(*interleave(bench.rounds(11), profiled, lambda: cost_of(program).nanoseconds))
    yield ratio_row("`run --heap` with Scheme lines / alone", "lists.scm", times, at_most(2))
