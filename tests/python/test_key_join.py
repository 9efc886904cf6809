"""A plain upsert is joined without DuckDB. It must do what the general join does."""

import random

import pytest

import bayou

KEY_VALUES = {
    "INT": lambda n: n - 20,
    "BIGINT": lambda n: (n - 20) << 40,
    "SMALLINT": lambda n: n,
    "STRING": lambda n: f"'{'k' * (n % 40)}{n}'",
    "DECIMAL(30, 2)": lambda n: f"{n}00000000000000000000.25",
    "DATE": lambda n: f"date_add(DATE '1970-01-01', {n})",
    "DOUBLE": lambda n: ["'NaN'", "'-0.0'", "0"][n] if n < 3 else n,
}
CLAUSES = [
    "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
    "WHEN MATCHED THEN UPDATE SET v = s.v",
    "WHEN MATCHED THEN UPDATE SET v = s.k0 WHEN NOT MATCHED THEN INSERT *",
    "WHEN MATCHED THEN DELETE",
    "WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *",
    "WHEN NOT MATCHED THEN INSERT *",
]


def random_rows(rng, types, count, repeats):
    numbers = rng.choices(range(60), k=count) if repeats else rng.sample(range(60), count)
    rows = []
    for number in numbers:
        parts = [number] if len(types) == 1 else [number // 8, number % 8]
        keys = [
            f"CAST({'NULL' if part == 5 else KEY_VALUES[kind](part)} AS {kind})"
            for kind, part in zip(types, parts, strict=True)
        ]
        rows.append(f"({', '.join(keys)}, 'v{rng.randrange(1000)}')")
    return ", ".join(rows)


def outcome(session, table, statement):
    try:
        counts = session.sql(statement).collect()
    except bayou.Error as error:
        counts = error.error_class
    return counts, sorted(map(str, session.sql(f"SELECT * FROM {table}").collect()))


@pytest.mark.parametrize("seed", range(40))
def test_plain_upserts_agree_with_the_general_join(tmp_path, seed):
    rng = random.Random(seed)
    session = bayou.connect(tmp_path)
    types = rng.choices(list(KEY_VALUES), k=rng.choice([1, 2]))
    columns = ", ".join(f"k{i} {kind}" for i, kind in enumerate(types)) + ", v STRING"
    properties = f"TBLPROPERTIES ('delta.enableDeletionVectors' = '{seed % 2 == 0}')"
    for table in ["plain", "general", "source"]:
        session.sql(f"CREATE TABLE {table} ({columns}) {properties}")
    rows = random_rows(rng, types, 30, repeats=rng.random() < 0.2)
    session.sql(f"INSERT INTO plain VALUES {rows}")
    session.sql(f"INSERT INTO general VALUES {rows}")

    for _ in range(3):
        rows = random_rows(rng, types, rng.choice([1, 25]), repeats=rng.random() < 0.3)
        session.sql(f"INSERT OVERWRITE source VALUES {rows}")
        source = rng.choice(["source", "(SELECT * FROM source WHERE v <> 'v0')"])
        on = " AND ".join(f"t.k{i} {rng.choice(['=', '<=>'])} s.k{i}" for i in range(len(types)))
        merge = f"MERGE INTO {{}} t USING {source} s ON {on} {{}} {rng.choice(CLAUSES)}"
        assert outcome(session, "plain", merge.format("plain", "")) == outcome(
            session, "general", merge.format("general", "AND s.v IS NOT NULL")
        )


def test_a_large_source_in_random_order_spills_and_reaches_its_rows(tmp_path):
    session = bayou.connect(tmp_path)
    rows = "SELECT id, repeat(CAST(id + {} AS STRING), 30) AS v FROM range({}, {})"
    session.sql(f"CREATE TABLE t AS {rows.format(0, 0, 150_000)}")
    session.sql(f"INSERT INTO t {rows.format(0, 150_000, 300_000)}")
    session.sql(f"CREATE TABLE s AS {rows.format(1, 50_000, 350_000)} ORDER BY hash(id)")
    session.sql("SET memory_limit = 128MB")
    session.sql(f"MERGE INTO t USING s ON t.id = s.id {CLAUSES[0]}")
    session.sql("RESET memory_limit")
    right = "v = repeat(CAST(id + IF(id < 50000, 0, 1) AS STRING), 30)"
    found = session.sql(f"SELECT count(*), count(DISTINCT id), count_if({right}) FROM t").collect()
    assert found == [(350_000, 350_000, 350_000)]
