"""The system refuses the recorder: the host runs on, and a trace is whole or says that it is not.
`make soak` tries every fault; these are a sample."""

import random
import re
import signal
import subprocess

import pytest
from conftest import LIBRARIES
from faults import FOR_EVER, MODES, WRAPPED, WRAPPING, Trial
from scenarios import run, unemulated

CANNOT_FAIL = {"clock_gettime", "geteuid", "getpid", "getppid", "sched_yield"}


@pytest.mark.parametrize("mode", MODES)
def test_a_sample_of_faults(build, tickmark, tmp_path, mode):
    trial = Trial(build, tickmark, tmp_path, mode)
    assert set(trial.outcomes("")) == {"whole"}
    trial.try_each(random.Random(mode).sample(trial.faults(), 12))


def test_each_refusal_of_memory_is_owned_up_to(build, tickmark, tmp_path):
    trial = Trial(build, tickmark, tmp_path, "no_writer")
    faults = [each for each in trial.faults() if re.fullmatch(r"mmap (\d+) \1", each)]
    assert trial.try_each(faults)["owns up"] >= len(faults) - 2 > 20


@pytest.mark.parametrize(
    "fault, outcomes",
    [(f"mmap_zeros 1 {FOR_EVER}", ["whole", "refused"]), ("pthread_atfork 1 1", ["refused"])],
)
def test_a_child_never_counts_into_its_parents_trace(build, tickmark, tmp_path, fault, outcomes):
    assert Trial(build, tickmark, tmp_path, "no_writer").outcomes(fault) == outcomes


@pytest.mark.parametrize("write", range(2, 8))
def test_a_kill_between_writes_leaves_the_counters_readable(build, tickmark, trace, write):
    program, fault = build("faults", *WRAPPING, link="static"), f"death {write} {write}"
    run(program, "everything", status=-signal.SIGKILL, FAULT=fault, TICKMARK_OUTPUT=trace)
    assert not [each for each in tickmark.report(trace)["warnings"] if "Counters" in each]


@unemulated("nm is for this machine")
def test_every_system_call_of_the_library_can_be_failed():
    macros = subprocess.check_output("cc -dM -E -".split(), input=b"#include <sys/syscall.h>")
    system_calls = set(re.findall(r"SYS_(?:new)?(\w+?)(?:64)? ", macros.decode()))
    symbols = subprocess.check_output(["nm", "-u", LIBRARIES / "libtickmark.a"], text=True)
    used = set(re.findall(r" U (\w+?)(?:64)?$", symbols, re.MULTILINE)) & system_calls
    assert "mmap" in used and used - CANNOT_FAIL <= WRAPPED
