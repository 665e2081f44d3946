"""The vocabulary in which a domain's write tools are specified.

A domain's module gives ACTOR, a few written-out ROWS, and the WRITES and REFUSALS expected on them.
Nothing in it comes from running a tool, so it can catch a bug that an oracle and a witness share.
"""

from dataclasses import dataclass
from unittest.mock import ANY

GENERATED = ANY


@dataclass
class Write:
    tool: str
    arguments: dict
    changes: list[tuple]
    actor: str | None = None
    """Who calls, if not the domain's ACTOR."""


@dataclass
class Refused:
    tool: str
    arguments: dict
    message: str = ""
    actor: str | None = None


def inserted(table, **row):
    """A whole new row."""
    return "insert", table, row


def updated(table, *key, **cells):
    """The row with this key, and every cell of it that changes."""
    return "update", table, key, cells


def deleted(table, *key):
    return "delete", table, key


def recorded(tool, table, **arguments):
    """A call that adds one row, of a new id and its arguments, and changes nothing else."""
    return Write(tool, arguments, [inserted(table, id=GENERATED, **arguments)])
