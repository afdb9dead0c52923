"""A heap profile of an unmodified Lua program, with source lines."""

from collections.abc import Iterator

from groups.malloc import cost_of, whole_heap, workload
from harness.bench import TICKMARK, Bench
from harness.pairs import Ratio, interleave
from harness.process import BenchError
from harness.table import Row, at_most, ratio_row


def measure(bench: Bench) -> Iterator[Row]:
    program = workload(bench, "lua")
    expected = cost_of(program).output

    def profiled() -> float:
        with bench.folder() as folder:
            cost = cost_of([TICKMARK, "run", "--heap", "-o", folder / "trace", "--", *program])
            top = whole_heap(folder / "trace")["allocated"]["rows"][0]["location"]
        if cost.output != expected:
            raise BenchError("the program's output changed under `run --heap`")
        if not top.endswith("trees.lua:6"):
            raise BenchError(f"the profile's largest site is {top}, and no line of the trees")
        return cost.nanoseconds

    times = Ratio(*interleave(bench.rounds(11), profiled, lambda: cost_of(program).nanoseconds))
    yield ratio_row("`run --heap` with Lua lines / alone", "trees.lua", times, at_most(2))
