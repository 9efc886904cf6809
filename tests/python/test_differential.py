"""The short version of differential.py."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from differential import find_disagreement
from spark_process import SparkProcess

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def delta_spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkProcess]:
    with SparkProcess(tmp_path_factory.mktemp("spark")) as process:
        yield process


@pytest.mark.parametrize("seed", [0, 1])
def test_bayou_and_spark_agree_when_taking_turns(
    seed: int, tmp_path: Path, delta_spark: SparkProcess
) -> None:
    report = find_disagreement(seed, 10, tmp_path, delta_spark)
    assert report is None, report
