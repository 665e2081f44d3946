"""The gate that keeps a task within what a solver can know and do."""

from itertools import chain

from ebench.tasks.context import context_tokens, tokens_in
from ebench.tasks.execution import cells
from ebench.tasks.gates.evidence import Evidence
from ebench.tasks.gates.mentions import unfair_mention
from ebench.tasks.levels import context_size, max_calls, max_tokens
from ebench.tasks.task import WRITTEN

_FULLEST = 0.85  # of a context, since a tokenizer may count more than the estimate


def fair(evidence: Evidence) -> str | None:
    for value in evidence.candidate.stated.values():
        if not evidence.states(value):
            return f"the instruction does not state {value!r}"
    if reason := _unstated_value(evidence) or _idle_write(evidence) or _idle_update(evidence):
        return reason
    level = evidence.candidate.level
    if len(evidence.reference) > max_calls(level):
        return f"it takes {len(evidence.reference)} calls, more than {max_calls(level)}"
    if (tokens := tokens_in([step.result for step in evidence.witness.steps])) > max_tokens(level):
        return f"its results take about {tokens:,} tokens, more than {max_tokens(level):,}"
    return _outgrows_context(evidence) or unfair_mention(evidence)


def _outgrows_context(evidence: Evidence) -> str | None:
    if not (level := evidence.candidate.level):
        return None
    tokens, size = context_tokens(evidence.candidate, evidence.witness), context_size(level)
    if tokens > size * _FULLEST:
        return f"it takes about {tokens:,} tokens, too many for the context of {size:,} at level {level}"
    return None


def _unstated_value(evidence: Evidence) -> str | None:
    """Numbers, times and listed values can be worked out. Graded text must have been given or shown."""
    graded = {cell for c in evidence.expected for name, cell in c.row.items() if name not in c.free}
    shown = {
        evidence.candidate.actor,
        *chain.from_iterable(cells(step.result) for step in evidence.witness.steps if not step.writes),
    }
    unshown = graded - shown
    for step in (step for step in evidence.witness.steps if step.writes):
        for argument in evidence.environment.tools[step.tool].arguments:
            value = step.arguments.get(argument.name)
            is_text = argument.type == "text" and not (argument.keys_of or argument.values)
            if is_text and value is not None and value in unshown and not evidence.states(value):
                return f"the graded text {value!r} is neither stated nor shown by a tool"
    return None


def _idle_write(evidence: Evidence) -> str | None:
    """A witness is shown to models as a solution. That of a written task is its author's own affair."""
    if evidence.candidate.source == WRITTEN:
        return None
    for step in evidence.witness.steps:
        if step.writes and not step.changed and step.result is not None:
            return f"the witness makes a call of {step.tool} that changes nothing, and must leave it out"
    return None


def _idle_update(evidence: Evidence) -> str | None:
    """A row that has the wanted value already: a solver may rightly leave it, or write it again."""
    for name in dict.fromkeys(step.tool for step in evidence.witness.steps):
        tool = evidence.domain.tools[name]
        for change in evidence.expected if tool.kind == "update" and tool.takes else ():
            differing = {key for key, cell in (change.before or {}).items() if change.row[key] != cell}
            if (change.table, change.op) == (tool.table, "update") and differing <= tool.set.keys():
                return f"{name} only touches {', '.join(sorted(differing))} in a row that needs no change"
    return None
