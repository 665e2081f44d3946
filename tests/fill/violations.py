"""A quick count of a database's orphans and broken invariants."""

from contextlib import closing

from ebench.domain.names import quoted
from ebench.domain.sql import open_read_only
from ebench.fill.invariants import broken_invariants


def violations(domain, path):
    """The number of bad rows, for each reference and invariant that has any."""
    with closing(open_read_only(path)) as connection:
        counts = {broken.name: broken.count for broken in broken_invariants(domain, connection, 1)}
        for link in domain.references:
            query = f"SELECT count(*) FROM {quoted(link.table)} AS child WHERE {link.orphaned}"
            counts[str(link)] = connection.execute(query).fetchone()[0]
    return {name: count for name, count in counts.items() if count}
