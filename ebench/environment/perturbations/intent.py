"""Irrelevant context and typing slips in an instruction."""

import re
from collections.abc import Iterable
from random import Random

_BEFORE = (
    "Hi! Sorry, I'm typing this on a crowded train.",
    "My neighbor started drilling at seven this morning, so bear with me.",
    "Hope your day is going better than mine. The coffee machine gave up again.",
    "I meant to write last week, but then my sister came to visit.",
    "Quick one before I head out to the dentist.",
)
_AFTER = (
    "By the way, it hasn't stopped raining here for days.",
    "Unrelated, but I finally fixed my bike, which took 3 tries.",
    "A friend of mine does this sort of thing on paper, can you believe it?",
    "Thanks!! Off to walk the dog now.",
    "P.S. No news on the parcel I was waiting for, but that's not your problem.",
)
_SLIP_SHARE = 0.15
_QUOTED = (r'"[^"\n]*"', r"“[^”\n]*”", r"`[^`\n]*`", r"(?<!\w)['\u2018][^\n]*?['\u2019](?!\w)")


def noisy(instruction: str, values: Iterable[str], rng: Random) -> str:
    """Leaves the values as they are. A slip doubles a letter, because swapping two can make another word."""
    kept = [*_QUOTED, *map(re.escape, values)]
    spans = [match.span() for pattern in kept for match in re.finditer(pattern, instruction)]

    def slip(match: re.Match[str]) -> str:
        word, place = match[0], rng.randrange(3, len(match[0]) - 1)
        touches = any(start < match.end() and match.start() < end for start, end in spans)
        return word if touches or rng.random() > _SLIP_SHARE else word[: place + 1] + word[place:]

    text = re.sub(r"(?<![\w@./-])[a-z]{6,}(?![\w@/-])", slip, instruction)
    return f"{rng.choice(_BEFORE)}\n\n{text}\n\n{rng.choice(_AFTER)}"
