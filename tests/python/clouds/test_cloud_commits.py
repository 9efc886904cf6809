"""Commits under races, lost answers and bad servers."""

import contextlib
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

import pyarrow as pa
import pytest
from cloud_servers import OPEN_BUCKET, OpenBucket, Server
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError
from http_proxy import Exchange, Fault, Proxy

import bayou

pytestmark = pytest.mark.unsanitized


def ids(spark, table="t"):
    return sorted(row.id for row in spark.table(table).collect())


def is_commit(request: Exchange) -> bool:
    return request.method == "PUT" and request.target.replace("%2E", ".").endswith(".json")


@pytest.mark.parametrize("server", ["s3", "azure"], indirect=True)
def test_racing_writers_lose_nothing(server: Server, folder: str) -> None:
    url, rounds = f"{server.url}/{folder}", 8
    table = f"delta.`{url}`"
    spark = bayou.connect(storage_options=server.options)
    spark.sql(f"CREATE TABLE {table} AS SELECT -1L AS id, 0L AS n")

    def append(first: int) -> None:
        own = bayou.connect(storage_options=server.options)
        for number in range(first, first + rounds):
            own.sql(f"INSERT INTO {table} VALUES ({number}, 0)")

    def append_with_delta_rs(first: int) -> None:
        for number in range(first, first + rounds):
            row = pa.table({"id": [number], "n": [0]})
            # It gives up when it loses to an update, and so do its users' jobs, to run again.
            for _ in range(100):
                with contextlib.suppress(CommitFailedError):
                    write_deltalake(url, row, mode="append", storage_options=server.options)
                    break

    def count() -> None:
        own = bayou.connect(storage_options=server.options, settings={"max_attempts": 100})
        for _ in range(rounds):
            own.sql(f"UPDATE {table} SET n = n + 1 WHERE id = -1")

    with ThreadPoolExecutor(5) as pool:
        writers = [pool.submit(append, 0), pool.submit(append, rounds)]
        writers += [pool.submit(append_with_delta_rs, 2 * rounds)]
        writers += [pool.submit(count), pool.submit(count)]
        for writer in writers:
            writer.result()
    assert ids(spark, table) == list(range(-1, 3 * rounds))
    assert spark.sql(f"SELECT sum(n) FROM {table}").collect()[0][0] == 2 * rounds
    assert spark.sql(f"DESCRIBE HISTORY {table}").count() == 1 + 5 * rounds


@pytest.mark.parametrize("server", ["s3", "azure"], indirect=True)
def test_appends_give_way_to_a_statement_that_lost_to_them(server: Server, folder: str) -> None:
    url = f"{server.url}/{folder}"
    table = f"delta.`{url}`"
    looks, attempts = threading.Semaphore(0), []
    rerun_is_ready, may_commit = threading.Event(), threading.Event()

    def count_looks(request: Exchange) -> None:
        if "_bayou_turns" in request.target:
            looks.release()

    def lose_once(request: Exchange) -> None:
        if not is_commit(request):
            return
        attempts.append(request)
        if len(attempts) == 1:
            appender.sql(f"INSERT INTO {table} VALUES (2)")
        else:
            rerun_is_ready.set()
            may_commit.wait(60)

    with Proxy(server.port) as slow, Proxy(server.port) as quick, ThreadPoolExecutor(2) as pool:
        updater = bayou.connect(storage_options=server.behind(slow).options)
        appender = bayou.connect(storage_options=server.behind(quick).options)
        appender.sql(f"CREATE TABLE {table} AS SELECT 1 AS id")
        slow.rule, quick.rule = lose_once, count_looks
        update = pool.submit(updater.sql, f"UPDATE {table} SET id = id + 10")
        try:
            assert rerun_is_ready.wait(60)
            assert DeltaTable(url, storage_options=server.options).version() == 1
            append = pool.submit(appender.sql, f"INSERT INTO {table} VALUES (3)")
            # One that looks at the queue twice is waiting.
            assert looks.acquire(timeout=60)
            assert looks.acquire(timeout=60)
        finally:
            may_commit.set()
        update.result()
        append.result()

        assert len(attempts) == 2
        assert ids(appender, table) == [3, 11, 12]
        quick.exchanges.clear()
        appender.sql(f"INSERT INTO {table} VALUES (4)")
        assert len(quick.exchanges) == 4


@pytest.mark.parametrize("retries", ["0", "10"])
def test_a_commit_whose_answer_is_lost_lands_once(
    server: Server, folder: str, retries: str
) -> None:
    with Proxy(server.port) as proxy:
        options = server.behind(proxy).options | {"max_retries": retries}
        spark = bayou.connect(f"{server.url}/{folder}", storage_options=options)
        spark.sql("CREATE TABLE t AS SELECT 1 AS id")
        faults = [Fault.BEFORE_ANSWER]
        proxy.rule = lambda request: faults.pop() if faults and is_commit(request) else None
        spark.sql("INSERT INTO t VALUES (2)")

        assert not faults
        assert ids(spark) == [1, 2]
        assert spark.sql("DESCRIBE HISTORY t").count() == 2


