"""The lists of `ebench tasks`."""

from collections.abc import Callable, Mapping, Sequence

from ebench.cli.console import plain_table, show, show_rows
from ebench.domain.names import one_line
from ebench.errors import InputError, suggest
from ebench.store import Build
from ebench.store.outlines import Outline, outlines
from ebench.tasks import Candidate, Judgement
from ebench.tasks.levels import levels_in

_OPTIONAL = ("kind", "level", "pair")
"""Columns that are listed only where tasks differ in them."""


def list_tasks(builds: Sequence[Build], kinds: Sequence[str], level: str | None) -> None:
    found = [(build.name, key, task) for build in builds for key, task in outlines(build).items()]
    wanted = _filter([task for *_, task in found], kinds, level)
    columns = [
        name
        for name in (*_OPTIONAL, "source", "calls", "changes")
        if name not in _OPTIONAL or len({getattr(task, name) for *_, task in found}) > 1
    ]
    rows = [
        [key, domain, *(_cell(getattr(task, name)) for name in columns), one_line(task.instruction)]
        for domain, key, task in found
        if wanted(task)
    ]
    show_rows(["id", "domain", *columns, "instruction"], rows)


def list_rejected(judged: Mapping[str, Sequence[Judgement]], kinds: Sequence[str], level: str | None) -> None:
    wanted = _filter([each.candidate for group in judged.values() for each in group], kinds, level)
    table = plain_table("id", "domain", "gate", "reason", "instruction")
    for domain, judgements in judged.items():
        for each in judgements:
            if each.failed_gate and wanted(task := each.candidate):
                table.add_row(task.id, domain, each.failed_gate, each.reason, one_line(task.instruction))
    table.columns[0].no_wrap = True
    show(table)


def _filter(
    tasks: Sequence[Candidate | Outline], kinds: Sequence[str], level: str | None
) -> Callable[[Candidate | Outline], bool]:
    """Refuses a kind or levels that none of the tasks has."""
    try:
        levels = levels_in(level)
    except ValueError as error:
        raise InputError(f"--level {error}.") from None
    known = sorted({task.kind for task in tasks})
    for kind in kinds:
        if kind not in ("all", *known):
            raise InputError(f'No task here is of the kind "{kind}".\n{suggest(kind, known)}')
    held = sorted({task.level for task in tasks if task.level})
    if levels and not any(each in levels for each in held):
        raise InputError(
            f"No task here has level {level}.\nLevels here: {', '.join(map(str, held)) or 'none'}."
        )
    chosen = kinds if kinds and "all" not in kinds else known
    return lambda task: task.kind in chosen and (not levels or task.level in levels)


def _cell(value: object) -> str:
    return "-" if value is None else str(value)
