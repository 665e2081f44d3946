"""Writing a candidate from one job, or from several that are done in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from ebench.domain import Cell
from ebench.tasks.composer.bindings import Binding, Composition, Use
from ebench.tasks.composer.programs import (
    DUE,
    FIRST_PAGE,
    FORGET,
    WEIGHED,
    miss_name,
    program,
    unless_nothing_fits,
)
from ebench.tasks.split import Side, side_of
from ebench.tasks.task import CAPABILITIES, Candidate, Switch

READ_TOO_EARLY = Switch("read too early", "went by how things stood before the earlier jobs", clause=True)


@dataclass(frozen=True)
class Job:
    """Rows that are picked, and then the writes on them."""

    text: str
    bindings: Sequence[Binding]
    actions: Sequence[Use]
    writes: Sequence[str]
    switches: Sequence[Switch]
    shape: str
    side: Side
    tags: frozenset[str]

    @property
    def weighed(self) -> int:
        return sum(len(binding.weighed) for binding in self.bindings)

    @property
    def reads(self) -> list[Use]:
        return list(dict.fromkeys(use for binding in self.bindings for use in binding.uses))

    @property
    def witness_lines(self) -> list[str]:
        reads = (line for binding in self.bindings for line in (*binding.lines, *binding.witness_lines))
        return [*reads, *self.writes]

    @property
    def oracle_reads(self) -> list[str]:
        lines = []
        for binding in self.bindings:
            report = [f"{WEIGHED}(rows=len({binding.variable}))"] if binding.weighed else []
            lines += [*binding.lines[:1], *report, *binding.lines[1:]]
        return lines


def _switches(jobs: Sequence[Job]) -> list[Switch]:
    return [
        *(switch for job in jobs for binding in job.bindings for switch in binding.switches),
        *(switch for job in jobs for switch in job.switches),
        *(
            Switch(miss_name(use, miss), miss)
            for job in jobs
            for use in job.reads
            for miss in use.part.near_misses
        ),
    ]


def _in_order(jobs: Sequence[Job]) -> list[str]:
    bodies = [unless_nothing_fits(job.oracle_reads, job.writes) for job in jobs]
    if len(jobs) == 1:
        return bodies[0]
    first: dict[str, int] = {}
    for place, job in enumerate(jobs):
        first = {switch.name: place for switch in _switches([job])} | first
    lines = [f"_first_slipping = {first!r}.get(slip, 0)"]
    for place, body in enumerate(bodies):
        lines += [f"if {DUE}({place}, _first_slipping):", *(f"    {line}" for line in body)]
    return lines


def _oracle_lines(jobs: Sequence[Job], dependent: bool) -> list[str]:
    in_order = _in_order(jobs)
    if not dependent:
        return in_order
    reads, writes = [r for job in jobs for r in job.oracle_reads], [w for job in jobs for w in job.writes]
    return [
        f'if slip == "{READ_TOO_EARLY.name}":',
        *(f"    {line}" for line in unless_nothing_fits(reads, writes)),
        "else:",
        *(f"    {line}" for line in in_order),
    ]


def candidate_of(
    composition: Composition, jobs: Sequence[Job], instruction: str, dependent: bool = False
) -> Candidate:
    """`dependent` says that what some job picks depends on the writes of an earlier one."""
    bindings = [binding for job in jobs for binding in job.bindings]
    actions = [use for job in jobs for use in job.actions]
    reads = [use for job in jobs for use in job.reads]
    checks = [use for binding in bindings for use in binding.witness_uses]
    tags = {"dependency"} if dependent else set()
    tags.update(*(job.tags for job in jobs), *(b.tags for b in bindings), *(use.part.tags for use in reads))
    mentions: dict[str, tuple[Cell, ...]] = {}
    for use in actions:
        for place, names in use.part.mentions.items():
            mentions[place] = (*mentions.get(place, ()), *(use.bound[name].value for name in names))
    witness_lines = [line for job in jobs for line in (FORGET, *job.witness_lines)][1:]
    return Candidate(
        instruction=instruction,
        actor=composition.journal.actor,
        oracle=program(composition.catalog, reads + actions, _oracle_lines(jobs, dependent), oracle=True),
        witness=program(composition.catalog, reads + checks + actions, witness_lines, oracle=False),
        stated={binding.variable: binding.value for binding in bindings if binding.stated},
        switches=(*[READ_TOO_EARLY] * dependent, *_switches(jobs), FIRST_PAGE),
        shape="; ".join(job.shape for job in jobs),
        side=side_of(job.side for job in jobs),
        capabilities=tuple(tag for tag in CAPABILITIES if tag in tags),
        steps=len(actions),
        mentions=mentions,
        phrases={use.function: use.words for use in reads + actions if use.words},
    )
