"""What scripts import from `pyspark` itself to set up a cluster, which bayou has no need of."""

from __future__ import annotations

import enum
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from bayou._absent import Mirror
from bayou.errors import unsupported

Value = TypeVar("Value")

# The version of Spark whose behaviour bayou follows.
__version__ = "4.2.0"


class SparkConf(Mirror):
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


@dataclass(frozen=True)
class Broadcast(Generic[Value]):
    value: Value

    def unpersist(self, blocking: bool = False) -> None:
        """Does nothing."""

    destroy = unpersist


class SparkContext(Mirror):
    """Accepts the calls that only tune a cluster."""

    version = __version__

    def __init__(
        self, master: str = "local[*]", appName: str = "bayou", conf: SparkConf | None = None
    ) -> None:
        if conf is not None:
            raise unsupported("settings on a SparkContext", "Use builder.config(conf=...).")
        self._conf = SparkConf()
        self.master = master
        self.appName = appName
        self.applicationId = f"local-{os.getpid()}"
        self.defaultParallelism = len(os.sched_getaffinity(0))

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> Self:
        return cls(conf=conf)

    def getConf(self) -> SparkConf:
        return self._conf

    def setLogLevel(self, *_: Any, **__: Any) -> None:
        """Does nothing."""

    setCheckpointDir = setJobDescription = setJobGroup = setLocalProperty = stop = setLogLevel

    def broadcast(self, value: Value) -> Broadcast[Value]:
        return Broadcast(value)


class StorageLevel(enum.Enum):
    NONE = enum.auto()
    DISK_ONLY = DISK_ONLY_2 = DISK_ONLY_3 = enum.auto()
    MEMORY_ONLY = MEMORY_ONLY_2 = enum.auto()
    MEMORY_AND_DISK = MEMORY_AND_DISK_2 = enum.auto()
    MEMORY_AND_DISK_DESER = enum.auto()
    OFF_HEAP = enum.auto()

    @property
    def useMemory(self) -> bool:
        return self not in (StorageLevel.NONE, StorageLevel.DISK_ONLY)

    @property
    def useDisk(self) -> bool:
        return self not in (StorageLevel.NONE, StorageLevel.MEMORY_ONLY)
