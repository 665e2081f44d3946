"""Text from a domain's word lists, or from Faker."""

import re
from collections.abc import Sequence
from typing import Any

from ebench.domain import Row
from ebench.domain.fills import Fill
from ebench.errors import suggest
from ebench.fill.database import BeyondLimit, FillError
from ebench.fill.scope import Draw, Scope

_SLOT = re.compile(r"\{([^{}\"]+)\}")
_MAX_DEPTH = 8
_MAX_LENGTH = 10_000
_MAX_SLOTS = 1_000  # in one text; empty words never reach the limit on length
# These read the wall clock, or make whole files and objects.
_BARRED_PROVIDERS = {"date_time", "passport", "profile", "python"}
_BARRED_METHODS = {
    "binary",
    "credit_card_expire",
    "credit_card_full",
    "image",
    "tar",
    "uuid1",
    "uuid7",
    "zip",
}


def pattern_draw(scope: Scope, patterns: Sequence[str]) -> Draw:
    at = (*scope.at, "pattern")
    words = scope.domain.words
    slots: dict[str, Draw] = {}
    filled = 0

    def one_of(texts: Sequence[str], depth: int) -> Draw:
        if depth > _MAX_DEPTH or not texts:
            raise FillError(at, f"uses a word list that is empty, or nested more than {_MAX_DEPTH} deep")
        options = [_SLOT.split(text) for text in texts]
        for name in (name for pieces in options for name in pieces[1::2]):
            if name not in slots:
                slots[name] = slot(name, depth)

        def draw(row: Row) -> str:
            nonlocal filled
            pieces = scope.random.choice(options).copy()
            filled = (filled if depth else 0) + len(pieces) // 2
            if filled > _MAX_SLOTS:
                raise BeyondLimit(at, f"fills more than the limit of {_MAX_SLOTS:,} slots in one text")
            pieces[1::2] = [
                "" if (value := slots[name](row)) is None else str(value) for name in pieces[1::2]
            ]
            if len(text := "".join(pieces)) > _MAX_LENGTH:
                raise BeyondLimit(at, f"gives a text longer than the limit of {_MAX_LENGTH:,} characters")
            return text

        return draw

    def slot(name: str, depth: int) -> Draw:
        if name in words:
            return one_of(words[name], depth + 1)
        if span := re.fullmatch(r"(\d{1,18})-(\d{1,18})", name):
            low, high = sorted(map(int, span.groups()))
            return lambda row: str(scope.random.randint(low, high)).zfill(len(span[1]))
        if found := scope.lookup(name):
            return found[0]
        stem, _, column = name.partition(":")
        if stem in words and (found := scope.lookup(column)):
            lists = {key: one_of(words[key], depth + 1) for key in words if key.split(":")[0] == stem}
            return lambda row: lists.get(f"{stem}:{found[0](row)}", lists[stem])(row)
        raise scope.unknown("pattern", name, "a word list or a column", *words)

    return one_of(patterns, 0)


def faker_draw(scope: Scope, fill: Fill) -> Draw:
    from faker import Faker  # slow to import, and most domains do without it
    from faker.config import AVAILABLE_LOCALES
    from faker.providers import BaseProvider

    methods: list[Any] = []
    for locale in fill.locales or ("en_US",):
        if locale not in AVAILABLE_LOCALES:
            raise FillError((*scope.at, "locales"), f'has no "{locale}"', suggest(locale, AVAILABLE_LOCALES))
        fake: Any = Faker(locale)
        fake.random = scope.random
        known = [
            name
            for provider in fake.get_providers()
            if provider.__module__.split(".")[2] not in _BARRED_PROVIDERS
            for name in dir(provider)
            if name[0] != "_" and callable(getattr(type(provider), name, None))
            if name not in _BARRED_METHODS and not hasattr(BaseProvider, name)
        ]
        if fill.faker not in known:
            advice = f"{suggest(fill.faker, known)} For dates and times, use range."
            raise FillError((*scope.at, "faker"), f'cannot be "{fill.faker}" in the locale {locale}', advice)
        methods.append(getattr(fake, fill.faker))

    def draw(row: Row) -> str:
        try:
            value = scope.random.choice(methods)()
        except Exception as error:  # a method that needs arguments or an optional package
            raise FillError((*scope.at, "faker"), f"failed: {error}") from None
        if isinstance(value, list | tuple | dict | set | bytes):
            raise FillError((*scope.at, "faker"), "gives more than a single value", "Use another method.")
        return str(value)

    draw({})
    return draw
