"""A domain's content under other names, with all that refers to them."""

import io
import re
import tokenize
from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import Any

from ebench.domain.base import Section
from ebench.domain.names import quoted
from ebench.domain.spec import Domain

ENTRIES = ("tables", "invariants", "tools", "parts", "tasks", "plans", "asks", "live", "rules")
"""The sections that hold entries by name."""

# By what they hold, the keys that can name an entry. One with its section's class goes before one without.
_HOLDING = {
    "table": "references table of row Want.set Domain.actor WrittenTask.requests",
    "tool": "grant instead before tool",
    "part": "sources must among ties skip already value within Want.where Want.most Want.least Part.do",
    "rule": "waives overrides replaces",
    "sql": "sql Tool.where Fill.where prefer Fill.derive checks repair when effects query computed Tool.set "
    "actors states samples setup namesake clear chosen PlantingStep.rows times draw conditions near_misses "
    "goal maximize minimize",
    "code": "code do undo find oracle witness",
    "prose": "description system_prompt message procedure phrase injections",
    "pattern": "pattern words",
    "": "WrittenTask.states Topic.states Rule.states",
}
_HOLDS = {key: held for held, keys in _HOLDING.items() for key in keys.split()}
_KEYS_HOLD = {"mentions": "column", "injections": "tool", "words": "word"} | {
    f"Domain.{section}": held
    for section, held in (dict.fromkeys(ENTRIES, "entry") | {"parts": "part"}).items()
}
_BEFORE_TABLE = {"from", "join", "into", "update", "in"}
_LITERAL = re.compile(r"(\w*)(\"{3}|'{3}|\"|')(.*)\2", re.DOTALL)
_QUERY = re.compile(r"\w*[\"']+\s*(select|with)\b", re.IGNORECASE)


class Renaming:
    """`names` are for entries. Word lists, which nobody sees, all get the domain's name before their own."""

    def __init__(self, domain: Domain, names: Mapping[str, str]) -> None:
        self._domain, self._names = domain, names
        self._tables, self._tools, self._parts, self._rules = (
            {old: new for old, new in names.items() if old in section}
            for section in (domain.tables, domain.tools, domain.parts, domain.rules)
        )
        self._rewrite: dict[str, Callable[[str], str]] = {
            "entry": lambda name: names.get(name, name),
            "table": lambda name: self._tables.get(name, name),
            "tool": lambda name: self._tools.get(name, name),
            "rule": lambda name: self._rules.get(name, name),
            "column": lambda path: re.sub(
                r"^[^.]+", lambda table: self._tables.get(table[0], table[0]), path
            ),
            "word": lambda name: f"{domain.name}.{name}",
            "part": self._part,
            "sql": self._sql,
            "code": self._code,
            "prose": self._prose,
            "pattern": self._pattern,
            "": lambda text: text,
        }

    def content(self) -> dict[str, Any]:
        """As its YAML would give it."""
        return self._section(self._domain)

    def entry(self, section: str, name: str) -> str:
        return self._rewrite[_KEYS_HOLD.get(f"Domain.{section}", _KEYS_HOLD.get(section, ""))](name)

    def _section(self, section: Section) -> dict[str, Any]:
        found = {}
        for key, field in type(section).model_fields.items():
            if key in section.model_fields_set:
                held, keys = (
                    each.get(f"{type(section).__name__}.{key}", each.get(key, ""))
                    for each in (_HOLDS, _KEYS_HOLD)
                )
                value = getattr(section, key)
                if key == "states":  # a list holds values, and a text is a query
                    value = {
                        name: self._value(among, held * isinstance(among, str))
                        for name, among in value.items()
                    }
                    held = ""
                found[field.alias or key] = self._value(value, held, keys)
        return found

    def _value(self, value: Any, held: str, keys: str = "") -> Any:
        if isinstance(value, Section):
            return self._section(value)
        if isinstance(value, dict):
            return {self._rewrite[keys](key): self._value(each, held) for key, each in value.items()}
        if isinstance(value, tuple | list):
            return [self._value(each, held) for each in value]
        return self._rewrite[held](value) if isinstance(value, str) else value

    def _is_touched(self, text: str) -> bool:
        return any(name.lower() in text.lower() for name in self._names)

    def _part(self, entry: str) -> str:
        """As in `not favorites` or `rooms.floor least`. A derived part is named after its tool or table."""

        def renamed(found: re.Match[str]) -> str:
            names = self._tools | (self._tables if found[3] else self._parts)
            return f"{found[1]}{names.get(found[2], found[2])}{found[3]}"

        return re.sub(r"^((?:not )?)([^. ]+)(\.?)", renamed, entry)

    def _prose(self, text: str) -> str:
        """A name without an underscore stays, since it may be meant as a plain word."""
        return re.sub(r"\w*_\w*", lambda found: self._tools.get(found[0], found[0]), text)

    def _pattern(self, text: str) -> str:
        def renamed(slot: re.Match[str]) -> str:
            is_list = slot[1] in self._domain.words or slot[1].partition(":")[0] in self._domain.words
            return f"{{{self._rewrite['word'](slot[1])}}}" if is_list else slot[0]

        return re.sub(r"\{([^{}]+)\}", renamed, text)

    def _sql(self, sql: str) -> str:
        if not self._is_touched(sql):
            return sql
        import sqlglot  # slow to import

        try:
            tokens = sqlglot.tokenize(sql, "sqlite")
        except sqlglot.TokenError:
            return sql  # SQLite will name the fault
        tables = {old.lower(): new for old, new in self._tables.items()}
        aliases = {name.text.lower() for word, name in pairwise(tokens) if word.token_type.name == "ALIAS"}
        for place, token in reversed([*enumerate(tokens)]):
            if not (new := tables.get(token.text.lower())):
                continue
            before = [each.text.lower() for each in tokens[max(place - 2, 0) : place]]
            if token.token_type.name == "STRING":
                if before == ["new_key", "("]:
                    sql = f"{sql[: token.start]}'{new}'{sql[token.end + 1 :]}"
            elif {*before[-1:]} & _BEFORE_TABLE or not (
                {*before[-1:]} & {":", "."} or token.text.lower() in aliases
            ):
                spelled = quoted(new) if token.token_type.name == "IDENTIFIER" else new
                sql = sql[: token.start] + spelled + sql[token.end + 1 :]
        return sql

    def _code(self, code: str) -> str:
        if not self._is_touched(code):
            return code
        lines = io.StringIO(f"(\n{code}\n)").readlines()  # in brackets, any indentation will do
        try:
            tokens = [t for t in tokenize.generate_tokens(iter(lines).__next__) if t.string.strip()]
        except (tokenize.TokenError, SyntaxError):
            return code  # `ebench check` will name the fault
        starts, text = [0, *accumulate(map(len, lines))], "".join(lines)
        for place, token in reversed([*enumerate(tokens)]):
            new = token.string
            if token.type == tokenize.NAME and tokens[place - 1].string != ".":
                new = self._tools.get(new, new)
            elif token.type == tokenize.STRING and (literal := _LITERAL.fullmatch(new)):
                first = next(at for at in range(place, 0, -1) if tokens[at - 1].type != tokenize.STRING)
                is_tool = [each.string for each in tokens[first - 2 : first]] == ["earlier", "("]
                held = "sql" if _QUERY.match(tokens[first].string) else "tool" * is_tool
                new = f"{literal[1]}{literal[2]}{self._rewrite[held](literal[3])}{literal[2]}"
            start = starts[token.start[0] - 1] + token.start[1]
            text = text[:start] + new + text[start + len(token.string) :]
        return text[2:-2]
