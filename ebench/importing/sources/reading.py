"""From what a user typed after `--from` to a source."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa
from charset_normalizer import from_bytes

from ebench.errors import InputError
from ebench.importing.sources.ddl import read_ddl
from ebench.importing.sources.server import read_server
from ebench.importing.sources.source import Source
from ebench.importing.sources.sqlite_file import read_sqlite
from ebench.importing.sources.statements import dialect_named, dialect_of

MAX_DDL_BYTES = 100 * 2**20
# Among code pages, charset-normalizer misreads a schema's few accents, and at times prefers one to UTF-8.
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_MESS = 0.5  # its default is for prose, and refuses SQL that is thick with signs
_KINDS = (
    "Name a SQLite file, a URL such as postgresql://user@host/shop, or a file of CREATE TABLE statements."
)
_NOT_SQL = {
    r"^ *ActiveRecord::Schema\b|^ *create_table[ (]+[\":]": (
        "a Rails schema",
        "`SCHEMA_FORMAT=sql bin/rails db:schema:dump`, and name db/structure.sql",
    ),
    r"^ *(datasource|generator|model)\s+\w+\s*\{": (
        "a Prisma schema",
        "`npx prisma migrate diff --from-empty --to-schema prisma/schema.prisma --script > schema.sql` "
        "(before Prisma 7, --to-schema-datamodel), and name schema.sql",
    ),
}


def read_source(spec: str, dialect: str | None = None, tables: Sequence[str] = ()) -> Source:
    """A SQLite file, a SQLAlchemy URL or a DDL file. No message holds a URL's password."""
    where, dialect = "The database", None if dialect is None else dialect_named(dialect)
    if "://" not in spec:
        # A mistyped URL, or `host=... password=...`, may hold a password too.
        where = "The source" if re.search(r":.*@|password\s*=", spec, re.I) else spec
        source = _read_file(Path(spec), where, dialect, tables)
    elif (url := _url(spec)).get_backend_name() == "sqlite":
        source = _read_file(Path(url.database or ""), url.database or where, dialect, tables)
    else:
        _refuse_dialect(dialect)
        source = read_server(url, tables)
    if not source.tables:
        raise InputError("\n".join((f"{where} holds no table.", *source.skipped[:5], _KINDS)))
    return source


def _url(spec: str) -> sa.URL:
    try:
        url = sa.make_url(spec)
        if "@" not in f"{url.host}{url.database}" or url.get_backend_name() == "sqlite":
            return url
    except (sa.exc.ArgumentError, ValueError):
        pass
    raise InputError(
        "The URL cannot be read.\nWrite it as postgresql://user:password@host:5432/shop, with %40 for an @."
    )


def _refuse_dialect(dialect: str | None) -> None:
    if dialect:
        raise InputError("--dialect is for a DDL file, and the source is a database.\nLeave it out.")


def _read_file(path: Path, where: str, dialect: str | None, tables: Sequence[str]) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(16)
            if data == b"SQLite format 3\0":
                _refuse_dialect(dialect)
                return read_sqlite(path, tables)
            data += file.read(MAX_DDL_BYTES)
    except OSError as error:
        raise InputError(f"{where} cannot be read: {error.strerror}.\n{_KINDS}") from None
    if data.startswith(b"PGDMP"):
        raise InputError(f"{where} is a pg_dump archive.\nRun `pg_restore --schema-only -f shop.sql` on it.")
    if data.startswith((b"\x1f\x8b", b"PK\3\4")):
        raise InputError(f"{where} is compressed.\nUnpack it first.")
    if len(data) > MAX_DDL_BYTES:
        raise InputError(f"{where} is over {MAX_DDL_BYTES >> 20} MB.\nDump the schema without its rows.")
    unicode = from_bytes(data, cp_isolation=_UNICODE, threshold=_MESS, preemptive_behaviour=False).best()
    encoding = _declared_encoding(data)
    # A dump's rows may hold raw bytes, which no encoding reads.
    text = re.sub(r"\r\n?", "\n", str(unicode) if unicode else data.decode(encoding, "replace"))
    if "\0" in text[:1000]:
        raise InputError(f"{where} is neither text nor a SQLite database.\n{_KINDS}")
    for mark, (what, remedy) in _NOT_SQL.items():
        if re.search(mark, text, re.M) and not re.search(r"(?im)^CREATE TABLE", text):
            raise InputError(f"{where} is {what}, not SQL.\nRun {remedy}.")
    source = read_ddl(text, dialect or dialect_of(text), where).source(tables)
    return source if unicode or repr(source.tables).isascii() else replace(source, read_as=encoding)


def _declared_encoding(dump: bytes) -> str:
    """Python's name for the encoding that pg_dump or mysqldump names at the top, else for Windows-1252."""
    named = re.search(r"(?:client_encoding = '|SET NAMES )(utf8|\w+)", dump[:5000].decode("latin-1"))
    name = named[1].lower().replace("win", "cp").replace("koi8", "koi8_") if named else "cp1252"
    try:
        return codecs.lookup(name).name
    except LookupError:  # such as SQL_ASCII, which says that the server never knew
        return "cp1252"
