"""Makes rows. Each is a function of its number, so that a source needs no look at the table."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bench.shapes import Shape

Numbers = NDArray[np.int64]

STATUSES = ["placed", "shipped", "delivered", "cancelled", "test_data"]
REGIONS = [f"region_{number:02}" for number in range(25)]
FIRST_DAY = 19_000
MICROSECONDS_PER_DAY = 86_400_000_000
ORDERS_PER_DAY = 10_000


def scramble(numbers: Numbers, salt: str) -> Numbers:
    """Returns 63 random-looking bits for each number, by SplitMix64's finaliser."""
    bits = (numbers.astype(np.uint64) + np.uint64(zlib.crc32(salt.encode()) << 32)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray((bits ^ (bits >> np.uint64(31))) >> np.uint64(1), np.int64)


def _hex_digits(numbers: Numbers, salt: str) -> Any:
    words = np.column_stack([scramble(numbers, f"{salt} {half}") for half in "ab"])
    digits = pa.py_buffer(words.tobytes().hex().encode())
    return pa.Array.from_buffers(pa.binary(32), len(numbers), [None, digits]).cast(pa.string())


def _labels(prefix: str, numbers: Numbers, suffix: str = "") -> Any:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), suffix, "")


def _money(cents: Numbers) -> Any:
    words = np.column_stack([cents, np.zeros_like(cents)])
    return pa.Array.from_buffers(pa.decimal128(12, 2), len(cents), [None, pa.py_buffer(words)])


def _keys(shape: Shape, numbers: Numbers) -> dict[str, Any]:
    if shape.key == "string":
        return {"order_id": _hex_digits(numbers, "key")}
    if shape.key == "composite":
        tenants = (scramble(numbers, "tenant") % 1000).astype(np.int32)
        return {"tenant_id": tenants, "order_id": scramble(numbers, "key")}
    return {"order_id": numbers}


def _nested_columns(numbers: Numbers, salt: str) -> dict[str, Any]:
    city = _labels("city_", scramble(numbers, f"city {salt}") % 5000)
    postcode = pa.array((scramble(numbers, f"postcode {salt}") % 100_000).astype(np.int32))
    lengths = scramble(numbers, f"tag count {salt}") % 4
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], lengths)
    tags = _labels("tag_", scramble(np.repeat(numbers, lengths) * 4 + places, f"tag {salt}") % 200)
    return {
        "address": pa.StructArray.from_arrays([city, postcode], ["city", "postcode"]),
        "tags": pa.ListArray.from_arrays(offsets.astype(np.int32), tags),
    }


def _extra_column(index: int, bits: Numbers) -> Any:
    if index % 3 == 0:
        return (bits % 1000).astype(np.int32)
    return bits % 10_000 / 100 if index % 3 == 1 else _labels("v", bits % 50)


def _with_nulls(numbers: Numbers, name: str, values: Any) -> Any:
    positions = pa.array(np.arange(len(numbers)), mask=scramble(numbers, f"null {name}") % 10 == 0)
    return pa.array(values).take(positions)


def revisions_move_rows(shape: Shape) -> bool:
    """Whether a revision may put a row into another partition."""
    return not set(shape.partition_by) <= {"region", "order_date", *shape.key_columns}


def make_rows(shape: Shape, numbers: Numbers, revision: int = 0, thorough: bool = False) -> Any:
    """Returns the rows with these numbers as an Arrow table.

    Each revision changes a row's status, amount and time; if `thorough`, most other columns too.
    """
    salt = str(revision if thorough else 0)
    days = FIRST_DAY + numbers // ORDERS_PER_DAY
    time_of_day = scramble(numbers, f"time {revision}") % MICROSECONDS_PER_DAY
    status = scramble(numbers, f"status {revision}") % 100
    customers = scramble(numbers, f"customer {salt}") % 1_000_000
    values = {
        "customer_id": customers,
        "order_status": pa.array(STATUSES).take(np.where(status == 0, 4, status % 4)),
        "amount": _money(scramble(numbers, f"amount {revision}") % 1_000_000),
        "qty": (1 + scramble(numbers, f"qty {salt}") % 20).astype(np.int32),
        "discount": scramble(numbers, f"discount {salt}") % 3000 / 10_000,
        "order_date": pa.array(days.astype(np.int32), pa.date32()),
        "updated_at": pa.array(
            (days + revision) * MICROSECONDS_PER_DAY + time_of_day, pa.timestamp("us", "UTC")
        ),
        "region": pa.array(REGIONS).take(scramble(numbers, "region") % len(REGIONS)),
        "email": _labels("customer", customers, "@example.com"),
        "sku": _labels("SKU-", scramble(numbers, f"sku {salt}") % 50_000),
        "note": _hex_digits(numbers, f"note {salt}"),
    }
    if shape.nested:
        values |= _nested_columns(numbers, salt)
    for index in range(shape.extra_columns):
        values[f"extra_{index}"] = _extra_column(index, scramble(numbers, f"{index} {salt}"))
    if shape.nulls:
        for name in sorted(values.keys() - {"customer_id", "order_status", "region"}):
            values[name] = _with_nulls(numbers, name, values[name])
    return pa.table(_keys(shape, numbers) | values)
