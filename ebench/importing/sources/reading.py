"""From what a user typed after `--from` to a source."""

import codecs
import re
from pathlib import Path

import sqlalchemy as sa

from ebench.errors import InputError
from ebench.importing.sources.ddl import read_ddl
from ebench.importing.sources.server import read_server
from ebench.importing.sources.source import Source
from ebench.importing.sources.sqlite_file import read_sqlite
from ebench.importing.sources.statements import dialect_of

MAX_DDL_BYTES = 100 * 2**20
_KINDS = (
    "Name a SQLite file, a URL such as postgresql://user@host/shop, or a file of CREATE TABLE statements."
)


def read_source(spec: str) -> Source:
    """A SQLite file, a SQLAlchemy URL or a DDL file. No message holds a URL's password."""
    where = "The database"
    if "://" not in spec:
        # A mistyped URL, or `host=... password=...`, may hold a password too.
        where = "The source" if re.search(r":.*@|password\s*=", spec, re.I) else spec
        source = _read_file(Path(spec), where)
    elif (url := _url(spec)).get_backend_name() == "sqlite":
        source = _read_file(Path(url.database or ""), url.database or where)
    else:
        source = read_server(url)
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


def _read_file(path: Path, where: str) -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(16)
            if data == b"SQLite format 3\0":
                return read_sqlite(path)
            data += file.read(MAX_DDL_BYTES)
    except OSError as error:
        raise InputError(f"{where} cannot be read: {error.strerror}.\n{_KINDS}") from None
    if data.startswith(b"PGDMP"):
        raise InputError(f"{where} is a pg_dump archive.\nRun `pg_restore --schema-only -f shop.sql` on it.")
    if data.startswith((b"\x1f\x8b", b"PK\3\4")):
        raise InputError(f"{where} is compressed.\nUnpack it first.")
    if len(data) > MAX_DDL_BYTES:
        raise InputError(f"{where} is over {MAX_DDL_BYTES >> 20} MB.\nDump the schema without its rows.")
    text = re.sub(r"\r\n?", "\n", _decoded(data))
    if "\0" in text[:1000]:
        raise InputError(f"{where} is neither text nor a SQLite database.\n{_KINDS}")
    return read_ddl(text, dialect_of(text), where).source()


def _decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if data[:4].count(0) == 2:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        named = re.search(rb"(?:client_encoding = '|SET NAMES )(\w+)", data[:5000])
        name = (
            named[1].decode().lower().replace("win", "cp").replace("utf8mb4", "utf8") if named else "cp1252"
        )
        try:
            return data.decode(name, "replace")
        except LookupError:
            return data.decode("cp1252", "replace")
