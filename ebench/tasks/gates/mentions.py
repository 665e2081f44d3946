"""The part of fairness that concerns what a text must mention."""

from ebench.grading import mentions
from ebench.tasks.execution import cells
from ebench.tasks.gates.evidence import Evidence


def unfair_mention(evidence: Evidence) -> str | None:
    """Each mention must be graded. Numbers can be worked out, but words must have been given or shown."""
    graded = {f"{change.table}.{column}" for change in evidence.expected for column in change.mentions}
    for place, values in evidence.candidate.mentions.items():
        if place not in graded:
            return f"{place} must mention {values[0]!r}, but the oracle writes no open text there"
        shown = (cell for step in evidence.witness.steps if not step.writes for cell in cells(step.result))
        known = dict.fromkeys([evidence.candidate.instruction, *shown])
        for value in values:
            if isinstance(value, str) and not any(mentions(text, value) for text in known):
                return f"{place} must mention {value!r}, which is neither stated nor shown by a tool"
    return None
