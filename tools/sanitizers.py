"""Runs the tests on a build with sanitizers. DuckDB and Python stay as their makers built them."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import toolchain

ROOT = Path(__file__).resolve().parent.parent
SUPPRESSED = ROOT / "tools" / "tsan.supp"


@dataclass(frozen=True)
class Kind:
    runtime: str
    # pytest's arguments, unless the user gives others.
    python_tests: list[str]


def _concurrent_files() -> list[str]:
    """pytest must not even import the others: delta-rs and Polars crash under TSan as they load."""
    files = sorted(ROOT.glob("tests/python/test_*.py"))
    return [str(file) for file in files if "mark.concurrent" in file.read_text()]


KINDS = {
    "address": Kind("libasan.so", ["-m", "not unsanitized"]),
    "thread": Kind("libtsan.so", ["-m", "concurrent and not unsanitized", *_concurrent_files()]),
}


def _options(reports: Path, finds_leaks: bool) -> dict[str, str]:
    # A test may expect a process to fail, so reports go to files, where none is missed.
    common = f"log_path={reports / 'report'}:allocator_may_return_null=1"
    return {
        "ASAN_OPTIONS": f"{common}:detect_leaks={finds_leaks:d}",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        # At a fork, DuckDB's allocator holds more locks than the deadlock detector can follow.
        "TSAN_OPTIONS": f"{common}:die_after_fork=0:detect_deadlocks=0:suppressions={SUPPRESSED}",
    }


def _python_variables(kind: Kind, build: Path) -> dict[str, str]:
    # The runtime must be loaded first, and must find C++'s to follow exceptions.
    libraries = [toolchain.build_prefix() / "lib" / name for name in (kind.runtime, "libstdc++.so")]
    return {
        "BAYOU_SANITIZED": "1",
        "LD_PRELOAD": " ".join(map(str, libraries)),
        "PATH": f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": f"{build / 'python'}{os.pathsep}{ROOT / 'tools'}",
    }


def run_tests(name: str, build: Path, pytest_arguments: list[str]) -> int:
    """Returns 0 if the tests pass and nothing is reported. Arguments leave the C++ tests out."""
    kind = KINDS[name]
    with tempfile.TemporaryDirectory() as folder:
        reports = Path(folder)
        status = 0
        if not pytest_arguments:
            ctest = ["ctest", "--test-dir", str(build), "--output-on-failure"]
            status = subprocess.call(ctest, env=os.environ | _options(reports, finds_leaks=True))

        # Python does not free all that it holds when it exits.
        variables = _options(reports, finds_leaks=False) | _python_variables(kind, build)
        pytest = [sys.executable, "-m", "pytest", *(pytest_arguments or kind.python_tests)]
        status = subprocess.call(pytest, cwd=ROOT, env=os.environ | variables) or status

        for report in sorted(reports.iterdir()):
            print(report.read_text(errors="replace"))
            status = 1
    return status
