"""The instructions that a site runs while its kind is switched off."""

import platform
from collections.abc import Iterator

from harness.bench import Bench, compile_program
from harness.disassembly import Instruction, disassemble, shortest_path
from harness.table import Row, Verdict
from recorders.emitter import DATA

FIGURE = "kind switched off"
EVENTS = {
    "allocations": ["allocate"],
    "mix": ["allocate", "release", "copy", "safepoint", "occupancy", "resize"],
}


def weigh(path: list[Instruction]) -> tuple[int, int, int]:
    """Loads, branches, and other uses of memory."""
    loads = sum(step.is_load for step in path)
    others = sum(step.uses_memory for step in path) - loads
    return loads, sum(step.is_branch for step in path), others


def measure(bench: Bench) -> Iterator[Row]:
    if platform.machine() != "x86_64":
        yield Row(FIGURE, detail="not measured: only x86-64 code is read")
        return
    # A shared object is the harder case, and linking it settles what the relocations become.
    binaries = [
        compile_program("sites.c", f"sites{level}.so", level, "-fPIC", "-shared")
        for level in ("-O2", "-O3")
    ]
    for data in DATA:
        paths = [
            shortest_path(disassemble(binary, f"site_{event}"))
            for binary in binaries
            for event in EVENTS[data]
        ]
        worst = max(paths, key=lambda path: (weigh(path) != (1, 1, 0), len(path)))
        loads, branches, others = weigh(worst)
        measured = f"{loads} load, {branches} branch" + (f", {others} other" if others else "")
        verdict = Verdict.of(weigh(worst) == (1, 1, 0))
        listing = "; ".join(step.name for step in worst)
        yield Row(FIGURE, data, measured, "1 load, 1 branch", verdict, f"`{listing}`")
