"""From a diff by primary key to the changes that mean something."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ebench.domain import Cell, Domain, Row
from ebench.grading.layout import Key, Layout, layouts
from ebench.grading.verdict import Change

Identity = tuple[str, tuple[Cell, ...]]
Tables = dict[str, Layout]
Image = tuple[int, bool]
"""A change's index, and whether its row after (or else before) is meant."""


def net(domain: Domain, changes: Iterable[Change]) -> tuple[Change, ...]:
    """The diff with symmetric pairs in order, and without what was undone or leaves no trace."""
    return net_of(layouts(domain), changes)


def net_of(tables: Tables, changes: Iterable[Change], gone: Collection[Identity] = ()) -> tuple[Change, ...]:
    """`net`, where the rows in `gone` stay deleted even if an equal row was inserted."""
    diff = list(changes)
    if {c.table for c in diff if c.op == "delete"} & {c.table for c in diff if c.op == "insert"}:
        diff = _rejoined(tables, _oriented(tables, _Restoration(tables, diff, gone).changes()))
    else:
        diff = _oriented(tables, diff)
    return tuple(
        change
        for change in _without_void(tables, diff)
        if not (change.before and change.after) or tables[change.table].differ(change.before, change.after)
    )


def identity(tables: Tables, change: Change) -> Identity:
    return change.table, tables[change.table].identity(change.before or change.row)


def own_keys(tables: Tables, changes: Iterable[Change], op: str) -> set[Key]:
    """The generated keys of the rows that were inserted, or of those that were deleted."""
    return {key for change in changes if change.op == op for key in tables[change.table].own_keys(change.row)}


def under_void(tables: Tables, rows: Iterable[Change], diff: Sequence[Change]) -> list[Change]:
    """The changes of `diff` that refer to one of these `rows` that is new and void."""
    void = [row for row in rows if _is_new_void(tables, row)]
    return [change for change in diff if any(_refers(tables[change.table], change.row, row) for row in void)]


def _without_void(tables: Tables, changes: list[Change]) -> list[Change]:
    """Leaves out the new rows that are void, but for those to which a remaining row refers."""
    void = {i for i, c in enumerate(changes) if tables[c.table].void and _is_new_void(tables, c)}
    if not void:
        return changes
    staying = [change for i, change in enumerate(changes) if i not in void]
    while void and staying:
        child = staying.pop()
        parents = {i for i in void if _refers(tables[child.table], child.after or {}, changes[i])}
        void -= parents
        staying += (changes[i] for i in parents)
    return [change for i, change in enumerate(changes) if i not in void]


def _is_new_void(tables: Tables, change: Change) -> bool:
    return change.op == "insert" and tables[change.table].is_void(change.row)


def _refers(layout: Layout, row: Row, parent: Change) -> bool:
    return any(
        None not in (key := [*map(row.get, link.columns)]) and key == [*map(parent.row.get, link.to)]
        for link in layout.references
        if link.parent == parent.table
    )


def _oriented(tables: Tables, changes: list[Change]) -> list[Change]:
    """Puts the lesser side first. A new key's value is an accident, so it goes after any old one."""
    if not any(tables[change.table].sides for change in changes):
        return changes
    new = own_keys(tables, changes, "insert")

    def rank(layout: Layout, row: Row) -> list[tuple[bool, bool, bool, Cell]]:
        cells, keys = layout.cells(row), layout.keys(row)
        return [
            (keys.get(name) in new, cells[name] is None, isinstance(cells[name], str), cells[name])
            for name in layout.sides
        ]

    def orient(change: Change) -> Change:
        layout = tables[change.table]
        before, after = change.before, change.after
        if before and rank(layout, other := layout.swapped(before)) < rank(layout, before):
            change = replace(change, before=other)
        if after and rank(layout, other := layout.swapped(after)) < rank(layout, after):
            free = tuple(layout.sides.get(name, name) for name in change.free)
            mentions = {layout.sides.get(name, name): values for name, values in change.mentions.items()}
            change = replace(change, after=other, free=free, mentions=mentions)
        return change

    return [orient(change) if tables[change.table].sides else change for change in changes]


def _rejoined(tables: Tables, changes: Sequence[Change]) -> list[Change]:
    """Joins a delete and an insert that now have the same key into an update."""
    deleted: defaultdict[Identity, list[int]] = defaultdict(list)
    for index, change in enumerate(changes):
        if change.op == "delete":
            deleted[identity(tables, change)].append(index)
    joined, losing = dict(enumerate(changes)), {change.table for change in changes if change.op == "delete"}
    for index, change in enumerate(changes):
        if (
            change.op == "insert"
            and change.table in losing
            and (waiting := deleted.get(identity(tables, change)))
        ):
            layout, before = tables[change.table], joined.pop(waiting.pop()).row
            kept = {name: before.get(name) for name in layout.generated if name not in layout.holders}
            joined[index] = Change(change.table, "update", before, change.row | kept)
    return list(joined.values())


def _looks(
    contents: dict[Image, object], parents: dict[Image, list[Image]], children: dict[Image, list[Image]]
) -> dict[Image, int]:
    """A number for each row, equal for rows that are alike in all that they are linked to."""
    views, count = contents, -1
    while True:
        numbers: dict[object, int] = {}
        looks = {image: numbers.setdefault(view, len(numbers)) for image, view in views.items()}
        if len(numbers) == count:
            return looks
        count = len(numbers)
        views = {
            image: (look, *(tuple(sorted(looks[n] for n in near[image])) for near in (parents, children)))
            for image, look in looks.items()
        }


