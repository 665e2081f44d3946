"""Full-text search over tools, by SQLite's FTS5."""

import json
import re
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from ebench.domain.names import words
from ebench.environment.toolbox import Schema

PAGE = 8
# A table for each, or a long description would count against a name that fits.
_WEIGHTS = {"titles": 2, "descriptions": 1, "arguments": 0.25}
_RANKING = "SELECT name FROM ({}) GROUP BY name ORDER BY round(sum(score), 9), name".format(
    " UNION ALL ".join(
        f"SELECT name, {weight} * rank AS score FROM {table} WHERE {table} MATCH :match"
        for table, weight in _WEIGHTS.items()
    )
)
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a all an and any are as at be been by can do does each every for from has have how i if in into is it its "
        "of on one ones or please s so than that the their them then there these they this those to was were "
        "what which who whose with you",
    )
)
# Porter's stemmer gives these another stem than their plain form.
_IRREGULAR = {"added": "add", "adding": "add", "children": "child", "people": "person", "shelves": "shelf"}
_IRREGULAR |= {"teammate": "team", "teammates": "team"}


def terms(text: str) -> list[str]:
    """The distinct words that are worth a search."""
    return list(dict.fromkeys(_words(text)))


def _words(text: str) -> list[str]:
    """Names such as `listSongs` are taken apart."""
    return [_IRREGULAR.get(word, word) for word in re.findall(r"[^\W_]+", words(text)) if word not in _FILLER]


class Index:
    """Safe on any thread. Words match by their English stem, and tools rank by BM25."""

    def __init__(self, functions: Sequence[Schema]) -> None:
        self._functions = {function["name"]: json.dumps(function) for function in functions}
        self._lock = threading.Lock()
        self._connection = connection = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, connection.close)
        for table in _WEIGHTS:
            connection.execute(
                f"CREATE VIRTUAL TABLE {table} USING fts5(text, name UNINDEXED, tokenize = 'porter unicode61')"
            )
            rows = ((" ".join(_words(_texts(each)[table])), each["name"]) for each in functions)
            connection.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)

    @property
    def names(self) -> list[str]:
        return sorted(self._functions)

    def __contains__(self, name: object) -> bool:
        return name in self._functions

    def function(self, name: str) -> Schema:
        """A copy of its name, description and parameters."""
        function: Schema = json.loads(self._functions[name])
        return function

    def ranked(self, query: str) -> list[str]:
        """The tools that have any of its words, from the best. One that it names in full comes first."""
        named = [name for name in dict.fromkeys(re.split(r"[^\w.-]+", query)) if name in self._functions]
        return list(dict.fromkeys([*named, *self._matching(terms(query))]))

    def holders(self, word: str, table: str) -> frozenset[str]:
        """The tools that have it among their `titles` or their `descriptions`."""
        with self._lock:
            found = self._connection.execute(f"SELECT name FROM {table} WHERE {table} MATCH ?", [f'"{word}"'])
            return frozenset(name for (name,) in found)

    def _matching(self, wanted: Sequence[str]) -> list[str]:
        if not wanted:
            return []
        # Words that stand together in a tool too count once more. Quoted, so that none is read as an operator.
        match = " OR ".join(f'"{phrase}"' for phrase in (*wanted, *map(" ".join, pairwise(wanted))))
        with self._lock:
            return [name for (name,) in self._connection.execute(_RANKING, {"match": match})]


def index_of(functions: Sequence[Schema]) -> Index:
    """Episodes that offer the same tools share one."""
    return _index(json.dumps(functions))


@lru_cache(maxsize=32)
def _index(functions: str) -> Index:
    return Index(json.loads(functions))


def _texts(function: Schema) -> dict[str, str]:
    takes = " ".join(_arguments(function["parameters"]))
    return {"titles": function["name"], "descriptions": function["description"], "arguments": takes}


def _arguments(schema: Any) -> Iterator[str]:
    """Their names, descriptions and listed values, at any depth."""
    if isinstance(schema, dict):
        yield from (str(schema.get("description", "")), *map(str, schema.get("enum", ())))
        yield from _arguments(schema.get("items"))
        for name, argument in schema.get("properties", {}).items():
            yield name
            yield from _arguments(argument)
