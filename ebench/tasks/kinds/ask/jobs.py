"""The jobs of one request: each a sentence from a template, with its values and its planted rows."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Literal

from ebench.domain import Problem, Row
from ebench.domain.asks import OTHER, Ask
from ebench.domain.base import Location
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.template_sides import TemplateSides
from ebench.tasks.kinds.templates import SIZE, draw_values, plant, slots
from ebench.tasks.levels import decisions_at
from ebench.tasks.split import Split

Gap = Literal["vague", "namesake", "correction"]
GAPS: tuple[Gap, ...] = ("vague", "namesake", "correction")
_ATTEMPTS = 3
_VAGUE_UP_TO = 5  # a vague sentence shows at a glance


@dataclass(frozen=True)
class Job:
    name: str
    template: Ask
    values: dict[str, Any]
    gap: Gap | None
    """How its sentence falls short. None if it is clear."""
    wording: int
    """Picks one of each list of words, the same for both partners."""

    @property
    def at(self) -> Location:
        return "asks", self.name

    @property
    def must_ask(self) -> bool:
        return self.gap in ("vague", "namesake")

    @property
    def cleared(self) -> "Job":
        return replace(self, gap=None)


def parameters(template: Ask) -> tuple[str, ...]:
    """The values that its programs read."""
    return tuple(dict.fromkeys([*slots(template.phrase), template.fact]))


def draw_jobs(drawing: Drawing, level: int, split: Split | None) -> list[Job]:
    """Chooses the actor, and plants all but the namesake.

    One job has a gap, since any question would close them all. Higher levels put it among more clear jobs of its size.
    """
    rng, sides = drawing.rng, TemplateSides.of(drawing.domain.asks)
    suited = {
        name: each
        for name, each in drawing.domain.asks.items()
        if each.suits(level) and sides.allows(name, split)
    }
    if not suited:
        raise DeadEnd
    subtle = [name for name, each in suited.items() if each.namesake or each.correction]
    first = rng.choice(subtle if subtle and level > _VAGUE_UP_TO else list(suited))
    actor = drawing.choose_actor(
        ("asks", first, "actors"), suited[first].actors, sides.of_users(first, split)
    )
    names = [
        name
        for name, each in suited.items()
        if split in (None, sides.side(name, actor))
        if not each.actors
        or actor in (next(iter(row.values())) for row in drawing.rows(("asks", name, "actors"), each.actors))
    ]
    count = max((level + 1) // 2, level - 3)
    size = round(decisions_at(level) / count)
    jobs = [_job(drawing, first, size, _gap(rng, suited[first], level), [])]
    for _ in range(count - 1):
        used = Counter(job.name for job in jobs)
        for name in sorted(rng.sample(names, len(names)), key=used.__getitem__) * _ATTEMPTS:
            with suppress(DeadEnd):
                jobs.append(_job(drawing, name, size, None, jobs))
                break
    if 3 * len(jobs) < 2 * count:
        raise DeadEnd(Problem(jobs[0].at, f"leaves too few values for {count} jobs that share none"))
    rng.shuffle(jobs)
    return jobs


def _gap(rng: Random, template: Ask, level: int) -> Gap:
    gaps = [gap for gap in GAPS if getattr(template, gap)]
    if level > _VAGUE_UP_TO and len(gaps) > 1:
        gaps.remove("vague")
    return rng.choice(gaps)


def _job(drawing: Drawing, name: str, size: int, gap: Gap | None, earlier: list[Job]) -> Job:
    template = drawing.domain.asks[name]
    values = draw_values(drawing, ("asks", name), template, size)
    # Jobs from one template take its wordings in turn, as a person would not repeat a sentence.
    wording = max((each.wording + 1 for each in earlier if each.name == name), default=None)
    job = Job(name, template, values, gap, wording or drawing.rng.getrandbits(16))
    if values[template.fact] == values[OTHER]:
        raise DeadEnd(Problem((*job.at, "states", OTHER), f"has the same value as {template.fact}"))
    if any(_subjects(job) & _subjects(each) for each in earlier):
        raise DeadEnd
    plant(drawing, (*job.at, "setup"), template.setup, values)
    return job


def _subjects(job: Job) -> set[object]:
    """What no two jobs may share: a value from the rows, or all that tells a reply's job from another."""
    template = job.template
    unsaid = [OTHER] if job.gap in (None, "vague") else []
    queried = (name for name, among in template.states.items() if isinstance(among, str))
    found = (job.values[name] for name in queried if name not in unsaid)
    rest = (job.values[name] for name in slots([*template.phrase, *template.vague]) if name != template.fact)
    return {*found, (job.name, *rest)}


def require_readings(drawing: Drawing, job: Job) -> None:
    """Raises DeadEnd unless, with all that has been planted, the job has its size and just its own readings."""
    template, size = job.template, job.values[SIZE]

    def rows(fact: object) -> list[Row]:
        return drawing.rows((*job.at, "sql"), template.sql, job.values | {template.fact: fact})

    meant = rows(job.values[template.fact])
    if not size / 2 <= len(meant) <= 2 * size:
        raise DeadEnd(Problem((*job.at, "sql"), f"finds {len(meant)} rows, and not about {size}"))
    if job.gap and not rows(job.values[OTHER]):  # with nothing to do, that reading can be ruled out
        raise DeadEnd(Problem((*job.at, "sql"), f"finds no row for `{OTHER}`"))
    if template.namesake and (len(rows(None)) > len(meant)) != (job.gap == "namesake"):
        raise DeadEnd(Problem((*job.at, "sql"), "must find more rows for a null fact only after `namesake`"))
