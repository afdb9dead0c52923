"""The sqlite and csv exports, as the sqlite3 program and a reader of CSV see them."""

import resource
import signal

import pytest
from conftest import ROOT
from ghc_files import Eventlog, pack
from scenarios import run, seal
from table_checks import ask, check_exports, read_csv

SEEDS = sorted((ROOT / "tests" / "fuzz" / "seeds").glob("*/*"))


@pytest.fixture
def exported(tickmark, tmp_path):
    """exported(trace, table) is the table's rows from the database, and from its CSV file."""

    def rows(trace, table):
        database, folder = tmp_path / "out.db", tmp_path / "out"
        if not database.exists():
            tickmark.output("export", trace, "--to", "sqlite", "-o", database)
            tickmark.output("export", trace, "--to", "csv", "-o", folder)
        (found,) = ask(database, [f'SELECT * FROM "{table}"'])
        heading, *lines = read_csv(folder / f"{table}.csv")
        assert all(list(row) == heading for row in found)
        return [list(row.values())[2:] for row in found], [line[2:] for line in [heading, *lines]]

    return rows


@pytest.mark.parametrize("seed", SEEDS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_format_agrees_with_its_report(tickmark, seed, tmp_path):
    check_exports(tickmark, seed, tmp_path)


@pytest.mark.parametrize(
    "program, argument, filled",
    [
        ("collector", 300, "gauges"),
        ("heap_views", "trading", "calls"),
        ("heap_views", "collecting", "top_allocating_sites"),
    ],
)
def test_recordings_agree(tickmark, build, record, tmp_path, program, argument, filled):
    assert check_exports(tickmark, record(build(program), argument), tmp_path)[filled]


def test_pauses_inside_one_that_never_ends_count(tickmark, build, record, tmp_path):
    found = check_exports(tickmark, record(build("tables"), "nested_pauses"), tmp_path)
    assert found["pauses"][0]["count"] == 1 + 6000 + 1
    assert "1 unbalanced phase" in found["warnings"][0]["text"]


def test_pauses_that_wait_on_disk_are_in_tmpdir(tickmark, build, record, tmp_path):
    trace = record(build("tables"), "nested_pauses")
    absent = {"TMPDIR": tmp_path / "absent"}
    result = tickmark("export", trace, "--to", "csv", "-o", tmp_path / "out", env=absent)
    assert result.returncode != 0
    assert "cannot keep pauses in a temporary file" in result.stderr


def test_a_flight_recording_says_that_it_wrapped(tickmark, build, record, tmp_path):
    settings = {"TICKMARK_MODE": "flight", "TICKMARK_FLIGHT_SIZE": "128K"}
    found = check_exports(tickmark, record(build("tables"), "nested_pauses", **settings), tmp_path)
    assert any("only the newest" in row["text"] for row in found["warnings"])


def test_colliding_names_stay_apart(build, record, exported):
    trace = record(build("tables"), "names")
    heading = ["field_thread", "field_TIME_NS", "field_rowid"]
    assert exported(trace, "event_Pauses") == ([[1, 2, 3]], [heading, ["1", "2", "3"]])
    assert exported(trace, "event_sqlite_master")[1] == [["value", "Value_2"], ["4", "5"]]
    assert exported(trace, "never") == ([], [["value"]])


def test_labels_are_those_of_the_moment(tickmark, build, record, exported, tmp_path):
    trace = record(build("tables"), "names")
    query = "SELECT table_name FROM event_types WHERE name = 'select'"
    rows, lines = exported(trace, tickmark.output("sql", trace, query).split()[-1])
    labels = [None, "first", "=second", None]
    assert rows == [[16, "own", -index, label] for index, label in enumerate(labels)]
    assert lines[0] == ["from", "from_label", "to", "from_label_2"]
    assert lines[3] == ["0x10", "own", "-2", "'=second"]


def test_extreme_numbers_are_exact(build, record, exported, tmp_path):
    trace = record(build("fields"), "extremes")
    expected = [[0, 0, 0, 0], [2**32 - 1, 2**64 - 1, 2**63 - 1, 2**64 - 1],
                [1, 2**63, -2**63, 1], [0, 0, -1, 0]]
    rows, lines = exported(trace, "integers")
    assert [list(map(int, row)) for row in rows + lines[1:]] == 2 * expected
    order, total = ask(tmp_path / "out.db", ["SELECT small FROM integers ORDER BY large DESC",
                                             "SELECT sum(large) AS total FROM integers"])
    assert [row["small"] for row in order] == [2**32 - 1, 1, 0, 0]
    assert total[0]["total"] == pytest.approx(2**64 + 2**63)
    assert exported(trace, "places")[1][1] == ["0x0", "0xffffffffffffffff", "", ""]
    assert exported(trace, "colour")[0] == [["white"], ["grey"], ["black"], ["3"]]


def test_reals_that_are_not_finite(build, record, exported):
    rows, lines = exported(record(build("fields"), "not_finite"), "real")
    assert rows == [[float("inf")], [float("-inf")], [None]]
    assert lines[1:] == [["9e999"], ["-9e999"], [""]]


def test_text_stays_text(build, record, exported, tmp_path):
    formulas = ["=1+1", "+A1", "-5", "@SUM(1)", "\t=1", "\r=1", "  =1"]
    others = ['a,"b"\nc', "'); DROP TABLE say; --", "a;=1", "", "é"]
    rows, lines = exported(record(build("tables"), "texts", *formulas, *others), "say")
    assert [text for text, in rows] == [*formulas, *others, None]
    assert [text for text, in lines[1:]] == [*("'" + text for text in formulas), *others, ""]
    assert ',"a;=1"\n' in (tmp_path / "out" / "say.csv").read_text()


def test_nul_becomes_a_replacement_character(build, record, exported):
    assert exported(record(build("fields"), "odd_text"), "counted")[0] == [[None], ["a\ufffdb"]]


def test_batches_keep_every_row_in_order(build, record, exported):
    trace = record(build("tables"), "many_texts")
    texts = ["t" * (n % (10 if n < 2000 else 1000)) if n % 7 else None for n in range(3000)]
    rows, lines = exported(trace, "say")
    assert (rows, lines[1:]) == ([[text] for text in texts], [[text or ""] for text in texts])
    steps = [list(map(int, row)) for row in exported(trace, "step")[0]]
    assert steps == [[0, number, seal(0, number)] for number in range(3000)]


def test_more_tables_than_open_files(tickmark, trace, tmp_path):
    log = Eventlog(**{f"E{number}": (number, "") for number in range(1000, 1100)})
    trace.write_bytes(log.file(log.block(0, *((f"E{n}", n) for n in range(1000, 1100)))))
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))}
    run(tickmark.path, "export", trace, "--to", "csv", "-o", tmp_path / "out", options=limit)
    for number in range(1000, 1100):
        assert read_csv(tmp_path / "out" / f"UNKNOWN_{number}.csv")[1:] == [[str(number), "0"]]


