"""The metrics exports, in the Python client's strict parser, promtool, and a real Prometheus."""

import json
import math
import os
import re
import shutil
import subprocess
import urllib.parse
import urllib.request

import pytest
from conftest import ROOT, TIMEOUT
from prometheus_client import parser as prometheus_parser
from prometheus_client.openmetrics import parser as openmetrics_parser
from watching import spawn_fixture, until
from workers import pause_lengths, worker

__all__ = ["spawn_fixture", "worker"]

PARSERS = {"openmetrics": openmetrics_parser, "prometheus": prometheus_parser}
AWKWARD = 'a "quoted" \\ back\\nslash,\n} # é'


def tool(name):
    folders = f"{ROOT}/build/prometheus/usr/bin:{os.environ['PATH']}"
    return shutil.which(name, path=folders) or pytest.skip(f"no {name}: scripts/fetch-prometheus")


def parse(text, dialect="prometheus", **shared):
    """Values by name and other labels' values. Every sample must have the shared labels."""
    values = {}
    for family in PARSERS[dialect].text_string_to_metric_families(text):
        for sample in family.samples:
            labels = dict(sample.labels)
            assert {name: labels.pop(name) for name in shared} == shared
            key = (sample.name.removeprefix("tickmark_"), *labels.values())
            key = key if labels else key[0]
            assert key not in values
            values[key] = sample.value
    return values


def buckets_of(metrics):
    return {float(key[1]): n for key, n in metrics.items() if key[0] == "pause_seconds_bucket"}


@pytest.fixture
def export(tickmark):
    def run(dialect, *arguments):
        return tickmark.output("export", *arguments, "--to", dialect, "-o", "-")

    return run


class Server:
    """A running workers.c, and the export that follows it."""

    def __init__(self, spawn, tickmark, program, folder, name, **settings):
        self.trace, self.output, self.name = folder / f"{name}.tmk", folder / f"{name}.prom", name
        options = ["--to", "prometheus", "-o", self.output, "--label", f"worker={name}"]
        self.export = spawn(
            tickmark.path, "export", self.trace, *options, "--interval", "10ms", umask=0o077
        )
        settings |= {"TICKMARK_OUTPUT": self.trace}
        self.program = spawn(program, "listens", settings=settings)
        self.served = 0

    def metrics(self):
        return parse(self.output.read_text(), worker=self.name) if self.output.exists() else {}

    def serve(self, requests, pause_us=0):
        print(requests, pause_us, file=self.program.stdin, flush=True)
        self.served += requests
        assert self.program.stdout.readline() == f"served {self.served}\n"

    def await_metrics(self):
        def look():
            metrics = self.metrics()
            requests = metrics.get(("counted_total", "requests"))
            pauses = metrics.get("pause_seconds_count")
            return (requests, pauses) == (7 + self.served, self.served) and metrics

        return until(look)

    def stop(self):
        self.program.stdin.close()
        assert (self.program.wait(TIMEOUT), self.export.wait(TIMEOUT)) == (0, 0)


@pytest.fixture
def server(spawn, tickmark, build, tmp_path):
    return lambda name, **more: Server(spawn, tickmark, build("workers"), tmp_path, name, **more)


@pytest.mark.parametrize("dialect", PARSERS)
def test_every_metric_of_two_traces(worker, export, tickmark, dialect):
    traces = worker("alone", 140, 0), worker("alone", 7, 1500, "explicit")
    labels = ["--label", "service=shop", "--label", "zone_2=a=b"]
    metrics = parse(export(dialect, *traces, *labels), dialect, service="shop", zone_2="a=b")
    lengths = pause_lengths(tickmark, *traces)
    buckets = buckets_of(metrics)
    bounds = list(buckets)
    assert (len(bounds), bounds[0], bounds[-2:]) == (82, 1e-6, [100, math.inf])
    assert all(1.19 < high / low < 1.34 for low, high in zip(bounds, bounds[1:-1]))
    assert buckets == {le: sum(length / 1e9 <= le for length in lengths) for le in bounds}
    assert {key: n for key, n in metrics.items() if key[0] != "pause_seconds_bucket"} == {
        "trace_whole": 1,
        "trace_running": 0,
        "trace_estimated": 0,
        "trace_warnings": 0,
        "trace_duration_seconds": max(tickmark.report(t)["duration_ns"] for t in traces) / 1e9,
        "lost_events_total": 0,
        "pause_seconds_count": 147,
        "pause_seconds_sum": sum(lengths) / 1e9,
        "pause_max_seconds": lengths[-1] / 1e9,
        ("collections_total", "full", "0"): 140,
        ("collections_total", "explicit", "0"): 7,
        "heap_live_bytes": 19000,
        "heap_live_max_bytes": 19000,
        "allocated_bytes_total": 24700,
        "allocations_total": 149,
        "profile_live_bytes": 24700,
        "profile_peak_bytes": 24700,
        ("events_total", "step"): 147,
        ("counted_total", "requests"): 161,
        ("counted_total", "replies"): 147 * 15,
        ("counted_values_total", "replies"): 147,
        ("sampled_value", "depth"): 140,
    }


