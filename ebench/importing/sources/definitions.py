"""The columns and rules of one table, from SQLGlot's trees."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sqlglot import exp

from ebench.domain.values import Cell
from ebench.importing.sources.clauses import Clause
from ebench.importing.sources.declared import typed_column
from ebench.importing.sources.outline import ON_DELETE, Gathered, resolved
from ebench.importing.sources.source import SourceForeignKey

_RULES = ("CONSTRAINT", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK")
_OPTIONS = (
    *_RULES,
    *("NOT", "NULL", "DEFAULT", "REFERENCES", "COLLATE", "GENERATED", "AS", "ON", "COMMENT", "IDENTITY"),
    *("AUTO_INCREMENT", "AUTOINCREMENT", "CHARSET", "CHARACTER SET"),
)
# These say how rows are stored or when a rule is tested, and SQLGlot stops at some of them.
_STORAGE = (
    *("CLUSTERED", "NONCLUSTERED", "NOT FOR REPLICATION", "ROWGUIDCOL", "SPARSE", "FILESTREAM", "PERSISTED"),
    *("WITH VALUES", "NOT VALID", "NO INHERIT", "NOT DEFERRABLE", "DEFERRABLE", "INITIALLY DEFERRED"),
    *("INITIALLY IMMEDIATE", "USING BTREE", "USING HASH", "ZEROFILL"),
    *(f"ON CONFLICT {action}" for action in ("ROLLBACK", "ABORT", "FAIL", "IGNORE", "REPLACE")),
)
_SQL_SERVER = {"tinyint": "tinyint unsigned", "timestamp": "binary", "rowversion": "binary"}
_MOST_TRIES = 40


@dataclass
class Types:
    """Those that a script defines, by their names in lower case."""

    enums: dict[str, tuple[Cell, ...]] = field(default_factory=dict)
    domains: dict[str, Clause] = field(default_factory=dict)


def members(clause: Clause) -> tuple[Cell, ...]:
    """Of `('a', 'b')`."""
    return tuple(item.name for item in clause.group()[0].items())


def brief(clause: Clause) -> str:
    text = " ".join(str(clause).split())
    return text if len(text) <= 120 else f"{text[:117]}..."


def listed(clause: Clause) -> tuple[str, ...]:
    """The columns of an index. An expression stays whole, and so matches no column."""
    tree = clause.parsed("CREATE INDEX i ON t")
    params = tree.find(exp.IndexParameters) if tree else None
    return _names(params.args.get("columns") or [], clause.dialect) if params else (brief(clause),)


@dataclass
class Definer:
    name: str
    table: Gathered
    types: Types

    def add(self, item: Clause) -> None:
        """One entry of CREATE TABLE's list."""
        rule = (
            item[2:]
            if item.key(0) == "CONSTRAINT" and item.key(1) not in _RULES
            else item.after("CONSTRAINT")
        )
        if item and not rule:
            self.table.skip(item.line, f"a rule of {self.name} that could not be read: {brief(item)}")
        elif rule.key(0) == "EXCLUDE" and "WITH" in rule.keys and rule.key(1) in ("USING", "("):
            self.table.skip(item.line, f"exclusion constraint {brief(rule[1:])}")
        elif rule.key(0) == "DEFAULT" and (target := rule[rule.find("FOR") + 1 :]):
            self.options(target.name, rule[: rule.find("FOR")])
        elif item.key(0) in _RULES:
            for part in rule.cut(lambda at: rule.key(at) in _RULES):  # SQLite needs no comma between them
                if part.key(0) != "CONSTRAINT":
                    self._rule(part)
        elif not _is_index(item) and not resolved([item.name], self.table.columns):
            self.column(item)

    def column(self, item: Clause) -> None:
        name = "".join(resolved([item.name], self.table.columns)) or item.name
        declaration, options = _typed(item[1:])
        if domain := self.types.domains.get(declaration.place()[0][1].casefold()):
            declaration, inherited = _typed(domain)
        (_, kind), sizes = declaration.place()
        if item.dialect == "tsql":
            kind = _SQL_SERVER.get(kind.lower(), kind)
        column = typed_column(name, f"{kind} {sizes}")
        values = members(sizes) if kind.upper() == "ENUM" else ()
        values = values if sizes else self.types.enums.get(kind.casefold(), ())
        self.table.columns[name] = replace(column, type="text", values=values) if values else column
        if domain:
            self.options(name, inherited, of_domain=True)
        self.options(name, options)

    def options(self, written: str, options: Clause, *, of_domain: bool = False) -> None:
        if not (name := "".join(resolved([written], self.table.columns))):
            self.table.skip(options.line, f"{brief(options)}, as {self.name} has no column {written}")
            return
        for node in self._parsed_options(name, options.without((*_STORAGE, "FOREIGN KEY"))):
            if of_domain:
                for value in node.find_all(exp.Column):
                    value.set("this", exp.to_identifier(name, quoted=True))
            self._option(name, node, options)

    def _parsed_options(self, name: str, options: Clause) -> Iterator[exp.Expr]:
        """Takes the longest run that parses, again and again, and reports what is in none."""
        while options:
            for end in reversed([*options.outer[1:_MOST_TRIES], len(options)]):
                if nodes := _entries(options[:end], "CREATE TABLE t (c INT"):
                    yield from (option.args.get("kind") or option for option in nodes[0].args["constraints"])
                    if options.key(end - 1) == "IDENTITY":  # its sequence's settings
                        end = len(options) - len(options[end:].group()[1])
                    break
            else:
                end = 1 + options[1:].find(*_OPTIONS) if options.key(0) != "(" else options.find(*_OPTIONS)
                self.table.skip(options.line, f"part of column {self.name}.{name}: {brief(options[:end])}")
            options = options[end:]

    def _option(self, name: str, node: exp.Expr, clause: Clause) -> None:
        table, column = self.table, self.table.columns[name]
        match node:
            case exp.NotNullColumnConstraint():
                table.columns[name] = replace(column, nullable=bool(node.args.get("allow_null")))
            case exp.DefaultColumnConstraint():
                table.defaults[name] = node.this.sql(clause.dialect)
                table.lines["default", name] = clause.line
            case exp.ComputedColumnConstraint() | exp.GeneratedAsIdentityColumnConstraint() if formula := (
                node.this if isinstance(node, exp.ComputedColumnConstraint) else node.expression
            ):
                text = formula.sql(clause.dialect)
                table.skip(clause.line, f"the formula of column {name}, which becomes a plain one: {text}")
            case exp.AutoIncrementColumnConstraint() | exp.GeneratedAsIdentityColumnConstraint():
                table.columns[name] = replace(column, autoincrement=True)
            case _:
                self._keep(node, (name,), clause)

    def _rule(self, written: Clause) -> None:
        rule = written.without(_STORAGE)
        if rule.key(0) != "CHECK":  # between the keyword and the columns, there is only an index's name
            rule = rule[:1] + rule[rule.find("(") :]
        if "AUTOINCREMENT" in rule.keys:  # SQLite's, where an integer key is one in any case
            at = rule.keys.index("AUTOINCREMENT")
            rule = rule[:at] + rule[at + 1 :]
        for end in reversed([*rule.outer[2:_MOST_TRIES], len(rule)]):
            nodes = _entries(rule[:end], "CREATE TABLE t (")
            if nodes and self._keep(nodes[0], _names(_columns(nodes[0]), rule.dialect), rule):
                if lost := rule[end:][rule[end:].find("REFERENCES") :]:
                    self.table.skip(lost.line, f"part of a rule of {self.name}: {brief(lost)}")
                return
        self.table.skip(written.line, f"a rule of {self.name} that could not be read: {brief(written)}")

    def _keep(self, node: exp.Expr, columns: tuple[str, ...], clause: Clause) -> bool:
        """Whether it was a key or a check."""
        table = self.table
        match node:
            case exp.CheckColumnConstraint():
                table.checks.append(node.this.sql(clause.dialect))
                table.lines[table.checks[-1]] = clause.line
            case exp.PrimaryKey() | exp.PrimaryKeyColumnConstraint() if columns:
                table.key = columns
                table.lines[columns] = clause.line
            case exp.UniqueColumnConstraint() if columns:
                table.unique.append(columns)
                table.lines[columns] = clause.line
            case exp.ForeignKey() | exp.Reference() if target := node.find(exp.Reference):
                parent = next(target.find_all(exp.Table))
                said = [str(option).upper() for option in target.args.get("options") or ()]
                said.append(f"ON DELETE {node.args.get('delete')}".upper())
                rule = next((rule for words, rule in ON_DELETE.items() if f"ON DELETE {words}" in said), None)
                to = _names(target.this.expressions, clause.dialect)
                link = SourceForeignKey(columns, parent.name, to, rule or "refuse")
                table.links.append((parent.db, link))
                table.lines[link] = clause.line
            case _:
                return False
        return True


