"""The endless draw of candidates. A longer prefix of it extends a shorter one, so paid trials are kept."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, count, islice
from random import Random

from ebench.compute.mapping import HERE, Mapper
from ebench.domain import Cell, Row
from ebench.domain.names import quoted
from ebench.environment import Environment
from ebench.environment.environment import once_per_environment
from ebench.tasks.askers import askers_among
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.bindings import Composition, DeadEnd
from ebench.tasks.composer.requests import Request
from ebench.tasks.composer.sizing import is_plain
from ebench.tasks.split import Split, effort
from ebench.tasks.task import Candidate

MAX_PER_SHAPE = 4
_PLAIN_FIRST, _COMPOUND_SOONER = 75, 25
_EARLY, _EARLY_PER_SHAPE = 24, 2
_PATTERNS = {"alone": 0.6, "both": 0.2, "branch": 0.2}
_FURTHER_REQUESTS = {0: 0.45, 1: 0.4, 2: 0.15}
ATTEMPTS = 12  # at one action, so that hard ones keep their share
MAX_FRUITLESS = 60  # draws in a row, after which the domain is exhausted
_Kind = Callable[[Environment, bool], "Composer"]


def candidates_for(tasks: int) -> int:
    """How many candidates to compose for a number of validated tasks."""
    return tasks * 5 // 4 + 10


def compose(environment: Environment, *, seed: int | str, mapper: Mapper = HERE) -> Iterator[Candidate]:
    return stream_of(Composer, environment, seed, mapper, _Unlikely)


def stream_of(
    kind: _Kind, environment: Environment, seed: int | str, mapper: Mapper, *later: _Kind
) -> Iterator[Candidate]:
    """A small product has only so many plain requests, so those of `later` follow them, and then compound ones.

    A few compound ones come sooner, so that a large build tests what no plain request can, such as two conditions.
    """
    seen = Seen(varied=environment.domain.requests == "plain")
    compound = kind(environment, False).stream(seed, mapper, seen)
    if environment.domain.requests == "plain":
        plain = chain.from_iterable(
            each(environment, True).stream(f"{seed}:plain{place or ''}", mapper, seen)
            for place, each in enumerate((kind, *later))
        )
        yield from chain(islice(plain, _PLAIN_FIRST), islice(compound, _COMPOUND_SOONER), plain)
    yield from compound


class Seen:
    """The shapes of the candidates so far."""

    def __init__(self, varied: bool = False) -> None:
        """With `varied`, the first few repeat themselves less."""
        self._varied = varied
        self._shapes: Counter[str] = Counter()
        self._asked: set[tuple[Cell, str]] = set()
        self._said: set[tuple[str, str]] = set()

    def admits(self, candidate: Candidate) -> bool:
        same = (candidate.actor, candidate.shape)
        said = (candidate.shape, str([*candidate.stated.values()]))
        if self._shapes[candidate.shape] >= MAX_PER_SHAPE or same in self._asked:
            return False
        early = self._varied and len(self._asked) < _EARLY
        if early and (self._shapes[candidate.shape] >= _EARLY_PER_SHAPE or said in self._said):
            return False
        self._said.add(said)
        self._shapes[candidate.shape] += 1
        self._asked.add(same)
        return True


class Composer:
    def __init__(self, environment: Environment, plain: bool = False) -> None:
        self.environment, self.catalog = environment, Catalog(environment.domain, plain=plain)
        self.weights = {
            name: part.weight
            for name, part in self.catalog.parts.items()
            if part.kind in ("action", "recipe") and part.weight
        }
        self._constants: dict[str, list[Row]] = {}

    def stream(self, seed: int | str, mapper: Mapper, seen: Seen) -> Iterator[Candidate]:
        """Draws are made anywhere, as if nothing had come before. One that proves a repeat is made again here."""
        fruitless = 0
        seeds = (f"{seed}:{index}" for index in count())
        for own, candidate in mapper.map(
            partial(_first_draw, type(self), self.catalog.plain), self.environment, seeds
        ):
            if fruitless == MAX_FRUITLESS:
                return
            if candidate and not seen.admits(candidate):
                candidate = self.draw(Random(own), seen.admits)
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
        users = self.composition(Random(0), None).column(part, query or everyone, {})
        return askers_among(self.environment, sorted(set(users)))

    def composition(self, rng: Random, actor: Cell, split: Split | None = None) -> Composition:
        return Composition(self.environment, self.catalog, rng, actor, self._constants, split)

    def draw(
        self, rng: Random, admits: Callable[[Candidate], bool], split: Split | None = None
    ) -> Candidate | None:
        if not self.weights:
            return None
        names, weights = list(self.weights), list(self.weights.values())
        [name] = rng.choices(names, weights)
        [pattern] = rng.choices(list(_PATTERNS), list(_PATTERNS.values()))
        [further] = rng.choices(list(_FURTHER_REQUESTS), list(_FURTHER_REQUESTS.values()))
        if self.catalog.plain:
            pattern, further = "alone", 0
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


class _Unlikely(Composer):
    """For when the likely requests have run out, and would only crowd out the rest."""

    def __init__(self, environment: Environment, plain: bool) -> None:
        super().__init__(environment, plain)
        self.weights = {name: weight**0.25 for name, weight in self.weights.items()}


def draw_alone(kind: _Kind, environment: Environment, rng: Random, split: Split | None) -> tuple[Candidate]:
    """As if nothing had come before. Raises DeadEnd."""
    composer = _composer(environment, kind, is_plain(environment.domain, 1, rng))
    if not (candidate := composer.draw(rng, lambda _: True, split)):
        raise DeadEnd
    return (candidate,)


@once_per_environment
def _composer(environment: Environment, kind: _Kind, plain: bool) -> Composer:
    return kind(environment, plain)


def _first_draw(
    kind: _Kind, plain: bool, environment: Environment, seed: str
) -> tuple[str, Candidate | None]:
    return seed, _composer(environment, kind, plain).draw(Random(seed), lambda _: True)
