"""Which kinds of task a domain supports, and whether one can be made, without a build."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ebench.domain import Domain
from ebench.environment import Environment
from ebench.fill import copy_rows, fill
from ebench.fill.size import expected_rows
from ebench.tasks.gates.stream import validate
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.kinds.stream import draw_candidates, obstacle

_QUICK_ROWS = 10_000  # about two seconds of filling
_QUICK_BYTES = 2_000_000  # of real rows
_CANDIDATES = 12


def is_quick_to_try(domain: Domain, data: Path | None, scale: float) -> bool:
    return data.stat().st_size <= _QUICK_BYTES if data else expected_rows(domain, scale) <= _QUICK_ROWS


def declared_kinds(domain: Domain) -> list[str]:
    """Those that it supports through sections of their own, where a fault may show only on rows."""
    return [name for name, kind in KINDS.items() if not kind.composed and not kind.lacks(domain)]


def tried_kinds(
    domain: Domain, data: Path | None, seed: int, scale: float
) -> Iterator[tuple[str, str | None]]:
    """Each declared kind, with the reason if no task of level 1 came of it."""
    with TemporaryDirectory() as scratch:
        database = Path(scratch) / "database.sqlite"
        if data:
            copy_rows(domain, data, database)
        else:
            fill(domain, database, seed=seed, scale=scale)
        environment = Environment(domain, database)
        for kind in declared_kinds(domain):
            yield kind, _fault(environment, kind, seed)


def _fault(environment: Environment, kind: str, seed: int) -> str | None:
    fault = None
    for judgement in validate(
        environment, islice(draw_candidates(environment, kind, 1, seed=seed), _CANDIDATES), 1
    ):
        if judgement.task:
            return None
        fault = f"the last that was drawn failed the gate {judgement.failed_gate}: {judgement.reason}"
    return fault or obstacle(environment, kind, 1, seed) or "no rows fit what it draws"
