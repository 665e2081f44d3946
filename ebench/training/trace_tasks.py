"""Fresh tasks to train on, none of which gives away a task of the benchmark."""

from collections.abc import Iterator, Sequence
from itertools import count

from ebench.compute.mapping import Mapper
from ebench.environment import Environment
from ebench.tasks import composer
from ebench.tasks.composer.questions import compose_questions
from ebench.tasks.gates.stream import Gates
from ebench.tasks.identity import diff_of
from ebench.tasks.task import Candidate, Task

_PATIENCE = 300  # candidates in a row without a task


def training_tasks(
    environment: Environment, benchmark: Sequence[Task], seed: int, questions: float, mapper: Mapper
) -> Iterator[Task]:
    """`questions` is their share. The stream ends when the domain has no more of either kind."""
    # A clause that changes nothing makes a task easier, not a trace wrong, and that gate costs the most.
    gates = Gates(environment, without=("every_clause_counts",))
    gates.accepted |= {diff_of(environment.domain, task): task.id for task in benchmark}
    held_out = {task.shape for task in benchmark}

    def passing(candidates: Iterator[Candidate]) -> Iterator[Task]:
        allowed = (c for c in candidates if c.split == "train" and c.shape not in held_out)
        fruitless = 0
        for judgement in gates.judge_all(allowed, mapper):
            fruitless = 0 if judgement.task else fruitless + 1
            if judgement.task:
                yield judgement.task
            elif fruitless == _PATIENCE:
                return

    own = f"traces {seed}"
    changing = passing(composer.compose(environment, seed=own, mapper=mapper) if questions < 1 else iter(()))
    asking = passing(compose_questions(environment, seed=own, mapper=mapper) if questions else iter(()))
    for number in count():
        first, second = (
            (asking, changing)
            if int((number + 1) * questions) > int(number * questions)
            else (changing, asking)
        )
        if not (task := next(first, None) or next(second, None)):
            return
        yield task
