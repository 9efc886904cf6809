"""Writes that are split into tasks do what local ones do. test_cluster_spark.py has real Spark."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest
from answers import spell_rows
from differential import Match
from fake_cluster import STRATEGIES, UTC, FakeCluster, connect
from spark_process import Outcome
from table_files import files_in, rows
from test_scripts import TESTS, check_script

import bayou
from bayou import _native
from bayou._cluster import task_memory
from bayou.sql import SparkSession

DML_SCRIPTS = sorted(
    script
    for pattern in ["merge-*", "write-*", "insert-*", "apply-changes-*", "optimize", "clone"]
    for script in TESTS.glob(f"scripts/{pattern}.slt")
)
UPSERT = (
    "MERGE INTO t USING s ON t.id = s.id "
    "WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, s.v)"
)
each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@pytest.fixture
def strategy() -> str:
    return "broadcast"


@pytest.fixture
def cluster(tmp_path: Path) -> FakeCluster:
    return FakeCluster(tmp_path / "warehouse", repeats=False)


@pytest.fixture
def session(tmp_path: Path, cluster: FakeCluster, strategy: str) -> Iterator[SparkSession]:
    with connect(tmp_path / "warehouse", cluster, strategy) as session:
        yield session


def fill(session: SparkSession, more_columns: str = "", properties: str = "") -> None:
    """`t` has the ids 0 to 599 in six files. `s` has every third id up to 897, in three."""
    session.sql(f"CREATE TABLE t (id BIGINT, v BIGINT{more_columns}) {properties}")
    session.sql("CREATE TABLE s (id BIGINT, v BIGINT)")
    for first in range(0, 600, 100):
        session.sql(f"INSERT INTO t (id, v) SELECT id, 0 FROM range({first}, {first + 100})")
    for first in range(0, 900, 300):
        session.sql(f"INSERT INTO s SELECT id, id + 1 FROM range({first}, {first + 300}, 3)")


def answer(session: SparkSession, statement: str) -> list[str]:
    """That of OPTIMIZE differs with the table's folder."""
    result = session.sql(statement).toArrow()
    return [] if statement.startswith("OPTIMIZE") else sorted(spell_rows(result))


def expects_no_gaps(script: Path, strategy: str) -> bool:
    """Several tasks that insert leave gaps among identity values."""
    return (script.stem, strategy) == ("insert-if-not-exists", "shuffle")


@each_strategy
@pytest.mark.parametrize("script", DML_SCRIPTS, ids=lambda script: script.stem)
def test_script(script: Path, strategy: str, tmp_path: Path) -> None:
    warehouse = tmp_path / "warehouse"
    slots = 1 if expects_no_gaps(script, strategy) else 3
    with connect(warehouse, FakeCluster(warehouse, False, slots), strategy) as session:
        check_script(session, script, tmp_path)


@each_strategy
@pytest.mark.parametrize("first_seed", [0, 100])
def test_random_statements_with_repeated_tasks(
    first_seed: int, strategy: str, tmp_path: Path
) -> None:
    cluster = FakeCluster(tmp_path)
    session = connect(tmp_path, cluster, strategy)

    def on_cluster(statement: str) -> Outcome:
        try:
            return Outcome(session.sql(statement).toArrow())
        except bayou.Error as error:
            assert not error.error_class.startswith(("INTERNAL", "CLUSTER")), statement
            return Outcome(error=str(error))

    for seed in range(first_seed, first_seed + 6):
        Match(seed, tmp_path / str(seed), on_cluster).play(20)
    assert len(cluster.jobs) >= 10


