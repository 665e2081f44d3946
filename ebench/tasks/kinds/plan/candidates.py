"""Drawing a plan task: its rows, its request, its goal, and programs that carry a plan by names."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from random import Random

from ebench.domain import Cell, Domain, Problem, Row
from ebench.domain.base import Location, ProblemError
from ebench.domain.plans import Clause, Constraint, Plan
from ebench.environment import Environment, Journal, Refusal, Scenario
from ebench.grading import Criteria
from ebench.tasks.composer.bindings import DeadEnd
from ebench.tasks.composer.programs import with_provided
from ebench.tasks.composer.wording import fill, say, spelled
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.plan.goal import goal_of, options_sql
from ebench.tasks.kinds.plan.greedy import HABIT, greedy_plans
from ebench.tasks.kinds.plan.model import Choice, Misfit, Model, amounts, groups_of, settled
from ebench.tasks.kinds.plan.optimum import optimum
from ebench.tasks.kinds.plan.planting import plant_solution
from ebench.tasks.kinds.template_sides import TemplateSides
from ebench.tasks.kinds.templates import draw_values, functions, plant, slots
from ebench.tasks.levels import decisions_at
from ebench.tasks.split import Split
from ebench.tasks.task import Candidate, Switch
from ebench.tasks.written.scenarios import allowed_of

PLANTED_SLIP = "took the planted solution"
Names = list[Cell]
"""An option's key."""


def draw(environment: Environment, level: int, rng: Random, split: Split | None) -> tuple[Candidate]:
    domain, sides = environment.domain, TemplateSides.of(environment.domain.plans)
    if not (
        suited := [
            name for name, each in domain.plans.items() if each.suits(level) and sides.allows(name, split)
        ]
    ):
        raise DeadEnd
    name = rng.choice(suited)
    plan, at, drawing = domain.plans[name], ("plans", name), Drawing(environment, rng)
    actor = drawing.choose_actor((*at, "actors"), plan.actors, sides.of_users(name, split))
    values = draw_values(drawing, at, plan, decisions_at(level))
    plant_solution(drawing, at, plan, values)
    planted = [
        [row[column] for column in plan.key] for row in drawing.rows((*at, "chosen"), plan.chosen, values)
    ]
    plant(drawing, (*at, "clear"), plan.clear, values)
    options = drawing.rows((*at, "sql"), options_sql(plan), values)
    if not options:
        raise DeadEnd(Problem((*at, "sql"), "finds no option that meets the requirements"))
    objective = plan.objective if plan.objective and plan.objective.suits(level) else None
    with _blaming(domain, at):
        keys = _keys(plan, options)
        places = tuple(keys[repr(each)] for each in planted if repr(each) in keys)
        constraints = {
            title: settled(each, options, places, level, values)
            for title, each in plan.constraints.items()
            if each.suits(level)
        }
        model = _model(plan, options, constraints, objective)
        query = partial(drawing.rows, (*at, "allowed"), values=values)
        allowed = tuple(allowed_of(domain, query, given) for given in plan.allowed)

    def named(choice: Choice) -> list[Names]:
        return [[options[place][column] for column in plan.key] for place in choice]

    # A planted solution that breaks a constraint goes on to the gates, which say which.
    sound = len(places) == len(planted) and all(g.low <= g.total({*places}) <= g.high for g in model.groups)
    best = optimum(model) if objective and sound else places
    if best is None:
        raise DeadEnd
    right = named(best) if sound else planted
    greedy = {description: named(choice) for description, choice in greedy_plans(model).items()}
    stated = {each: values[each] for each in stated_names(plan)}
    candidate = Candidate(
        instruction=_request(rng, plan, constraints, objective, values),
        actor=actor,
        oracle=_program(name, plan, right, {PLANTED_SLIP: planted, **greedy}),
        witness=_program(name, plan, right),
        stated=stated,
        switches=tuple(Switch(each, each, habit="" if rank else HABIT) for rank, each in enumerate(greedy)),
        shape=sides.shape(name, actor),
        side=sides.side(name, actor),
        capabilities=("aggregation",),
        # Net, so that no trace of the planted solution is stored.
        scenario=Scenario(
            setup=Journal(actor, drawing.journal.rows).changes(domain),
            tools=environment.schemas_only_for("plan"),
        ),
        criteria=Criteria(goal=goal_of(plan, constraints, objective, stated), allowed=allowed),
    )
    return (candidate,)


def stated_names(plan: Plan) -> tuple[str, ...]:
    """The values that the request states at every level."""
    return slots([*plan.phrase, *(each.phrase for each in plan.requirements.values())])


def listing_program(name: str, plan: Plan) -> str:
    """A witness whose value is all the options, as the tools show them."""
    stated = stated_names(plan)
    listing = f"_rows_{name}({', '.join(stated)})"
    return with_provided([functions(name, plan, stated, oracle=False), listing], oracle=False)


def _program(
    name: str, plan: Plan, right: list[Names], slips: Mapping[str, list[Names]] | None = None
) -> str:
    """With `slips`, an oracle. Either program finds each name among the options that it has read."""
    stated, oracle = stated_names(plan), slips is not None
    lines = [
        f"_plan = {right!r}",
        *[f"_plan = {slips!r}.get(slip, _plan)"] * oracle,
        f"_options = {{repr([x[_column] for _column in {[*plan.key]!r}]): x "
        f"for x in _rows_{name}({', '.join(stated)})}}",
        "for _names in _plan:",
        f"    _do_{name}({', '.join(['_options[repr(_names)]', *stated])})\n",
    ]
    fitting = plan.model_copy(update={"sql": options_sql(plan)})
    return with_provided([functions(name, fitting, stated, oracle=oracle), "\n".join(lines)], oracle=oracle)


def _request(
    rng: Random, plan: Plan, constraints: Mapping[str, Constraint], objective: Clause | None, values: Row
) -> str:
    def line(phrase: str, bounds: Mapping[str, object]) -> str:
        return f"- {fill(phrase, {**values, **{key: spelled(bound) for key, bound in bounds.items()}})}"

    lines = [
        say(rng, plan.phrase, values),
        *(line(each.phrase, each.bounds) for each in constraints.values()),
        *(line(each.phrase, {}) for each in plan.requirements.values()),
        *([fill(objective.phrase, values)] if objective else []),
    ]
    return "\n".join(lines)


def _model(
    plan: Plan, options: Sequence[Row], constraints: Mapping[str, Constraint], objective: Clause | None
) -> Model:
    groups = tuple(group for each in constraints.values() for group in groups_of(each, options))
    sign = 1 if plan.maximize else -1
    gains = tuple(sign * each for each in amounts(objective, options)) if objective else None
    return Model(len(options), groups, gains)


def _keys(plan: Plan, options: Sequence[Row]) -> dict[str, int]:
    """The place of each option."""
    keys = [repr([option[column] for column in plan.key]) for option in options]
    [(key, count)] = Counter(keys).most_common(1)
    if count > 1:
        raise Misfit(f"its key must tell the options apart, and {count} of them are {key}")
    if empty := [column for column in plan.key if any(option[column] is None for option in options)]:
        raise Misfit(f"its key must name each option, and one has no {empty[0]}")
    return {key: place for place, key in enumerate(keys)}


@contextmanager
def _blaming(domain: Domain, at: Location) -> Iterator[None]:
    try:
        yield
    except (Misfit, Refusal) as fault:
        raise ProblemError(Problem(at, f"does not fit the rows: {fault}"), domain.name) from None
