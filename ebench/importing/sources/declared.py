"""From any dialect's name for a type to a column."""

import re

from ebench.domain.values import ColumnType
from ebench.importing.sources.source import SourceColumn

_TYPES: dict[ColumnType, str] = {
    "json": r"jsonb?|.*(\[\d*\]|\barray)",
    "boolean": r"bool(ean)?",
    "integer": r"(unsigned )?(tiny|small|medium|big ?)?(int(eger)?|serial)\d*\b.*|year",
    "decimal": r"(dec(imal)?|numeric|number|real|double|float\d*|(small)?money|fixed)\b.*",
    "datetime": r"(timestamp|(small)?datetime).*",
    "date": r"date",
    "time": r"time(tz)?\b.*",
    "blob": r".*blob.*|bytea|(var)?binary|image",
}


def typed_column(name: str, declaration: str) -> SourceColumn:
    sizes = re.search(r"\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)", declaration)
    declared = " ".join(re.sub(r"\(.*\)", " ", declaration, flags=re.S).lower().split())
    kind: ColumnType = next((k for k, names in _TYPES.items() if re.fullmatch(names, declared)), "text")
    size, places = (int(sizes[1]), int(sizes[2] or 0)) if sizes else (None, None)
    first = declared.partition(" ")[0]
    if kind != "json" and ((first == "tinyint" and size == 1) or (first == "bit" and size in (1, None))):
        kind = "boolean"
    exact = kind == "decimal" and (first in ("dec", "decimal", "numeric", "number") or places)
    return SourceColumn(
        name,
        kind,
        nullable="serial" not in first,
        autoincrement="serial" in first,
        max_length=size if kind == "text" and "char" in declared else None,
        places=2 if "money" in first else places if exact else None,
        declared=declared,
        precision=size if exact else None,
    )
