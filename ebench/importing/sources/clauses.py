"""Runs of SQLGlot's tokens, which its parser is given one at a time.

It refuses a whole statement over one unknown type or storage option. Given a clause, it can lose only that.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError, TokenError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from ebench.importing.sources.outline import Place
from ebench.importing.sources.statements import Statement

_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}


@dataclass(frozen=True)
class Clause:
    statement: Statement
    dialect: str
    tokens: tuple[Token, ...]
    keys: tuple[str, ...]
    """Each token in upper case, to compare with keywords. Empty for what is quoted."""

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, part: slice) -> "Clause":
        return Clause(self.statement, self.dialect, self.tokens[part], self.keys[part])

    def __add__(self, other: "Clause") -> "Clause":
        return replace(self, tokens=self.tokens + other.tokens, keys=self.keys + other.keys)

    def __str__(self) -> str:
        return self.statement.sql[self.tokens[0].start : self.tokens[-1].end + 1] if self else ""

    @property
    def line(self) -> int:
        return self.statement.line + self.statement.sql.count("\n", 0, self.tokens[0].start if self else 0)

    @property
    def name(self) -> str:
        """What the first token names."""
        return str(self[:1]) if self.key(0) or not self else self.tokens[0].text

    @cached_property
    def outer(self) -> list[int]:
        """Where the tokens are that no bracket encloses. A group counts as its opening bracket."""
        found, depth = [], 0
        for at, key in enumerate(self.keys):
            if not depth:
                found.append(at)
            depth += _NESTING.get(key, 0)
        return found

    def key(self, at: int) -> str:
        return self.keys[at] if 0 <= at < len(self.keys) else ""

    def starts(self, phrase: str) -> bool:
        words = tuple(phrase.split())
        return self.keys[: len(words)] == words

    def after(self, *phrases: str) -> "Clause":
        """Without those of these phrases that it starts with, in this order."""
        for phrase in phrases:
            self = self[len(phrase.split()) :] if self.starts(phrase) else self
        return self

    def find(self, *keys: str) -> int:
        """Where the first of these is, outside brackets, or else the end."""
        return next((at for at in self.outer if self.keys[at] in keys), len(self))

    def cut(self, before: Callable[[int], bool]) -> list["Clause"]:
        edges = [0, *(at for at in self.outer if at and before(at)), len(self)]
        return [self[start:end] for start, end in pairwise(edges) if start < end]

    def items(self) -> list["Clause"]:
        """The parts of a list with commas."""
        return [item for part in self.cut(lambda at: self.keys[at] == ",") if (item := part.after(","))]

    def group(self) -> tuple["Clause", "Clause"]:
        """What the leading parentheses hold, and what follows them."""
        if self.key(0) != "(":
            return self[:0], self
        end = self.outer[1] if self.outer[1:] else len(self)
        return self[1 : end - 1], self[end:]

    def place(self) -> tuple[Place, "Clause"]:
        """A name that may have a schema, and what follows it."""
        rest, schema = self.after("CONCURRENTLY", "IF NOT EXISTS", "IF EXISTS", "ONLY"), ""
        while rest.key(1) == ".":
            schema, rest = rest.name, rest[2:].after(".")
        return (schema, rest.name), rest[1:]

    def without(self, phrases: tuple[str, ...]) -> "Clause":
        for phrase in phrases:
            if phrase.split()[0] in self.keys:
                for at in reversed(self.outer):
                    self = self[:at] + self[at:].after(phrase)
        return self

    def parsed(self, before: str, after: str = "") -> exp.Expr | None:
        """The tree of the statement that these words make of it, if SQLGlot knows one."""
        tokens = [*_frame(before, self.dialect), *self._named(), *_frame(after, self.dialect)]
        with suppress(SqlglotError, RecursionError):
            tree = _dialect(self.dialect).parser().parse(tokens, self.statement.sql)[0]
            return None if isinstance(tree, exp.Command) else tree
        return None

    def _named(self) -> Iterator[Token]:
        """SQLGlot reserves more words than databases do, so one that stands where only a name can is quoted."""
        for at, (token, key) in enumerate(zip(self.tokens, self.keys, strict=True)):
            listed = self.key(at - 1) in ("(", ",") and self.key(at + 1) in (
                ")",
                ",",
                "ASC",
                "DESC",
                "COLLATE",
            )
            value = key in ("NULL", "TRUE", "FALSE") or key.startswith(("CURRENT_", "LOCALTIME", "SYS"))
            named = self.key(at - 1) == "REFERENCES" or (listed and not value)
            if named and key.isidentifier() and token.token_type != TokenType.VAR:
                yield Token(
                    TokenType.IDENTIFIER, self[at:].name, token.line, token.col, token.start, token.end
                )
            else:
                yield token


def clause_of(statement: Statement, dialect: str) -> tuple[Clause, bool]:
    """The statement's tokens, and whether they reach its end."""
    tokenizer, whole = _tokenizer(dialect)(dialect), True
    try:
        tokenizer.tokenize(statement.sql)
    except TokenError:
        whole = False
    tokens = tuple(_joined(tokenizer.tokens, statement.sql))
    keys = (_key(token, statement.sql) for token in tokens)
    return Clause(statement, dialect, tokens, tuple(keys)), whole


def _joined(tokens: list[Token], sql: str) -> list[Token]:
    """A name such as 2fa is one token. It is MySQL's, and a file may have nothing else to tell that by."""
    joined: list[Token] = []
    for token in tokens:
        last = joined[-1] if joined else token
        if (
            last.token_type == TokenType.NUMBER
            and last.end + 1 == token.start
            and sql[token.start].isidentifier()
        ):
            name = sql[joined.pop().start : token.end + 1]
            token = Token(TokenType.VAR, name, token.line, token.col, last.start, token.end)
        joined.append(token)
    return joined


def _key(token: Token, sql: str) -> str:
    if sql[token.end] in "'\"`" or token.token_type in (TokenType.IDENTIFIER, TokenType.HEREDOC_STRING):
        return ""
    return "INDEX" if token.token_type == TokenType.INDEX else token.text.upper()  # also CLUSTERED INDEX


@cache
def _dialect(name: str) -> Dialect:
    return Dialect.get_or_raise(name)


@cache
def _tokenizer(dialect: str) -> type[Tokenizer]:
    """One that does not take all that follows a word such as END or PRINT as a single string."""
    base = _dialect(dialect).tokenizer_class
    return type("Tokenizer", (base,), {"COMMANDS": set(), "IDENTIFIERS": [*base.IDENTIFIERS, "`"]})


@cache
def _frame(sql: str, dialect: str) -> list[Token]:
    return _dialect(dialect).tokenize(sql)
