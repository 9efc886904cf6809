"""withColumn. Scripts call it in long loops, so steps share one SELECT where they can."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bayou.errors import AnalysisException
from bayou.sql._engine import fields_of
from bayou.sql._plan import Block, Item, Plan, new_attribute, with_labels
from bayou.sql._scope import Scope, names_in
from bayou.sql._steps import select
from bayou.sql._text import quote_name
from bayou.sql.column import Column

# A generator changes the rows that its neighbours see, and a star depends on every column.
_NEEDS_OWN_STEP = re.compile(r"(explode|inline|stack|json_tuple)\w*`?\s*\(|[(,.]\s*\*", re.I)
_WINDOW_OR_SUBQUERY = re.compile(r"\b(OVER|SELECT)\b", re.I)

# Each SELECT costs the planner time for every column. Past this many, repeating a short expression
# in the steps that use its column is cheaper.
_MANY_STEPS = 16
_LONGEST_REPEATED = 600


def replace_columns(scope: Scope, columns: Mapping[str, Column]) -> Plan:
    """Replaces the columns of those names, and adds the others at the end."""
    expressions = {name: column._sql(scope) for name, column in columns.items()}
    if len(set(map(str.lower, columns))) < len(columns):
        raise AnalysisException("COLUMN_ALREADY_EXISTS", f"The names {list(columns)} repeat.")

    (previous,) = scope.plans
    items = _select_list(scope, expressions)
    text = ", ".join(expressions.values())
    plan = None
    if not _NEEDS_OWN_STEP.search(text):
        # A failure is better told with all the columns in sight.
        with contextlib.suppress(AnalysisException):
            plan = _select_narrowly(scope, items, names_in(text))
    if plan is None:
        return select(scope, items)

    if not previous.open_items:
        return plan
    used = _computed(previous, names_in(text))
    if not used:
        return _absorb(plan, items, previous)
    # withField checks its struct against the previous step, where the input's names may be gone.
    with contextlib.suppress(AnalysisException):
        if inlined := _inline(scope, columns, used):
            return _absorb(plan, _select_list(scope, inlined), previous)
    return plan


def _select_list(scope: Scope, expressions: Mapping[str, str]) -> list[Item]:
    fresh = {n.lower(): Item(f"{sql} AS {quote_name(n)}") for n, sql in expressions.items()}
    pairs = zip(scope.plans[0].attributes, scope.sides[0], strict=True)
    items = [item if a.hidden else fresh.get(a.name.lower(), item) for a, item in pairs]
    return items + [item for name, item in fresh.items() if not scope.named(name)]


def _select_narrowly(scope: Scope, items: Sequence[Item], mentioned: set[str]) -> Plan | None:
    """Like `select`, but the engine checks only the new columns. None if names are ambiguous."""
    (previous,) = scope.plans
    # One column that passes through shows up an aggregate.
    kept = next(([item] for item in items if item.attribute), [])
    checked = [item for item in items if not item.attribute] + kept
    mentioned = mentioned | {item.attribute.label.lower() for item in kept if item.attribute}
    inputs = [a for a in previous.attributes if a.label.lower() in mentioned]
    result = previous.engine.run(
        f"WITH {previous.stand_in(inputs or previous.attributes)} "
        f"SELECT {', '.join(item.sql for item in checked)} FROM {scope.relation()}"
    )

    fields = iter(fields_of(result))
    unlabelled = [item.attribute or new_attribute(next(fields)) for item in items]
    attributes = with_labels(unlabelled)
    if not kept or any(a is not b for a, b in zip(attributes, unlabelled, strict=True)):
        return None
    block = Block(", ".join(item.sql for item in items), scope.relation())
    return Plan(
        previous.engine,
        block.sql(),
        attributes,
        labelled=True,
        inputs=(previous,),
        block=block,
        open_items=tuple(items),
        is_deterministic=result.is_deterministic,
    )


def _computed(plan: Plan, labels: set[str]) -> list[int]:
    """The positions of the columns among `labels` that the plan's own SELECT computes."""
    pairs = enumerate(zip(plan.attributes, plan.open_items, strict=True))
    return [i for i, (a, item) in pairs if item.attribute is None and a.label.lower() in labels]


def _inline(scope: Scope, columns: Mapping[str, Column], used: list[int]) -> dict[str, str] | None:
    """Spells `columns` over the input of the previous step, if that is safe and worthwhile."""
    (previous,) = scope.plans
    if not previous.is_deterministic or len(previous.lineage()) < _MANY_STEPS:
        return None

    meanings, stand_ins = {}, {}
    for position in used:
        attribute = previous.attributes[position]
        sql = previous.open_items[position].sql.removesuffix(f" AS {quote_name(attribute.name)}")
        # Functions may name fields after a nested column, and a plain name may be a padded CHAR.
        if "<" in attribute.type or _WINDOW_OR_SUBQUERY.search(sql) or sql.endswith("`"):
            return None
        # The cast keeps a constant from being taken for a literal, whose type rules differ.
        meanings[attribute] = f"CAST({sql} AS {attribute.type})"
        stand_ins[attribute] = f"CAST(NULL AS {attribute.type})"

    # SQL that the user wrote goes through unchanged, and so still names the column.
    blind = ", ".join(column._sql(scope.meaning(stand_ins)) for column in columns.values())
    if _computed(previous, names_in(blind)):
        return None
    inlined = {name: column._sql(scope.meaning(meanings)) for name, column in columns.items()}
    return inlined if max(map(len, inlined.values())) <= _LONGEST_REPEATED else None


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
        is_deterministic=plan.is_deterministic and previous.is_deterministic,
    )
