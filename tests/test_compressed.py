"""Compressed traces, from files and pipes."""

import json
import shutil
import subprocess

import pytest
from mps_files import ARENA, VERSION_2, batch, start

POLLS = 8000


@pytest.fixture(scope="module")
def content():
    parts = [start(VERSION_2)]
    for ticks in range(1000, 1000 * (POLLS + 1), 1000):
        poll = [(ticks - 900, "ArenaPollBegin", ARENA), (ticks - 800, "ArenaPollEnd", ARENA, 1)]
        parts.append(batch(VERSION_2, ticks, *poll))
    return b"".join(parts)


@pytest.fixture(params=["gzip", "xz", "zstd"])
def compress(request):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return lambda data: subprocess.check_output([request.param, "-1"], input=data)


def test_streams_are_joined(tickmark, compress, content, trace):
    data = compress(content[:1001]) + compress(content[1001:])
    trace.write_bytes(data)
    report = tickmark.report(trace)
    assert report["complete"] and report["pauses"]["total_ns"] == 100 * POLLS
    assert json.loads(tickmark("report", "-", "--json", input=data, text=False).stdout) == report


@pytest.mark.parametrize("missing", [1, 3000])
def test_a_cut_gives_what_came_before(tickmark, compress, content, trace, missing):
    trace.write_bytes(compress(content)[:-missing])
    report = tickmark.report(trace)
    assert not report["complete"] and "data is cut short" in " ".join(report["warnings"])
    assert POLLS / 2 < report["pauses"]["count"] <= POLLS


def test_a_wrong_checksum_is_noticed(tickmark, compress, content, trace):
    data = compress(content)
    trace.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    report = tickmark.report(trace)
    assert not report["complete"] and "data is damaged" in " ".join(report["warnings"])


@pytest.mark.parametrize("compress", ["zstd"], indirect=True)
def test_endless_expansion_is_refused(tickmark, compress, trace):
    trace.write_bytes(compress(start(VERSION_2)) + compress(bytes(16 << 20)) * 1000)
    result = tickmark("report", trace)
    assert result.returncode == 2 and "expands more than 1000 times" in result.stderr