def _entries(clause: Clause, frame: str) -> list[exp.Expr]:
    tree = clause.parsed(frame, ")")
    return list(tree.this.expressions) if tree else []


def _columns(rule: exp.Expr) -> list[exp.Expr]:
    return list((rule.this if isinstance(rule.this, exp.Schema) else rule).expressions)


def _names(nodes: list[exp.Expr], dialect: str) -> tuple[str, ...]:
    names = []
    for node in nodes:
        while isinstance(node, exp.Ordered | exp.Collate | exp.Opclass | exp.ColumnPrefix | exp.ColumnDef):
            node = node.this
        prefix = isinstance(node, exp.Anonymous) and [size.is_int for size in node.expressions] == [True]
        plain = prefix or isinstance(node, exp.Identifier | exp.Column | exp.Literal)
        names.append(node.name if plain else node.sql(dialect))
    return tuple(names)


def _typed(clause: Clause) -> tuple[Clause, Clause]:
    """A column's type and its options. The type stays as written: SQLite takes any words as one."""
    sets = (at for at in clause.outer if clause[at:].starts("CHARACTER SET"))
    end = min(clause.find(*_OPTIONS), next(sets, len(clause)))
    return clause[:end], clause[end:]


def _is_index(item: Clause) -> bool:
    """MySQL's `KEY name (column)`, as opposed to a column named key, such as `key varchar(20)`."""
    if item.starts("PERIOD FOR"):
        return True
    at = item.find("(")
    if item.key(0) not in ("KEY", "INDEX", "FULLTEXT", "SPATIAL") or at == len(item):
        return False
    sized = str(item[at + 1 : at + 2])[:1] in "'0123456789" or item.key(at + 1) == "MAX"
    return not sized and not {*_OPTIONS, "ENUM"} & set(item.keys[1:at])
