"""Says what the figures were measured on."""

import os
import platform
from pathlib import Path

from harness.bench import COMPILER
from harness.process import run


def describe(scratch: Path) -> str:
    listing = run(["lscpu"], {"LC_ALL": "C"}).output.splitlines()
    entries = (line.partition(":") for line in listing)
    facts = {key.strip(): value.strip() for key, _, value in entries}
    processor = facts.get("Model name", platform.machine())
    if "Hypervisor vendor" in facts:
        processor += f" under {facts['Hypervisor vendor']}"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    file_system = run(["findmnt", "-n", "-o", "FSTYPE", "-T", scratch]).output.split()[-1]
    compiler = run([*COMPILER, "--version"]).output.splitlines()[0]
    return (
        f"Machine: {processor}, {len(os.sched_getaffinity(0))} processors, {memory:.0f} GiB; "
        f"{system}, Linux {platform.release()}, {file_system}; {compiler}."
    )
