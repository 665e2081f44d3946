"""Scores by kind, level and number of products, and on pairs, as tables that every output lays out in its own way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ebench.scoring.records import Metric, Score
from ebench.scoring.summary import pooled

Key = TypeVar("Key", str, int)


@dataclass(frozen=True)
class Cell:
    metric: Metric
    count: int
    """Of tasks, or of pairs."""


@dataclass(frozen=True)
class Column:
    key: str
    """A kind, a level or a number of products."""
    count: int
    """The most that any row has."""

    def __str__(self) -> str:
        return f"{self.key} ({self.count})"

    def shown(self, cell: Cell | None) -> str:
        return cell.metric.shown + f" ({cell.count})" * (cell.count < self.count) if cell else "-"


@dataclass(frozen=True)
class Breakdown:
    title: str
    by: str
    """`kind`, `level` or `products`."""
    columns: list[Column]
    rows: list[tuple[Score, list[Cell | None]]]
    """A cell is None where the agent was given no such task."""

    def lines(self, who: Callable[[Score], Sequence[str]]) -> list[list[str]]:
        return [[*who(score), *map(Column.shown, self.columns, cells)] for score, cells in self.rows]


def breakdowns(scores: Sequence[Score]) -> list[Breakdown]:
    """Those that say something: a build of one kind, with no levels or pairs, has none."""
    kinds = [by_kind(score) for score in scores]
    pairs = [
        {kind: Cell(part.both_passed, part.pairs) for kind, part in parts.items() if part.both_passed}
        for parts in kinds
    ]
    mixed = [parts if is_mixed(score) else {} for score, parts in zip(scores, kinds, strict=True)]
    found = [
        _breakdown("Avg@k by kind (tasks)", "kind", scores, [_averages(parts) for parts in mixed]),
        _breakdown("Avg@k by level (tasks)", "level", scores, [_averages(by_level(each)) for each in scores]),
        _breakdown(
            "Avg@k by number of products (tasks)",
            "products",
            scores,
            [_averages(by_products(each)) for each in scores],
        ),
        _breakdown("Pairs with both passed (pairs)", "kind", scores, pairs),
    ]
    return [each for each in found if each.rows]


def is_mixed(score: Score) -> bool:
    return len({result.kind for result in score.task_results}) > 1


def by_kind(score: Score) -> dict[str, Score]:
    return {part.task_kind: part for part in pooled([score], by="task_kind")}


def by_level(score: Score) -> dict[int, Score]:
    return {part.level: part for part in pooled([score], by="level") if part.level}


def by_products(score: Score) -> dict[int, Score]:
    return {part.products: part for part in pooled([score], by="products") if part.products}


def averages(score: Score) -> dict[str, float]:
    """Under names such as `avg_cases`, `avg_level_3` and `avg_products_2`."""
    kinds = by_kind(score) if is_mixed(score) else {}
    levels = {f"level_{level}": part for level, part in by_level(score).items()}
    products = {f"products_{count}": part for count, part in by_products(score).items()}
    return {f"avg_{name}": part.avg.value for name, part in (kinds | levels | products).items()}


def _averages(parts: Mapping[Key, Score]) -> dict[Key, Cell]:
    return {key: Cell(part.avg, part.tasks) for key, part in parts.items()}


def _breakdown(
    title: str, by: str, scores: Sequence[Score], cells: Sequence[Mapping[Key, Cell]]
) -> Breakdown:
    keys = sorted({key for row in cells for key in row})
    columns = [Column(str(key), max(row[key].count for row in cells if key in row)) for key in keys]
    rows = [(score, [row.get(key) for key in keys]) for score, row in zip(scores, cells, strict=True) if row]
    return Breakdown(title, by, columns, rows)
