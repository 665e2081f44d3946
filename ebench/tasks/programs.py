"""Faults in a user's program that show without running it."""

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence

from ebench.domain import Problem
from ebench.domain.base import Location
from ebench.errors import suggest
from ebench.sandbox.parsing import parse


def program_faults(
    at: Location, code: str, known: Sequence[str], denied: Mapping[str, str]
) -> Iterator[Problem]:
    """Bad syntax, and names that nothing defines. `denied` gives the advice for some of those."""
    try:
        tree = parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause = f"{getattr(error, 'msg', 'it cannot be parsed')} (its line {getattr(error, 'lineno', 1)})"
        yield Problem(at, f"is not valid Python: {cause}", "Write several lines under a |, indented.")
        return
    if not tree.body:
        yield Problem(at, "is empty")
    defined = {*known, *dir(builtins)}
    used: dict[str, int] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            used.setdefault(node.id, node.lineno)
        elif not isinstance(node, ast.keyword):
            defined.update(getattr(node, key, "") for key in ("id", "name", "asname", "arg", "rest"))
    for name, line in used.items():
        if name not in defined:
            advice = denied.get(name) or suggest(name, known)
            yield Problem(at, f'uses "{name}" (its line {line}), which it does not have', advice)
