"""MPS telemetry, in files built by hand."""

import json

import pytest
from mps_files import ARENA, VERSION_1, VERSION_2, batch, collection, record, start
from mps_files import life_in_version_1, life_in_version_2

LIFE = b"".join(life_in_version_2())


@pytest.fixture
def file(tmp_path):
    def write(*parts):
        (tmp_path / "mpsio.log").write_bytes(b"".join(parts))
        return tmp_path / "mpsio.log"

    return write


def pauses(report):
    return [report["pauses"][key] for key in ("count", "total_ns", "max_ns")]


def held(tickmark, path, moment):
    text = tickmark.output("heap", path, "--at", moment)
    return [" ".join(line.split()) for line in text.splitlines()]


def test_figures_of_version_2(tickmark, file):
    report = tickmark.report(file(LIFE))
    assert report["complete"] and len(report["warnings"]) == 1
    assert pauses(report) == [2, 570, 500]
    assert (report["collections"], report["copied_bytes"]) == (2, 700)
    assert (report["allocated_bytes"], report["max_live_bytes"]) == (4000, 900)
    assert report["peak_bytes"] == 12288
    assert report["labels"] == ["AMCPool", "caf\ufffd", "nursery", "top"]
    counters = report["counters"]
    totals = ["condemned_bytes", "survived_bytes", "survived_bytes.nursery", "barrier_hits"]
    assert [counters[name]["sum"] for name in totals] == [2400, 1150, 750, 1]
    assert [counters["mortality.nursery"][key] for key in ("min", "max")] == [0.5, 0.75]
    assert counters["mortality.top"]["max"] == 0
    assert any("mps_arena_collect" in each and each.endswith(": 1.") for each in report["warnings"])


def test_reasons_and_pools(tickmark, file):
    path = file(LIFE)
    reasons = [line["fields"]["reason"] for line in tickmark.dump(path, "--kind", "collection")]
    assert reasons == ["nursery full", "client request, blocking"]
    lines = held(tickmark, path, "peak")
    assert any("AMCPool" in line and "8.00 KiB" in line for line in lines), lines
    assert any("caf" in line and "4.00 KiB" in line for line in lines), lines


def test_joined_files_do_not_pass_for_one_run(tickmark, file):
    report = tickmark.report(file(LIFE, LIFE))
    assert not report["complete"] and "several processes" in " ".join(report["warnings"])


def test_what_pools_hold_is_not_called_live(tickmark, file):
    text = tickmark.output("report", file(LIFE))
    assert "Held at the largest snapshot" in text and "Live at" not in text
    assert "Held in the last snapshot" in tickmark.output("heap", file(LIFE))
    assert "900 B at most, 900 B after the last collection" in text
    later = batch(VERSION_2, 9000, *collection(8000, 1))
    assert "900 B when last measured" in tickmark.output("report", file(LIFE, later))


def test_events_come_in_time_order_with_their_fields(tickmark, file):
    lines = tickmark.dump(file(LIFE))
    times = [line["time_ns"] for line in lines]
    assert times == sorted(times)
    fields = {line["name"]: line["fields"] for line in lines}
    assert fields["PauseTimeSet"]["pauseTime"] == 0.25
    assert fields["Intern"] == {"stringId": 5, "string": "never used"}
    assert fields["ArenaAccessBegin"]["mode"] == 1


def test_version_1(tickmark, file):
    path = file(*life_in_version_1())
    report = tickmark.report(path)
    assert pauses(report) == [2, 45, 40] and "warnings" not in report
    assert "copied_bytes" not in report and "allocated_bytes" not in report
    assert tickmark.dump(path, "--kind", "collection")[0]["fields"]["reason"] == "nursery full"
    flags = tickmark.dump(path, "--name", "PoolInitMVFF")[0]["fields"]
    assert [flags["slotHigh"], flags["arenaHigh"], flags["firstFit"]] == [False, True, False]
    lines = held(tickmark, path, "end")
    assert any("first" in line and "240 B" in line for line in lines), lines
    assert any("second" in line and "180 B" in line for line in lines), lines


