"""Writes against a simple model, and what they do to files. delta-rs is the second reader."""

import random
from concurrent.futures import ThreadPoolExecutor

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from table_files import files_in, read_with_delta_rs

import bayou

VECTORS = "'delta.enableDeletionVectors' = 'true'"
MODES = {
    "rewrite": "",
    "vectors": f"TBLPROPERTIES ({VECTORS})",
    "partitioned": "PARTITIONED BY (part)",
    "partitioned-vectors": f"PARTITIONED BY (part) TBLPROPERTIES ({VECTORS})",
}
SCHEMA = pa.schema(
    [("id", pa.int64()), ("n", pa.int32()), ("text", pa.string()), ("part", pa.int32())]
)
UPSERT = """MERGE INTO t USING s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""


def create(spark, mode):
    spark.sql(f"CREATE TABLE t (id BIGINT, n INT, text STRING, part INT) {MODES[mode]}")


def rows(table):
    return sorted(zip(*table.to_pydict().values(), strict=True))


def query(spark, text):
    return rows(spark.sql(text).toArrow())


def read_by_delta_rs(folder):
    return sorted(read_with_delta_rs(folder, "SELECT id, n, text, part FROM t"))


def offer(spark, source):
    columns = [list(column) for column in zip(*source, strict=True)]
    spark.createDataFrame(pa.table(columns, SCHEMA)).createOrReplaceTempView("s")


def files(folder):
    return {path for path in files_in(folder) if "_delta_log" not in path.parts}


def last_metrics(folder):
    return next(iter(deltalake.DeltaTable(folder).history(1)))["operationMetrics"]


def random_row(rng, key):
    text = rng.choice([None, "", "short", f"a longer text, number {rng.randrange(10**9)}"])
    return key, rng.choice([None, rng.randrange(100)]), text, rng.choice([None, 1, 2])


def random_step(rng, spark, model):
    """Runs one statement on both, and returns the rows that the model and bayou count."""
    step, rest = rng.choice([1, 2, 7, 500]), rng.randrange(2)
    low = rng.randrange(20_000)
    where = f"id % {step} = {rest} AND id >= {low}"
    selected = [key for key in model if key % step == rest and key >= low]
    match rng.choice(["upsert", "upsert", "delete", "update", "move"]):
        case "upsert":
            keys = rng.sample(range(20_000), rng.choice([3, 300, 9_000]))
            source = [random_row(rng, key) for key in keys]
            offer(spark, source)
            model.update({row[0]: row for row in source})
            return len(keys), query(spark, UPSERT)[0][0]
        case "delete":
            for key in selected:
                del model[key]
            statement = f"DELETE FROM t WHERE {where}"
        case "update":
            for key in selected:
                _, n, text, part = model[key]
                model[key] = key, None if n is None else n + 1, text, part
            statement = f"UPDATE t SET n = n + 1 WHERE {where}"
        case _:
            for key in selected:
                model[key] = (*model[key][:3], key % 3 or None)
            statement = f"UPDATE t SET part = nullif(id % 3, 0) WHERE {where}"
    return len(selected), query(spark, statement)[0][0]


@pytest.mark.parametrize("mode", MODES)
def test_random_writes_agree_with_a_model(spark, folder, mode):
    rng = random.Random(mode)
    create(spark, mode)
    model = {}
    for _ in range(40):
        expected, counted = random_step(rng, spark, model)
        assert counted == expected
        assert query(spark, "SELECT * FROM t") == sorted(model.values())
    assert read_by_delta_rs(folder) == sorted(model.values())


@pytest.mark.parametrize("mode", MODES)
def test_the_same_upsert_again_writes_no_file(spark, folder, mode):
    create(spark, mode)
    spark.sql("INSERT INTO t SELECT id, id, concat('row ', id), id % 2 FROM range(30000)")
    offer(spark, [(key, None, "new", 1) for key in range(29_000, 31_000, 3)])
    spark.sql(UPSERT)
    before = files(folder), query(spark, "SELECT * FROM t")

    assert query(spark, UPSERT) == [(667, 667, 0, 0)]
    assert (files(folder), query(spark, "SELECT * FROM t")) == before
    assert int(last_metrics(folder)["numTargetFilesRemoved"]) == 0


@pytest.mark.parametrize("mode", ["rewrite", "vectors"])
def test_one_late_change_among_equal_rows_is_written(spark, mode):
    create(spark, mode)
    spark.sql("INSERT INTO t SELECT id, 1, 'same', 1 FROM range(30000)")
    spark.sql("UPDATE t SET n = if(id = 29998, 2, n) WHERE id % 7 = 3")
    assert query(spark, "SELECT id FROM t WHERE n = 2") == [(29998,)]


def test_a_change_of_sign_in_zero_is_a_change(spark):
    spark.sql("CREATE TABLE t AS SELECT 0.0D AS x")
    spark.sql("UPDATE t SET x = CAST('-0.0' AS DOUBLE)")
    assert query(spark, "SELECT CAST(x AS STRING) FROM t") == [("-0.0",)]


def test_a_table_with_deletion_vectors_keeps_its_file_until_most_rows_are_dead(spark, folder):
    create(spark, "vectors")
    spark.sql("INSERT INTO t SELECT id, 1, 'a', 1 FROM range(10000)")
    spark.sql("DELETE FROM t WHERE id < 100")
    assert int(last_metrics(folder)["numDeletionVectorsAdded"]) == 1
    assert int(last_metrics(folder)["numAddedFiles"]) == 0

    spark.sql("DELETE FROM t WHERE id < 9000")
    assert int(last_metrics(folder)["numDeletionVectorsAdded"]) == 0
    assert int(last_metrics(folder)["numCopiedRows"]) == 1000


def test_an_update_of_a_narrow_column_in_many_rows_copies_the_other_columns(spark, folder):
    create(spark, "vectors")
    spark.sql("INSERT INTO t SELECT id, 1, md5(string(id)), 1 FROM range(70000)")
    spark.sql("UPDATE t SET n = 2 WHERE id % 10 = 0")
    assert int(last_metrics(folder)["numDeletionVectorsAdded"]) == 0
    assert int(last_metrics(folder)["numCopiedColumnChunks"]) == 3

    spark.sql("UPDATE t SET n = 3 WHERE id % 100 = 0")
    assert int(last_metrics(folder)["numDeletionVectorsAdded"]) == 1
    assert query(spark, "SELECT n, count(*) FROM t GROUP BY n") == [(1, 63000), (2, 6300), (3, 700)]


def test_writes_open_only_the_files_that_they_may_change(spark, folder):
    create(spark, "partitioned")
    spark.sql("INSERT INTO t SELECT id, 1, 'a', 1 FROM range(100)")
    for path in files(folder):
        path.write_bytes(b"damaged")
    spark.sql("INSERT INTO t SELECT id, 1, 'a', 2 FROM range(100, 20000)")

    assert query(spark, "UPDATE t SET n = 2 WHERE id = 150") == [(1,)]
    assert query(spark, "DELETE FROM t WHERE id IN (101, 102) OR id > 19998") == [(3,)]
    for keys in (range(200, 203), range(200, 15_000)):
        offer(spark, [(key, 3, "b", 2) for key in keys])
        assert query(spark, UPSERT) == [(len(keys), len(keys), 0, 0)]
    with pytest.raises(bayou.Error, match="part=1/"):
        spark.sql("UPDATE t SET n = 2 WHERE id = 50")
    assert query(spark, "DELETE FROM t WHERE part = 1") == [(100,)]


def test_explain_lists_the_files_to_read_and_writes_nothing(spark, folder):
    create(spark, "partitioned")
    spark.sql("INSERT INTO t SELECT id, 1, 'a', id div 10 FROM range(30)")
    offer(spark, [(15, 2, "b", 1), (99, 2, "b", 9)])
    before = files(folder)
    for statement in (UPSERT, "UPDATE t SET n = 5 WHERE id = 15", "DELETE FROM t WHERE part = 1"):
        ((plan,),) = query(spark, f"EXPLAIN {statement}")
        assert "1 of 3 files" in plan
        assert "part=1/" in plan
        assert "part=2/" not in plan
    spark.sql("EXPLAIN INSERT OVERWRITE t SELECT * FROM s")
    assert files(folder) == before
    assert deltalake.DeltaTable(folder).version() == 1


@pytest.mark.parametrize("mode", MODES)
def test_a_copy_of_a_table_has_just_its_live_rows(spark, mode):
    create(spark, mode)
    spark.sql("INSERT INTO t SELECT id, 1, concat('row ', id % 9), id % 2 FROM range(9000)")
    spark.sql("DELETE FROM t WHERE id % 5 = 0")
    spark.sql("CREATE TABLE copy AS SELECT * FROM t")
    expected = [(key, 1, f"row {key % 9}", key % 2) for key in range(9000) if key % 5]
    assert query(spark, "SELECT * FROM copy") == expected


@pytest.mark.parametrize("tracking", ["false", "true"])
def test_many_small_merges_leave_few_files(spark, folder, tracking):
    spark.sql(
        f"CREATE TABLE t (id BIGINT, n INT, text STRING, part INT) TBLPROPERTIES ({VECTORS},"
        f" 'delta.enableChangeDataFeed' = 'true', 'delta.enableRowTracking' = '{tracking}')"
    )
    spark.sql("INSERT INTO t SELECT id, 0, 'a', 1 FROM range(2000)")
    for step in range(1, 41):
        offer(spark, [(key, step, "b", 1) for key in (step, 1000 + step, 2000 - step)])
        spark.sql(UPSERT)
    assert query(spark, "SELECT count(DISTINCT _metadata.file_name) FROM t")[0][0] <= 10
    assert query(spark, "SELECT count(*), sum(n) FROM t") == [(2000, 3 * sum(range(41)))]
    assert query(spark, "SELECT count(*) FROM table_changes('t', 2)") == [(2 * 3 * 40,)]
    if tracking == "true":
        moved = "_metadata.row_id <> id OR _metadata.row_commit_version <> n + 1"
        assert query(spark, f"SELECT id FROM t WHERE {moved}") == []
    assert len(read_by_delta_rs(folder)) == 2000


def test_a_repeated_match_names_its_key(spark):
    create(spark, "rewrite")
    spark.sql("INSERT INTO t SELECT id, 1, 'a', 1 FROM range(200000)")
    offer(spark, [(key, 2, "b", 1) for key in [12345, *range(200_000)]])
    with pytest.raises(bayou.Error, match=r"id = 12345 in main\.default\.t") as failure:
        spark.sql(UPSERT)
    assert failure.value.error_class == "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE"


def test_a_failed_write_leaves_no_file(spark, folder):
    spark.sql(
        "CREATE TABLE t (id BIGINT NOT NULL, text STRING)"
        " TBLPROPERTIES ('delta.targetFileSize' = '1')"
    )
    with pytest.raises(bayou.Error, match="NOT NULL"):
        spark.sql("INSERT INTO t SELECT nullif(id, 1500000), 'text' FROM range(1500001)")
    assert files(folder) == set()


def test_a_random_source_is_computed_once(spark):
    create(spark, "rewrite")
    for first in range(0, 1000, 100):
        spark.sql(f"INSERT INTO t SELECT id, 0, 'a', 1 FROM range({first}, {first + 100})")
    spark.sql(
        "CREATE TEMPORARY VIEW s AS"
        " SELECT floor(rand() * 1000) AS id, 1 AS n, 'b' AS text, 1 AS part"
    )
    for _ in range(10):
        assert query(spark, UPSERT) == [(1, 1, 0, 0)]


@pytest.mark.parametrize("mode", ["rewrite", "partitioned-vectors"])
def test_a_merge_larger_than_the_memory_limit_spills(spark, mode):
    spark.sql("SET memory_limit = 128MB")
    spark.sql("SET threads = 2")
    create(spark, mode)
    spark.sql("INSERT INTO t SELECT id, 1, repeat('a', 150), id % 50 FROM range(600000)")
    spark.sql(
        "CREATE TEMPORARY VIEW s AS SELECT id * 7 % 900000 AS id, 2 AS n, repeat('b', 150) AS text,"
        " id % 50 AS part FROM range(400000)"
    )
    keys = {number * 7 % 900_000 for number in range(400_000)}
    updated = sum(key < 600_000 for key in keys)
    assert query(spark, UPSERT) == [(400_000, updated, 0, 400_000 - updated)]
    assert query(spark, "SELECT n, count(*), sum(id), min(left(text, 1)) FROM t GROUP BY n") == [
        (1, 600_000 - updated, sum(set(range(600_000)) - keys), "a"),
        (2, 400_000, sum(keys), "b"),
    ]


@pytest.mark.parametrize("mode", ["rewrite", "vectors"])
def test_racing_writers_lose_no_increment_and_insert_a_key_once(spark, tmp_path, mode):
    create(spark, mode)

    def write(_):
        with bayou.connect(tmp_path / "warehouse") as session:
            for key in range(12):
                session.sql(
                    f"MERGE INTO t USING (SELECT {key % 4} AS id) s ON t.id = s.id"
                    " WHEN MATCHED THEN UPDATE SET n = n + 1"
                    " WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 1)"
                )
                session.sql("INSERT INTO t (id, n) SELECT max(id) + 100, 0 FROM t")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert query(spark, "SELECT id, n FROM t WHERE id < 4") == [(key, 12) for key in range(4)]
    assert query(spark, "SELECT count(*), count(DISTINCT id) FROM t") == [(52, 52)]


def test_a_second_statement_under_one_transaction_version_is_refused(spark):
    create(spark, "rewrite")
    spark.sql("SET spark.databricks.delta.write.txnAppId = loader")
    spark.sql("SET spark.databricks.delta.write.txnVersion = 1")
    spark.sql("INSERT INTO t (id) VALUES (1)")
    assert spark.sql("INSERT INTO t (id) VALUES (1)").toArrow().to_pylist() == [{"skipped": True}]
    with pytest.raises(bayou.Error) as failure:
        spark.sql("INSERT INTO t (id) VALUES (2)")
    assert failure.value.error_class == "TRANSACTION_VERSION_REUSED"
    assert query(spark, "SELECT id FROM t") == [(1,)]


@pytest.mark.parametrize("feature", ["enableChangeDataFeed", "enableRowTracking"])
def test_repeated_upserts_leave_few_small_files(spark, feature):
    spark.sql(
        f"CREATE TABLE t TBLPROPERTIES ('delta.{feature}' = 'true')"
        " AS SELECT id, 0 AS turn, md5(string(id)) AS text FROM range(20000)"
    )
    for turn in range(1, 11):
        spark.sql(
            f"""MERGE INTO t USING (SELECT id, {turn} AS turn, md5(string(id)) AS text
                                    FROM range({20000 + 20 * turn})
                                    WHERE id % 10 = 0 OR id >= {19980 + 20 * turn}) s ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
        )
    assert query(spark, "SELECT count(DISTINCT _metadata.file_name) <= 4 FROM t") == [(True,)]
    assert query(spark, "SELECT id, turn FROM t WHERE text = md5(string(id)) ORDER BY id") == [
        (key, 10 if key % 10 == 0 else max(0, (key - 20000) // 20 + 1)) for key in range(20200)
    ]
    if feature == "enableRowTracking":
        assert query(spark, "SELECT count(DISTINCT _metadata.row_id) FROM t") == [(20200,)]
    else:
        changes = "SELECT count(*) FROM table_changes('t', 10) WHERE _change_type = 'insert'"
        assert query(spark, changes) == [(20,)]


def test_a_large_file_is_rewritten_after_an_eighth_of_its_rows_have_died(spark):
    spark.sql(f"CREATE TABLE t {MODES['vectors']} AS SELECT id FROM range(70000)")
    vectors = []
    for remainder in range(3):
        spark.sql(f"DELETE FROM t WHERE id % 10 = {remainder}")
        (commit,) = spark.sql("DESCRIBE HISTORY t LIMIT 1").collect()
        vectors.append(commit.operationMetrics["numDeletionVectorsAdded"])
    assert vectors == ["1", "1", "0"]
    assert query(spark, "SELECT count(*), min(id % 10) FROM t") == [(49000, 3)]


def test_zorder_lets_a_filter_on_either_column_skip_files(spark, folder):
    spark.sql(
        "CREATE TABLE t AS SELECT id % 500 AS x, lpad(id div 500, 3, '0') AS y,"
        " md5(string(id)) AS text FROM range(250000)"
    )
    spark.sql("SET spark.databricks.delta.optimize.maxFileSize = 500kb")
    spark.sql("OPTIMIZE t ZORDER BY (x, y)")
    count = "SELECT count(DISTINCT _metadata.file_name), count(*) FROM t WHERE "
    ((total, everything),) = query(spark, count + "true")
    assert total >= 12
    assert everything == 250_000
    for condition in ("x = 100", "y = '100'"):
        ((touched, found),) = query(spark, count + condition)
        assert touched <= total / 2
        assert found == 500


def test_zorder_of_more_than_the_memory_limit_keeps_every_row(spark):
    spark.sql(
        "CREATE TABLE t AS SELECT id, id % 999 AS x, sha2(string(id), 512) AS s FROM range(600000)"
    )
    totals = "SELECT count(*), sum(hash(*)) FROM t"
    before = query(spark, totals)
    spark.sql("SET memory_limit = 128MB")
    spark.sql("OPTIMIZE t ZORDER BY (x)")
    assert query(spark, totals) == before


def test_optimize_copies_large_row_groups_and_packs_the_small_ones(spark, tmp_path):
    rows = "SELECT id, sha2(CAST(id AS STRING), 512) AS text FROM range({}, {})"
    table = f"delta.`{tmp_path / 't'}`"
    spark.sql("SET threads = 1")
    spark.sql(f"CREATE TABLE {table} AS {rows.format(0, 150_000)}")
    for first in [150_000, 150_010]:
        spark.sql(f"INSERT INTO {table} {rows.format(first, first + 10)}")
    spark.sql(f"OPTIMIZE {table}")

    (path,) = deltalake.DeltaTable(tmp_path / "t").file_uris()
    file = pq.ParquetFile(path)
    sizes = [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]
    assert sorted(sizes) == [20, 150_000]
    assert file.read().sort_by("id")["text"] == spark.sql(rows.format(0, 150_020)).toArrow()["text"]
