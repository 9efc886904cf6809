"""Random tables, and random statements on them. `$TABLE` and `$VERSION` are left to fill in."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping

# Few values, so that predicates hit. Each type has those that engines tend to get wrong.
VALUES = {
    "smallint": ["0S", "7S", "-300S"],
    "int": ["0", "1", "2", "-5", "1000000"],
    "bigint": ["0L", "3L", "-9007199254740993L"],
    "double": ["0.5D", "-2.25D", "1e300D", "double('NaN')", "double('-Infinity')"],
    "decimal(9,2)": ["0.00", "1.50", "-1234567.89"],
    "decimal(30,2)": ["0.01", "-1234567890123456789012345678.90"],
    "boolean": ["true", "false"],
    "string": ["'a'", "'b'", "'a b/c=d%20'", "'żółw'", "'it\\'s'", f"'{'long ' * 9}'"],
    "binary": ["X'00FF'", "X''"],
    "date": ["DATE '2024-02-29'", "DATE '1969-12-31'", "DATE '9999-12-31'"],
    "timestamp": ["TIMESTAMP '2024-03-10 02:30:00.123456'", "TIMESTAMP '1960-01-01 00:00:00'"],
    "timestamp_ntz": ["TIMESTAMP_NTZ '2024-03-10 02:30:00.999999'", "TIMESTAMP_NTZ '1970-01-01'"],
    "struct<a:int,b:string>": ["named_struct('a', 1, 'b', 'x')", "named_struct('a', 2, 'b', NULL)"],
    "array<int>": ["array()", "array(1, NULL, 3)"],
    "map<string,int>": ["map()", "map('k', 1, 'l', NULL)"],
    "variant": ["parse_json('{\"a\": [1, 2.5]}')", "parse_json('\"text\"')", "parse_json('null')"],
}
PARTITION_TYPES = ["int", "string", "date", "boolean", "decimal(9,2)", "timestamp"]
UNORDERED_TYPES = {"binary", "struct<a:int,b:string>", "array<int>", "map<string,int>", "variant"}
WIDER_TYPES = {
    "smallint": "int",
    "int": "bigint",
    "decimal(9,2)": "decimal(30,2)",
    "date": "timestamp_ntz",
}
# Each is set from the start, or later, or never.
FEATURES = [
    "'delta.enableDeletionVectors' = 'true'",
    "'delta.enableChangeDataFeed' = 'true'",
    "'delta.columnMapping.mode' = 'name'",
    "'delta.enableRowTracking' = 'true'",
    "'delta.enableTypeWidening' = 'true'",
    "'delta.enableInCommitTimestamps' = 'true'",
    "'delta.checkpointPolicy' = 'v2'",
    "'delta.checkpointInterval' = '3'",
]
KEY = "id"
GENERATED = "twice"
IDENTITY = "serial"
KEYS = 12


class RandomStatements:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._names = 0
        self._columns: dict[str, str] = {}
        self._is_clustered = False
        self._has_computed_columns = False

    def create(self) -> str:
        columns = [f"{KEY} INT" + self._maybe(0.3, " NOT NULL")]
        columns += [self._new_column() for _ in range(self._random.randint(2, 5))]
        properties = [feature for feature in FEATURES if self._chance(0.5)]
        if self._chance(0.25):
            columns.append(f"{GENERATED} INT GENERATED ALWAYS AS ({KEY} * 2)")
        if self._chance(0.25):
            columns.append("status STRING DEFAULT 'new'")
            properties.append("'delta.feature.allowColumnDefaults' = 'supported'")
        if self._chance(0.15):
            columns.append("code CHAR(45)")
        layout = self._maybe(0.2, f"CLUSTER BY ({KEY})")
        self._is_clustered = bool(layout)
        if not layout and self._chance(0.5):
            columns.insert(1, f"part {self._random.choice(PARTITION_TYPES)}")
            layout = "PARTITIONED BY (part)"
        if self._chance(0.15):
            columns.append(f"{IDENTITY} BIGINT GENERATED ALWAYS AS IDENTITY")
        settings = f"TBLPROPERTIES ({', '.join(properties)})" if properties else ""
        return f"CREATE TABLE $TABLE ({', '.join(columns)}) USING DELTA {layout} {settings}"

    def next(self, columns: Mapping[str, str], is_empty: bool) -> str:
        """A statement for a table that now has these columns, from name to type. It may fail."""
        self._columns = {n: kind for n, kind in columns.items() if n not in (GENERATED, IDENTITY)}
        self._has_computed_columns = len(self._columns) < len(columns)
        weights: dict[Callable[[], str], int] = {
            self._insert: 40 if is_empty else 3,
            self._overwrite: 1,
            self._update: 3,
            self._delete: 2,
            self._merge: 5,
            self._alter: 3,
            self._maintain: 2,
        }
        return self._random.choices(list(weights), list(weights.values()))[0]()

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _maybe(self, probability: float, text: str) -> str:
        return text if self._chance(probability) else ""

    def _new_name(self) -> str:
        self._names += 1
        return f"c{self._names}"

    def _new_column(self) -> str:
        return f"{self._new_name()} {self._random.choice(list(VALUES))}"

    def _other_columns(self) -> list[str]:
        """Some of the columns beside the key, and at least one column."""
        names = [name for name in self._columns if name != KEY] or [KEY]
        return self._random.sample(names, self._random.randint(1, len(names)))

    def _value(self, kind: str) -> str:
        value = "NULL" if self._chance(0.2) else self._random.choice(VALUES[kind])
        return f"CAST({value} AS {kind})"

    def _rows(self, columns: Mapping[str, str], keys: list[int]) -> str:
        """A query with these columns, and a row for each key."""
        rows = [
            ", ".join(str(key) if name == KEY else self._value(columns[name]) for name in columns)
            for key in keys
        ]
        return f"SELECT * FROM VALUES ({'), ('.join(rows)}) AS v({', '.join(columns)})"

    def _keys(self, below: int = KEYS) -> list[int]:
        return self._random.sample(range(below), self._random.randint(1, below * 2 // 3))

    def _predicate(self, prefix: str = "") -> str:
        if self._chance(0.25):
            operator = self._random.choice(["AND", "OR", "AND NOT"])
            return f"({self._predicate(prefix)} {operator} {self._predicate(prefix)})"
        name = self._random.choice([KEY, *self._columns])
        kind = self._columns[name]
        if name == KEY:
            tests = ["% 3 = 0", "< 4", ">= 9", "IN (1, 5, 6)", "BETWEEN 3 AND 7", "= 2"]
            return f"{prefix}{KEY} {self._random.choice(tests)}"
        if kind.startswith("struct") and self._chance(0.7):
            return f"{prefix}{name}.a = 1"
        if kind in UNORDERED_TYPES or self._chance(0.2):
            return f"{prefix}{name} IS {self._maybe(0.5, 'NOT ')}NULL"
        operator = self._random.choice(["=", "<>", "<", ">=", "<=>"])
        return f"{prefix}{name} {operator} {self._random.choice(VALUES[kind])}"

    def _assignments(self, prefix: str = "", source: str = "") -> str:
        assignments = []
        for name in self._other_columns()[:3]:
            kind = self._columns[name]
            if source and self._chance(0.7):
                assignments.append(f"{name} = {source}{name}")
            elif kind.startswith("struct") and self._chance(0.5):
                assignments.append(f"{name}.b = 'set'")
            elif kind in ("int", "bigint", "double", "decimal(9,2)") and self._chance(0.5):
                assignments.append(f"{name} = {prefix}{name} + 1")
            else:
                assignments.append(f"{name} = {self._value(kind)}")
        return ", ".join(assignments)

    def _insert(self) -> str:
        names = [KEY, *self._other_columns()] if self._chance(0.3) else list(self._columns)
        columns = {name: self._columns[name] for name in names}
        target = "BY NAME" if self._chance(0.3) else f"({', '.join(columns)})"
        return f"INSERT INTO $TABLE {target} {self._rows(columns, self._keys())}"

    def _overwrite(self) -> str:
        # Spark forgets the clustering columns of a table that it overwrites by name.
        if self._chance(0.5) and not self._is_clustered:
            return f"INSERT OVERWRITE $TABLE BY NAME {self._rows(self._columns, self._keys())}"
        rows = self._rows(self._columns, self._keys(below=self._random.choice([6, 6, 8])))
        return f"INSERT INTO $TABLE REPLACE WHERE {KEY} < 6 {rows}"

    def _update(self) -> str:
        where = self._maybe(0.9, f" WHERE {self._predicate()}")
        return f"UPDATE $TABLE SET {self._assignments()}{where}"

    def _delete(self) -> str:
        return "DELETE FROM $TABLE" + self._maybe(0.95, f" WHERE {self._predicate()}")

    def _clauses(self, when: str, prefixes: list[str], actions: list[str]) -> str:
        """Up to two clauses of one kind. Only the last may lack a condition."""
        clauses = ""
        for left in reversed(range(self._random.choice([0, 1, 1, 2]))):
            condition = f" AND {self._predicate(self._random.choice(prefixes))}"
            condition = self._maybe(1 if left else 0.4, condition)
            clauses += f" WHEN {when}{condition} THEN {self._random.choice(actions)}"
        return clauses

    def _merge(self) -> str:
        columns = dict(self._columns)
        evolution = self._maybe(0.15, " WITH SCHEMA EVOLUTION")
        if evolution:
            columns[self._new_name()] = self._random.choice(["int", "string", "array<int>"])
        keys = self._keys()
        if self._chance(0.1):
            keys.append(keys[0])
        on = f"t.{KEY} = s.{KEY}" + self._maybe(0.2, f" AND {self._predicate('t.')}")
        names = list(dict.fromkeys([KEY, *self._other_columns()]))
        insert = f"INSERT ({', '.join(names)}) VALUES (s.{', s.'.join(names)})"
        update = f"UPDATE SET {self._assignments('t.', 's.')}"
        updates, inserts = [update, "DELETE"], [insert]
        # Spark's `*` wants even generated and identity columns from the source. bayou's does not.
        if not self._has_computed_columns:
            updates.append("UPDATE SET *")
            inserts.append("INSERT *")

        clauses = self._clauses("MATCHED", ["s.", "t."], updates)
        clauses += self._clauses("NOT MATCHED", ["s."], inserts)
        if not clauses or self._chance(0.3):
            actions = [f"UPDATE SET {self._assignments('t.')}", "DELETE"]
            clauses += self._clauses("NOT MATCHED BY SOURCE", ["t."], actions)
        clauses = clauses or f" WHEN NOT MATCHED THEN {insert}"
        source = self._rows(columns, keys)
        return f"MERGE{evolution} INTO $TABLE t USING ({source}) s ON {on}{clauses}"

    def _alter(self) -> str:
        name = self._other_columns()[0]
        actions = [
            f"ADD COLUMN {self._new_column()}{self._maybe(0.3, f' AFTER {KEY}')}",
            f"SET TBLPROPERTIES ({self._random.choice(FEATURES)})",
            f"SET TBLPROPERTIES ({self._random.choice(FEATURES)})",
            f"ADD CONSTRAINT {self._new_name()} CHECK ({KEY} <> {self._random.randrange(KEYS)})",
            f"ALTER COLUMN {name} FIRST",
        ]
        if name != KEY:
            actions += [f"RENAME COLUMN {name} TO {self._new_name()}", f"DROP COLUMN {name}"]
        if name != KEY and self._columns[name] in WIDER_TYPES:
            actions += [f"ALTER COLUMN {name} TYPE {WIDER_TYPES[self._columns[name]]}"] * 3
        return f"ALTER TABLE $TABLE {self._random.choice(actions)}"

    def _maintain(self) -> str:
        return self._random.choice(
            [
                "OPTIMIZE $TABLE",
                f"OPTIMIZE $TABLE ZORDER BY ({KEY})",
                "REORG TABLE $TABLE APPLY (PURGE)",
                "RESTORE TABLE $TABLE TO VERSION AS OF $VERSION",
                "RESTORE TABLE $TABLE TO VERSION AS OF $VERSION",
            ]
        )
