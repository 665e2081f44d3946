"""Drawing what a part takes: sets, rows, values and stated values."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from ebench.domain import Cell
from ebench.domain.names import quoted
from ebench.domain.parts import Part, Want
from ebench.tasks.catalog import RANKS, Form, fields_read, split_form
from ebench.tasks.composer import wording
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Scope, Use
from ebench.tasks.composer.filters import Filter, Order, draw_filter, top, words_of
from ebench.tasks.composer.wording import say
from ebench.tasks.task import Switch

MAX_SOURCE_ROWS = 500
_MAX_DEPTH = 3
_RANK_SHARE = 0.25
_TRIES = 4
_CALLS_PER_ROW = re.compile(r"\b(pages|once)\([^()]*\bx\[")


def bind(
    composition: Composition, name: str, scope: Scope, depth: int, rows: Sequence[Cell] = (), leaning: int = 0
) -> Use:
    """A part with each take and stated value from the scope, or else freshly drawn."""
    part = composition.catalog.parts[name]
    bound: Scope = {}
    late = {key: drawn for key, drawn in part.states.items() if isinstance(drawn, str)}
    for key, choices in part.states.items():
        if key not in late:
            bound[key] = scope.get(key) or composition.state(key, composition.rng.choice(choices))
    for key, want in part.takes.items():
        given = scope.get(key)
        if given and given.table == want.table and isinstance(given.value, list) == bool(want.set):
            bound[key] = given
        else:
            bound[key] = draw(
                composition, key, want, scope | bound, depth, leaning or part.leaning * (depth == 0)
            )
    for key, sql in late.items():
        bound[key] = scope.get(key) or composition.state(
            key, _drawn_value(composition, name, sql, bound, rows)
        )
    return Use(name, part, bound, composition.variable(name))


def _drawn_value(composition: Composition, name: str, sql: str, scope: Scope, rows: Sequence[Cell]) -> Cell:
    found = composition.query(name, sql, scope, rows)
    value = next(iter(composition.rng.choice(found).values())) if found else None
    if value is None or str(value) != " ".join(str(value).split()) or not 0 < len(str(value)) <= 120:
        raise DeadEnd
    return value


def draw(
    composition: Composition, name: str, want: Want, scope: Scope, depth: int, leaning: int = 0
) -> Binding:
    if depth >= _MAX_DEPTH:
        raise DeadEnd
    if want.value:
        return _value(composition, name, want, scope, depth)
    selection = _Selection(composition, name, want, scope, depth, leaning)
    by_name = want.row and not (want.where or want.most or want.least or want.filters)
    if by_name and (depth > 1 or composition.rng.random() > _RANK_SHARE):
        return selection.named()
    return selection.described()


def _value(composition: Composition, name: str, want: Want, scope: Scope, depth: int) -> Binding:
    use = bind(composition, composition.rng.choice(want.value), scope, depth + 1)
    found = composition.query(use.name, use.part.sql, use.bound)
    if len(found) != 1 or None in found[0].values():
        raise DeadEnd
    value = found[0] if len(found[0]) > 1 else next(iter(found[0].values()))
    binding = Binding(
        composition.variable(name), value, words_of(composition, use, "phrase"), use.shape, uses=[use]
    )
    binding.lines, binding.tags = [f"{binding.variable} = {use.call()}"], {"dependency"}
    if want.say:
        slots = {key: other.words for key, other in scope.items()} | {"it": binding.words}
        binding.sentences = [wording.sentence(say(composition.rng, want.say, slots))]
        binding.words = want.called or f"that {name}"
    return binding


def label_part(composition: Composition, table: str) -> Part:
    spec = composition.domain.tables[table]
    if not spec.label:
        raise DeadEnd
    return Part(
        kind="measure", of=table, sql=f"x.{quoted(spec.label)}", code=f'x["{spec.fields[spec.label]}"]'
    )


class _Selection:
    """A source, narrowed to a set or to one row."""

    def __init__(
        self, composition: Composition, name: str, want: Want, scope: Scope, depth: int, leaning: int
    ) -> None:
        self.composition, self.want, self.scope, self.depth, self.leaning = (
            composition,
            want,
            scope,
            depth,
            leaning,
        )
        self.table = want.table or ""
        self.binding = Binding(composition.variable(name), None, "", table=self.table, leaning=leaning)
        self.filters: list[Filter] = []
        self.orders: list[Order] = []
        self.rows: list[Cell] = []
        self.size = 1

    def _open(self, key: str) -> str:
        """Draws the source, which must have the wording `key`. Returns the words for an earlier set."""
        composition, binding, parts = self.composition, self.binding, self.composition.catalog.parts
        names = [
            name
            for name in self.want.sources or composition.catalog.about(self.table)
            if (name in self.scope and name not in parts and key == "phrase")
            or (name in parts and parts[name].kind == "source" and getattr(parts[name], key))
        ]
        if not self.want.sources:
            names = [name for name in names if parts[name].leaning * self.leaning >= 0 or self.leaning < 0]
        name = composition.weighted(names, lambda name: parts[name].weight if name in parts else 1)
        if name not in parts:
            earlier = self.scope[name]
            self.rows, binding.shape = earlier.value, name
            binding.needs, binding.uses = [earlier], [earlier.source]
            binding.lines = [f"{binding.variable} = {earlier.variable}"]
            return earlier.words
        use = bind(composition, name, self.scope if self.want.sources else {}, self.depth + 1)
        self.rows = composition.keys(use)
        if not 0 < len(self.rows) <= MAX_SOURCE_ROWS:
            raise DeadEnd
        binding.uses, binding.shape, binding.calls = [use], use.shape, 1 + len(self.rows) // 20
        binding.lines = [f"{binding.variable} = {use.call()}"]
        if any(isinstance(bound.value, list) or bound.sentences for bound in use.bound.values()):
            binding.tags.add("dependency")
        return ""

    def named(self) -> Binding:
        composition, binding = self.composition, self.binding
        self._open("named")
        label = Use("label", label_part(composition, self.table), {}, composition.variable("label"))
        names = composition.values(label, self.rows)
        counts = Counter(str(name).strip().lower() for name in names.values())
        options = [
            key
            for key, name in names.items()
            if name and counts[str(name).strip().lower()] == 1 and (self.table, key) not in composition.picked
        ]
        if not options or not composition.catalog.readable(self.table, binding.source.part.shows, label.part):
            raise DeadEnd
        binding.value = composition.rng.choice(options)
        name = binding.source.bound.get("name") or composition.state("name", names[binding.value])
        binding.words = words_of(composition, binding.source, "named", name=f'"{name.value}"')
        binding.shape += " by name"
        binding.needs.append(name)
        binding.uses.append(label)
        binding.lines.append(f"{binding.variable} = _named({label.call(binding.variable)}, {name.variable})")
        composition.picked.add((self.table, binding.value))
        if self.want.say:
            self._introduce(self.want.say, it=binding.words, source=binding.words, where="")
        return binding

    def described(self) -> Binding:
        composition, want, binding = self.composition, self.want, self.binding
        source = self._open("phrase") or words_of(composition, binding.source, "phrase")
        ranked = bool(want.row or want.most or want.least) or (
            want.among is None and composition.rng.random() < _RANK_SHARE
        )
        floor = 1 if want.row else want.size[0]
        for entry in want.where:
            form = composition.weighted(composition.catalog.named_forms(entry), lambda _: 1)
            self.filters.append(self._filter(form, self.scope, floor))
        default = (0, 2) if ranked or self.depth else (2, 3)
        wanted = composition.rng.randint(
            *want.filters or ((0, 0) if want.row and not want.where else default)
        )
        self._draw_filters(wanted, floor + ranked)
        if ranked:
            self._draw_rank()
        self._prune()
        chosen = self._chosen(self.filters)
        least_filters = want.filters[0] if want.filters else int(not (ranked or self.depth or want.where))
        if chosen is None or len(self.filters) < least_filters:
            raise DeadEnd
        if want.row and (self.table, chosen[0]) in composition.picked:
            raise DeadEnd
        if want.set and not want.size[0] <= len(chosen) <= want.size[1]:
            raise DeadEnd
        binding.value = chosen[0] if want.row else chosen
        if want.row:
            composition.picked.add((self.table, chosen[0]))
        self._write_lines()
        self._write_words(source)
        return binding

    def _left(self, filters: Sequence[Filter]) -> list[Cell]:
        return [key for key in self.rows if all(key in found.passing for found in filters)]

    def _chosen(self, filters: Sequence[Filter]) -> list[Cell] | None:
        return top(self.orders, self._left(filters), self.size) if self.orders else self._left(filters)

    def _scope_for(self, form: Form, named: bool) -> Scope:
        shared = self.binding.source.bound if form.part.within else {}
        return (self.scope if named else {}) | shared

    def _filter(self, form: Form, scope: Scope, floor: int) -> Filter:
        left = self._left(self.filters)
        use = bind(self.composition, form.name, scope | self._scope_for(form, False), self.depth + 1, left)
        return draw_filter(self.composition, form, use, self.rows, left, floor)

    def _options(self, keys: tuple[str, ...] | None) -> list[list[Form]]:
        """For each part that may still be drawn, its forms that fit."""
        catalog, source = self.composition.catalog, self.binding.source
        used = {found.form.name for found in self.filters} | {order.form.name for order in self.orders}
        used |= {source.name, split_form(self.want.skip or "")[0]}
        options = []
        for entry in catalog.about(self.table) if self.want.among is None else self.want.among:
            name, form = split_form(entry)
            part = catalog.parts[name]
            if name in used or (part.within and source.name not in part.within):
                continue
            forms = catalog.named_forms(entry) if form else catalog.forms(name, keys)
            forms = [f for f in forms if (f.key in RANKS) == bool(keys) and f.leaning * self.leaning >= 0]
            if forms and catalog.readable(self.table, source.part.shows, part):
                options.append(forms)
        return options

    def _draw_form(self, keys: tuple[str, ...] | None) -> tuple[Form, Scope]:
        forms = self.composition.weighted(self._options(keys), lambda forms: forms[0].part.weight)
        form = self.composition.rng.choice(forms)
        return form, self._scope_for(form, self.want.among is not None)

    def _draw_filters(self, wanted: int, floor: int) -> None:
        goal = len(self.filters) + wanted
        for _ in range(wanted * _TRIES):
            if len(self.filters) == goal:
                break
            with suppress(DeadEnd):
                found = self._filter(*self._draw_form(None), floor)
                if floor <= len(self._left([*self.filters, found])) < len(self._left(self.filters)):
                    self.filters.append(found)

    def _order(self, form: Form, scope: Scope) -> Order:
        use = bind(self.composition, form.name, scope, self.depth + 1, self.rows)
        return Order(
            form, use, self.composition.values(use, self.rows), words_of(self.composition, use, form.key)
        )

    def _draw_rank(self) -> None:
        composition, want, left = self.composition, self.want, self._left(self.filters)
        if want.set:
            sizes = range(max(want.size[0], 2), min(want.size[1], len(left) - 1, 40) + 1)
            self.size = composition.weighted(sizes, lambda size: 6 if size % 5 == 0 else 1)
        named = [
            f for key in RANKS for name in getattr(want, key) for f in composition.catalog.forms(name, (key,))
        ]
        form, scope = (composition.rng.choice(named), None) if named else self._draw_form(RANKS)
        self.orders = [self._order(form, self._scope_for(form, True) if scope is None else scope)]
        if top(self.orders, left, self.size) is None:
            named = [form for entry in want.ties for form in composition.catalog.named_forms(entry)]
            form, scope = (composition.rng.choice(named), None) if named else self._draw_form(RANKS)
            self.orders.append(self._order(form, self._scope_for(form, True) if scope is None else scope))

    def _prune(self) -> None:
        """Drops filters until each one that is left changes the selection."""
        chosen = self._chosen(self.filters)
        for found in reversed(self.filters.copy()):
            others = [other for other in self.filters if other is not found]
            if chosen is not None and self._chosen(others) == chosen:
                self.filters = others

    def _cost(self, use: Use, rows: int, shown: set[str]) -> int:
        spec = self.composition.domain.tables[self.table]
        fetches = use.part.kind != "source" and not {*shown, spec.fields[spec.primary_key[0]]} >= set(
            fields_read(use.part)
        )
        if fetches:
            self.binding.tags.add("dependency")
            if getter := self.composition.catalog.getters.get(self.table):
                shown.update(field.name for field in getter.tool.fields)
        return 1 + rows * (fetches + bool(_CALLS_PER_ROW.search(use.part.code)))

    def _write_lines(self) -> None:
        binding, rows = self.binding, self.binding.variable
        shown = set(binding.source.part.shows)
        for place, found in enumerate(self.filters):
            found.on_boundary &= set(self._left([other for other in self.filters if other is not found]))
            found.apply(binding)
            binding.calls += self._cost(found.use, len(self._left(self.filters[:place])), shown)
        binding.shape += "".join(f" [{shape}]" for shape in sorted(found.shape for found in self.filters))
        if len(self.filters) > 1:
            binding.tags.add("filtering")
        if not self.orders:
            return
        size = self.composition.state("top", self.size)
        binding.needs += [size] if self.want.set else []
        flipped = f"wrong end of {rows}"
        measures = [f"({order.use.call(rows)}, {order.descending})" for order in self.orders]
        ranking = f'_top({rows}, {size.variable if self.want.set else 1}, slip == "{flipped}", {", ".join(measures)})'
        binding.lines.append(f"{rows} = {ranking}{'' if self.want.set else '[0]'}")
        binding.switches.append(Switch(flipped, f"ranked from the wrong end: {self.orders[0].words}"))
        binding.uses += [order.use for order in self.orders]
        binding.calls += sum(
            self._cost(order.use, len(self._left(self.filters)), shown) for order in self.orders
        )
        binding.shape += f" {self.orders[0].form.key} {self.orders[0].use.shape}"
        binding.tags.add("aggregation")

    def _introduce(self, phrases: Sequence[str], **slots: object) -> None:
        domain, binding = self.composition.domain, self.binding
        known = {name: other.words for name, other in self.scope.items()}
        binding.sentences.append(wording.sentence(say(self.composition.rng, phrases, known | slots)))
        default = f"that {domain.noun(self.table)}" if self.want.row else f"those {domain.plural(self.table)}"
        binding.words = self.want.called or default

    def _write_words(self, source: str) -> None:
        where = wording.conjunction([found.words for found in self.filters])
        rank, size = self.orders[0].words if self.orders else "", "one" if self.want.row else self.size
        slots = {"source": source, "where": where, "rank": rank, "n": size}
        if self.want.say:
            whole = f"{source} {where}".strip()
            self._introduce(self.want.say, it=f"the {size} {rank} among {whole}" if rank else whole, **slots)
        elif where or rank:
            self._introduce(wording.FILTERED if where else wording.RANKED, **slots)
            if where and rank:
                self._introduce(wording.THEN_RANKED, **slots)
        else:
            self.binding.words = source
        if len(self.orders) > 1:
            self._introduce(wording.TIE, ones="one" if self.want.row else "ones", rank=self.orders[1].words)
