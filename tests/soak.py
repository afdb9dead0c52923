"""`make soak`: the full forms of tests that otherwise take a few seeds. It prints their figures."""

import time

import pytest
from endurance import check_a_kill, soak
from faults import MODES, Trial
from test_pause_patterns import check_a_pattern
from test_record_schemas import check_a_schema


def test_a_hundred_schemas_and_patterns_of_pauses(build, record, tickmark, trace):
    for seed in range(100, 200):
        trace.unlink(missing_ok=True)
        check_a_schema(build, record, tickmark, trace.parent, seed)
        check_a_pattern(build, tickmark, trace, seed)


@pytest.mark.parametrize("mode", MODES)
def test_each_call_fails_in_turn(build, tickmark, tmp_path, mode):
    trial = Trial(build, tickmark, tmp_path, mode)
    faults = trial.faults()
    print(f"\n{mode}: {len(faults)} faults; traces: {dict(trial.try_each(faults))}")


def test_a_thousand_kills(build, tickmark, trace):
    steps = []
    for seed in range(1000):
        steps.append(check_a_kill(build("endurance"), tickmark, trace, seed))
        time.sleep(0.02)
    print(f"\n1000 kills, {steps.count(0)} before the first step; {sum(steps)} steps in all")


def test_ten_minutes_of_threads_and_signals(build, tickmark, trace):
    figures = soak(build("endurance"), tickmark, trace, {}, 1, nap_microseconds=20000, seconds=600)
    print(f"\n{figures}; the trace has {trace.stat().st_size} bytes")
    trace.unlink()
