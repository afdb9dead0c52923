"""The command line of `export`, and outputs that appear whole or not at all."""

import errno
import json
import os
import pty
import resource
import shutil
import signal
import stat
import subprocess
import time

import pytest
from conftest import TIMEOUT
from ghc_files import profiled

FILES = ["perfetto", "chrome", "pprof", "folded"]


@pytest.fixture
def export(tickmark, trace):
    """export(to, out) runs in the folder of a trace that every format has data for."""
    trace.write_bytes(profiled())

    def run(to, out, *more, source=trace.name, **options):
        return tickmark("export", source, "--to", to, "-o", out, *more, cwd=trace.parent, **options)

    return run


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def check_refused(result, words):
    assert result.returncode == 2 and words in result.stderr.splitlines()[-1], result.stderr


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("--to ctf -o x", "needs a trace file"),
        ("a -o x", "needs --to FORMAT"),
        ("a --to ctf", "needs -o OUT"),
        ("a --to svg -o x", "one of perfetto, chrome, ctf, pprof, folded, "),
        ("a b --to perfetto -o x", "takes one trace, not 2"),
        ("a --to ctf -o x --weight calls", "--weight goes only with"),
        ("a --to pprof -o x --weight mass", "--weight needs one of alloc_objects, "),
        ("a --to pprof -o x --label a=b", "--label goes only with"),
        ("a --to chrome -o x --interval 1s", "--interval goes only with"),
        ("a --to ctf -o -", "cannot go to standard output"),
        ("a --to ctf -o no/such", "cannot write no/such: No such file"),
        ("a --to chrome -o no/such", "cannot write no/such: No such file"),
        ("a --to chrome -o .", "Is a directory"),
        ("absent --to ctf -o x", "absent"),
        ("absent --to pprof -o x", "absent"),
    ],
)
def test_bad_usage(tickmark, tmp_path, arguments, words):
    check_refused(tickmark("export", *arguments.split(), cwd=tmp_path), words)
    assert contents(tmp_path) == {}


def test_help_fits_a_terminal(tickmark):
    text = tickmark.output("export", "--help")
    assert all(f"  {name} " in text for name in FILES)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("to", FILES)
def test_pipes_carry_the_same_bytes(export, trace, to):
    assert export(to, "out").returncode == 0
    for out in "-", "/dev/stdout":
        piped = export(to, out, source="-", input=trace.read_bytes(), text=False)
        assert piped.stdout == trace.with_name("out").read_bytes()


@pytest.mark.parametrize("to", ["perfetto", "pprof"])
def test_binary_formats_keep_off_a_terminal(export, to):
    near, far = pty.openpty()
    result = export(to, "-", capture_output=False, stdout=far, stderr=subprocess.PIPE)
    os.close(near)
    os.close(far)
    check_refused(result, "cannot go to a terminal")


@pytest.mark.parametrize("to", ["chrome", "pprof", "ctf"])
def test_an_input_is_never_overwritten(export, trace, tmp_path, to):
    (tmp_path / "soft").symlink_to(trace)
    (tmp_path / "hard").hardlink_to(trace)
    before = contents(tmp_path)
    for out in trace, "soft", "hard":
        check_refused(export(to, out), "would overwrite the input")
    check_refused(export(to, trace, source="soft"), "would overwrite the input")
    with trace.open("rb") as source:
        check_refused(export(to, trace, source="-", stdin=source), "would overwrite the input")
    with trace.open("ab") as end:
        assert export(to, "-", capture_output=False, stdout=end).returncode == 2
    assert contents(tmp_path) == before


def test_no_other_trace_or_program_is_overwritten(export, trace, tmp_path):
    others = shutil.copy(trace, tmp_path / "other"), shutil.copy("/bin/true", tmp_path)
    before = contents(tmp_path)
    for out in others:
        check_refused(export("pprof", out), "is a trace or a program")
    assert contents(tmp_path) == before


def test_an_older_output_keeps_its_link_and_its_mode(export, tmp_path):
    older = tmp_path / "older"
    older.touch(0o600)
    (tmp_path / "link").symlink_to("older")
    assert export("chrome", "link").returncode == 0
    assert (tmp_path / "link").is_symlink() and json.loads(older.read_text())
    assert stat.S_IMODE(older.stat().st_mode) == 0o600
    assert export("chrome", "new", umask=0o027).returncode == 0
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o640


def allow_only_tiny_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))


@pytest.mark.parametrize("to", [*FILES, "ctf"])
def test_a_failed_write_changes_nothing(export, tmp_path, to):
    assert export(to, "older").returncode == 0
    before = contents(tmp_path)
    for out in "older", "new":
        check_refused(export(to, out, preexec_fn=allow_only_tiny_files), os.strerror(errno.EFBIG))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("to", FILES)
def test_a_full_device(export, to):
    check_refused(export(to, "/dev/full"), os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=str)
@pytest.mark.parametrize("to, out", [("perfetto", "older"), ("ctf", "older"), ("ctf", "new")])
def test_an_interruption_changes_nothing(tickmark, export, tmp_path, to, out, number):
    assert export(to, "older").returncode == 0
    before = contents(tmp_path)
    with subprocess.Popen(
        [tickmark.path, "export", "-", "--to", to, "-o", tmp_path / out],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        deadline = time.monotonic() + TIMEOUT
        while contents(tmp_path) == before:
            assert time.monotonic() < deadline
            time.sleep(0.005)
        process.send_signal(number)
        assert process.wait(TIMEOUT) == -number
    assert contents(tmp_path) == before


def test_a_folder_replaces_only_an_earlier_export(export, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / ".hidden").write_text("mine")
    assert export("ctf", folder).returncode == 0
    first = contents(folder)
    assert first.keys() == {".hidden", ".tickmark-files", "metadata", "stream"}
    (folder / "stream").unlink()
    assert export("ctf", folder).returncode == 0
    second = contents(folder)
    assert second == first | {".tickmark-files": second[".tickmark-files"]}

    (folder / "notes").write_text("mine")
    check_refused(export("ctf", folder), "holds notes, which no export wrote")
    assert contents(folder) == second | {"notes": b"mine"}


def test_a_file_of_an_export_that_the_user_has_changed_is_kept(export, tmp_path):
    folder = tmp_path / "out"
    assert [export("csv", folder).returncode for _ in range(2)] == [0, 0]
    with (folder / "pauses.csv").open("a") as table:
        table.write("my own sums")
    edited = contents(folder)
    for to in "csv", "ctf":
        check_refused(export(to, folder), "holds pauses.csv")
    assert contents(folder) == edited


def test_a_folder_of_the_users_with_the_same_names_is_refused(export, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "metadata").write_text("mine")
    check_refused(export("ctf", "out"), "holds metadata")
    assert contents(tmp_path / "out") == {"metadata": b"mine"}
