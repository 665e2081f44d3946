"""What to do about a stored file that cannot be read, so that no more is lost than it held.

What is derived and read only by the code that makes it, such as a stage or a score, is made again unasked.
"""

import logging
from functools import cache
from pathlib import Path

from ebench.errors import InputError

_BUILD = "Run `ebench build`, which writes it again. No trial is lost."
_RUN = "Its trials are kept, but left out until the `ebench run`, `serve` or `play` that made them is given again."
_CALIBRATE = "Run `ebench calibrate`, which builds its tasks again. No trial is lost."
_REMOVE = "Restore it, or remove that one file."
_ADVICE = {
    "domains/*/*.json": _BUILD,
    "domains/*/failed/*": f"{_REMOVE} It only shows why a build failed.",
    "builds/*/*": (
        "Restore it, or make the build again: with `ebench build` and the same settings, or from its archive. "
        "If the build is no longer needed, remove {parent}. No trial is lost either way."
    ),
    "pools/*/*": _CALIBRATE,
    "pools/*/tasks/*/*": _CALIBRATE,
    "pins/*": f"{_REMOVE} The builds stay, and `ebench builds --name` names them again.",
    "agents/*": "Run that agent with `ebench run`, which writes it again. No trial is lost.",
    "trials/*/series.json": _RUN,
    "trials/*/plans/*": _RUN,
    "trials/*/new/*": f"{_REMOVE} The next run plays that one trial again.",
    "trials/*/part-*": (
        "Restore it, or move that one file elsewhere. The next run plays again only the trials that it held."
    ),
    "retired/*/*": f"{_REMOVE} Then retire the task again.",
    "budgets/*": f"{_REMOVE} That budget then counts from zero. No trial is lost.",
    "nights/*": f"{_REMOVE} That night's trials and scores stay, under its label.",
    "plays/*": f"{_REMOVE} It holds one episode's calls, and no recorded trial.",
    "replies/*": f"{_REMOVE} The model is then asked for that one reply again.",
    "dagster/dagster.yaml": "Correct it, or remove that one file to get the default settings.",
    "*.db": f"{_REMOVE} Stop `ebench ui` first. It holds Dagster's history, and no build, trial or score.",
}


class Damaged(InputError):
    """A stored file that cannot be read."""


def damaged(path: Path, error: Exception | str) -> Damaged:
    cause = str(error).partition("\n")[0].rstrip(".")
    advice = next((text for pattern, text in _ADVICE.items() if path.match(pattern)), _REMOVE)
    return Damaged(f"{path} cannot be read: {cause}.\n{advice.format(parent=path.parent)}")


def pass_over(error: Damaged) -> None:
    """For a reader that goes on without the file."""
    _warn_once(str(error).replace("\n", " "))


@cache
def _warn_once(line: str) -> None:
    logging.getLogger("ebench").warning(line)
