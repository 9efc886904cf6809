"""Installs bayou into a new environment beside its usual neighbours, and checks that it works.

./dev run python tools/check_wheel.py WHEEL_OR_URL [PYTHON]
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NEIGHBOURS = ["duckdb", "pyarrow", "polars", "pandas", "pyspark"]
# What Debian 12's libstdc++ and the toolchain's glibc offer.
NEWEST_SYMBOLS = {"GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "GLIBC": (2, 28)}
SYSTEM_LIBRARY = re.compile(r"ld-linux|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+)\.so")

WORK_TOGETHER = """
import bayou, duckdb, polars
session = bayou.connect("warehouse")
session.createDataFrame(polars.DataFrame({"n": [1, 2]})).createOrReplaceTempView("numbers")
session.sql("CREATE OR REPLACE TABLE t AS SELECT * FROM numbers")
rows = session.table("t")
assert duckdb.sql("SELECT sum(n) FROM rows").fetchall() == [(3,)]
assert rows.toPandas()["n"].sum() == rows.toPolars()["n"].sum() == 3
"""


def run(folder: Path, *command: str | Path) -> str:
    """Runs a command that cannot see the checkout or its build."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=folder, env=variables, text=True)


def check_binary(binary: Path) -> None:
    headers = run(binary.parent, "objdump", "--private-headers", binary)
    for family, version in re.findall(r"\b(GLIBCXX|CXXABI|GLIBC)_([\d.]+)", headers):
        too_new = tuple(map(int, version.split("."))) > NEWEST_SYMBOLS[family]
        assert not too_new, f"{binary.name} needs {family}_{version}"
    for name in re.findall(r"NEEDED\s+(\S+)", headers):
        assert name.startswith("libbayou") or SYSTEM_LIBRARY.match(name), f"{binary} needs {name}"
    for folders in re.findall(r"(?:RPATH|RUNPATH)\s+(\S+)", headers):
        assert all(f.startswith("$ORIGIN") for f in folders.split(":")), f"{binary}: {folders}"


def check_contents(package: Path) -> None:
    libraries = list(package.glob("lib/*.so*"))
    assert all(library.name.startswith("libbayou") for library in libraries), libraries
    for binary in [package / "bin" / "bayou", *package.glob("_native.*.so"), *libraries]:
        check_binary(binary)

    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    shipped = {file.name for file in package.parent.glob("bayou-*.dist-info/licenses/**/*")}
    assert shipped >= {"LICENSE", *(file.name for file in (ROOT / "licenses").iterdir())}


def startup_seconds(folder: Path, cli: Path) -> float:
    start = time.perf_counter()
    assert run(folder, cli, "sql", "--format=csv", "SELECT 1 AS n") == "n\n1\n"
    return time.perf_counter() - start


def main(source: str, base_python: str = sys.executable) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python, cli = folder / "env/bin/python", folder / "env/bin/bayou"
        run(folder, base_python, "-m", "venv", "env")
        wanted = source if "://" in source else Path(source).resolve()
        run(folder, python, "-m", "pip", "install", "--quiet", "--no-compile", wanted, *NEIGHBOURS)

        (package,) = folder.glob("env/lib/*/site-packages/bayou")
        check_contents(package)
        modules = ["bayou.sql", *NEIGHBOURS]
        rotations = [modules[first:] + modules[:first] for first in range(len(modules))]
        for order in [*rotations, modules[::-1]]:
            run(folder, python, "-c", f"import {', '.join(order)}\n{WORK_TOGETHER}")
        run(folder, cli, "sql", "--file", ROOT / "examples" / "orders.sql")
        run(folder, python, "-m", "bayou", ROOT / "examples" / "upsert.py")

        best = min(startup_seconds(folder, cli) for _ in range(5))
        print(f"{run(folder, python, '-V').strip()}: works; the CLI starts in {best * 1000:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
