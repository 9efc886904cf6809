"""Real Delta Spark, the reference for bayou's answers and a peer in the benchmark.

Run a program with the interpreter that `python()` returns and this folder on PYTHONPATH; there it
can call `start()`. Everything is installed on first use, Java and Maven too if they are missing.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import environments
import toolchain

DELTA_VERSION = "4.4.1"
REQUIREMENTS = (
    f"delta-spark=={DELTA_VERSION}",
    "pyspark==4.2.0",
    "pandas==3.1.2",
    "pyarrow==27.0.0",
)
JAVA_PACKAGES = ("openjdk=17", "maven=3.9")
JARS = (
    f"io.delta:delta-spark_4.2_2.13:{DELTA_VERSION}",
    f"io.delta:delta-storage:{DELTA_VERSION}",
    f"io.delta:delta-kernel-api:{DELTA_VERSION}",
    f"io.delta:delta-kernel-defaults:{DELTA_VERSION}",
    f"io.delta:delta-kernel-unitycatalog:{DELTA_VERSION}",
    "io.unitycatalog:unitycatalog-client:0.6.0",
    "io.unitycatalog:unitycatalog-hadoop:0.6.0",
)


def _provide_java() -> None:
    if shutil.which("java") and shutil.which("mvn"):
        return
    prefix = toolchain.conda_prefix("java", JAVA_PACKAGES)
    os.environ["JAVA_HOME"] = str(prefix / "lib" / "jvm")
    os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"


def _copy_jars(folder: Path) -> None:
    for jar in JARS:
        copy = ["dependency:copy", f"-Dartifact={jar}", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", *copy], cwd=folder, check=True)


def _jar_folder() -> Path:
    _provide_java()
    return toolchain.cached("delta-jars", JARS, _copy_jars)


def python() -> Path:
    """Returns an interpreter that has PySpark and Delta."""
    _jar_folder()
    return environments.python_with("spark", REQUIREMENTS)


def start(warehouse: str | Path, settings: Mapping[str, str] | None = None) -> Any:
    """Returns a SparkSession in UTC on all local cores, which listens on loopback only."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    from pyspark.sql import SparkSession

    defaults = {
        "spark.master": "local[*]",
        "spark.driver.extraClassPath": f"{_jar_folder()}/*",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(warehouse),
        # The defaults of 200 and 50 tasks suit a cluster, and only slow one machine down.
        "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    session = SparkSession.builder.config(map={**defaults, **(settings or {})}).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    return session


def start_cluster(warehouse: str | Path, settings: Mapping[str, str], megabytes: int = 1024) -> Any:
    """The same on two executors with a core each, which are processes of their own."""
    cluster = {
        "spark.master": f"local-cluster[2,1,{megabytes}]",
        "spark.executor.cores": "1",
        "spark.executor.memory": f"{megabytes}m",
        "spark.executor.extraClassPath": f"{_jar_folder()}/*",
    }
    return start(warehouse, {**cluster, **settings})
