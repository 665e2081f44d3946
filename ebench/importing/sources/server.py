"""A database behind a SQLAlchemy URL, read in one read-only transaction."""

import warnings
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa

from ebench.errors import InputError
from ebench.importing.sources.ddl import read_ddl
from ebench.importing.sources.declared import typed_column
from ebench.importing.sources.outline import ON_DELETE, Gathered, Outline, Place
from ebench.importing.sources.rows import Raw, with_rows
from ebench.importing.sources.source import Source, SourceColumn, SourceForeignKey

_DIALECTS = {"postgresql": "postgres", "mysql": "mysql", "mariadb": "mysql"}
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
_PARTITIONS = """SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relispartition AND relkind IN ('r', 'p')"""
_ROUTINES = {
    "postgres": """SELECT 'trigger', tgname FROM pg_trigger WHERE NOT tgisinternal UNION
        SELECT CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, proname FROM pg_proc p
        JOIN pg_namespace n ON n.oid = pronamespace WHERE nspname NOT IN ('pg_catalog', 'information_schema')
        AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE objid = p.oid AND deptype = 'e') UNION
        SELECT 'view', matviewname FROM pg_matviews UNION
        SELECT 'exclusion constraint', conname FROM pg_constraint WHERE contype = 'x' ORDER BY 1, 2""",
    "mysql": """SELECT 'trigger', trigger_name FROM information_schema.triggers
        WHERE trigger_schema = database() UNION SELECT lower(routine_type), routine_name
        FROM information_schema.routines WHERE routine_schema = database()""",
}


def read_server(url: sa.URL, only: Sequence[str]) -> Source:
    url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
    if not (dialect := _DIALECTS.get(url.get_backend_name())):
        raise InputError(
            f"{url.get_backend_name()} databases cannot be read.\n"
            "Name a PostgreSQL, MySQL or SQLite database, or a DDL file."
        )
    if dialect == "mysql" and not url.database:
        raise InputError("The URL names no database.\nEnd it with one, as in mysql://user@host/shop.")
    with _explained(url):
        options = {"connect_timeout": "15"} | dict(url.query)
        engine = sa.create_engine(
            url.set(query=options), poolclass=sa.NullPool, isolation_level="REPEATABLE READ"
        )
        connection = engine.connect()
        try:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            outline = _reflect(connection, dialect)
            source = outline.source(only)
        except BaseException:
            connection.close()
            raise
    places = {name: place for place, name in outline.names().items()}

    def table(name: str) -> sa.TableClause:
        return sa.table(places[name][1], schema=places[name][0] or None)

    def count(name: str) -> int:
        with _explained(url):
            return connection.execute(sa.select(sa.func.count()).select_from(table(name))).scalar_one()

    def read(name: str, step: int) -> Iterator[Raw]:
        columns = [_selected(c, dialect).label(f"c{at}") for at, c in enumerate(source.table(name).columns)]
        query = sa.select(*columns).select_from(table(name))
        if step > 1:
            numbered = query.add_columns(sa.func.row_number().over().label("n")).subquery()
            query = sa.select(*list(numbered.c)[:-1]).where(numbered.c.n % step == 0)
        with _explained(url), connection.execute(query.execution_options(yield_per=2000)) as result:
            yield from map(tuple, result)

    weakref.finalize(read, connection.close)
    return with_rows(source, count, read)


def _selected(column: SourceColumn, dialect: str) -> sa.ColumnElement[Any]:
    """PostgreSQL's values come as text, because a driver stops at one that Python lacks, such as infinity."""
    value: sa.ColumnElement[Any] = sa.column(column.name)
    if dialect != "postgres" or column.type == "blob":
        return value
    if column.declared == "money":
        value = sa.cast(value, sa.Numeric)
    return sa.cast(sa.func.to_json(value) if column.type == "json" else value, sa.Text)


