"""The page: one file with its style, its script and, if they are few, its transcripts."""

import base64
import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from ebench.report.content import Content
from ebench.report.explorer import LINE
from ebench.report.figures import BESIDE, BESIDE_NOTE, dollars, interval, side_by_side, times
from ebench.report.freshness import FILES
from ebench.report.robustness import STAGES
from ebench.report.side_files import SideFiles
from ebench.store import replacing
from ebench.store.series import DEFAULT_LABEL

INLINE_BYTES = 8_000_000
"""Transcripts up to this size, compressed, go into the page, which then still fits in a mail."""
VIEWS = {
    "leaderboard": "Leaderboard",
    "levels": "Levels",
    "charts": "Charts",
    "robustness": "Robustness",
    "trials": "Trials",
    "health": "Benchmark health",
}
"""Each is a tab, and a template of that name in page/."""
_SCRIPTS = ("dom.js", "shards.js", "diff.js", "transcript.js", "trial.js", "trials.js", "main.js")
_PAGE = Path(__file__).parent / "page"


def write_page(path: Path, content: Content, exports: Mapping[str, str], side_files: SideFiles) -> None:
    script = "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    inline = sum(side_files.shard(name).stat().st_size for name in content.shards) <= INLINE_BYTES
    kept = ("domain", "kind", "current", "real_data", "retired", "tasks")
    data = {
        "files": FILES,
        "line": LINE,
        "stages": STAGES,
        "default_label": DEFAULT_LABEL,
        "builds": [
            {name: build[name] for name in ("id", *kept)} for build in (*content.builds, *content.pools)
        ],
        "listings": content.listings,
        "exports": exports,
    }
    pieces = _template().generate(
        **vars(content),
        views=_views(content),
        stages=STAGES,
        exports=exports,
        default_label=DEFAULT_LABEL,
        written=datetime.now(UTC),
        trial_count=sum(len(listing["lines"]) for listing in content.listings),
        files=None if inline else FILES,
        inlined=((name, side_files.packed(name)) for name in content.shards if inline),
        # With no "<", nothing in the data can end its element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=(_PAGE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(pieces)


def _views(content: Content) -> dict[str, str]:
    """The page opens on the first, so neither kind of result is shown empty in place of the other."""
    empty = "levels" if not content.levels else "leaderboard" if not content.boards else None
    return {view: title for view, title in VIEWS.items() if view != empty}


def _template() -> Template:
    templates = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"interval": interval, "trials_link": _trials_link}
    templates.globals |= {"side_by_side": side_by_side, "beside_titles": BESIDE, "beside_note": BESIDE_NOTE}
    templates.filters |= {
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "dollars": dollars,
        "times": times,
    }
    return templates.get_template("report.html")


def _trials_link(**filters: str) -> str:
    return f"#trials?{urlencode(filters, errors='backslashreplace')}"
