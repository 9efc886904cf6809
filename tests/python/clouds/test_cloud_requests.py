"""How many requests and bytes a statement takes."""

from collections import Counter

import pytest
from cloud_servers import OPEN_BUCKET, SECRET, Server
from http_proxy import Exchange, Proxy

import bayou

pytestmark = pytest.mark.unsanitized

WIDE_ROWS = "SELECT id, sha2(string(id), 512) AS text, {} AS n FROM range({})"


def requests_of(proxy: Proxy, spark, statement: str) -> list[Exchange]:
    proxy.exchanges.clear()
    spark.sql(statement).collect()
    return list(proxy.exchanges)


@pytest.mark.parametrize("table", ["t", "delta.`{}`"])
def test_a_small_append_takes_four_requests(server: Server, folder: str, table: str) -> None:
    url = f"{server.url}/{folder}"
    table = table.format(url)
    with Proxy(server.port) as proxy:
        spark = bayou.connect(url, storage_options=server.behind(proxy).options)
        spark.sql(f"CREATE TABLE {table} (id INT)")
        for _ in range(20):
            requests = requests_of(proxy, spark, f"INSERT INTO {table} VALUES (1)")
            assert [request.method for request in requests] == ["GET", "PUT", "GET", "PUT"]


def test_opening_a_table_starts_at_its_checkpoint(
    s3: Server, proxy: Proxy, proxied, folder
) -> None:
    proxied.sql("CREATE TABLE t (id INT) TBLPROPERTIES (delta.checkpointInterval = 4)")
    for number in range(6):
        proxied.sql(f"INSERT INTO t VALUES ({number})")

    fresh = bayou.connect(storage_options=s3.behind(proxy).options)
    query = f"SELECT sum(id) FROM delta.`s3://{OPEN_BUCKET}/{folder}/main/default/t`"
    requests = requests_of(proxy, fresh, query)
    assert {request.method for request in requests} == {"GET"}
    assert f"{4:020}" in requests[1].target.partition("start-after=")[2]
    endings = Counter(request.target.rpartition(".")[2] for request in requests)
    assert (endings["json"], endings["parquet"]) == (2, 1 + 6)


@pytest.mark.parametrize(
    ("statement", "share"),
    [
        ("SELECT sum(id) FROM t", 0.1),
        ("DELETE FROM t WHERE id % 100 = 0", 0.1),
        (
            f"""MERGE INTO t USING ({WIDE_ROWS.format(1, "0, 110000, 100")}) s ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""",
            0.15,
        ),
        ("UPDATE t SET n = 1 WHERE id % 10 = 0", 1.3),
    ],
    ids=["scan", "delete", "upsert", "column-update"],
)
def test_deletion_vectors_move_only_what_is_needed(
    proxy: Proxy, proxied, statement: str, share: float
) -> None:
    proxied.sql("SET threads = 1")
    vectors = "TBLPROPERTIES (delta.enableDeletionVectors = true)"
    proxied.sql(f"CREATE TABLE t {vectors} AS {WIDE_ROWS.format(0, 100000)}")
    size = proxied.sql("DESCRIBE DETAIL t").collect()[0].sizeInBytes

    requests = requests_of(proxy, proxied, statement)
    assert sum(request.sent + request.received for request in requests) < size * share
    assert len(requests) < 20


def test_a_rewrite_downloads_its_file_once(proxy: Proxy, proxied) -> None:
    proxied.sql(f"CREATE TABLE t AS {WIDE_ROWS.format(0, 100000)}")
    size = proxied.sql("DESCRIBE DETAIL t").collect()[0].sizeInBytes
    requests = requests_of(proxy, proxied, "DELETE FROM t WHERE id % 100 = 0")
    assert size * 0.9 < sum(request.received for request in requests) < size * 1.15
    assert len(requests) < 25


def test_a_table_is_dropped_in_bulk(proxy: Proxy, proxied) -> None:
    proxied.sql("CREATE TABLE t PARTITIONED BY (id) AS SELECT id, 0 AS n FROM range(30)")
    requests = requests_of(proxy, proxied, "DROP TABLE t")
    assert [request.method for request in requests if request.method not in "GET HEAD"] == ["POST"]


def test_requests_to_google_follow_its_xml_api(google: Server, folder: str) -> None:
    """The stand-in is lenient, so this checks what Google's reference asks for."""
    with Proxy(google.port) as proxy:
        spark = bayou.connect(
            f"{google.url}/{folder}", storage_options=google.behind(proxy).options
        )
        spark.sql("CREATE TABLE t AS SELECT 1 AS id")
        listing, data, _, commit = requests_of(proxy, spark, "INSERT INTO t VALUES (2)")

    assert commit.headers["x-goog-if-generation-match"] == "0"
    assert "if-none-match" not in commit.headers
    assert "x-goog-if-generation-match" not in data.headers
    assert all(word in listing.target for word in ("list-type=2", "delimiter=", "start-after="))
    assert {each.headers["authorization"] for each in (listing, data)} == {f"Bearer {SECRET}"}
