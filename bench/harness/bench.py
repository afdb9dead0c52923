"""One run of the benchmarks: its size, its folders and its compiler."""

import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.process import run

ROOT = Path(__file__).resolve().parents[2]
PRODUCT = ROOT / "build" / "default"
TICKMARK = PRODUCT / "bin" / "tickmark"
PROGRAMS = ROOT / "bench" / "programs"
WORKLOADS = ROOT / "bench" / "workloads"
BUILT = ROOT / "build" / "bench"
COMPILER = shlex.split(os.environ.get("CC") or "cc")


@dataclass(frozen=True)
class Bench:
    quick: bool
    scratch: Path

    def events(self, count: int) -> int:
        return count // 50 if self.quick else count

    def rounds(self, count: int = 21) -> int:
        return min(count, 3) if self.quick else count

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """A place for one run's files. They go at once, so that no later run meets their I/O."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name)


@contextmanager
def open_bench(quick: bool) -> Iterator[Bench]:
    # Unlike /tmp, /var/tmp is nearly always on a disk.
    parent = os.environ.get("TMPDIR") or "/var/tmp"
    with tempfile.TemporaryDirectory(prefix="tickmark-bench-", dir=parent) as name:
        scratch = Path(name).resolve()
        scratch.chmod(0o711)  # a peer's daemon may run under another account
        BUILT.mkdir(parents=True, exist_ok=True)
        yield Bench(quick, scratch)


def compile_program(source: str, name: str, *flags: str) -> Path:
    """Compiles a file of bench/programs. The result stays in build/bench, for profiling."""
    common = ["-std=gnu11", "-D_GNU_SOURCE", "-O3", "-DNDEBUG", "-g", "-pthread"]
    checks = ["-Wall", "-Wextra", "-Werror"]
    includes = [f"-I{PROGRAMS}", f"-I{ROOT}/include"]
    run([*COMPILER, *common, *checks, *includes, PROGRAMS / source, "-o", BUILT / name, *flags])
    return BUILT / name


def peak_memory(bench: Bench, *command: str | Path) -> tuple[int, str]:
    """Runs a program, and gives its peak resident bytes and its output."""
    with bench.folder() as folder:
        output = run([compile_program("peak.c", "peak"), folder / "peak", *command]).output
        return int((folder / "peak").read_text()), output
