"""The leaderboard. A board holds the scores on one build, or on one set of builds, under one perturbation."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ebench.scoring.breakdowns import Breakdown, breakdowns
from ebench.scoring.modes import Beside, aid_notes, beside_tools
from ebench.scoring.records import Score
from ebench.scoring.summary import pooled


@dataclass(frozen=True, kw_only=True)
class Entry(Score):
    """A score on a board."""

    scope: tuple[int, ...]
    """How many tasks it covers, in all and of each build."""
    rank: int | None = None


@dataclass(frozen=True)
class Board:
    title: str
    builds: str
    apart: bool
    perturb: str
    current: bool
    real_data: bool
    retired: int
    models: list[Entry]
    baselines: list[Entry]
    earlier: list[Entry]
    """Nights before each agent's last."""

    @property
    def breakdowns(self) -> list[Breakdown]:
        return breakdowns([*self.models, *self.baselines])

    @property
    def aid_notes(self) -> list[str]:
        return aid_notes([*self.models, *self.baselines])

    @property
    def beside_tools(self) -> list[Beside]:
        return beside_tools([*self.models, *self.baselines])


def boards(scores: Sequence[Score], nights: Mapping[str, datetime]) -> list[Board]:
    """Across domains first, then each current build, then the others. Questions have no overall board."""
    known = {(row.build, row.agent, row.label): row for row in scores}
    benchmark = [row for row in scores if row.current and not row.apart]
    pools = [row for row in pooled(benchmark) if ", " in row.build]
    # A baseline for a kind that some domains lack gets no board of its own.
    overall = [row for row in pools if row.build in {each.build for each in pools if not each.task_kind}]
    groups = defaultdict(list)
    for row in [*overall, *scores]:
        parts = [known[build, row.agent, row.label] for build in row.build.split(", ")]
        # A score covers a build's first tasks, so two that cover as many of each build cover the same.
        scope = (row.tasks, *(part.tasks for part in parts))
        groups[row.build, row.perturb].append(Entry(**vars(row), scope=scope))
    found = [_board(rows, nights) for rows in groups.values()]
    return sorted(
        found, key=lambda board: (not board.current, board.perturb, -board.builds.count(","), board.title)
    )


def _board(rows: list[Entry], nights: Mapping[str, datetime]) -> Board:
    nightly = sorted((row for row in rows if row.label in nights), key=lambda row: nights[row.label])
    last = {row.agent: row.label for row in nightly}
    earlier = [row for row in reversed(nightly) if row.label != last[row.agent]]
    shown = [row for row in rows if row.label not in nights or row.label == last[row.agent]]
    models = [row for row in shown if not row.baseline]
    widest = max((row.scope for row in models if row.complete), default=None)
    # Perturbed scores have no rank even among themselves, since their seeds may differ.
    ranked = [row for row in models if row.complete and row.scope == widest and not row.perturb]
    models = [
        replace(row, rank=1 + sum(other.avg.value > row.avg.value + 1e-12 for other in ranked))
        if row in ranked
        else row
        for row in models
    ]
    first = rows[0]
    return Board(
        title=f"Overall: {first.domain}" if ", " in first.build else first.domain,
        builds=first.build,
        apart=first.apart,
        perturb=first.perturb,
        current=first.current,
        real_data=first.real_data,
        retired=first.retired,
        models=sorted(models, key=_order),
        baselines=sorted(
            (row for row in shown if row.baseline), key=lambda row: (row.task_kind, _order(row))
        ),
        earlier=earlier,
    )


def _order(row: Entry) -> tuple[bool, bool, float, str, str]:
    return row.rank is None, not row.complete, -row.avg.low, row.agent, row.label
