"""Runs the commands of the tutorial, and holds its output against theirs."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT, TIMEOUT, environment

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def steady(line):
    """A line without its layout, and without what changes from run to run."""
    line = re.sub(r"[\d.]+ (ns|us|ms|s)\b|pid \d+|share: [\d.]+%|at [\d.]+ \w+/s", "VARIES", line)
    return " ".join(line.split())


@pytest.mark.unsanitized("the runtime is tested under them elsewhere, on smaller inputs")
def test_the_tutorial_shows_what_its_commands_print(tmp_path):
    """A line of `...` stands for any lines, and a block of `text` is not checked."""
    shutil.copy(ROOT / "examples" / "lazy" / "programs" / "leak.lazy", tmp_path)
    path = f"{BUILD}/bin:{BUILD}/examples:{os.environ['PATH']}"
    blocks = re.findall(r"(?s)```console\n(.*?)```", TUTORIAL)
    steps = [step for block in blocks for step in re.split(r"(?m)^\$ ", block)[1:]]
    assert len(steps) >= 8
    for step in steps:
        command, *shown = step.splitlines()
        result = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=environment(PATH=path),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT,
        )
        assert result.returncode == 0, result.stdout
        printed = "".join(f"{steady(line)}\n" for line in result.stdout.splitlines())
        pattern = "".join(
            r"(.*\n)*?" if line == "..." else re.escape(f"{steady(line)}\n") for line in shown
        )
        assert re.fullmatch(pattern, printed), f"$ {command}\n{result.stdout}"
