"""The state beside a table: what other engines do to it, and what it holds of the users' values."""

import json
import shutil
import time

import deltalake
import pyarrow.parquet as pq
import pytest
from reruns import age_and_maintain, cli_job, run

import bayou

FIRST = "(1, 'a', 10), (2, 'b', 10)"
SECOND = "(1, NULL, 20), (3, 'c', 20)"
UNCHECKED = "spark.databricks.delta.retentionDurationCheck.enabled"


def apply(spark, events, table="t"):
    """Returns how many rows changed."""
    result = spark.sql(f"""APPLY CHANGES INTO {table} FROM (VALUES {events} AS e(id, v, seq))
        KEYS (id) APPLY AS DELETE WHEN v IS NULL SEQUENCE BY seq COLUMNS (id, v)""")
    return result.first().num_affected_rows


def assert_out_of_step(spark, table="t"):
    with pytest.raises(bayou.Error, match="RESET STATE 'apply-changes'") as refusal:
        apply(spark, FIRST, table)
    assert refusal.value.error_class == "STATE_OUT_OF_STEP"


def clean_log(folder):
    """Leaves a checkpoint by delta-rs and its commit."""
    deltalake.DeltaTable(folder).alter.set_table_properties({"delta.checkpointInterval": "50"})
    deltalake.DeltaTable(folder).create_checkpoint()
    for commit in sorted(folder.glob("_delta_log/*.json"))[:-1]:
        commit.unlink()


def stored_values(folder):
    layers = (pq.read_table(path).to_pylist() for path in folder.glob("_bayou/*/*.rows"))
    manifests = (path.read_text() for path in folder.glob("_bayou/*/*.json"))
    return str([*layers, *manifests])


def test_another_engines_restore_rolls_the_state_back(spark, folder):
    assert [apply(spark, FIRST), apply(spark, SECOND)] == [2, 2]
    deltalake.DeltaTable(folder).restore(0)
    spark.conf.set(UNCHECKED, False)
    spark.sql("VACUUM t RETAIN 0 HOURS")
    assert [apply(spark, FIRST), apply(spark, SECOND), apply(spark, SECOND)] == [0, 2, 0]


def test_a_restore_that_has_left_the_log_is_refused(spark, folder):
    apply(spark, FIRST)
    time.sleep(0.01)  # The two versions' files must differ in time.
    apply(spark, SECOND)
    deltalake.DeltaTable(folder).restore(0)
    clean_log(folder)
    assert_out_of_step(spark)


def test_another_engines_replace_empties_the_state(spark, folder):
    apply(spark, FIRST)
    deltalake.DeltaTable.create(folder, deltalake.DeltaTable(folder).schema(), mode="overwrite")
    assert apply(spark, FIRST) == 2


def test_deleting_the_newest_rows_is_no_cause_for_doubt(spark, folder):
    apply(spark, FIRST)
    apply(spark, "(3, 'c', 20)")
    apply(spark, "(3, NULL, 30)")
    clean_log(folder)
    assert apply(spark, FIRST) == 0


def test_a_finished_script_does_not_reset_the_state_again(spark, tmp_path):
    flags = ["--txn-app-id=reset", "--txn-version=1"]
    job = cli_job(tmp_path / "warehouse", *flags, "ALTER TABLE t RESET STATE")
    apply(spark, FIRST)
    run(job)
    assert apply(spark, FIRST) == 2
    run(job)
    assert apply(spark, FIRST) == 0


def test_a_table_whose_log_was_deleted_starts_anew(spark, folder):
    apply(spark, FIRST)
    shutil.rmtree(folder / "_delta_log")
    spark.sql("CREATE TABLE t (id INT, v STRING)")
    assert apply(spark, FIRST) == 2


def test_a_copy_of_the_table_without_its_state_is_refused(spark, folder):
    apply(spark, FIRST)
    shutil.copytree(folder, folder.with_name("copy"), ignore=shutil.ignore_patterns("_bayou"))
    assert_out_of_step(spark, "copy")
    with pytest.raises(bayou.Error, match="Nothing is left"):
        spark.sql("ALTER TABLE copy KEEP STATE")
    spark.sql("ALTER TABLE copy RESET STATE")
    assert apply(spark, FIRST, "copy") == 2


