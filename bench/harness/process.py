"""Runs other programs."""

import os
import shlex
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class BenchError(Exception):
    """A figure cannot be measured, or would not be true."""


@dataclass(frozen=True)
class Account:
    user: int
    group: int


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float


def start(
    command: Command,
    output: int,
    errors: int,
    settings: Mapping[str, str] | None = None,
    account: Account | None = None,
) -> "subprocess.Popen[str]":
    """Starts a program with no setting for a recorder or a collector but those given."""
    steering = ("TICKMARK_", "LTTNG_", "BABELTRACE_", "LIBBABELTRACE2_", "GC_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            text=True,
            env={**kept, **(settings or {})},
            cwd="/",  # another account may be unable to enter ours
            user=account.user if account else None,
            group=account.group if account else None,
            extra_groups=[] if account else None,
        )
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error


def run(
    command: Command,
    settings: Mapping[str, str] | None = None,
    account: Account | None = None,
    keep_output: bool = True,
) -> Finished:
    """Runs a program to success."""
    words = shlex.join(map(str, command))
    destination = subprocess.PIPE if keep_output else subprocess.DEVNULL
    began = time.perf_counter()
    with start(command, destination, subprocess.PIPE, settings, account) as process:
        try:
            output, errors = process.communicate()
        finally:
            process.kill()
    seconds = time.perf_counter() - began
    if process.returncode != 0:
        raise BenchError(f"{words} ended with status {process.returncode}:\n{errors.strip()}")
    return Finished(output or "", seconds)
