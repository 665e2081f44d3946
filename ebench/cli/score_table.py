"""The tables that close a run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ebench.cli.console import plain_table, show
from ebench.environment.modes import mode_named
from ebench.report.figures import BESIDE, BESIDE_NOTE, dollars, gap, interval, side_by_side, times
from ebench.scoring.breakdowns import breakdowns
from ebench.scoring.capabilities import MIN_TASKS, contrasts
from ebench.scoring.metrics import METRICS
from ebench.scoring.modes import aid_notes, beside_tools
from ebench.scoring.records import Score
from ebench.scoring.summary import pooled

_WHO = ("domain", "agent", "mode")


def show_scores(rows: Sequence[Score]) -> None:
    if not rows:
        return
    for apart in sorted({row.apart for row in rows}):
        if apart:
            print("\nQuestions, which are not part of the benchmark:")
        _show_tables([row for row in rows if row.apart == apart])
    print()
    _show_notes(rows)


def _show_tables(rows: Sequence[Score]) -> None:
    domains = {row.domain for row in rows}
    overall = [
        replace(row, domain="overall" if count == len(domains) else f"{count} of {len(domains)} domains")
        for row in pooled(rows)
        if (count := len(row.build.split(", "))) > 1
    ]
    every = [*rows, *overall]
    for k in sorted({row.k for row in every}):
        show_table(
            [*_WHO, "tasks", f"Avg@{k}", f"Pass@{k}", f"Pass^{k}"],
            (
                [*who(row, rows), row.extent, *(_metric(row, name) for name in METRICS)]
                for row in every
                if row.k == k
            ),
        )
    for each in breakdowns(_across_domains(rows)):
        show_table(
            [*_WHO[1:], *map(str, each.columns)], each.lines(lambda row: _scoped(row, rows)), 2, each.title
        )
    _show_modes(rows)
    # A script has no strengths or costs worth a table.
    if models := [row for row in rows if not row.baseline]:
        _show_capabilities(models)
        show_table(
            [
                *_WHO,
                "turns",
                "calls",
                "calls/turn",
                "exec_code",
                "tokens",
                "cost",
                "per task",
                "calls/ref",
                "tokens/ref",
            ],
            ([*who(row, rows), *_effort(row)] for row in every if not row.baseline),
        )
        print("calls/ref, tokens/ref: what passed trials took, over what the reference takes.")


def _across_domains(rows: Sequence[Score]) -> list[Score]:
    """In the order of the rows."""
    order = [(row.agent, row.label) for row in rows]
    return sorted(pooled(rows), key=lambda row: order.index((row.agent, row.label)))


def _show_modes(rows: Sequence[Score]) -> None:
    """Each domain has its own workflows, so those scores are never pooled."""
    found = [each for each in beside_tools(_across_domains(rows)) if not _is_learned(each.other)]
    found += [each for each in beside_tools(rows) if _is_learned(each.other)]
    if any(map(_is_learned, rows)) and not any(_is_learned(each.other) for each in found):
        print(
            "\nTo see what workflows save, run --mode tools beside them, on enough tasks to have test tasks."
        )
    if not found:
        return
    lines = []
    for each in found:
        (_, against, _), (_, name, mode) = who(each.tools, rows), who(each.other, rows)
        cells = ("\n".join(filter(None, cell)) for cell in side_by_side(each))
        lines.append([" to ".join(dict.fromkeys([against, name])), mode, each.extent, *cells])
    show_table([*_WHO[1:], "tasks", *BESIDE], lines, 2, "Beside tools mode")
    print(BESIDE_NOTE)


def _show_capabilities(rows: Sequence[Score]) -> None:
    found = contrasts(rows)
    if not found:
        return
    agents = {(each.score.agent, each.score.label): each.score for each in found}
    cells = {
        (
            each.score.capability,
            each.score.agent,
            each.score.label,
        ): f"{_metric(each.score, 'avg')}\n{gap(each)}"
        for each in found
    }
    show_table(
        [
            "capability",
            *("{1} ({2})".format(*who(row, rows)) + f" Avg@{row.k}" for row in agents.values()),
        ],
        (
            [name, *(cells.get((name, *key), "-") for key in agents)]
            for name in sorted({key[0] for key in cells})
        ),
        texts=1,
    )
    print(f"Under each: Avg with the capability minus Avg without, given {MIN_TASKS} tasks on each side.")


def _show_notes(rows: Sequence[Score]) -> None:
    if any(row.complete for row in rows):
        print(
            "In brackets: the 95% interval over tasks"
            + (", a pair counting once." if any(row.pairs for row in rows) else ".")
        )
    if any(row.baseline for row in rows):
        print("baseline/* are scripted baselines, not models. Name a model with --model.")
    if real := dict.fromkeys(row.domain for row in rows if row.real_data):
        print(f"Real data: the tasks and transcripts of {', '.join(real)} hold real rows.")
    if retired := {row.domain: row.retired for row in rows if row.retired}:
        counts = ", ".join(f"{count} of {domain}" for domain, count in retired.items())
        print(f"Retired tasks are left out: {counts}. `ebench retire` lists them.")
    for note in aid_notes(rows):
        print(note)
    for row in rows:
        if not row.complete:
            print(
                f"Incomplete: {row.not_evaluated} of {row.trials} trials of {row.model} "
                f"({row.mode}) on {row.domain} were not evaluated (coverage {row.coverage:.1%}), "
                "so its scores are ranges. Run again to retry them."
            )


def show_table(
    columns: Sequence[str], lines: Iterable[Sequence[str]], texts: int = len(_WHO), title: str | None = None
) -> None:
    table = plain_table(*columns, title=title)
    for column in table.columns[texts:]:
        column.justify = "right"
    for line in lines:
        table.add_row(*line)
    print()
    show(table)


def who(row: Score, rows: Sequence[Score]) -> list[str]:
    """A model that ran with several settings or labels says which."""
    twins = [other for other in rows if (other.model, other.mode) == (row.model, row.mode)]
    mode = " ".join([row.mode, row.perturb]).strip()
    if _is_learned(row) and len({other.domain for other in twins}) > 1:
        twins, mode = [other for other in twins if other.domain == row.domain], f"{mode} of {row.domain}"
    name = row.agent if len({other.agent for other in twins}) > 1 else row.model
    label = f" @{row.label}" if len({other.label for other in rows}) > 1 else ""
    return [row.domain, name + label, mode]


def _is_learned(row: Score) -> bool:
    return mode_named(row.mode).learned


def _scoped(row: Score, rows: Sequence[Score]) -> list[str]:
    _, name, mode = who(row, rows)
    return [name + row.only, mode]


def _metric(row: Score, name: str) -> str:
    return f"{row.shown(name)} [{interval(row.metric(name), '-')}]" if row.complete else row.shown(name)


def _effort(row: Score) -> list[str]:
    return [
        *(_number(mean, "{:.1f}") for mean in (row.turns, row.calls, row.calls_per_turn)),
        _number(row.code_share, "{:.0%}") if mode_named(row.mode).runs_code else "-",
        _number(row.tokens, "{:,.0f}"),
        dollars(row.cost),
        dollars(row.cost_per_task),
        times(row.calls_vs_reference),
        times(row.tokens_vs_reference),
    ]


def _number(value: float | None, form: str) -> str:
    return "unknown" if value is None else form.format(value)