class _Restoration:
    """Finds the inserted rows that put back a deleted one, and gives them their old keys again."""

    def __init__(self, tables: Tables, changes: Sequence[Change], gone: Collection[Identity]) -> None:
        self._tables = tables
        self._changes = changes
        self._inserts = [i for i, change in enumerate(changes) if change.op == "insert"]
        self._deletes = [
            i for i, c in enumerate(changes) if c.op == "delete" and identity(tables, c) not in gone
        ]
        self._new = {key: i for i in self._inserts for key in self._own(i)}
        self._old = {key: i for i in self._deletes for key in self._own(i)}
        self._pairs: dict[int, int] = {}
        self._taken: set[int] = set()

    def changes(self) -> list[Change]:
        self._pair()
        if not self._pairs:
            return list(self._changes)
        renaming: dict[Key, Cell] = {}
        for insert, delete in self._pairs.items():
            layout = self._tables[self._changes[insert].table]
            for name, key in layout.keys(self._changes[insert].row).items():
                if name in layout.generated:
                    renaming[key] = self._changes[delete].row.get(name)
        left = []
        for index, change in enumerate(self._changes):
            if index in self._pairs or index in self._taken:
                continue
            keys = self._tables[change.table].keys(change.after or {})
            restored = {name: renaming[key] for name, key in keys.items() if key in renaming}
            left.append(replace(change, after=change.row | restored) if restored else change)
        return left

    def _own(self, index: int) -> list[Key]:
        return self._tables[self._changes[index].table].own_keys(self._changes[index].row)

    def _content(self, table: str, row: Row) -> frozenset[object]:
        """What a row says, less the keys that may have been renamed."""
        layout = self._tables[table]

        def masked(form: Row) -> tuple[object, ...]:
            moving = {name for name, key in layout.keys(form).items() if key in self._new or key in self._old}
            cells = layout.cells(form).items()
            return table, *(... if name in moving or name in layout.generated else v for name, v in cells)

        return frozenset(map(masked, [row, layout.swapped(row)] if layout.sides else [row]))

    def _pair(self) -> None:
        groups: defaultdict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        sides = (self._inserts, self._deletes)
        inserted, deleted = ({self._changes[index].table for index in indexes} for indexes in sides)
        # The rows of other tables come back under their own key.
        renamed = {table for table in inserted & deleted if self._tables[table].generated}
        for side, indexes in enumerate(sides):
            for index in indexes:
                change = self._changes[index]
                if change.table in renamed:
                    groups[self._content(change.table, change.row)][side].append(index)
        options = [(a, b) for inserts, deletes in groups.values() for a in inserts for b in deletes]
        if any(all(group) and sum(map(len, group)) > 2 for group in groups.values()):
            options = self._ranked(options)
        for insert, delete in options:
            if insert not in self._pairs and delete not in self._taken:
                pairs = self._unify(insert, delete)
                self._pairs.update(pairs)
                self._taken.update(pairs.values())

    def _ranked(self, options: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Where equal rows compete, the pairs that undo the most come first."""
        contents: dict[Image, object] = {}
        parents: dict[Image, list[Image]] = {}
        children: defaultdict[Image, list[Image]] = defaultdict(list)
        for index, change in enumerate(self._changes):
            for after, row, owners in ((False, change.before, self._old), (True, change.after, self._new)):
                if row:
                    keys = self._tables[change.table].keys(row).values()
                    contents[index, after] = self._content(change.table, row)
                    parents[index, after] = [
                        (owners[k], after) for k in keys if owners.get(k, index) != index
                    ]
                    for parent in parents[index, after]:
                        children[parent].append((index, after))
        looks = _looks(contents, parents, children)
        below = {image: Counter(contents[child] for child in children[image]) for image in contents}

        def rank(pair: tuple[int, int]) -> tuple[int, ...]:
            new, old = (pair[0], True), (pair[1], False)
            if looks[new] == looks[old]:  # all came back, so a row that links two parents can settle both
                return 0, -len(parents[new])
            shared = (below[new] & below[old]).total() if below[new] and below[old] else 0
            return 1, len(parents[new]), -shared, len(children[new]) + len(children[old])

        return sorted(options, key=rank)

    def _unify(self, insert: int, delete: int) -> dict[int, int]:
        """This pair with all the pairs of parents that it needs, or nothing if one of them differs."""
        pairs: dict[int, int] = {}
        pending = [(insert, delete)]
        while pending:
            new, old = pending.pop()
            if (known := pairs.get(new, self._pairs.get(new))) == old:
                continue
            if known is not None or old in self._taken or old in pairs.values():
                return {}
            if (parents := self._parents(new, old)) is None:
                return {}
            pairs[new] = old
            pending += parents
        return pairs

    def _parents(self, insert: int, delete: int) -> list[tuple[int, int]] | None:
        """The pairs of rows that must be equal for these two to be; None if they cannot be."""
        new, old = self._changes[insert], self._changes[delete]
        if new.table != old.table:
            return None
        layout = self._tables[new.table]
        old_cells, old_keys = layout.cells(old.row), layout.keys(old.row)
        for row in [new.row, layout.swapped(new.row)] if layout.sides else [new.row]:
            keys, parents = layout.keys(row), []
            for name, value in layout.cells(row).items():
                if name in layout.generated:
                    continue
                if keys.get(name) in self._new:
                    ours, theirs = self._new[keys[name]], self._old.get(old_keys.get(name, ()))
                    if theirs is None or self._pairs.get(ours, theirs) != theirs:
                        break
                    parents.append((ours, theirs))
                elif value != old_cells[name]:
                    break
            else:
                return parents
        return None
