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
_BREACHES = {"at least": "<", "at most": ">"}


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
    bounds = {name: bound for name, bound in zip(_BREACHES, (low, high), strict=True) if bound is not None}
    groups = [*constraint.per, *filter(None, [constraint.across])]
    columns = [name for name in (constraint.base, low, high) if isinstance(name, str)]

    def terms(amount: str, source: str) -> str:
        cells = {name: f"x.{quoted(name)}" for name in (*groups, *columns)}
        if across := constraint.across:
            source, cells[across] = f"{source}, json_each({cells[across]}) item", "item.value"
        named = "".join(f"{sql} AS {quoted(name)}, " for name, sql in cells.items())
        return f"SELECT {named}{amount} AS _amount FROM {source}"

    parts = [terms(_amount(constraint), _taken(plan))]
    # Going through every option is slow, and only needed where taking none of a group can be wrong.
    if columns or (groups and not float(low or 0) <= 0 <= float(high or 0)):
        parts.append(terms("0", f"(SELECT * FROM {as_table(plan.sql)} x WHERE {_fit(plan)}) x"))
    grouped = [f"x.{quoted(name)}" for name in groups]
    shown = [*grouped, f"{_total('_amount', constraint.base)} AS total"]
    shown += (f"{_shared(bound)} AS {quoted(name)}" for name, bound in bounds.items())
    grouping = f" GROUP BY {', '.join(grouped)}" if groups else ""
    return (
        f"SELECT * FROM (SELECT {', '.join(shown)} FROM ({' UNION ALL '.join(parts)}) x{grouping}) "
        f"WHERE {' OR '.join(f'total {_BREACHES[name]} {quoted(name)}' for name in bounds)}"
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
