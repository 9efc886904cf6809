"""What works on a local table works in each cloud."""

import os
import re
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cloud_servers import OPEN_BUCKET, OpenBucket, Server
from deltalake import write_deltalake
from table_files import read_with_delta_rs, rows
from test_scripts import check_block, files, read_blocks

import bayou

pytestmark = pytest.mark.unsanitized


def test_the_store_keeps_its_contract(server: Server) -> None:
    prefix = {"s3": "AWS_", "az": "AZURE_", "gs": "GOOGLE_"}[server.scheme]
    options = {prefix + k.upper().removeprefix(prefix): v for k, v in server.options.items()}
    variables = {**os.environ, **options, "BAYOU_TEST_STORE": server.url}
    command = ["store_test", "--gtest_filter=StoreTest.*", "--gtest_brief=1"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@files("scripts/**/*.slt")
def test_script_on_s3(s3: Server, folder: str, path: Path) -> None:
    url = f"{s3.url}/{folder}"
    settings = {"spark.sql.session.timeZone": "UTC"}
    with bayou.connect(f"{url}/warehouse", settings=settings, storage_options=s3.options) as spark:
        for block in read_blocks(path):
            problem = check_block(spark, block, url)
            if problem and "RENAME_IN_CLOUD" in problem:
                # The refusal's own advice, so that the rest of the script can run.
                old, new = re.fullmatch(
                    r"ALTER TABLE (\S+) RENAME TO (\S+)", block.statement
                ).groups()
                spark.sql(f"CREATE TABLE {new} DEEP CLONE {old}")
                spark.sql(f"DROP TABLE {old}")
                continue
            assert not problem, f"{path}:{block.line}\n{block.statement}\n{problem}"


@pytest.mark.parametrize("vectors", ["false", "true"])
def test_a_table_is_shared_with_delta_rs(server: Server, folder: str, vectors: str) -> None:
    url = f"{server.url}/{folder}/my table"
    spark = bayou.connect(storage_options=server.options)
    table = f"delta.`{url}`"
    spark.sql(
        f"""CREATE TABLE {table} PARTITIONED BY (part) TBLPROPERTIES (
              delta.enableDeletionVectors = {vectors}, delta.checkpointInterval = 3)
            AS SELECT id, md5(string(id)) AS text, element_at(
              array('a b', '100%', 'k=v', 'größe/日本'), int(id % 4) + 1) AS part
            FROM range(60000)"""
    )
    spark.sql(f"DELETE FROM {table} WHERE id % 100 = 1")
    spark.sql(
        f"""MERGE INTO {table} t USING (SELECT id * 700 AS id, 'new' AS text, 'a b' AS part
            FROM range(100)) s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""
    )
    theirs = pa.table({"id": [-1], "text": ["theirs"], "part": ["100%"]})
    write_deltalake(url, theirs, mode="append", storage_options=server.options)
    spark.sql(f"UPDATE {table} SET text = 'new' WHERE id = -1")

    query = """SELECT part, count(*) AS n, sum(CASE text WHEN 'new' THEN 1 ELSE 0 END) AS changed
               FROM {} GROUP BY part ORDER BY part"""
    expected = [
        ("100%", 14401, 1),
        ("a b", 15014, 100),
        ("größe/日本", 15000, 0),
        ("k=v", 15000, 0),
    ]
    assert rows(spark, query.format(table)) == expected
    assert read_with_delta_rs(url, query.format("t"), server.options) == expected

    spark.sql(f"OPTIMIZE {table}")
    spark.sql("SET spark.databricks.delta.retentionDurationCheck.enabled = false")
    spark.sql(f"VACUUM {table} RETAIN 0 HOURS")
    assert rows(bayou.connect(storage_options=server.options), query.format(table)) == expected
    with pytest.raises(bayou.Error):
        spark.sql(f"SELECT max(length(text)) FROM {table} VERSION AS OF 0").collect()


def test_files_in_a_bucket_are_read_and_cloned(s3: Server, folder: str, tmp_path: Path) -> None:
    bucket, url = OpenBucket(s3.port), f"s3a://{OPEN_BUCKET}/{folder}"
    pq.write_table(pa.table({"id": [1, 2]}), tmp_path / "file")
    bucket.request("PUT", f"{folder}/plain/day=1/a b.parquet", (tmp_path / "file").read_bytes())
    bucket.request("PUT", f"{folder}/csv/")  # The way that other tools mark a folder.
    bucket.request("PUT", f"{folder}/csv/1.csv", b"id\n3\n")
    bucket.request("PUT", f"{folder}/json/1.json", b'{"id": 4}\n')

    spark = bayou.connect(tmp_path, storage_options=s3.options)
    assert rows(spark, f"SELECT * FROM parquet.`{url}/plain`") == [(1, 1), (2, 1)]
    assert rows(spark, f"SELECT * FROM json.`{url}/js*/*.json`") == [(4,)]
    assert [row.id for row in spark.read.csv(f"{url}/csv", header=True).collect()] == ["3"]

    spark.sql(f"CONVERT TO DELTA parquet.`{url}/plain` PARTITIONED BY (day INT)")
    for kind in ("DEEP", "SHALLOW"):
        spark.sql(f"CREATE TABLE local_{kind} {kind} CLONE delta.`{url}/plain`")
        assert rows(spark, f"SELECT sum(id) FROM local_{kind}") == [(3,)]


@pytest.mark.parametrize("loader", ["copy", "stream"])
def test_each_file_in_a_bucket_is_loaded_once(s3, proxied, folder: str, loader: str) -> None:
    url = f"s3://{OPEN_BUCKET}/{folder}"
    proxied.sql("CREATE TABLE t (id INT)")

    def load(source: str) -> None:
        if loader == "copy":
            proxied.sql(f"COPY INTO t FROM '{url}/{source}' FILEFORMAT = JSON")
        else:
            stream = proxied.readStream.schema("id INT").json(f"{url}/in").writeStream
            stream = stream.option("checkpointLocation", f"{url}/checkpoint")
            stream.trigger(availableNow=True).toTable("t").awaitTermination()

    for number in range(3):
        OpenBucket(s3.port).request("PUT", f"{folder}/in/{number}.json", b'{"id": %d}' % number)
        load(f"in/{number}.json")
        load("in")
    assert rows(proxied, "SELECT id FROM t ORDER BY id") == [(0,), (1,), (2,)]


def test_a_stream_follows_a_table(server: Server, folder: str) -> None:
    url = f"{server.url}/{folder}"
    spark = bayou.connect()
    options = {"storage_options": server.options}
    for number in range(2):
        spark.range(number, number + 1).write.save(f"{url}/from", "delta", "append", **options)
        stream = spark.readStream.format("delta").load(f"{url}/from").writeStream.format("delta")
        stream = stream.options(checkpointLocation=f"{url}/checkpoint", **options)
        stream.trigger(availableNow=True).start(f"{url}/to").awaitTermination()
    assert rows(spark, f"SELECT id FROM delta.`{url}/to` ORDER BY id") == [(0,), (1,)]


def test_only_an_external_table_can_be_renamed(proxied, folder: str) -> None:
    proxied.sql("CREATE TABLE managed AS SELECT 1 AS id")
    with pytest.raises(bayou.Error, match="RENAME_IN_CLOUD"):
        proxied.sql("ALTER TABLE managed RENAME TO other")

    proxied.sql(f"CREATE TABLE old LOCATION 's3://{OPEN_BUCKET}/{folder}-own' AS SELECT 2 AS id")
    proxied.sql("ALTER TABLE old RENAME TO new")
    assert [row.tableName for row in proxied.sql("SHOW TABLES").collect()] == ["managed", "new"]
    assert rows(proxied, "SELECT * FROM new") == [(2,)]


@pytest.mark.parametrize("location", ["", "LOCATION '{}-own'"])
def test_a_table_that_another_process_made_anew_is_read_anew(
    s3: Server, folder: str, location: str
) -> None:
    url = f"{s3.url}/{folder}"
    reader, writer = (bayou.connect(url, storage_options=s3.options) for _ in range(2))
    writer.sql("CREATE TABLE t AS SELECT 1 AS id")
    assert rows(reader, "SELECT * FROM t") == [(1,)]
    writer.sql("DROP TABLE t")
    writer.sql(f"CREATE TABLE t {location.format(url)} AS SELECT 2 AS id")
    assert rows(reader, "SELECT * FROM t") == [(2,)]


def test_a_forked_process_makes_connections_of_its_own(proxied) -> None:
    proxied.conf.set("fs.s3a.secret.key", "unused")
    proxied.sql("CREATE TABLE t AS SELECT 1 AS id")
    if (child := os.fork()) == 0:
        try:
            proxied.sql("INSERT INTO t VALUES (2)")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert rows(proxied, "SELECT * FROM t ORDER BY id") == [(1,), (2,)]
