"""Scores as text to take elsewhere: CSV for a spreadsheet, and Markdown to paste."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ebench.domain.names import printable
from ebench.report.figures import times
from ebench.scoring.breakdowns import breakdowns
from ebench.scoring.frames import score_frame
from ebench.scoring.metrics import METRICS
from ebench.scoring.records import Score

_WHO = ("Model", "Mode", "Label", "Agent")
_HEADER = (
    *_WHO,
    "Avg",
    "95% interval",
    "Pass@k",
    "Pass^k",
    "k",
    "Coverage",
    "Cost per trial",
    "Calls vs reference",
    "Tokens vs reference",
)


def scores_csv(rows: Sequence[Score]) -> str:
    """The columns of `ebench.scores`. What is unknown is empty."""
    frame = score_frame(rows)
    for column in map(str, frame.select_dtypes("string")):
        frame[column] = frame[column].map(_no_formula, na_action="ignore")
    return frame.to_csv(index=False, lineterminator="\r\n")


def scores_markdown(rows: Sequence[Score]) -> str:
    """A leaderboard for each build and perturbation. The benchmark's clean scores on current builds are first."""
    builds = defaultdict(list)
    for row in rows:
        builds[not row.current, row.perturb, row.apart, row.domain, row.build].append(row)
    blocks = [block for _, group in sorted(builds.items()) for block in _build(group)]
    return "\n\n".join(blocks or ["No scores yet."]) + "\n"


def _no_formula(text: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, and some split cells at `;`, tabs or line ends."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", text)


def _build(rows: Sequence[Score]) -> list[str]:
    first = rows[0]
    blocks = [f"## {_text(first.domain)}, {'' if first.current else 'earlier '}build {_text(first.build)}"]
    if first.perturb:
        blocks[0] += f", perturbed: {_text(first.perturb)}"
    if first.apart:
        blocks.append("Read-only questions, which are not part of the benchmark.")
    if any(row.real_data for row in rows):
        blocks.append("**Real data:** this build holds real rows, not generated ones.")
    ranked = sorted(rows, key=lambda row: (-row.tasks, not row.complete, -row.avg.low, row.agent, row.label))
    if models := [row for row in ranked if not row.baseline]:
        blocks += _tables(models)
    if baselines := [row for row in ranked if row.baseline]:
        blocks += ["Scripted baselines, not models:", *_tables(baselines)]
    if len({row.tasks for row in rows if not row.task_kind}) > 1:
        blocks.append("Scores on different numbers of tasks are not comparable.")
    if not all(row.complete for row in rows):
        blocks.append("An incomplete score is the range that its missing trials leave open.")
    return blocks


def _tables(rows: Sequence[Score]) -> list[str]:
    blocks = [_table(_HEADER, map(_cells, rows))]
    for each in breakdowns(rows):
        blocks += [f"{_text(each.title)}:", _table([*_WHO, *map(str, each.columns)], each.lines(_scoped))]
    return blocks


def _table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rule = ("---",) * len(_WHO) + ("---:",) * (len(header) - len(_WHO))
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *lines))


def _who(row: Score) -> list[str]:
    return [_text(name) for name in (row.model, row.mode, row.label, row.agent[-8:])]


def _scoped(row: Score) -> list[str]:
    model, *rest = _who(row)
    return [model + row.only, *rest]


def _cells(row: Score) -> tuple[str, ...]:
    avg, *passes = (row.shown(metric) for metric in METRICS)
    cost = row.cost_per_task
    tasks = row.extent if row.task_kind else f"{row.tasks} of {row.build_tasks} tasks"
    return (
        *_who(row),
        avg if row.complete else f"{avg} (incomplete)",
        f"{row.avg.ci_low:.1%} to {row.avg.ci_high:.1%}",
        *passes,
        str(row.k),
        f"{tasks}, {row.trials - row.not_evaluated} of {row.trials} trials",
        "unknown" if cost is None or math.isnan(cost) else _dollars(cost),
        times(row.calls_vs_reference),
        times(row.tokens_vs_reference),
    )


def _dollars(cost: float) -> str:
    """With two figures at least, so that a small cost is not rounded to nothing."""
    places = max(2, 1 - math.floor(math.log10(cost))) if cost > 0 else 2
    return f"\\${cost:,.{places}f}"


def _text(text: str) -> str:
    """One line, in which nothing is markup or a link."""
    line = re.sub(r"[\\`*_\[\]|~$#!@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", printable(text))
    return html.escape(line, quote=False)
