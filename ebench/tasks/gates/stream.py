"""Judging a stream of candidates, of which no two may have one diff."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from ebench.compute.mapping import HERE, Mapper
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.tasks.gates.validation import validate_one
from ebench.tasks.task import GATES, Candidate, Judgement

_STALL = re.compile(r"failed: interrupted\.|time limit|TimeoutError")
_MAX_STALLS = 3
_Each = TypeVar("_Each", bound=Candidate)
_Draw = Callable[[Environment, int], Sequence[Candidate]]
_Validate = Callable[[Environment, Candidate], tuple[Judgement, str]]


def validate(environment: Environment, candidates: Iterable[Candidate], count: int) -> Iterator[Judgement]:
    """Judges candidates in order until `count` have passed."""
    gates = Gates(environment)
    for group in with_partners(candidates):
        if len(gates.accepted) >= count:
            return
        yield from gates.judge_all(group, HERE)


def with_partners(candidates: Iterable[_Each]) -> Iterator[tuple[_Each, ...]]:
    """Each candidate alone or, if it has a partner, with the one that follows it."""
    stream = iter(candidates)
    for candidate in stream:
        yield (candidate, *islice(stream, 1 if candidate.pair else 0))


class Gates:
    """The gates for one database, with the diffs that they have accepted so far."""

    def __init__(self, environment: Environment, without: Collection[str] = ()) -> None:
        self.environment = environment
        self._validate = partial(validate_one, tuple(gate for gate in GATES if gate not in without))
        self.accepted: dict[str, str] = {}
        self.stalls = 0

    def judge(self, candidate: Candidate) -> Judgement:
        return self._admit(self._validate(self.environment, candidate))

    def judge_all(self, candidates: Iterable[Candidate], mapper: Mapper) -> Iterator[Judgement]:
        """Only the test for a repeated diff needs the others, so the rest can run anywhere."""
        work = partial(_validate_group, self._validate)
        for group in mapper.map(work, self.environment, with_partners(candidates)):
            yield from self._admit_group(group)

    def judge_draws(self, draw: _Draw, numbers: Iterable[int], mapper: Mapper) -> Iterator[list[Judgement]]:
        """For each number, the judgements on what it draws: a candidate, a pair, or nothing."""
        work = partial(_validate_draw, self._validate, draw)
        return map(self._admit_group, mapper.map(work, self.environment, numbers))

    def _admit_group(self, group: list[tuple[Judgement, str]]) -> list[Judgement]:
        judgements = [*map(self._admit, group)]
        return self._paired(judgements) if judgements and judgements[0].candidate.pair else judgements

    def _paired(self, judgements: list[Judgement]) -> list[Judgement]:
        """Both partners pass, each with the other's id, or neither does."""
        ids = [judgement.task.id for judgement in judgements if judgement.task]
        if len(ids) == 2:
            both = zip(judgements, reversed(ids), strict=True)
            return [judgement.changed(pair=other).passing("paired") for judgement, other in both]
        self.accepted = {diff: held for diff, held in self.accepted.items() if held not in ids}
        return [j.failing("paired", "its partner was rejected") if j.task else j for j in judgements]

    def forget(self) -> None:
        """Lets the next candidate be judged as if it were the first."""
        self.accepted, self.stalls = {}, 0

    def _admit(self, validated: tuple[Judgement, str]) -> Judgement:
        judgement, diff = validated
        if not judgement.task:
            self._count_stall(judgement.reason)
        elif other := self.accepted.get(diff):
            return judgement.failing("fair", f"task {other} has the same diff")
        else:
            self.accepted[diff] = judgement.candidate.id
        return judgement

    def _count_stall(self, reason: str) -> None:
        """Without this, one endless tool would cost its time limit for each of hundreds of candidates."""
        self.stalls += bool(_STALL.search(reason))
        if self.stalls >= _MAX_STALLS:
            raise InputError(
                f"{self.environment.domain.name}: {self.stalls} candidates ran into a time limit. "
                f"In the last, {reason.rstrip('.')}.\nMake that SQL or code finish sooner."
            )


def _validate_group(
    validate: _Validate, environment: Environment, group: Sequence[Candidate]
) -> list[tuple[Judgement, str]]:
    """A candidate's partner is not worth judging once the candidate has failed."""
    first = validate(environment, group[0])
    return [first, *(validate(environment, other) for other in group[1:] if first[0].task)]


def _validate_draw(
    validate: _Validate, draw: _Draw, environment: Environment, number: int
) -> list[tuple[Judgement, str]]:
    return _validate_group(validate, environment, group) if (group := draw(environment, number)) else []
