"""The driver of a real Spark cluster, in a process of its own, and the cases that it runs.

It reads a line of JSON for each case, with its name and arguments, and answers with a line that is
null or else the failure.
"""

from __future__ import annotations

import json
import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import pytest
import spark
from fake_cluster import STRATEGIES, UTC
from table_files import rows
from test_cluster import UPSERT, answer, fill
from test_scripts import check_script

import bayou
from bayou import _cluster_tasks
from bayou._cluster import SparkRunner
from bayou.sql import SparkSession

SMALL_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SETTINGS = {
    "spark.driver.memory": "1g",
    "spark.driver.extraJavaOptions": SMALL_JVM,
    "spark.executor.extraJavaOptions": SMALL_JVM,
    "spark.sql.codegen.wholeStage": "false",
}
FEATURES = ["enableChangeDataFeed", "enableDeletionVectors", "enableRowTracking"]
MERGES = [
    UPSERT,
    "MERGE INTO t USING (SELECT DISTINCT id + 1 AS id, v FROM s) s ON t.id = s.id "
    "WHEN MATCHED AND s.v % 2 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET v = t.v + s.v "
    "WHEN NOT MATCHED AND s.id < 700 THEN INSERT * "
    "WHEN NOT MATCHED BY SOURCE AND t.id < 50 THEN UPDATE SET v = -1",
    "APPLY CHANGES INTO t FROM s KEYS (id) SEQUENCE BY v",
]
OTHER_WRITES = [
    "UPDATE t SET v = v * 2 WHERE id % 5 = 0",
    "DELETE FROM t WHERE id % 7 = 0",
    "INSERT INTO t SELECT id + 1000, v FROM s",
    "OPTIMIZE t",
]


def connect(cluster: Any, folder: str, strategy: str, **more: Any) -> SparkSession:
    return bayou.connect(folder, spark=cluster, settings=UTC | STRATEGIES[strategy], **more)


def run_with_hook(hook: Callable[[], None], *arguments: Any) -> Iterator[Any]:
    messages = list(_cluster_tasks.run_task(*arguments))
    hook()
    yield from messages


@contextmanager
def after_each_task(hook: Callable[[], None]) -> Iterator[None]:
    """`hook` runs on the executor, when a task has written its files and has yet to say so."""
    with mock.patch.object(_cluster_tasks, "run_task", partial(run_with_hook, hook)):
        yield


def compare_with_local(session: SparkSession, folder: str, statements: list[str]) -> None:
    properties = ", ".join(f"'delta.{feature}' = 'true'" for feature in FEATURES)
    local = bayou.connect(f"{folder}/local", settings=UTC)
    feed = "SELECT id, v, _change_type, _commit_version FROM table_changes('t', 0)"
    queries = ["SELECT * FROM t", feed]
    answers = []
    with mock.patch.object(SparkRunner, "run", autospec=True, side_effect=SparkRunner.run) as run:
        for each in (session, local):
            fill(each, properties=f"TBLPROPERTIES ({properties})")
            answers.append([answer(each, text) for text in [*statements, *queries]])
    assert answers[0] == answers[1]
    assert run.call_count == len(statements)


def writes(cluster: Any, folder: str, strategy: str) -> None:
    statements = MERGES + OTHER_WRITES if strategy == "broadcast" else MERGES
    compare_with_local(connect(cluster, folder, strategy), folder, statements)


def script(cluster: Any, folder: str, strategy: str, path: str) -> None:
    session = connect(cluster, f"{folder}/warehouse", strategy)
    check_script(session, Path(path), Path(folder))


def writes_on_s3(cluster: Any, folder: str, url: str, options: dict[str, str]) -> None:
    session = connect(cluster, url, "shuffle", storage_options=options)
    compare_with_local(session, folder, [*MERGES[:2], OTHER_WRITES[0]])


