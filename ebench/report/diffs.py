"""A trial's expected and actual changes, paired for reading, with names beside keys."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import is_
from typing import Any

from ebench.domain import Cell
from ebench.domain.names import as_json
from ebench.environment import Environment
from ebench.grading import Change, Verdict, net
from ebench.grading.answers import same_answer, without_answers

View = dict[str, Any]
_Created = dict[tuple[str, Cell], Cell]


def answers(expected: Any, given: Any) -> View | None:
    """A question's two answers, each as lines of text, or None if it was not given. None for other tasks."""
    if expected is None:
        return None
    return {"expected": _lines(expected), "given": _lines(given), "right": same_answer(expected, given)}


def _lines(answer: Any) -> list[str] | None:
    if answer is None:
        return None
    items = answer if isinstance(answer, list) else [answer]
    return [item if item and isinstance(item, str) else as_json(item) for item in items]


class Differ:
    def __init__(self, environment: Environment) -> None:
        self._domain = environment.domain
        self._targets = {place: self._domain.keyed_table(*place) for place in self._domain.origins}
        self._label = lru_cache(maxsize=50_000)(environment.label)

    def diff(self, expected: Sequence[Change], actual: Sequence[Change], verdict: Verdict) -> View:
        """The faults, each with both of its sides, and then the changes on which the two agree. No answers."""
        verdict = without_answers(verdict)
        wanted, made = self._created(expected), self._created(actual)
        faults: list[View] = [
            {
                "kind": "wrong",
                "expected": self._view(each.expected, wanted, each.columns),
                "actual": self._view(each.actual, made, each.columns, each.left_out),
            }
            for each in verdict.wrong
        ]
        faults += [
            {"kind": "missing", "expected": self._view(change, wanted)}
            for change in _without(verdict.missing, [each.expected for each in verdict.wrong])
        ]
        faults += [
            {"kind": "unexpected", "actual": self._view(change, made)}
            for change in _without(verdict.unexpected, [each.actual for each in verdict.wrong])
        ]
        return {
            "faults": faults,
            "expected": [self._view(c, wanted) for c in self._rest(expected, verdict.missing)],
            "actual": [self._view(c, made) for c in self._rest(actual, verdict.unexpected)],
        }

    def _rest(self, changes: Sequence[Change], faulty: Sequence[Change]) -> list[Change]:
        # A verdict speaks of net changes.
        return sorted(_without(net(self._domain, changes), faulty), key=self._order)

    def _order(self, change: Change) -> tuple[str, str, str]:
        """The same on both sides, whatever keys were generated."""
        own = self._domain.tables[change.table].surrogate if change.op == "insert" else None
        return change.table, change.op, repr([cell for name, cell in change.row.items() if name != own])

    def _created(self, changes: Sequence[Change]) -> _Created:
        return {
            (change.table, change.row.get(table.surrogate)): change.row.get(table.label)
            for change in changes
            if change.op == "insert"
            and (table := self._domain.tables[change.table]).surrogate
            and table.label
        }

    def _view(
        self,
        change: Change,
        created: _Created,
        wrong: Sequence[str] = (),
        left_out: Mapping[str, Sequence[Cell]] | None = None,
    ) -> View:
        table = self._domain.tables[change.table]
        cells = []
        for column, value in change.row.items():
            old = change.before.get(column) if change.before and change.after else value
            if change.op == "update":
                # A row that has no name is known by what it refers to.
                telling = not table.label and bool(self._targets.get((change.table, column)))
            else:
                telling = value is not None
            if not (telling or old != value or column in table.primary_key or column in wrong):
                continue
            cell: View = {"column": column, "value": self._value(change.table, column, value, created)}
            if old != value:
                cell["was"] = self._value(change.table, column, old, created)
            if column in wrong:
                cell["wrong"] = True
            if column in change.free:
                cell["free"] = True
            if column in change.mentions:
                cell["mentions"] = [*map(as_json, change.mentions[column])]
            if left_out and column in left_out:
                cell["left_out"] = [*map(as_json, left_out[column])]
            cells.append(cell)
        name = (change.before or change.row).get(table.label) if table.label else None
        return {
            "table": change.table,
            "op": change.op,
            "name": None if name is None else str(name),
            "cells": cells,
        }

    def _value(self, table: str, column: str, value: Cell, created: _Created) -> list[str]:
        """Its text, since JavaScript rounds large integers, and the name of the row that it refers to."""
        text = str(value) if type(value) is int else as_json(value)
        target = self._targets.get((table, column))
        if (
            value is None
            or not target
            or (target == table and column == self._domain.tables[table].surrogate)
        ):
            return [text]
        name = created[target, value] if (target, value) in created else self._label(target, value)
        return [text] if name is None else [text, str(name)]


def _without(changes: Sequence[Change], removed: Sequence[Change]) -> list[Change]:
    if len(changes) == len(removed) and all(map(is_, changes, removed)):
        return []
    left = Counter(map(_identity, removed))
    kept = []
    for change in changes:
        if left and left[key := _identity(change)] > 0:
            left[key] -= 1
        else:
            kept.append(change)
    return kept


def _identity(change: Change) -> str:
    return json.dumps([change.table, change.before, change.after], sort_keys=True)
