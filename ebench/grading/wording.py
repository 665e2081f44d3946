"""A fault in plain words, with names for keys."""

from collections.abc import Callable, Iterable, Sequence

from ebench.domain import Cell, Domain
from ebench.domain.names import as_json, words
from ebench.grading.faults import Fault
from ebench.grading.verdict import Change, WrongRow

Label = Callable[[str, Cell], Cell]
"""The name of a table's row in the untouched database."""
_VERBS = {"insert": "added", "update": "changed", "delete": "removed"}
_MAX_CHARACTERS = 80
_MAX_COLUMNS = 3


def shown(value: object) -> str:
    text = as_json(value)
    return text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]}…"


class Wording:
    def __init__(self, domain: Domain, actor: Cell, label: Label, written: Sequence[Change]) -> None:
        """`written` are the rows that the untouched database lacks, or has otherwise."""
        self._domain, self._actor, self._label, self._written = domain, actor, label, written

    def fault(self, fault: Fault) -> str:
        right, made = fault.right, fault.made
        if fault.wrong:
            return self._values(fault.wrong)
        done = _VERBS[fault.change.op]
        if right and made:
            return f"It {done} {self._change(made)}, and should have {done} {self._change(right)}."
        if made:
            return f"It {done} {self._change(made)}, and should not have."
        return f"It should have {done} {self._change(fault.change)}, and did not."

    def _values(self, wrong: WrongRow) -> str:
        right, made, columns = wrong.expected, wrong.actual, wrong.columns[:_MAX_COLUMNS]
        row = self._row(right, without=wrong.columns)
        if left_out := wrong.left_out.get(name := columns[0]):
            return f"In {row}, its {words(name)} does not mention {', '.join(map(shown, left_out))}."
        return f"It gave {row} {self._cells(made, columns)}, and should have given it {self._cells(right, columns)}."

    def _change(self, change: Change) -> str:
        moved = moved_columns(change)[:_MAX_COLUMNS]
        return self._row(change, without=moved) + f" to {self._cells(change, moved)}" * bool(moved)

    def _row(self, change: Change, without: Iterable[str]) -> str:
        """By its name, or else by the rows that it joins. The acting user goes without saying."""
        table, row, noun = (
            self._domain.tables[change.table],
            change.before or change.row,
            self._domain.noun(change.table),
        )
        old_key = row[table.surrogate] if table.surrogate and change.before else None
        if table.label and row[table.label] is not None and (change.before or table.label not in without):
            return f"the {noun} {shown(row[table.label])}{f' [{old_key}]' * (old_key is not None)}"
        known = [
            name
            for name in table.columns
            if (name in table.primary_key or self._domain.keyed_table(change.table, name))
            and name not in (table.surrogate, *without)
            and row[name] is not None
        ]
        others = [name for name in known if not self._is_actor(change.table, name, row[name])]
        whose = self._cells(change, (others or known)[:_MAX_COLUMNS])
        return f"the {noun}{f' {old_key}' * (old_key is not None)}{f' ({whose})' * bool(whose)}"

    def _is_actor(self, table: str, column: str, value: Cell) -> bool:
        return value == self._actor and self._domain.keyed_table(table, column) == self._domain.actor

    def _cells(self, change: Change, columns: Iterable[str]) -> str:
        return ", ".join(self._cell(change.table, name, change.row.get(name)) for name in columns)

    def _cell(self, table: str, column: str, value: Cell) -> str:
        target = self._domain.keyed_table(table, column)
        if target and value is not None and (name := self._name(target, value)) is not None:
            return f"{words(column).removesuffix(' id')} {shown(name)} [{value}]"
        is_boolean = self._domain.type_of(table, column) == "boolean" and value is not None
        return f"{words(column)} {shown(bool(value) if is_boolean else value)}"

    def _name(self, table: str, key: Cell) -> Cell:
        spec = self._domain.tables[table]
        if not (spec.label and spec.surrogate):
            return None
        rows = [each.row for each in self._written if each.table == table and each.row[spec.surrogate] == key]
        return rows[-1][spec.label] if rows else self._label(table, key)


def moved_columns(change: Change) -> list[str]:
    before, after = change.before, change.after
    return [name for name in after if after[name] != before.get(name)] if before and after else []
