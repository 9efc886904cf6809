"""The three ways to build a MERGE: Delta's builder, its short form, and Spark's `mergeInto`."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import TYPE_CHECKING, Any, Self

from bayou.errors import AnalysisException, ParseException
from bayou.sql._scope import Scope
from bayou.sql._text import quote_dotted, quote_name, split_name
from bayou.sql.column import Column, as_column, as_expression, as_value, flatten

if TYPE_CHECKING:
    from bayou.sql.dataframe import DataFrame

Condition = Column | str | None
Assignments = Mapping[str, Any]

# In the order that SQL wants them.
_MATCHED, _NOT_MATCHED, _BY_SOURCE = "MATCHED", "NOT MATCHED", "NOT MATCHED BY SOURCE"


def checked_assignments(given: Assignments | None, name: str) -> dict[str, Column]:
    """Checks a mapping of columns to Columns or SQL. The messages are those that Delta raises."""
    if given is None:
        raise ValueError(f"'{name}' cannot be None")
    if not isinstance(given, Mapping):
        raise TypeError(f"'{name}' must be a dict of column names and values, not {given!r}")
    for key, value in given.items():
        if not isinstance(key, str):
            raise TypeError(f"Keys of dict in '{name}' must contain only names, not {key!r}")
        if not isinstance(value, Column | str):
            raise TypeError(f"Values of dict in '{name}' must contain only Columns or SQL strings")
    return {key: as_expression(value) for key, value in given.items()}


def set_list(assignments: Mapping[str, Column], scope: Scope) -> str:
    return ", ".join(f"{quote_dotted(k)} = {value._sql(scope)}" for k, value in assignments.items())


def target_of(frame: DataFrame, scope: Scope) -> str:
    """Returns the table that `frame` was loaded from, under its alias in `scope`."""
    if frame._table is None:
        raise AnalysisException(
            "DELTA_UNSUPPORTED_SOURCE",
            "Only a DataFrame loaded straight from a Delta table's newest version can be changed.",
        )
    return f"{frame._table} AS {scope.aliases[0]}"


@dataclass(frozen=True, eq=False)
class _Clause:
    when: str
    condition: Column | None
    action: str
    assignments: Mapping[str, Column] | None = None

    def sql(self, scope: Scope) -> str:
        action = self.action
        if self.assignments is not None and action == "INSERT":
            names = ", ".join(map(quote_dotted, self.assignments))
            values = ", ".join(value._sql(scope) for value in self.assignments.values())
            action += f" ({names}) VALUES ({values})"
        elif self.assignments is not None:
            action += f" SET {set_list(self.assignments, scope)}"
        condition = "" if self.condition is None else f" AND {self.condition._sql(scope)}"
        return f"WHEN {self.when}{condition} THEN {action}"


class DeltaMergeBuilder:
    """`DeltaTable.merge`. Strings are SQL. Each method returns a new builder."""

    def __init__(self, target: DataFrame, source: DataFrame, condition: Column) -> None:
        self._target = target
        self._source = source
        self._condition = condition
        self._clauses: tuple[_Clause, ...] = ()
        self._evolves_schema = False

    def whenMatchedUpdate(
        self, condition: Condition = None, set: Assignments | None = None
    ) -> Self:
        return self._add(_MATCHED, condition, "UPDATE", self._assignments(set, "set"))

    def whenMatchedUpdateAll(self, condition: Condition = None) -> Self:
        return self._add(_MATCHED, condition, "UPDATE SET *")

    def whenMatchedDelete(self, condition: Condition = None) -> Self:
        return self._add(_MATCHED, condition, "DELETE")

    def whenNotMatchedInsert(
        self, condition: Condition = None, values: Assignments | None = None
    ) -> Self:
        return self._add(_NOT_MATCHED, condition, "INSERT", self._assignments(values, "values"))

    def whenNotMatchedInsertAll(self, condition: Condition = None) -> Self:
        return self._add(_NOT_MATCHED, condition, "INSERT *")

    def whenNotMatchedBySourceUpdate(
        self, condition: Condition = None, set: Assignments | None = None
    ) -> Self:
        return self._add(_BY_SOURCE, condition, "UPDATE", self._assignments(set, "set"))

    def whenNotMatchedBySourceDelete(self, condition: Condition = None) -> Self:
        return self._add(_BY_SOURCE, condition, "DELETE")

    def withSchemaEvolution(self) -> Self:
        changed = copy.copy(self)
        changed._evolves_schema = True
        return changed

    def execute(self) -> DataFrame:
        """Commits, and returns the numbers of affected, updated, deleted and inserted rows."""
        query, tables = self._source._plan.query()
        scope = Scope(self._target._plan, self._source._plan, by_name=True)

        order = (_MATCHED, _NOT_MATCHED, _BY_SOURCE)
        clauses = sorted(self._clauses, key=lambda clause: order.index(clause.when))
        lines = [
            "MERGE WITH SCHEMA EVOLUTION" if self._evolves_schema else "MERGE",
            f"INTO {target_of(self._target, scope)}",
            f"USING ({query}) AS {scope.aliases[1]}",
            f"ON {self._condition._sql(scope)}",
            *(clause.sql(scope) for clause in clauses),
        ]
        session = self._target.sparkSession
        return session._frame_of(session._engine.run("\n".join(lines), tables))

    def _assignments(self, given: Assignments | None, name: str) -> Mapping[str, Column]:
        return checked_assignments(given, name)

    def _add(
        self,
        when: str,
        condition: Condition,
        action: str,
        assignments: Mapping[str, Column] | None = None,
    ) -> Self:
        test = None if condition is None else as_expression(condition)
        changed = copy.copy(self)
        changed._clauses += (_Clause(when, test, action, assignments),)
        return changed


class FrameMergeBuilder(DeltaMergeBuilder):
    """`DataFrame.merge`. A value that is no Column and names no column is a literal."""

    def __init__(
        self, target: DataFrame, source: DataFrame, on: str | Sequence[str] | Column
    ) -> None:
        self._scope = Scope(target._plan, source._plan)
        target_of(target, self._scope)  # Refuses any other DataFrame at once.
        terms = [
            target[term] == source[term] if isinstance(term, str) else term
            for term in flatten((on,))
        ]
        if not terms:
            raise ValueError("A merge needs a condition or at least one key")
        super().__init__(target, source, reduce(and_, terms))

    def execute(self) -> DataFrame:
        """Commits, and returns the table's new contents."""
        super().execute()
        return self._target._reloaded()

    def _assignments(self, given: Assignments | None, name: str) -> Mapping[str, Column]:
        if isinstance(given, Mapping):
            given = {key: self._value(value) for key, value in given.items()}
        return checked_assignments(given, name)

    def _value(self, value: Any) -> Column:
        if not isinstance(value, str):
            return as_value(value)
        if self._scope.named(value):
            return as_column(quote_name(value))
        try:
            names_column = self._scope.find(split_name(value))[0] is not None
        except ParseException:
            names_column = False
        return as_column(value) if names_column else as_value(value)


