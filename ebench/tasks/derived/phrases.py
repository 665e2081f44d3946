"""English for derived parts, from nothing but names."""

import re
from typing import Any

from ebench.domain import Domain
from ebench.domain.names import role, singular, words
from ebench.tasks.derived.marks import flag_of

_UNITS = r"(?:milli)?seconds|minutes|hours|days|weeks|months|years|cents|bytes|grams|meters|miles"
_UNCOUNTED = r"(.* )?(stock|inventory|history|data|media|news|feedback|equipment)"

_NO_SUBJECT = r"id|at|on|by|to|from|for|of|in|with"
# Said of a linked row, these would be taken for its own.
_ANY_ROW_HAS = r"(date )?(creat|updat|modif|insert).*|(is )?(active|enabled)|name|title|type|kind|date"
_STATE = (
    r"is .*|\w+(ed|tive|sive|able|ible)|public|private|done|paid|sold|sent|read|unread|seen|hidden|open|complete|draft|spam"
    r"|favou?rite|important|urgent|online|admin|administrator|(in|on|out of) \w+"
)


def column_words(domain: Domain, table: str, path: str) -> str:
    """`InvoiceDate` of an invoice is its "date"; `album_id.released_on` is "album's released on"."""
    *links, (owner, column) = domain.follow(table, path)
    own = re.sub(rf"^{re.escape(domain.noun(owner))} (?!({_NO_SUBJECT})\b)", "", words(column))
    return "".join(re.sub(r" id$", "", words(link)) + "'s " for _, link in links) + own


def cell_words(domain: Domain, subject: str, table: str, path: str) -> str:
    """A cell of `table` as said of a row of `subject`: a team has a "membership's role", but a book in a list a "rating"."""
    what = column_words(domain, table, path)
    own = {column_words(domain, subject, c).removeprefix("is ") for c in domain.tables[subject].columns}
    stands_for_it = domain.noun(table).split()[-1] in (*domain.noun(subject).split(), "item", "line")
    mistakable = not stands_for_it or what.removeprefix("is ") in own or re.fullmatch(_ANY_ROW_HAS, what)
    return f"{domain.noun(table)}'s {what}" if table != subject and mistakable else what


def _is_plural(what: str) -> bool:
    return singular(what) != what and not re.search(r"'s | (in|of|over|per) ", what)


def whose(what: str) -> str:
    """As in "whose title is" and "whose features are"."""
    return f"whose {what} {'are' if _is_plural(what) else 'is'}"


def blank_phrases(what: str) -> dict[str, Any]:
    """As in "that have no due date". Not every name is a noun, so the rest are "empty"."""
    if noun_phrase(what) != what or re.search(r"'s |ed$", what):
        subject = whose(noun_phrase(what))
        return {"phrase": f"{subject} empty", "opposite": f"{subject} filled in"}
    article = "" if _is_plural(what) else "an " if re.match(r"[aeio]|un(?!i)", what) else "a "
    return {"phrase": f"that have no {what}", "opposite": f"that have {article}{what}"}


def number_phrases(what: str) -> dict[str, Any]:
    name = what = re.sub(r"^(num|nb|no|number)( of)? ", "", what)
    amount = "{n}"
    if measured := re.fullmatch(rf"(?!combined )(.+?)(?: in)? ({_UNITS})", what):
        name, unit = measured.groups()
        name = re.sub(r"^estimated$", "estimate", name)
        if not re.search(r"(ed|ing|able|al|max|min|\bof|'s)$", name):  # "billable hours" has no noun to lead
            what, amount = f"{name} in {unit}", f"{{n}} {singular(unit)}{{s}}"
        else:
            name = what
    if _is_plural(what):
        at_most = f"that have at most {_counted(singular(what), what)}"
        return count_phrases(singular(what), what) | {"at_most": at_most}
    subject = f"whose {name} are" if re.search(rf"'s ({_UNITS})$", name) else f"whose {name} is"
    return {
        "at_least": f"{subject} at least {amount}",
        "more_than": f"{subject} above {amount}",
        "at_most": f"{subject} at most {amount}",
        "less_than": f"{subject} below {amount}",
        "most": f"with the highest {what}",
        "least": f"with the lowest {what}",
    }


def question_phrase(what: str, is_number: bool) -> str:
    """Asks for a cell of {row}."""
    what = re.sub(r"^(num|nb|no|number)( of)? ", "", what)
    if is_number and (measured := re.fullmatch(rf"(.+?)(?: in)? ({_UNITS})", what)):
        return f"What is the {measured[1]} of {{row}}, in {measured[2]}?"
    if is_number and _is_plural(what):
        return f"How many {what} does {{row}} have?"
    return f"What {'are' if _is_plural(what) else 'is'} the {noun_phrase(what)} of {{row}}?"