def test_names_cannot_leave_the_folder_or_their_quotes(tickmark, tmp_path, trace):
    seed = (ROOT / "tests" / "fuzz" / "seeds" / "spacetime" / "tail_chain").read_bytes()
    trace.write_bytes(seed.replace(b"late", b'../"'))
    (row,) = check_exports(tickmark, trace, tmp_path)["types"]
    assert row == {"name": '../"\ufffd', "table_name": "_____", "count": 1}


def test_a_table_gains_columns_after_many_rows(tickmark, trace, exported):
    log = Eventlog()
    short = pack("QH", 1, 2) + b'a,"\n\0' + 100 * b"n" + b"\0"
    payloads = [short] * 1500 + [short + pack("Q", 3) + b"about\0"]
    trace.write_bytes(log.file(log.block(0, *(("TICKY_COUNTER_DEF", 1, p) for p in payloads))))
    rows, lines = exported(trace, "TICKY_COUNTER_DEF")
    first = [1, 2, 'a,"\n', 100 * "n", None]
    assert rows == [first + [None] * 3] * 1500 + [first + [3, "about", None]]
    first = ["0x1", "2", 'a,"\n', 100 * "n", ""]
    assert lines[1:] == [first + [""] * 3] * 1500 + [first + ["0x3", "about", ""]]
    query = "SELECT count(description) AS n FROM TICKY_COUNTER_DEF"
    assert tickmark.output("sql", trace, query, "--csv") == "n\n1\n"


def test_a_database_can_go_through_a_pipe(tickmark, build, record, tmp_path):
    content = record(build("tables"), "segments").read_bytes()
    result = tickmark("export", "-", "--to", "sqlite", "-o", "-", input=content, text=False)
    (tmp_path / "piped.db").write_bytes(result.stdout)
    assert ask(tmp_path / "piped.db", ["SELECT sum(size) AS n FROM seg_alloc"]) == [[{"n": 4400}]]


@pytest.mark.parametrize("form", ["sqlite", "csv"])
def test_a_full_disk_leaves_nothing(tickmark, build, record, tmp_path, form):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))

    trace = record(build("tables"), "many_texts")
    result = tickmark("export", trace, "--to", form, "-o", tmp_path / "out", preexec_fn=limit)
    assert result.returncode == 2 and "cannot write" in result.stderr
    assert list(tmp_path.iterdir()) == [trace]


def test_a_database_in_use_is_not_replaced(tickmark, tmp_path):
    (tmp_path / "out.db").write_text("older")
    (tmp_path / "out.db-wal").touch()
    result = tickmark("export", SEEDS[0], "--to", "sqlite", "-o", tmp_path / "out.db")
    assert result.returncode == 2 and "may be in use" in result.stderr
    assert (tmp_path / "out.db").read_text() == "older"
