"""Runs scripts of tests/pyspark on real Delta Spark, and saves what each prints beside it.

./dev run python tests/python/record_pyspark.py [SCRIPT...]
"""

import contextlib
import io
import os
import runpy
import sys
import tempfile
from pathlib import Path

import spark

SCRIPTS = Path(__file__).resolve().parent.parent / "pyspark"


def main() -> None:
    python = spark.python()
    if Path(sys.prefix) != python.parent.parent:
        os.execve(python, [python, *sys.argv], {**os.environ, "TZ": "UTC"})

    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir = folder
        spark.start(Path(folder, "warehouse"))
        for script in list(map(Path, sys.argv[1:])) or sorted(SCRIPTS.glob("*.py")):
            print(script.name, flush=True)
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                runpy.run_path(str(script), run_name="__main__")
            script.with_suffix(".out").write_text(printed.getvalue(), encoding="utf-8")


if __name__ == "__main__":
    main()
