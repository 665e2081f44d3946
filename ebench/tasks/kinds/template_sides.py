"""The split of a kind whose tasks come from a few templates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ebench.domain import Cell
from ebench.domain.templates import Template
from ebench.tasks.levels import TOP_LEVEL
from ebench.tasks.split import Split, lot, user_split

_HELD_OUT_USER = " for a held-out user"


@dataclass(frozen=True)
class TemplateSides:
    """A template is held out whole if each of its levels keeps another. Where none can be, users are held out."""

    whole: Mapping[str, Split]
    """The side of each template that is not divided by user."""

    @classmethod
    def of(cls, templates: Mapping[str, Template]) -> Self:
        levels = {name: {*filter(each.suits, range(1, TOP_LEVEL + 1))} for name, each in templates.items()}
        kept, tested = dict(levels), set[int]()
        for name in sorted(levels, key=lot):
            others = set[int]().union(*(own for other, own in kept.items() if other != name))
            if levels[name] <= others and not levels[name] <= tested:
                tested |= kept.pop(name)
        return cls({name: "train" if name in kept else "test" for name in levels if levels[name] <= tested})

    def allows(self, name: str, split: Split | None) -> bool:
        """Whether the template has tasks on this side, for some user."""
        return not split or self.whole.get(name, split) == split

    def of_users(self, name: str, split: Split | None) -> Split | None:
        """The side from which to draw the user, if that matters."""
        return None if name in self.whole else split

    def side(self, name: str, actor: Cell) -> Split:
        return self.whole.get(name) or user_split(actor)

    def shape(self, name: str, actor: Cell, detail: str = "") -> str:
        return name + detail + _HELD_OUT_USER * (name not in self.whole and user_split(actor) == "test")


def template_name(shape: str) -> str:
    return shape.removesuffix(_HELD_OUT_USER)
