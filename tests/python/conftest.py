import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

import bayou
from bayou.sql import SparkSession

BUILD = Path(__file__).parents[2] / "build"


@pytest.fixture(scope="session", autouse=True)
def installed() -> Iterator[Path | None]:
    """An installation that has been moved, whose `bayou` is the one that every test runs.

    A sanitized build runs where it is, since it must share its runtime with Python.
    """
    if os.environ.get("BAYOU_SANITIZED"):
        yield None
        return
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        staged = Path(folder).resolve() / "staged"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", staged], check=True)
        prefix = staged.rename(staged.with_name("prefix"))
        patch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
        yield prefix


@pytest.fixture
def warehouse(tmp_path: Path) -> Path:
    return tmp_path / "warehouse"


@pytest.fixture
def folder(warehouse: Path) -> Path:
    """That of the table `t`."""
    return warehouse / "main" / "default" / "t"


@pytest.fixture
def spark(warehouse: Path) -> Iterator[SparkSession]:
    """A session in UTC, on an empty warehouse."""
    with bayou.connect(warehouse, settings={"spark.sql.session.timeZone": "UTC"}) as session:
        yield session
