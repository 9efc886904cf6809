"""What a DataFrame is made of: a SELECT over other plans, each of which becomes a common table."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bayou import _native
from bayou.sql._engine import Engine, Tables, fields_of
from bayou.sql._text import quote_name, quote_names
from bayou.sql.types import _from_json

_NUMBERS = itertools.count(1)
_NUMERIC_TYPES = ("tinyint", "smallint", "int", "bigint", "float", "double", "decimal")
_LABEL_SUFFIX = re.compile(r"#_bayou_\d+")


def unique_name(kind: str) -> str:
    return f"_bayou_{kind}{next(_NUMBERS)}"


@dataclass(slots=True, eq=False)
class Attribute:
    """A column of a plan. It never changes, though `frozen` would make it too slow to create."""

    name: str
    # The type, as CAST takes it.
    type: str
    # Its name in SQL, which unlike `name` is unique within the plan.
    label: str
    # Stays the same while the column passes through steps unchanged. `df.x` refers to it.
    id: int = field(default_factory=_NUMBERS.__next__)
    # The column answers to every tail of this name.
    qualifier: tuple[str, ...] = ()
    # A hidden column can be named, but is no part of `*` or of the result.
    hidden: bool = False
    # For each join that had this id on both sides, the side that this copy came from.
    sides: tuple[Plan, ...] = ()
    # What the script has attached to it. The engine knows nothing of that.
    metadata: Mapping[str, Any] | None = None

    @property
    def is_numeric(self) -> bool:
        return self.type.partition("(")[0] in _NUMERIC_TYPES


@dataclass(frozen=True, slots=True)
class Item:
    """An entry of a select list."""

    sql: str
    # The column that it passes through, if it computes nothing.
    attribute: Attribute | None = None
    # For the column that it computes.
    metadata: Mapping[str, Any] | None = None

    def result(self, column: dict[str, Any]) -> Attribute:
        """`column` is the engine's description of it."""
        return self.attribute or replace(new_attribute(column), metadata=self.metadata)


@dataclass(frozen=True)
class Block:
    """The parts of a SELECT over one relation, to which more columns could be added."""

    columns: str
    source: str
    clauses: str = ""

    def sql(self) -> str:
        return f"SELECT {self.columns} FROM {self.source}{self.clauses}"


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    engine: Engine
    # A query over the names of `inputs` and `tables`, with a column for each attribute.
    body: str
    attributes: tuple[Attribute, ...]
    # Whether the body's own column names are the attributes' labels.
    labelled: bool
    inputs: tuple[Plan, ...] = ()
    tables: Tables = field(default_factory=dict)
    block: Block | None = None
    # The select list, if later columns may join it, and the step whose list this one joined.
    open_items: tuple[Item, ...] = ()
    absorbed: Plan | None = None
    # Whether those items give the same values each time.
    is_deterministic: bool = False
    name: str = field(default_factory=lambda: unique_name("step"))

    @property
    def visible(self) -> list[Attribute]:
        return [attribute for attribute in self.attributes if not attribute.hidden]

    def with_metadata(self, metadata: Sequence[Mapping[str, Any] | None]) -> Plan:
        """Gives it to the attributes by position. None leaves one as it is."""
        pairs = zip(self.attributes, metadata, strict=True)
        changed = (a if new is None else replace(a, metadata=new) for a, new in pairs)
        return replace(self, attributes=tuple(changed), open_items=())

    def lineage(self) -> list[Plan]:
        """Returns this plan and all that it reads, each once and after its inputs."""
        ordered: dict[Plan, None] = {}
        pending = [self]
        while pending:
            missing = [plan for plan in pending[-1].inputs if plan not in ordered]
            if missing:
                pending += reversed(missing)
            else:
                ordered[pending.pop()] = None
        return list(ordered)

    def descends_from(self, other: Plan) -> bool:
        for step in self.lineage():
            part: Plan | None = step
            while part is not None and part is not other:
                part = part.absorbed
            if part is other:
                return True
        return False

    def query(self) -> tuple[str, Tables]:
        """Returns a query for the visible columns, and the tables to bind for it."""
        steps = self.lineage()
        tables = {name: table for step in steps for name, table in step.tables.items()}
        if self.labelled and all(a.label == a.name and not a.hidden for a in self.attributes):
            last = steps.pop().body
        else:
            columns = (f"{quote_name(a.label)} AS {quote_name(a.name)}" for a in self.visible)
            last = f"SELECT {', '.join(columns)} FROM {self.name}"
        return _with([step._definition() for step in steps], last), tables

    def result(self) -> _native.Result:
        """Returns the rows, as of the tables' current versions."""
        for bound in self.tables.values():
            # A command has run already, and its result may lack the column that a SELECT needs.
            if not bound.is_query and self.labelled:
                return bound
        return self.engine.run(*self.query())

    def _definition(self) -> str:
        labels = "" if self.labelled else f" ({quote_names(a.label for a in self.attributes)})"
        return f"{self.name}{labels} AS ({self.body})"

    def stand_in(self, attributes: Sequence[Attribute]) -> str:
        """Defines a table of the same name, with those columns, that costs nothing to analyse."""
        nulls = (f"CAST(NULL AS {a.type}) AS {quote_name(a.label)}" for a in attributes)
        return f"{self.name} AS (SELECT {', '.join(nulls)})"


