"""What reporting a call and its return adds to recursive Fibonacci, beside what gprof adds."""

from collections.abc import Iterator
from pathlib import Path

from harness.bench import Bench, compile_program
from harness.pairs import Ratio, interleave
from harness.process import BenchError, run
from harness.table import Row, at_most, ratio_row
from recorders import tickmark


def fibonacci(n: int) -> int:
    current, following = 0, 1
    for _ in range(n):
        current, following = following, current + following
    return current


def measure(bench: Bench) -> Iterator[Row]:
    n = 27 if bench.quick else 34
    calls = 2 * fibonacci(n + 1) - 1
    plain = compile_program("fib.c", "fib-plain", "-DTMK_LEVEL=0")
    gprof = compile_program("fib.c", "fib-gprof", "-DTMK_LEVEL=0", "-pg")
    reporting = compile_program("fib.c", "fib", *tickmark.LINK)

    def each_call(output: str) -> float:
        nanoseconds, result = map(int, output.split())
        if result != fibonacci(n):
            raise BenchError(f"fib({n}) is not {result}")
        return nanoseconds / calls

    def unrecorded(program: Path) -> float:
        with bench.folder() as folder:
            return each_call(run([program, str(n), folder]).output)

    def recorded() -> float:
        finished, report = tickmark.reported(bench, [reporting, str(n), bench.scratch])
        if report.get("calls") != {"fib": calls}:
            raise BenchError(f"tickmark counted {report.get('calls')}, not {calls} calls")
        return each_call(finished.output)

    alone, *profiled = interleave(
        bench.rounds(), lambda: unrecorded(plain), recorded, lambda: unrecorded(gprof)
    )
    added = Ratio(*([time - base for time, base in zip(series, alone)] for series in profiled))
    yield ratio_row("a call and return: added time / gprof's", f"fib({n})", added, at_most(0.4))
