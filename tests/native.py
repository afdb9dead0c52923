"""Programs for the tests of the malloc adapter and its unwinder."""

import platform

import pytest
from conftest import ROOT

WORKLOADS = ROOT / "bench" / "workloads"
ON_X86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="has x86-64 code")
PLAIN_ONLY = pytest.mark.unsanitized("it would run the same code as in a plain build")


def plug_ins(native):
    return [native("plug_in.c", "-shared", "-fPIC", f"-DBYTES={size}") for size in (1000, 2000)]


def workload(native, name, scale):
    """The command of one of the benchmark's workloads."""
    if name == "maps":
        return [native(WORKLOADS / "maps.cc"), str(scale)]
    configure = f"PRAGMA temp_store=2; CREATE TABLE cfg AS SELECT {scale} s"
    return {
        "lua": ["lua5.4", WORKLOADS / "trees.lua", str(scale)],
        "python": ["/usr/bin/python3", "-S", WORKLOADS / "dicts.py", str(scale)],
        "sqlite": ["sqlite3", ":memory:", configure, f".read '{WORKLOADS}/rows.sql'"],
        "jq": ["jq", "-n", "--argjson", "s", str(scale), "-f", WORKLOADS / "group.jq"],
    }[name]
