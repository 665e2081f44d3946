"""Judging a stream of candidates, of which no two may have one diff."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.tasks.gates.validation import validate_one
from ebench.tasks.task import GATES, Candidate, Judgement

_STALL = re.compile(r"failed: interrupted\.|time limit|TimeoutError")
_MAX_STALLS = 3


def validate(environment: Environment, candidates: Iterable[Candidate], count: int) -> Iterator[Judgement]:
    """Judges candidates in order until `count` have passed."""
    gates = Gates(environment)
    for candidate in candidates:
        if len(gates.accepted) >= count:
            return
        yield gates.judge(candidate)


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
        return map(self._admit, mapper.map(self._validate, self.environment, candidates))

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
