"""txnAppId and txnVersion, on single writes and on scripts."""

import subprocess
from pathlib import Path

import pytest
import reruns
from deltalake import DeltaTable

import bayou
from bayou.sql import SparkSession

APP_ID = "spark.databricks.delta.write.txnAppId"
VERSION = "spark.databricks.delta.write.txnVersion"

WRITES = [
    "INSERT INTO t VALUES (9)",
    "INSERT INTO t SELECT 9 WHERE false",
    "INSERT OVERWRITE t VALUES (9)",
    "INSERT INTO t REPLACE WHERE id > 1 VALUES (9)",
    "MERGE INTO t USING (SELECT 1 AS k) s ON id = k WHEN MATCHED THEN UPDATE SET id = 9",
    "MERGE INTO t USING (SELECT 7 AS k) s ON id = k WHEN MATCHED THEN DELETE",
    "UPDATE t SET id = id + 10",
    "UPDATE t SET id = 0 WHERE id = 77",
    "DELETE FROM t WHERE id < 2",
    "DELETE FROM t WHERE false",
    "TRUNCATE TABLE t",
    "REPLACE TABLE t AS SELECT 9 AS id",
    "CREATE OR REPLACE TABLE t AS SELECT 9 AS id WHERE false",
    "CREATE OR REPLACE TABLE t SHALLOW CLONE other",
    "RESTORE TABLE t TO VERSION AS OF 0",
]

SCRIPT = """
CREATE SCHEMA work; USE work;
CREATE TABLE log (step INT);
CREATE OR REPLACE TABLE t (id INT, n INT);
CREATE TEMPORARY VIEW three AS SELECT CAST(id AS INT) AS id, 0 AS n FROM range(3);
INSERT INTO t SELECT * FROM three;
INSERT INTO log VALUES (1);
UPDATE t SET n = n + 1;
ALTER TABLE t ADD COLUMN note STRING;
INSERT INTO log SELECT sum(n) FROM t;
UPDATE t SET n = n * 10, note = 'x';
CREATE TABLE outside LOCATION '{outside}' AS SELECT * FROM t;
INSERT INTO outside SELECT * FROM t;
OPTIMIZE log
"""


def rows(spark: SparkSession, table: str) -> list[tuple[object, ...]]:
    return sorted(map(tuple, spark.table(table).collect()))


def error_of(spark: SparkSession, script: str, **identity: object) -> str:
    with pytest.raises(bayou.Error) as failure:
        spark.sqlScript(script, **identity)
    return failure.value.error_class


def under_id(version: int) -> str:
    return f"SET {APP_ID} = job; SET {VERSION} = {version};"


def delta_table(tmp_path: Path, name: str) -> DeltaTable:
    return DeltaTable(tmp_path / "warehouse/main/default" / name)


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("as_script", [False, True], ids=["settings", "script"])
def test_each_write_records_its_version_and_is_skipped_after_that(
    spark, tmp_path, write, as_script
):
    spark.sqlScript("CREATE TABLE t AS SELECT 1 AS id; CREATE TABLE other AS SELECT 9 AS id")
    spark.sql("INSERT INTO t VALUES (2)")

    def run(version: int) -> list[str]:
        with spark.newSession() as session:
            if as_script:
                return session.sqlScript(write, txnAppId="job", txnVersion=version)[-1].columns
            return session.sqlScript(under_id(version) + write)[-1].columns

    assert "skipped" not in run(5)
    assert delta_table(tmp_path, "t").transaction_version("job") == 5
    spark.sql("INSERT INTO t VALUES (1)")
    before = delta_table(tmp_path, "t").version()
    assert "skipped" in run(5) and "skipped" in run(4)
    assert delta_table(tmp_path, "t").version() == before
    assert "skipped" not in run(6)


def test_create_table_as_select_is_skipped_and_does_not_find_its_own_table(spark):
    script = under_id(0) + "CREATE TABLE t AS SELECT 1 AS id"
    spark.sqlScript(script)
    assert spark.sqlScript(script)[-1].columns == ["skipped"]


