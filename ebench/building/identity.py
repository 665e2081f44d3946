"""What a build's fingerprint covers: all that its agents see or are graded on, and nothing else."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

from ebench.domain.names import quoted
from ebench.environment import Environment
from ebench.store.files import digest

_ONLY_FOR_BUILDING = {"rows": True, "columns": {"__all__": {"fill", "internal"}}}


def environment_fingerprint(environment: Environment) -> str:
    """A hash of the rows, the tools and the prompt themselves, so that it can outlive an upgrade."""
    domain, rows = environment.domain, hashlib.sha256()
    with environment.open_file() as connection:
        for name, table in domain.tables.items():
            key = ", ".join(map(quoted, table.primary_key))
            cursor = connection.execute(f"SELECT * FROM {quoted(name)} ORDER BY {key}")
            while chunk := cursor.fetchmany(1000):
                rows.update(ascii((name, chunk)).encode())
    unseen: Any = {"tables": {"__all__": _ONLY_FOR_BUILDING}}
    behaviour = domain.model_dump_json(
        include={"now", "actor", "tables", "tools", "error"},
        exclude=unseen,
        exclude_defaults=True,
        by_alias=True,
    )
    return digest(rows.hexdigest(), json.loads(behaviour), asdict(environment.interface))
