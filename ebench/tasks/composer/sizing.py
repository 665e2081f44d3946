"""What a level asks of the composer.

A decision is a row that a solver must weigh: to change it, count it or leave it alone. Where each row takes
several writes, the writes are the decisions.
"""

from dataclasses import dataclass
from random import Random

from ebench.domain import Domain
from ebench.domain.parts import Want
from ebench.tasks.levels import decisions_at

_CONDITIONS = {1: (0, 0), 2: (1, 1), 3: (1, 1), 4: (1, 1), 5: (1, 2), 6: (2, 2), 7: (2, 3), 8: (2, 4)}
_MOST_CONDITIONS = (3, 4)
_LAST_NAMING_LEVEL = 3
_LAST_SMALL_LEVEL = 4
_PLAIN_SHARE = 0.9
_LEAST_KEPT = 8  # a set keeps one in this many of the rows that a job weighs, or more


def decisions_for(level: int) -> range:
    """Those nearest to the level's own number. Each count belongs to one level."""
    return range(decisions_at(level) * 3 // 4 + 1, decisions_at(level) * 3 // 2 + 1)


def is_plain(domain: Domain, level: int, rng: Random) -> bool:
    """Higher levels need more conditions. A few draws at the others are compound, lest a level stay empty."""
    return domain.requests == "plain" and level <= _LAST_NAMING_LEVEL and rng.random() < _PLAIN_SHARE


@dataclass(frozen=True)
class Sizing:
    level: int
    decisions: range
    """Those of one job, of which a high level has several."""
    shortest_list: int = 0
    """The fewest rows that are worth picking a set from."""
    asks_for_names: bool = False
    """Then the request cannot name the rows to weigh, which would give the answer away."""

    @property
    def names_rows(self) -> bool:
        """Few lists are short enough for the lowest levels, so there a request may name the rows to weigh."""
        return self.level <= _LAST_NAMING_LEVEL

    @property
    def is_small(self) -> bool:
        """Whether it has no room for more than one set to pick from."""
        return self.level <= _LAST_SMALL_LEVEL

    def fitted(self, want: Want) -> Want:
        """What an action takes, with this level's size and conditions for its author's."""
        if not want.set or want.filters == (0, 0):
            return want
        least = max(1 if self.names_rows else 2, self.decisions.start // _LEAST_KEPT)
        conditions = _CONDITIONS.get(self.level, _MOST_CONDITIONS)
        given = len(want.where) + len(want.must)
        return want.model_copy(
            update={
                "size": (least, max(least, self.decisions[-1])),
                "filters": tuple(max(count - given // 2, min(count, 1)) for count in conditions),
                "among": () if self.level == 1 else want.among,
            }
        )
