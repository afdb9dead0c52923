"""Hosts and disks that make recording hard."""

import errno
import os
import subprocess

import pytest
from scenarios import run, runs, told, under, whole_report

EMITTED = 2_000_000


def check_the_loss_is_counted(tickmark, trace, result):
    assert told(result) == {"error": 0}
    [warning] = result.stderr.splitlines()
    assert warning.startswith("tickmark")
    report = tickmark.report(trace)
    assert report["events"] > 0 and report["lost_events"] > 0
    assert report["events"] + report["lost_events"] == EMITTED
    return warning


@under("default", "no_writer", "private")
def test_a_file_size_limit(build, tickmark, trace, settings):
    result = run(build("guest"), "overflowing", 4 << 20, TICKMARK_OUTPUT=trace, **settings)
    assert os.strerror(errno.EFBIG) in check_the_loss_is_counted(tickmark, trace, result)


def test_a_limit_that_leaves_no_room_to_start(build, trace):
    result = run(build("guest"), "overflowing", 10, TICKMARK_OUTPUT=trace)
    assert told(result) == {"error": errno.EFBIG}


@under("default", "no_writer", "private")
def test_a_full_disk(build, tickmark, trace, settings):
    disk = trace.with_name("disk")
    disk.mkdir()
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = 'mount -t tmpfs -o size=4m small "$0"'
    if subprocess.run([*in_namespace, mount, disk], capture_output=True).returncode != 0:
        pytest.skip("this system allows no private mount, so no small disk")
    script = f'{mount}; "$1" overflowing; cp "$TICKMARK_OUTPUT" "$2"'
    command = [*in_namespace, script, disk, build("guest"), trace]
    result = run(*command, TICKMARK_OUTPUT=disk / "trace", **settings)
    assert os.strerror(errno.ENOSPC) in check_the_loss_is_counted(tickmark, trace, result)


@under("default", "no_writer")
def test_a_pipe_whose_reader_leaves(build, tmp_path, settings):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = subprocess.Popen(["head", "-c", "100000", pipe], stdout=subprocess.DEVNULL)
    try:
        result = run(build("guest"), "overflowing", TICKMARK_OUTPUT=pipe, **settings)
    finally:
        reader.kill()
        reader.wait()
    [warning] = result.stderr.splitlines()
    assert os.strerror(errno.EPIPE) in warning


@under("default", "no_writer")
def test_every_call_keeps_errno_while_its_own_calls_fail(build, trace, settings):
    result = run(build("guest"), "keeping_errno", TICKMARK_OUTPUT=trace, **settings)
    assert os.strerror(errno.EFBIG) in result.stderr


@pytest.mark.unsanitized("TSan takes checking a descriptor that the host closes for a race")
@under("default", "no_writer", "private")
def test_a_host_that_closes_every_descriptor(build, tickmark, trace, settings):
    own = trace.with_name("the host's file")
    own.write_text("the host's text")
    command = [build("guest"), "closing_descriptors", own]
    run(*command, options={"cwd": trace.parent}, TICKMARK_OUTPUT=trace.name, **settings)
    assert own.read_text() == "the host's text"
    assert runs(tickmark.dump(trace)) == {0: [range(60000)]}
    assert whole_report(tickmark, trace)["events"] == 60000


def test_a_trace_that_cannot_be_opened_again_says_why(build, trace):
    result = run(
        build("guest"), "removing_the_trace", trace, TICKMARK_OUTPUT=trace, TICKMARK_WRITER=0
    )
    [warning] = result.stderr.splitlines()
    assert os.strerror(errno.ENOENT) in warning


def test_the_trace_never_takes_a_standard_descriptor(build, record, tickmark):
    trace = record(build("guest"), "without_standard_streams")
    assert whole_report(tickmark, trace)["events"] == 100
