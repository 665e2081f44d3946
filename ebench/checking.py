"""Everything that can be checked in a domain without building it."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from ebench.domain import Document, Domain, Problem, read_domain
from ebench.domain.consistency import size_problems, table_problems, tool_problems
from ebench.domain.kept import data_file
from ebench.domain.names import quoted
from ebench.domain.schema import empty_database
from ebench.environment.environment import declare_functions
from ebench.environment.inspection import sql_problems, tool_sql_problems
from ebench.errors import InputError
from ebench.fill import fill_problems
from ebench.tasks.consistency import part_problems
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.written import written_problems


def checked_domain(source: Path, kinds: Collection[str] = ()) -> Domain:
    """The domain in a file or folder, for a build of these kinds of task.

    Raises InputError with the file, line and cause of each problem.
    """
    return checked_document(source)[0].for_kinds(kinds)


def checked_document(source: Path) -> tuple[Domain, Document]:
    """All of the domain, with the document that locates its entries."""
    domain, document = read_domain(source)
    data_file(domain, source)
    document.refuse(_check_problems(domain))
    try:
        blank = declare_functions(empty_database(domain))
    except sqlite3.Error as error:
        raise InputError(f"{source}: its tables cannot be created: {error}.") from None
    with closing(blank):
        document.refuse([*fill_problems(domain, blank), *tool_sql_problems(domain, blank)])
        document.refuse([*part_problems(domain, blank), *written_problems(domain, blank)])
        document.refuse(problem for kind in KINDS.values() for problem in kind.problems(domain, blank))
    return domain, document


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
