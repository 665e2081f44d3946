"""Putting a build's candidates before the gates, and drawing more until each share is full."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from ebench.authoring.author import Author
from ebench.authoring.review import Review
from ebench.authoring.role_models import RoleModels
from ebench.authoring.submission import together
from ebench.building.candidates import CANDIDATES, PLACES
from ebench.building.draws import Draws, Places
from ebench.building.mix import Share
from ebench.building.stages import PendingBuild
from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.store.builds import JUDGEMENTS
from ebench.store.files import restore
from ebench.store.records import read_records
from ebench.tasks import Candidate, Judgement, candidates_for, compose
from ebench.tasks.gates.stream import Gates
from ebench.tasks.task import WRITTEN

_PATIENCE = 6  # times as many candidates as a share should need


class Judging:
    def __init__(
        self,
        pending: PendingBuild,
        environment: Environment,
        role_models: RoleModels,
        mapper: Callable[[], Mapper],
        advance: Callable[[], None],
    ) -> None:
        self._environment, self._role_models = environment, role_models
        self._mapper, self._advance = mapper, advance
        self._shares, self._seed = pending.mix.shares, pending.spec.draw_seed
        self._proposed = pending.passed("candidate_tasks")
        self._stored = read_records(self._proposed / CANDIDATES, Candidate)
        self._gates, self._spared = Gates(environment), set(pending.spec.spared)
        self.hopeless: str | None = None
        """Why a model's work was given up, if it was."""

    def judgements(self) -> list[Judgement]:
        if self._role_models.roles.author:
            return self._authored()
        composed = [
            judgement
            for share in self._shares
            if share.composed
            for judgement in self._reviewed(self._composed(share), share.count)
        ]
        return [*composed, *self._drawn([share for share in self._shares if not share.composed])]

    def _reviewed(self, stream: Iterator[Judgement], count: int) -> list[Judgement]:
        review = Review(self._environment, self._role_models, count)
        judgements = review.select(stream, self._advance)
        self.hopeless = self.hopeless or review.hopeless
        return judgements

    def _authored(self) -> list[Judgement]:
        [share], role = self._shares, self._role_models.roles.author
        assert role
        held = read_records(self._proposed / JUDGEMENTS, Judgement)
        review = Review(self._environment, self._role_models, share.count)
        author = Author(self._environment, self._role_models, role, self._seed, share.count, held)
        written = [candidate for candidate in self._stored if candidate.source == WRITTEN]
        stream = together(self._environment, written, chain(held, author.submissions(lambda: review.lacking)))
        judgements = review.select(stream, self._advance)
        self.hopeless = review.hopeless or author.hopeless
        return judgements

    def _composed(self, share: Share) -> Iterator[Judgement]:
        """Where the gates reject unusually many, the same stream is drawn further before giving up."""
        stored = [*filter(share.holds, self._stored)]
        # One after the other, because a mapper draws ahead, and drawing further repeats the stored draws.
        yield from self._gates.judge_all(stored, self._mapper())
        if len(stored) >= candidates_for(share.count):
            more = compose(self._environment, seed=self._seed, kind=share.kind, mapper=self._mapper())
            yield from self._gates.judge_all(
                islice(more, len(stored), _PATIENCE * len(stored)), self._mapper()
            )

    def _drawn(self, shares: Sequence[Share]) -> list[Judgement]:
        """In rounds, each of which replaces what the last one lost."""
        draws = Draws(self._environment, self._seed, self._mapper)
        draws.skip(restore(self._proposed / PLACES, Places), self._stored)
        judged: dict[Share, list[Judgement]] = {share: [] for share in shares}
        batch = [candidate for share in shares for candidate in filter(share.holds, self._stored)]
        while batch:
            for judgement in self._reviewed(self._gates.judge_all(batch, self._mapper()), len(batch)):
                if {judgement.candidate.id, judgement.candidate.pair} & self._spared:
                    judgement = judgement.failing("balance", "the agent has met it, or its partner")
                judged[next(share for share in shares if share.holds(judgement.candidate))].append(judgement)
            lacking = {
                share: share.count - sum(bool(judgement.task) for judgement in judgements)
                for share, judgements in judged.items()
                if len(judgements) < _PATIENCE * candidates_for(share.count)
            }
            batch = draws.take(lacking)
        return [judgement for share in shares for judgement in _cut_to(share.count, judged[share])]


def _cut_to(count: int, judgements: list[Judgement]) -> list[Judgement]:
    """Where the last pair is one too many, its plain partner stays, alone."""
    if sum(bool(judgement.task) for judgement in judgements) <= count:
        return judgements
    *earlier, first, plain = judgements
    return [
        *earlier,
        first.failing("balance", "there is room for its partner only"),
        plain.changed(pair=None),
    ]
