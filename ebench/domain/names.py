"""Turning a schema's names into SQL identifiers, Python identifiers and words to show."""

import json
import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

MAX_NAME = 64  # of a tool or an argument, which is what providers take
# Arguments and SQL parameters that every tool may have.
RESERVED = frozenset({"me", "now", "page", "query"})
# Only those that can hardly mean anything else.
_ABBREVIATIONS = {
    "acct": "account",
    "addr": "address",
    "amt": "amount",
    "bal": "balance",
    "catg": "category",
    "cd": "code",
    "cnt": "count",
    "crt": "created",
    "ctry": "country",
    "cust": "customer",
    "dept": "department",
    "desc": "description",
    "descr": "description",
    "dt": "date",
    "dtl": "detail",
    "dttm": "time",
    "emp": "employee",
    "flg": "flag",
    "grp": "group",
    "hdr": "header",
    "hist": "history",
    "invc": "invoice",
    "lvl": "level",
    "mgr": "manager",
    "nbr": "number",
    "nm": "name",
    "ord": "order",
    "pct": "percent",
    "pmt": "payment",
    "prc": "price",
    "prod": "product",
    "pymt": "payment",
    "qty": "quantity",
    "rgn": "region",
    "shpmt": "shipment",
    "sts": "status",
    "supp": "supplier",
    "ts": "time",
    "txn": "transaction",
    "txt": "text",
    "typ": "type",
    "upd": "updated",
    "usr": "user",
    "whs": "warehouse",
    "whse": "warehouse",
    "yn": "flag",
}


@lru_cache(maxsize=4096)
def quoted(name: str) -> str:
    """`name` as an SQL identifier. Backticks, because SQLite reads an unknown "name" as a string."""
    return "`" + name.replace("`", "``") + "`"


_PLAIN = json.JSONEncoder(ensure_ascii=False)  # `dumps` would make one for each value


def printable(text: str) -> str:
    """One line, with a space for each character that cannot be shown."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def as_json(value: object) -> str:
    """With every letter as it is, for people and models to read."""
    return _PLAIN.encode(value)


def identifiers(names: Iterable[str]) -> dict[str, str]:
    """A distinct ASCII identifier for each name: providers refuse any other argument name."""
    given: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        plain = re.sub(r"\W+", "_", plain).strip("_")[:56] or f"field_{position}"
        if plain[0].isdigit():
            plain = f"field_{plain}"
        while keyword.iskeyword(plain) or plain in RESERVED or plain in given.values():
            plain += "_"
        given[name] = plain
    return given


def words(name: str) -> str:
    """`InvoiceLine`, `invoice_line` and `INVOICE LINE` all give "invoice line"; `CUST_NM`, "customer name"."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    parts = re.split(r"[\W_]+", spaced.lower())
    return " ".join(_ABBREVIATIONS.get(part, part) for part in parts).strip() or name


def role(column: str) -> str:
    """What a reference stands for: `support_rep_id` gives "support rep"."""
    return re.sub(r" (id|key|fk|no|number|code)$", "", "'s ".join(map(words, column.split("'s "))))


def singular(noun: str) -> str:
    if noun.endswith("people"):
        return noun.removesuffix("people") + "person"
    for ending, replacement in (
        (r"(?<=[^aeiou])(?<!mov)(?<!ser)ies$", "y"),
        (r"(ss|sh|(?<!ca)(?<!ni)ch|x|tus|pus|ero|alias)es$", r"\1"),
        (r"(?<![su])(?<!ys[i])(?<!serie)(?<!new)s$", ""),
    ):
        if re.search(ending, noun):
            return re.sub(ending, replacement, noun)
    return noun


def plural(noun: str) -> str:
    if noun.endswith("person"):
        return noun.removesuffix("person") + "people"
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if (
        noun.endswith(("series", "news", "staff", "data", "media", "equipment", "feedback", "stock"))
        or not noun.isascii()
    ):
        return noun
    return noun + ("es" if re.search(r"(s|sh|ch|x|ero)$", noun) else "s")


def and_list(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
