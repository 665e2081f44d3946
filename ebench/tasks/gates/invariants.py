"""Whether a task breaks one of its domain's invariants."""

import json
from contextlib import suppress
from functools import lru_cache

from ebench.domain.names import quoted
from ebench.environment import Environment, Journal, Refusal
from ebench.environment.access import tables_read
from ebench.environment.environment import once_per_environment


def breaks(environment: Environment, journal: Journal, sql: str) -> bool:
    """Whether more rows offend than before any task. None do in data that was filled. Raises Refusal."""
    if not (changed := journal.tables & tables_read(environment.domain, sql)):
        return False
    before = _offenders(environment, sql)
    if not before and {table.lower() for table in changed} <= _joined_once(sql):
        with suppress(Refusal):
            if not any(_offends_in(environment, journal, sql, table) for table in changed):
                return False
    return len(environment.query(journal, sql)) > before


@once_per_environment
def _offenders(environment: Environment, sql: str) -> int:
    return len(environment.query(Journal(None), sql))


@lru_cache(maxsize=1024)
def _joined_once(sql: str) -> set[str]:
    """The tables that a plain join reads, and nothing else does. A new offender must hold one of their changed rows."""
    from sqlglot import exp, parse_one, tokenize  # slow to import
    from sqlglot.errors import SqlglotError

    try:
        query, words = (
            parse_one(sql, read="sqlite"),
            [token.text.lower() for token in tokenize(sql, "sqlite")],
        )
    except SqlglotError:
        return set()
    clauses = {clause for clause, given in query.args.items() if given}
    joins = query.args.get("joins") or []
    if not clauses <= {"expressions", "from_", "joins", "where"} or any(
        join.side for join in query.find_all(exp.Join)
    ):
        return set()
    sources = [each.this for each in (query.args.get("from_"), *joins) if each]
    joined = {source.name.lower() for source in sources if isinstance(source, exp.Table)}
    return {table for table in joined if words.count(table) == 1}


def _offends_in(environment: Environment, journal: Journal, sql: str, table: str) -> bool:
    """Whether the query may find something if the table holds only its changed rows."""
    keys = [key for name, key in journal.rows if name == table]
    if any(isinstance(cell, float) for key in keys for cell in key):
        return True  # JSON could round it
    columns = environment.domain.tables[table].primary_key
    cells = ", ".join(f"json_extract(value, '$[{place}]')" for place in range(len(columns)))
    among = f"({', '.join(map(quoted, columns))}) IN (SELECT {cells} FROM json_each(:_changed))"
    narrowed = f"WITH {quoted(table)} AS (SELECT * FROM main.{quoted(table)} WHERE {among}) {sql}"
    return bool(environment.query(journal, narrowed, {"_changed": json.dumps(keys)}))
