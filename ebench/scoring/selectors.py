"""Finding the agents and labels that a user means by a few words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from ebench.environment.perturbations import Family
from ebench.errors import InputError, suggest
from ebench.store.series import DEFAULT_LABEL, Series

_FIELDS = ("model", "mode", "label", "agent", "perturb")
_CLEAN = "clean"


@dataclass(frozen=True, order=True)
class Side:
    """An agent under a label, in any environment."""

    model: str
    mode: str
    label: str
    agent: str
    perturb: str = ""

    @classmethod
    def of(cls, series: Series) -> "Side":
        return cls(**{field: getattr(series.subject, field) for field in _FIELDS})

    def selector(self, sides: Sequence["Side"]) -> str:
        """Words that pick this one out of the sides."""
        alike = (self.model, self.mode, self.perturb)
        if len({side.agent for side in sides if (side.model, side.mode, side.perturb) == alike}) > 1:
            return f"{self.agent},{self.label}"
        return ",".join(filter(None, (self.model, self.mode, self.perturb, self.label)))


def select(text: str, sides: Sequence[Side]) -> tuple[list[Side], set[str]]:
    """The sides that fit every word, and the fields that the words name. Clean ones, unless they say otherwise."""
    fitting, named = list(sides), set()
    for word in _words(text, sides):
        matches = _exact(word, sides) or _partial(word, sides)
        if not matches:
            known = sorted(
                {getattr(side, field) for side in sides for field in _FIELDS[:3]}
                | {side.perturb or _CLEAN for side in sides}
            )
            if word.casefold() in get_args(Family):
                raise InputError(
                    f'No trials are perturbed by "{word}".\nRun `ebench run --perturb {word.casefold()}`.'
                )
            raise InputError(
                f'No model, mode or label with trials is called "{word}".\n{suggest(word, known)}'
            )
        if len(matches) > 1:
            options = ", ".join(f"{field}={value or _CLEAN}" for field, value in sorted(matches))
            raise InputError(f'"{word}" could mean several things.\nChoose from: {options}.')
        [(field, value)] = matches
        fitting = [side for side in fitting if getattr(side, field) == value]
        named.add(field)
    if not fitting:
        raise InputError(f'No trials fit all of "{text}". Choose from:{_listing(sides, sides)}')
    if not named & {"perturb", "agent"}:
        if not (clean := [side for side in fitting if not side.perturb]):
            raise InputError(f'Only perturbed trials fit "{text}". Choose from:{_listing(fitting, sides)}')
        fitting = clean
    return fitting, named


def select_pair(a: str, b: str, sides: Sequence[Side]) -> tuple[Side, Side]:
    """What the words leave open is the same on both sides if it can be, and the label is the default."""
    (ours, named), (theirs, also) = select(a, sides), select(b, sides)
    pairs = [(one, other) for one in ours for other in theirs if one != other]
    if not pairs or ours == theirs:
        raise InputError(f'"{a}" and "{b}" mean the same trials. Choose two of:{_listing(sides, sides)}')
    unnamed = [field for field in _FIELDS[:3] if field not in named & also]
    for field in unnamed:
        pairs = [pair for pair in pairs if getattr(pair[0], field) == getattr(pair[1], field)] or pairs
    if "label" not in named | also:
        pairs = [pair for pair in pairs if pair[0].label == pair[1].label == DEFAULT_LABEL] or pairs
    if len(pairs) > 1:
        options = _listing([side for pair in pairs for side in pair], sides)
        raise InputError(f'"{a}" and "{b}" fit {len(pairs)} pairs. Choose two of:{options}')
    return pairs[0]


def _words(text: str, sides: Sequence[Side]) -> list[str]:
    """Names may hold the separators too, so the longest start that is a name stays whole."""
    text = text.strip()
    if not _exact(text, sides) and (cuts := list(re.finditer(r"[,:@\s]+", text))):
        cut = next((cut for cut in reversed(cuts) if _exact(text[: cut.start()], sides)), cuts[0])
        return [text[: cut.start()], *_words(text[cut.end() :], sides)]
    return [text]


def _exact(word: str, sides: Sequence[Side]) -> set[tuple[str, str]]:
    field, _, value = word.partition("=")
    fields, word = ((field,), value) if field in _FIELDS and value else (_FIELDS, word)
    names = {(field, getattr(side, field)) for side in sides for field in fields}
    # Families may come in any order.
    families = "" if word.casefold() == _CLEAN else "+".join(sorted(word.casefold().split("+")))
    perturbed = {("perturb", families)} & names if word and any(side.perturb for side in sides) else set()
    names = {name for name in names if name[0] != "perturb"}
    return perturbed | (
        {name for name in names if name[1] == word}
        or {name for name in names if name[1].casefold() == word.casefold()}
        or {
            name
            for name in names
            if name[0] == "model" and name[1].casefold().endswith(f"/{word.casefold()}")
        }
    )


def _partial(word: str, sides: Sequence[Side]) -> set[tuple[str, str]]:
    """Part of a combination or of a model's name. Labels are left out: "night-1" must not find "night-12"."""
    if (families := word.removeprefix("perturb=").casefold()) == _CLEAN:
        return {("perturb", "")}
    wanted, part = set(families.split("+")), word.removeprefix("model=").casefold()
    return {
        ("perturb", side.perturb) for side in sides if side.perturb and wanted <= set(side.perturb.split("+"))
    } or {("model", side.model) for side in sides if part and part in side.model.casefold()}


def _listing(shown: Sequence[Side], sides: Sequence[Side]) -> str:
    lines = [side.selector(sides) for side in sorted(set(shown))]
    more = [f"and {len(lines) - 30} more"] if len(lines) > 30 else []
    return "".join(f"\n  {line}" for line in [*lines[:30], *more])
