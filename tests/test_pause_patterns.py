"""From emit to report, the figures of random pauses agree with counting every tick of time.
tests/unit holds the two calculations themselves to that, at far greater sizes."""

import random
from itertools import accumulate, count

import pytest
from scenarios import run, whole_report

TICK_NS = 20_000
PERCENTILES = {"p50_ns": 500, "p90_ns": 900, "p99_ns": 990, "p999_ns": 999, "max_ns": 1000}


def pattern(seed):
    """Gives the run's ticks, its pauses, and the actions of threads whose pauses may overlap."""
    chance = random.Random(seed)
    ticks, pauses, actions = chance.choice([40, 700, 6000, 60000]), [], []
    for thread in range(chance.randint(1, 3)):
        scale, end = ticks / chance.choice([10, 100, 1500]), 0
        while True:
            begin = end + int(chance.expovariate(1 / scale)) * chance.choice([0, 1, 3])
            end = begin + int(chance.paretovariate(1.5) * scale / 4) + chance.randrange(2)
            if end > ticks:
                break
            # A pause inside a pause is none of its own, and one inside a plain phase is.
            opening = chance.choice(["(", "(", "((", "([", "[(", "["])
            closing = opening[::-1].replace("(", ")").replace("[", "]")
            actions += [(begin, thread, each) for each in opening]
            actions += [(end, thread, each) for each in closing]
            pauses += [(begin, end)] * ("(" in opening)
    return ticks, pauses, sorted(actions, key=lambda action: action[0]) + [(ticks, 0, ".")]


def check_a_pattern(build, tickmark, trace, seed):
    ticks, pauses, actions = pattern(seed)
    program = build("pause_pattern", "-Wl,--wrap=clock_gettime", link="static")
    script = "".join(f"{tick * TICK_NS} {thread} {action}\n" for tick, thread, action in actions)
    settings = {"TICKMARK_OUTPUT": trace, "TICKMARK_CLOCK": "monotonic"}
    trace.unlink(missing_ok=True)
    run(program, "scripted", options={"input": script}, **settings)
    report = whole_report(tickmark, trace)
    assert report["recorded_ns"] == ticks * TICK_NS
    if not pauses:
        assert not report.get("pauses", {}).get("count")
        return

    lengths = sorted((end - begin) * TICK_NS for begin, end in pauses)
    assert (report["pauses"]["count"], report["pauses"]["total_ns"]) == (len(lengths), sum(lengths))
    for name, thousandths in PERCENTILES.items():
        rank = next(each for each in count(1) if each * 1000 >= thousandths * len(lengths))
        assert report["pauses"][name] == lengths[rank - 1], name

    paused = {tick for begin, end in pauses for tick in range(begin, end)}
    before = [0, *accumulate(tick in paused for tick in range(ticks))]
    assert report["collector_share"] == pytest.approx(len(paused) / ticks)
    widths = [10**power // TICK_NS for power in range(5, 10) if 10**power <= ticks * TICK_NS]
    assert [window["window_ns"] // TICK_NS for window in report["mmu"]] == widths
    for width, window in zip(widths, report["mmu"]):
        inside = [last - first for first, last in zip(before, before[width:])]
        assert window["utilisation"] == pytest.approx(1 - max(inside) / width)
        assert inside[window["time_ns"] // TICK_NS] == max(inside)


@pytest.mark.parametrize("seed", range(12))
def test_percentiles_and_utilisation_agree_with_brute_force(build, tickmark, trace, seed):
    check_a_pattern(build, tickmark, trace, seed)