@pytest.mark.parametrize("create", ["(id INT)", "AS SELECT 0 AS id WHERE false"])
def test_replace_and_insert_under_one_version_each_run_once(spark, create):
    replace = f"CREATE OR REPLACE TABLE t {create};"
    for version in [1, 2]:
        both = f"{replace} INSERT INTO t VALUES ({version});"
        spark.newSession().sqlScript(under_id(version) + replace)
        for script in [both, both + both]:
            spark.newSession().sqlScript(under_id(version) + script)
            assert rows(spark, "t") == [(version,)]
    spark.sqlScript(under_id(1) + replace + "INSERT INTO t VALUES (1)")
    assert rows(spark, "t") == [(2,)]


@pytest.mark.parametrize(
    "second", ["INSERT INTO t VALUES (2)", "CREATE OR REPLACE TABLE t (id INT)", "TRUNCATE TABLE t"]
)
def test_a_second_statement_under_the_settings_is_refused_in_every_run(spark, second):
    spark.sql("CREATE TABLE t (id INT)")
    for _ in range(2):
        script = under_id(1) + "INSERT INTO t VALUES (1);" + second
        assert error_of(spark.newSession(), script) == "TRANSACTION_VERSION_REUSED"
        assert rows(spark, "t") == [(1,)]


@pytest.mark.parametrize("deletion", ["TRUNCATE TABLE t", "DELETE FROM default.t WHERE id > 0"])
def test_a_script_that_would_stop_after_its_deletion_is_refused_before_it(
    spark, tmp_path, deletion
):
    spark.sqlScript("CREATE TABLE t AS SELECT 1 AS id; CREATE TABLE other (id INT)")

    def run(script: str) -> str:
        job = reruns.cli_job(tmp_path / "warehouse", f"{under_id(1)} {deletion}; {script}")
        return subprocess.run(job, capture_output=True, text=True).stderr

    assert "TRANSACTION_VERSION_REUSED" in run("SET threads = 1; INSERT INTO t VALUES (2)")
    assert rows(spark, "t") == [(1,)]

    others = """INSERT INTO other VALUES (3);
                INSERT INTO t WITH (txnAppId = 'own', txnVersion = 1) VALUES (4);"""
    assert run(f"{deletion}; {others} {under_id(2)} INSERT INTO t VALUES (2)") == ""
    assert (rows(spark, "t"), rows(spark, "other")) == ([(2,), (4,)], [(3,)])


def test_a_job_that_sets_its_version_may_run_again_in_one_session(spark):
    for _ in range(2):
        spark.sqlScript(under_id(1))
        spark.createDataFrame([(1,)], "id INT").write.mode("append").saveAsTable("t")
    assert rows(spark, "t") == [(1,)]


def test_auto_reset_leaves_the_version_to_the_insert_after_a_create(spark):
    spark.sql(f"SET {VERSION}.autoReset.enabled = true")
    spark.sqlScript(under_id(1) + "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
    assert error_of(spark, "INSERT INTO t VALUES (2)") == "DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS"


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ("txnAppId = 'a'", "DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS"),
        ("txnVersion = 1", "DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS"),
        ("txnAppId = '', txnVersion = 1", "DELTA_ILLEGAL_OPTION"),
        ("txnAppId = 'a', txnVersion = '-1'", "DELTA_ILLEGAL_OPTION"),
        ("txnAppId = 'a', txnVersion = 'one'", "INVALID_CONF_VALUE"),
    ],
)
def test_a_bad_id_is_refused(spark, options, error):
    spark.sql("CREATE TABLE t (id INT)")
    assert error_of(spark, f"INSERT INTO t WITH ({options}) VALUES (1)") == error


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("DROP TABLE t", "UNSUPPORTED_UNDER_TRANSACTION_ID"),
        ("DROP SCHEMA IF EXISTS s CASCADE", "UNSUPPORTED_UNDER_TRANSACTION_ID"),
        ("ALTER TABLE t RENAME TO u", "UNSUPPORTED_UNDER_TRANSACTION_ID"),
        ("INSERT INTO", "PARSE_SYNTAX_ERROR"),
    ],
)
def test_a_script_is_checked_before_any_of_it_runs(spark, statement, error):
    spark.sql("CREATE TABLE t (id INT)")
    script = f"INSERT INTO t VALUES (1); {statement}"
    assert error_of(spark, script, txnAppId="job", txnVersion=1) == error
    assert rows(spark, "t") == []


def test_drop_is_refused_under_the_settings(spark):
    spark.sql("CREATE TABLE t (id INT)")
    assert error_of(spark, under_id(1) + "DROP TABLE t") == "UNSUPPORTED_UNDER_TRANSACTION_ID"


