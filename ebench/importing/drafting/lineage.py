"""The parents that a row's fill can look at: those that are sure to be picked before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter

from ebench.domain.names import role
from ebench.importing.drafting.outline import Entity, Outline
from ebench.importing.sources.source import SourceForeignKey

_LONGEST_PATH = 4


@dataclass(frozen=True)
class Hop:
    child: Entity
    column: str
    parent: Entity

    @property
    def required(self) -> bool:
        return not self.child.table.column(self.column).nullable


Route = tuple[Hop, ...]


def is_sure(route: Route) -> bool:
    """Whether it always leads to a row."""
    return all(hop.required for hop in route)


class Lineage:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.members = {entity: link for entity in outline if (link := self._membership(entity))}
        """For staff who need a store, which in turn needs one of them as its manager: the reference to the store."""
        self.hops: dict[str, list[Hop]] = {entity.name: [] for entity in outline}
        """By table, the references that are filled with its rows."""
        self.late: dict[str, list[Hop]] = {entity.name: [] for entity in outline}
        """Those that close a cycle, and may be filled only at the end."""
        for entity in outline:
            for column, link in outline.references(entity).items():
                hops = self.hops if self._is_early(entity, link) else self.late
                hops[entity.name].append(Hop(entity, column, outline.entities[link.parent]))
        graph = {name: [hop.parent.name for hop in hops] for name, hops in self.hops.items()}
        self.parents_first = [outline.entities[name] for name in TopologicalSorter(graph).static_order()]

    def _is_early(self, entity: Entity, link: SourceForeignKey) -> bool:
        """The fill breaks a cycle at a nullable reference, if there is one, and never at that of `rows.per`."""
        if link in self._outline.upward(entity) or link == self.members.get(entity):
            return True
        return entity.required(link) and entity.name not in self._needed([link.parent])

    def _needed(self, waiting: list[str]) -> set[str]:
        """These tables, and all that they reach by required references."""
        seen = set()
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                above = self._outline.entities[name]
                waiting += [link.parent for link in above.links if above.required(link)]
        return seen

    def _membership(self, entity: Entity) -> SourceForeignKey | None:
        for column, link in self._outline.references(entity).items():
            parent = self._outline.entities[link.parent]
            if parent is entity or role(column) != parent.noun or not entity.required(link):
                continue
            needs = list(filter(parent.required, parent.links))
            heads = [back for back in needs if back.parent == entity.name]
            titled = heads and all(role(back.columns[0]) != entity.noun for back in heads)
            if titled and entity.name not in self._needed([k.parent for k in needs if k not in heads]):
                return None if entity.one_to_one(link) else link
        return None

    def routes(self, first: Hop) -> Iterator[Route]:
        """The paths that start with this reference, the shortest first, without going the same way twice."""
        seen: set[tuple[Entity, bool]] = set()
        routes: list[Route] = [(first,)]
        for route in routes:
            yield route
            if (end := (route[-1].parent, is_sure(route[1:]))) not in seen and len(route) < _LONGEST_PATH:
                seen.add(end)
                routes += [(*route, hop) for hop in self.hops[end[0].name]]
