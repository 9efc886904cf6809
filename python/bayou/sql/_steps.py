"""The steps of a DataFrame over one input, each a SELECT."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from bayou.errors import AnalysisException, unsupported
from bayou.sql._engine import fields_of
from bayou.sql._plan import (
    Attribute,
    Block,
    Item,
    Plan,
    derive,
    new_attribute,
    read_result,
    with_labels,
)
from bayou.sql._scope import Scope
from bayou.sql._text import quote_name, quote_names
from bayou.sql.column import Column

_NOT_IN_SCOPE = ("UNRESOLVED_COLUMN", "MISSING_ATTRIBUTES")
_METADATA = "_metadata"


def select(scope: Scope, items: Sequence[Item], clauses: str = "") -> Plan:
    if all(item.attribute and item.attribute.hidden for item in items):
        raise unsupported("a DataFrame without columns")
    block = Block(", ".join(item.sql for item in items), scope.relation(), clauses)
    return derive(scope.plans, block.sql(), items, block)


def visible_items(scope: Scope, side: int = 0) -> list[Item]:
    return [item for item in scope.sides[side] if item.attribute and not item.attribute.hidden]


def items_of(scope: Scope, columns: Sequence[Column]) -> list[Item]:
    """Returns a select list. Naming a hidden column there makes it visible."""
    items = [item for column in columns for item in column._items(scope)]
    return [
        Item(item.sql, replace(item.attribute, hidden=False))
        if item.attribute and item.attribute.hidden
        else item
        for item in items
    ]


def project(plan: Plan, build: Callable[[Scope], Plan]) -> Plan:
    """Returns build(scope of `plan`), where the scope has the table's `_metadata` if need be."""
    try:
        return build(Scope(plan))
    except AnalysisException as error:
        if not error.error_class.startswith(_NOT_IN_SCOPE) or _METADATA not in error.message:
            raise
        return build(Scope(_widened(plan, with_metadata=True)))


def keep_columns(plan: Plan, clauses: Callable[[Scope], str]) -> Plan:
    """Returns the plan with a WHERE, ORDER BY or LIMIT.

    As in Spark, those may mention columns that earlier steps left out, and after an aggregation
    they may mention aggregates.
    """

    def build(scope: Scope) -> Plan:
        return select(scope, scope.sides[0][: len(plan.attributes)], clauses(scope))

    try:
        return build(Scope(plan))
    except AnalysisException as error:
        with contextlib.suppress(AnalysisException):
            if plan.block and plan.block.clauses.startswith(" GROUP BY"):
                return _extend_aggregation(plan, plan.block, clauses)
            if error.error_class.startswith(_NOT_IN_SCOPE):
                return build(Scope(_widened(plan, _METADATA in error.message)))
        raise


def _extend_aggregation(plan: Plan, block: Block, clauses: Callable[[Scope], str]) -> Plan:
    added = clauses(Scope(*plan.inputs))
    if added.startswith(" WHERE"):
        added = " HAVING" + added.removeprefix(" WHERE")
    items = [Item("", attribute) for attribute in plan.attributes]
    return derive(plan.inputs, block.sql() + added, items)


def _widened(plan: Plan, with_metadata: bool) -> Plan:
    """Returns the same rows, with the columns that earlier steps left out as hidden ones."""
    chain = []
    while plan.block and plan.inputs and not plan.block.clauses.startswith(" GROUP BY"):
        chain.append((plan, plan.block))
        plan = plan.inputs[0]

    wider = _with_metadata(plan) if with_metadata else plan
    for step, block in reversed(chain):
        present = {(a.id, a.sides) for a in step.attributes}
        extra = [a for a in wider.attributes if (a.id, a.sides) not in present]
        columns = ", ".join([block.columns, *(quote_name(a.label) for a in extra)])
        source = block.source.replace(step.inputs[0].name, wider.name, 1)
        attributes = with_labels([*step.attributes, *(replace(a, hidden=True) for a in extra)])
        body = Block(columns, source, block.clauses).sql()
        wider = derive([wider], body, [Item("", attribute) for attribute in attributes])
    return wider


def _with_metadata(plan: Plan) -> Plan:
    if plan.inputs or plan.block is None:
        return plan
    body = replace(plan.block, columns=f"{plan.block.columns}, {_METADATA}").sql()
    metadata = new_attribute(fields_of(plan.engine.run(body, plan.tables))[-1])
    attributes = with_labels([*plan.attributes, replace(metadata, hidden=True)])
    return Plan(plan.engine, body, attributes, labelled=False, tables=plan.tables)


def rename(plan: Plan, names: Sequence[str | None]) -> Plan:
    """Renames the visible columns by position. None leaves a column as it is."""
    scope = Scope(plan)
    items = [
        item if name is None else Item(f"{item.sql} AS {quote_name(name)}", metadata=old.metadata)
        for item, old, name in zip(visible_items(scope), plan.visible, names, strict=True)
    ]
    return select(scope, items)


def alias(plan: Plan, name: str) -> Plan:
    scope = Scope(plan)
    items = [
        Item(item.sql, replace(attribute, qualifier=(name,)))
        for item, attribute in zip(visible_items(scope), plan.visible, strict=True)
    ]
    return select(scope, items)


def distinct(plan: Plan) -> Plan:
    scope = Scope(plan)
    items = visible_items(scope)
    columns = ", ".join(item.sql for item in items)
    return derive([plan], f"SELECT DISTINCT {columns} FROM {scope.relation()}", items)


def first_of_each(plan: Plan, keys: Sequence[str]) -> Plan:
    """Keeps the first row for each value of the columns named `keys`."""
    scope = Scope(plan)
    position = Item("monotonically_increasing_id() AS _bayou_position")
    numbered = Scope(select(scope, [*visible_items(scope), position]))
    # A name that no column has is left for the engine to report.
    labels = [a.label for key in keys for a in numbered.named(key)]
    labels += [key for key in keys if not numbered.named(key)]
    window = f"PARTITION BY {', '.join(map(quote_name, labels))} ORDER BY _bayou_position"
    return select(numbered, numbered.sides[0][:-1], f" QUALIFY row_number() OVER ({window}) = 1")


def limit(plan: Plan, count: int) -> Plan:
    return keep_columns(plan, lambda _: f" LIMIT {count:d}")


def drop(plan: Plan, columns: Sequence[Column | str]) -> Plan:
    """Leaves out those columns. As in Spark, one that is not there is ignored."""
    scope = Scope(plan)
    dropped: list[Attribute | None] = []
    for column in columns:
        if isinstance(column, str):
            dropped += scope.named(column)
            continue
        try:
            dropped += [item.attribute for item in column._items(scope)]
        except AnalysisException as error:
            if not error.error_class.startswith(_NOT_IN_SCOPE):
                raise
    labels = {attribute.label for attribute in dropped if attribute}
    kept = [i for i in scope.sides[0] if i.attribute and i.attribute.label not in labels]
    return select(scope, kept)


def unpivot(plan: Plan, kept: int, name_column: str, value_column: str) -> Plan:
    """Turns all but the first `kept` columns into rows."""
    values = quote_names(attribute.label for attribute in plan.attributes[kept:])
    clause = f"{quote_name(value_column)} FOR {quote_name(name_column)} IN ({values})"
    return derive([plan], f"SELECT * FROM {plan.name} UNPIVOT INCLUDE NULLS ({clause})", [])


def materialise(plan: Plan) -> Plan:
    """Returns the same columns, over rows that are computed now."""
    rows = read_result(plan.engine, plan.engine.native().from_arrow(plan.result().collect()))
    return replace(rows, attributes=with_labels(plan.visible))
