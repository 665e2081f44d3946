"""Planting a plan's inputs around a solution."""

from typing import Any

from ebench.domain import Problem
from ebench.domain.base import Location
from ebench.domain.plans import Plan, PlantingStep
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.templates import plant

NTH = "nth"


def plant_solution(drawing: Drawing, at: Location, plan: Plan, values: dict[str, Any]) -> None:
    """Raises DeadEnd."""
    plant(drawing, (*at, "setup"), plan.setup, values)
    for index, step in enumerate(plan.steps):
        _run(drawing, (*at, "steps", index), step, values)


def times_sql(step: PlantingStep) -> str:
    return f"SELECT max(0, coalesce(CAST(({step.times}\n) AS INTEGER), 0)) AS times"


def _run(drawing: Drawing, at: Location, step: PlantingStep, values: dict[str, Any]) -> None:
    times = int(drawing.rows((*at, "times"), times_sql(step), values)[0]["times"] or 0)
    rows = drawing.rows((*at, "rows"), step.rows, values) if step.rows and times else [{}] * times
    if len(rows) < times:
        raise DeadEnd(Problem((*at, "rows"), f"finds {len(rows)} rows, fewer than {times}"))
    for nth, row in enumerate(drawing.rng.sample(rows, times), 1):
        given = values | row | {NTH: nth}
        plant(drawing, (*at, "sql"), step.sql, given | drawing.state((*at, "states"), step.states, given))
