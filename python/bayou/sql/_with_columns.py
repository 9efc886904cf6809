"""withColumn. Scripts call it in long loops, so steps that are independent share one SELECT."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bayou.errors import AnalysisException
from bayou.sql._plan import Item, Plan
from bayou.sql._scope import Scope, names_in
from bayou.sql._steps import select
from bayou.sql._text import quote_name
from bayou.sql.column import Column

# A generator changes the rows that its neighbours see, and a star depends on every column.
_NEEDS_OWN_STEP = re.compile(r"(explode|inline|stack|json_tuple)\w*`?\s*\(|[(,.]\s*\*", re.I)


def replace_columns(scope: Scope, columns: Mapping[str, Column]) -> Plan:
    """Replaces the columns of those names, and adds the others at the end."""
    expressions = {name: column._sql(scope) for name, column in columns.items()}
    fresh = {n.lower(): Item(f"{sql} AS {quote_name(n)}") for n, sql in expressions.items()}
    if len(fresh) < len(columns):
        raise AnalysisException("COLUMN_ALREADY_EXISTS", f"The names {list(columns)} repeat.")

    (previous,) = scope.plans
    pairs = zip(previous.attributes, scope.sides[0], strict=True)
    items = [item if a.hidden else fresh.get(a.name.lower(), item) for a, item in pairs]
    items += [item for name, item in fresh.items() if not scope.named(name)]
    plan = select(scope, items)

    text = ", ".join(expressions.values())
    if not plan.labelled or _NEEDS_OWN_STEP.search(text):
        return plan
    if previous.open_items and _computed_labels(previous).isdisjoint(names_in(text)):
        return _absorb(plan, items, previous)
    return replace(plan, open_items=tuple(items))


def _computed_labels(plan: Plan) -> set[str]:
    pairs = zip(plan.attributes, plan.open_items, strict=True)
    return {attribute.label.lower() for attribute, item in pairs if item.attribute is None}


def _absorb(plan: Plan, items: Sequence[Item], previous: Plan) -> Plan:
    """Returns `plan` as a SELECT over the input of `previous`, which does the work of both."""
    assert previous.block
    # A column that passes through keeps its position.
    merged = tuple(previous.open_items[i] if it.attribute else it for i, it in enumerate(items))
    block = replace(previous.block, columns=", ".join(item.sql for item in merged))
    return replace(
        plan,
        body=block.sql(),
        inputs=previous.inputs,
        block=block,
        open_items=merged,
        absorbed=previous,
    )
