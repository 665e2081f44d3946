"""What people call a table's rows, and the column by which they name one."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from ebench.domain.names import role, singular, words
from ebench.importing.sources.source import SourceColumn, SourceTable

_TAGS = {"tbl", "tb", "t", "tab", "table", "dim", "fact", "ref", "lkp", "lu", "mst", "xref", "dbo", "public"}
_ENDINGS = r"item|line|detail|type|entry|profile|group|member|method|status|log|note|tag|image|rule"
_JOINERS = {"to", "on", "and", "has", "x", "link", "map", "mapping", "join", "rel", "assoc", "bind", "in"}
_ATTACHED = r"(.* )?(label|tag|category|genre|keyword|topic|permission)"
_LABELS = (
    r"(full |display )?name|title|subject|headline|label",
    r"user ?name|login|handle|nickname",
    r"(company|business|legal|short) name",
    r"last ?name|surname|family name",
    r"(?!first|middle|given|ship|billing|contact).* (name|title)",
    r"number|no|num|reference|sku|code|slug|(tracking|serial|check|reference) (number|no|code)",
    r"e ?mail( address)?",
)
_FREE_TEXT = (
    r"(.* )?(description|notes?|comments?|body|content|text|message|bio|biography|summary|remarks?|details"
    r"|reason|instructions|about|excerpt|feedback|memo|fulltext)( html)?"
)


def nouns(tables: Sequence[SourceTable]) -> dict[str, str]:
    """Without a DBA's tags or Django's app names, unless two tables would then share a noun."""
    split = {table.name: _untagged(words(table.name).split()) for table in tables}
    if _prefixed(tables, list(split.values())):
        split = {name: parts[1:] or parts for name, parts in split.items()}
    known = {singular(parts[-1]) for parts in split.values()} | set(_ENDINGS.split("|"))
    known |= {word for table in tables for column in table.columns for word in words(column.name).split()}
    short = {
        name: singular(" ".join(_parted(word, known) for word in parts)) or name
        for name, parts in split.items()
    }
    short |= {table.name: noun for table in tables if (noun := _link_noun(table, short))}
    short = {name: noun.replace(" has ", " ") for name, noun in short.items()}
    uses = Counter(short.values())
    return {name: noun if uses[noun] == 1 else words(name) for name, noun in short.items()}


def _link_noun(table: SourceTable, called: dict[str, str]) -> str | None:
    """`_LabelToRecipe` and `labels_recipes` hold "recipe labels": what has, and then what it has."""
    ends = [called.get(link.parent, "") for link in table.foreign_keys]
    ends = ends or [role(column.name) for column in table.columns if words(column.name).endswith(" id")]
    name = " ".join(singular(word) for word in called[table.name].split() if word not in _JOINERS)
    for first, second in permutations(ends, 2):
        if name == f"{first} {second}":
            swapped = re.fullmatch(_ATTACHED, first) and not re.fullmatch(_ATTACHED, second)
            return f"{second} {first}" if swapped else name
    return None


def _untagged(parts: list[str]) -> list[str]:
    parts = parts or ["row"]
    while len(parts) > 1 and parts[0] in _TAGS:
        parts = parts[1:]
    return parts[:-1] if len(parts) > 1 and parts[-1] in _TAGS | {"master"} else parts


def _prefixed(tables: Sequence[SourceTable], names: list[list[str]]) -> bool:
    """Whether each name starts with an app's name, which references to the table leave out."""
    if len(names) < 3 or any(len(parts) < 2 for parts in names):
        return False
    starts = {parts[0] for parts in names}
    columns = {words(column.name) for table in tables for column in table.columns}
    bare = sum(f"{singular(' '.join(parts[1:]))} id" in columns for parts in names)
    whole = sum(f"{singular(' '.join(parts))} id" in columns for parts in names)
    return len(starts) == 1 or bare > whole


def _parted(word: str, known: set[str]) -> str:
    """`orderitem` gives "order item", where the schema uses those words elsewhere."""
    for cut in range(4, len(word) - 2):
        ending = singular(word[cut:])
        whole = ending in known and (len(ending) > 3 or re.fullmatch(_ENDINGS, ending))  # not "ship per"
        if (word[:cut] in known and whole) or ending in ("item", "detail", "profile", "method"):
            return f"{word[:cut]} {word[cut:]}"
    return word


def meaning(column: SourceColumn, noun: str) -> str:
    """A column's words, less its table's noun: an invoice's `InvoiceDate` is "date"."""
    return words(column.name).removeprefix(f"{noun} ")


def is_free_text(column: SourceColumn) -> bool:
    return column.type == "text" and not column.values and bool(re.fullmatch(_FREE_TEXT, words(column.name)))


def label_of(columns: Sequence[SourceColumn], noun: str) -> str | None:
    texts = [column for column in columns if column.type == "text" and not column.values]
    # An employee's title is a job, not a name.
    if any(re.fullmatch(_LABELS[3], meaning(column, noun)) for column in texts):
        texts = [column for column in texts if "title" not in words(column.name)]
    own = re.escape(noun).replace(r"\ ", " ?")
    brief = ["description"] if len(columns) <= 2 else []
    for pattern in (_LABELS[0], own, *_LABELS[1:], *brief):
        for column in texts:
            if re.fullmatch(pattern, meaning(column, noun)):
                return column.name
    return None
