"""Threads that come and go."""

import pytest
from conftest import EMULATOR, SANITIZE
from scenarios import run, runs, told, under, whole_report


@under("default", "flight")
def test_short_lived_threads_leave_their_events_and_no_memory(build, tickmark, trace, settings):
    has_own_memory = not (SANITIZE or EMULATOR)
    count = 10000 if has_own_memory else 400
    figures = told(run(build("threads"), "short_lived", count, TICKMARK_OUTPUT=trace, **settings))
    assert whole_report(tickmark, trace)["counters"]["ticks"]["sum"] == count
    if not settings:
        assert runs(tickmark.dump(trace)) == {source: [range(3)] for source in range(count)}
    if has_own_memory:
        # Rings and the pool of buffers grow to their limits. Keeping one page a thread is 35 MiB.
        assert figures["late"] - figures["early"] < 8 << 20


@under("default", "private")
def test_many_threads_at_once(build, record, tickmark, settings):
    trace = record(build("threads"), "crowd", **settings)
    assert runs(tickmark.dump(trace)) == {source: [range(3)] for source in range(200)}
    assert whole_report(tickmark, trace)["counters"]["ticks"]["sum"] == 200


@pytest.mark.unsanitized("a sanitizer's own thread keeps the process alive")
@pytest.mark.parametrize("others", [0, 1])
def test_the_writer_does_not_outlive_pthread_exit_in_main(build, record, tickmark, others):
    trace = record(build("threads"), "main_leaves_first", others)
    assert runs(tickmark.dump(trace)) == {source: [range(20000)] for source in range(others + 1)}
    assert whole_report(tickmark, trace)["events"] == 20000 * (others + 1)


@under("default", "no_writer")
def test_no_call_is_a_cancellation_point(build, record, tickmark, settings):
    # ASan trips over the stack that a cancellation leaves when it takes down its signal stack.
    trace = record(build("threads"), "cancelled", ASAN_OPTIONS="use_sigaltstack=0", **settings)
    assert runs(tickmark.dump(trace)) == {0: [range(1)], 1: [range(50001)]}


def test_thread_destructors_may_emit(build, record, tickmark):
    trace = record(build("threads"), "destructors")
    assert runs(tickmark.dump(trace)) == {source: [range(4)] for source in range(1, 21)}
    assert whole_report(tickmark, trace)["counters"]["ticks"]["sum"] == 60
