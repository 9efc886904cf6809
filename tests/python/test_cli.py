"""`bayou sql`, as a shell would run it."""

from __future__ import annotations

import csv
import decimal
import io
import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

import bayou

ENDLESS = "SELECT sum(hash(id)) FROM range(1000000000000)"
ESCAPE = r"concat('a', char(27), '[2J', char(155), '\u202e', '\n')"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def run(*arguments: str, stdin: str = "") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["bayou", *arguments], input=stdin.encode(), capture_output=True)


def printed(*arguments: str, stdin: str = "") -> str:
    done = run("sql", *arguments, stdin=stdin)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def on_terminal(*arguments: str) -> str:
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        subprocess.run(["bayou", "sql", *arguments], stdout=terminal, stderr=terminal)
        return screen.read(1 << 16).decode()


def test_a_table_aligns_numbers_right_and_counts_wide_characters() -> None:
    assert printed("SELECT * FROM VALUES (1, '日本'), (200, NULL), (3, 'abcde') AS t(n, text)") == (
        "+-----+-------+\n"
        "|   n | text  |\n"
        "+-----+-------+\n"
        "|   1 | 日本  |\n"
        "| 200 | NULL  |\n"
        "|   3 | abcde |\n"
        "+-----+-------+\n"
    )


def test_a_long_table_prints_every_row() -> None:
    lines = printed("SELECT id FROM range(3000) ORDER BY id").splitlines()[3:-1]
    assert [int(line.strip("| ")) for line in lines] == list(range(3000))


def test_csv_quotes_what_it_must_and_tells_null_from_empty() -> None:
    query = (
        r"""SELECT NULL AS `a,b`, '' AS e, 'say "hi"\r\n' AS q, 1.50 AS d, array(1, NULL) AS l"""
    )
    text = printed("--format", "csv", query)
    assert text == '"a,b",e,q,d,l\n,"","say ""hi""\r\n",1.50,"[1,null]"\n'
    assert list(csv.reader(io.StringIO(text, newline="")))[1][2] == 'say "hi"\r\n'


def test_json_loses_nothing() -> None:
    query = r"""
        SELECT 9007199254740993 AS big, 12345678901234567890.123456789 AS exact, 1e-7D AS small,
          double('NaN') AS nan, true AS yes, NULL AS none, 'Infinity\t"\\' AS text,
          unhex(repeat('ff', 60)) AS bytes, TIMESTAMP_NTZ '2024-01-02 03:04:05.000006' AS time,
          named_struct('at', TIMESTAMP_NTZ '2024-01-02 03:04:05.000006', 'no', NULL) AS nested"""
    assert json.loads(printed("--format=json", query), parse_float=decimal.Decimal) == {
        "big": 9007199254740993,
        "exact": decimal.Decimal("12345678901234567890.123456789"),
        "small": decimal.Decimal("1e-7"),
        "nan": "NaN",
        "yes": True,
        "none": None,
        "text": 'Infinity\t"\\',
        "bytes": "/" * 80,
        "time": "2024-01-02 03:04:05.000006",
        "nested": {"at": "2024-01-02T03:04:05.000006", "no": None},
    }


def test_a_script_comes_from_an_argument_a_file_or_standard_input() -> None:
    script = "SET TIME ZONE 'UTC'; -- a comment; with a semicolon\nSELECT ';' AS s;"
    Path("script.sql").write_text(script, encoding="utf-8-sig")
    outputs = [
        printed("--format=json", script),
        printed("--format=json", "-f", "script.sql"),
        printed("--format=json", stdin=script),
    ]
    assert [output.splitlines()[-1] for output in outputs] == ['{"s":";"}'] * 3


def test_tables_go_into_the_warehouse() -> None:
    printed("--warehouse", "lake", "CREATE TABLE t AS SELECT 1 AS n")
    assert Path("lake/main/default/t/_delta_log").is_dir()


def test_a_parameter_stays_a_value() -> None:
    value = r"x'; DROP TABLE t; -- \ = 007"
    output = printed("--format=json", "--param", f"a={value}", "--param=b=", "SELECT :a a, :b b")
    assert json.loads(output) == {"a": value, "b": ""}


