"""APPLY CHANGES against a simple model, with the events shuffled, split and repeated.

For a longer run: BAYOU_CDC_SEEDS=2000 ./dev test -k test_cdc_model
"""

import os
import random
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pytest
from cdc_model import Event, Rules, expected_rows

SEEDS = int(os.environ.get("BAYOU_CDC_SEEDS", "48"))
VALUES = ("a", "b", "c")
KEY_COUNT = 6


@dataclass(frozen=True)
class Spelling:
    """How a number of the model becomes columns, and how those become the number again."""

    columns: dict[str, str]
    back: str


NAN = "double('NaN')"
KEYS = [
    Spelling({"id": "{}"}, "id"),
    Spelling({"id": "concat('key ', {})"}, "int(substr(id, 5))"),
    Spelling({"x": "{} % 2", "y": "string({} div 2)"}, "x + 2 * int(y)"),
    Spelling({"id": "named_struct('n', nullif({}, 0), 'l', array(1, NULL))"}, "nvl(id.n, 0)"),
    # The key 0 is 0.0 in some events and -0.0 in others.
    Spelling(
        {"id": f"if({{}} = 1, {NAN}, double({{}}) * if({{}} = 0 AND length(a) = 1, -1, 1))"},
        "if(isnan(id), 1, int(id))",
    ),
]
SEQUENCES = [
    ("seq", "{}"),
    ("timestamp_seconds(seq)", "unix_seconds({})"),
    ("struct(seq div 10 AS high, string(seq % 10) AS low)", "{0}.high * 10 + int({0}.low)"),
]
PROPERTIES = [
    "'delta.enableDeletionVectors' = 'true'",
    "'delta.enableChangeDataFeed' = 'true'",
    "'delta.columnMapping.mode' = 'name'",
    "'delta.checkpointInterval' = '2'",
]


class Scenario:
    def __init__(self, spark, seed):
        self.spark = spark
        self.random = chance = random.Random(seed)
        keeps_history = seed % 2 == 1
        tracked = chance.choice([None, (0,), (0, 2)]) if keeps_history else None
        self.rules = Rules(keeps_history, seed % 4 >= 2, tracked)
        self.key = chance.choice(KEYS)
        self.sequence, self.sequence_back = chance.choice(SEQUENCES)
        self.truncates = chance.random() < 0.4
        self.initial = {}

    def values(self):
        return tuple(self.random.choice([None, "x", "x", "yy"]) for _ in VALUES)

    def event_log(self):
        events = [
            Event(key, sequence, self.random.choice("UUUUD"), self.values())
            for key in range(KEY_COUNT)
            for sequence in self.random.sample(range(30), self.random.randrange(9))
        ]
        cuts = self.random.sample(range(25), 2 if self.truncates else 0)
        return events + [Event(None, sequence, "T", (None,) * len(VALUES)) for sequence in cuts]

    def batches(self):
        log = self.event_log()
        log += self.random.choices(log, k=len(log) // 2)
        # Some feeds are nearly in order, and others not at all.
        disorder = self.random.choice([3, 1000])
        log.sort(key=lambda event: event.sequence + self.random.uniform(0, disorder))
        cuts = sorted(self.random.choices(range(len(log) + 1), k=self.random.randrange(7)))
        return [log[start:end] for start, end in zip([0, *cuts], [*cuts, len(log)], strict=True)]

    def offer(self, events):
        types = {"k": pa.int32(), "seq": pa.int64(), "op": pa.string()}
        schema = pa.schema(types | dict.fromkeys(VALUES, pa.string()))
        rows = [dict(zip(schema.names, (*e[:3], *e.values), strict=True)) for e in events]
        frame = self.spark.createDataFrame(pa.Table.from_pylist(rows, schema))
        frame.createOrReplaceTempView("raw")
        keys = ", ".join(
            f"{text.replace('{}', 'k')} {name}" for name, text in self.key.columns.items()
        )
        self.spark.sql(f"CREATE OR REPLACE TEMP VIEW feed AS SELECT * EXCEPT (k), {keys} FROM raw")

    def create_table(self):
        self.initial = {key: self.values() for key in self.random.sample(range(KEY_COUNT + 1), 3)}
        self.offer([Event(key, 0, "U", values) for key, values in self.initial.items()])
        never = f"if(false, {self.sequence}, NULL)"
        interval = f", {never} __START_AT, {never} __END_AT" if self.rules.keeps_history else ""
        properties = ", ".join(self.random.sample(PROPERTIES, self.random.randint(1, 3)))
        self.spark.sql(f"""CREATE TABLE t {self.random.choice(["", "PARTITIONED BY (b)"])}
            TBLPROPERTIES ({properties}) AS SELECT * EXCEPT (op, seq) {interval} FROM feed""")

    def apply(self, events):
        self.offer(events)
        tracked = self.rules.tracked
        keys = ", ".join(self.key.columns)
        return self.spark.sql(f"""APPLY CHANGES INTO t FROM feed KEYS ({keys})
            {"IGNORE NULL UPDATES" if self.rules.ignores_nulls else ""}
            APPLY AS DELETE WHEN op = 'D'
            {"APPLY AS TRUNCATE WHEN op = 'T'" if self.truncates else ""}
            SEQUENCE BY {self.sequence} COLUMNS * EXCEPT (op, seq)
            STORED AS SCD TYPE {2 if self.rules.keeps_history else 1}
            {f"TRACK HISTORY ON ({', '.join(VALUES[i] for i in tracked)})" if tracked else ""}
        """).first()

    def rows(self):
        items = [self.key.back, *VALUES]
        if self.rules.keeps_history:
            items += [self.sequence_back.format(name) for name in ("__START_AT", "__END_AT")]
        rows = self.spark.sql(f"SELECT {', '.join(items)} FROM t").collect()
        return sorted(map(tuple, rows), key=repr)

    def version(self):
        return self.spark.sql("DESCRIBE HISTORY t LIMIT 1").first().version


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_order_batching_and_repetition_gives_the_same_table(spark, seed):
    spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    scenario = Scenario(spark, seed)
    if scenario.random.random() < 0.6:
        scenario.create_table()

    seen = set()
    before = expected_rows(scenario.initial, seen, scenario.rules)
    for batch in scenario.batches():
        counts = scenario.apply(batch)
        seen.update(batch)
        after = scenario.rows()
        assert after == expected_rows(scenario.initial, seen, scenario.rules)
        assert counts.num_inserted_rows - counts.num_deleted_rows == len(after) - len(before)
        new_rows = (Counter(after) - Counter(before)).total()
        assert counts.num_inserted_rows + counts.num_updated_rows >= new_rows
        before = after
        if scenario.random.random() < 0.2:
            spark.sql("OPTIMIZE t")
            spark.sql("VACUUM t RETAIN 0 HOURS")

    version = scenario.version()
    assert scenario.apply(seen).num_affected_rows == 0
    assert scenario.version() == version
