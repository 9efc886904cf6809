"""Spells a Column's references for the relations of one statement.

The engine resolves names. But SQL gives a subquery one alias and no way to tell equal names apart,
whereas a DataFrame's columns keep their qualifiers and identities. This bridges that gap.
"""

from __future__ import annotations

import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bayou.errors import AnalysisException
from bayou.sql._plan import Attribute, Item, Plan, unique_name
from bayou.sql._text import join_name, quote_name, split_name

_WORD = r"(?:[^\W\d]\w*|`(?:[^`]|``)*`)"
# Strings and comments are matched only so that they are skipped.
_TOKEN = re.compile(
    rf"""\b[rR](?:'[^']*'|"[^"]*")|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|--[^\n]*|/\*.*?\*/"""
    rf"|(?<![\w.])(?P<name>{_WORD}(?:\.{_WORD})*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Named:
    """`col("a.b")`."""

    parts: tuple[str, ...]


@dataclass(frozen=True)
class Bound:
    """`df.a`: a column of one particular plan."""

    plan: Plan
    attribute: Attribute


@dataclass(frozen=True)
class Star:
    """`*` or `a.*`; with a plan, `df["*"]`."""

    qualifier: tuple[str, ...] = ()
    plan: Plan | None = None
    # With a plan, what the names must match.
    pattern: re.Pattern[str] | None = None


@dataclass(frozen=True)
class UserSql:
    """`expr("a.b + 1")`."""

    text: str


# A piece of an expression. A str is finished SQL, and a function makes some from the scope.
Part = str | Named | Bound | Star | UserSql | Callable[["Scope"], str]


def names_in(sql: str) -> set[str]:
    """Returns, in lower case, every word of `sql` that could name a column."""
    dotted = filter(None, (token["name"] for token in _TOKEN.finditer(sql)))
    return {part.lower() for name in dotted for part in split_name(name)}


def _answers_to(attribute: Attribute, qualifier: Sequence[str]) -> bool:
    tail = attribute.qualifier[-len(qualifier) :]
    return [part.lower() for part in tail] == [part.lower() for part in qualifier]


def _own_alias(plan: Plan) -> str | None:
    aliases = {attribute.qualifier[-1] for attribute in plan.attributes if attribute.qualifier}
    return aliases.pop() if len(aliases) == 1 else None


def _aliases(plans: Sequence[Plan]) -> list[str]:
    own = [_own_alias(plan) for plan in plans]
    folded = [alias and alias.lower() for alias in own]
    return [
        alias if alias and folded.count(alias.lower()) == 1 else unique_name("side")
        for alias in own
    ]


class Scope:
    """The columns of one plan, or of the two sides of a join or a merge."""

    def __init__(self, *plans: Plan, by_name: bool = False) -> None:
        """With `by_name`, the statement reads the plans' results rather than their labels."""
        self.plans = plans
        self.aliases = [quote_name(alias) for alias in _aliases(plans)]
        shared = set[int]()
        if len(plans) == 2:
            shared = {a.id for a in plans[0].attributes} & {a.id for a in plans[1].attributes}

        self.sides: list[list[Item]] = []
        for plan, alias in zip(plans, self.aliases, strict=True):
            prefix = f"{alias}." if len(plans) > 1 else ""
            attributes = (
                replace(a, sides=(*a.sides, plan)) if a.id in shared else a for a in plan.attributes
            )
            if by_name:
                attributes = (replace(a, label=a.name) for a in attributes if not a.hidden)
            self.sides.append([Item(prefix + quote_name(a.label), a) for a in attributes])
        self._sql = {i.attribute: i.sql for side in self.sides for i in side if i.attribute}

    def meaning(self, expressions: Mapping[Attribute, str]) -> Scope:
        """Returns this scope, with those columns spelled as those expressions."""
        changed = copy.copy(self)
        changed._sql = {**self._sql, **expressions}
        return changed

    def relation(self, side: int = 0) -> str:
        return f"{self.plans[side].name} AS {self.aliases[side]}"

    def item(self, attribute: Attribute) -> Item:
        return Item(self._sql[attribute], attribute)

    def render(self, parts: Iterable[Part]) -> str:
        return "".join(part if isinstance(part, str) else self._spell(part) for part in parts)

    def passed_through(self, part: Part) -> list[Item] | None:
        """Returns the columns that `part` stands for, unless it is more than a list of columns."""
        match part:
            case Bound():
                return [self.item(self.locate(part))]
            case Named(parts):
                attribute, fields = self.find(parts)
                if attribute is None or fields:
                    return None
                # As in Spark, the result has the name as it was typed.
                shown = replace(attribute, name=parts[-1], hidden=False)
                return [Item(self._sql[attribute], shown)]
            case Star(plan=Plan() as plan, pattern=pattern):
                chosen = (a for a in plan.visible if not pattern or pattern.fullmatch(a.name))
                return [self.item(self.locate(Bound(plan, a))) for a in chosen]
            case Star(()):
                return [self.item(a) for a in self._sql if not a.hidden]
            case Star(qualifier):
                return [self.item(a) for a in self._sql if _answers_to(a, qualifier)] or None
        return None

    def named(self, name: str) -> list[Attribute]:
        """Returns the visible columns of that name, ignoring case."""
        return [a for a in self._by_name.get(name.lower(), []) if not a.hidden]

    def locate(self, reference: Bound) -> Attribute:
        """Returns the column of this scope that `reference` means."""
        plan, wanted = reference.plan, reference.attribute
        known = len(wanted.sides)
        copies = [
            a
            for a in self._sql
            if a.id == wanted.id
            and a.sides[:known] == wanted.sides
            and (len(a.sides) == known or any(s.descends_from(plan) for s in a.sides[known:]))
        ]
        if not copies:
            raise AnalysisException(
                "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
                f"The column {quote_name(wanted.name)} belongs to another DataFrame, or was "
                f"replaced or dropped. Use col({wanted.name!r}) to find it by name.",
            )
        if len(self.plans) == 1 and len({a.sides for a in copies}) == 1:
            return copies[0]

        direct = [a for a in copies if plan in a.sides]
        inherited = [a for a in copies if a.sides[known:] and a.sides[known].descends_from(plan)]
        for choice in (copies, direct, inherited):
            if len(choice) == 1:
                return choice[0]
        raise AnalysisException(
            "AMBIGUOUS_COLUMN_REFERENCE",
            f"Both sides of a join have the column {quote_name(wanted.name)} from one DataFrame. "
            f"Give each an alias, as in df.alias('a'), and use col('a.{wanted.name}').",
        )

    @cached_property
    def _by_name(self) -> dict[str, list[Attribute]]:
        index = defaultdict(list)
        for attribute in self._sql:
            index[attribute.name.lower()].append(attribute)
        return dict(index)

    def find(self, parts: tuple[str, ...]) -> tuple[Attribute | None, tuple[str, ...]]:
        """Returns the column that a dotted name begins with, if any, and the rest of the name."""
        for size in reversed(range(len(parts))):
            found = self._by_name.get(parts[size].lower(), [])
            if size:
                found = [a for a in found if _answers_to(a, parts[:size])]
            elif len(self.plans) > 1:
                break  # Which sides a bare name may mean depends on the clause.
            found = [a for a in found if not a.hidden] or found[:1]
            if len({(a.id, a.sides) for a in found}) > 1:
                options = ", ".join(join_name([*a.qualifier, a.name]) for a in found)
                message = f"Reference {join_name(parts)} is ambiguous, could be: [{options}]."
                raise AnalysisException("AMBIGUOUS_REFERENCE", message)
            if found:
                return found[0], parts[size + 1 :]
        return None, parts

    def _spell_name(self, parts: tuple[str, ...]) -> str | None:
        attribute, fields = self.find(parts)
        if attribute is None:
            return None
        return ".".join([self._sql[attribute], *map(quote_name, fields)])

    def _respell(self, token: re.Match[str]) -> str:
        """Rewrites a qualified name in a user's SQL, if the engine could not resolve it."""
        parts = split_name(token["name"]) if token["name"] else ()
        if len(parts) < 2:
            return token[0]
        attribute, fields = self.find(parts)
        if attribute is None or len(fields) == len(parts) - 1:
            return token[0]
        aliased = quote_name(parts[0]).lower() in map(str.lower, self.aliases)
        if aliased and attribute.label == attribute.name:
            return token[0]
        return self._spell_name(parts) or token[0]

    def _spell(self, part: Named | Bound | Star | UserSql | Callable[[Scope], str]) -> str:
        match part:
            case Named(parts):
                return self._spell_name(parts) or join_name(parts)
            case Bound():
                return self._sql[self.locate(part)]
            case Star(qualifier):
                items = self.passed_through(part)
                if items is None:
                    return f"{self._spell(Named(qualifier))}.*"
                return ", ".join(item.sql for item in items)
            case UserSql(text):
                # The line break ends a trailing comment.
                return _TOKEN.sub(self._respell, text) + ("\n" if "--" in text else "")
        return part(self)
