"""What people might ask under a topic, and the facts of such a request."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from ebench.domain import Cell, Row
from ebench.domain.desk import Topic
from ebench.environment import Environment
from ebench.environment.environment import once_per_environment
from ebench.tasks.composer.wording import SLOT
from ebench.tasks.kinds.cases.wording import spoken
from ebench.tasks.kinds.drawing import Drawing

SENDER, OPENED = "sender", "opened"


def said(topic: Topic, columns: Collection[str]) -> list[str]:
    """Those columns of `draw` that a message gives."""
    return [column for column in columns if column in SLOT.findall(topic.message[0])]


@dataclass(frozen=True)
class Requests:
    rows: list[Row]
    """Those of `draw` that a message tells from all the others."""
    sharing: dict[tuple[str, Cell], list[Row]]
    """By a column that no message gives, and its value."""

    def near(self, facts: Row, rng: Random) -> Row | None:
        """One that has a person or a record in common with these facts."""
        groups = [rows for item in facts.items() if (rows := self.sharing.get(item))]
        return rng.choice(rng.choice(groups)) if groups else None


@once_per_environment
def requests_of(environment: Environment, name: str) -> Requests:
    domain = environment.domain
    assert domain.desk
    topic = domain.desk.topics[name]
    rows = Drawing(environment, Random(0)).rows(("desk", "topics", name, "draw"), topic.draw)
    given = said(topic, rows[0] if rows else ())
    wordings = [(row[SENDER], *(spoken(row[c], domain.now).casefold() for c in given)) for row in rows]
    counts = Counter(wordings)
    kept = [
        row
        for row, words in zip(rows, wordings, strict=True)
        if counts[words] == 1 and None not in row.values()
    ]
    sharing: dict[tuple[str, Cell], list[Row]] = {}
    for row in kept:
        for item in row.items():
            if item[0] not in given:
                sharing.setdefault(item, []).append(row)
    return Requests(kept, sharing)