def test_a_commit_in_doubt_keeps_its_files(s3: Server, proxy: Proxy, folder: str) -> None:
    options = s3.behind(proxy).options | {"max_retries": "0"}
    spark = bayou.connect(f"{s3.url}/{folder}", storage_options=options)
    spark.sql("CREATE TABLE t AS SELECT 1 AS id")

    def fail_from_the_commit_on(request: Exchange) -> Fault | None:
        if not is_commit(request):
            return None
        proxy.rule = lambda later: None if later.method == "POST" else Fault.BEFORE_REQUEST
        return Fault.BEFORE_ANSWER

    proxy.rule = fail_from_the_commit_on
    with pytest.raises(bayou.Error, match="DELTA_COMMIT_OUTCOME_UNKNOWN"):
        spark.sql("INSERT INTO t VALUES (2)")
    proxy.rule = lambda _: None
    assert ids(spark) == [1, 2]


def test_an_endpoint_that_ignores_the_condition_is_only_read(
    s3: Server, proxy: Proxy, folder: str
) -> None:
    def drop_condition(request: Exchange) -> None:
        for name in ("if-none-match", "authorization"):
            request.headers.pop(name, None)

    url = f"s3://{OPEN_BUCKET}/{folder}"
    bayou.connect(url, storage_options=s3.options).sql("CREATE TABLE t AS SELECT 1 AS id")
    before = OpenBucket(s3.port).keys(folder)

    proxy.rule = drop_condition
    spark = bayou.connect(url, storage_options=s3.behind(proxy).options)
    assert ids(spark) == [1]
    for write in ("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD COLUMN more INT"):
        with pytest.raises(bayou.Error, match="ignores conditional puts"):
            spark.sql(write)
    assert OpenBucket(s3.port).keys(folder) == before


def test_writers_that_lock_through_dynamodb_are_not_joined(s3: Server, folder: str) -> None:
    options = s3.options | {"AWS_S3_LOCKING_PROVIDER": "dynamodb"}
    with pytest.raises(bayou.Error, match="DynamoDB"):
        bayou.connect(f"{s3.url}/{folder}", storage_options=options).sql("CREATE TABLE t (id INT)")


def test_throttling_and_broken_connections_are_retried(server: Server, folder: str) -> None:
    statuses = [HTTPStatus(code) for code in (429, 500, 503)]
    faults, chance, caused = itertools.cycle([*statuses, *Fault]), random.Random(1), []

    def disturb(_: Exchange) -> Fault | HTTPStatus | None:
        if chance.random() > 0.25:
            return None
        caused.append(next(faults))
        return caused[-1]

    with Proxy(server.port, rule=disturb) as proxy:
        spark = bayou.connect(
            f"{server.url}/{folder}", storage_options=server.behind(proxy).options
        )
        spark.sql("CREATE TABLE t AS SELECT id, sha2(string(id), 512) AS text FROM range(80000)")
        spark.sql("DELETE FROM t WHERE id % 2 = 1")
        whole = "SELECT count(*) FROM t WHERE text = sha2(string(id), 512)"
        assert spark.sql(whole).collect()[0][0] == 40000
        assert spark.sql("DESCRIBE HISTORY t").count() == 2
    assert set(caused) == {*statuses, *Fault}


def test_a_failed_write_aborts_its_uploads(s3: Server, proxy: Proxy, proxied, folder: str) -> None:
    proxied.sql("CREATE TABLE t (text STRING)")
    bucket = OpenBucket(s3.port)
    before = bucket.keys(folder)

    proxy.rule = lambda request: (
        HTTPStatus.BAD_REQUEST if "partNumber=2" in request.target else None
    )
    proxied.sql("SET threads = 1")
    with pytest.raises(bayou.Error, match="400"):
        proxied.sql("INSERT INTO t SELECT sha2(string(id), 512) FROM range(100000)")

    assert [request.status for request in proxy.exchanges if request.method == "DELETE"] == [204]
    assert b"<Upload>" not in bucket.request("GET", "", query="uploads")
    assert bucket.keys(folder) == before


@pytest.mark.parametrize("stalled", ["list-type", ".parquet"])
def test_a_statement_that_waits_for_the_server_can_be_interrupted(proxy, proxied, stalled) -> None:
    proxied.sql("CREATE TABLE t PARTITIONED BY (id) AS SELECT id, 0 AS n FROM range(3)")
    over = threading.Event()

    def stall(request: Exchange) -> None:
        if stalled in request.target:
            proxied.interruptAll()
            over.wait()

    proxy.rule = stall
    try:
        with pytest.raises(bayou.Error, match="OPERATION_CANCELED"):
            proxied.sql("SELECT sum(n) FROM t").collect()
    finally:
        over.set()
