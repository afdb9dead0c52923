"""Asks the sqlite3 program for the figures of a report."""

import csv
import json
import subprocess
from collections import defaultdict

import pytest

TOP_SITES = """SELECT coalesce(location, '?') AS place, sum({0}) AS figure FROM sites
               GROUP BY place HAVING figure > 0 ORDER BY figure DESC, place LIMIT 10"""
FACTS = "format program pid duration_ns lost_events allocations allocated_bytes peak_bytes"
QUERIES = {
    "trace": "SELECT * FROM trace",
    "warnings": "SELECT level, text FROM warnings",
    "pauses": """SELECT count(*) AS count, sum(duration_ns) AS total_ns, max(duration_ns) AS max_ns
                 FROM pauses JOIN phases USING (id, time_ns, thread, name, duration_ns)""",
    "phases": """SELECT name, count(*) AS count, sum(duration_ns) AS total_ns,
                        iif(count(self_ns) = count(*), sum(self_ns), NULL) AS self_ns,
                        max(duration_ns) AS max_ns FROM phases GROUP BY name""",
    "collections": """SELECT nullif(count(*), 0) AS collections, sum(copied_bytes) AS copied_bytes,
                             sum(promoted_bytes) AS promoted_bytes,
                             max(heap_bytes) AS max_heap_bytes FROM collections""",
    "counters": "SELECT name, sum, count, min, max, last FROM counters",
    "gauges": """SELECT name, count(*) AS count, min(value) AS min, max(value) AS max
                 FROM gauges GROUP BY name""",
    "snapshots": "SELECT label, live_bytes, live_blocks FROM snapshots ORDER BY id",
    "top_sites": TOP_SITES.format("peak_bytes"),
    "top_allocating_sites": TOP_SITES.format("allocated_bytes"),
    "survived": "SELECT sum(survived_bytes) AS bytes FROM survivors",
    "calls": """SELECT coalesce(function, '?') AS name, sum(calls) AS calls FROM calls
                GROUP BY function""",
    "labels": "SELECT DISTINCT label FROM labels WHERE label IS NOT NULL ORDER BY label",
    "buckets": "SELECT name, count FROM alloc_buckets",
    "bins": "SELECT name, count FROM histograms",
    "types": "SELECT name, table_name, count FROM event_types",
    "tables": "SELECT name FROM sqlite_schema WHERE type = 'table'",
    "orphans": """SELECT site FROM snapshot_rows UNION SELECT site FROM survivors
                  EXCEPT SELECT id FROM sites""",
    "rootless": """SELECT stack FROM sites UNION SELECT stack FROM calls UNION SELECT parent FROM
                   stacks EXCEPT SELECT id FROM stacks EXCEPT SELECT NULL""",
    "integrity": "PRAGMA integrity_check",
}


def ask(database, queries):
    """The rows of each query, from one run of sqlite3."""
    script = "".join(f"{query};\n.print @@\n" for query in queries)
    command = ["sqlite3", "-init", "/dev/null", "-bail", "-json", "-readonly", database]
    output = subprocess.run(command, input=script, capture_output=True, text=True, check=True)
    return [json.loads(part or "[]") for part in output.stdout.split("@@\n")[:-1]]


def known(row, *dropped):
    return {key: value for key, value in row.items() if value is not None and key not in dropped}


def only(document, keys):
    return {key: document[key] for key in keys if key in document}


def by_name(rows):
    return {row["name"]: known(row, "name") for row in rows}


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file, strict=True))


def check_time(found, report):
    pauses = only(report.get("pauses", {"count": 0}), ["count", "total_ns", "max_ns"])
    assert known(found["pauses"][0]) == pauses
    assert by_name(found["phases"]) == report.get("phases", {})
    (collections,) = found["collections"]
    assert known(collections) == only(report, collections)


def check_counters(found, report):
    counters = by_name(found["counters"])
    assert counters == {name: pytest.approx(row, rel=1e-15)
                        for name, row in report.get("counters", {}).items()}
    assert by_name(found["gauges"]) == {name: only(row, ["count", "min", "max"])
                                        for name, row in counters.items() if "max" in row}
    buckets = {row["name"]: row["count"] for row in found["buckets"]}
    assert buckets == report.get("alloc_buckets", {})
    for name, counts in report.get("histograms", {}).items():
        assert [row["count"] for row in found["bins"] if row["name"] == name] == counts


def check_heap(found, report):
    keys = ["label", "live_bytes", "live_blocks"]
    snapshots = [only(each, keys) for each in report.get("snapshots", [])]
    assert [known(row) for row in found["snapshots"]] == snapshots
    for key, figure in ("top_sites", "live_bytes"), ("top_allocating_sites", "allocated_bytes"):
        if key in report:
            expected = [(row["location"], row[figure]) for row in report[key] if row[figure]]
            assert [(row["place"], row["figure"]) for row in found[key]] == expected
    assert (found["survived"][0]["bytes"] or 0) == report.get("survived_bytes", 0)
    if found["calls"]:
        assert {row["name"]: row["calls"] for row in found["calls"]} == report["calls"]
    assert found["orphans"] == found["rootless"] == []


def check_exports(tickmark, trace, folder):
    """Checks both exports against the report, and gives the rows of QUERIES."""
    report = tickmark.report(trace)
    tickmark.output("export", trace, "--to", "sqlite", "-o", folder / "tables.db")
    tickmark.output("export", trace, "--to", "csv", "-o", folder / "tables")
    found = dict(zip(QUERIES, ask(folder / "tables.db", QUERIES.values()), strict=True))
    assert found["integrity"] == [{"integrity_check": "ok"}]
    facts = [*FACTS.split(), "complete", "max_live_bytes"]
    assert only(known(found["trace"][0]), facts) == only(report, facts)
    for level in "warning", "note":
        sentences = {row["text"] for row in found["warnings"] if row["level"] == level}
        assert sentences >= set(report.get(f"{level}s", []))
    assert [row["label"] for row in found["labels"]] == report.get("labels", [])
    check_time(found, report)
    check_counters(found, report)
    check_heap(found, report)

    names = [row["name"] for row in found["tables"]]
    answers = ask(folder / "tables.db", [f'SELECT count(*) AS n FROM "{name}"' for name in names])
    sizes = {name: rows[0]["n"] for name, rows in zip(names, answers, strict=True)}
    events = defaultdict(int)
    for row in found["types"]:
        assert not row["table_name"] or sizes[row["table_name"]] == (row["count"] or 0)
        events[row["name"]] += row["count"] or 0
    counts = report["event_counts"]
    if report["format"].startswith("OCaml runtime"):
        # Its report counts the rings' records by their sort, and an `alloc` holds many sizes.
        assert events.pop("alloc", 0) >= bool(counts.pop("alloc", 0))
        events = only(events, counts)
    assert {name: count for name, count in events.items() if count} == counts
    files = {path.stem: read_csv(path) for path in (folder / "tables").glob("*.csv")}
    assert {name: len(rows) - 1 for name, rows in files.items()} == sizes
    assert all(len(row) == len(rows[0]) for rows in files.values() for row in rows)
    return found
