"""The benchmark's check can tell tables apart, and its jobs run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from bayou.sql import SparkSession
from bench.checksum import Checksums

pytestmark = pytest.mark.unsanitized

ROOT = Path(__file__).parent.parent.parent


@pytest.mark.parametrize("change", ["SET n = 7 WHERE id = 4", "SET part = 7 WHERE id = 4"])
def test_the_checksum_sees_rows_and_not_their_layout(
    spark: SparkSession, tmp_path: Path, change: str
) -> None:
    rows = spark.range(1000).selectExpr("id", "id % 2 AS part", "1 AS n")
    rows.where("id != 3").orderBy("id", ascending=False).write.save(tmp_path / "plain", "delta")
    writer = rows.write.partitionBy("part").option("delta.enableDeletionVectors", True)
    writer.save(tmp_path / "other", "delta")
    spark.sql(f"DELETE FROM delta.`{tmp_path}/other` WHERE id = 3")

    checksums = Checksums(tmp_path / "plain")
    assert checksums.of(tmp_path / "plain") == checksums.of(tmp_path / "other")
    spark.sql(f"UPDATE delta.`{tmp_path}/other` {change}")
    assert checksums.of(tmp_path / "plain") != checksums.of(tmp_path / "other")


def run_bench(cache: Path, module: str, *options: str) -> str:
    variables = {**os.environ, "BAYOU_CACHE": str(cache)}
    command = [sys.executable, "-m", module, "--rows=2k", *options]
    return subprocess.check_output(command, cwd=ROOT, env=variables, text=True)


def test_bayou_and_delta_rs_agree_on_a_job(tmp_path: Path) -> None:
    engines = "--engines=bayou,bayou-frames,delta-rs"
    report = run_bench(tmp_path, "bench", "--shape=nested", "--jobs=cdc", engines)
    assert report.count("| cdc ") == 4 and "delta-rs, rewriting" in report


def test_the_three_interfaces_and_the_peers_agree_on_commands(tmp_path: Path) -> None:
    jobs = "--jobs=select-group,select-csv,stream,dry-run"
    engines = "--engines=bayou-cli,bayou,bayou-cpp,delta-rs,polars"
    report = run_bench(tmp_path, "bench.commands", jobs, engines)
    rows = [line.split("|")[1:-1] for line in report.splitlines() if line.startswith("|")][2:]
    # The command, the peer and its two times, then the CLI, Python and C++.
    filled = ["".join("x" if cell.strip() else "-" for cell in row) for row in rows]
    assert filled == ["xxxxxxx", "xxxxxx-", "xxxxxxx", "x---xxx"]


def test_a_job_leaves_the_same_rows_under_the_memory_limit(tmp_path: Path) -> None:
    assert "| delete " in run_bench(tmp_path, "bench.growth", "--jobs=delete", "--modes=rewrite")


def test_the_ways_to_apply_changes_leave_the_same_rows(tmp_path: Path) -> None:
    options = "--parts=changes", "--modes=rewrite", "--repeats=1"
    assert "| APPLY CHANGES " in run_bench(tmp_path, "bench.cdc", *options)


def test_the_streams_run_and_leave_their_rows() -> None:
    command = [sys.executable, "-m", "bench.streams", "--late=15", "--runs=1"]
    assert "| foreach-batch " in subprocess.check_output(command, cwd=ROOT, text=True)
