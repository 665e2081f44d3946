"""Fills for text, from what a column is called."""

import re
from typing import Any

from ebench.domain.names import words
from ebench.importing.drafting import samples
from ebench.importing.drafting.nouns import is_free_text, meaning
from ebench.importing.drafting.outline import Entity
from ebench.importing.drafting.vocabulary import KINDS
from ebench.importing.sources.source import SourceColumn

_PEOPLE = (
    r"(.* )?(user|person|member|customer|employee|staff|author|student|teacher|instructor|patient|doctor"
    r"|contact|driver|guest|player|actor|agent|manager|owner|composer|director|artist|recipient|client"
    r"|porter|nurse|technician|courier|coach|trainer|passenger|visitor|volunteer|subscriber|lead|attendee)"
)
_FIRMS = (
    r"(.* )?(company|organi[sz]ation|supplier|vendor|publisher|shipper|carrier|manufacturer|brand|account)"
)
_FAKERS = {
    r"(.* )?(first|given|middle) ?name|forename": "first_name",
    r"(.* )?(last|family) ?name|surname": "last_name",
    r"user ?name|login|handle|nickname": "user_name",
    r"(.* )?e ?mail( address)?": "safe_email",
    r"(.* )?ip( address)?": "ipv4_private",
    r"(.* )?(address|street)( ?line)? ?\d?": "street_address",
    r"(.* )?(city|town|territory|location)( name)?": "city",
    r"(.* )?country code": "country_code",
    r"(.* )?country( name)?": "country",
    r"(.* )?(province|district|county)( name)?": "state",
    r"(.* )?(zip|postal|post) ?(code)?": "postcode",
    r"(.* )?(uuid|guid)": "uuid4",
    r"(.* )?(password|digest|hash|token|secret|salt)( .*)?": "md5",
    r"(.* )?file ?(name|path)?": "file_name",
    r"(.* )?(content|mime) type": "mime_type",
    r"isbn ?\d*": "isbn13",
    rf"{_FIRMS}( name)?": "company",
    rf"{_PEOPLE}( name)?|.*ed by|ship name|head of .*": "name",
}
_SHORT = (
    (r"(.* )?country( code)?", (2, 3), "country_code"),
    (r"(.* )?(state|province)( code)?", (2, 3), "state_abbr"),
    (r"(.* )?(zip|postal|post) ?(code)?", (5, 6, 7), "postcode"),
)
_PHONE = r"(.* )?(phone|telephone|mobile|fax)( number| no)?"
_PATTERNS = {
    _PHONE: "+1 {201-989} 555 01{00-99}",
    r"(.* )?(url|uri|website|link|home ?page|image|photo|avatar|path)": "https://example.com/{10000-99999}",
    r"(.* )?slug": "{quality}-{1000-9999}",
    r"(.* )?version": "{1-9}.{0-20}.{0-9}",
}
_CODES = r"(.* )?(code|sku|number|no|num|reference|ref|id|key|barcode|extension)"
_TITLES = ["{adjective} {thing}", "The {adjective} {thing}", "{thing} of the {adjective} {thing}"]
# By the last word of a table's noun.
_NAMES: dict[str, str | list[str]] = {
    r"(sub)?task|issue|ticket|todo|card|bug|request|story|incident|(work|action|checklist|todo) item": (
        "{chore} the {quality} {topic}"
    ),
    r"product|variant|part|good|material|asset|item|accessory|equipment": "{finish} {good}",
    r"project|board|deal|opportunity|milestone|sprint|epic|(swim)?lane|contract|meeting|event|reservation": "{area} {effort}",
    r"post|article|entry|bookmark|link|page|document|note|episode|lesson|course": "{angle} {interest}",
    r"list|folder|collection|feed|channel|newsletter|campaign|template|search|filter|playlist|subscription": "{interest} {digest}",
    r"tag|label|topic|keyword|category": "{interest}",
    r"room|resource|space|venue|warehouse|location": "{side} {space}",
    r"team|group": "{side} {area}",
    r"film|movie|album|track|song|book|game|show|work": _TITLES,
    r"comment|message|reply": "{chore} the {quality} {topic}, please",
    r"recipe|dish|meal": "{flavor} {food} {dish}",
    r"invoice|order|timesheet": "{letter}{letter}-{10000-99999}",
}


def is_party(noun: str) -> bool:
    """Whether it names people or firms."""
    return bool(re.fullmatch(f"{_PEOPLE}|{_FIRMS}|(.* )?(tenant|workspace)", noun))


def kinds_of(what: str) -> list[str] | None:
    if " of " in what and not what.startswith("unit"):  # a head of state is no state
        return None
    return next((v for name, v in KINDS.items() if re.fullmatch(rf"(.* )?({name})( code)?", what)), None)


