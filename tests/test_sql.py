"""`tickmark sql`, and the queries and schema of docs/sql.md."""

import math
import re

import pytest
from conftest import ROOT

PAGE = (ROOT / "docs" / "sql.md").read_text()
QUESTIONS = dict(enumerate(re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL), 1))


@pytest.fixture
def sql(tickmark):
    def rows(trace, query):
        objects = tickmark.json("sql", trace, query)
        return [tuple(row.values()) for row in objects]

    return rows


@pytest.fixture
def segments(build, record):
    return record(build("tables"), "segments")


def test_the_page_has_ten_questions_and_every_column(sql, segments):
    assert len(QUESTIONS) == 10
    rows = re.findall(r"^\| `(\w+)` \| (`.*?) \|", PAGE, re.MULTILINE)
    documented = [(table, name) for table, names in rows for name in re.findall(r"\w+", names)]
    assert documented == sql(segments, """
        SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.name NOT IN (SELECT table_name FROM event_types) ORDER BY t.rowid, c.cid""")


def test_questions_about_time(tickmark, sql, build, record):
    trace = record(build("collector"), 30)
    report = tickmark.report(trace)
    longest = [(each["time_ns"], each["name"], each["duration_ns"],
                *next(iter(each.get("phases_ns", {None: None}).items())))
               for each in report["pauses"]["longest"][:5]]
    assert sql(trace, QUESTIONS[1]) == longest

    begun, pauses = {}, {"major": [], "minor": []}
    for each in tickmark.dump(trace, "--name", "minor,major"):
        if each["role"] == "begin":
            begun[each["thread"]] = each["time_ns"]
        else:
            pauses[each["name"]].append(each["time_ns"] - begun[each["thread"]])
    assert sql(trace, QUESTIONS[2]) == [
        (name, len(times), sorted(times)[math.ceil(len(times) / 2) - 1], max(times))
        for name, times in pauses.items()]
    # The last pause of each name has no collection.
    assert sorted(sql(trace, QUESTIONS[3])) == [("explicit", 3, sum(pauses["major"][:-1])),
                                                ("nursery full", 27, sum(pauses["minor"][:-1]))]
    assert sorted(sql(trace, QUESTIONS[4])) == sorted(
        (name, each["count"], each["self_ns"], each["max_ns"])
        for name, each in report["phases"].items())


def test_questions_about_collections_and_events(sql, segments):
    assert sql(segments, QUESTIONS[5]) == [(2, 2000, 1000), (3, 3000, 1000), (4, 4000, 1000)]
    assert [barriers for _, barriers in sql(segments, QUESTIONS[6])] == [1, 2, 3, 4]
    assert sql(segments, QUESTIONS[7]) == [("old", 4, 4000), ("young", 1, 100)]


def test_questions_about_sites(sql, build, record):
    trace = record(build("heap_views"), "trading")
    assert sql(trace, QUESTIONS[8]) == [("list.x:2", 90 * 16)]
    path = [("shop.x:11", "main"), ("shop.x:31", "sell"), ("list.x:2", "cons")]
    assert sql(trace, QUESTIONS[10]) == path
    trace = record(build("heap_views"), "collecting")
    assert sql(trace, QUESTIONS[9]) == [("shop.x:32", 3000, 3000), ("list.x:2", 11200, 1632)]


def test_the_table_is_aligned_and_escaped(tickmark, build, record):
    trace = record(build("tables"), "texts", "日本", "\x1b[2J\n")
    assert tickmark.output("sql", trace, "SELECT text, rowid * 99 AS n FROM say").split("\n") == [
        "text           n",
        "-----------  ---",
        "日本          99",
        "\\u001b[2J\\n  198",
        "NULL         297",
        "",
    ]


