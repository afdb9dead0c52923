"""tickmark run: the program behaves as it does alone, and its traces are found."""

import os
import platform
import pty
import select
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import BUILD, TIMEOUT, environment
from watching import until

WAIT = "import os, signal; print(os.getpid(), flush=True); signal.pause()"


@pytest.fixture
def run(tickmark, tmp_path):
    return lambda *arguments, **options: tickmark("run", *arguments, cwd=tmp_path, **options)


@pytest.fixture
def steps(build):
    return build("run_steps")


@pytest.fixture
def steps_in(tickmark):
    return lambda trace: tickmark.report(trace)["event_counts"]["step"]


@pytest.fixture
def running(tickmark, tmp_path):
    """running(code) gives tickmark's process, and the pid that its Python program prints."""

    @contextmanager
    def start(code):
        command = [tickmark.path, "run", "--", sys.executable, "-c", code]
        options = {"stdout": subprocess.PIPE, "text": True, "cwd": tmp_path, "process_group": 0}
        with subprocess.Popen(command, env=environment(), **options) as process:
            try:
                yield process, int(process.stdout.readline())
            finally:
                process.kill()

    return start


def test_summary_is_the_report_on_stderr(run, steps, steps_in, tickmark, tmp_path):
    result = run("--", steps, 7)
    assert (result.returncode, result.stdout) == (0, "")
    assert steps_in(tmp_path / "tickmark.tmk") == 7
    assert tickmark("report", "tickmark.tmk", cwd=tmp_path).stdout in result.stderr


def test_streams_arguments_and_status_pass_through(run):
    result = run("sh", "-c", 'cat; echo "$1" >&2; exit 42', "sh", "-o", input="in\n")
    assert (result.returncode, result.stdout) == (42, "in\n")
    assert result.stderr.startswith("-o\n")


