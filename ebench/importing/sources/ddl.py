"""The tables in a script of DDL, written by a person or by a dump tool.

A statement is applied, or is known to hold no table, column or key, or is reported with its line.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from ebench.importing.sources.clauses import Clause, clause_of
from ebench.importing.sources.definitions import Definer, Types, brief, listed, members
from ebench.importing.sources.inserted import insert
from ebench.importing.sources.outline import Gathered, Outline, Place, at_line, resolved
from ebench.importing.sources.source import SAMPLE_ROWS
from ebench.importing.sources.statements import Statement, statements

_LISTED = ("VIEW", "TRIGGER", "PROCEDURE", "PROC", "FUNCTION", "RULE", "POLICY", "EVENT", "AGGREGATE")
_OBJECTS = (
    *_LISTED,
    *("TABLE", "INDEX", "TYPE", "DOMAIN", "SEQUENCE", "SCHEMA", "EXTENSION", "DATABASE", "PUBLICATION"),
    *("SUBSCRIPTION", "ROLE", "USER", "LOGIN", "PRIVILEGES", "LANGUAGE", "COLLATION", "OPERATOR", "CAST"),
    *("STATISTICS", "SEARCH", "CATALOG", "SERVER"),
)
_HARMLESS = (
    *("SET", "USE", "PRAGMA", "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "GRANT", "REVOKE", "COMMENT"),
    *("LOCK", "UNLOCK", "ANALYZE", "VACUUM", "FLUSH", "REFRESH", "PRINT", "SELECT", "DECLARE", "IF", "ELSE"),
    *("ELSIF", "EXCEPTION", "WHEN", "RAISE", "RAISERROR", "RETURN", "NULL", "UPDATE", "DELETE", "TRUNCATE"),
    *("DROP", "RESET", "SHOW", "CHECKPOINT", "DBCC", "/"),
)
_HARMLESS_ACTIONS = (
    *("OWNER", "ENABLE", "DISABLE", "FORCE", "NO", "REPLICA", "CLUSTER", "VALIDATE", "CHECK", "NOCHECK"),
    *("AUTO_INCREMENT", "ENGINE", "COMMENT", "CONVERT", "DEFAULT", "ALGORITHM", "LOCK", "SET", "RESET"),
)
_HARMLESS_CALLS = re.compile(r"sp_\w*(extendedproperty|option|fulltext\w*)\b", re.I)
_DYNAMIC = re.compile(r"\b(create|alter)\s+(table|unique)\b|\bAddGeometryColumn\b", re.I)
_SQL_SERVER_STARTS = ("INSERT", "EXEC", "EXECUTE", "PRINT", "BEGIN", "END", "ELSE", "IF", "SET", "USE")


def read_ddl(text: str, dialect: str, where: str, *, lines: bool = True) -> Outline:
    reader = _Reader(Outline(dialect, lines=lines), where)
    reader.script(text, 1)
    return reader.outline


class _Reader:
    def __init__(self, outline: Outline, where: str) -> None:
        self.outline, self.where = outline, where
        self.types = Types()
        self.schema = ""
        self.has_rows = False
        self.left_out: set[str] = set()

    def script(self, text: str, line: int) -> None:
        for statement in statements(text, self.outline.dialect, self.where, line):
            if statement.unread:
                self._skip(statement.line, statement.unread)
            elif not self._is_surplus(statement):
                clause, whole = clause_of(statement, self.outline.dialect)
                if whole or _kind(clause) in _LISTED:
                    for part in _parts(clause):
                        self._statement(part)
                else:
                    self._skip(statement.line, f"a statement that could not be read: {brief(clause)}")

    def _skip(self, line: int, what: str) -> None:
        self.outline.skipped.append(at_line(line if self.outline.lines else 0, what))

    def _leave_out(self, line: int, table: str, cause: str) -> None:
        self.left_out.add(table)
        self._skip(line, f"table {table}: {cause}")

    def _find(self, place: Place) -> Place | None:
        return self.outline.find(place, self.schema)

    def _is_surplus(self, statement: Statement) -> bool:
        """Whether it only adds rows to a table that has enough, which its first words tell."""
        if statement.sql[:6].upper() != "INSERT" or self.outline.dialect == "tsql":
            return False
        head = clause_of(replace(statement, sql=statement.sql[:200].partition("(")[0]), self.outline.dialect)
        found = self._find(_target(head[0])[0])
        return bool(found and len(self.outline.tables[found].inserted) >= SAMPLE_ROWS)

    def _statement(self, clause: Clause) -> None:
        verb, kind = clause.key(0), _kind(clause)
        named = clause[clause.find(*_OBJECTS) + 1 :]
        place, rest = named.place()
        match verb, kind:
            case "CREATE", "TABLE":
                self._create(clause, (place[0] or self.schema, place[1]), rest)
            case "ALTER", "TABLE":
                self._alter(place, rest.after("*", "WITH CHECK", "WITH NOCHECK"))
            case "DROP", "TABLE":
                for item in named.items():
                    if found := self._find(item.place()[0]):
                        del self.outline.tables[found]
            case "CREATE", "INDEX":
                if clause.find("UNIQUE") < clause.find("INDEX"):
                    self._index(clause)
            case "CREATE", "TYPE" if rest.starts("AS ENUM"):
                self.types.enums[place[1].casefold()] = members(rest[2:])
            case "CREATE", "DOMAIN" | "TYPE" if kind == "DOMAIN" or rest.starts("FROM"):
                self.types.domains[place[1].casefold()] = rest.after("AS", "FROM")
            case "ALTER", "TYPE" if rest.starts("ADD VALUE"):
                self._add_member(place[1].casefold(), rest[2:].after("IF NOT EXISTS").name)
            case "CREATE", _ if kind in _LISTED:
                self.left_out.add(place[1])
                self._skip(clause.line, f"{kind.lower()} {place[1]}")
            case "ALTER", "TYPE" | "DOMAIN" if not rest.starts("OWNER"):
                self._skip(clause.line, f"a change to a type: {brief(clause)}")
            case "DROP", "INDEX" if self.outline.tables and not named.starts("IF EXISTS"):
                self._skip(clause.line, f"a change to an index: {brief(clause)}")
            case "DO", _ if body := next((t for t in clause.tokens if "STRING" in t.token_type.name), None):
                self.script(body.text, clause[clause.tokens.index(body) :].line)
            case "INSERT" | "REPLACE" | "COPY", _:
                self._insert(clause)
            case "SET", _ if (path := clause.after("SET", "LOCAL", "SESSION")).starts("SEARCH_PATH"):
                self.schema = next(
                    (i.name for i in path[2:].items() if i.name not in ("$user", "DEFAULT")), ""
                )
            case _ if not kind and not _is_harmless(clause):
                self._skip(clause.line, f"a statement that could not be read: {brief(clause)}")

    def _add_member(self, enum: str, member: str) -> None:
        known = self.types.enums[enum] = tuple(dict.fromkeys((*self.types.enums.get(enum, ()), member)))
        for table in self.outline.tables.values():
            for name, column in table.columns.items():
                if column.values and column.declared == enum:
                    table.columns[name] = replace(column, values=known)

    def _insert(self, clause: Clause) -> None:
        if not self.has_rows:
            self._skip(clause.line, "the file's rows, except in lookup tables: to use all, name the database")
        self.has_rows = True
        place, rest = _target(clause)
        if found := self._find(place):
            insert(self.outline.tables[found], rest)

    def _create(self, clause: Clause, place: Place, rest: Clause) -> None:
        name, before = place[1], set(clause.keys[: clause.find("TABLE")])
        if name.startswith("sqlite_") or (place in self.outline.tables and "EXISTS" in clause.keys[:6]):
            return
        body, after = rest.group()
        if rest.starts("LIKE"):
            body = rest
        if not body or {"VIRTUAL", "TEMP", "TEMPORARY", "FOREIGN"} & before or after.starts("AS"):
            name = name + rest.name if name == "#" else name
            self._leave_out(clause.line, name, "it is virtual, temporary, a partition or made by a query")
            return
        table = Gathered(line=clause.line if self.outline.lines else 0)
        parents = after[1:].group()[0].items() if after.starts("INHERITS") else []
        for parent in parents:
            self._inherit(table, name, parent)
        inherited = set(table.columns)
        for item in body.items():
            if item.starts("LIKE"):
                self._inherit(table, name, item[1:])
            elif parents and resolved([item.name], inherited):
                Definer(name, table, self.types).column(item)
            else:
                Definer(name, table, self.types).add(item)
        if parents and table.checks and set(table.columns) == inherited:
            self._leave_out(clause.line, name, "it is a partition, by inheritance")
        else:
            self.outline.tables[place] = table

    def _inherit(self, table: Gathered, name: str, clause: Clause) -> None:
        place, options = clause.place()
        if not (found := self._find(place)):
            table.skip(clause.line, f"the columns that {name} takes from {place[1]}: there is no such table")
            return
        parent = self.outline.tables[found]
        table.columns |= parent.columns
        table.defaults |= parent.defaults
        if {"ALL", "INDEXES"} & set(options.keys) or clause.dialect == "mysql":
            table.key, table.unique = parent.key, list(parent.unique)

    def _index(self, clause: Clause) -> None:
        place, rest = clause[clause.find("ON") + 1 :].place()
        rest = rest[rest.find("(") :]
        if not (found := self._find(place)):
            if place[1] not in self.left_out:
                self._skip(clause.line, f"unique index on {place[1]}: there is no such table")
            return
        table = self.outline.tables[found]
        if rest.find("WHERE") < len(rest):
            table.skip(clause.line, f"partial unique index on {place[1]} {brief(rest)}")
        else:
            table.unique.append(listed(rest[: len(rest) - len(rest.group()[1])]))
            table.lines[table.unique[-1]] = clause.line

    def _alter(self, place: Place, actions: Clause) -> None:
        adding = False
        for action in actions.items():
            # SQL Server says ADD once for a whole list.
            adding = action.starts("ADD") or (adding and action.dialect == "tsql")
            if not (found := self._find(place)):
                if adding and place[1] not in self.left_out:
                    self._skip(
                        action.line, f"a change to {place[1]}, which is no table here: {brief(action)}"
                    )
                continue
            definer = Definer(found[1], self.outline.tables[found], self.types)
            if adding:
                added = action.after("ADD", "COLUMN", "IF NOT EXISTS")
                for item in added.group()[0].items() or added.items():
                    definer.add(item)
            elif action.starts("ATTACH") and (part := self._find(action[2:].place()[0])):
                del self.outline.tables[part]
                self._leave_out(action.line, part[1], f"it is a partition of {found[1]}")
            elif action.key(0) not in _HARMLESS_ACTIONS and not _changed(definer, action):
                definer.table.skip(action.line, f"a change to {found[1]}: {brief(action)}")


def _changed(definer: Definer, action: Clause) -> bool:
    """Applies a change to one column, if it is of a kind that can be."""
    table, rest = definer.table, action[1:].after("COLUMN", "IF EXISTS")
    if not (name := "".join(resolved([rest.name], table.columns))):
        return False
    if action.starts("MODIFY"):
        definer.column(rest)
    elif action.starts("DROP") and rest.key(0) not in ("CONSTRAINT", "INDEX", "KEY", "CHECK"):
        del table.columns[name]
        table.defaults.pop(name, None)
    elif not action.starts("ALTER"):
        return False
    elif "IDENTITY" in rest.keys and rest.key(1) == "ADD":
        table.columns[name] = replace(table.columns[name], autoincrement=True)
    elif rest.key(2) not in ("STATISTICS", "STORAGE", "COMPRESSION"):
        tree = rest[1:].parsed("ALTER TABLE t ALTER COLUMN c")
        change = tree.find(exp.AlterColumn) if tree else None
        if not change or change.args.get("dtype"):
            return False
        if default := change.args.get("default"):
            table.defaults[name] = default.sql(action.dialect)
            table.lines["default", name] = action.line
        elif (nullable := change.args.get("allow_null")) is not None:
            table.columns[name] = replace(table.columns[name], nullable=nullable)
        elif change.args.get("drop"):
            table.defaults.pop(name, None)
    return True


def _kind(clause: Clause) -> str:
    """What a statement creates, alters or drops."""
    return clause.key(clause.find(*_OBJECTS)) if clause.key(0) in ("CREATE", "ALTER", "DROP") else ""


def _target(clause: Clause) -> tuple[Place, Clause]:
    return clause[1:].after("OR", "IGNORE", "REPLACE", "INTO").place()


def _is_harmless(clause: Clause) -> bool:
    if _HARMLESS_CALLS.search(str(clause[:6])):
        return True
    makes_table = clause.starts("SELECT") and clause.find("INTO") < len(clause)
    hides_ddl = not clause.starts("COMMENT") and _DYNAMIC.search(str(clause))
    verb = clause.key(0).partition(" ")[0]  # LOCK TABLES is one token
    return verb in _HARMLESS and not makes_table and not hides_ddl


def _parts(clause: Clause) -> Iterator[Clause]:
    """The statements in a batch, in a branch of a block, or with no semicolon between them."""

    def starts(at: int) -> bool:
        before, key, following = clause.key(at - 1), clause.key(at), clause.key(at + 1)
        if before in ("GRANT", "REVOKE", "DENY", "SHOW", ",", ".", "OR", "COLUMN", "ADD"):
            return False
        if key in (";", "CREATE") or (key in ("ALTER", "DROP") and following in ("TABLE", "TYPE")):
            return True
        if clause.dialect != "tsql":
            return key in ("INSERT", "EXECUTE", "PERFORM", "CALL") and before in (
                "BEGIN",
                "THEN",
                "ELSE",
                "LOOP",
            )
        return key in _SQL_SERVER_STARTS and before not in ("DELETE", "UPDATE", "TABLE", "CONSTRAINT")

    at = 0
    for part in clause.cut(starts):
        kind = "" if part.after(";").starts("DROP") else _kind(part.after(";"))
        has_body = clause.dialect != "postgres" or "ATOMIC" in part.keys or "BEGIN" in part.keys
        if kind in _LISTED and kind != "VIEW" and has_body:
            yield clause[at:].after(";")  # its body is not run now
            return
        at += len(part)
        if part.after(";"):
            yield part.after(";")
