"""What a build's id and fingerprint cover."""

import hashlib
from contextlib import closing
from pathlib import Path

from ebench.building.specs import domain_json
from ebench.domain import Domain
from ebench.domain.names import quoted
from ebench.domain.sql import open_read_only
from ebench.environment import Environment
from ebench.store.files import digest

_TASKS_ONLY = ("parts", "derive", "tasks")


def environment_fingerprint(domain: Domain, database: Path) -> str:
    """A hash of the rows, the tools and the prompt themselves, so that it can outlive an upgrade."""
    rows = hashlib.sha256()
    actor = None
    with closing(open_read_only(database)) as connection:
        for name, table in domain.tables.items():
            key = ", ".join(map(quoted, table.primary_key))
            cursor = connection.execute(f"SELECT * FROM {quoted(name)} ORDER BY {key}")
            while chunk := cursor.fetchmany(1000):
                rows.update(ascii((name, chunk)).encode())
            if name == domain.actor:
                (actor,) = connection.execute(
                    f"SELECT min({quoted(table.primary_key[0])}) FROM {quoted(name)}"
                ).fetchone()
    environment = Environment(domain, database)
    return digest(
        rows.hexdigest(),
        domain_json(domain, without=(*_TASKS_ONLY, "name", "invariants", "data")),
        [tool.schema() for tool in environment.tools.values()],
        environment.prompt(actor),
    )