def test_json_and_csv(tickmark, build, record):
    trace = record(build("fields"), "extremes")
    query = """SELECT large, address, -1 AS "=a", '-1' AS "=a", x'00ff' AS b, NULL AS c, 1e999 AS d
               FROM integers, places WHERE small > 1 AND address != 0"""
    assert tickmark.json("sql", trace, query) == [
        {"large": 2**64 - 1, "address": "0xffffffffffffffff", "=a": -1, "=a_2": "-1",
         "b": "\0\ufffd", "c": None, "d": "inf"}]
    assert tickmark.output("sql", trace, query, "--csv") == (
        f"large,address,'=a,'=a,b,c,d\n{2**64 - 1},0xffffffffffffffff,-1,'-1,\ufffd\ufffd,,9e999\n")
    assert tickmark.output("sql", trace, "SELECT * FROM marks", "--json") == "[]\n"


def test_a_result_longer_than_a_page(tickmark, segments):
    query = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
               SELECT i, printf('%1000s', 'x') AS x FROM n"""
    lines = tickmark.output("sql", segments, query).splitlines()[2:]
    assert [line.split() for line in lines] == [[str(i), "x"] for i in range(1, 5001)]


def test_standard_input_and_comments(tickmark, segments):
    query = "-- All of them\nSELECT sum(size) AS n FROM SEG_ALLOC; -- done"
    piped = tickmark("sql", "-", query, "--csv", input=segments.read_bytes(), text=False)
    assert piped.stdout == b"n\n4400\n"
    assert tickmark("sql", segments, "-", "--csv", input=query).stdout == "n\n4400\n"


def test_only_the_named_tables_are_loaded(sql, build, record):
    trace = record(build("tables"), "many_texts")
    query = "SELECT DISTINCT name FROM dbstat WHERE name GLOB 's[ait]*'"
    assert sql(trace, query) == []
    assert sql(trace, f"{query} AND EXISTS (SELECT 1 FROM say)") == [("say",)]


def test_the_schema_quotes_keywords(tickmark, build, record):
    text = tickmark.output("sql", record(build("tables"), "names"), "--schema")
    assert 'keyword\n    time_ns, thread, "from", from_label, "to", from_label_2\n' in text
    assert "\npauses: " in text


def test_warnings_reach_standard_error(tickmark, build, record):
    trace = record(build("tables"), "segments", TICKMARK_KINDS="all,-seg")
    result = tickmark("sql", trace, "SELECT count(*) AS n FROM seg_alloc", "--csv")
    assert (result.returncode, result.stdout) == (0, "n\n0\n")
    assert "Kinds off for some or all of the run: seg." in result.stderr


@pytest.mark.parametrize(
    "query, message",
    [
        ("SELECT * FROM segs", "no such table: segs; 'tickmark sql FILE --schema' lists"),
        ('SELECT "sise" FROM seg_alloc', "no such column: sise; 'tickmark sql FILE --schema'"),
        ("SELECT to FROM seg_alloc", "put it in double quotes"),
        (".tables", "not a command of the sqlite3 program"),
        (" ", "the query is empty"),
        ("SELECT 1; SELECT 2", "one statement at a time"),
        ("SELECT abs(-9223372036854775807 - 1)", "the query failed: integer overflow"),
        ("DELETE FROM seg_alloc", "may only read"),
        ("ATTACH 'new.db' AS new", "may only read"),
        ("VACUUM INTO 'new.db'", "may only read"),
        ("PRAGMA query_only = 1", "may only read"),
    ],
)
def test_mistakes(tickmark, segments, tmp_path, query, message):
    before = segments.read_bytes()
    result = tickmark("sql", segments, query, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
    assert list(tmp_path.iterdir()) == [segments] and segments.read_bytes() == before


def test_a_mistake_is_found_before_the_trace_is_read(tickmark, trace):
    assert "no such column: length" in tickmark("sql", trace, "SELECT length FROM pauses").stderr
    assert str(trace) in tickmark("sql", trace, "SELECT name FROM pauses").stderr
