"""The tasks that a harness's options stand for."""

from collections.abc import Iterable, Iterator

from ebench.building.choosing import chosen_build
from ebench.errors import InputError
from ebench.store import Folder
from ebench.store.retired import retired_tasks
from ebench.tasks import Task
from ebench.tasks.split import Split
from ebench.training.stream import stream


def streamed(
    domain: str, kind: str, level: int | None, seed: int, split: Split, count: int | None
) -> Iterator[Task]:
    """Without a `count` they never end. One that would split a pair takes in the partner."""
    if count is not None and (type(count) is not int or count < 1):
        raise InputError(f"count must be a whole number from 1, and not {count!r}.")
    previous = None
    for number, task in enumerate(stream(domain, kind, level, seed, split, (0, 1)), 1):
        yield task
        awaits_partner = task.pair not in (None, previous)
        if count and number >= count and not awaits_partner:
            return
        previous = task.id


def stored(out: str, domain: str, build: str | None) -> list[Task]:
    """Those that `ebench run` would play."""
    chosen = chosen_build(Folder(out), domain, build)
    retired = retired_tasks(Folder(out), chosen)
    return [task for task in chosen.tasks if task.id not in retired]


def released(tasks: Iterable[Task], *, allow_real_data: bool) -> Iterator[Task]:
    """We cannot see where another harness sends its requests and its logs."""
    for task in tasks:
        if task.origin and task.origin.environment.domain.data is not None and not allow_real_data:
            raise InputError(
                f"{task.origin.environment.domain.name} holds real rows, which the harness would send to its "
                "model and write to its logs.\nTo allow that, set its option allow_real_data to true."
            )
        yield task
