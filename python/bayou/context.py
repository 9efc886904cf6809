"""What scripts import from `pyspark` itself to set up a cluster, which bayou has no need of."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterable
from typing import Any, NoReturn, Self

from bayou.errors import unsupported


class SparkConf:
    """Settings for `SparkSession.builder.config(conf=...)`."""

    def __init__(self) -> None:
        self._settings: dict[str, str] = {}

    def set(self, key: str, value: object) -> Self:
        self._settings[key] = str(value)
        return self

    def setAll(self, pairs: Iterable[tuple[str, object]]) -> Self:
        for key, value in pairs:
            self.set(key, value)
        return self

    def setAppName(self, value: str) -> Self:
        return self.set("spark.app.name", value)

    def setMaster(self, value: str) -> Self:
        return self.set("spark.master", value)

    def get(self, key: str, defaultValue: str | None = None) -> str | None:
        return self._settings.get(key, defaultValue)

    def getAll(self) -> list[tuple[str, str]]:
        return list(self._settings.items())


class SparkContext:
    """Accepts the calls that only tune a cluster, and refuses RDDs by name."""

    master = "local[*]"

    def __init__(self, *, appName: str = "bayou") -> None:
        self.appName = appName
        self.defaultParallelism = len(os.sched_getaffinity(0))

    def setLogLevel(self, *_: Any, **__: Any) -> None:
        """Does nothing."""

    setCheckpointDir = setJobDescription = setJobGroup = setLocalProperty = stop = setLogLevel

    def parallelize(self, *_: Any, **__: Any) -> NoReturn:
        raise unsupported("RDDs", "Pass the rows to createDataFrame.")

    emptyRDD = textFile = broadcast = accumulator = parallelize


StorageLevel = enum.Enum(
    "StorageLevel",
    "NONE DISK_ONLY MEMORY_ONLY MEMORY_AND_DISK MEMORY_AND_DISK_DESER OFF_HEAP",
)
