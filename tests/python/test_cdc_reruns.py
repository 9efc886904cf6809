"""APPLY CHANGES and the ways to insert absent rows, when they are killed, raced and maintained."""

import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cdc_model import Event, Rules, expected_rows
from reruns import age_and_maintain, cli_job, kill_and_rerun, race, run
from table_files import read_with_delta_rs

import bayou

SCD = {
    "STORED AS SCD TYPE 1": Rules(),
    "STORED AS SCD TYPE 2 TRACK HISTORY ON (a)": Rules(keeps_history=True, tracked=(0,)),
}
ABSENT = {
    "extension": "INSERT INTO t IF NOT EXISTS (id) SELECT * FROM {source}",
    "subquery": """INSERT INTO t SELECT * FROM {source} s
        WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.id = s.id)""",
    "merge": "MERGE INTO t USING {source} s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
}
each_type = pytest.mark.parametrize("scd", SCD, ids=["type-1", "type-2"])


def rows(spark, table="t"):
    return sorted(map(tuple, spark.table(table).collect()), key=repr)


def write_feed(spark, scd, batches=5):
    """Returns the statements that apply a shuffled feed, and the rows that they must leave."""
    chance = random.Random(7)
    events = [
        Event(key, sequence, chance.choice("UUUD"), (chance.choice("xy"), chance.choice("pqr")))
        for key in range(40)
        for sequence in range(6)
    ]
    chance.shuffle(events)
    listed = [(i % batches, *event[:3], *event.values) for i, event in enumerate(events)]
    schema = "batch INT, id INT, seq INT, op STRING, a STRING, b STRING"
    spark.createDataFrame(listed, schema).write.saveAsTable("feed")
    statements = [
        f"""APPLY CHANGES INTO t FROM feed KEYS (id) WHERE batch = {batch}
        APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq COLUMNS (id, a, b) {scd}"""
        for batch in range(batches)
    ]
    return statements, expected_rows({}, set(events), SCD[scd])


def overlapping_loads(spark, form):
    spark.sql("CREATE TABLE t (id BIGINT)")
    for load in range(5):
        spark.range(load * 50, load * 50 + 100).write.saveAsTable(f"load{load}")
    statements = [ABSENT[form].format(source=f"load{load}") for load in range(5)]
    return statements, sorted(((key,) for key in range(300)), key=repr)


@each_type
def test_changes_that_are_killed_and_rerun(spark, warehouse, folder, scd):
    statements, expected = write_feed(spark, scd)
    assert kill_and_rerun(cli_job(warehouse, ";".join(statements)), folder, seed=1) > 0
    assert rows(spark) == expected


@each_type
def test_changes_that_race_to_make_and_fill_a_table(spark, warehouse, scd):
    statements, expected = write_feed(spark, scd)
    race(cli_job(warehouse, ";".join(statements)), copies=3)
    assert rows(spark) == expected
    assert spark.sql("DESCRIBE HISTORY t").count() == len(statements)


@each_type
def test_different_batches_of_changes_that_race(spark, scd):
    statements, expected = write_feed(spark, scd)
    with ThreadPoolExecutor(len(statements)) as threads:
        list(threads.map(spark.sql, statements))
    assert rows(spark) == expected


@each_type
def test_changes_outlast_the_log_and_the_files_that_they_were_written_in(
    spark, warehouse, folder, scd
):
    statements, expected = write_feed(spark, scd)
    run(cli_job(warehouse, ";".join(statements[:3])))
    age_and_maintain(spark, "t", folder)
    assert [spark.sql(each).first().num_affected_rows for each in statements[:3]] == [0, 0, 0]
    run(cli_job(warehouse, ";".join(statements)))
    assert rows(spark) == expected

    assert sorted(read_with_delta_rs(folder, "SELECT * FROM t"), key=repr) == expected


