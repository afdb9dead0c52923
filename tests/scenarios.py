"""Runs the programs that are built on programs/scenario.h, and checks their steps."""

import subprocess
from collections import defaultdict

import pytest
from conftest import EMULATOR, TIMEOUT, environment

# Each has code of its own between an emit and the file.
SETTINGS = {
    "default": {},
    "no_writer": {"TICKMARK_WRITER": 0},
    "private": {"TICKMARK_BUFFERS": "private"},
    "monotonic": {"TICKMARK_CLOCK": "monotonic"},
    "flight": {"TICKMARK_MODE": "flight"},
}


def under(*names):
    """Runs a test once for each of the named settings."""
    return pytest.mark.parametrize("settings", [SETTINGS[name] for name in names], ids=names)


def unemulated(reason):
    return pytest.mark.skipif(bool(EMULATOR), reason=f"not under qemu-user: {reason}")


def run(*command, status=0, options=None, **settings):
    result = subprocess.run(
        list(map(str, command)),
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        **(options or {}),
    )
    assert result.returncode == status, result.stderr
    return result


def told(result):
    """The figures that a program passed to `tell`. Its standard output holds nothing else."""
    return {name: int(figure) for name, figure in map(str.split, result.stdout.splitlines())}


def fields(records, name):
    return [record["fields"] for record in records if record["name"] == name]


def values(records, name):
    return [each["value"] for each in fields(records, name)]


def seal(source, number):
    return (number * 1000 + source + 1) * 0x9E3779B97F4A7C15 % 2**64


def steps(records):
    """The numbers of each source's steps, in the order read. A torn step fails the test."""
    numbers = defaultdict(list)
    for step in fields(records, "step"):
        assert step["seal"] == seal(step["source"], step["number"]), step
        numbers[step["source"]].append(step["number"])
    return dict(numbers)


def runs(records):
    """Each source's steps as ranges, so that a repeat, a gap or a swap begins a new one."""
    result = {}
    for source, numbers in steps(records).items():
        pairs = list(zip(numbers, numbers[1:]))
        firsts = [numbers[0]] + [after for before, after in pairs if after != before + 1]
        lasts = [before for before, after in pairs if after != before + 1] + [numbers[-1]]
        result[source] = [range(first, last + 1) for first, last in zip(firsts, lasts)]
    return result


def whole_report(tickmark, trace):
    """The report of a trace that must be closed, undamaged and without loss."""
    report = tickmark.report(trace)
    assert (report["complete"], report["lost_events"]) == (True, 0)
    return report


def later_traces(trace):
    """The files that later recorders made beside the first."""
    return sorted(trace.parent.glob(f"{trace.name}.*"))