@contextmanager
def _explained(url: sa.URL) -> Iterator[None]:
    shown = f"{url.get_backend_name()}://{url.host or ''}/{url.database or ''}"
    try:
        yield
    except (ImportError, sa.exc.NoSuchModuleError):
        extra = f"'open-ebench[{_DIALECTS[url.get_backend_name()]}]'"
        raise InputError(
            f"{shown}: the driver for {url.drivername} is not installed.\n"
            f"Run `pip install {extra}`, and start the URL with {url.get_backend_name()}://."
        ) from None
    except (sa.exc.SQLAlchemyError, ValueError, TypeError) as error:
        message = f"{shown} cannot be read: {str(getattr(error, 'orig', error)).strip().splitlines()[0]}"
        for secret in filter(None, (url.password, url.query.get("password"))):
            message = message.replace(str(secret), "***").replace(quote(str(secret), safe=""), "***")
        raise InputError(f"{message}\nCheck the address, and that this user may read every table.") from None


def _reflect(connection: sa.Connection, dialect: str) -> Outline:
    outline = _postgres(connection) if dialect == "postgres" else _mysql(connection)
    outline.skipped += [f"{kind} {name}" for kind, name in connection.exec_driver_sql(_ROUTINES[dialect])]
    return outline


def _mysql(connection: sa.Connection) -> Outline:
    """From the server's own DDL, in which SQLAlchemy misses a column's checks and some defaults."""
    connection.exec_driver_sql("SET SESSION sql_mode = '', sql_quote_show_create = 1")
    inspector, quote = sa.inspect(connection), connection.dialect.identifier_preparer.quote_identifier
    names = sorted(inspector.get_table_names())
    ddl = (connection.exec_driver_sql(f"SHOW CREATE TABLE {quote(name)}").one()[1] for name in names)
    outline = read_ddl(";\n".join(ddl), "mysql", "The database", lines=False)
    outline.skipped += [f"view {name}" for name in inspector.get_view_names()]
    return outline


def _postgres(connection: sa.Connection) -> Outline:
    inspector, outline = sa.inspect(connection), Outline("postgres")
    connection.exec_driver_sql("SET LOCAL search_path = pg_catalog")  # so every parent names its schema
    schemas = [name for name in inspector.get_schema_names() if name != "information_schema"]
    partitions = {tuple(row) for row in connection.exec_driver_sql(_PARTITIONS)}
    with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):  # an unknown type is text
        for schema in schemas:
            outline.skipped += [f"view {name}" for name in inspector.get_view_names(schema)]
            for name in sorted(inspector.get_table_names(schema)):
                if (schema, name) in partitions:
                    outline.skipped.append(f"table {name}: it is a partition")
                else:
                    outline.tables[schema, name] = _table(inspector, (schema, name))
    return outline


def _table(inspector: sa.Inspector, place: Place) -> Gathered:
    table, at = Gathered(), (place[1], place[0] or None)
    for found in inspector.get_columns(*at):
        name, kind, declaration = found["name"], getattr(found["type"], "data_type", found["type"]), ""
        values = tuple(getattr(kind, "enums", ()))
        with suppress(sa.exc.CompileError):
            declaration = "enum" if values else kind.compile(inspector.dialect)
        table.columns[name] = replace(
            typed_column(name, declaration),
            nullable=found["nullable"],
            autoincrement=found.get("autoincrement") is True,
            values=values,
        )
        if found["default"] is not None:
            table.defaults[name] = found["default"]
        if computed := found.get("computed"):
            table.skipped.append(
                f"the formula of column {name}, which becomes a plain one: {computed['sqltext']}"
            )
    table.key = tuple(inspector.get_pk_constraint(*at)["constrained_columns"])
    table.unique = [tuple(rule["column_names"]) for rule in inspector.get_unique_constraints(*at)]
    for index in inspector.get_indexes(*at):
        if index["unique"]:
            names = tuple(map(str, index.get("expressions") or index["column_names"]))
            if "postgresql_where" in index.get("dialect_options", {}):
                table.skipped.append(f"partial unique index on {place[1]} ({', '.join(names)})")
            else:
                table.unique.append(names)
    for link in inspector.get_foreign_keys(*at):
        rule = ON_DELETE.get(link.get("options", {}).get("ondelete", "").upper(), "refuse")
        columns, to = tuple(link["constrained_columns"]), tuple(link["referred_columns"])
        table.links.append(
            (link["referred_schema"] or "", SourceForeignKey(columns, link["referred_table"], to, rule))
        )
    table.checks = [check["sqltext"] for check in inspector.get_check_constraints(*at)]
    return table
