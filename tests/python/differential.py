"""bayou and Delta Spark take turns on one table, with seeded random statements.

    ./dev run python tests/python/differential.py --seeds 20 --steps 16

bayou also runs every statement on a mirror that Spark never touches. After each statement the two
tables must agree, so whatever Spark ran shows what bayou should have done. After each of bayou's
turns, Spark must read from the shared table what bayou does.
"""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from answers import spell_rows, spell_type
from random_statements import IDENTITY, RandomStatements
from spark_process import Outcome, SparkProcess

import bayou

Engine = Callable[[str], Outcome]


class Disagreement(AssertionError):
    pass


def require_equal(what: str, left: object, right: object) -> None:
    if left != right:
        raise Disagreement(f"{what} differ:\n  {left}\n  {right}")


def query(engine: Engine, text: str) -> list[str]:
    """The columns with their types, then the rows in order."""
    outcome = engine(text)
    if outcome.error:
        raise Disagreement(f"{text} failed: {outcome.error}")
    columns = [f"{column.name} {spell_type(column.type)}" for column in outcome.rows.schema]
    return [", ".join(columns), *sorted(spell_rows(outcome.rows))]


@dataclass
class Table:
    folder: Path
    # The version after each statement so far.
    versions: list[int] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"delta.`{self.folder}`"

    def run(self, engine: Engine, statement: str, earlier_step: int) -> Outcome:
        version = self.versions[earlier_step] if self.versions else 0
        outcome = engine(statement.replace("$TABLE", self.name).replace("$VERSION", str(version)))
        commits = (self.folder / "_delta_log").glob("?" * 20 + ".json")
        self.versions.append(max((int(commit.stem) for commit in commits), default=-1))
        return outcome

    def last_changes(self) -> str | None:
        """The change feed of the last statement, if that committed."""
        before, after = self.versions[-2:]
        return f"table_changes('{self.name}', {before + 1}, {after})" if after > before else None


class Match:
    """The statements of one seed."""

    def __init__(self, seed: int, folder: Path, spark: Engine) -> None:
        self._spark = spark
        self._session = bayou.connect(folder, settings={"spark.sql.session.timeZone": "UTC"})
        self._shared = Table(folder / "shared")
        self._mirror = Table(folder / "mirror")
        self._statements = RandomStatements(seed)
        self._random = random.Random(seed)
        self._sparks_turn = seed % 2 == 0
        self.transcript: list[str] = []

    def play(self, steps: int) -> None:
        with self._session:
            self._step(self._statements.create())
            for _ in range(steps):
                is_empty = len(query(self._bayou, f"SELECT 1 FROM {self._mirror.name}")) == 1
                self._step(self._statements.next(self._columns(), is_empty))

    def _bayou(self, statement: str) -> Outcome:
        try:
            return Outcome(self._session.sql(statement).toArrow())
        except bayou.Error as error:
            if error.error_class == "INTERNAL_ERROR":
                raise Disagreement(f"{statement} failed: {error}") from None
            return Outcome(error=str(error))

    def _columns(self) -> dict[str, str]:
        schema = self._session.sql(f"SELECT * FROM {self._mirror.name}").schema
        return {column.name: column.dataType.simpleString() for column in schema}

    def _select_list(self, *left_out: str) -> str:
        return ", ".join(
            f"to_json({name}) AS {name}" if kind == "variant" else name
            for name, kind in self._columns().items()
            if name not in left_out
        )

    def _has(self, table_property: str) -> bool:
        detail = self._bayou(f"DESCRIBE DETAIL {self._mirror.name}").rows.to_pylist()[0]
        return (table_property, "true") in detail["properties"]

    def _step(self, statement: str) -> None:
        self.transcript.append(f"{'Spark' if self._sparks_turn else 'bayou'}: {statement}")
        engine = self._spark if self._sparks_turn else self._bayou
        had_feed = bool(self._mirror.versions) and self._has("delta.enableChangeDataFeed")
        earlier_step = self._random.randrange(len(self._mirror.versions) or 1)
        shared = self._shared.run(engine, statement, earlier_step)
        mirror = self._mirror.run(self._bayou, statement, earlier_step)
        self._compare_outcomes(statement, shared, mirror)

        # A feed cannot be read across every change of the schema.
        has_feed = had_feed and not statement.startswith(("ALTER", "RESTORE"))
        self._compare_tables(has_feed)
        if not self._sparks_turn and not shared.error:
            self._compare_readers(has_feed)
        self._sparks_turn = not self._sparks_turn

    def _compare_outcomes(self, statement: str, shared: Outcome, mirror: Outcome) -> None:
        if bool(shared.error) != bool(mirror.error):
            require_equal(
                "The errors on the shared table and the mirror", shared.error, mirror.error
            )
        if shared.error:
            self.transcript[-1] += f"\n  -- {shared.error[:100]}"
        elif statement.startswith(("UPDATE", "DELETE", "MERGE")):
            require_equal("The counts", shared.rows.to_pylist(), mirror.rows.to_pylist())

    def _compare_tables(self, has_feed: bool) -> None:
        """Identity values are each engine's own choice."""
        items = self._select_list(IDENTITY)
        protocol = "minReaderVersion, minWriterVersion, sort_array(tableFeatures) AS features"
        layout = "partitionColumns, clusteringColumns"
        tables = (self._shared, self._mirror)
        for what, text in [
            ("Rows", f"SELECT {items} FROM $TABLE"),
            ("Definitions", f"SELECT {protocol}, {layout} FROM (DESCRIBE DETAIL $TABLE)"),
        ]:
            answers = [query(self._bayou, text.replace("$TABLE", table.name)) for table in tables]
            require_equal(f"{what} of the shared table and the mirror", *answers)
        if has_feed:
            feeds = [
                query(self._bayou, f"SELECT {items}, _change_type FROM {feed}")[1:] if feed else []
                for feed in (table.last_changes() for table in tables)
            ]
            require_equal("Change feeds of the shared table and the mirror", *feeds)

    def _compare_readers(self, has_feed: bool) -> None:
        items = self._select_list()
        row_ids = ", _metadata.row_id, _metadata.row_commit_version"
        row_ids = row_ids if self._has("delta.enableRowTracking") else ""
        texts = [f"SELECT {items}{row_ids} FROM {self._shared.name}"]
        if has_feed and (feed := self._shared.last_changes()):
            texts.append(f"SELECT {items}, _change_type, _commit_version FROM {feed}")
        for text in texts:
            answers = query(self._spark, text), query(self._bayou, text)
            require_equal(f"Spark's and bayou's answers to {text}", *answers)


def find_disagreement(seed: int, steps: int, folder: Path, spark: SparkProcess) -> str | None:
    """Returns the statements up to the first disagreement, and what that was."""
    match = Match(seed, folder / f"seed-{seed}", spark.run)
    try:
        match.play(steps)
    except Disagreement as disagreement:
        return "\n".join([f"Seed {seed}:", *match.transcript, str(disagreement)])
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=20, help="how many tables")
    parser.add_argument("--steps", type=int, default=16, help="how many statements on each")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the tables")
    options = parser.parse_args()

    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=options.keep is None)
        with SparkProcess(folder) as spark:
            for seed in range(options.first_seed, options.first_seed + options.seeds):
                report = find_disagreement(seed, options.steps, folder, spark)
                print(report or f"Seed {seed} agrees.", flush=True)
                failures += report is not None
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
