"""Drawing the candidates of many kinds and levels at once, and no more of each than are wanted."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import ceil

from ebench.building.mix import Share
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.store.files import Stored
from ebench.tasks import Candidate
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_at


class Places(Stored):
    """How many draws each share has had, so that a later stage can go on from there."""

    draws: dict[str, int] = {}


class Draws:
    """A share's candidates are always the start of its kind's stream, however many are taken at a time."""

    def __init__(self, environment: Environment, seed: int | str, mapper: Callable[[], Mapper]) -> None:
        self._environment, self._seed, self._mapper = environment, seed, mapper
        self._draws, self._fruitless = Counter[str](), Counter[Share]()
        self._seen: set[str] = set()

    @property
    def places(self) -> Places:
        return Places(draws=self._draws)

    def skip(self, places: Places, drawn: Iterable[Candidate]) -> None:
        self._draws.update(places.draws)
        self._seen.update(candidate.id for candidate in drawn)

    def take(
        self, wanted: Mapping[Share, int], advance: Callable[[], None] = lambda: None
    ) -> list[Candidate]:
        """So many more of each share, or one over to keep a pair whole. One that is exhausted gives fewer."""
        taken: dict[Share, list[Candidate]] = {share: [] for share in wanted}
        while batch := [
            (share, self._draws[str(share)] + offset)
            for share, count in wanted.items()
            for offset in range(
                min(ceil((count - len(taken[share])) / share.at_once), self._tries_left(share))
            )
        ]:
            groups = self._mapper().map(partial(_draw, self._seed), self._environment, batch)
            for (share, _), group in zip(batch, groups, strict=True):
                self._draws[str(share)] += 1
                self._fruitless[share] += 1
                if self._seen.isdisjoint(candidate.id for candidate in group):
                    for candidate in group:
                        self._fruitless[share] = 0
                        self._seen.add(candidate.id)
                        taken[share].append(candidate)
                        advance()
        return [candidate for candidates in taken.values() for candidate in candidates]

    def _tries_left(self, share: Share) -> int:
        return KINDS[share.kind].patience(share.level) - self._fruitless[share]


def _draw(seed: int | str, environment: Environment, place: tuple[Share, int]) -> tuple[Candidate, ...]:
    share, index = place
    return draw_at(share.kind, share.level, seed, environment, index)
