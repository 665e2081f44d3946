"""Which tasks traces are made of: streams on a build's rows, none of which gives away a task of the benchmark."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ebench.building.mix import ALL, Share, mix_of
from ebench.compute.mapping import Mapper
from ebench.errors import InputError, suggest
from ebench.store.builds import MIXED, Build
from ebench.tasks import Task
from ebench.tasks.gates.stream import Gates
from ebench.tasks.identity import diff_of
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.levels import TOP_LEVEL, levels_in
from ebench.tasks.task import QUESTION
from ebench.training.stream import Draw

_QUESTIONS = 0.25  # of the traces on a build without kinds or levels
_ROOM = 2 * len(KINDS) * TOP_LEVEL  # tasks, enough for a pair of every share


def trace_shares(
    build: Build, kinds: Sequence[str], levels: str | None, questions: float | None
) -> dict[Share, float]:
    """Each kind and level, with its weight. What is not asked for is as in the build."""
    for kind in kinds:
        if kind not in (*KINDS, ALL):
            raise InputError(f'"{kind}" is not a kind. {suggest(kind, [*KINDS, ALL])}')
        if kind != ALL and KINDS[kind].lacks(build.domain):
            raise InputError(
                f"{build.name}: this build has no {kind} tasks, and traces are made on its tables and tools.\n"
                f"Run `ebench build --kind {kind}` first."
            )
    try:
        sizes = levels_in(levels) if levels else build.manifest.levels
    except ValueError as error:
        raise InputError(f"The level {error}.") from None
    if not kinds and build.kind != MIXED:
        kinds, questions = ["change", QUESTION], _QUESTIONS if questions is None else questions
    asking = [QUESTION] * bool(questions)
    if kinds:
        dealt = mix_of(build.domain, [*kinds, *asking], sizes, _ROOM).shares
    else:  # as `all` does, it passes over the levels that a kind lacks
        every = mix_of(build.domain, [ALL], sizes, _ROOM).shares
        dealt = tuple(share for share in every if share.kind in (*build.kinds, *asking))
    counts = Counter(share.kind == QUESTION for share in dealt)

    def weight(share: Share) -> float:
        if questions is None or len(counts) == 1:
            return 1
        return questions / counts[True] if share.kind == QUESTION else (1 - questions) / counts[False]

    return {Share(share.kind, share.level): weight(share) for share in dealt if weight(share)}


def training_tasks(
    build: Build, benchmark: Sequence[Task], shares: Mapping[Share, float], seed: int, mapper: Mapper
) -> Iterator[Task]:
    """The share that is furthest behind goes next. It ends when the domain has no more of any."""
    gates = Gates(build.environment)
    gates.accepted |= {diff_of(build.domain, task): task.id for task in benchmark}
    # Only the composer's own tasks have so many shapes that those of the benchmark can be spared.
    shapes = {task.shape for task in benchmark if Share(task.kind, task.level).composed}
    streams = {}
    for share in shares:
        first = Draw(build.rows, share.kind, share.level, seed, "train")
        streams[share] = first.until_dry(
            first.judged(gates, mapper=mapper), lambda task: task.shape not in shapes
        )
    taken = Counter[Share]()
    while streams:
        share = min(streams, key=lambda each: (taken[each] + 1) / shares[each])
        if group := next(streams[share], None):
            taken[share] += len(group)
            yield from group
        else:
            del streams[share]