def frame_as_source(cluster: Any, folder: str) -> None:
    session = connect(cluster, folder, "broadcast")
    fill(session)
    frame = cluster.range(500, 700, numPartitions=2).selectExpr(
        "id", "cast(rand() * 1e15 AS BIGINT) AS v", "array(timestamp_seconds(id)) AS `some times`"
    )
    source = session.createDataFrame(frame)
    session.sql(UPSERT.replace("USING s", "USING {source} s"), source=source)
    merged = rows(session, "SELECT id, v FROM t WHERE id >= 500 ORDER BY id")
    assert merged == [tuple(row) for row in source.select("id", "v").orderBy("id").collect()]
    assert len(merged) == 200
    times = "SELECT sum(unix_seconds(`some times`[0]) - id), count(*) FROM {frame}"
    assert tuple(session.sql(times, frame=frame).first()) == (0, 200)

    del source
    assert not list(Path(folder, ".staging").iterdir())


def failures(cluster: Any, folder: str) -> None:
    session = connect(cluster, folder, "broadcast")
    fill(session)
    session.sql("ALTER TABLE t ADD CONSTRAINT c CHECK (v < 500)")
    with pytest.raises(bayou.errors.SparkRuntimeException, match="DELTA_VIOLATE_CONSTRAINT"):
        session.sql("UPDATE t SET v = id")
    with (
        mock.patch("bayou._native.version", return_value="9.9"),
        pytest.raises(bayou.Error, match=r"^\[CLUSTER_VERSION_MISMATCH\] The driver has bayou 9.9"),
    ):
        session.sql("UPDATE t SET v = 1")
    assert rows(session, "SELECT sum(v) FROM t") == [(0,)]


def hang(mark: Path) -> None:
    mark.touch()
    time.sleep(600)


def cancellation(cluster: Any, folder: str) -> None:
    def interrupt() -> None:
        while not mark.exists():
            time.sleep(0.05)
        session.interruptAll()

    session = connect(cluster, folder, "broadcast")
    fill(session)
    mark = Path(folder, "started")
    threading.Thread(target=interrupt, daemon=True).start()
    with after_each_task(partial(hang, mark)), pytest.raises(bayou.Error, match="CANCELED"):
        session.sql("UPDATE t SET v = 1")
    # This needs the slots that the hanging tasks had.
    session.sql("UPDATE t SET v = v + 2")
    assert rows(session, "SELECT sum(v) FROM t") == [(1200,)]


def kill_own_executor_once(folder: Path) -> None:
    """In the third stage, so that the shuffled rows of the first two are lost with it."""
    from pyspark import TaskContext

    (folder / f"stage-{TaskContext.get().stageId()}").touch()
    if len(list(folder.glob("stage-*"))) < 3:
        return
    try:
        (folder / "killed").touch(exist_ok=False)
    except FileExistsError:
        return
    # A worker is a child of Python's daemon, which is one of the executor.
    executor = int(Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1])
    assert b"CoarseGrainedExecutorBackend" in Path(f"/proc/{executor}/cmdline").read_bytes()
    os.kill(executor, signal.SIGKILL)
    os._exit(1)


def lost_executor(cluster: Any, folder: str) -> None:
    def executors() -> set[str]:
        tracker = cluster.sparkContext._jsc.statusTracker()
        return {executor.port() for executor in tracker.getExecutorInfos()}

    before = executors()
    with after_each_task(partial(kill_own_executor_once, Path(folder))):
        compare_with_local(connect(cluster, folder, "shuffle"), folder, MERGES[1:2])
    assert before - executors()


def kill(process: int) -> None:
    os.kill(process, signal.SIGKILL)


def lost_driver(cluster: Any, folder: str) -> None:
    with after_each_task(partial(kill, os.getpid())):
        connect(cluster, folder, "broadcast").sql(UPSERT)


def serve(folder: str) -> None:
    # The JVM inherits the standard streams, so the answers get a descriptor of their own.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logging.disable(logging.ERROR)
    cluster = spark.start_cluster(f"{folder}/spark-warehouse", SETTINGS)
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        failure = None
        try:
            globals()[name](cluster, *arguments)
        except (Exception, pytest.fail.Exception):
            failure = traceback.format_exc()
        print(json.dumps(failure), file=answers, flush=True)
    cluster.stop()


if __name__ == "__main__":
    serve(sys.argv[1])
