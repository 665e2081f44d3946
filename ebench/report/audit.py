"""Reads a written report back, as a browser would find it."""

import json
import re

from ebench.errors import InputError
from ebench.report.freshness import PAGE, report_lock
from ebench.report.side_files import SideFiles
from ebench.store import Folder
from ebench.store.series import Record

COLUMNS = ("score", "evaluated", "listed", "unreadable")


def audit(folder: Folder) -> list[Record]:
    """For each score: the trials that it counts, those that the page lists, and those without a transcript."""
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
                {
                    "score": "{name} ({mode}) on {domain}, label {label}".format_map(listing)
                    + f", perturbed: {listing['perturb']}" * bool(listing["perturb"]),
                    "evaluated": listing["evaluated"],
                    "listed": sum(line["counted"] and line["outcome"] != "not_evaluated" for line in lines),
                    "unreadable": sum(line["shard"] not in present for line in lines),
                }
            )
    return rows
