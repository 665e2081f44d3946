"""A live request's oracle, and the solvers that know of an event only from a refusal."""

from collections.abc import Collection
from typing import Literal

from ebench.domain import Domain
from ebench.tasks.composer.programs import with_provided
from ebench.tasks.kinds.templates import SIZE, functions, slots
from ebench.tasks.part_code import procedure
from ebench.tasks.task import Switch

Solver = Literal["oracle", "one by one", "in batches"]

# Under a slip no refusal is raised, so the witness needs no branch for this one.
STALE = Switch("stale", "kept to its first plan when a call was refused", False, "witness", "ignores-changes")
REFUSED = "refused"

_ORACLE = """
for _x in {rows}:
    {do}
"""
_ONE_BY_ONE = """
refused, _done = [], []
_left = {rows}
while _left:
    _x = _left.pop(0)
    try:
        {do}
        _done.append(_x)
    except ValueError:
        refused.append(_x)
        _left = [x for x in {rows} if x not in refused and x not in _done]
"""
# It writes the last row first, so that with the witness both orders are tried.
_IN_BATCHES = """
refused, _done, _known = [], [], -1
while _known < len(refused):
    _known = len(refused)
    _plan = [x for x in {rows} if x not in refused]
    for _x in [x for x in _done if x not in _plan]:
        {undo}
    _done = [x for x in _done if x in _plan]
    for _x in [x for x in _plan if x not in _done][::-1]:
        try:
            {do}
            _done.append(_x)
        except ValueError:
            refused.append(_x)
"""
_OUTLINES: dict[Solver, str] = {"oracle": _ORACLE, "one by one": _ONE_BY_ONE, "in batches": _IN_BATCHES}


def solver_program(domain: Domain, name: str, solver: Solver, stated: Collection[str]) -> str:
    """`stated` are the values that the instruction gives. The request for one row does not give its size."""
    request = domain.live[name]
    takes = slots(request.phrase)
    given = ", ".join("1" if each == SIZE and each not in stated else each for each in takes)
    pieces = [functions(name, request, takes, oracle=solver == "oracle")]
    if solver == "in batches":
        pieces.append(procedure(f"_undo_{name}", ("x", *takes), request.undo or "pass"))
    calls = {verb: f"_{verb}_{name}({', '.join(filter(None, ['_x', given]))})" for verb in ("do", "undo")}
    pieces.append(_OUTLINES[solver].format(rows=f"_rows_{name}({given})", **calls).lstrip())
    return with_provided(pieces, oracle=solver == "oracle")
