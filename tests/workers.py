"""What the tests of several traces, and of metrics, share."""

import itertools
import math

import pytest


@pytest.fixture
def worker(build, record, tmp_path):
    """worker(*arguments, **settings) runs tests/programs/workers.c, and gives a new trace."""
    numbers = itertools.count(1)

    def run(*arguments, **settings):
        trace = tmp_path / f"{next(numbers)}.tmk"
        record(build("workers"), *arguments, TICKMARK_OUTPUT=trace, **settings)
        return trace

    return run


def pause_lengths(tickmark, *traces):
    """In nanoseconds, shortest first, from the records themselves."""
    times = [r["time_ns"] for trace in traces for r in tickmark.dump(trace, "--name", "minor")]
    return sorted(end - begin for begin, end in zip(times[::2], times[1::2]))


def percentile(lengths, per_mille):
    return lengths[math.ceil(len(lengths) * per_mille / 1000) - 1]
