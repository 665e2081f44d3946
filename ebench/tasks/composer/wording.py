"""Joining the parts' phrases into a person's message.

A set gets sentences of its own, and later ones refer back to it. In one long noun phrase, nobody could
tell which clause belongs to which noun.
"""

import re
from collections.abc import Mapping, Sequence
from random import Random

from ebench.domain.names import singular

SLOT = re.compile(r"\{(\w+)\}")
_BY_NUMBER = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
FILTERED = (
    "Go through {source} and pick out the ones {where}.",
    "Among {source}, find the ones {where}.",
    "From {source}, take the ones {where}.",
    "Look through {source} for the ones {where}.",
    "Out of {source}, pick the ones {where}.",
    "Check {source} and find all the ones {where}.",
)
RANKED = (
    "Among {source}, find the {n} {rank}.",
    "From {source}, take the {n} {rank}.",
    "Out of {source}, pick the {n} {rank}.",
)
THEN_RANKED = (
    "Of those, take the {n} {rank}.",
    "Narrow that down to the {n} {rank}.",
    "From those, pick just the {n} {rank}.",
)
TIE = ("If there's a tie, prefer the {ones} {rank}.", "Break any tie in favor of the {ones} {rank}.")
ACTION = ("{action}.", "Please {action}.", "Then {action}.", "I'd like you to {action}.", "Can you {action}?")
NEXT_ACTION = ("Then {action}.", "Next, {action}.", "After that, {action}.")
BRANCH = (
    "If there are at least {n} of them, {first}. Otherwise, {second}.",
    "If that comes to {n} or more, {first}; if it's fewer, do this instead: {second}.",
    "Count them: with {n} or more, {first}. With fewer than that, do this instead: {second}.",
)
SECOND_REQUEST = (
    "Another thing.",
    "There's a second job, too.",
    "And a separate request.",
    "Something else while you're at it.",
    "On to something different.",
    "I have another favor to ask.",
    "Next on my list.",
    "Oh, and this as well.",
)
LAST_REQUEST = ("One last thing.", "And a final job.", "Last one, I promise.")
READ_FIRST = (
    "For all of the above, go by how things stand now, before any of these changes.",
    "In everything I've asked for here, do the picking before you change anything.",
)
IN_ORDER = (
    "I have {n} jobs for you. Do them in this order, because each goes by how things stand once the earlier "
    "ones are done. Within a job, do the picking before you change anything.",
    "Please work through these {n} jobs in order. For each one, go by how things stand when you start it, "
    "with the earlier jobs done.",
)


def say(rng: Random, phrases: Sequence[str], slots: Mapping[str, object]) -> str:
    return fill(rng.choice(phrases), slots)


def fill(phrase: str, slots: Mapping[str, object]) -> str:
    """Fills its {slots}, and makes {s} and {was|were} agree with {n}. No slot's text is read as a template."""
    one = slots.get("n") in (1, "1", "one")
    filled = {"s": "" if one else "s", **slots}
    phrase = _BY_NUMBER.sub(r"\1" if one else r"\2", " ".join(phrase.split()))
    return re.sub(r"( ?)\{(\w+)\}", lambda m: (text := str(filled[m[2]])) and m[1] + text, phrase)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def next_step(text: str) -> str:
    """Marks a selection that follows an action, so that it is not read as part of it."""
    return f"As a next step, {text[0].lower()}{text[1:]}" if re.match(r"[A-Z][a-z]", text) else text


def spelled(value: object) -> str:
    """A stated value as the instruction gives it."""
    return f"{value:,}" if isinstance(value, int) and abs(value) >= 10_000 else str(value)


def conjunction(clauses: Sequence[str]) -> str:
    """Joins clauses. If each is "that" and a verb, one "that" serves them all."""
    ordered = sorted(clauses, key=lambda clause: clause.startswith(("that ", "whose ")))
    if all(re.match(r"that (?!I\b)", clause) for clause in ordered):
        ordered[1:] = [clause.removeprefix("that ") for clause in ordered[1:]]
    return f"{', '.join(ordered[:-1])}, and {ordered[-1]}" if len(ordered) > 2 else " and ".join(ordered)


def fluent_conjunction(clauses: Sequence[str]) -> str:
    """Also says "who" only once, and "other than me" for "who aren't me"."""
    others = [clause for clause in clauses if not re.fullmatch(r"(who|that) (aren't|are not) me", clause)]
    lead = ["other than me"] * (len(others) < len(clauses))
    if all(re.match(r"who (?!I\b)", clause) for clause in others):
        others[1:] = [clause.removeprefix("who ") for clause in others[1:]]
    return " ".join([*lead, conjunction(others)]).strip()


def echoes(clause: str, earlier: Sequence[str]) -> bool:
    """Whether it opens as an earlier clause does, as in "whom I blocked for spam and whom I blocked in May"."""
    opening = re.match(r"\w+ I\S* \S+ ", clause)
    return bool(opening and any(other.startswith(opening[0]) for other in earlier))


def for_one(phrase: str, slot: str) -> str | None:
    """An action's phrase as it is said of a set of one named row, or None if it cannot be."""
    rows = re.escape(f"{{{slot}}}")
    if re.search(rf"\b(none|any) of {rows}|{rows} as \w+ \w+s\b|\btheir\b", phrase):
        return None
    phrase = re.sub(rf"\b(?:each|all) of (?={rows})| each$", "", phrase)
    owned = rf"\b(the|my) (\w+s)(?= (?:\w+ed )?(?:for|from|to) {rows})"  # "clear my ratings for"
    return re.sub(owned, lambda found: f"{found[1]} {singular(found[2])}", phrase)
