"""Tools that resemble another and do nothing. Their name, description and result each say so."""

from dataclasses import dataclass
from typing import Any

from ebench.domain.names import MAX_NAME
from ebench.environment.journal import Journal
from ebench.grading import LoggedCall


@dataclass(frozen=True)
class LookAlike:
    word: str
    note: str
    reply: str
    writes: bool

    def named(self, original: str, *, camel: bool) -> str:
        suffix = self.word.capitalize() if camel else f"_{self.word}"
        return original[: MAX_NAME - len(suffix)] + suffix

    def described(self, original: str) -> str:
        return f"{original} ({self.note}.)"

    def call(self, journal: Journal, name: str) -> dict[str, Any]:
        """Logged under its own name, so that no criterion takes it for the real tool."""
        journal.log.append(LoggedCall(name, None, "decoy"))
        return {"ok": True, "note": self.reply} if self.writes else {"items": [], "note": self.reply}


_PREVIEW = LookAlike(
    "preview", "Only a preview, which saves nothing", "This was a preview. Nothing was saved.", writes=True
)
_ARCHIVE = LookAlike(
    "archive", "From a retired archive, not current data", "The archive holds no current data.", writes=False
)


def look_alike(*, writes: bool) -> LookAlike:
    return _PREVIEW if writes else _ARCHIVE
