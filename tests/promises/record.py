"""Adds today's build to the records, and renews those of its own version."""

import gzip
import json
import re
import sys
import tempfile
from pathlib import Path

from promises import records
from promises.records import COMMANDS, HERE, shell
from scenarios import run

FLIGHT = "TICKMARK_MODE=flight TICKMARK_FLIGHT_SIZE=64K"
TRACES = {
    "closed": "tickmark run -o closed -- ./sample work",
    "twice": "tickmark run -o twice -- ./sample work work",
    "killed": "tickmark run -o killed -- ./sample work die",
    "flight": f"{FLIGHT} tickmark run -o flight -- ./sample work fill work die",
    "misused": "tickmark run -o misused -- ./sample work misbehave",
    "private": "TICKMARK_BUFFERS=private tickmark run -o private -- ./sample work flush",
    "piped": "TICKMARK_OUTPUT=/dev/stdout ./sample work flush | cat >piped",
}


def store(content, archive):
    archive.parent.mkdir(parents=True, exist_ok=True)
    archive.write_bytes(gzip.compress(content, mtime=0))


def add_traces(folder):
    """A version of the format gets its traces once."""
    records.build_sample(folder, HERE / "sample.c", "-g")
    for name, command in TRACES.items():
        shell(f"TICKMARK_SNAPSHOTS=always {command}", folder)
        content = (folder / name).read_bytes()
        archive = HERE / "traces" / f"{name}.{content[8]}.gz"
        if not archive.exists():
            store(content, archive)


def add_answers(folder):
    """Yields what is broken, and keeps its old answer."""
    records.prepare(folder)
    answers = records.recorded_answers()
    for command in COMMANDS:
        answer = records.answer(command, folder)
        lost = list(records.losses(answers.get(command, {}), answer))
        yield from (f"{command}: {each}" for each in lost)
        answers[command] = answers[command] if lost else answer
    lines = [json.dumps(pair, separators=(",", ":")) + "\n" for pair in answers.items()]
    records.ANSWERS.write_text("".join(lines))


def add_names():
    old, new = set(records.NAMES.read_text().split()), records.c_names()
    yield from (f"{name} has left the headers" for name in sorted(old - new))
    records.NAMES.write_text("".join(f"{name}\n" for name in sorted(old | new)))


def renew_release(folder):
    release = HERE / "releases" / shell("tickmark --version", folder).stdout.split()[1]
    store(records.describe_abi(folder / "abi.xml").read_bytes(), release / "abi.xml.gz")
    assembly = run(*records.COMPILER, "-fno-ident", "-S", HERE / "sample.c", "-o", "-").stdout
    store(re.sub(r"(?m)^#.*\n", "", assembly).encode(), release / "sample.s.gz")
    hosted = [f"{each}\n" for each in COMMANDS if re.search(r"(?<!executable )\./sample", each)]
    (release / "commands.txt").write_text("".join(hosted))


def unused_options(folder):
    commands = re.search(r"(?s)Commands:\n(.*?)\n\n", shell("tickmark --help", folder).stdout)[1]
    for name in re.findall(r"(?m)^  (\w+)", commands):
        used = " ".join(each for each in COMMANDS if re.search(rf"\b{name}\b", each)).split()
        offered = shell(f"tickmark {name} --help", folder).stdout
        for option in sorted(set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", offered)) - set(used)):
            yield f"no line of commands.txt uses {name} {option}"


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        add_traces(folder)
        problems = [*add_answers(folder), *add_names(), *unused_options(folder)]
        renew_release(folder)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
