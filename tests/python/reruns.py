"""Runs a job the way a bad day does: killed at random points, run again, and twice at once.

A job is a command line. `cli_job` and `python_job` make one.
"""

from __future__ import annotations

import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from bayou.sql import SparkSession

Job = Sequence[str | Path]

# Only a job that hangs reaches it.
_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 0.0002


def cli_job(warehouse: Path, *arguments: str | Path, command: str = "sql") -> Job:
    return ["bayou", command, "--warehouse", warehouse, *arguments]


def python_job(warehouse: Path, code: str) -> Job:
    """`code` finds a session in the variable `spark`."""
    opening = "import sys, bayou\nspark = bayou.connect(sys.argv[1])\n"
    return [sys.executable, "-c", opening + code, warehouse]


def _start(job: Job) -> subprocess.Popen[str]:
    return subprocess.Popen(job, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def _finish(process: subprocess.Popen[str]) -> str:
    try:
        printed, errors = process.communicate(timeout=_TIMEOUT_SECONDS)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return printed


def run(job: Job) -> str:
    """Runs the job to its end, which must be a success, and returns what it printed."""
    return _finish(_start(job))


def race(job: Job, copies: int = 2) -> list[str]:
    """Runs copies of the job at once. All must succeed."""
    processes = [_start(job) for _ in range(copies)]
    try:
        return [_finish(process) for process in processes]
    finally:
        for process in processes:
            process.kill()


def _entries(folder: Path) -> set[Path]:
    try:
        return set(folder.rglob("*"))
    except FileNotFoundError:  # The job has just removed a folder.
        return set()


def kill_and_rerun(job: Job, watched: Path, seed: int, kills: int = 8, files: int = 6) -> int:
    """Kills up to `kills` runs of the job with SIGKILL, and then runs it to its end.

    Each run dies once it has made from 1 to `files` new files under `watched`, so that the kills
    fall among its writes however slow the machine is. Returns how many runs were killed.
    """
    chance = random.Random(seed)
    killed = 0
    for _ in range(kills):
        before, made = _entries(watched), set[Path]()
        limit = chance.randint(1, files)
        process = _start(job)
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while process.poll() is None and len(made) < limit and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            made |= _entries(watched) - before
        process.kill()
        _, errors = process.communicate()
        if process.returncode == 0:
            break
        assert process.returncode < 0 and not errors, errors
        killed += 1
    run(job)
    return killed


def age_and_maintain(spark: SparkSession, table: str, folder: Path) -> None:
    """Leaves a table with none of its present commits in the log, optimized and vacuumed."""
    long_ago = time.time() - 90 * 24 * 3600
    commits = list(folder.glob("_delta_log/*.json"))
    with spark.newSession() as session:
        session.sql(f"ALTER TABLE {table} SET TBLPROPERTIES (delta.checkpointInterval = 1)")
        session.sql(f"OPTIMIZE {table}")
    for path in folder.rglob("*"):
        os.utime(path, (long_ago, long_ago))
    with spark.newSession() as session:
        session.sql(f"ALTER TABLE {table} SET TBLPROPERTIES (maintained = true)")
        session.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", False)
        session.sql(f"VACUUM {table} RETAIN 0 HOURS")
    assert not any(commit.exists() for commit in commits)
