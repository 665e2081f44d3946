"""Markdown for the Dagster UI, in which a user's text stays text."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [map(text, header), ["---"] * len(header), *(map(text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def text(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~!:@$])", r"\\\1", " ".join(str(value).split()))
