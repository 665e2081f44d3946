"""Trials of a scripted baseline. One takes less time than sending it or a file of its own, so they go in chunks."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from ebench.agents import Agent, Trial
from ebench.agents.batch import play_all
from ebench.compute.mapping import Mapper
from ebench.compute.signals import run_interruptibly
from ebench.environment import Environment
from ebench.store.series import Record, record_of
from ebench.tasks import Task

_CHUNK = 12

Work = Sequence[tuple[Task, int]]


def scripted_records(
    agent: Agent, environment: Environment, work: Work, concurrency: int, mapper: Mapper
) -> Iterator[Record]:
    """Each trial as it is to be stored."""
    chunks = (work[start : start + _CHUNK] for start in range(0, len(work), _CHUNK))
    return chain.from_iterable(mapper.map(partial(_play, agent, concurrency), environment, chunks))


def _play(agent: Agent, concurrency: int, environment: Environment, work: Work) -> list[Record]:
    trials: list[Trial] = []
    run_interruptibly(play_all(agent, environment, work, trials.append, concurrency))
    return [*map(record_of, trials)]