def test_limits_and_settings_reach_the_session() -> None:
    flags = ["--threads=1", "--memory-limit=1GB", "--set=spark.sql.session.timeZone=Asia/Tokyo"]
    output = printed("--format=csv", *flags, "SET threads; SELECT timestamp_seconds(0)")
    assert "threads,1\n" in output and "1970-01-01 09:00:00" in output
    assert run("sql", "--memory-limit=lots", "SELECT 1").returncode == 1


def test_a_failure_names_its_class_and_stops_the_script() -> None:
    done = run("sql", "--format=csv", "SELECT 1 AS n; SELECT nope; CREATE TABLE t (n INT)")
    assert (done.returncode, done.stdout) == (1, b"n\n1\n")
    assert done.stderr.startswith(b"error: [UNRESOLVED_COLUMN")
    assert b"statement 2 of 3" in done.stderr
    assert not Path("warehouse/main/default/t").exists()


def test_a_failure_in_the_middle_of_the_rows_is_reported() -> None:
    done = run("sql", "--format=csv", "SELECT 1 / (id - 300000) FROM range(400000)")
    assert done.returncode == 1
    assert done.stderr.startswith(b"error: [DIVIDE_BY_ZERO]")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["sq"], 2, "no subcommand sq"),
        (["sql", "--format=xml", "SELECT 1"], 2, "xml"),
        (["sql", "--param=x", "SELECT 1"], 2, "NAME=VALUE"),
        (["sql", "-f", "a.sql", "SELECT 1"], 2, "not both"),
        (["sql", "-f", "absent.sql"], 1, "absent.sql: No such file"),
        (["sql", "-f", "."], 1, "Is a directory"),
    ],
)
def test_wrong_arguments_say_what_is_wrong(arguments: list[str], status: int, message: str) -> None:
    done = run(*arguments)
    assert done.returncode == status
    assert message in done.stderr.decode()


def test_the_version_is_the_package_s() -> None:
    assert run("--version").stdout.decode() == f"bayou {bayou.__version__}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        [f"SELECT {ESCAPE}"],
        ["--format=csv", f"SELECT {ESCAPE}"],
        ["--format=json", f"SELECT {ESCAPE}, array({ESCAPE})"],
        [f"SELECT CAST({ESCAPE} AS INT)"],
    ],
)
def test_data_cannot_drive_a_terminal(arguments: list[str]) -> None:
    screen = on_terminal(*arguments)
    assert "[2J" in screen
    assert not set(screen) & {"\x1b", "\x9b", "\u202e"}


def test_a_closed_pipe_ends_an_endless_result_quietly() -> None:
    command = ["bayou", "sql", "--format=csv", "SELECT id FROM range(1000000000000)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout and process.stderr
        assert process.stdout.readline() == b"id\n"
        process.stdout.close()
        assert process.wait(timeout=60) == 128 + signal.SIGPIPE
        assert process.stderr.read() == b""


def test_options_may_come_before_the_subcommand(tmp_path: Path) -> None:
    script = "CREATE TABLE t AS SELECT 1 AS n; SELECT * FROM t"
    command = ["bayou", "-w", "sql", "--format=csv", "sql", script]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "n\n1\n"
    assert (tmp_path / "sql" / "main" / "default" / "t").is_dir()


def test_a_full_disk_is_an_error() -> None:
    with open("/dev/full", "wb") as full:
        done = subprocess.run(["bayou", "sql", "SELECT 1"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_ctrl_c_cancels_a_write_and_commits_nothing() -> None:
    script = f"CREATE TABLE t (n BIGINT); SELECT 'ready' AS s; INSERT INTO t {ENDLESS}"
    command = ["bayou", "sql", "--format=json", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout and process.stderr
        assert b"ready" in process.stdout.readline()
        os.kill(process.pid, signal.SIGINT)
        assert process.wait(timeout=60) == 128 + signal.SIGINT
        assert b"[OPERATION_CANCELED]" in process.stderr.read()
    assert printed("--format=csv", "SELECT count(*) AS n FROM t") == "n\n0\n"
