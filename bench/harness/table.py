"""Figures, their targets, and the Markdown table of them."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import median

from harness.pairs import Ratio


class Verdict(Enum):
    MET = "met"
    MISSED = "MISSED"
    FAILED = "FAILED"
    NONE = ""

    @staticmethod
    def of(met: bool) -> "Verdict":
        return Verdict.MET if met else Verdict.MISSED


@dataclass(frozen=True)
class Target:
    words: str
    holds: Callable[[float, float], bool]
    limit: float


def at_most(limit: float) -> Target:
    return Target("at most", operator.le, limit)


def at_least(limit: float) -> Target:
    return Target("at least", operator.ge, limit)


def under(limit: float) -> Target:
    return Target("under", operator.lt, limit)


@dataclass(frozen=True)
class Row:
    figure: str
    data: str = ""
    measured: str = ""
    target: str = ""
    verdict: Verdict = Verdict.NONE
    detail: str = ""


def number(value: float) -> str:
    """Three significant digits or more, and never an exponent."""
    return f"{value:.{3 if value < 2 else 2 if value < 10 else 1 if value < 100 else 0}f}"


def duration(nanoseconds: float) -> str:
    for unit, size in ("s", 1e9), ("ms", 1e6), ("µs", 1e3):
        if nanoseconds >= size:
            return f"{number(nanoseconds / size)} {unit}"
    return f"{number(nanoseconds)} ns"


def value_row(
    figure: str, data: str, value: float, unit: str, target: Target | None, detail: str = ""
) -> Row:
    if target is None:
        return Row(figure, data, number(value) + unit, detail=detail)
    verdict = Verdict.of(target.holds(value, target.limit))
    wanted = f"{target.words} {target.limit:g}{unit}"
    return Row(figure, data, number(value) + unit, wanted, verdict, detail)


def ratio_row(figure: str, data: str, times: Ratio, target: Target | None) -> Row:
    """The row for a ratio of times in nanoseconds."""
    first, third = times.quartiles()
    detail = (
        f"{duration(median(times.above))} / {duration(median(times.below))}; "
        f"{len(times.above)} pairs, quartiles {number(first)} to {number(third)}"
    )
    return value_row(figure, data, times.median(), "x", target, detail)


def render(rows: Sequence[Row]) -> str:
    lines = [["Figure", "Data", "Measured", "Target", "Result", "Detail"]]
    for row in rows:
        result = row.verdict.value
        lines.append([row.figure, row.data, row.measured, row.target, result, row.detail])
    widths = [max(map(len, column)) for column in zip(*lines)]
    widths[-1] = len(lines[0][-1])  # padding the details would only make lines wrap
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
