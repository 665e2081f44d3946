"""Scores as the frames of `ebench.scores`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, get_args

from ebench.errors import InputError, suggest
from ebench.scoring.breakdowns import averages
from ebench.scoring.capabilities import GAP_COLUMNS, contrasts
from ebench.scoring.records import COLUMNS, Score
from ebench.scoring.scores import all_scores
from ebench.scoring.summary import pooled
from ebench.scoring.verdicts import as_frame
from ebench.store.folder import Folder

if TYPE_CHECKING:
    import pandas as pd

By = Literal["domain", "capability", "kind", "level", "products", "overall"]
_WHO = ("model", "mode", "label", "agent", "scored_at")


def score_frame(scores: Iterable[Score], order: Sequence[str] = ("domain", *_WHO)) -> pd.DataFrame:
    """The last columns give Avg for each kind, level and number of products, where a build has them."""
    rows = [score.as_row() | averages(score) for score in scores]
    named = {name for row in rows for name in row if name.startswith("avg_")} - COLUMNS.keys()
    return as_frame(rows, COLUMNS | dict.fromkeys(sorted(named, key=_place), "float64"), order)


def _place(column: str) -> tuple[int, str]:
    level = column.removeprefix("avg_level_")
    return int(level) if level.isdigit() else 0, column


def read_scores(folder: Folder, by: By = "domain") -> pd.DataFrame:
    """An incomplete score is NaN, beside its range."""
    if by not in get_args(By):
        raise InputError(f'Scores cannot be grouped by "{by}".\n{suggest(by, get_args(By))}')
    scores = all_scores(folder)
    match by:
        case "domain":
            return score_frame(scores)
        case "overall":
            return score_frame(pooled(scores), _WHO)
        case "capability":
            rows = [each.as_row() for each in contrasts(scores)]
            columns = {by: "string"} | COLUMNS | GAP_COLUMNS
        case "kind":
            rows = [each.as_row() | {by: each.task_kind} for each in pooled(scores, by="task_kind")]
            columns = {by: "string"} | COLUMNS
        case "level" | "products":
            rows = [each.as_row() for each in pooled(scores, by=by)]
            columns = {by: "int64"} | COLUMNS
    return as_frame(rows, columns, (by, *_WHO))
