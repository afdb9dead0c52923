"""Makes traces whose figures are known, for the tests of diff and check."""

import itertools
import subprocess

from conftest import TIMEOUT, environment
from ocaml_files import COUNTER, ENTRY, EXIT, FLUSH, eventlog

MINOR, PROMOTED = 24, 12
MS = 10**6


class Runs:
    def __init__(self, program, folder):
        self.program = program
        self.paths = (folder / f"run{number}" for number in itertools.count())

    def scripted(self, *steps, **settings):
        """A real recording of programs/compared.c. A step is a tuple, or words with spaces."""
        path = next(self.paths)
        words = [word for step in steps for word in (step.split() if type(step) is str else step)]
        result = subprocess.run(
            [self.program, *map(str, words)],
            env=environment(TICKMARK_OUTPUT=path, **settings),
            timeout=TIMEOUT,
        )
        assert result.returncode == (-9 if "kill" in words else 0)
        return path

    def timed(self, pauses, period=10 * MS, promoted=0):
        """A file with one pause at the end of each period, to the nanosecond."""
        path, records = next(self.paths), []
        for number, pause in enumerate(pauses, 1):
            end = number * period
            records += [(end - round(pause), ENTRY, MINOR), (end, EXIT, MINOR)]
        path.write_bytes(eventlog(*records, (end, COUNTER, promoted, PROMOTED), (end, FLUSH, 0)))
        return path
