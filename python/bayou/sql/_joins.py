"""The steps of a DataFrame over two inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bayou.errors import AnalysisException, IllegalArgumentException
from bayou.sql import _structs
from bayou.sql._plan import Attribute, Item, Plan, derive
from bayou.sql._scope import Scope
from bayou.sql._steps import select, visible_items
from bayou.sql._text import quote_name, quote_names
from bayou.sql.column import Column

_JOINS = {
    "inner": "INNER",
    "cross": "INNER",
    **dict.fromkeys(["outer", "full", "fullouter"], "FULL"),
    **dict.fromkeys(["left", "leftouter"], "LEFT"),
    **dict.fromkeys(["right", "rightouter"], "RIGHT"),
    **dict.fromkeys(["semi", "leftsemi"], "LEFT SEMI"),
    **dict.fromkeys(["anti", "leftanti"], "LEFT ANTI"),
}
_LEFT_ONLY = ("LEFT SEMI", "LEFT ANTI")


def _kind(how: str) -> str:
    if kind := _JOINS.get(how.lower().replace("_", "")):
        return kind
    message = f"There is no join type {how!r}. Use one of: {', '.join(_JOINS)}."
    raise IllegalArgumentException("UNSUPPORTED_JOIN_TYPE", message)


def _sides(left: Plan, right: Plan) -> Scope:
    """A plan that is on both sides stands for neither, so each side gets a step of its own."""
    if left is not right:
        return Scope(left, right)
    scope = Scope(left)
    return Scope(select(scope, scope.sides[0]), select(scope, scope.sides[0]))


def _join(scope: Scope, kind: str, condition: str, items: Sequence[Item]) -> Plan:
    columns = ", ".join(item.sql for item in items)
    relations = f"{scope.relation(0)} {kind} JOIN {scope.relation(1)}"
    return derive(scope.plans, f"SELECT {columns} FROM {relations} ON {condition}", items)


def join_on(left: Plan, right: Plan, condition: Column, how: str) -> Plan:
    scope, kind = _sides(left, right), _kind(how)
    items = scope.sides[0] if kind in _LEFT_ONLY else scope.sides[0] + scope.sides[1]
    return _join(scope, kind, condition._sql(scope), items)


def _key(scope: Scope, side: int, name: str) -> Attribute:
    own = {item.attribute for item in scope.sides[side]}
    found = [attribute for attribute in scope.named(name) if attribute in own]
    if not found:
        raise AnalysisException(
            "UNRESOLVED_USING_COLUMN_FOR_JOIN",
            f"The {('left', 'right')[side]} side of the join has no column {quote_name(name)}. "
            f"It has: {quote_names(a.name for a in scope.plans[side].visible)}.",
        )
    return found[0]


def join_using(left: Plan, right: Plan, names: Sequence[str], how: str) -> Plan:
    """Joins on equal names. Each key comes first and once; its other copies become hidden."""
    scope, kind = _sides(left, right), _kind(how)
    pairs = [(_key(scope, 0, name), _key(scope, 1, name)) for name in names]
    if kind == "FULL":
        keys = [
            Item(f"coalesce({scope.item(a).sql}, {scope.item(b).sql}) AS {quote_name(a.name)}")
            for a, b in pairs
        ]
    else:
        keys = [scope.item(b if kind == "RIGHT" else a) for a, b in pairs]

    copies = [attribute for pair in pairs for attribute in pair]
    items = keys + [item for item in scope.sides[0] if item.attribute not in copies]
    if kind not in _LEFT_ONLY:
        items += [item for item in scope.sides[1] if item.attribute not in copies]
        unused = [a for a in copies if scope.item(a) not in keys]
        items += [Item(scope.item(a).sql, replace(a, hidden=True)) for a in unused]
    condition = " AND ".join(f"{scope.item(a).sql} = {scope.item(b).sql}" for a, b in pairs)
    return _join(scope, kind, condition or "true", items)


def _combine(scope: Scope, operator: str, left: Sequence[Item], right: Sequence[Item]) -> Plan:
    first, second = (
        f"SELECT {', '.join(item.sql for item in items)} FROM {scope.relation(side)}"
        for side, items in enumerate([left, right])
    )
    combined = derive(scope.plans, f"{first} {operator} {second}", [])
    # The columns stay the left side's, though their types may have widened.
    kept = [
        replace(old, type=new.type, label=new.label)
        for old, new in zip(scope.plans[0].visible, combined.attributes, strict=False)
    ]
    return replace(combined, attributes=(*kept, *combined.attributes[len(kept) :]))


def combine(left: Plan, right: Plan, operator: str) -> Plan:
    """Applies a set operator, such as UNION ALL, to columns in the same positions."""
    scope = Scope(left, right)
    return _combine(scope, operator, visible_items(scope, 0), visible_items(scope, 1))


def _by_name(scope: Scope, side: int) -> dict[str, Item]:
    names = [attribute.name for attribute in scope.plans[side].visible]
    items = dict(zip(map(str.lower, names), visible_items(scope, side), strict=True))
    if len(items) < len(names):
        raise AnalysisException("COLUMN_ALREADY_EXISTS", f"Names repeat in {quote_names(names)}.")
    return items


def _with_same_fields(scope: Scope, pair: Sequence[Item], allow_missing: bool) -> Sequence[Item]:
    """UNION pairs the fields of structs by position, so they are put in one order."""
    attributes = [item.attribute for item in pair if item.attribute]
    if len({a.type for a in attributes if "struct<" in a.type}) < 2:
        return pair
    kinds = [scope.plans[0].engine.parse_type(a.type) for a in attributes]
    wanted = _structs.united(kinds[0], kinds[1], allow_missing)
    return [
        Item(f"{_structs.by_name(item.sql, kind, wanted)} AS {quote_name(a.name)}")
        for item, a, kind in zip(pair, attributes, kinds, strict=True)
    ]


def union_by_name(left: Plan, right: Plan, allow_missing: bool) -> Plan:
    scope = Scope(left, right)
    first, second = _by_name(scope, 0), _by_name(scope, 1)
    if not allow_missing and first.keys() != second.keys():
        missing = first.keys() - second.keys()
        raise AnalysisException(
            "UNRESOLVED_COLUMN_AMONG_FIELD_NAMES" if missing else "NUM_COLUMNS_MISMATCH",
            f"Only one side of the union has {quote_names(sorted(first.keys() ^ second.keys()))}. "
            "Pass allowMissingColumns=True to fill the other with NULLs.",
        )
    names = {a.name.lower(): a.name for a in [*right.visible, *left.visible]}
    pairs = []
    for key in first | second:
        null = Item(f"NULL AS {quote_name(names[key])}")
        pair = first.get(key, null), second.get(key, null)
        pairs.append(_with_same_fields(scope, pair, allow_missing))
    return _combine(scope, "UNION ALL", *zip(*pairs, strict=True))
