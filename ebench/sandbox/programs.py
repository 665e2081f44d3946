"""Running an oracle or a witness, on the faster interpreter that gives Python's result."""

from typing import Any

from ebench.sandbox.limits import Functions, Limits
from ebench.sandbox.monty import run_on_monty
from ebench.sandbox.session import Session
from ebench.sandbox.subset import for_monty

_LIMITS = Limits(calls=20_000)


def run_program(code: str, *, inputs: dict[str, Any], functions: Functions, now: str) -> object:
    """The value of the program's last expression. Raises ProgramError.

    A ValueError or TypeError from a function is raised inside the program; any other ends it, and is
    raised here.
    """
    if (plain := for_monty(code, [*inputs, *functions])) is not None:
        return run_on_monty(plain, code, inputs, functions, _LIMITS)
    return Session(now, _LIMITS).evaluate(code, inputs, functions)