def _with(definitions: Sequence[str], query: str) -> str:
    return "WITH " + ",\n".join(definitions) + f"\n{query}" if definitions else query


def with_labels(attributes: Iterable[Attribute]) -> tuple[Attribute, ...]:
    """Labels each attribute with its name, unless that name is ambiguous or already taken."""
    attributes = list(attributes)
    distinct = {(a.name.lower(), a.id, a.sides) for a in attributes if not a.hidden}
    meanings = Counter(name for name, _, _ in distinct)
    taken: set[str] = set()
    labelled = []
    for position, attribute in enumerate(attributes):
        name = attribute.name.lower()
        plain = name not in taken and meanings[name] == (0 if attribute.hidden else 1)
        if plain:
            taken.add(name)
        label = attribute.name if plain else f"{attribute.name}#_bayou_{position}"
        labelled.append(attribute if attribute.label == label else replace(attribute, label=label))
    return tuple(labelled)


def new_attribute(column: dict[str, Any], qualifier: tuple[str, ...] = ()) -> Attribute:
    name = _LABEL_SUFFIX.sub("", column["name"])
    return Attribute(name, _from_json(column["type"])._sql(), name, qualifier=qualifier)


def _attributes(columns: list[dict[str, Any]], items: Sequence[Item]) -> list[Attribute]:
    if len(items) == len(columns):
        return [item.result(column) for item, column in zip(items, columns, strict=True)]
    # A generator or a struct's star made several columns, so positions say nothing.
    by_label = {item.attribute.label: item.attribute for item in items if item.attribute}
    return [by_label.pop(column["name"], new_attribute(column)) for column in columns]


def analyse(inputs: Sequence[Plan], body: str) -> list[dict[str, Any]]:
    """Checks a query over plans and returns its columns. The plans' depth costs nothing."""
    stand_ins = [plan.stand_in(plan.attributes) for plan in dict.fromkeys(inputs)]
    return fields_of(inputs[0].engine.run(_with(stand_ins, body)))


def derive(
    inputs: Sequence[Plan], body: str, items: Sequence[Item], block: Block | None = None
) -> Plan:
    """Returns the plan of a query over `inputs`, whose select list is `items`."""
    columns = analyse(inputs, body)
    attributes = with_labels(_attributes(columns, items))
    labelled = [column["name"] for column in columns] == [a.label for a in attributes]
    return Plan(inputs[0].engine, body, attributes, labelled, tuple(inputs), block=block)


def _leaf(
    engine: Engine, source: str, result: _native.Result, tables: Tables, qualifier: tuple[str, ...]
) -> Plan:
    columns = fields_of(result)
    attributes = with_labels(new_attribute(column, qualifier) for column in columns)
    labelled = [column["name"] for column in columns] == [a.label for a in attributes]
    # Naming the columns keeps the plan valid when its table gains one.
    listed = quote_names(a.name for a in attributes) if labelled and attributes else "*"
    block = Block(listed, source)
    return Plan(engine, block.sql(), attributes, labelled, tables=tables, block=block)


def read_source(engine: Engine, source: str, qualifier: tuple[str, ...] = ()) -> Plan:
    """Returns the plan of a FROM item, such as a table's name."""
    return _leaf(engine, source, engine.run(f"SELECT * FROM {source}"), {}, qualifier)


def read_result(engine: Engine, result: _native.Result, qualifier: tuple[str, ...] = ()) -> Plan:
    name = unique_name("rows")
    return _leaf(engine, name, result, {name: result}, qualifier)
