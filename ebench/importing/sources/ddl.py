"""The tables in SQLite, PostgreSQL or MySQL DDL, written by a person or by a dump tool."""

import re
from dataclasses import replace

from ebench.domain.values import Cell
from ebench.importing.sources.declared import typed_column
from ebench.importing.sources.expressions import literals
from ebench.importing.sources.outline import ON_DELETE, Gathered, Outline, Place, resolved
from ebench.importing.sources.source import SourceForeignKey
from ebench.importing.sources.statements import Word, Words, items, sql_of, statements

_LISTED = {"VIEW", "TRIGGER", "PROCEDURE", "FUNCTION", "RULE", "POLICY", "EVENT", "AGGREGATE"}
_OBJECTS = _LISTED | {"TABLE", "INDEX", "TYPE", "DOMAIN", "SEQUENCE", "SCHEMA", "EXTENSION", "DATABASE"}
_RULES = {"CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK"}
_OPTIONS = _RULES | {"NOT", "NULL", "DEFAULT", "REFERENCES", "COLLATE", "GENERATED", "AS", "ON", "COMMENT"}
_OPTIONS |= {"AUTO_INCREMENT", "AUTOINCREMENT", "CHARSET", "IDENTITY"}
_FILLER = {"IF", "NOT", "EXISTS", "ONLY", "CONCURRENTLY"}


def read_ddl(text: str, dialect: str, where: str) -> Outline:
    reader = _Reader(Outline(dialect))
    for words in statements(text, dialect, where):
        try:
            reader.statement(words)
        except (IndexError, StopIteration):
            reader.skip(f"a statement that could not be read: {sql_of(words)[:80]}")
    return reader.outline


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.skip = outline.skipped.append
        self.enums: dict[str, tuple[Cell, ...]] = {}
        self.domains: dict[str, Words] = {}

    def statement(self, words: Words) -> None:
        verb = words[0].key
        if verb in ("INSERT", "COPY"):
            self.skip("the rows in the file: to use them, name the database itself")
        at = next((at for at, word in enumerate(words) if word.key in _OBJECTS), 0)
        if not at or verb not in ("CREATE", "ALTER", "DROP"):
            return
        kind, before = words[at].key, _keys(words[:at])
        place, rest = _place(words[at + 1 :])
        if verb == "CREATE" and kind in _LISTED:
            self.skip(f"{kind.lower()} {place[1]}")
        elif (verb, kind) == ("CREATE", "TABLE"):
            self._create(place, rest, before)
        elif (verb, kind) == ("CREATE", "INDEX") and "UNIQUE" in before:
            self._index(words[_keys(words).index("ON") + 1 :] if "ON" in _keys(words) else ())
        elif (verb, kind) == ("CREATE", "TYPE") and _keys(rest[:2]) == ["AS", "ENUM"]:
            self.enums[place[1].casefold()] = literals(rest[2].text, self.outline.dialect)
        elif (verb, kind) == ("ALTER", "TYPE") and _keys(rest[:2]) == ["ADD", "VALUE"]:
            added = next(word.name for word in rest if word.text[0] == "'")
            self.enums[place[1].casefold()] = (*self.enums.get(place[1].casefold(), ()), added)
        elif (verb, kind) == ("CREATE", "DOMAIN"):
            self.domains[place[1].casefold()] = rest[rest[0].key == "AS" :]
        elif kind == "TABLE" and (found := self.outline.find(place)):
            if verb == "DROP":
                del self.outline.tables[found]
            else:
                for action in items(rest):
                    self._alter(found, action)

    def _create(self, place: Place, rest: Words, before: list[str]) -> None:
        if place[1].startswith("sqlite_"):
            return
        if not rest or rest[0].inner is None or {"VIRTUAL", "TEMP", "TEMPORARY", "FOREIGN"} & set(before):
            self.skip(f"table {place[1]}: it is virtual, temporary, a partition or made by a query")
            return
        table = Gathered()
        if _keys(rest[1:2]) == ["INHERITS"]:
            for parent in items(rest[2].inner):
                self._inherit(table, parent)
        inherited = set(table.columns)
        for item in items(rest[0].inner):
            self._item(table, item)
        if _keys(rest[1:2]) == ["INHERITS"] and table.checks and set(table.columns) == inherited:
            self.skip(f"table {place[1]}: it is a partition, by inheritance")
            return
        self.outline.tables[place] = table

    def _inherit(self, table: Gathered, words: Words) -> None:
        if found := self.outline.find(_place(words)[0]):
            table.columns |= self.outline.tables[found].columns
            table.defaults |= self.outline.tables[found].defaults

    def _index(self, words: Words) -> None:
        place, rest = _place(words)
        if "WHERE" in _keys(rest):
            self.skip(f"partial unique index on {place[1]} {sql_of(rest)}")
        elif found := self.outline.find(place):
            self.outline.tables[found].unique.append(_names(rest))

    def _alter(self, place: Place, words: Words) -> None:
        if not (table := self.outline.tables.get(place)):
            return
        verb, rest = words[0].key, _bare(words[1 + (_keys(words[1:2]) == ["COLUMN"]) :])
        keys = _keys(rest)
        column = "".join(resolved([word.name for word in rest[:1]], table.columns))
        if verb == "ADD":
            for item in items(rest[0].inner) or [rest]:
                self._item(table, item)
        elif verb == "MODIFY":
            self._column(table, rest)
        elif verb == "ATTACH" and (found := self.outline.find(_place(rest[1:])[0])):
            del self.outline.tables[found]
            self.skip(f"table {found[1]}: it is a partition of {place[1]}")
        elif verb == "ALTER" and column and keys[1:3] == ["SET", "DEFAULT"]:
            table.defaults[column] = sql_of(rest[3:])
        elif verb == "ALTER" and column and keys[2:] == ["NOT", "NULL"]:
            table.columns[column] = replace(table.columns[column], nullable=keys[1] == "DROP")
        elif verb == "ALTER" and column and "IDENTITY" in keys:
            table.columns[column] = replace(table.columns[column], autoincrement=True)
        elif verb == "DROP" and column:
            del table.columns[column]
            table.defaults.pop(column, None)
        elif verb in ("ALTER", "DROP", "RENAME", "CHANGE"):
            self.skip(f"a change to {place[1]}: {sql_of(words)}")

    def _item(self, table: Gathered, words: Words) -> None:
        first = words[0].key
        if first == "LIKE":
            self._inherit(table, words[1:])
        elif first in _RULES or (first == "EXCLUDE" and "WITH" in sql_of(words).upper().split()):
            self._options(table, words, None)
        elif not _is_index(words):
            self._column(table, words)

    def _column(self, table: Gathered, words: Words) -> None:
        name = "".join(resolved([words[0].name], table.columns)) or words[0].name
        declaration, options = _typed(words[1:])
        if declaration and (base := self.domains.get(_place(declaration)[0][1].casefold())):
            own = Word('"' + name.replace('"', '""') + '"', True)
            declaration, inherited = _typed(base)
            options = (*_renamed(inherited, own), *options)
        named, rest = _place(declaration) if declaration else (("", ""), ())
        column = typed_column(name, f"{named[1]} {sql_of(rest)}")
        values = () if rest else self.enums.get(named[1].casefold(), ())
        if named[1].upper() == "ENUM" and rest:
            values = literals(rest[0].text, self.outline.dialect)
        table.columns[name] = replace(column, type="text", values=values) if values else column
        self._options(table, options, name)
        if column.declared.endswith("unsigned") and not table.columns[name].autoincrement:
            table.checks.append(f"{words[0].text} >= 0")

    def _options(self, table: Gathered, words: Words, column: str | None) -> None:
        keys = _keys(words)
        own: tuple[str, ...] = (column,) if column else ()
        for at, key in enumerate(keys):
            previous, rest = keys[at - 1] if at else "", words[at + 1 :]
            if previous in ("REFERENCES", "."):  # a name, even if it is also a keyword
                continue
            if key == "PRIMARY":
                table.key = own or _names(rest)
            elif key == "UNIQUE":
                table.unique.append(own or _names(rest))
            elif key == "CHECK":
                table.checks.append(sql_of(rest[0].inner or ()))
            elif key == "FOREIGN":
                own = _names(rest)
            elif key == "EXCLUDE":
                self.skip(f"exclusion constraint {sql_of(rest)}")
            elif key == "REFERENCES":
                (schema, parent), rest = _place(rest)
                rule = re.search(r"ON DELETE (CASCADE|SET NULL)", " ".join(_keys(rest)))
                to = _names(rest) if rest and rest[0].inner else ()
                link = SourceForeignKey(own, parent, to, ON_DELETE[rule[1]] if rule else "refuse")
                table.links.append((schema, link))
            elif not column:
                continue
            elif (previous, key) == ("NOT", "NULL"):
                table.columns[column] = replace(table.columns[column], nullable=False)
            elif key in ("AUTO_INCREMENT", "AUTOINCREMENT", "IDENTITY"):
                table.columns[column] = replace(table.columns[column], autoincrement=True)
            elif key == "DEFAULT" and previous not in ("BY", "SET"):
                table.defaults[column] = sql_of((rest[0], *_typed(rest[1:])[0]))
            elif key == "AS" and rest[0].inner:
                self.skip(f"the formula of column {column}, which becomes a plain one: {rest[0].text}")


