"""Writes on a real cluster of two executors. The cases are in cluster_driver.py.

With BAYOU_SOAK=1, all DML scripts run on it, and not just one.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cloud_servers
import pytest
import spark as spark_tools
from table_files import files_in, rows
from test_cluster import DML_SCRIPTS, UPSERT, each_strategy, expects_no_gaps, fill

from bayou.sql import SparkSession

pytestmark = pytest.mark.unsanitized

HERE = Path(__file__).parent
CASE_SECONDS = 600
SCRIPTS = [it for it in DML_SCRIPTS if os.environ.get("BAYOU_SOAK") or it.stem == "merge-clauses"]


class Driver:
    def __init__(self, folder: Path) -> None:
        # The machine's own credentials and proxies stay out of reach.
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith("AWS_") and not name.upper().endswith("_PROXY")
        }
        variables["AWS_EC2_METADATA_DISABLED"] = "true"
        # The executors get this path too, and with it bayou and the cases' hooks.
        variables["PYTHONPATH"] = os.pathsep.join([*sys.path, str(HERE)])
        self._log = folder / "spark.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [spark_tools.python(), HERE / "cluster_driver.py", folder],
                cwd=folder,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )

    def start(self, case: str, *arguments: object) -> None:
        print(json.dumps([case, *arguments], default=str), file=self.process.stdin, flush=True)

    def run(self, case: str, *arguments: object) -> None:
        self.start(case, *arguments)
        answer = self.process.stdout.readline()
        assert answer, f"The driver has stopped:\n{self._log.read_text()[-3000:]}"
        if failure := json.loads(answer):
            pytest.fail(failure, pytrace=False)

    def stop(self) -> None:
        """Ends the JVMs too, which are in the driver's process group."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


@pytest.fixture(scope="module")
def driver(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Driver]:
    driver = Driver(tmp_path_factory.mktemp("cluster"))
    yield driver
    driver.stop()


@each_strategy
def test_writes_do_what_local_ones_do(driver: Driver, strategy: str, tmp_path: Path) -> None:
    driver.run("writes", tmp_path, strategy)


def test_writes_on_s3(driver: Driver, tmp_path: Path) -> None:
    with cloud_servers.minio() as server:
        driver.run("writes_on_s3", tmp_path, f"{server.url}/warehouse", server.options)


@each_strategy
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_script(driver: Driver, strategy: str, script: Path, tmp_path: Path) -> None:
    if expects_no_gaps(script, strategy):
        pytest.skip("its identity values are those of a single task")
    driver.run("script", tmp_path, strategy, script)


@pytest.mark.parametrize("case", ["frame_as_source", "failures", "cancellation", "lost_executor"])
def test_case(driver: Driver, case: str, tmp_path: Path) -> None:
    driver.run(case, tmp_path)


# The last test, since it ends the cluster.
def test_a_lost_driver_leaves_the_old_version(
    driver: Driver, spark: SparkSession, tmp_path: Path
) -> None:
    fill(spark)
    before = files_in(tmp_path)
    driver.start("lost_driver", tmp_path / "warehouse")
    assert driver.process.wait(CASE_SECONDS) == -signal.SIGKILL
    driver.stop()

    assert {path.suffix for path in files_in(tmp_path) - before} == {".parquet"}
    assert rows(spark, "SELECT count(*), sum(v) FROM t") == [(600, 0)]
    assert rows(spark, UPSERT) == [(300, 200, 0, 100)]
