"""Interleaved runs. A machine's speed drifts, so only runs of the same round are compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median, quantiles
from typing import TypeVar

Result = TypeVar("Result")


def interleave(rounds: int, *contenders: Callable[[], Result]) -> list[list[Result]]:
    """Gives each contender's results. Every other round runs backwards, to favour none."""
    results: list[list[Result]] = [[] for _ in contenders]
    order = list(zip(contenders, results))
    for _ in range(rounds):
        for contender, own_results in order:
            own_results.append(contender())
        order.reverse()
    return results


@dataclass(frozen=True)
class Ratio:
    """Two series of measurements, paired by round."""

    above: Sequence[float]
    below: Sequence[float]

    def each(self) -> list[float]:
        return [above / below for above, below in zip(self.above, self.below, strict=True)]

    def median(self) -> float:
        return median(self.each())

    def quartiles(self) -> tuple[float, float]:
        first, _, third = quantiles(self.each(), method="inclusive")
        return first, third
