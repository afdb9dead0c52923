"""What the tests that watch a running program share."""

import re
import shlex
import subprocess
import tempfile
import time

import pytest
from conftest import TIMEOUT, environment


def until(condition, describe=lambda: ""):
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + TIMEOUT / 3
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)
    return result


class Obedient:
    """The scenario of programs/watched.c that does as it is told."""

    def __init__(self, process):
        self.process = process
        assert process.stdout.readline() == "ready\n"

    def send(self, order):
        self.process.stdin.write(f"{order}\n")
        self.process.stdin.flush()

    def do(self, *orders):
        for order in orders:
            self.send(order)
            assert self.process.stdout.readline() == f"did {order.split()[0]}\n"

    def end(self):
        self.process.stdin.close()
        assert self.process.wait(TIMEOUT) == 0


@pytest.fixture(name="spawn")
def spawn_fixture():
    """spawn(*command, settings=..., **options) starts a process that ends with the test."""
    started = []

    def start(*command, settings=None, **options):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True} | options
        words = list(map(str, command))
        started.append(subprocess.Popen(words, env=environment(**(settings or {})), **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(name="obedient")
def obedient_fixture(build, spawn, trace):
    """obedient(**settings) starts a program that records to `trace`."""

    def start(**settings):
        settings = {"TICKMARK_OUTPUT": trace} | settings
        return Obedient(spawn(build("watched"), "obedient", settings=settings))

    return start


class Terminal:
    """A shell with job control."""

    def __init__(self, socket, folder):
        self.command = ["tmux", "-u", "-f", "/dev/null", "-S", socket]
        self.folder = folder
        shell = ["env", "PS1=prompt> ", "ENV=", "sh", "-i"]
        self.tmux("new-session", "-d", "-x", 100, "-y", 40, "-c", folder, *shell)
        self.wait("prompt>")

    def tmux(self, *arguments):
        words = [*self.command, *map(str, arguments)]
        return subprocess.check_output(words, env=environment(), text=True)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, line):
        self.tmux("send-keys", "-l", line, ";", "send-keys", "Enter")

    def run(self, *words, after=""):
        """Notes the terminal's modes before and after, and the status."""
        script = f"stty -g > before\n{shlex.join(map(str, words))} {after}\n"
        script += "echo status $?; stty -g > after; echo done\n"
        (self.folder / "script").write_text("trap : INT\n" + script)
        self.type("sh script")

    def text(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def wait(self, *patterns):
        def shown():
            text = self.text()
            return all(re.search(pattern, text, re.M) for pattern in patterns) and text

        return until(shown, self.text)

    def state(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def assert_restored(self, status):
        self.wait(f"status {status}$", "^done$")
        assert (self.state("alternate_on"), self.state("cursor_flag")) == ("0", "1")
        assert (self.folder / "before").read_text() == (self.folder / "after").read_text()


@pytest.fixture(name="terminal")
def terminal_fixture(tmp_path):
    # The path of a socket has to be short.
    with tempfile.TemporaryDirectory() as folder:
        opened = Terminal(f"{folder}/tmux", tmp_path)
        yield opened
        opened.tmux("kill-server")
