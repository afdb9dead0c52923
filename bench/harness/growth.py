"""Memory that must not grow with the file."""

from dataclasses import dataclass
from pathlib import Path

from harness.bench import TICKMARK, Bench, peak_memory
from harness.table import Row, at_most, under, value_row

# Two runs on one file differ by a few percent, as the kernel maps libraries in.
NO_GROWTH = at_most(1.05)


@dataclass(frozen=True)
class Peak:
    file_bytes: int
    resident_bytes: int
    report: str


def peak_of_report(bench: Bench, trace: Path) -> Peak:
    return Peak(trace.stat().st_size, *peak_memory(bench, TICKMARK, "report", trace, "--json"))


def memory_row(data: str, peak: Peak, detail: str) -> Row:
    figure = f"memory of `report`, {peak.file_bytes / 1e6:.0f} MB"
    return value_row(figure, data, peak.resident_bytes / 2**20, " MiB", under(64), detail)


def growth_row(data: str, small: Peak, large: Peak) -> Row:
    growth = large.resident_bytes / small.resident_bytes
    return value_row("memory of `report`, larger file / smaller", data, growth, "x", NO_GROWTH)
