"""What APPLY CHANGES must leave in a table, from all events at once and in their order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

Values = tuple[str | None, ...]
# A key and its values; for type 2 also the start and the end.
Row = tuple[int | str | None, ...]


class Event(NamedTuple):
    key: int | None
    sequence: int
    op: str  # U for an upsert, D for a delete, T for a truncate.
    values: Values


@dataclass(frozen=True)
class Rules:
    keeps_history: bool = False
    ignores_nulls: bool = False
    tracked: tuple[int, ...] | None = None  # Positions in the values, or None for all.


def _states(
    key: int, first: Values | None, events: Iterable[Event], rules: Rules
) -> Iterator[tuple[int, Values | None]]:
    """Gives each sequence at which the key has an event, and its values from then on."""
    current = first
    own = (event for event in events if event.key == key or event.op == "T")
    for event in sorted(own, key=lambda event: (event.sequence, event.op != "T")):
        if event.op != "U":
            current = None
        elif rules.ignores_nulls and current is not None:
            pairs = zip(current, event.values, strict=True)
            current = tuple(old if new is None else new for old, new in pairs)
        else:
            current = event.values
        yield event.sequence, current


def _versions(
    key: int, first: Values | None, events: Iterable[Event], rules: Rules
) -> Iterator[Row]:
    def tracked(values: Values) -> Values:
        return values if rules.tracked is None else tuple(values[i] for i in rules.tracked)

    start, current = None, first
    for sequence, values in _states(key, first, events, rules):
        if current is None or values is None or tracked(values) != tracked(current):
            if current is not None:
                yield (key, *current, start, sequence)
            start = sequence
        current = values
    if current is not None:
        yield (key, *current, start, None)


def expected_rows(initial: dict[int, Values], events: set[Event], rules: Rules) -> list[Row]:
    rows: list[Row] = []
    for key in initial.keys() | {event.key for event in events if event.key is not None}:
        if rules.keeps_history:
            rows += _versions(key, initial.get(key), events, rules)
            continue
        states = [
            initial.get(key),
            *(values for _, values in _states(key, initial.get(key), events, rules)),
        ]
        if states[-1] is not None:
            rows.append((key, *states[-1]))
    return sorted(rows, key=repr)