def test_text_stays_text(worker, export):
    trace = worker("alone", 1, 0, AWKWARD + "\r\033[2J\udcff")
    text = export("openmetrics", trace, "--label", f"note={AWKWARD}")
    metrics = parse(text, "openmetrics", note=AWKWARD)
    assert metrics["collections_total", AWKWARD + "\\r\\u001b[2J\ufffd", "0"] == 1


def test_names_that_are_written_alike_make_one_series(worker, export):
    traces = worker("alone", 1, 0, "\033"), worker("alone", 2, 0, "\\u001b")
    metrics = parse(export("openmetrics", *traces), "openmetrics")
    assert metrics["collections_total", "\\u001b", "0"] == 3


def test_promtool_finds_no_fault(worker, build, record, export):
    for trace in worker("alone", 5, 0, AWKWARD), record(build("collector"), 10):
        text = export("prometheus", trace, "--label", f"note={AWKWARD}")
        command = [tool("promtool"), "check", "metrics"]
        result = subprocess.run(command, input=text, capture_output=True, text=True)
        assert (result.returncode, result.stdout + result.stderr) == (0, "")


def test_a_trace_that_is_not_whole_says_so(worker, build, record, tickmark, export):
    cut = worker("alone", 5, 0)
    os.truncate(cut, cut.stat().st_size - 8)
    result = tickmark("export", cut, "--to", "prometheus", "-o", "-")
    metrics = parse(result.stdout)
    assert "cut short" in result.stderr
    assert (metrics["trace_whole"], metrics["trace_warnings"]) == (0, result.stderr.count("\n"))
    paused = record(build("collector"), 1)
    assert parse(export("prometheus", paused))["trace_whole"] == 0


@pytest.mark.parametrize("kind", ["phase", "counter", "collection", "heap"])
def test_a_kind_that_was_off_for_a_while_is_not_whole(build, record, export, kind):
    steps = "pauses 1 ticks 1 collect 1 keep f a.c 1 1".split()
    for order, whole in ([*steps, "off", kind], 0), (["off", kind, *steps], 1):
        trace = record(build("compared"), *order)
        assert parse(export("prometheus", trace))["trace_whole"] == whole


@pytest.mark.unsanitized("an adapter cannot be preloaded beside a sanitizer")
def test_a_warning_of_figures_that_have_no_samples_leaves_it_whole(tickmark, trace, export):
    tickmark.output("run", "--heap", "-o", trace, "--", "lua5.4", "-e", "local t = {}")
    metrics = parse(export("prometheus", trace))
    assert (metrics["trace_whole"], metrics["trace_warnings"]) == (1, 1)


def test_no_pauses_differs_from_none_recorded(worker, export):
    assert parse(export("prometheus", worker("alone", 0, 0)))["pause_seconds_count"] == 0
    untimed = worker("alone", 5, 0, TICKMARK_KINDS="all,-phase")
    assert "pause" not in export("prometheus", untimed)


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        (["--label", "service"], "NAME=VALUE"),
        (["--label", "=shop"], "NAME=VALUE"),
        (["--label", "my-service=shop"], "NAME=VALUE"),
        (["--label", "__name__=shop"], "NAME=VALUE"),
        (["--label", "2nd=shop"], "NAME=VALUE"),
        (["--label", "le=1"], "'le' is reserved"),
        (["--label", "service="], "'service' needs a value"),
        (["--label", "service=\udcff"], "UTF-8"),
        (["--label", "a=1", "--label", "a=2"], "'a' is given twice"),
        (["other.tmk", "--interval", "1s"], "--interval follows one trace"),
        (["--interval", "1s", "-o", "-"], "a file that it can replace"),
        (["--interval", "1s", "-o", "nowhere/out.prom"], "cannot write"),
        ([], "missing.tmk"),
    ],
)
def test_a_refusal_leaves_the_output_alone(tickmark, tmp_path, arguments, complaint):
    (tmp_path / "out.prom").write_text("earlier")
    options = ["--to", "prometheus", "-o", "out.prom", *arguments]
    result = tickmark("export", "missing.tmk", *options, cwd=tmp_path)
    assert result.returncode == 2 and complaint in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_the_file_follows_a_program_to_its_end(server, export, tmp_path):
    running = server("a")
    for _ in range(3):
        running.serve(50)
        metrics = running.await_metrics()
        assert (metrics["trace_running"], metrics["trace_whole"]) == (1, 1)
        assert metrics["trace_warnings"] == 0
        assert metrics["sampled_value", "depth"] == running.served
        assert metrics["profile_live_bytes"] == 5000 + 100 * running.served
        assert metrics["allocated_bytes_total"] == 5000 + 100 * running.served
    with running.output.open() as held:
        running.stop()
        assert parse(held.read(), worker="a")["trace_running"] == 1
    assert running.output.stat().st_mode & 0o777 == 0o644
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.prom", "a.tmk"]
    final, afresh = running.metrics(), parse(export("prometheus", running.trace))
    for key in afresh:  # the clock's rate is known better at the end
        if "_seconds" not in str(key) or key == "pause_seconds_count":
            assert final[key] == afresh[key], key
    assert final["pause_seconds_sum"] == pytest.approx(afresh["pause_seconds_sum"], rel=0.01)


