"""Spark SQL and the PySpark API on Delta Lake tables, without a JVM."""

from __future__ import annotations

import os

from bayou.errors import Error

TYPE_CHECKING = False  # Spares the CLI the import of `typing`.
if TYPE_CHECKING:
    from collections.abc import Mapping

    from bayou.sql import SparkSession

__all__ = ["Error", "connect"]


def connect(
    warehouse: str | os.PathLike[str] = "warehouse",
    *,
    memory_limit: str | int | None = None,
    threads: int | None = None,
    settings: Mapping[str, object] | None = None,
    storage_options: Mapping[str, object] | None = None,
    spark: object = None,
) -> SparkSession:
    """Opens a new session, whose named tables live in <warehouse>/<catalog>/<schema>/<table>.

    `memory_limit` is a number of bytes or a size such as "4GB". `settings` are applied as by SET.
    `storage_options` are credentials and endpoints for URLs, under the names that delta-rs uses.
    With `spark`, a session of PySpark, large writes run on its executors.
    """
    from bayou.sql import SparkSession

    limits = {"memory_limit": memory_limit, "threads": threads}
    chosen = {name: value for name, value in limits.items() if value is not None}
    return SparkSession(warehouse, {**(settings or {}), **chosen}, storage_options, spark)


def __getattr__(name: str) -> str:
    if name == "__version__":
        from bayou import _native

        return _native.version()
    raise AttributeError(f"module 'bayou' has no attribute {name!r}")
