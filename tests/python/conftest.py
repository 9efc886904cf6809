from collections.abc import Iterator
from pathlib import Path

import pytest

import bayou
from bayou.sql import SparkSession


@pytest.fixture
def spark(tmp_path: Path) -> Iterator[SparkSession]:
    """A session in UTC, on an empty warehouse."""
    settings = {"spark.sql.session.timeZone": "UTC"}
    with bayou.connect(tmp_path / "warehouse", settings=settings) as session:
        yield session
