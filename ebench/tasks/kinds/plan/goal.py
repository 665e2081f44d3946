"""A plan's SQL: for its options, and for the goal that an episode must end in."""

from collections.abc import Mapping

from ebench.domain import Cell, Row
from ebench.domain.names import quoted
from ebench.domain.plans import Bound, Clause, Constraint, Plan
from ebench.grading import Best, Goal
from ebench.tasks.kinds.plan.model import DIGITS, limits
from ebench.tasks.part_sql import with_sets, with_values

ON_OFFER = "only what is on offer"
ONCE = "nothing twice"


def options_sql(plan: Plan) -> str:
    """Those that meet the requirements, in the order of their names."""
    return f"SELECT * FROM {as_table(plan.sql)} x WHERE {_fit(plan)} ORDER BY {_key(plan)}"


def goal_of(plan: Plan, constraints: Mapping[str, Constraint], objective: Clause | None, stated: Row) -> Goal:
    key, chosen = _key(plan), as_table(plan.chosen)
    queries = {
        ON_OFFER: f"SELECT {key} FROM {chosen} x EXCEPT SELECT {key} FROM {_taken(plan)}",
        ONCE: f"SELECT {key} FROM {chosen} x GROUP BY {key} HAVING count(*) > 1",
        **{
            name: f"SELECT {key} FROM {_taken(plan)} WHERE ({each.sql}\n) IS NOT TRUE"
            for name, each in plan.requirements.items()
        },
        **{name: _breaches(plan, each) for name, each in constraints.items()},
    }
    literals = {name: _literal(value) for name, value in stated.items()}

    def closed(sql: str) -> str:
        return with_values(with_sets(sql), literals)

    total = objective and f"SELECT {_total(_amount(objective))} FROM {_taken(plan)}"
    best = Best(closed(total), highest=plan.maximize is not None) if total else None
    return Goal({name: closed(sql) for name, sql in queries.items()}, best)


def _breaches(plan: Plan, constraint: Constraint) -> str:
    """The groups whose sum is out of bounds."""
    low, high = limits(constraint)
    source, amount = _taken(plan), _amount(constraint)
    # Going through every option is slow, and only needed where taking none of a group is wrong.
    if low is not None or constraint.base or isinstance(high, str) or (high or 0) < 0:
        taken = f"({_key(plan)}) IN (SELECT {_key(plan)} FROM {as_table(plan.chosen)} x)"
        source = f"(SELECT *, {taken} AS _taken FROM {as_table(plan.sql)} x WHERE {_fit(plan)} OR _taken) x"
        amount = f"{amount} * _taken"
    groups = {column: f"x.{quoted(column)}" for column in constraint.per}
    if constraint.across:
        source += f", json_each(x.{quoted(constraint.across)}) item"
        groups[constraint.across] = "item.value"
    shown = [f"{sql} AS {quoted(column)}" for column, sql in groups.items()]
    shown.append(f"{_total(amount, constraint.base)} AS total")
    bounds = {name: bound for name, bound in (("at least", low), ("at most", high)) if bound is not None}
    shown += (f"{_shared(bound)} AS {quoted(name)}" for name, bound in bounds.items())
    tests = {"at least": 'total < "at least"', "at most": 'total > "at most"'}
    grouping = f" GROUP BY {', '.join(groups.values())}" if groups else ""
    return (
        f"SELECT * FROM (SELECT {', '.join(shown)} FROM {source}{grouping}) "
        f"WHERE {' OR '.join(tests[name] for name in bounds)}"
    )


def _taken(plan: Plan) -> str:
    """The chosen options, as `x`."""
    joined = f"{as_table(plan.chosen)} CROSS JOIN {as_table(plan.sql)} x USING ({', '.join(map(quoted, plan.key))})"
    return f"(SELECT x.* FROM {joined}) x"


def _fit(plan: Plan) -> str:
    return " AND ".join(f"({each.sql}\n)" for each in plan.requirements.values()) or "1"


def _key(plan: Plan) -> str:
    return ", ".join(f"x.{quoted(column)}" for column in plan.key)


def as_table(sql: str) -> str:
    return f"({sql.strip().rstrip(';')}\n)"


def _amount(clause: Clause) -> str:
    return f"x.{quoted(clause.sum)}" if clause.sum else "1"


def _total(amount: str, base: str | None = None) -> str:
    """Whole where it can be, since a verdict shows it."""
    total = f"round(total({amount}){f' + {_shared(base)}' if base else ''}, {DIGITS})"
    return f"iif({total} = round({total}), CAST({total} AS INTEGER), {total})"


def _shared(bound: Bound) -> str:
    return f"min(x.{quoted(bound)})" if isinstance(bound, str) else _literal(bound)


def _literal(value: Cell) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else f"({value})"