def _keys(words: Words) -> list[str]:
    return [word.key for word in words]


def _bare(words: Words) -> Words:
    while words and words[0].key in _FILLER:
        words = words[1:]
    return words


def _place(words: Words) -> tuple[Place, Words]:
    """A name that may have a schema, and what follows it."""
    words, schema = _bare(words), ""
    while _keys(words[1:2]) == ["."]:
        schema, words = words[0].name, words[2:]
    return (schema, words[0].name), words[1:]


def _typed(words: Words) -> tuple[Words, Words]:
    """A column's type, and its options."""
    keys = _keys(words)
    ends = (at for at, key in enumerate(keys) if key in _OPTIONS or keys[at : at + 2] == ["CHARACTER", "SET"])
    end = next(ends, len(words))
    return words[:end], words[end:]


def _names(words: Words) -> tuple[str, ...]:
    """The columns in the first parentheses. An expression stays whole, and so matches no column."""
    names = []
    for item in items(next(word.inner for word in words if word.inner is not None)):
        plain = len(item) == 1 or item[1].text.isalpha() or re.fullmatch(r"\(\d+\)|\w+_ops", item[1].text)
        names.append(item[0].name if plain else sql_of(item))
    return tuple(names)


def _is_index(words: Words) -> bool:
    """MySQL's `KEY name (column)`, as opposed to a column named key, such as `key varchar(20)`."""
    group = next((word.inner for word in words[1:5] if word.inner), None)
    if words[0].key not in ("KEY", "INDEX", "FULLTEXT", "SPATIAL") or not group:
        return False
    return group[0].text[0] not in "'0123456789" and not (_OPTIONS | {"ENUM"}) & set(_keys(words[1:4])) - {
        "COMMENT"
    }


def _renamed(words: Words, column: Word) -> Words:
    """A domain type's options, with the column in place of VALUE."""
    found = []
    for word in words:
        if word.inner is not None:
            inner = _renamed(word.inner, column)
            word = Word(f"({sql_of(inner)})", word.spaced, inner)
        found.append(column if word.key == "VALUE" else word)
    return tuple(found)
