"""Which tasks are for training, and which are held out.

A task is made of pieces: actions, questions, rules or templates. Each piece is on one side, whatever the seed, the
level or the build. A task with pieces of both is `mixed`, and belongs to neither.
"""

import hashlib
from collections.abc import Collection, Iterable
from typing import Final, Literal

Split = Literal["train", "test"]
Side = Literal["train", "test", "mixed"]
SPLITS: tuple[Split, ...] = ("train", "test")
MIXED: Final = "mixed"
TEST_SHARE = 0.2
_FEW = 3  # pieces, of which one can be spared
BRANCH = "if enough: "  # opens the shape of a branch


def lot(name: str) -> float:
    """From 0 to 1. The lowest are held out."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32


def split_of(piece: str, among: Collection[str] = ()) -> Split:
    """Where it is `among` a few that may be all that a level has, one of them is sure to be held out."""
    is_first = len(among) >= _FEW and piece == min(among, key=lot)
    return "test" if is_first or lot(piece) < TEST_SHARE else "train"


def user_split(key: object) -> Split:
    return "train" if key is None else split_of(f"user {key}")


def side_of(sides: Iterable[Side]) -> Side:
    first, *others = set(sides)
    return MIXED if others else first


def side_by_shape(shape: str) -> Side:
    """For a task whose pieces were not noted. The shape of a branch leaves out what its second arm selects."""
    return side_of(MIXED if piece.startswith(BRANCH) else split_of(piece) for piece in shape.split("; "))


def effort(split: Split | None) -> int:
    """How many times as many attempts it takes to compose a piece of this side."""
    return round(1 / TEST_SHARE) if split == "test" else 1
