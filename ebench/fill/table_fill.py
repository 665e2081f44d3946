"""One table's fill, checked and compiled: the steps that make a row, and the rules that it must meet."""

import re
from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter
from operator import itemgetter

from ebench.domain import Cell, Row
from ebench.domain.names import quoted
from ebench.fill.columns import column_draw, implied_draw, spelled
from ebench.fill.database import Database, FillError, Unfit
from ebench.fill.order import NO_FILL, late_links, link_fill, nullable_columns
from ebench.fill.parents import Parents
from ebench.fill.scope import Draw, Scope

TRIES = 500
_NUMBERED_AFTER = 30  # redraws of a taken text before a number is added to it

Step = Callable[[Row, int], None]


class TableFill:
    tries = TRIES

    def __init__(self, database: Database, name: str) -> None:
        domain = database.domain
        self.database = database
        self.name = name
        self.table = table = domain.tables[name]
        self.scopes = {column: Scope(database, name, column) for column in table.columns}
        links = domain.references_from(name)
        self._linked = {column for link in links for column in link.columns}
        # The widest first, because it settles the columns that it shares with the others.
        self.parents = [
            Parents(self.scopes[link.columns[-1]], link)
            for link in sorted(links, key=lambda link: -len(link.columns))
            if link_fill(domain, link).source is None
        ]
        late = late_links(domain)
        self.late = [parents for parents in self.parents if parents.link in late]
        self._steps = self._ordered_steps()
        self._taken: dict[tuple[str, ...], set[tuple[Cell, ...]]] = {
            group: set() for group in (table.primary_key, *table.unique_sets)
        }
        self._limits = [
            (
                column,
                [spelled(scope, value) for value in spec.values],
                spelled(scope, spec.min),
                spelled(scope, spec.max),
            )
            for column, scope in self.scopes.items()
            if (spec := scope.spec).values or spec.min is not None or spec.max is not None
        ]
        self._lengths = {column: spec.max_length for column, spec in table.columns.items() if spec.max_length}
        self._required = [column for column, spec in table.columns.items() if not spec.nullable]
        self._parameters = {f"c{index}": column for index, column in enumerate(table.columns)}
        cells = ", ".join(f":{name} AS {quoted(column)}" for name, column in self._parameters.items())
        checks = ", ".join(f"({check}\n)" for check in table.checks)
        self._checks = f"SELECT {checks} FROM (SELECT {cells}) AS {quoted(name)}"

    def _ordered_steps(self) -> list[Step]:
        steps: dict[str, list[Step]] = {column: [] for column in self.scopes}
        needs: dict[str, list[str]] = {column: [] for column in self.scopes}
        for parents in self.parents:
            link = parents.link
            if parents in self.late:
                empty = nullable_columns(self.database.domain, link)
                # A required reference to its own table points at the row itself until the others exist.
                for column, to in zip(link.columns, link.to, strict=True):
                    if column in empty:
                        steps[column].append(_assign(column, lambda row: None))
                    elif not empty and link.parent != self.name:
                        # A stand-in, until the table that it refers to is filled.
                        steps[column].append(_assign(column, implied_draw(self.scopes[column])))
                    elif not empty and column != to:
                        steps[column].append(_assign(column, itemgetter(to)))
                        needs[column].append(to)
                continue
            first = next((column for column in link.columns if steps[column]), link.columns[0])
            steps[first].append(parents.pick)
            needs[first] += [column for column in parents.scope.needs if column not in link.columns]
            for column in link.columns:
                if column != first:
                    steps[column].append(_nothing)
                    needs[column].append(first)
        for column, scope in self.scopes.items():
            if not steps[column] or (scope.spec.fill or NO_FILL).source:
                steps[column].insert(0, _assign(column, column_draw(scope)))
                needs[column] += scope.needs
        self._needs = needs
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            cycle = error.args[1]
            cause = f"depends on itself: {' -> '.join(cycle[::-1])}"
            raise FillError(self.scopes[cycle[0]].at, cause) from None
        return [step for column in order for step in steps.get(column, ()) if step is not _nothing]

    def make(self, given: Row) -> Row:
        """A row with the given cells that meets every constraint. Raises Unfit if no draw does."""
        for tries in range(self.tries):
            try:
                row = self.completed(given, tries)
                self._claim(row, given, tries)
            except Unfit:
                if tries == self.tries - 1:
                    raise
            else:
                break
        return {column: row[column] for column in self.table.columns}

    def completed(self, given: Row, tries: int = 0) -> Row:
        """One draw of the cells that are not given. Raises Unfit, but does not look at other rows."""
        row = dict(given)
        for step in self._steps:
            step(row, tries)
        if self.table.symmetric:
            self._orient(row)
        self._check(row)
        return row

    def dependents(self, columns: Iterable[str]) -> set[str]:
        """These columns, and all whose fill reads them."""
        found = set(columns)
        while more := {column for column, needs in self._needs.items() if found & set(needs)} - found:
            found |= more
        return found

    def _orient(self, row: Row) -> None:
        pairs = list(self.table.symmetric.items())
        one, other = row[pairs[0][0]], row[pairs[0][1]]
        if one is None or other is None:
            return
        if one == other:
            raise Unfit(
                f"the two sides {' and '.join(pairs[0])}, which must differ",
                parents_ran_out=True,
                columns=pairs[0],
            )
        if _below(other, one):
            for left, right in pairs:
                row[left], row[right] = row[right], row[left]

    def _check(self, row: Row) -> None:
        for column in self._required:
            if row.get(column) is None:
                raise Unfit(f"the column {column}, which is not nullable", columns=[column])
        for column, values, low, high in self._limits:
            cell = row[column]
            if cell is not None and (
                (values and cell not in values) or _below(cell, low) or _below(high, cell)
            ):
                raise Unfit(f"the values, min or max of {column}", columns=[column])
        for column, length in self._lengths.items():
            if len(str(row[column] or "")) > length:
                raise Unfit(f"the max_length of {column}", columns=[column])
        if self.table.checks:
            cells = {name: row[column] for name, column in self._parameters.items()}
            results = self.database.run(("tables", self.name, "checks"), self._checks, cells)[0]
            for check, result in zip(self.table.checks, results, strict=True):
                if result == 0:
                    named = [
                        c for c in self.table.columns if re.search(rf"(?i)(?<!\w){re.escape(c)}(?!\w)", check)
                    ]
                    raise Unfit(f'the check "{check}"', columns=named)

    def _claim(self, row: Row, given: Row, tries: int, numbered: tuple[str, ...] = ()) -> None:
        claims = [(group, taken, (*map(row.__getitem__, group),)) for group, taken in self._taken.items()]
        for group, taken, cells in claims:
            if cells not in taken:
                continue
            if (
                tries >= _NUMBERED_AFTER
                and (column := self._numberable(group, given))
                and column not in numbered
            ):
                number = f" {self.database.random.randint(2, 2 ** min(tries - 27, 30))}"
                room = max(self._lengths[column] - len(number), 1) if column in self._lengths else None
                row[column] = f"{str(row[column])[:room]}{number}"
                self._check(row)
                return self._claim(row, given, tries, (*numbered, column))
            raise Unfit(
                f"the unique columns ({', '.join(group)})",
                parents_ran_out=self._linked >= set(group),
                columns=group,
            )
        for _, taken, cells in claims:
            if None not in cells:
                taken.add(cells)
        return None

    def _numberable(self, group: tuple[str, ...], given: Row) -> str | None:
        """A made-up text in the group. Word lists run out at a large scale, and that should not be fatal."""
        for column in group:
            scope = self.scopes[column]
            made_up = (scope.spec.fill or NO_FILL).source in ("pattern", "faker")
            if made_up and scope.kind == "text" and column not in given and column not in self._linked:
                return column
        return None


def _assign(column: str, draw: Draw) -> Step:
    def step(row: Row, tries: int) -> None:
        if column not in row:
            row[column] = draw(row)

    return step


def _nothing(row: Row, tries: int) -> None:
    """Marks a column that another column's step sets."""


def _below(one: Cell, other: Cell) -> bool:
    if one is None or other is None:
        return False
    return str(one) < str(other) if isinstance(one, str) or isinstance(other, str) else one < other