@pytest.mark.parametrize(
    ("statement", "strategy", "stages"),
    [
        (UPSERT, "broadcast", [3, 1]),
        (UPSERT, "shuffle", [6, 3, 3]),
        ("MERGE INTO t USING s ON t.id = s.id WHEN MATCHED THEN DELETE", "broadcast", [3]),
        ("MERGE INTO t USING s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *", "shuffle", [6, 3]),
        ("MERGE INTO t USING s ON t.id > s.id + 590 WHEN MATCHED THEN DELETE", "shuffle", [3]),
        ("UPDATE t SET v = id WHERE id >= 400", "broadcast", [2]),
        ("DELETE FROM t WHERE id % 9 IN (1, 2, 3, 4, 5, 6, 7)", "broadcast", [3]),
        ("DELETE FROM t WHERE id IN (SELECT id FROM s)", "broadcast", [3]),
        ("INSERT INTO t SELECT * FROM s", "broadcast", [3]),
        ("INSERT INTO t SELECT id + 1000, hour(timestamp_seconds(v)) FROM s", "broadcast", [3]),
        ("INSERT INTO t IF NOT EXISTS (id) SELECT * FROM s", "broadcast", [3, 1]),
        ("APPLY CHANGES INTO t FROM s KEYS (id) SEQUENCE BY v", "broadcast", [3, 1]),
        ("OPTIMIZE t", "broadcast", [1]),
        # Parts of these would not add up to the whole.
        ("INSERT INTO t SELECT max(id), count(*) FROM s", "broadcast", None),
        ("INSERT INTO t SELECT * FROM s LIMIT 5", "broadcast", None),
        ("INSERT INTO t SELECT id, row_number() OVER (ORDER BY id) FROM s", "broadcast", None),
        ("UPDATE t SET v = least(monotonically_increasing_id(), 0)", "broadcast", None),
        ("DELETE FROM t WHERE id IN (SELECT id FROM s LIMIT 3)", "broadcast", None),
    ],
)
def test_where_a_statement_runs(
    statement: str,
    stages: list[int] | None,
    session: SparkSession,
    cluster: FakeCluster,
    tmp_path: Path,
) -> None:
    local = bayou.connect(tmp_path / "local", settings=UTC)
    answers = []
    for each in (session, local):
        fill(each)
        answers.append([answer(each, statement), answer(each, "SELECT * FROM t")])
    assert answers[0] == answers[1]
    assert [[len(tasks) for tasks in job] for _, job in cluster.jobs] == [stages] * bool(stages)


def test_tasks_compute_a_source_once(
    session: SparkSession, cluster: FakeCluster, tmp_path: Path
) -> None:
    fill(session, ", u STRING")
    source = "(SELECT id, uuid() AS u FROM s WHERE id > 0) s"
    merged = session.sql(
        f"MERGE INTO t USING {source} ON t.id = s.id AND s.u < '8' "
        "WHEN MATCHED THEN UPDATE SET u = s.u WHEN NOT MATCHED THEN INSERT (id, u) VALUES (id, u)"
    )
    assert merged.first().num_affected_rows == 299
    assert rows(session, "SELECT count(u), count(DISTINCT id, u) FROM t") == [(299, 299)]
    assert [[len(tasks) for tasks in job] for _, job in cluster.jobs] == [[3], [3, 1]]
    assert not list(tmp_path.rglob("bayou-staged-*"))


def test_small_statements_and_rehearsals_stay_on_the_driver(
    session: SparkSession, cluster: FakeCluster
) -> None:
    fill(session)
    session.sql(f"EXPLAIN {UPSERT}")
    assert session.sql(UPSERT, dry_run=True).first().num_inserted_rows == 100
    session.sql("RESET cluster_min_bytes")
    assert rows(session, UPSERT) == [(300, 200, 0, 100)]
    assert not cluster.jobs


@each_strategy
@pytest.mark.parametrize(
    ("spoiler", "error"),
    [
        ("ALTER TABLE t ADD CONSTRAINT c CHECK (v <> 592)", "DELTA_VIOLATE_CONSTRAINT.*v = 592"),
        ("ALTER TABLE t ADD CONSTRAINT c CHECK (v <> 892)", "DELTA_VIOLATE_CONSTRAINT.*v = 892"),
        ("INSERT INTO s VALUES (591, 0)", "DELTA_MULTIPLE_SOURCE_ROW.*id = 591"),
    ],
)
def test_a_failure_keeps_its_class_and_leaves_no_file(
    spoiler: str, error: str, session: SparkSession, cluster: FakeCluster, tmp_path: Path
) -> None:
    fill(session)
    session.sql(spoiler)
    before = files_in(tmp_path)
    with pytest.raises(bayou.Error, match=error):
        session.sql(UPSERT.replace("USING s", "USING (SELECT DISTINCT * FROM s) s"))
    assert cluster.jobs
    assert files_in(tmp_path) == before