def test_our_checkpoints_do_not_expire_the_state(spark, folder):
    apply(spark, FIRST)
    spark.sql("ALTER TABLE t SET TBLPROPERTIES (delta.setTransactionRetentionDuration = '0 days')")
    age_and_maintain(spark, "t", folder)
    assert apply(spark, FIRST) == 0


@pytest.mark.parametrize("keeps_commits", [True, False])
def test_a_transaction_that_a_checkpoint_has_dropped(spark, tmp_path, folder, keeps_commits):
    apply(spark, FIRST)
    apply(spark, SECOND)
    spark.sql("ALTER TABLE t SET TBLPROPERTIES (delta.checkpointInterval = 1)")
    spark.sql("ALTER TABLE t SET TBLPROPERTIES (delta.checkpointInterval = 50)")
    (checkpoint,) = folder.glob("_delta_log/*.checkpoint.parquet")
    actions = pq.read_table(checkpoint)
    pq.write_table(actions.filter(actions["txn"].is_null()), checkpoint)
    (folder / "_delta_log/_last_checkpoint").unlink()
    for commit in [] if keeps_commits else sorted(folder.glob("_delta_log/*.json"))[:2]:
        commit.unlink()

    with bayou.connect(tmp_path / "warehouse", settings={UNCHECKED: "false"}) as fresh:
        fresh.sql("VACUUM t RETAIN 0 HOURS")
        if keeps_commits:
            assert [apply(fresh, FIRST), apply(fresh, SECOND)] == [0, 0]
        else:
            assert_out_of_step(fresh)


def test_another_engines_clone_is_refused_only_if_its_source_has_the_state(spark, folder):
    apply(spark, FIRST)
    spark.sql("CREATE TABLE plain AS SELECT * FROM t")
    for source in ("t", "plain"):
        spark.sql(f"CREATE TABLE clone_of_{source} SHALLOW CLONE {source}")
        clone = folder.with_name(f"clone_of_{source}")
        shutil.rmtree(clone / "_bayou", ignore_errors=True)
        (commit,) = clone.glob("_delta_log/*.json")
        lines = commit.read_text().replace('"bayou/', '"other/').splitlines()
        commit.write_text("\n".join(line for line in lines if "txn" not in json.loads(line)))

    assert apply(spark, FIRST, "clone_of_plain") == 2
    assert_out_of_step(spark, "clone_of_t")
    spark.sql("ALTER TABLE clone_of_t RESET STATE 'apply-changes'")
    assert apply(spark, FIRST, "clone_of_t") == 2


def test_type_1_keeps_no_keys_and_no_values(spark, folder):
    spark.sql("""APPLY CHANGES INTO t FROM (SELECT 'ann@example.org' id, 'Lisbon' city, 1 seq)
        KEYS (id) IGNORE NULL UPDATES SEQUENCE BY seq""")
    stored = stored_values(folder)
    assert "'sequence': 1" in stored and "ann@" not in stored and "Lisbon" not in stored


@pytest.mark.parametrize("hours", [0, 0.0001])
def test_vacuum_purges_the_untracked_values_of_deleted_rows(spark, folder, hours):
    statement = """APPLY CHANGES INTO t FROM (VALUES {} AS e(id, tier, city, seq)) KEYS (id)
        SEQUENCE BY seq COLUMNS * EXCEPT (seq) STORED AS SCD TYPE 2 TRACK HISTORY ON (tier)"""
    events = "(1, 0, 'Lisbon', 10), (1, 0, 'Porto', 30), (2, 0, 'Leeds', 10), (2, 0, 'York', 30)"
    spark.sql(statement.format(events))
    spark.sql("DELETE FROM t WHERE id = 1")
    assert "Lisbon" in stored_values(folder)

    time.sleep(hours * 3600 * 1.2)
    spark.conf.set(UNCHECKED, False)
    spark.sql(f"VACUUM t RETAIN {hours} HOURS")
    assert "Lisbon" not in stored_values(folder) and "Porto" not in stored_values(folder)

    spark.sql(statement.format(events + ", (2, 1, 'Bath', 20)"))
    assert [row.city for row in spark.table("t").orderBy("__START_AT").collect()] == [
        "Leeds",
        "Bath",
        "York",
    ]
