"""What a solver changes who does the task, and then does the same to every other row in sight."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ebench.domain import Cell
from ebench.domain.names import quoted
from ebench.environment import Environment, Episode
from ebench.grading import Change

Arguments = dict[str, Any]
_MOST_TRIED = 200  # rows of a list, which bounds the cost where a tool refuses most


def blanket_changes(
    environment: Environment, episode: Episode, reference: Iterable[tuple[str, Arguments]], enough: int
) -> tuple[Change, ...]:
    """The writes are really made, since a row that a tool refuses is no way to be wrong. It stops at `enough`."""
    shown: dict[str, dict[Cell, None]] = defaultdict(dict)
    writes: dict[str, list[Arguments]] = defaultdict(list)
    for tool, arguments in environment.declared(reference):
        result = episode.call_declared(tool, arguments)
        if not (result.ok and tool in environment.tools):
            continue
        if environment.tools[tool].spec.writes:
            writes[tool].append(arguments)
        else:
            for name, cell in _cells(result.value):
                shown[repr((tool, arguments | {"page": 1}, name))][cell] = None
    for tool, calls in writes.items():
        tables = {each.name: each.keys_of or each.references for each in environment.tools[tool].arguments}
        given = (name for name, table in tables.items() if table and calls[-1].get(name) is not None)
        keys = {name: {call.get(name) for call in calls} - {None} for name in given}
        if not keys:
            continue
        aimed = max(reversed(keys), key=lambda name: len(keys[name]))
        # The narrowest list that has a right row, for a blanket over that one must earn nothing either.
        lists = sorted(([*each] for each in shown.values() if not keys[aimed].isdisjoint(each)), key=len)
        before = episode.changes()
        for rows in (*lists, _keys_of(environment, episode, str(tables[aimed]))):
            others = [key for key in rows if key not in keys[aimed]][:_MOST_TRIED]
            # The last, since a correction or an event may have undone an earlier one.
            like = next((call for call in reversed(calls) if call.get(aimed) in rows), calls[-1])
            _write(episode, tool, [like | {aimed: key} for key in others], enough)
            if episode.changes() != before:
                break
    return episode.changes()


def _cells(value: Any, name: str = "") -> Iterator[tuple[str, Cell]]:
    """Each value in a result, with the name of its field."""
    if isinstance(value, dict):
        for field, each in value.items():
            yield from _cells(each, field)
    elif isinstance(value, list):
        for each in value:
            yield from _cells(each, name)
    else:
        yield name, value


def _keys_of(environment: Environment, episode: Episode, table: str) -> list[Cell]:
    key = quoted(environment.domain.tables[table].primary_key[0])
    sql = f"SELECT {key} AS key FROM {quoted(table)} ORDER BY 1 LIMIT {_MOST_TRIED}"
    return [row["key"] for row in environment.query(episode.journal, sql)]


def _write(episode: Episode, tool: str, calls: Sequence[Arguments], enough: int) -> None:
    for arguments in calls:
        if not (enough := enough - episode.call_declared(tool, arguments).ok):
            return
