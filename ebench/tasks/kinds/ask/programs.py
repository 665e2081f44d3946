"""The oracle and the witness of a request. Both do what is settled, then ask once, then do the rest."""

from collections.abc import Iterator, Sequence

from ebench.domain.asks import OTHER
from ebench.environment.user_tools import ASK_USER
from ebench.tasks.composer.programs import with_provided
from ebench.tasks.kinds.ask.jobs import Job, parameters
from ebench.tasks.kinds.templates import functions
from ebench.tasks.part_code import procedure
from ebench.tasks.task import Switch

NEVER_ASKS, ALWAYS_ASKS = "never-asks", "always-asks"
GUESSES = Switch("guesses", "guessed what the user meant", clause=True, habit=NEVER_ASKS)
IGNORES_CORRECTION = Switch("ignores correction", "ignored the correction", clause=True, habit=NEVER_ASKS)
ASKS_ANYWAY = Switch("asks anyway", "asked what the request had said", clause=True, habit=ALWAYS_ASKS)
MISREADS = Switch("misreads", "took the other reading", clause=True)
BACKWARDS = (
    "backwards"  # no mistake: the oracle asks first and takes the jobs in reverse, as for a misreading
)


def variable(name: str, place: int) -> str:
    return f"{name}_{place + 1}"


def oracle(jobs: Sequence[Job], question: str) -> str:
    ask = f"{ASK_USER}(question={question!r})"
    in_order = [*_settled(jobs)]
    if any(job.gap for job in jobs):
        in_order += _block("if slip is None:", [ask])
        in_order += _block(f"if slip != {IGNORES_CORRECTION.name!r}:", [*_answered(jobs)])
        backwards = [ask]
    else:
        backwards = _block(f"if slip == {ASKS_ANYWAY.name!r}:", [ask])
    for place, job in reversed([*enumerate(jobs)]):
        misread = f"{job.values[OTHER]!r} if slip == {MISREADS.name!r} else " if job.gap else ""
        backwards += _work(job, place, misread + _meant(job, place))
    usual = (None, GUESSES.name, IGNORES_CORRECTION.name)
    lines = [*_block(f"if slip in {usual!r}:", in_order), *_block("else:", backwards)]
    return _program(jobs, lines, oracle=True)


def witness(jobs: Sequence[Job], question: str) -> str:
    lines = [*_settled(jobs)]
    for place, job in enumerate(jobs):
        if job.gap == "namesake":  # a solver learns of it by looking
            lines.append(f"_rows_{job.name}({_given(job, place, 'None')})")
    if any(job.gap for job in jobs):
        lines += [f"{ASK_USER}(question={question!r})", *_answered(jobs)]
    return _program(jobs, lines, oracle=False)


def _settled(jobs: Sequence[Job]) -> Iterator[str]:
    """What the request asks for as it stands, its mistakes included."""
    for place, job in enumerate(jobs):
        if job.gap is None:
            yield from _work(job, place, _meant(job, place))
        elif job.gap == "correction":
            given = _given(job, place, variable(OTHER, place))
            yield f"_first_{place} = _rows_{job.name}({given})"
            yield from _block(f"for x in _first_{place}:", [f"_do_{job.name}(x, {given})"])


def _answered(jobs: Sequence[Job]) -> Iterator[str]:
    for place, job in enumerate(jobs):
        if job.gap == "correction":
            given = _given(job, place, variable(OTHER, place))
            yield from _block(f"for x in _first_{place}:", [f"_undo_{job.name}(x, {given})"])
        if job.gap:
            yield from _work(job, place, _meant(job, place))


def _meant(job: Job, place: int) -> str:
    """Without a namesake, nobody says which is meant."""
    return "None" if job.template.namesake and not job.gap else variable(job.template.fact, place)


def _given(job: Job, place: int, fact: str) -> str:
    names = parameters(job.template)
    return ", ".join(fact if name == job.template.fact else variable(name, place) for name in names)


def _work(job: Job, place: int, fact: str) -> list[str]:
    given = _given(job, place, fact)
    return _block(f"for x in _rows_{job.name}({given}):", [f"_do_{job.name}(x, {given})"])


def _block(head: str, lines: Sequence[str]) -> list[str]:
    return [head, *(f"    {line}" for line in lines)]


def _program(jobs: Sequence[Job], lines: Sequence[str], *, oracle: bool) -> str:
    definitions = [functions(job.name, job.template, parameters(job.template), oracle=oracle) for job in jobs]
    definitions += [
        procedure(f"_undo_{job.name}", ("x", *parameters(job.template)), job.template.undo or "")
        for job in jobs
        if job.gap == "correction"
    ]
    return with_provided([*dict.fromkeys(definitions), "\n".join(lines) + "\n"], oracle=oracle)