def test_pauses_of_two_arenas_may_overlap(tickmark, file):
    events = [(10, "ArenaPollBegin", 1), (20, "ArenaPollBegin", 2)]
    events += [(30, "ArenaPollEnd", 1, 1), (70, "ArenaPollEnd", 2, 1)]
    report = tickmark.report(file(start(VERSION_2), batch(VERSION_2, 1000, *events)))
    assert pauses(report) == [2, 70, 50]


def test_absent_kinds_give_no_zeros(tickmark, file):
    first = batch(VERSION_2, 1000, *collection(0, 0, (1, 10, 5, 0)))
    report = tickmark.report(file(first, batch(VERSION_2, 2000)))
    assert report["collections"] == 1 and "Arena (pauses" in report["notes"][-1]
    assert not {"pauses", "peak_bytes", "allocated_bytes"} & report.keys()
    assert "barrier_hits" not in report["counters"]


def test_times_rest_on_cpu_time_unless_the_rate_is_given(tickmark, file):
    path = file(LIFE, batch(VERSION_2, 4000, clock=2))
    assert pauses(tickmark.report(path)) == [2, 285, 250]
    for command in ("report", "heap", "counters", "dump"):
        result = tickmark(command, path)
        assert "CPU time" in result.stdout + result.stderr
        result = tickmark(command, path, "--tick-rate", "500MHz")
        assert result.returncode == 0 and "CPU time" not in result.stdout + result.stderr
    report = tickmark.report(path, "--tick-rate", "500000000")
    assert pauses(report) == [2, 1140, 1000]


@pytest.mark.parametrize("rate", ["", "0", "2.4", "-3GHz", "nan", "1e30", "3 parsecs"])
def test_a_bad_rate_is_refused(tickmark, file, rate):
    result = tickmark("report", file(LIFE), f"--tick-rate={rate}")
    assert result.returncode == 2 and "--tick-rate needs" in result.stderr


def test_a_clock_that_stands_still_is_owned_up_to(tickmark, file):
    report = tickmark.report(file(LIFE, batch(VERSION_2, 4000, clock=0)))
    assert "count of ticks" in report["warnings"][0]


def test_a_cut_file_gives_what_it_holds(tickmark, file):
    parts = life_in_version_2()
    whole = tickmark.report(file(LIFE))["events"]
    for size in [*range(len(parts[0]) + 3, len(LIFE), 157), len(LIFE) - len(parts[-1])]:
        report = tickmark.report(file(LIFE[:size]))
        assert not report["complete"] and "cut short" in " ".join(report["warnings"])
        assert 2 <= report["events"] < whole


def test_no_pause_spans_the_missing_part_of_a_batch(tickmark, file):
    begun = batch(VERSION_2, 1000, (900, "ArenaPollBegin", ARENA))
    report = tickmark.report(
        file(start(VERSION_2), begun, record(VERSION_2, 1900, "ArenaPollEnd", ARENA, 1))
    )
    assert "pauses" not in report


def test_unknown_events_and_damage(tickmark, file):
    report = tickmark.report(file(LIFE, batch(VERSION_2, 4000, (3500, "FromTheFuture", 0))))
    assert report["complete"] and report["event_counts"]["unknown"] == 1
    assert "unknown" in report["warnings"][0]
    report = tickmark.report(file(LIFE, bytes(64)))
    assert not report["complete"] and f"damaged at byte {len(LIFE)}" in report["warnings"][0]
    assert report["collections"] == 2
    too_short = record({"TraceStart": (81, "Q")}, 3500, "TraceStart", 0)
    report = tickmark.report(file(LIFE, too_short, batch(VERSION_2, 4000)))
    assert not report["complete"] and report["collections"] == 2


def endless_batch():
    return start(VERSION_2) + record(VERSION_2, 1, "ArenaPollBegin", ARENA) * 11_000


