"""Scripts written for PySpark print the same on bayou. record_pyspark.py saves Spark's output."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas  # noqa: F401  (Loaded once here, rather than by pyarrow in each child.)
import pytest

from bayou.__main__ import main

SCRIPTS = Path(__file__).parent.parent / "pyspark"


def run_as_main(script: Path, folder: Path) -> None:
    os.chdir(folder)
    os.environ["TZ"] = "UTC"
    time.tzset()
    tempfile.tempdir = str(folder)
    sys.argv = ["bayou", str(script)]
    main()


@pytest.mark.parametrize("script", sorted(SCRIPTS.glob("*.py")), ids=lambda script: script.stem)
def test_script_prints_what_spark_prints(
    script: Path, tmp_path: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    child = multiprocessing.get_context("fork").Process(target=run_as_main, args=[script, tmp_path])
    child.start()
    child.join()
    printed, errors = capfd.readouterr()
    assert child.exitcode == 0, errors
    assert printed == script.with_suffix(".out").read_text(encoding="utf-8")


def test_a_script_gets_its_arguments_and_no_module_without_a_counterpart(tmp_path: Path) -> None:
    script = tmp_path / "job.py"
    script.write_text("import sys, pyspark; pyspark.sql\nprint(sys.argv[1:]); import pyspark.ml")
    command = [sys.executable, "-m", "bayou", str(script), "--day", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "['--day', '1']\n")
    assert "no counterpart of pyspark.ml" in done.stderr