def test_descriptors_and_signal_settings_are_inherited_unchanged(run):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    for command in ["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]:
        alone = subprocess.check_output(command, preexec_fn=prepare, text=True)
        result = run("--", *command, preexec_fn=prepare)
        assert (result.returncode, result.stdout) == (0, alone)


@pytest.mark.parametrize("name", ["SEGV", "TERM", "KILL", "PIPE"])
def test_dies_of_the_programs_signal_after_the_summary(run, steps, name):
    result = run("--", "sh", "-c", f"ulimit -c 0; {steps} 3; kill -{name} $$")
    assert result.returncode == -signal.Signals["SIG" + name]
    assert "the trace is in tickmark.tmk" in result.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGRTMIN"])
def test_signals_reach_the_program(running, name):
    code = f"import os, signal; signal.signal(signal.{name}, lambda *_: os._exit(9)); "
    with running(code + "print(0, flush=True)\nwhile True: os.getpid()") as (process, _):
        process.send_signal(signal.Signals[name])
        assert process.wait(TIMEOUT) == 9


def test_killing_tickmark_kills_the_program(running):
    with running(WAIT) as (process, _):
        process.kill()
        assert process.communicate(timeout=TIMEOUT)[0] == ""


def test_stopping_and_continuing(running):
    with running(WAIT) as (process, program):
        process.send_signal(signal.SIGTSTP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        with open(f"/proc/{program}/status") as status:
            assert "T (stopped)" in status.read()
        process.send_signal(signal.SIGCONT)
        process.terminate()
        assert process.wait(TIMEOUT) == -signal.SIGTERM


def test_a_job_stops_once_though_the_program_stops_first(running):
    with running(WAIT) as (process, program):
        # So tickmark usually wakes only when both have their signal.
        processor = [min(os.sched_getaffinity(0))]
        os.sched_setscheduler(process.pid, os.SCHED_IDLE, os.sched_param(0))
        for pid in process.pid, program:
            os.sched_setaffinity(pid, processor)
        for _ in range(10):
            os.kill(program, signal.SIGTSTP)
            process.send_signal(signal.SIGTSTP)
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            process.send_signal(signal.SIGCONT)
            until(lambda: "T (stopped)" not in Path(f"/proc/{program}/status").read_text())
        process.terminate()
        assert process.wait(TIMEOUT) == -signal.SIGTERM


def test_control_c_arrives_once(tickmark, tmp_path):
    code = """if True:
        import signal, sys
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        print("ready", flush=True)
        first = signal.sigwaitinfo([signal.SIGINT])
        again = signal.sigtimedwait([signal.SIGINT], 0.3)
        sys.exit(7 if first.si_pid == 0 and again is None else 1)"""
    leader, follower = pty.openpty()
    command = [tickmark.path, "run", "--", sys.executable, "-c", code]
    options = {"cwd": tmp_path, "env": environment(), "preexec_fn": lambda: os.login_tty(follower)}
    with subprocess.Popen(command, **options) as process:
        assert select.select([leader], [], [], TIMEOUT)[0]
        os.write(leader, b"\x03")
        assert process.wait(TIMEOUT) == 7
    os.close(leader)
    os.close(follower)


def test_a_closed_stderr_does_not_change_the_status(run, steps):
    reader, writer = os.pipe()
    os.close(reader)
    result = run("sh", "-c", f"{steps} 3; exit 5", capture_output=False, stderr=writer)
    os.close(writer)
    assert result.returncode == 5


def test_programs_that_cannot_start(run, tmp_path):
    (tmp_path / "text").write_text("exit 3\n")
    for program, status in ("no-such-program", 127), ("./text", 126), ("/", 126):
        result = run("--", program)
        assert result.returncode == status
        assert result.stderr.count("\n") == 1 and f"cannot run {program}:" in result.stderr
    (tmp_path / "text").chmod(0o755)
    assert run("--", "./text").returncode == 3


def test_a_link_is_no_place_for_a_trace(tickmark, trace):
    trace.symlink_to("target")
    result = tickmark("run", "-o", trace, "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "") and "symbolic link" in result.stderr
    assert os.listdir(trace.parent) == [trace.name]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's link")
def test_another_users_link_to_a_folder_is_refused(tickmark, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(".")
    command = ["run", "-o", link / "trace.tmk", "--", "echo", "ran"]
    assert tickmark(*command).stdout == "ran\n"
    os.lchown(link, 65534, -1)
    result = tickmark(*command)
    assert (result.returncode, result.stdout) == (2, "") and "another user's" in result.stderr


@pytest.mark.parametrize(
    "options, cause",
    [
        (["-o", "missing/trace.tmk"], "No such file or directory"),
        (["-o", "."], "not a regular file"),
        (["-o", ""], "name of a file"),
        (["-o", "-"], "name of a file"),
        (["--colour"], "unknown option --colour"),
        (["-x"], "unknown option -x"),
        (["--heap=1"], "unknown option --heap=1"),
        (["--adapter", "talloc"], "no adapter is named talloc: choose from boehm, "),
        *((["--sample", size], "1 to 32M") for size in ("0", "-1", "33M", "1G", "1KK", "")),
    ],
)
def test_bad_options_stop_before_the_program(run, options, cause):
    result = run(*options, "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr and result.stderr.count("\n") == 1


def test_only_the_malloc_adapter_samples(run):
    result = run("--sample", "1K", "--adapter", "lua", "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert "--sample needs --adapter malloc" in result.stderr


def test_a_program_must_be_named(run):
    assert [run(*arguments).returncode for arguments in ([], ["--"], ["-o"])] == [2, 2, 2]


@pytest.mark.parametrize("name", ["50%p %% done.tmk", "größe.tmk", "-x"])
def test_output_name_is_literal_and_outlasts_a_change_of_directory(
    run, steps, steps_in, tmp_path, name
):
    (tmp_path / "elsewhere").mkdir()
    run("-o", name, "--", "sh", "-c", f"cd elsewhere && exec {steps} 4")
    assert steps_in(tmp_path / name) == 4


@pytest.mark.parametrize(
    "script, main, others",
    [
        ("{0} 3; {0} 900; {0} 5", 900, [3, 5]),
        ("{0} 900; exec {0} 5", 5, [900]),
        ("exec {0} 3 {0} 900", 900, [3]),
        ("exec {0} 900 {0} 3", 900, [3]),
        ("for n in 1 2 3 4 5 6 900; do {0} $n & done; wait", 900, [1, 2, 3, 4, 5, 6]),
    ],
)
def test_the_main_trace_is_left_at_the_path(run, steps, steps_in, tmp_path, script, main, others):
    result = run("-o", "t.tmk", "--", "sh", "-c", script.format(steps))
    siblings = list(tmp_path.glob("t.tmk.*"))
    assert steps_in(tmp_path / "t.tmk") == main
    assert sorted(map(steps_in, siblings)) == others
    assert all(f"also recorded {sibling.name} " in result.stderr for sibling in siblings)


def test_files_of_earlier_runs_are_neither_shown_nor_touched(run, steps, steps_in, tmp_path):
    run("-o", "t.tmk", "--", "sh", "-c", f"{steps} 900; {steps} 800")
    (tmp_path / "t.tmk.1.1").write_text("notes")
    os.mkfifo(tmp_path / "t.tmk.2.1")
    before = {path: path.read_bytes() for path in tmp_path.glob("t.tmk.*") if path.is_file()}
    assert len(before) == 2

    result = run("-o", "t.tmk", "--", steps, 2)
    assert steps_in(tmp_path / "t.tmk") == 2
    assert "t.tmk." not in result.stderr
    assert all(path.read_bytes() == content for path, content in before.items())


def test_an_old_trace_is_not_passed_off_as_new(run, steps, steps_in, tmp_path):
    run("--", steps, 6)
    result = run("--", "true")
    assert result.returncode == 0
    assert "nothing was recorded" in result.stderr and "tmk_start" in result.stderr
    assert "tickmark.tmk is not a trace of this run" in result.stderr
    assert steps_in(tmp_path / "tickmark.tmk") == 6


@pytest.mark.unsanitized("ASan would refuse to start tickmark itself behind the preload")
def test_the_users_own_settings_are_kept(run):
    settings = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "detect_leaks=0"}
    script = 'echo "$ASAN_OPTIONS"; grep -o "libm.so.6\\|libtickmark-boehm" /proc/$$/maps'
    options, *loaded = run("sh", "-c", script, env=settings).stdout.split()
    assert options.endswith(":detect_leaks=0")
    assert set(loaded) == {"libm.so.6", "libtickmark-boehm"}


def test_a_program_built_with_asan(run, build, steps_in, tmp_path):
    assert run("--", build("run_steps", "-fsanitize=address"), 8).returncode == 0
    assert steps_in(tmp_path / "tickmark.tmk") == 8


@pytest.mark.unsanitized("sanitizers need dynamic linking")
def test_static_programs(run, build, steps_in, tmp_path):
    static = build("run_steps", "-static", link="static")
    result = run("--", static)
    assert result.returncode == 1 and "is statically linked" in result.stderr
    result = run("--", static, 8)
    assert result.returncode == 0 and "statically" not in result.stderr
    assert steps_in(tmp_path / "tickmark.tmk") == 8


@pytest.mark.skipif(platform.machine() != "x86_64", reason="builds a program for i386")
def test_a_32_bit_program_gets_no_complaint_from_its_loader(run, tmp_path):
    source = ".globl _start\n_start: mov $1, %eax; mov $3, %ebx; int $0x80\n"
    compile_it = ["cc", "-m32", "-nostdlib", "-pie", "-xassembler", "-", "-o", tmp_path / "small"]
    subprocess.run(compile_it, input=source, text=True, check=True)
    try:
        subprocess.run(tmp_path / "small")
    except OSError as error:
        pytest.skip(f"this system runs no 32-bit programs: {error.strerror}")
    result = run("--", "./small")
    assert result.returncode == 3
    assert result.stderr.startswith("tickmark: nothing was recorded: ./small is built for another")


def test_a_moved_installation_finds_its_adapter(tickmark, tmp_path):
    prefix = tmp_path / "my tools: new"
    for folder in "bin", "lib":
        shutil.copytree(BUILD / folder, prefix / folder, symlinks=True)
    (tmp_path / "link").symlink_to(prefix / "bin" / "tickmark")

    def run_guile():
        command = ["./link", "run", "--", "guile-3.0", "-c", "(gc)"]
        options = {"cwd": tmp_path, "env": environment(), "capture_output": True, "text": True}
        return subprocess.run(command, check=True, timeout=TIMEOUT, **options).stderr

    assert "ld.so" not in run_guile()
    assert tickmark.report(tmp_path / "tickmark.tmk")["collections"] >= 2
    shutil.rmtree(prefix / "lib" / "tickmark")
    assert "libtickmark-boehm.so is missing" in run_guile()
