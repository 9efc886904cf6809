"""The shell and the progress bars, in a pseudo-terminal."""

import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from terminal import Terminal

UP, CTRL_C, CTRL_D, CTRL_R = "\x1b[A", "\x03", "\x04", "\x12"
ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000)"
BAR = r"\r\[[ #]{30}\] \w+"


class Shell(Terminal):
    def __init__(self, folder: Path, *options: str) -> None:
        super().__init__(["bayou", *options], folder, {"BAYOU_HISTORY": str(folder / "history")})
        self.read_until("> ")

    def enter(self, keys: str) -> str:
        """Ends a line, and returns what appears up to the next first prompt."""
        self.type(keys + "\r")
        return self.read_until(r"\n(?s:.*?)bayou[^>\n]*> ")

    def complete(self, keys: str, expected: str) -> str:
        self.type(keys + "\t")
        return self.read_until(expected)


@pytest.fixture
def shell(tmp_path: Path) -> Iterator[Shell]:
    setup = """CREATE TABLE orders TBLPROPERTIES (delta.columnMapping.mode = 'name') AS
               SELECT id AS order_id, 'Zoë' AS customer, 1 AS `net amount`
               FROM range(300); CREATE SCHEMA sales; CREATE TABLE sales.regions (region STRING)"""
    subprocess.run(["bayou", "sql", setup], cwd=tmp_path, check=True, capture_output=True)
    with Shell(tmp_path) as started:
        yield started


def test_a_statement_ends_at_a_semicolon_outside_quotes_and_is_timed(shell: Shell) -> None:
    shell.type("SELECT 'a;\r")
    shell.read_until(r"\.\.\.> ")
    shell.type("b' AS text -- ;\r")
    shell.read_until(r"\.\.\.> ")
    printed = shell.enter("; SELECT 'é' AS next;")
    assert "| a;\\nb |" in printed and "| é    |" in printed
    assert len(re.findall(r"1 row, \d+\.\d", printed)) == 2


def test_a_failure_stops_its_line_and_not_the_shell(shell: Shell) -> None:
    printed = shell.enter("SELECT 1 +* 2; DROP TABLE orders;")
    assert "[PARSE_SYNTAX_ERROR]" in printed and "  SELECT 1 +* 2\n" in printed
    assert "Did you mean orders?" in shell.enter("SELECT * FROM ordres;")
    assert "does not know" in shell.enter(".nothing")
    assert "| 300 |" in shell.enter("SELECT count(*) n FROM orders;")


def test_tab_completes_keywords_tables_and_columns(shell: Shell) -> None:
    shell.complete("SEL", "ECT")
    shell.complete(" cus", "tomer")
    shell.complete(", net", "amount`")
    shell.complete(" fro", "from|m")
    shell.complete(" ord", "ers")
    shell.complete(" o WHERE o.ord", "er_id")
    assert "| Zoë      |          1 |" in shell.enter(" = 7;")

    shell.complete("SELECT * FROM sales.r", "egions")
    listed = shell.complete(" WHERE re", "> SELECT")
    assert "region " in listed and "replace " in listed and "customer" not in listed


def test_tables_fit_the_terminal(shell: Shell) -> None:
    columns = ", ".join(f"repeat('長', 50) AS text{i}" for i in range(6))
    lines = shell.enter(f"SELECT 1234567890123456789 AS n, {columns} FROM range(2);").split("\n")
    rows = [line for line in lines if line.startswith("| 123")]
    assert len(rows) == 2 and all(len(row) + row.count("長") == 80 for row in rows)
    assert "1234567890123456789" in rows[0] and "…" in rows[0]
    assert "Not shown: text2, text3, text4, text5" in lines

    assert "| text5 | 長長" in shell.enter(f"SELECT {columns};")
    assert "The first 100 rows" in shell.enter("SELECT * FROM orders;")
    shell.enter(".rows all")
    assert "300 rows" in shell.enter("SELECT * FROM orders;")


def test_history_outlives_the_shell_but_holds_no_secret(shell: Shell, tmp_path: Path) -> None:
    shell.enter("SELECT 'first' AS\rword;")
    shell.enter("SET fs.azure.account.key.lake = hunter2;")
    assert "hunter2" not in shell.enter("SELECT 'https://me:hunter2@host/' x y;").split("error:")[1]
    assert "PARSE_SYNTAX_ERROR" in shell.enter(UP)
    shell.enter("SELECT 'second';")
    shell.type(CTRL_D)
    assert shell.wait() == 0

    history = tmp_path / "history"
    assert "hunter2" not in history.read_text() and history.stat().st_mode & 0o077 == 0
    with Shell(tmp_path) as later:
        assert "| first |" in later.enter(UP + UP)
        assert "| second |" in later.enter(CTRL_R + "seco")


def test_ctrl_c_cancels_the_statement_or_the_line_and_never_the_shell(shell: Shell) -> None:
    shell.complete("SELECT * FROM ord", "ers")
    shell.type(CTRL_C)
    shell.read_until("bayou> ")
    shell.type("DROP TABLE\r")
    shell.read_until(r"\.\.\.> ")
    shell.type(CTRL_C)
    shell.read_until("bayou> ")

    shell.type(f"INSERT INTO orders SELECT ({ENDLESS}), '', 1; DROP TABLE orders;\r")
    shell.read_until(BAR)
    shell.type(CTRL_C)
    assert "\r\x1b[Kerror: [OPERATION_CANCELED]" in shell.read_until("bayou> ")
    assert "| 300 |" in shell.enter("SELECT count(*) n FROM orders;")

    shell.process.send_signal(signal.SIGTERM)
    assert shell.wait() == 143


def test_the_shell_inspects_tables(shell: Shell) -> None:
    shell.enter("DELETE FROM orders WHERE order_id = 7;")
    assert "DELETE" in shell.enter(".history orders")
    assert "| delete       |        7 |" in shell.enter(".diff orders 0")
    assert "Rows       299" in shell.enter(".describe orders")
    shell.type(".quit\r")
    assert shell.wait() == 0


def test_without_a_terminal_bayou_runs_its_input(tmp_path: Path) -> None:
    command = ["bayou", "--format", "csv"]
    assert subprocess.check_output(command, input=b"SELECT 1 n", cwd=tmp_path) == b"n\n1\n"


def test_a_script_shows_progress_only_on_a_terminal(tmp_path: Path) -> None:
    with Terminal(["bayou", "sql", ENDLESS], tmp_path, {}) as terminal:
        piped = ["sh", "-c", f"timeout 2 bayou sql '{ENDLESS}' | cat; echo over"]
        with Terminal(piped, tmp_path, {}) as quiet:
            terminal.read_until(BAR)
            terminal.type(CTRL_C)
            assert terminal.wait() == 130
            assert "\x1b" not in quiet.read_until("over")


def test_python_shows_progress_on_a_terminal(tmp_path: Path) -> None:
    code = f"import bayou; bayou.connect().sql('{ENDLESS}').show()"
    with Terminal([sys.executable, "-c", code], tmp_path, {}) as terminal:
        terminal.read_until(BAR)
        terminal.type(CTRL_C)
        assert "\r\x1b[KTraceback" in terminal.read_until("KeyboardInterrupt")