def many_arenas():
    events = [(1, "ArenaPollBegin", arena) for arena in range(4097)]
    return start(VERSION_2) + batch(VERSION_2, 1000, *events)


@pytest.mark.parametrize(
    "content, cause",
    [
        (lambda: start(VERSION_1, (1, 4, 0)), "version 1.4.0"),
        (lambda: start(VERSION_2, (3, 0, 1)), "version 3.0.1"),
        (lambda: start(VERSION_2, width=32), "of a 32-bit program"),
        (endless_batch, "more than 256 KiB"),
        (many_arenas, "more than 4096 arenas"),
    ],
)
def test_refusals(tickmark, file, content, cause):
    result = tickmark("report", file(content()))
    assert result.returncode == 2 and cause in result.stderr


@pytest.fixture
def run(tickmark, file, tmp_path):
    """Runs a stand-in that follows the MPS's two environment variables."""
    script = 'echo "$MPS_TELEMETRY_CONTROL"; cd /; cat "$0" >"$MPS_TELEMETRY_FILENAME"; exit 3'
    command = ["run", "-o", "out", "--", "sh", "-c", script, file(LIFE)]
    return lambda **settings: tickmark(*command, env=settings, cwd=tmp_path)


def test_run_switches_telemetry_on(run, tmp_path):
    result = run()
    assert (result.returncode, result.stdout) == (3, "Arena Pool Trace Seg User\n")
    assert "nursery full" in result.stderr and (tmp_path / "out").read_bytes() == LIFE
    assert {path.name for path in tmp_path.iterdir()} == {"mpsio.log", "out"}


@pytest.mark.parametrize("name", ["mine", "out"])
def test_run_keeps_the_users_settings(run, tmp_path, name):
    result = run(MPS_TELEMETRY_CONTROL="all", MPS_TELEMETRY_FILENAME=tmp_path / name)
    assert result.stdout == "all\n"
    assert (tmp_path / name).read_bytes() == (tmp_path / "out").read_bytes() == LIFE


def test_run_takes_no_stale_file(tickmark, file, trace):
    result = tickmark("run", "-o", trace, "true", env={"MPS_TELEMETRY_FILENAME": file(LIFE)})
    assert "nothing was recorded" in result.stderr and not trace.exists()


def test_run_gives_each_process_its_own_file(tickmark, file, native, trace):
    script = 'for turn in 1 2; do "$0" <"$1"; done'
    pids = tickmark.output("run", "-o", trace, "sh", "-c", script, native("mps_log.c"), file(LIFE))
    (other,) = trace.parent.glob(f"{trace.name}.*")
    assert other.name in [f"{trace.name}.{pid}.1" for pid in pids.split()]
    assert trace.read_bytes() == other.read_bytes() == LIFE


def test_the_last_snapshot_is_at_the_end_for_every_command(tickmark, file):
    path = file(*life_in_version_2()[:-1], batch(VERSION_2, 4000))
    last = [row for row in tickmark.dump(path) if row["name"] == "snapshot"][-1]
    assert tickmark.report(path)["snapshots"][-1]["time_ns"] == last["time_ns"] == 4000


def test_an_unfinished_collection_is_at_the_end_for_every_command(tickmark, file):
    path = file(start(VERSION_2), batch(VERSION_2, 4000, *collection(100, 4)[:-1]))
    [dumped] = [row["time_ns"] for row in tickmark.dump(path) if row["name"] == "collection"]
    page = tickmark.output("report", path, "--html", "-")
    data = json.loads(page.split('id="data">')[1].split("</script>")[0])
    assert dumped == 4000 and dumped in data["timeline"]["collections"][0]


def test_run_takes_the_tick_rate(tickmark, file, native, trace):
    command = "sh", "-c", '"$0" <"$1"', native("mps_log.c"), file(LIFE)
    summary = tickmark("run", "-o", trace, "--tick-rate", "500MHz", *command).stderr
    assert "500000000 ticks a second" in summary and "CPU time" not in summary
