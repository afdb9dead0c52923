"""Runs programs/faults.c while one of the recorder's calls fails, and judges what is left."""

import os
import re
import shutil
import subprocess
from collections import Counter

from conftest import ROOT
from scenarios import SETTINGS, later_traces, run

MODES = ["default", "no_writer", "private", "flight", "pipe"]
FOR_EVER = 10**9
STEPS = 10000

SOURCE = (ROOT / "tests" / "programs" / "failing_calls.h").read_text()
WRAPPED = {"syscall", *re.findall(r"^WRAP(?:_LARGE)?\((\w+),", SOURCE, re.MULTILINE)}
WRAPPING = [f"-Wl,--wrap={name},--wrap={name}64" for name in sorted(WRAPPED)]


def figures_in(report):
    return {
        "steps": report.get("event_counts", {}).get("step", 0),
        "ticks": report.get("counters", {}).get("ticks", {}).get("sum", 0),
        "pauses": report.get("pauses", {}).get("count", 0),
        "collections": report.get("collections", 0),
        "wide": report.get("calls", {}).get("wide", 0),
        "deep": report.get("calls", {}).get("deep", 0),
        "allocations": report.get("allocations", 0),
        "peak_bytes": report.get("peak_bytes", 0),
        "survived_bytes": report.get("survived_bytes", 0),
        "labels": len(report.get("labels", [])),
    } | {
        label: sum(e["live_bytes"] for e in report.get("snapshots", []) if e.get("label") == label)
        for label in ("table", "walk")
    }


def figures_of_work(times):
    once = {"steps": STEPS, "ticks": 3, "pauses": 1, "collections": 1, "wide": 200, "deep": 1100}
    once |= {"allocations": 300, "survived_bytes": 5, "table": 300 * 64, "walk": 7}
    return {name: times * once[name] for name in once} | {"peak_bytes": 300 * 64, "labels": 70}


def judge(report, times):
    """Gives "whole" or "owns up", and fails a trace that is neither."""
    found, expected = figures_in(report), figures_of_work(times)
    if report["complete"] and not report["lost_events"]:
        assert (found, report.get("warnings", [])) == (expected, [])
        return "whole"
    assert report["warnings"]
    assert all(found[name] <= expected[name] for name in expected), found
    assert not report["complete"] or found["steps"] + report["lost_events"] >= expected["steps"]
    return "owns up"


class Trial:
    def __init__(self, build, tickmark, folder, mode):
        self.program = build("faults", *WRAPPING, link="static")
        self.tickmark, self.mode = tickmark, mode
        self.trace = folder / "trial" / "trace.tmk"

    def run_host(self, fault):
        shutil.rmtree(self.trace.parent, ignore_errors=True)
        self.trace.parent.mkdir()
        self.trace.write_text("an older file")
        command, options = [self.program, "everything"], {"cwd": self.trace.parent}
        settings = {"FAULT": fault, "TICKMARK_OUTPUT": self.trace.name}
        # A writer that has left early is joined at the stop, but TSan blames a forked child for it.
        settings["TSAN_OPTIONS"] = "report_thread_leaks=0"
        if self.mode != "pipe":
            return run(*command, options=options, **settings, **SETTINGS[self.mode])
        reading, writing = os.pipe()
        with self.trace.open("wb") as file, subprocess.Popen("cat", stdin=reading, stdout=file):
            os.close(reading)
            try:
                settings["TICKMARK_OUTPUT"] = f"/dev/fd/{writing}"
                return run(*command, options={"pass_fds": [writing]}, **settings)
            finally:
                os.close(writing)

    def faults(self):
        """Each call of an undisturbed run, in parent or child, to fail once and from then on."""
        counts = Counter()
        for name, count in map(str.split, self.run_host("").stdout.splitlines()):
            counts[name] = max(counts[name], int(count))
        del counts["pid"], counts["error"], counts["death"]
        return [
            f"{name} {first} {last}"
            for name, count in sorted(counts.items())
            for first in range(1, count + 1)
            for last in ((FOR_EVER,) if name == "all" else (first, FOR_EVER))
        ]

    def outcomes(self, fault):
        """What became of the parent's trace, and of the child's."""
        result = self.run_host(fault)
        assert all(line.startswith("tickmark: ") for line in result.stderr.splitlines())
        later = later_traces(self.trace)
        if fault.startswith(("unlinkat", "all")):
            # Those that it gave up, and then could not remove.
            given_up = re.findall(r"not recording: cannot write to (.*?):", result.stderr)
            later = [each for each in later if "new" not in each.name and str(each) not in given_up]
        if not result.stdout.startswith("error 0\n"):
            assert self.mode == "pipe" or self.trace.read_text() == "an older file"
            return ["refused"]
        reports = [self.tickmark.report(each) for each in later]
        # A recorder spares an older file that it cannot examine.
        if self.trace.read_bytes() != b"an older file":
            reports.append(self.tickmark.report(self.trace))
        parent = int(re.search(r"^pid (\d+)", result.stdout, re.MULTILINE)[1])
        outcomes = [judge(each, 2 if each["pid"] == parent else 1) for each in reports]
        missing = (1 if self.mode == "pipe" else 2) - len(reports)
        assert missing == 0 or (missing > 0 and "not recording" in result.stderr), result.stderr
        return outcomes + ["refused"] * missing

    def try_each(self, faults):
        tally = Counter()
        for fault in faults:
            try:
                tally.update(self.outcomes(fault))
            except (AssertionError, subprocess.TimeoutExpired) as error:
                raise AssertionError(f"with FAULT='{fault}'") from error
        return tally
