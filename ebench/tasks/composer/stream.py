"""The endless draw of candidates. A longer prefix of it extends a shorter one, so paid trials are kept."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import count
from random import Random

from ebench.compute.mapping import HERE, Mapper
from ebench.domain import Cell, Row
from ebench.domain.names import quoted
from ebench.environment import Environment
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.bindings import Composition, DeadEnd
from ebench.tasks.composer.requests import Request
from ebench.tasks.split import Split, effort
from ebench.tasks.task import Candidate

MAX_PER_SHAPE = 4
_PATTERNS = {"alone": 0.6, "both": 0.2, "branch": 0.2}
_FURTHER_REQUESTS = {0: 0.45, 1: 0.4, 2: 0.15}
ATTEMPTS = 12  # at one action, so that hard ones keep their share
_MAX_FRUITLESS = 60  # fruitless actions in a row, after which the domain is exhausted


def candidates_for(tasks: int) -> int:
    """How many candidates to compose for a number of validated tasks."""
    return tasks * 5 // 4 + 10


def compose(environment: Environment, *, seed: int | str, mapper: Mapper = HERE) -> Iterator[Candidate]:
    return Composer(environment).stream(seed, mapper)


class Composer:
    def __init__(self, environment: Environment) -> None:
        self.environment, self.catalog = environment, Catalog(environment.domain)
        self.weights = {
            name: part.weight
            for name, part in self.catalog.parts.items()
            if part.kind in ("action", "recipe") and part.weight
        }
        self._constants: dict[str, list[Row]] = {}
        self._shapes: Counter[str] = Counter()
        self._seen: set[tuple[Cell, str]] = set()

    def stream(self, seed: int | str, mapper: Mapper) -> Iterator[Candidate]:
        """Draws are made anywhere, as if nothing had come before. One that proves a repeat is made again here."""
        fruitless = 0
        seeds = (f"{seed}:{index}" for index in count())
        for own, candidate in mapper.map(partial(_first_draw, type(self)), self.environment, seeds):
            if fruitless == _MAX_FRUITLESS:
                return
            if candidate and not self.admits(candidate):
                candidate = self.draw(Random(own), self.admits)
            fruitless = 0 if candidate else fruitless + 1
            if candidate:
                yield candidate

    @cached_property
    def everyone(self) -> list[Cell]:
        return self._users("", None)

    @cached_property
    def actors(self) -> dict[str, list[Cell]]:
        return {name: self._users(name, self.catalog.parts[name].actors) for name in self.weights}

    def _users(self, part: str, query: str | None) -> list[Cell]:
        domain = self.environment.domain
        if domain.actor is None:
            return [None]
        everyone = f"SELECT {quoted(domain.tables[domain.actor].primary_key[0])} FROM {quoted(domain.actor)}"
        return sorted(set(self.composition(Random(0), None).column(part, query or everyone, {})))

    def composition(self, rng: Random, actor: Cell, split: Split | None = None) -> Composition:
        return Composition(self.environment, self.catalog, rng, actor, self._constants, split)

    def admits(self, candidate: Candidate) -> bool:
        same = (candidate.actor, candidate.shape)
        if self._shapes[candidate.shape] >= MAX_PER_SHAPE or same in self._seen:
            return False
        self._shapes[candidate.shape] += 1
        self._seen.add(same)
        return True

    def draw(
        self, rng: Random, admits: Callable[[Candidate], bool], split: Split | None = None
    ) -> Candidate | None:
        if not self.weights:
            return None
        names, weights = list(self.weights), list(self.weights.values())
        [name] = rng.choices(names, weights)
        [pattern] = rng.choices(list(_PATTERNS), list(_PATTERNS.values()))
        [further] = rng.choices(list(_FURTHER_REQUESTS), list(_FURTHER_REQUESTS.values()))
        attempts = ATTEMPTS * effort(split)
        for attempt in range(attempts if self.actors[name] else 0):
            actor = rng.choice(self.actors[name])
            request = Request(self.composition(rng, actor, split))
            try:
                request.add(name, pattern if attempt < attempts // 2 else "alone")
                for other in rng.choices(names, weights, k=further * 3):
                    if request.length <= further and actor in self.actors[other]:
                        request = request.extended(other)
                candidate = request.candidate()
            except DeadEnd:
                continue
            if admits(candidate):
                return candidate
        return None


def draw_alone(
    kind: Callable[[Environment], Composer], environment: Environment, rng: Random, split: Split | None
) -> tuple[Candidate]:
    """As if nothing had come before. Raises DeadEnd."""
    if not (candidate := _composer(kind, environment).draw(rng, lambda _: True, split)):
        raise DeadEnd
    return (candidate,)


@lru_cache(maxsize=2)
def _composer(kind: Callable[[Environment], Composer], environment: Environment) -> Composer:
    return kind(environment)


def _first_draw(
    kind: Callable[[Environment], Composer], environment: Environment, seed: str
) -> tuple[str, Candidate | None]:
    return seed, _composer(kind, environment).draw(Random(seed), lambda _: True)
