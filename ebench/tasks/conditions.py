"""The conditions inside a part's phrase, as "completed" is in "my completed matches"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ebench.domain.names import words
from ebench.domain.parts import WORDING, Part
from ebench.tasks.part_sql import with_sets
from ebench.tasks.stated import states

_FILLER = {"is", "has", "was", "can", "at", "on", "by", "to", "in", "of", "id", "flag", "date"}


@dataclass(frozen=True)
class Condition:
    words: str
    """As the phrase has them, which may be a {slot}."""
    conjuncts: frozenset[str]


def conditions(part: Part, key: str) -> tuple[Condition, ...]:
    """Those that the wording `key` states: the declared ones, and each test whose value or flag it names."""
    slots = (*part.states, *(name for name, want in part.takes.items() if want.value))
    return _conditions(with_sets(part.sql), tuple(part.conditions.items()), slots, getattr(part, key))


def unsaid_conditions(part: Part, key: str) -> list[Condition]:
    """Those that only the part's other wordings state."""
    said = {sql for condition in conditions(part, key) for sql in condition.conjuncts}
    everywhere = (condition for other in WORDING[part.kind] for condition in conditions(part, other))
    return [condition for condition in everywhere if not condition.conjuncts & said]


def ignoring(part: Part, *ignored: Condition) -> Part:
    """The part as a solver who overlooks these conditions understands it."""
    from ebench.tasks.conjuncts import without

    dropped = frozenset(sql for condition in ignored for sql in condition.conjuncts)
    return part.model_copy(update={"sql": without(with_sets(part.sql), dropped)})


def is_said(said: str, phrases: Sequence[str]) -> bool:
    return any(states(" ".join(phrase.lower().split()), said.lower()) for phrase in phrases)


@cache
def _conditions(
    sql: str, declared: Sequence[tuple[str, str]], slots: Sequence[str], phrases: Sequence[str]
) -> tuple[Condition, ...]:
    # SQLGlot is slow to import, and playing a task has no use for it.
    from ebench.tasks.conjuncts import Conjunct, conjuncts, terms

    def cues(conjunct: Conjunct) -> Iterator[str]:
        yield from (said for said, test in declared if conjunct.sql in terms(with_sets(test)))
        yield from (f"{{{name}}}" for name in conjunct.parameters if name in slots)
        for value in conjunct.constants:
            yield from filter(None, (str(value).strip("% "), str(value).replace("_", " ").strip()))
        for flag in conjunct.flags:
            if name := " ".join(word for word in words(flag).split() if word[1:] and word not in _FILLER):
                yield from (name, f"un{name}")

    found: dict[str, set[str]] = {}
    for conjunct in conjuncts(sql):
        if said := next((cue for cue in cues(conjunct) if is_said(cue, phrases)), None):
            found.setdefault(said, set()).add(conjunct.sql)
    return tuple(Condition(said, frozenset(tests)) for said, tests in found.items())
