"""Tasks with many right answers. One `Plan` gives the request, the solver's model and the goal."""

from ebench.tasks.kinds.kind import Kind
from ebench.tasks.kinds.plan.candidates import draw
from ebench.tasks.kinds.plan.greedy import HABIT
from ebench.tasks.kinds.plan.problems import plan_entries, plan_problems
from ebench.tasks.kinds.plan.proof import proof
from ebench.tasks.kinds.templates import top_level

PLAN = Kind(
    "plan",
    draw,
    lacks=lambda domain: None if domain.plans else "`plans`",
    proof=proof,
    problems=plan_problems,
    witness_knows=True,
    entries=plan_entries,
    habits=(HABIT,),
    top_level=lambda domain: top_level(domain.plans.values()),
)
