"""What the tests of dump --follow and top share."""

import subprocess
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
