"""Kills, full disks and lack of memory. BAYOU_SOAK=1 runs the full size."""

from __future__ import annotations

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from deltalake import DeltaTable
from table_files import age_table, files_in, read_with_delta_rs, rows

import bayou
from bayou.sql import SparkSession

KILLS = 250 if os.environ.get("BAYOU_SOAK") else 12
ROWS = 20_000
ENDLESS_SORT = "CREATE TABLE big AS SELECT id FROM range(100000000000) ORDER BY hash(id)"

# Statements, and what each adds to the count of rows and to the sum of n. Every one commits.
WRITES = {
    "UPDATE t SET n = n + 1 WHERE id >= 0 AND id % 10 = 3": (0, ROWS // 10),
    "MERGE INTO t USING (SELECT id * 97 AS id FROM range(100)) s ON t.id = s.id "
    "WHEN MATCHED THEN UPDATE SET n = n + 2": (0, 200),
    "INSERT INTO t SELECT -1, 5, id % 3 FROM range(30)": (30, 150),
    "INSERT OVERWRITE t SELECT id, n + IF(id = 0, 7, 0), part FROM t": (0, 7),
}


def create(spark: SparkSession, tmp_path: Path, vectors: bool) -> Path:
    spark.sql(
        f"CREATE TABLE t PARTITIONED BY (part) TBLPROPERTIES (delta.checkpointInterval = 3, "
        f"delta.enableDeletionVectors = {vectors}) "
        f"AS SELECT id, 0L AS n, id % 3 AS part FROM range({ROWS})"
    )
    return tmp_path / "warehouse/main/default/t"


def command(tmp_path: Path, *arguments: str) -> list[str | Path]:
    return ["bayou", "sql", "--warehouse", tmp_path / "warehouse", "--format=csv", *arguments]


def write_until_killed(tmp_path: Path, statements: list[str], chance: random.Random) -> int:
    """Kills a script while it writes, and returns how many of its statements had returned."""
    script = "".join(f"SELECT 'ready' AS ready; {statement};" for statement in statements)
    with subprocess.Popen(command(tmp_path, script), stdout=subprocess.PIPE) as process:
        assert process.stdout
        # The first write shows how long one takes on this machine.
        times = (time.monotonic() for line in process.stdout if line == b"ready\n")
        start, _, _, end = (next(times) for _ in range(4))
        time.sleep(chance.uniform(0, 1.5) * (end - start))
        process.kill()
        later = process.stdout.read().count(b"ready\n")
    assert process.returncode == -signal.SIGKILL
    return 1 + later // 2


@pytest.mark.parametrize("vectors", [False, True])
def test_a_kill_leaves_the_version_before_or_after(
    spark: SparkSession, tmp_path: Path, vectors: bool
) -> None:
    table = create(spark, tmp_path, vectors)
    chance = random.Random(vectors)
    version, count, total = 0, ROWS, 0
    for _ in range(KILLS):
        statements = chance.choices(list(WRITES), k=100)
        returned = write_until_killed(tmp_path, statements, chance)

        committed = DeltaTable(table).version() - version
        assert committed in (returned, returned + 1)
        version += committed
        count += sum(WRITES[statement][0] for statement in statements[:committed])
        total += sum(WRITES[statement][1] for statement in statements[:committed])
        query = "SELECT count(*), sum(n) FROM t"
        with bayou.connect(tmp_path / "warehouse") as fresh:
            assert rows(fresh, query) == read_with_delta_rs(table, query) == [(count, total)]

    assert rows(spark, "CHECK TABLE t WITH STATISTICS") == []
    spark.sql("OPTIMIZE t")
    age_table(table, days=8)
    spark.sql("SET spark.databricks.delta.retentionDurationCheck.enabled = false")
    spark.sql("VACUUM t RETAIN 0 HOURS")
    live = {Path(uri) for uri in DeltaTable(table).file_uris()}
    left = {path for path in files_in(table) - live if path.suffix != ".bin"}
    assert all(path.parent.name == "_delta_log" and path.suffix != ".tmp" for path in left)


@pytest.mark.parametrize("statement", list(WRITES))
def test_a_write_that_runs_out_of_room_leaves_nothing(
    spark: SparkSession, tmp_path: Path, statement: str
) -> None:
    """The limit on a file's size rises, so that data, commit and checkpoint each meet it."""
    table = create(spark, tmp_path, vectors=True)
    spark.sql("ALTER TABLE t SET TBLPROPERTIES (delta.checkpointInterval = 1)")
    before = files_in(table)
    for limit in (100 * 2**power for power in range(20)):

        def restrict(limit: int = limit) -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        done = subprocess.run(
            command(tmp_path, statement), preexec_fn=restrict, capture_output=True
        )
        if done.returncode == 0:
            break
        assert b"[IO_ERROR]" in done.stderr and b"File too large" in done.stderr
        assert files_in(table) == before

    added_rows, added = WRITES[statement]
    assert limit > 100
    assert rows(spark, "SELECT count(*), sum(n) FROM t") == [(ROWS + added_rows, added)]
    assert rows(spark, "CHECK TABLE t") == []


def test_a_write_that_runs_out_of_memory_leaves_nothing(
    spark: SparkSession, tmp_path: Path
) -> None:
    table = create(spark, tmp_path, vectors=False)
    before = files_in(table)
    spark.sql("SET memory_limit = 128MB")
    with pytest.raises(bayou.Error, match="OUT_OF_MEMORY"):
        spark.sql(
            "INSERT INTO t SELECT * FROM t UNION ALL "
            "SELECT size(collect_list(id)), 0, 0 FROM range(100000000)"
        )
    assert files_in(table) == before
    assert rows(spark, "SELECT count(*) FROM t") == [(ROWS,)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_spill_files_are_private_and_go_once_their_process_has(tmp_path: Path, stop: int) -> None:
    spill = tmp_path / "spill"
    settings = ["--memory-limit=128MB", f"--set=spill_folder={spill}"]
    other_session = command(tmp_path, *settings, "SELECT sum(id) FROM range(9)")
    with subprocess.Popen(command(tmp_path, *settings, ENDLESS_SORT)) as process:
        try:
            while not any(spill.glob("*/*.tmp")):
                assert process.poll() is None
                time.sleep(0.01)
            subprocess.run(other_session, check=True)
            (folder,) = spill.iterdir()
            assert folder.stat().st_mode & 0o077 == 0
        finally:
            process.send_signal(stop)

    if stop == signal.SIGKILL:
        subprocess.run(other_session, check=True)
    assert list(spill.iterdir()) == []
