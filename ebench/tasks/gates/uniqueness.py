"""The gate that shows a task to have one answer, whatever the keys are and however ties fall."""

import re
from dataclasses import replace
from functools import partial

from ebench.environment import Episode, Event, Twin
from ebench.environment.environment import once_per_environment
from ebench.environment.tools import in_canonical_order
from ebench.grading import Allowed, Change, Criteria, judge
from ebench.tasks.execution import Run, execute
from ebench.tasks.gates.answers import difference, fault_of
from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.task import WRITTEN, Candidate

_twin = once_per_environment(Twin)


def one_answer(evidence: Evidence) -> str | None:
    if evidence.oracle.doubts:
        return evidence.oracle.doubts[0]
    twin = _twin(evidence.environment)
    candidate, criteria = _candidate_on(twin, evidence), None
    for program in ("oracle", "witness"):
        run = execute(twin, candidate, program)
        if fault := fault_of(run):
            return f"the {program} fails when keys and ties are reversed: {fault}"
        criteria = criteria or _criteria_on(twin, evidence, run)
        if not (verdict := judge(evidence.domain, criteria, run.activity, run.sql)).passed:
            return f"the {program} makes another diff when keys and ties are reversed: {difference(verdict)}. {_cause(evidence)}"
    return _order_matters(evidence)


def _cause(evidence: Evidence) -> str:
    """A column that holds keys without saying so keeps its values on the twin, where they are no row's."""
    domain, words = evidence.domain, set(re.findall(r"\w+", evidence.candidate.oracle))
    loose = [
        f"{name}.{column}"
        for name, table in domain.tables.items()
        for column in table.columns
        if {name, column} <= words and column.endswith(("_id", "Id"))
        if not (domain.keyed_table(name, column) or column in table.primary_key)
    ]
    examples = f", such as {' or '.join(loose)}" * bool(loose)
    return f"It may lean on the order of rows, a key that is written out, or a column without `references`{examples}"


def _order_matters(evidence: Evidence) -> str | None:
    """A solver may make its other writes before the one that sets off an event, where the tools let it."""
    candidate, witness = evidence.candidate, evidence.witness
    for tools in dict.fromkeys(event.before for event in candidate.scenario.events if event.before):
        episode = Episode(evidence.environment, candidate.actor, scenario=candidate.scenario)
        steps = sorted(witness.calls, key=lambda step: step.tool in tools)
        refused = sum(
            not episode.call_declared(step.tool, step.arguments).ok for step in steps if step.writes
        )
        query = partial(evidence.environment.query, episode.journal)
        verdict = judge(evidence.domain, evidence.criteria, episode.activity(), query)
        if refused <= len(witness.refusals) and not verdict.passed:
            return f"the witness's writes fail if {' or '.join(tools)}, which sets off an event, comes last"
    return None


def _candidate_on(twin: Twin, evidence: Evidence) -> Candidate:
    """A written task may state a key, as in "cancel order 1042". On the twin it states that row's."""
    candidate = evidence.candidate
    unseen = evidence.unseen_keys() if candidate.source == WRITTEN else ()
    keys = {str(key): twin.key(table, key) for _, table, key in unseen}

    def ordered(change: Change) -> Change:
        rows = (change.before, change.after)
        before, after = (row and in_canonical_order(twin.domain, change.table, row) for row in rows)
        return replace(change, before=before, after=after)

    def renamed(event: Event) -> Event:
        held = {name: twin.key(table, event.values[name]) for name, table in event.keys.items()}
        return replace(event, values=event.values | held)

    return replace(
        candidate,
        stated={name: keys.get(str(value), value) for name, value in candidate.stated.items()},
        scenario=replace(
            candidate.scenario,
            setup=tuple(map(ordered, twin.renamed(candidate.scenario.setup))),
            events=tuple(map(renamed, candidate.scenario.events)),
        ),
    )


def _criteria_on(twin: Twin, evidence: Evidence, oracle: Run) -> Criteria:
    """Forbidden calls and asking are left out, since they do not decide what the answer is."""
    criteria, table = evidence.criteria, evidence.candidate.scenario.requests

    def allowed(each: Allowed) -> Allowed:
        where = {
            column: replace(cell, values=tuple(twin.cell(each.table, column, value) for value in cell.values))
            for column, cell in each.where.items()
        }
        return replace(each, where=where)

    declined = criteria.declined
    if table:
        [key] = twin.domain.tables[table].primary_key
        declined = tuple(replace(each, request=twin.cell(table, key, each.request)) for each in declined)
    # Nothing says which table a told key belongs to, so the oracle's own word on the twin shows that.
    told = (
        next((new for new in twin.keys_like(old) if new in oracle.told), old) for old in criteria.told.values
    )
    return replace(
        criteria,
        changes=twin.renamed(criteria.changes),
        allowed=tuple(map(allowed, criteria.allowed)),
        forbidden=(),
        asking=None,
        declined=declined,
        told=replace(criteria.told, values=tuple(told)),
    )
