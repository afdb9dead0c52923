"""Short forms of the kills and the long run of `make soak`."""

import pytest
from endurance import check_a_kill, soak
from scenarios import under


@pytest.mark.parametrize("seed", range(8))
def test_a_kill_loses_nothing(build, tickmark, trace, seed):
    check_a_kill(build("endurance"), tickmark, trace, seed)


@under("default", "no_writer", "private")
def test_threads_and_signals_lose_nothing_in_flat_memory(build, tickmark, trace, settings):
    soak(build("endurance"), tickmark, trace, settings, seed=1, nap_microseconds=1, steps=150_000)
