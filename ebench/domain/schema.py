"""A domain's tables as a SQLAlchemy schema."""

import sqlite3
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex, CreateTable

from ebench.domain.spec import Domain
from ebench.domain.values import ColumnType, stored

# Everything else is text, in the one spelling that `stored` gives.
_SQL_TYPES: dict[ColumnType, Any] = {"integer": sa.BigInteger, "boolean": sa.BigInteger, "decimal": sa.Float}


def metadata(domain: Domain) -> sa.MetaData:
    """The tables with their keys, checks and indexes. Columns take values as `stored` spells them."""
    schema = sa.MetaData()
    for name, spec in domain.tables.items():
        table = sa.Table(name, schema, *(_column(domain, name, column) for column in spec.columns))
        table.append_constraint(sa.PrimaryKeyConstraint(*spec.primary_key))
        for group in spec.unique_sets:
            table.append_constraint(sa.UniqueConstraint(*group))
        for check in spec.checks:
            table.append_constraint(sa.CheckConstraint(sa.literal_column(check)))
        _limit_values(domain, table)
    for number, link in enumerate(domain.references):
        table, parent = schema.tables[link.table], schema.tables[link.parent]
        table.append_constraint(sa.ForeignKeyConstraint(link.columns, [parent.c[to] for to in link.to]))
        sa.Index(f"reference_{number}", *(table.c[column] for column in link.columns))
    return schema


def _column(domain: Domain, table: str, name: str) -> sa.Column[Any]:
    spec, kind = domain.tables[table].columns[name], domain.type_of(table, name)
    default = None if spec.default is None else sa.literal(stored(kind, spec.default))
    sql_type = _SQL_TYPES.get(kind, sa.Text)
    return sa.Column(
        name, sql_type, nullable=spec.nullable, server_default=default, autoincrement=False, quote=True
    )


def _limit_values(domain: Domain, table: sa.Table) -> None:
    for name, spec in domain.tables[table.name].columns.items():
        column, kind = table.c[name], domain.type_of(table.name, name)
        limits: list[sa.ColumnElement[bool]] = []
        if allowed := spec.values or ((False, True) if kind == "boolean" else ()):
            limits.append(column.in_([stored(kind, value) for value in allowed]))
        if spec.min is not None:
            limits.append(column >= stored(kind, spec.min))
        if spec.max is not None:
            limits.append(column <= stored(kind, spec.max))
        if spec.max_length:
            limits.append(sa.func.length(column) <= spec.max_length)
        for limit in limits:
            table.append_constraint(sa.CheckConstraint(limit))


def statements(domain: Domain) -> list[str]:
    """The DDL, in an order that is the same in every process."""
    dialect = sqlite.dialect()
    found: list[CreateTable | CreateIndex] = []
    for table in metadata(domain).tables.values():
        found += [CreateTable(table), *map(CreateIndex, sorted(table.indexes, key=lambda i: str(i.name)))]
    return [str(statement.compile(dialect=dialect)).strip() for statement in found]


def empty_database(domain: Domain, file: Path | None = None) -> sqlite3.Connection:
    """The tables without rows: in a new file, or in memory to check SQL against."""
    connection = (
        sqlite3.connect(file)
        if file
        else sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    )
    for statement in statements(domain):
        connection.execute(statement)
    return connection
