"""Putting a domain's written tasks before the gates, without a build."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from ebench.domain import Domain, Problem
from ebench.environment import Environment
from ebench.fill import copy_rows, fill
from ebench.tasks.gates.stream import Gates
from ebench.tasks.written.candidates import Unbuildable, written_candidates


def rejections(domain: Domain, data: Path | None, seed: int, scale: float) -> Iterator[Problem]:
    """What a build on these real rows, or else on this fill, would refuse."""
    if not domain.tasks:
        return
    rows = "" if data else f"These were the rows of seed {seed} at scale {scale:g}."
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch) / "database.sqlite"
        if data:
            copy_rows(domain, data, database)
        else:
            fill(domain, database, seed=seed, scale=scale)
        gates = Gates(Environment(domain, database))
        try:
            for judgement in map(gates.judge, written_candidates(gates.environment)):
                if gate := judgement.failed_gate:
                    cause = f"fails the gate {gate}: {judgement.reason}"
                    yield Problem(("tasks", judgement.candidate.shape), cause, rows)
        except Unbuildable as error:
            cause, _, advice = error.cause.partition("\n")
            yield Problem(error.at, f"does not fit the rows: {cause}", f"{advice} {rows}".strip())