def date_noun(what: str) -> str:
    """`starts_on` is a "start date"."""
    what = re.sub(r"^date (due|start|end)$", r"\1 date", re.sub(r"\bexpires( at| on)?$", "expiry date", what))
    return re.sub(r"s? (at|on)$|(?:(?<=start)|(?<=end)|(?<=due))date$", " date", what)


def time_phrases(what: str) -> dict[str, Any]:
    what = re.sub(r"^last update$", "last updated", what)
    what = re.sub(r"^(date creation|creation (date|time))$", "created", what)
    what = re.sub(r"\bdate (?=\w+ed$)|(?:(?<=\wted)|(?<=sold)) (date|time)$", "", what)
    if owned := re.fullmatch(r"(.+)'s (created|updated|added)(?: at| on)?", what):
        return {
            "type": "time",
            "at_least": f"whose {owned[1]} was {owned[2]} on or after {{n}}",
            "less_than": f"whose {owned[1]} was {owned[2]} before {{n}}",
            "most": f"whose {owned[1]} was {owned[2]} most recently",
            "least": f"whose {owned[1]} was {owned[2]} longest ago",
        }
    event = re.fullmatch(r"((?:last |first )?(?:\w+ed|sent|paid|sold|seen))(?: at| on)?", what)
    date = re.sub(r"(?<=ed)$", " date", date_noun(what))
    subject = f"that were {event[1]}" if event else f"whose {date} is"
    return {
        "type": "time",
        "at_least": f"{subject} on or after {{n}}",
        "less_than": f"{subject} before {{n}}",
        "most": f"{event[1]} most recently" if event else f"with the latest {date}",
        "least": f"{event[1]} longest ago" if event else f"with the earliest {date}",
    }


def _counted(noun: str, plural: str) -> str:
    if plural == f"{noun}s":
        return f"{{n}} {noun}{{s}}"
    return f"{{n}} {noun}" if plural == noun else f"{{n}} {{{noun}|{plural}}}"


def count_phrases(noun: str, plural: str, where: str = "") -> dict[str, Any]:
    if re.fullmatch(_UNCOUNTED, noun):
        noun, plural = f"{noun} record", f"{noun} records"
    counted = _counted(noun, plural)
    return {
        "at_least": f"that have at least {counted}{where}",
        "more_than": f"that have more than {counted}{where}",
        "less_than": f"that have fewer than {counted}{where}",
        "most": f"with the most {plural}{where}",
        "least": f"with the fewest {plural}{where}",
    }


def reference_phrase(what: str, target: str) -> str:
    """As in "whose album is X", or "that were approved by X"."""
    if re.fullmatch(r"\w+(ed|sent|paid|sold) (by|to|from|for|in|at)", role(what)):
        return f"that were {role(what)} {target}"
    if role(what) == "reports to":
        return f"that report to {target}"
    return f"whose {noun_phrase(role(what))} is {target}"


def role_phrase(column: str) -> str:
    """What follows a count, as in "3 tasks with them as assignee"."""
    if role(column) == "reports to":
        return " reporting to them"
    if re.fullmatch(r"\w+ed (by|to)", role(column)):
        return f" {role(column)} them"
    return f" with them as {noun_phrase(role(column))}"


def noun_phrase(what: str) -> str:
    return f"'{what}' field" if re.search(r" (by|to|from|for|in|at|on|with|via)$", what) else what


def is_state(what: str) -> bool:
    """Whether a row can be "marked" so, as it can be archived. Any other flag is a setting, to turn on or off."""
    return bool(re.fullmatch(_STATE, what.removesuffix(" flag")))


def flag_phrases(domain: Domain, what: str) -> dict[str, Any]:
    owner, _, own = what.rpartition("'s ")
    if owner:
        verbs = {"that have": "has", "that are": "is", "that": ""}
        return {
            key: re.sub("^that( have| are)?", lambda m: f"whose {owner} {verbs[m[0]]}".strip(), phrase)
            for key, phrase in flag_phrases(domain, own).items()
        }
    if what.startswith("has "):
        return {"phrase": f"that have {what[4:]}", "opposite": f"that have no {what[4:]}"}
    if what.startswith("can "):
        return {"phrase": f"that {what}", "opposite": f"that cannot {what[4:]}"}
    if not is_state(what):
        return {"phrase": f'that have "{what}" turned on', "opposite": f'that have "{what}" turned off'}
    state = what.removeprefix("is ").removesuffix(" flag")
    if flag := flag_of(domain, state):
        return {"phrase": f"that are {state}", "opposite": f"that are {flag[2]}"}
    return {"phrase": f"that are marked {state}", "opposite": f"that are not marked {state}"}
