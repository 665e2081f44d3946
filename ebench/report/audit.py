"""Reads a written report back, as a browser would find it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ebench.errors import InputError
from ebench.report.freshness import PAGE, report_lock
from ebench.report.side_files import SideFiles
from ebench.report.writing import write_report
from ebench.store import Folder


@dataclass(frozen=True)
class ListedScore:
    """How a score's trials appear on the page."""

    score: str
    evaluated: int
    """The trials that the score counts."""
    listed: int
    unreadable: int
    """Listed trials that have no transcript."""


@dataclass(frozen=True)
class AuditedReport:
    path: Path
    scores: list[ListedScore]


def write_audited_report(folder: Folder) -> AuditedReport:
    folder.create()
    return AuditedReport(write_report(folder), audit(folder))


def audit(folder: Folder) -> list[ListedScore]:
    side_files = SideFiles(folder)
    with report_lock(folder):
        page = (folder.root / PAGE).read_text(encoding="utf-8")
        try:
            data = json.loads(page.partition('id="data">')[2].partition("</script>")[0])
        except ValueError:
            raise InputError(f"{folder.root / PAGE} is damaged.\nRun `ebench report`.") from None
        inlined = set(re.findall(r'<script type="text/plain" id="shard-(\w+)">[^<]', page))
        rows = []
        for listing in data["listings"]:
            lines = [dict(zip(data["line"], line, strict=True)) for line in listing["lines"]]
            present = {
                number
                for number, name in enumerate(listing["shards"])
                if name in inlined or side_files.shard(name).is_file()
            }
            rows.append(
                ListedScore(
                    score="{name} ({mode}) on {domain}, label {label}".format_map(listing)
                    + f", perturbed: {listing['perturb']}" * bool(listing["perturb"]),
                    evaluated=listing["evaluated"],
                    listed=sum(line["counted"] and line["outcome"] != "not_evaluated" for line in lines),
                    unreadable=sum(line["shard"] not in present for line in lines),
                )
            )
    return rows
