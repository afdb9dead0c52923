"""An unmodified Guile program under `tickmark run`, and without it."""

from collections.abc import Iterator

from harness.bench import BUILT, TICKMARK, WORKLOADS, Bench
from harness.pairs import Ratio, interleave
from harness.process import BenchError, Command, Finished, run
from harness.table import Row, at_most, ratio_row
from recorders import tickmark

GUILE = ["guile-3.0", "--no-auto-compile", "-c"]


def compiled_lists() -> Command:
    compiled = str(BUILT / "lists.go")
    compile_file = "(compile-file (cadr (command-line)) #:output-file (caddr (command-line)))"
    run([*GUILE, compile_file, WORKLOADS / "lists.scm", compiled])
    return [*GUILE, '(load-compiled (cadr (command-line))) (main (list "lists"))', compiled]


def measure(bench: Bench) -> Iterator[Row]:
    program = compiled_lists()

    def recorded() -> Finished:
        with bench.folder() as folder:
            finished = run([TICKMARK, "run", "-o", folder / "trace.tmk", "--", *program])
            if tickmark.count(folder / "trace.tmk", "collections") == 0:
                raise BenchError("`run` recorded no collection")
            return finished

    expected = run(program).output
    runs = interleave(bench.rounds(), recorded, lambda: run(program))
    if any(finished.output != expected for series in runs for finished in series):
        raise BenchError("the program's output changed from one run to another")
    times = Ratio(*([finished.seconds * 1e9 for finished in series] for series in runs))
    yield ratio_row("`run`: wall time / the program alone", "lists.scm", times, at_most(1.02))
