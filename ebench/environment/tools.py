"""A declared tool, ready to call."""

import sqlite3
from functools import cached_property
from typing import Any

from ebench.domain import Cell, Domain, Row
from ebench.domain.names import quoted
from ebench.domain.sql import parameters
from ebench.domain.tools import Guard
from ebench.domain.values import stored
from ebench.environment.arguments import (
    SIZE,
    START,
    NothingToChange,
    Refusal,
    Unbound,
    arguments_of,
    read_arguments,
    selecting_columns,
    shown,
)
from ebench.environment.database import Database, insertion
from ebench.environment.integrity import broken_constraint, no_such, settle_references
from ebench.environment.journal import Journal
from ebench.environment.statements import Obstacles, ToolSql, search_values


class BoundTool:
    def __init__(self, domain: Domain, name: str, twin: bool = False) -> None:
        self.domain, self.name, self.spec = domain, name, domain.tools[name]
        self.arguments = arguments_of(domain, self.spec)
        self.sql = ToolSql(domain, self.spec, self.arguments, twin)
        self.fields, self._writes = self.sql.fields, self.spec.writes
        self._referring = [(a.name, a.references) for a in self.arguments if a.references]
        self._clearable = [argument.name for argument in self.arguments if argument.clearable]
        self._page_sql = ""

    def schema(self) -> dict[str, Any]:
        """The OpenAI function schema."""
        description = self.spec.description.strip()
        if self.fields and not self.spec.writes:
            names = ", ".join(field.name for field in self.fields)
            description += f" {'Items have' if self.spec.paged else 'Returns'}: {names}."
        parameters = {
            "type": "object",
            "properties": {argument.name: argument.schema() for argument in self.arguments},
            "required": [argument.name for argument in self.arguments if argument.required],
        }
        function = {"name": self.name, "description": description, "parameters": parameters}
        return {"type": "function", "function": function}

    def call(self, database: Database, journal: Journal, given: dict[str, Any]) -> Any:
        if self.spec.kind == "unbound":
            raise Unbound("This tool is not available here, and nothing was done.")
        values = read_arguments(self.arguments, given) | {"me": journal.actor, "now": self.domain.now}
        for name in self._clearable:
            values[f"_sent_{name}"] = name in given
        try:
            with database.writing(journal) if self._writes else database.reading(journal):
                self._refuse_first(database, self.sql.obstacles, values)
                if not self._writes:
                    return self._page(database, values) if self.spec.paged else self._get(database, values)
                result = self._write(database, values)
                settle_references(database, [(table, (values[name],)) for name, table in self._referring])
                return result
        except sqlite3.IntegrityError as error:
            raise broken_constraint(self.domain, error) from None
        except sqlite3.Error as error:
            raise Refusal(f"{self.name} failed: {error}.") from None

    @cached_property
    def keys_shown(self) -> dict[str, str | None]:
        """For each result field that is a column, the table whose surrogate keys it holds, if any."""
        table = self.spec.table or ""
        return {
            f.name: self.domain.keyed_table(*self.domain.follow(table, f.path)[-1])
            for f in self.fields
            if f.path
        }

    @cached_property
    def plain_numbers(self) -> set[str]:
        """The fields that are amounts, though one may happen to equal a key."""
        numbers = {field.name for field in self.fields if field.type in ("integer", "decimal", "boolean")}
        return {name for name in numbers if not (self.keys_shown[name] or name.lower().endswith("id"))}

    @cached_property
    def _flags(self) -> set[str]:
        """Result fields to show as true or false. A plain query's are known by their names only."""
        if self.fields:
            return {field.name for field in self.fields if field.type == "boolean"}
        columns = [item for table in self.domain.tables.values() for item in table.columns.items()]
        others = {name for name, column in columns if column.type != "boolean"}
        return {name for name, _ in columns} - others

    @cached_property
    def _generated(self) -> dict[str, bool]:
        """The table's generated columns, each with whether it takes the time."""
        columns = self.domain.tables[self.spec.table or ""].columns.items()
        return {name: column.type in ("date", "datetime") for name, column in columns if column.generated}

    def _shown(self, row: Row) -> Row:
        for name in self._flags & row.keys():
            row[name] = shown("boolean", row[name])
        return row

    def _refuse_first(self, database: Database, obstacles: Obstacles, values: Row) -> None:
        sql, causes = obstacles
        for (place,) in database.connection.execute(sql, values).fetchall() if causes else ():
            if place is None:
                continue
            if isinstance(cause := causes[place], Guard):
                raise Refusal(cause.message)
            table = cause.references or ""
            raise no_such(self.domain, table, self.domain.tables[table].primary_key, (values[cause.name],))

    def _page(self, database: Database, values: Row) -> dict[str, Any]:
        page, size = int(values["page"] or 0), int(values.get(SIZE) or self.spec.page_size)
        if page < 1:
            raise Refusal("Pages are numbered from 1.")
        if self.spec.kind == "search":
            values |= search_values(str(values["query"] or ""))
        if not self._page_sql:
            cursor = database.connection.execute(
                f"SELECT {self.sql.columns} {self.sql.source} LIMIT 0", values
            )
            self._page_sql = self.sql.page([column[0] for column in cursor.description])
        offset = int(values.get(START) or min(page - 1, 2**40) * size)
        items = database.rows(self._page_sql, values | {"_offset": offset, "_limit": size})
        total = offset + len(items)
        if len(items) == size or (offset and not items):
            [(total,)] = database.connection.execute(f"SELECT count(*) {self.sql.source}", values)
        items = [self._shown(item) for item in items]
        return {"items": items, "page": page, "total": total, "has_more": offset + size < total}

    def _get(self, database: Database, values: Row) -> Row:
        return self._shown(self._selected(database, values, self.sql.columns)[0])

    def _selected(self, database: Database, values: Row, columns: str) -> list[Row]:
        assert self.spec.table
        if rows := database.rows(f"SELECT {columns} {self.sql.ordered}", values):
            return rows
        by, fields = selecting_columns(self.domain, self.spec), self.domain.tables[self.spec.table].fields
        whose = " of yours" if self.spec.mine else " available" if self.spec.where else ""
        raise no_such(self.domain, self.spec.table, by, tuple(values[fields[column]] for column in by), whose)

    def _write(self, database: Database, values: Row) -> Row:
        table = self.spec.table
        if table is None:
            self._effects(database, values)
            rows = database.rows(self.spec.query, values) if self.spec.query else []
            return self._shown(rows[0]) if rows else {"ok": True}
        if self.spec.kind == "insert":
            return self._insert(database, table, values)
        change = self._update if self.spec.kind == "update" else self._delete
        results = []
        for row in self._selected(database, values, "*"):
            bound = self._bound(table, row, values) | values
            self._refuse_first(database, self.sql.row_obstacles, bound)
            results.append(change(database, table, row, bound))
        return results[0] if len(results) == 1 else {"ok": True, "rows": len(results)}

    def _bound(self, table: str, row: Row, values: Row) -> Row:
        """The arguments, with the row's columns and key as further parameters."""
        spec = self.domain.tables[table]
        key = {f"_key{place}": row[column] for place, column in enumerate(spec.primary_key)}
        return values | {spec.fields[column]: cell for column, cell in row.items()} | key

    def _written(self, database: Database, table: str, values: Row, on_row: str = "") -> Row:
        """The cells that the arguments and `set` give."""
        cells = {
            argument.column: values[argument.name]
            for argument in self.arguments
            if argument.column and (values[argument.name] is not None or values.get(f"_sent_{argument.name}"))
        }
        if self.spec.set:
            [computed] = database.connection.execute(f"{self.sql.set_values} {on_row}", values)
            for column, value in zip(self.spec.set, computed, strict=True):
                cells[column] = self._typed(table, column, value)
        return cells

    def _typed(self, table: str, column: str, value: Cell) -> Cell:
        kind = self.domain.type_of(table, column)
        try:
            return stored(kind, value[:10] if kind == "date" and isinstance(value, str) else value)
        except ValueError as error:
            raise Refusal(f"{column} {error}.") from None

    def _insert(self, database: Database, table: str, values: Row) -> Row:
        spec = self.domain.tables[table]
        cells = self._written(database, table, values)
        if self.spec.mine in spec.columns:
            cells[self.spec.mine] = values["me"]
        for name, dated in self._generated.items():
            if name not in cells:
                cells[name] = (
                    self._typed(table, name, values["now"]) if dated else database.generate(table, name)
                )
        cells = in_canonical_order(self.domain, table, cells)
        database.connection.execute(insertion(table, tuple(cells)), tuple(cells.values()))
        bound = self._bound(table, database.writes[-1][2] or {}, values)
        if (mine := self.spec.mine) and mine not in spec.columns and not database.rows(self.sql.owned, bound):
            raise Refusal(f"That {self.domain.noun(self.domain.follow(table, mine)[1][0])} is not yours.")
        self._effects(database, bound)
        return self._row(database, bound)

    def _update(self, database: Database, table: str, row: Row, values: Row) -> Row:
        spec, where = self.domain.tables[table], self.sql.by_key
        cells = self._written(database, table, values, self.sql.on_row)
        for_effects = {name for effect in self.spec.effects for name in parameters(effect)}
        extras = [a.name for a in self.arguments if a.name in for_effects and a.name in self.spec.parameters]
        if not cells and all(values[name] is None for name in extras):
            raise NothingToChange(*dict.fromkeys([*(a.name for a in self.arguments if a.column), *extras]))
        changes = ", ".join(f"{quoted(column)} = :_new{place}" for place, column in enumerate(cells))
        new = {f"_new{place}": cell for place, cell in enumerate(cells.values())}
        if cells:
            database.connection.execute(
                f"UPDATE {quoted(table)} AS x SET {changes} WHERE {where}", values | new
            )
        old = {f"old_{spec.fields[column]}": cell for column, cell in row.items()}
        bound = old | self._bound(table, row | cells, values)
        self._effects(database, bound)
        return self._row(database, bound)

    def _delete(self, database: Database, table: str, row: Row, values: Row) -> Row:
        result = self._row(database, values) | {"deleted": True}
        database.connection.execute(f"DELETE FROM {quoted(table)} AS x WHERE {self.sql.by_key}", values)
        self._effects(database, values)
        return result

    def _row(self, database: Database, values: Row) -> Row:
        rows = database.rows(self.sql.row, values)
        return self._shown(rows[0]) if rows else {"ok": True}

    def _effects(self, database: Database, values: Row) -> None:
        for effect in self.spec.effects:
            database.rows(effect, values)


def in_canonical_order(domain: Domain, table: str, row: Row) -> Row:
    """A two-sided row with its smaller side first."""
    pairs = domain.tables[table].symmetric
    if not pairs:
        return row
    sides: list[Any] = [row.get(column) for column in next(iter(pairs.items()))]
    if None in sides or sides[0] <= sides[1]:
        return row
    swapped = pairs | {right: left for left, right in pairs.items()}
    return {swapped.get(column, column): cell for column, cell in row.items()}
