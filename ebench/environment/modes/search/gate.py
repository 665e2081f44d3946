"""The gate `findable`: a short search, in words that the agent has been given, shows each tool that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from ebench.environment.modes.search.index import PAGE, Index, terms
from ebench.environment.modes.spec import Seat, Turn
from ebench.environment.toolbox import Schema

if TYPE_CHECKING:
    from ebench.environment.episode import Episode

_QUERY_WORDS = 3
_VAGUE = {"my", "me", "id"}
_EVERYWHERE = {"items", "page"}
_PROSE_WORDS = 5  # a shorter text in a result is a name, whose words say nothing about what to do next


@dataclass
class Leg:
    """A turn of searches, if any are needed, and a turn of calls."""

    queries: list[str] = field(default_factory=list)
    calls: list[tuple[str, dict[str, Any]]] = field(default_factory=list)


class Searcher:
    """Makes the given calls, and first searches for each new tool. It reads only a search's first page."""

    def __init__(
        self,
        seat: Seat,
        index: Index,
        episode: Episode,
        turns: Sequence[Turn],
        renamed: Mapping[str, str] = {},
    ) -> None:
        """`renamed` has the index's names, where the episode's are others."""
        self._index, self._episode, self._turns = index, episode, turns
        self._wanted = {
            tool: name for turn in turns for tool, _ in turn if (name := renamed.get(tool, tool)) in index
        }
        self._holders, self._terms = cache(index.holders), cache(terms)
        self._passages = dict.fromkeys([*_sentences(episode.messages[-1]["content"]), *_briefing(seat)])
        self._shown: set[str] = set()
        self.unfound: list[str] = []
        """The tools that it had to ask for by name."""

    def legs(self) -> list[Leg]:
        legs = []
        for turn in self._turns:
            legs.append(Leg())
            for tool, arguments in turn:
                if (name := self._wanted.get(tool)) and not self._find(name, legs):
                    self.unfound.append(name)
                    self._search(name, legs[-1])
                legs[-1].calls.append((tool, arguments))
            self._hear(legs[-1])
        return legs

    def _find(self, name: str, legs: list[Leg]) -> bool:
        """By the words at hand; else after the turn's earlier calls; else by what another needed tool takes."""
        if not self._found(name, legs[-1]) and legs[-1].calls:
            self._hear(legs[-1])
            legs.append(Leg())
        for other in self._wanted.values():
            if not self._found(name, legs[-1]) and self._found(other, legs[-1]):
                self._passages[_signature(self._index.function(other))] = None
                legs += [Leg()] if legs[-1].queries else []
        return self._found(name, legs[-1])

    def _found(self, name: str, leg: Leg) -> bool:
        """The query with most words is tried first."""
        if name not in self._shown:
            queries = dict.fromkeys(query for text in self._passages for query in self._queries(name, text))
            for query in sorted(queries, key=lambda query: -query.count(" ")):
                if name in self._index.ranked(query)[:PAGE]:
                    self._search(query, leg)
                    break
        return name in self._shown

    def _queries(self, name: str, passage: str) -> Iterator[str]:
        """With a word of the tool's name, or several of its description: a single one of those is mere luck."""
        given = [word for word in self._terms(passage) if word not in _EVERYWHERE]
        titled = [word for word in given if name in self._holders(word, "titles")]
        told = [word for word in given if word not in titled and name in self._holders(word, "descriptions")]
        told.sort(key=lambda word: len(self._holders(word, "descriptions")))
        for chosen in (titled[:_QUERY_WORDS], [*titled, *told][:_QUERY_WORDS]):
            telling = set(chosen) - _VAGUE
            if telling and (len(chosen) > 1 or titled):
                yield " ".join(word for word in given if word in chosen)

    def _search(self, query: str, leg: Leg) -> None:
        self._shown.update(self._index.ranked(query)[:PAGE])
        leg.queries.append(query)

    def _hear(self, leg: Leg) -> None:
        if not self._shown.issuperset(self._wanted.values()):
            for result in (self._episode.call(*call) for call in leg.calls):
                said = result.value if result.ok else result.error
                self._passages |= dict.fromkeys(
                    _sentences(said) if isinstance(said, str) else _passages(said)
                )


def unfound(seat: Seat, index: Index) -> list[str]:
    """The tools of the task's reference that fail the gate."""
    if not seat.reference:
        return []
    route = seat.reference()
    with route.rehearsal() as episode:
        searcher = Searcher(seat, index, episode, route.turns, seat.renamed)
        searcher.legs()
    return searcher.unfound


def _briefing(seat: Seat) -> list[str]:
    """What comes with the request: a handbook and the tools on offer, but not what every task is told."""
    usual = _sentences(seat.environment.interface.guidance)
    own = [sentence for sentence in _sentences(seat.scenario.guidance) if sentence not in usual]
    return [*own, *(_signature(schema["function"]) for schema in seat.scenario.tools)]


def _signature(function: Schema) -> str:
    return " ".join([function["name"], *function["parameters"].get("properties", ())])


def _passages(value: Any) -> Iterator[str]:
    """The names of a row's fields, and each sentence of prose."""
    if isinstance(value, dict):
        yield " ".join(map(str, value))
        yield from _passages([*value.values()])
    elif isinstance(value, list):
        for each in value:
            yield from _passages(each)
    elif isinstance(value, str) and len(value.split()) >= _PROSE_WORDS:
        yield from _sentences(value)


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+|\n", text)