@each_type
def test_changes_as_the_sink_of_a_stream(spark, scd):
    statements, expected = write_feed(spark, scd, batches=1)
    spark.sql("CREATE TABLE arrivals LIKE feed")
    for part in range(3):
        spark.sql(f"INSERT INTO arrivals SELECT * FROM feed WHERE (id + seq) % 3 = {part}")
        writer = spark.readStream.table("arrivals").writeStream.option("txnAppId", "changes")
        writer = writer.foreachBatchSql(statements[0].replace("FROM feed", "FROM batch"))
        writer.trigger(availableNow=True).start().awaitTermination()
    assert rows(spark) == expected
    states = spark.sql("DESCRIBE STATE t").collect()
    assert [state.name.partition(":")[0] for state in states] == ["apply-changes", "stream"]


@pytest.mark.parametrize("form", ABSENT)
def test_absent_rows_that_are_killed_and_rerun(spark, warehouse, folder, form):
    statements, expected = overlapping_loads(spark, form)
    job = cli_job(warehouse, ";".join(statements))
    assert kill_and_rerun(job, folder, seed=2, files=3) > 0
    age_and_maintain(spark, "t", folder)
    run(job)
    assert rows(spark) == expected


@pytest.mark.parametrize("form", ABSENT)
def test_absent_rows_that_race(spark, warehouse, form):
    statements, expected = overlapping_loads(spark, form)
    race(cli_job(warehouse, ";".join(statements)), copies=3)
    assert rows(spark) == expected

    spark.sql("TRUNCATE TABLE t")
    with ThreadPoolExecutor(len(statements)) as threads:
        list(threads.map(spark.sql, statements))
    assert rows(spark) == expected


@pytest.mark.parametrize("form", ABSENT)
def test_absent_rows_read_only_the_files_that_their_keys_can_be_in(spark, folder, form):
    spark.sql("CREATE TABLE t AS SELECT id FROM range(10)")
    (unrelated,) = folder.glob("*.parquet")
    spark.sql("INSERT INTO t SELECT id FROM range(10, 20)")
    spark.range(15, 25).write.saveAsTable("s")
    hidden = unrelated.rename(folder / "hidden")
    spark.sql(ABSENT[form].format(source="s"))
    hidden.rename(unrelated)
    assert sorted(rows(spark)) == [(key,) for key in range(25)]


def test_a_key_may_span_many_batches_of_a_large_feed(spark):
    statement = """APPLY CHANGES INTO t FROM (
          SELECT if(id % 3 = 0, id, -1) AS k, id AS seq, repeat('x', 40) AS pad FROM range({}, {})
        ) KEYS (k) SEQUENCE BY seq"""
    assert spark.sql(statement.format(0, 150_000)).first().num_inserted_rows == 50_001
    assert tuple(spark.sql(statement.format(149_000, 150_003)).first()) == (2, 1, 0, 1)
    assert spark.sql("SELECT seq FROM t WHERE k = -1").first().seq == 150_002


def test_errors_name_the_key(spark):
    spark.sql("CREATE TEMP VIEW e AS VALUES (7, 'eu', 1, 'a'), (7, 'eu', 1, 'b') AS e(id, r, n, v)")
    with pytest.raises(bayou.Error, match="id = 7, r = eu, sequence = 1"):
        spark.sql("APPLY CHANGES INTO t FROM e KEYS (id, r) SEQUENCE BY n")
    spark.sql("CREATE TABLE t AS SELECT * FROM e WHERE false")
    with pytest.raises(bayou.Error, match="id = 7, r = eu, which"):
        spark.sql("INSERT INTO t IF NOT EXISTS (id, r) SELECT * FROM e")


def test_the_debezium_example(tmp_path):
    example = shutil.copytree(Path(__file__).parents[2] / "examples/debezium", tmp_path / "example")
    command = ["bayou", "sql", "--format=csv", "-f", "apply.sql"]
    for _ in range(2):
        printed = subprocess.check_output(command, cwd=example, text=True)
        assert "city\n1,Asha,pro,Goa\n3,Chen,free,Xiamen\n4,Dev,pro,Accra\n" in printed
        assert "1,Asha,free,Goa,100,340\n1,Asha,pro,Goa,340,\n" in printed
        assert "2,Ben,free,Leeds,100,390\n2,Ben,pro,Leeds,390,450\n" in printed
