"""A trace is private, and goes only where its own user sent it."""

import errno
import os
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import TIMEOUT, environment
from scenarios import run, runs, told, under, unemulated

STRANGER = 54321
TEN_STEPS = {0: [range(10)]}

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can stand in for another user")


@pytest.fixture
def precious(tmp_path):
    """A file that must come to no harm."""
    path = tmp_path / "precious"
    path.write_text("precious")
    yield path
    assert path.read_text() == "precious"


@pytest.fixture
def pipe(tmp_path):
    """A named pipe, and its reading end."""
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        yield path, reader


def refusal(build, path):
    result = run(build("privacy"), "recording", TICKMARK_OUTPUT=path)
    [warning] = result.stderr.splitlines()
    assert f"not recording: cannot write to {path}" in warning
    assert ("symbolic link" in warning) == (told(result)["error"] == errno.ELOOP)
    return told(result)["error"]


@under("default", "flight")
def test_a_trace_is_private_whatever_it_replaces(build, record, trace, precious, settings):
    precious.chmod(0o666)
    os.link(precious, trace)
    record(build("privacy"), "recording", **settings)
    assert stat.S_IMODE(trace.stat().st_mode) == 0o600


@pytest.mark.parametrize("target", ["precious", "missing", "pipe", "/dev/null"])
def test_a_link_in_place_of_the_trace_is_refused(build, trace, precious, pipe, target):
    trace.symlink_to(target)
    assert refusal(build, trace) == errno.ELOOP
    assert sorted(os.listdir(trace.parent)) == ["pipe", "precious", trace.name]
    assert (os.readlink(trace), pipe[1].read()) == (target, b"")


@pytest.mark.unsanitized("sanitizers forbid threads in a forked child")
@pytest.mark.parametrize("pattern", ["trace.tmk", "%p"])
@pytest.mark.parametrize("target", ["precious", "missing"])
def test_a_later_trace_steps_over_links(build, tickmark, tmp_path, precious, pattern, target):
    command = [build("privacy"), "forking_among_links", target]
    run(*command, options={"cwd": tmp_path}, TICKMARK_OUTPUT=pattern)
    [later] = tmp_path.glob("*.2")
    assert runs(tickmark.dump(later)) == {1: [range(10)]}
    assert stat.S_IMODE(later.lstat().st_mode) == 0o600
    assert not (tmp_path / "missing").exists()


@under("no_writer")
@pytest.mark.parametrize("target", ["precious", "moved"])
def test_reopening_follows_no_link(build, tickmark, trace, precious, target, settings):
    moved = trace.with_name("moved")
    result = run(build("privacy"), "reopening", moved, target, TICKMARK_OUTPUT=trace, **settings)
    assert "events are being lost" in result.stderr
    report = tickmark.report(moved)
    assert not report["complete"] and report["events"] + report["lost_events"] == 20000


@as_root
def test_another_users_pipe_is_refused(build, pipe):
    path, reader = pipe
    os.chown(path, STRANGER, STRANGER)
    assert (refusal(build, path), reader.read()) == (errno.EACCES, b"")


@as_root
def test_another_users_link_to_a_folder_is_refused(build, tmp_path, precious):
    (tmp_path / "link").symlink_to(".")
    os.lchown(tmp_path / "link", STRANGER, STRANGER)
    assert refusal(build, tmp_path / "link" / precious.name) == errno.ELOOP


@pytest.mark.parametrize("owner", [-1, pytest.param(STRANGER, marks=as_root)], ids=["own", "other"])
def test_a_link_of_the_folders_owner_leads_on(build, record, tickmark, tmp_path, owner):
    (tmp_path / "link").symlink_to(".")
    for each in (tmp_path, tmp_path / "link"):
        os.lchown(each, owner, owner)
    trace = record(build("privacy"), "recording", TICKMARK_OUTPUT=tmp_path / "link" / "trace.tmk")
    assert runs(tickmark.dump(trace)) == TEN_STEPS


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
@pytest.mark.parametrize("redirected", [False, True], ids=["pipe", "file"])
def test_standard_output_takes_a_trace(build, tickmark, trace, name, redirected):
    with trace.open("wb") as file:
        result = subprocess.run(
            [build("privacy"), "silently"],
            env=environment(TICKMARK_OUTPUT=name),
            stdout=file if redirected else subprocess.PIPE,
            timeout=TIMEOUT,
            check=True,
        )
        file.write(result.stdout or b"")
    assert runs(tickmark.dump(trace)) == TEN_STEPS


@as_root
@unemulated("the emulator would be the program that runs")
@pytest.mark.unsanitized("LeakSanitizer cannot trace a setuid program")
def test_a_setuid_program_ignores_the_environment(build, tickmark):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = shutil.copy(build("privacy", link="static"), folder)
        for each in (folder, program):
            os.chown(each, STRANGER, STRANGER)
        os.chmod(program, 0o4700)
        settings = {"TICKMARK_OUTPUT": folder / "unwanted", "TICKMARK_KINDS": "none"}
        settings |= {"TICKMARK_PAUSED": 1, "TICKMARK_MODE": "invalid"}
        figures = told(run(program, "recording", **settings))
        if not figures["privileged"]:
            pytest.skip("the temporary folder does not honour the setuid bit")
        assert (figures["error"], os.listdir(folder)) == (0, ["privacy"])
        run(program, "recording", folder / "chosen", **settings)
        assert runs(tickmark.dump(folder / "chosen")) == TEN_STEPS
