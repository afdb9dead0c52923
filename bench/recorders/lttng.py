"""LTTng-UST, with a session daemon of the benchmark's own."""

import os
import pwd
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harness.bench import Bench
from harness.process import Account, BenchError, run, start
from recorders import ctf
from recorders.emitter import Cost, Load, build, emit

# For a member of the tracing group, the client would prefer the machine's own daemon.
NO_GROUP = "--group=tickmark-bench-no-group"
PATIENCE_SECONDS = 20
WARM_UP_EVENTS = 8
LINK = ("-llttng-ust", "-llttng-ust-common", "-ldl")


def unprivileged() -> Account | None:
    """Root's daemon would be the whole machine's, whatever its home."""
    if os.geteuid() != 0:
        return None
    nobody = pwd.getpwnam("nobody")
    return Account(nobody.pw_uid, nobody.pw_gid)


def family(pid: int) -> Iterator[int]:
    yield pid
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in listing.read_text().split():
            yield from family(int(child))


def cpu_nanoseconds(pid: int) -> int:
    # Python has no clock_getcpuclockid; this is the clock that it gives on Linux.
    return time.clock_gettime_ns(~pid << 3 | 2)


class Daemon:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.account = unprivileged()
        self.settings = {
            "HOME": str(home),
            "LTTNG_HOME": str(home),
            "LTTNG_UST_ALLOW_BLOCKING": "1",
            "LTTNG_UST_REGISTER_TIMEOUT": str(PATIENCE_SECONDS * 1000),
        }
        # The account may be unable to read the build folder.
        self.program = home / "emit"
        shutil.copy(build("lttng", "lttng_recorder.h", *LINK), self.program)
        self.program.chmod(0o755)
        sessions = home / "no-sessions"  # loaded in place of the machine's
        sessions.mkdir()
        if self.account:
            for folder in home, sessions:
                os.chown(folder, self.account.user, self.account.group)
        command = ["lttng-sessiond", "--no-kernel", NO_GROUP, f"--load={sessions}"]
        with open(home / "log", "w") as log:
            self.process = start(command, log.fileno(), log.fileno(), self.settings, self.account)

    def control(self, *arguments: str) -> None:
        run(["lttng", "--no-sessiond", NO_GROUP, *arguments], self.settings, self.account)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.control("list")
            except BenchError:
                time.sleep(0.05)
        raise BenchError(f"lttng-sessiond did not start:\n{(self.home / 'log').read_text()}")

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()  # its consumer daemon leaves when their socket closes
            self.process.wait()

    def cpu_nanoseconds(self) -> int:
        return sum(map(cpu_nanoseconds, family(self.process.pid)))

    def to_file(self, load: Load) -> Cost:
        """The cost's CPU time includes the daemons', but not their setting up of buffers."""
        trace = self.home / "trace"
        buffers = ["--subbuf-size=1M", "--num-subbuf=8", "--blocking-timeout=inf"]
        self.control("create", "bench", f"--output={trace}")
        self.control("enable-channel", "--userspace", "--buffers-uid", *buffers, "events")
        self.control("enable-event", "--userspace", "--channel=events", "heap:*")
        self.control("start")
        # The first program to register makes the daemons allocate the buffers.
        emit(self.program, Load(load.data, WARM_UP_EVENTS), trace, self.settings, self.account)
        before = self.cpu_nanoseconds()
        cost = emit(self.program, load, trace, self.settings, self.account)
        self.control("stop")
        daemons = self.cpu_nanoseconds() - before
        self.control("destroy")
        metadata = next(trace.rglob("metadata"), None)
        if metadata is None:
            raise BenchError("LTTng wrote no trace")
        size = ctf.check("lttng", metadata.parent, Load(load.data, WARM_UP_EVENTS + load.events))
        shutil.rmtree(trace)
        return replace(cost, cpu=cost.cpu + daemons / load.events, size=size)


@contextmanager
def private_daemon(bench: Bench) -> Iterator[Daemon]:
    with bench.folder() as home:
        daemon = Daemon(home)
        try:
            daemon.wait_until_ready()
            yield daemon
        finally:
            daemon.stop()