def test_a_script_resumes_after_a_failure_unless_it_was_edited(spark, tmp_path):
    spark.sql("CREATE TABLE t (id INT)")
    script = """SELECT assert_true(count(*) = 0) FROM t;
                INSERT INTO t VALUES (:n); INSERT INTO late VALUES (1); UPDATE t SET id = id + 1"""
    identity = {"txnAppId": "job", "txnVersion": 1, "args": {"n": 1}}
    assert error_of(spark, script, **identity) == "TABLE_OR_VIEW_NOT_FOUND"
    assert delta_table(tmp_path, "t").transaction_version("job") is None

    spark.sql("CREATE TABLE late (id INT)")
    assert error_of(spark, script.replace("+ 1", "+ 2"), **identity) == "SCRIPT_CHANGED"
    assert error_of(spark, script, **identity | {"args": {"n": 2}}) == "SCRIPT_CHANGED"
    results = spark.sqlScript(f"-- Again.\n{script};", **identity)
    assert ["skipped" in result.columns for result in results] == [True, True, False, False]
    assert (rows(spark, "t"), rows(spark, "late")) == ([(2,)], [(1,)])
    assert [delta_table(tmp_path, t).transaction_version("job") for t in ["t", "late"]] == [1, 1]

    for finished in [script, script.replace("+ 1", "+ 2")]:
        assert [result.columns for result in spark.sqlScript(finished, **identity)] == [["skipped"]]
    longer = script + "; CREATE TABLE more (id INT)"
    assert error_of(spark, longer, **identity) == "SCRIPT_CHANGED"


def test_ids_outlast_checkpoints_log_clean_up_optimize_and_vacuum(spark, tmp_path):
    spark.sql("CREATE TABLE t (id INT)")
    half = "INSERT INTO t VALUES (2); INSERT INTO late VALUES (0); INSERT INTO t VALUES (3)"
    write = "INSERT INTO t WITH (txnAppId = 'one', txnVersion = 3) VALUES (1)"
    spark.sql(write)
    error_of(spark, half, txnAppId="two", txnVersion=3)
    reruns.age_and_maintain(spark, "t", tmp_path / "warehouse/main/default/t")

    with spark.newSession() as session:
        session.sqlScript(f"CREATE TABLE late (id INT); {write}")
        session.sqlScript(half, txnAppId="two", txnVersion=3)
    assert rows(spark, "t") == [(1,), (2,), (3,)]


def script_job(tmp_path: Path) -> reruns.Job:
    script = SCRIPT.format(outside=tmp_path / "outside")
    return reruns.cli_job(tmp_path / "warehouse", "--txn-app-id=job", "--txn-version=1", script)


def check_script_ran_once(spark: SparkSession, job: reruns.Job) -> None:
    assert rows(spark, "work.log") == [(1,), (3,)]
    assert rows(spark, "work.t") == [(id, 10, "x") for id in range(3)]
    assert rows(spark, "work.outside") == [(id // 2, 10, "x") for id in range(6)]
    assert reruns.run([*job, "--format=json"]) == '{"skipped":true}\n'


@pytest.mark.parametrize("seed", range(3))
def test_a_script_that_is_killed_and_rerun_happens_once(spark, tmp_path, seed):
    assert reruns.kill_and_rerun(script_job(tmp_path), tmp_path, seed, kills=12) > 0
    check_script_ran_once(spark, script_job(tmp_path))


@pytest.mark.parametrize("copies", [2, 3])
def test_a_script_that_races_itself_happens_once(spark, tmp_path, copies):
    reruns.race(script_job(tmp_path), copies)
    check_script_ran_once(spark, script_job(tmp_path))


def test_replace_and_insert_under_the_settings_survive_kills_and_races(spark, tmp_path):
    for version in range(4):
        script = f"CREATE OR REPLACE TABLE t (id INT); INSERT INTO t VALUES ({version})"
        job = reruns.cli_job(tmp_path / "warehouse", under_id(version) + script)
        reruns.race(job) if version % 2 else reruns.kill_and_rerun(job, tmp_path, version, files=3)
        assert rows(spark, "t") == [(version,)]


@pytest.mark.parametrize("flag", ["--txn-app-id=job", "--txn-version=1", "--txn-version=x"])
def test_the_flags_go_together(tmp_path, flag):
    done = subprocess.run(reruns.cli_job(tmp_path, flag, "SELECT 1"), capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"")
