"""A source's rows, narrowed by filters and a rank, and the proof that each stated condition matters."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ebench.domain import Cell
from ebench.tasks.composer.bindings import Composition, Use
from ebench.tasks.composer.filters import Filter, Order, top
from ebench.tasks.conditions import Condition


@dataclass
class Narrowing:
    source: Use | None
    """None if the rows are an earlier set."""
    rows: list[Cell]
    filters: list[Filter] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    size: int = 1
    """How many rows the rank keeps."""

    def passing(self, filters: Sequence[Filter]) -> list[Cell]:
        passing = set(self.rows).intersection(*(found.passing for found in filters))
        return [key for key in self.rows if key in passing]

    def without(self, found: Filter) -> "Narrowing":
        return replace(self, filters=[other for other in self.filters if other is not found])

    @property
    def left(self) -> list[Cell]:
        return self.passing(self.filters)

    @property
    def chosen(self) -> list[Cell] | None:
        """None where the rank leaves it open."""
        return top(self.orders, self.left, self.size) if self.orders else self.left

    @property
    def stating(self) -> list[Use]:
        """The parts whose conditions must matter. A tie-break's need not."""
        narrowing: list[Filter | Order] = [*self.filters, *self.orders[:1]]
        return [*filter(None, [self.source]), *(each.use for each in narrowing)]

    def is_idle(self, found: Filter) -> bool:
        return (chosen := self.chosen) is not None and self.without(found).chosen == chosen

    def prune(self, keeping: Sequence[Filter]) -> None:
        """Drops the filters that do not change the selection."""
        for found in reversed(self.filters.copy()):
            if found not in keeping and self.is_idle(found):
                self.filters.remove(found)

    def has_idle_condition(self, composition: Composition) -> bool:
        """The gates would find it too, but only after running the whole task many times."""
        chosen = set(self.chosen or ())
        return any(map(self.is_idle, self.filters)) or any(
            set(self._chosen_ignoring(composition, use, condition) or ()) == chosen
            for use in self.stating
            for condition in use.conditions
        )

    def _chosen_ignoring(
        self, composition: Composition, part: Use, condition: Condition
    ) -> list[Cell] | None:
        def misread(use: Use) -> Use:
            return use.ignoring(condition) if use is part else use

        rows = composition.keys(misread(part)) if part is self.source else self.rows
        for found in self.filters:
            rows = found.keep(composition, misread(found.use), rows)
        orders = [
            replace(order, values=composition.values(misread(order.use), rows)) for order in self.orders
        ]
        return top(orders, rows, self.size) if orders else rows