def text_fill(entity: Entity, column: SourceColumn, *, distinct: bool, lookup: bool) -> dict[str, Any]:
    """With `distinct`, only a pattern or Faker will do: they alone never run out."""
    limits, what = entity.limits, meaning(column, entity.noun)
    shortest, longest = limits.lengths.get(column.name, (0, 10_000))
    longest = min(longest, column.max_length or longest)
    if column.name in limits.json:
        return {"pattern": '{"value": {1-9999}}'}
    if (shape := limits.shapes.get(column.name)) and "@" not in shape:
        return {"pattern": re.sub("[{}]", "", shape).replace("%", "{1000-9999}").replace("_", "{letter}")}
    if not distinct:
        if shared := samples.categories(entity, column):
            return {"choice": shared}
        if longest == 1 and not re.search("gender|sex", what):
            return {"choice": ["Y", "N"] if re.search(r"flag|^is ", what) else ["A", "B", "C"]}
        if options := _options(entity, column, what, shortest, longest):
            return {"choice": options}
    case = limits.cases.get(column.name)
    free = not distinct and column.name not in limits.columns
    if free and (
        method := next((m for name, size, m in _SHORT if longest in size and re.fullmatch(name, what)), None)
    ):
        return {"faker": method}
    if free and 7 <= longest < 15 and re.fullmatch(_PHONE, what):
        return {"pattern": "{201-989}" * (longest >= 10) + "55501{00-99}"}
    worded = free and longest > 4 and (is_free_text(column) or re.search(r"(name|title|city)$", what))
    if (longest < 8 and not worded) or shortest > 6 or case == "upper":
        size = max(min(longest, 6), shortest, 1)
        letters = min(size, 2 if size > 5 else 5) * (case != "lower")
        return {"pattern": "{letter}" * letters + _digits(size - letters)}
    if shape or case:
        return {"faker": "safe_email" if shape or "mail" in what else "user_name"}
    if column.declared in ("uuid", "uniqueidentifier", "inet"):
        return {"faker": "ipv4_private" if column.declared == "inet" else "uuid4"}
    named = column.name == entity.label and re.fullmatch(r"(full |display )?name|title|label|subject", what)
    if named or (column.name == entity.label and (what == entity.noun or is_free_text(column))):
        return _name_fill(entity, lookup)
    return _known_fill(entity, column, what)


def _digits(count: int) -> str:
    sizes = [min(count - done, 9) for done in range(0, count, 9)]
    return "".join(f"{{{'0' * size}-{'9' * size}}}" for size in sizes)


def is_place(entity: Entity, what: str) -> bool:
    addressed = any(re.search("city|country", words(column.name)) for column in entity.table.columns)
    return addressed and bool(re.fullmatch(r"(.* )?(state|region)", what))


def _options(entity: Entity, column: SourceColumn, what: str, shortest: int, longest: int) -> list[str]:
    if column.name == entity.label or is_place(entity, what):
        return []
    if what.endswith("title") and re.fullmatch(_PEOPLE, entity.noun):
        what = "job"
    stated = list(entity.limits.mentioned.get(column.name, ()))
    usual = [kind for kind in kinds_of(what) or () if shortest <= len(kind) <= longest]
    if usual and isinstance(column.default, str) and column.default:
        stated.append(column.default)
    if stated and column.name not in entity.limits.joint and column.name in entity.limits.mentioned:
        usual = []
    options = {option.lower(): option for option in (*usual, *stated)}
    return list(options.values())


def _name_fill(entity: Entity, lookup: bool) -> dict[str, Any]:
    if lookup and (kinds := kinds_of(entity.noun)):
        return {"pattern": kinds}
    for nouns, text in _NAMES.items():
        if re.fullmatch(f"(.* )?({nouns})( series)?", entity.noun):
            return {"pattern": text}
    for pattern, method in _FAKERS.items():
        if re.fullmatch(pattern, entity.noun):
            return {"faker": method}
    if lookup or not (last := entity.noun.split()[-1].title()).isalpha():
        return {"pattern": _TITLES[0]}
    return {"pattern": [f"{kind} {last}" for kind in ("{area}", "{interest}", "{side} {area}")]}


def _known_fill(entity: Entity, column: SourceColumn, what: str) -> dict[str, Any]:
    if is_place(entity, what):
        return {"faker": "state"}
    if is_free_text(column):
        return {"pattern": ["{chore} the {quality} {topic} first.", "See the {quality} {topic} for details."]}
    for pattern, text in _PATTERNS.items():
        if re.fullmatch(pattern, what):
            return {"pattern": text}
    for pattern, method in _FAKERS.items():
        if re.fullmatch(pattern, what) or re.fullmatch(pattern, words(column.name)):
            return {"faker": method}
    if re.fullmatch(_CODES, what) or column.name in entity.table.primary_key:
        return {"pattern": "{letter}{letter}-{10000-99999}"}
    return {"pattern": _TITLES[0]}