def test_the_export_ends_when_the_program_is_killed(server):
    running = server("a")
    running.serve(5)
    running.await_metrics()
    running.program.kill()
    running.program.wait()
    assert running.export.wait(TIMEOUT) == 0
    metrics = running.metrics()
    assert (metrics["trace_running"], metrics["trace_whole"]) == (0, 0)
    assert metrics["pause_seconds_count"] == 5


def test_counters_outlast_what_flight_mode_overwrites(server, tickmark):
    running = server("a", TICKMARK_MODE="flight", TICKMARK_FLIGHT_SIZE="64K")
    earlier = {}
    for _ in range(4):
        running.serve(5000)
        requests = ("counted_total", "requests")
        until(lambda: running.metrics().get(requests) == 7 + running.served)
        metrics = running.metrics()
        for key, value in earlier.items():
            if re.search("_total|_bucket|_count|_sum", str(key)):
                assert metrics[key] >= value, key
        earlier = metrics
    running.stop()
    metrics = running.metrics()
    assert metrics["pause_seconds_count"] > tickmark.report(running.trace)["pauses"]["count"]
    assert metrics["pause_seconds_count"] == running.served or metrics["trace_whole"] == 0


def listen(spawn, log, name, *options):
    """Starts a server on a loopback port of the system's choice, and gives its address."""
    with log.open("w") as stream:
        process = spawn(tool(name), "--web.listen-address=127.0.0.1:0", *options, stderr=stream)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r'"Listening on" address=(127\.0\.0\.1:\d+)\n', log.read_text())

    return until(address)[1]


@pytest.mark.unsanitized("the tests above run the same code")
def test_prometheus_finds_the_joint_p99_of_two_processes(server, spawn, tickmark, tmp_path):
    quick, slow = server("quick"), server("slow")
    collectors = ["--collector.disable-defaults", "--collector.textfile"]
    exporter = listen(
        spawn,
        tmp_path / "exporter.log",
        "prometheus-node-exporter",
        *collectors,
        f"--collector.textfile.directory={tmp_path}",
    )
    job = {"job_name": "node", "scrape_interval": "200ms"}
    job["static_configs"] = [{"targets": [exporter]}]
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    log = tmp_path / "prometheus.log"
    files = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data"]
    prometheus = listen(spawn, log, "prometheus", *files)
    until(lambda: "ready to receive web requests" in log.read_text())

    def query(expression):
        url = f"http://{prometheus}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(url, timeout=TIMEOUT) as reply:
            return [float(each["value"][1]) for each in json.load(reply)["data"]["result"]]

    # The joint p99 is one of the slow worker's short pauses, and far from the p99 of either.
    quick.serve(984)
    slow.serve(14, 2000)
    slow.serve(2, 100000)
    until(lambda: query("sum(tickmark_pause_seconds_count)") == [1000])
    assert query("tickmark_trace_running") == query("tickmark_trace_whole") == [1, 1]
    assert query("node_textfile_scrape_error") == [0]
    (p99,) = query("histogram_quantile(0.99, sum by (le) (tickmark_pause_seconds_bucket))")
    quick.stop()
    slow.stop()
    report = tickmark.report(quick.trace, slow.trace)
    exact = report["pauses"]["p99_ns"] / 1e9
    bounds = list(buckets_of(quick.metrics()))
    # The slack is for a pause so near a bound that the clock's final rate moves it across.
    low = max(bound for bound in bounds if bound < exact * 0.999)
    high = min(bound for bound in bounds if bound >= exact * 1.001)
    assert exact >= 0.002 and low < p99 <= high * 1.000001
