"""Everything that can be checked in a domain without building it."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from ebench.domain import Document, Domain, Problem, read_domain
from ebench.domain.base import ProblemError
from ebench.domain.consistency import size_problems, table_problems, tool_problems
from ebench.domain.kept import data_file
from ebench.domain.names import quoted
from ebench.domain.schema import empty_database
from ebench.environment.checker import declare_functions
from ebench.environment.inspection import sql_problems, tool_sql_problems
from ebench.fill import fill_problems
from ebench.fill.sampling import limit_problems
from ebench.tasks.askers import asker_problems
from ebench.tasks.consistency import part_problems
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.trying import findings
from ebench.tasks.written import written_problems
from ebench.tasks.written.proving import rejections

_sound: set[bytes] = set()
"""Hashes of the domains that have passed, since a command and then its jobs read the same one."""


def checked_domain(source: Path, kinds: Collection[str] = ()) -> Domain:
    """The domain in a file or folder, for a build of these kinds of task.

    Raises InputError with the file, line and cause of each problem.
    """
    domain, document = checked_document(source)
    document.refuse(only_for_problems(domain, kinds))
    return domain.for_kinds(kinds)


def checked_document(source: Path) -> tuple[Domain, Document]:
    """All of the domain, with the document that locates its entries."""
    domain, document = read_domain(source)
    data_file(domain, source)
    if (
        content := hashlib.sha256(domain.model_dump_json(exclude_unset=True).encode()).digest()
    ) not in _sound:
        document.refuse(_check_problems(domain))
        document.refuse(_row_problems(domain))
        # Parts are derived from what every build has.
        document.refuse(only_for_problems(domain, (), with_tasks=False))
        document.refuse(_task_problems(domain))
        _sound.add(content)
    return domain, document


def tried_on_rows(
    domain: Domain,
    document: Document,
    data: Path | None,
    rows: tuple[int, float],
    kinds: Sequence[str],
    *,
    prove: bool = True,
) -> list[Problem]:
    """The rest of `ebench check`, with a seed and a scale. Refuses faults, and returns what only limits tasks."""
    for name in (name for name, kind in KINDS.items() if not kind.lacks(domain)):
        document.refuse(only_for_problems(domain, [name]))
    document.refuse(() if data else limit_problems(domain, *rows))
    try:
        document.refuse(rejections(domain.for_kinds(["change"]), data, *rows) if prove else ())
        found = list(findings(domain, kinds, data, *rows))
    except ProblemError as error:
        document.refuse([error.problem])
    document.refuse(each.problem for each in found if each.is_fault)
    return [each.problem for each in found]


def only_for_problems(domain: Domain, kinds: Collection[str], *, with_tasks: bool = True) -> list[Problem]:
    """Where a build of these kinds needs a table or tool that it lacks. The whole domain must be sound."""
    try:
        kept = domain.for_kinds(kinds)
    except ValidationError:
        return [Problem(("tables",), "are all `only_for` some kind", "Leave one for every build.")]
    # Checking again takes as long as the first time, and what is never named cannot be missed.
    text = kept.model_dump_json(exclude_unset=True).lower()
    missed = [
        f"{section}.{name}"
        for section in ("tables", "tools")
        for name in getattr(domain, section)
        if name not in getattr(kept, section) and json.dumps(name.lower(), ensure_ascii=False)[1:-1] in text
    ]
    if not missed:
        return []
    problems = list(table_problems(kept)) or list(tool_problems(kept)) or _row_problems(kept)
    problems = problems or (_task_problems(kept) if with_tasks else [])
    advice = (
        f"That is in a build of {', '.join(kinds) or 'change'} tasks, from which `only_for` leaves out "
        f"{', '.join(missed)}. Give `only_for` to both or to neither."
    )
    return [replace(problem, advice=advice) for problem in problems]


def _row_problems(domain: Domain) -> list[Problem]:
    """In the SQL that fills, reads and writes rows."""
    try:
        blank = declare_functions(empty_database(domain))
    except sqlite3.Error as error:
        return [Problem(("tables",), f"cannot be created: {error}")]
    with closing(blank):
        return [*fill_problems(domain, blank), *tool_sql_problems(domain, blank)]


def _task_problems(domain: Domain) -> list[Problem]:
    with closing(declare_functions(empty_database(domain))) as blank:
        shared = (asker_problems, part_problems, written_problems)
        return [problem for problems in shared for problem in problems(domain, blank)] or [
            problem for kind in KINDS.values() for problem in kind.problems(domain, blank)
        ]


def stored_domain_problems(domain: Domain) -> Iterator[Problem]:
    """The faults in what a build runs, for one that came from elsewhere without its YAML."""
    for step in (size_problems, table_problems, tool_problems, _check_problems):
        if found := list(step(domain)):
            yield from found
            return
    with closing(declare_functions(empty_database(domain))) as blank:
        yield from tool_sql_problems(domain, blank)


def _check_problems(domain: Domain) -> Iterator[Problem]:
    """Tables' own checks are tried alone, because they become part of the DDL."""
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, table in domain.tables.items():
            columns = ", ".join(f"NULL AS {quoted(column)}" for column in table.columns)
            for index, check in enumerate(table.checks):
                sql = f"SELECT 1 FROM (SELECT {columns}) {quoted(name)} WHERE ({check})"
                yield from sql_problems(domain, connection, ("tables", name, "checks", index), sql, ())
