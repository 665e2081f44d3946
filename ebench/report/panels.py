"""Which scores a chart may set side by side, and what it calls them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ebench.domain.names import printable
from ebench.report.names import agent_names
from ebench.scoring.capabilities import Contrast, contrasts
from ebench.scoring.records import Score
from ebench.scoring.summary import pooled
from ebench.store.series import DEFAULT_LABEL

_LATEST_NIGHT = "latest night"


@dataclass(frozen=True, kw_only=True)
class NamedScore(Score):
    name: str
    """What a chart calls it."""
    run: str | None
    """Its label, unless that is a night's."""


@dataclass(frozen=True)
class Panel:
    """Scores on the very same tasks: the models from the best, and then the baselines."""

    title: str
    rows: Sequence[NamedScore]

    @property
    def models(self) -> list[NamedScore]:
        return [row for row in self.rows if not row.baseline]


def latest(scores: Sequence[Score], nights: Mapping[str, datetime]) -> list[NamedScore]:
    """The scores on one build of each domain, with an agent's last night standing for all its nights."""
    builds = {row.domain: row.build for row in sorted(scores, key=_recency)}
    chosen: dict[tuple[str, str, str | None], Score] = {}
    order = {label: place for place, label in enumerate(sorted(nights, key=nights.__getitem__))}
    for row in sorted(scores, key=lambda row: order.get(row.label, -1)):
        if row.build == builds[row.domain]:
            run = None if row.label in nights else row.label
            chosen[row.build, row.agent, run] = row
    names = agent_names(scores, short_name)
    labels = _shortened({run for *_, run in chosen if run is not None}, 24) | {None: _LATEST_NIGHT}
    return [
        NamedScore(
            **vars(row), name=names[agent] + ("" if run == DEFAULT_LABEL else f" · {labels[run]}"), run=run
        )
        for (_, agent, run), row in chosen.items()
    ]


def short_name(row: Score) -> str:
    return f"{clipped(row.model, 30)}{' (scripted)' * row.baseline} · {row.mode}"


def clipped(text: str, most: int) -> str:
    """One printable line. A long one loses its middle, since models' names differ at both ends."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 3]}…{text[most // 3 + 1 - most :]}"


def by_domain(rows: Iterable[NamedScore]) -> list[Panel]:
    """A panel for each build and set of tasks."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.domain, row.build, -row.tasks, _tasks(row)].append(row)
    builds = Counter(domain for domain, _ in {key[:2] for key in groups})
    panels = []
    for (domain, build, *_), group in sorted(groups.items()):
        title = clipped(domain, 30)
        if builds[domain] > 1 or not group[0].current:
            title += f" ({'' if group[0].current else 'earlier '}build {build[-8:]})"
        panels.append(Panel(f"{title} · {counted(group[0].tasks, 'task')}", _ranked(group)))
    return _told_apart(panels)


def overall(rows: Sequence[NamedScore]) -> list[Panel]:
    """A panel for each group of agents that ran the same tasks of several domains."""
    panels = []
    for cohort in cohorts(rows):
        if (domains := len({row.domain for row in cohort})) > 1:
            pools = _pooled(cohort)
            names = sorted({row.domain for row in cohort})
            whole = domains == len({row.domain for row in rows})
            title = "All domains" if whole else clipped(" + ".join(names), 36)
            panels.append(Panel(f"{title} · {counted(pools[0].tasks, 'task')}", _ranked(pools)))
    return _told_apart(panels)


def by_capability(cohort: Sequence[NamedScore]) -> dict[str, list[Contrast]]:
    """Each score's label is its agent's name. The agents are in one order throughout, from the best."""
    order = [row.name for row in _ranked(_pooled(cohort))]
    groups = defaultdict(list)
    for each in sorted(contrasts(_labelled_by_name(cohort)), key=lambda each: order.index(each.score.label)):
        groups[each.score.capability].append(each)
    return dict(sorted(groups.items()))


def cohorts(rows: Iterable[NamedScore]) -> list[list[NamedScore]]:
    """The rows of agents that ran the same tasks in every domain. The cohort with most models is first."""
    entrants = defaultdict(list)
    for row in rows:
        entrants[row.name].append(row)
    groups = defaultdict(list)
    for own in entrants.values():
        groups[frozenset((row.build, _tasks(row)) for row in own)].extend(own)

    def size(cohort: Sequence[NamedScore]) -> tuple[int, int]:
        return len({row.name for row in cohort if not row.baseline}), sum(row.tasks for row in cohort)

    return sorted(groups.values(), key=size, reverse=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _pooled(rows: Sequence[NamedScore]) -> list[NamedScore]:
    runs = {row.name: row.run for row in rows}
    pools = pooled(_labelled_by_name(rows))
    return [NamedScore(**vars(row), name=row.label, run=runs[row.label]) for row in pools]


def _labelled_by_name(rows: Sequence[NamedScore]) -> list[NamedScore]:
    """The last night may differ from domain to domain, so the name stands in for the label."""
    return [replace(row, label=row.name) for row in rows]


def _tasks(row: NamedScore) -> tuple[str, ...]:
    return tuple(sorted(result.task for result in row.task_results if result.outcomes))


def _recency(row: Score) -> tuple[bool, str]:
    return row.current, row.scored_at


def _ranked(rows: Iterable[NamedScore]) -> list[NamedScore]:
    return sorted(rows, key=lambda row: (row.baseline, not row.complete, -row.avg.low, row.name))


def _shortened(texts: Iterable[str], most: int) -> dict[str | None, str]:
    """Each text clipped, and numbered if that makes it look like another."""
    uses = Counter([_LATEST_NIGHT])
    return {text: _numbered(clipped(text, most), uses) for text in sorted(texts)}


def _told_apart(panels: Iterable[Panel]) -> list[Panel]:
    uses: Counter[str] = Counter()
    return [Panel(_numbered(panel.title, uses), panel.rows) for panel in panels]


def _numbered(text: str, uses: Counter[str]) -> str:
    uses[text] += 1
    return text if uses[text] == 1 else f"{text} ({uses[text]})"