@each_strategy
def test_identities_and_row_ids_stay_unique(session: SparkSession, cluster: FakeCluster) -> None:
    identity = ", n BIGINT GENERATED ALWAYS AS IDENTITY (START WITH -1 INCREMENT BY -5)"
    fill(session, identity, "TBLPROPERTIES ('delta.enableRowTracking' = 'true')")
    old_rows = "SELECT id, n, _metadata.row_id FROM t WHERE id < 600 ORDER BY id"
    before = rows(session, old_rows)
    session.sql(UPSERT)
    session.sql("INSERT INTO t (id, v) SELECT id + 1000, v FROM s WHERE id % 7 > 0 OR id < 300")
    session.sql("INSERT INTO t (id, v) SELECT id, 0 FROM range(2000, 2100)")

    assert len(cluster.jobs) == 2
    assert rows(session, old_rows) == before
    counts = "count(*), count(DISTINCT n), count(DISTINCT _metadata.row_id), count_if(n % 5 = -1)"
    assert rows(session, f"SELECT {counts} FROM t") == [(1072,) * 4]


@each_strategy
@pytest.mark.parametrize(("key", "jobs"), [(897, 2), (5000, 1)])
def test_an_append_conflicts_only_if_it_could_match(
    key: int, jobs: int, session: SparkSession, cluster: FakeCluster, spark: SparkSession
) -> None:
    def append_once() -> None:
        if len(cluster.jobs) == 1:
            spark.sql(f"INSERT INTO t VALUES ({key}, 0)")

    fill(session)
    cluster.after_job = append_once
    session.sql(UPSERT)
    assert len(cluster.jobs) == jobs
    assert rows(session, f"SELECT count(*) FROM t WHERE id = {key}") == [(1,)]


def test_a_replay_starts_no_job(session: SparkSession, cluster: FakeCluster) -> None:
    fill(session)
    for _ in range(2):
        session.sql("UPDATE t WITH (txnAppId = 'job', txnVersion = 1) SET v = v + 1")
    assert (len(cluster.jobs), rows(session, "SELECT sum(v) FROM t")) == (1, [(600,)])


def test_plans_hold_no_secrets(session: SparkSession, cluster: FakeCluster) -> None:
    fill(session)
    session._engine.add_storage_options({"aws_secret_access_key": "hunter2"})
    session.sql("SET fs.s3a.secret.key = hunter2")
    session.sql(UPSERT)
    [(plan, stages)] = cluster.jobs
    assert b"hunter2" not in plan + b"".join(task for tasks in stages for task in tasks)


def test_a_plan_of_another_version_is_refused(session: SparkSession, cluster: FakeCluster) -> None:
    fill(session)
    session.sql(UPSERT)
    version = bayou.__version__.encode()
    plan = cluster.jobs[0][0].replace(version, b"9" + version[1:], 1)
    with pytest.raises(bayou.Error, match=r"CLUSTER_VERSION_MISMATCH.*driver has bayou 9"):
        _native.ClusterTask(cluster.worker, plan)


@pytest.mark.parametrize(
    ("conf", "mebibytes"),
    [
        ({}, 384),
        ({"spark.executor.memory": "40g", "spark.executor.cores": "4"}, 1024),
        ({"spark.executor.memoryOverhead": "2048", "spark.executor.cores": "8"}, 256),
        ({"spark.executor.pyspark.memory": "8GB", "spark.executor.cores": "8"}, 1024),
        ({"spark.executor.cores": "16", "spark.task.cpus": "2"}, 128),
    ],
)
def test_a_task_takes_its_share_of_the_executor(conf: dict[str, str], mebibytes: int) -> None:
    assert task_memory(conf) == mebibytes << 20