class MergeIntoWriter:
    """`DataFrame.mergeInto`."""

    def __init__(self, target: DataFrame, source: DataFrame, condition: Column) -> None:
        self._builder = DeltaMergeBuilder(target, source, as_expression(condition))

    def whenMatched(self, condition: Condition = None) -> _Action:
        return _Action(self, _MATCHED, condition)

    def whenNotMatched(self, condition: Condition = None) -> _Action:
        return _Action(self, _NOT_MATCHED, condition)

    def whenNotMatchedBySource(self, condition: Condition = None) -> _Action:
        return _Action(self, _BY_SOURCE, condition)

    def withSchemaEvolution(self) -> Self:
        self._builder = self._builder.withSchemaEvolution()
        return self

    def merge(self) -> None:
        self._builder.execute()


@dataclass(frozen=True, eq=False)
class _Action:
    _writer: MergeIntoWriter
    _when: str
    _condition: Condition

    def updateAll(self) -> MergeIntoWriter:
        return self._add("UPDATE SET *")

    def update(self, assignments: Assignments) -> MergeIntoWriter:
        return self._add("UPDATE", checked_assignments(assignments, "assignments"))

    def insertAll(self) -> MergeIntoWriter:
        return self._add("INSERT *")

    def insert(self, assignments: Assignments) -> MergeIntoWriter:
        return self._add("INSERT", checked_assignments(assignments, "assignments"))

    def delete(self) -> MergeIntoWriter:
        return self._add("DELETE")

    def _add(self, action: str, assignments: Mapping[str, Column] | None = None) -> MergeIntoWriter:
        writer = self._writer
        writer._builder = writer._builder._add(self._when, self._condition, action, assignments)
        return writer
