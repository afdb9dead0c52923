"""What a heap profile of an unmodified program costs, and whether it is whole."""

import json
import resource
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.bench import TICKMARK, Bench
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Command, run

SETTINGS = {"PYTHONMALLOC": "malloc"}


@dataclass(frozen=True)
class Cost:
    nanoseconds: float  # of processor time, in all processes
    output: str


def cost_of(command: Command) -> Cost:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = run(command, SETTINGS).output
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(1e9 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime), output)


def whole_heap(trace: Path) -> Any:
    heap = json.loads(run([TICKMARK, "heap", "--json", trace]).output)
    if not heap["complete"] or heap["lost_events"] or "misuse" in heap or not heap["allocations"]:
        raise BenchError(f"the heap profile is not whole: {heap.get('warnings')}")
    return heap


def cost_with_lines(bench: Bench, program: Command, view: str, top_site: str) -> Ratio:
    """`run --heap` against the program alone. Each profile's `view` must lead with `top_site`."""
    expected = cost_of(program).output

    def profiled() -> float:
        with bench.folder() as folder:
            cost = cost_of([TICKMARK, "run", "--heap", "-o", folder / "trace", "--", *program])
            top = whole_heap(folder / "trace")[view]["rows"][0]["location"]
        if cost.output != expected:
            raise BenchError("the program's output changed under `run --heap`")
        if not top.endswith(top_site):
            raise BenchError(f"the largest {view} site is {top}, and not {top_site}")
        return cost.nanoseconds

    return Ratio(*interleave(bench.rounds(11), profiled, lambda: cost_of(program).nanoseconds))
