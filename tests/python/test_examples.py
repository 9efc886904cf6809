"""The examples run as their comments say, also a second time."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import toolchain

ROOT = Path(__file__).parent.parent.parent
EXAMPLES = ROOT / "examples"


def run(folder: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def test_sql_example(tmp_path: Path) -> None:
    for _ in range(2):
        printed = run(tmp_path, "bayou", "sql", "--format=csv", "-f", EXAMPLES / "orders.sql")
        assert "1,shipped,19.99\n2,cancelled,250.00\n4,placed,42.50\n" in printed
        assert "0,CREATE TABLE\n1,WRITE\n2,DELETE\n3,UPDATE\n4,MERGE\n" in printed
    restored = run(tmp_path, "bayou", "sql", "--format=csv", "SELECT sum(order_id) n FROM orders")
    assert restored == "n\n6\n"


def test_python_example(tmp_path: Path) -> None:
    for _ in range(2):
        printed = run(tmp_path, sys.executable, EXAMPLES / "upsert.py").replace(" ", "")
        assert "+\n|1|Asha|free|\n|2|Ben|enterprise|\n|4|Dev|pro|\n+" in printed


@pytest.mark.unsanitized
def test_the_tests_run_an_installed_cli_that_needs_no_toolchain(installed: Path) -> None:
    assert shutil.which("bayou") == str(installed / "bin/bayou")
    libraries = run(installed, "ldd", "bin/bayou")
    assert "libbayou.so" in libraries and "not found" not in libraries
    assert str(toolchain.cache_root()) not in libraries and str(ROOT / "build") not in libraries


@pytest.mark.unsanitized
def test_cpp_example_builds_against_the_installed_tree(installed: Path, tmp_path: Path) -> None:
    prefix = f"-DCMAKE_PREFIX_PATH={installed}"
    run(tmp_path, "cmake", "-S", EXAMPLES / "cpp", "-B", "example", prefix)
    run(tmp_path, "cmake", "--build", "example")

    assert [run(tmp_path, "example/counters") for _ in range(2)] == ["runs: 1\n", "runs: 2\n"]
    total = run(tmp_path, "bayou", "sql", "--format=csv", "SELECT total FROM counters")
    assert total == "total\n2\n"
