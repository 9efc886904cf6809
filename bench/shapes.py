"""The shapes of the benchmark's tables. Each is a variation on `orders`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Shape:
    name: str
    # A sequential key sorts the table. The others lie in random order.
    key: Literal["sequential", "string", "composite"] = "sequential"
    partition_by: tuple[str, ...] = ()
    nulls: bool = False
    nested: bool = False
    extra_columns: int = 0
    codec: Literal["SNAPPY", "ZSTD"] = "SNAPPY"
    # The appends that make the table. Each adds a file to every partition.
    appends: int = 10
    writer: Literal["delta-rs", "bayou", "spark"] = "delta-rs"

    @property
    def key_columns(self) -> list[str]:
        return ["tenant_id", "order_id"] if self.key == "composite" else ["order_id"]


SHAPES = {
    shape.name: shape
    for shape in [
        Shape("orders"),
        Shape("string-key", key="string", codec="ZSTD"),
        Shape("composite-key", key="composite", nulls=True),
        Shape("partitioned", partition_by=("region",), appends=4),
        Shape("nested", nested=True, nulls=True),
        Shape("wide", extra_columns=188),
        Shape("small-files", appends=2000),
        Shape("by-bayou", writer="bayou"),
        Shape("by-spark", writer="spark"),
        Shape("events", key="composite", nested=True, codec="ZSTD", appends=3),
        Shape("accounts", key="string", nulls=True, extra_columns=24, appends=40),
        Shape("tenants", key="composite", partition_by=("order_status",), writer="bayou"),
        Shape("shipments", key="string", nulls=True, nested=True, extra_columns=3, appends=16),
    ]
}
