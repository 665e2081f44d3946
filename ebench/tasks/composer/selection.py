"""Drawing what a part takes: sets, rows, values and stated values."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ebench.domain import Cell
from ebench.domain.parts import Want
from ebench.tasks.catalog import RANKS, Form, Reasons, split_form
from ebench.tasks.composer import wording
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Scope, Use
from ebench.tasks.composer.describing import introduce, write_lines, write_words
from ebench.tasks.composer.filters import Filter, Order, draw_filter
from ebench.tasks.composer.naming import name_row, named_rows
from ebench.tasks.composer.narrowing import Narrowing
from ebench.tasks.composer.sizing import Sizing
from ebench.tasks.composer.wording import say
from ebench.tasks.derived.odds import LIKELY

MAX_SOURCE_ROWS = 500
_MAX_DEPTH = 3
_RANK_SHARE, _REASONED_RANK_SHARE = 0.25, 0.08
_WHOLE_SHARE = 0.3
_PLAIN_RANKS = (3, 5, 10)
_TRIES = 4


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
            lean, action = leaning or part.leaning * (depth == 0), None if depth else name
            bound[key] = draw(composition, key, want, scope | bound, depth, lean, action)
    for key, sql in late.items():
        bound[key] = scope.get(key) or composition.state(key, composition.sayable(name, sql, bound, rows))
    return Use(name, part, bound, composition.variable(name))


def draw(
    composition: Composition,
    name: str,
    want: Want,
    scope: Scope,
    depth: int,
    leaning: int = 0,
    action: str | None = None,
) -> Binding:
    if depth >= _MAX_DEPTH:
        raise DeadEnd
    if want.value:
        return _value(composition, name, want, scope, depth)
    sizing = composition.sizing
    if sizing and not depth:
        want = sizing.fitted(want)
    binding = Binding(composition.variable(name), None, "", table=want.table)
    selection = _Selection(composition, binding, want, scope, depth, leaning, action)
    by_name = want.row and not (want.where or want.must or want.most or want.least or want.filters)
    brief = depth > 1 or (sizing and sizing.is_small) or composition.catalog.plain
    if by_name and (brief or composition.rng.random() > _RANK_SHARE):
        return selection.named()
    return selection.described()


def _value(composition: Composition, name: str, want: Want, scope: Scope, depth: int) -> Binding:
    use = bind(composition, composition.rng.choice(want.value), scope, depth + 1)
    found = composition.query(use.name, use.part.sql, use.bound)
    if len(found) != 1 or None in found[0].values():
        raise DeadEnd
    value = found[0] if len(found[0]) > 1 else next(iter(found[0].values()))
    binding = Binding(
        composition.variable(name), value, use.word(composition.rng, "phrase"), use.shape, uses=[use]
    )
    binding.lines, binding.tags = [f"{binding.variable} = {use.call()}"], {"dependency"}
    # Where it looks one row up, a test names that row and filters nothing.
    variants = {
        each: composition.query(use.name, use.ignoring(each).part.sql, use.bound) for each in use.conditions
    }
    use.conditions = tuple(each for each, rows in variants.items() if len(rows) <= 1)
    if found in variants.values():
        raise DeadEnd
    binding.switches = use.switches
    if want.say:
        slots = {key: other.words for key, other in scope.items()} | {"it": binding.words}
        binding.sentences = [wording.sentence(say(composition.rng, want.say, slots))]
        binding.words = want.called or f"that {name}"
    return binding


@dataclass
class _Selection:
    """Draws a source, and narrows it to a set or to one row."""

    composition: Composition
    binding: Binding
    want: Want
    scope: Scope
    depth: int
    leaning: int
    action: str | None
    """The action or recipe that takes the rows, if one does."""
    narrowing: Narrowing = field(init=False)

    @property
    def _reasons(self) -> Reasons:
        return self.composition.catalog.reasons(self.action) if self.action else None

    @property
    def table(self) -> str:
        return self.want.table or ""

    def _draw_source(self, key: str) -> str:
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
        if self._reasons is not None:
            names = [name for name in names if name not in parts or parts[name].weight >= LIKELY] or names
        name = composition.weighted(
            names, lambda name: composition.weight(parts[name]) if name in parts else 1
        )
        if name not in parts:
            binding.shape = name
            return self._start_from(self.scope[name])
        use = bind(composition, name, self.scope if self.want.sources else {}, self.depth + 1)
        rows = composition.keys(use)
        if not 0 < len(rows) <= MAX_SOURCE_ROWS:
            raise DeadEnd
        self.narrowing = Narrowing(use, rows)
        binding.uses, binding.shape, binding.calls = [use], use.shape, 1 + len(rows) // 20
        binding.lines = [f"{binding.variable} = {use.call()}"]
        if any(isinstance(bound.value, list) or bound.sentences for bound in use.bound.values()):
            binding.tags.add("dependency")
        return ""

    def _start_from(self, earlier: Binding) -> str:
        binding, self.narrowing = self.binding, Narrowing(None, earlier.value)
        binding.needs, binding.uses = [earlier], [earlier.source]
        binding.lines = [f"{binding.variable} = {earlier.variable}"]
        return earlier.words

    def _shortlist(self, size: int) -> str:
        """Starts from a few of the source's rows, by name. They meet the conditions that always apply."""
        composition, want = self.composition, self.want
        if any(bound.sentences or bound.weighed for bound in self.binding.source.bound.values()):
            raise DeadEnd
        self._draw_given(size)
        listed = named_rows(composition, self.table, self.narrowing.left, size)
        self.want = want.model_copy(update={"where": (), "must": (), "say": ()})
        self.binding.shape, self.binding.tags, self.binding.is_shortlisted = listed.shape, set(), True
        return self._start_from(listed)

    def _fit_level(self, sizing: Sizing, source: str) -> str:
        """Returns the words for the rows to weigh."""
        if (
            sizing.names_rows
            and not self.depth
            and (sizing.level == 1 or len(self.narrowing.rows) not in sizing.decisions)
        ):
            if sizing.asks_for_names or self.table not in self.composition.catalog.finders:
                raise DeadEnd
            source = self._shortlist(self.composition.rng.choice(sizing.decisions))
        self.binding.weighed = self.narrowing.rows
        shortest = sizing.shortest_list if self.want.set and not self.depth else 0
        if not shortest <= len(self.binding.weighed) <= sizing.decisions[-1]:
            raise DeadEnd
        return source

    def _draw_given(self, floor: int) -> None:
        for entry in (*self.want.where, *self.want.must):
            form = self.composition.weighted(self.composition.catalog.named_forms(entry), lambda _: 1)
            self.narrowing.filters.append(self._filter(form, self.scope, floor))

    def named(self) -> Binding:
        composition, binding = self.composition, self.binding
        self._draw_source("named")
        name_row(composition, binding, self.narrowing.rows, among=self.narrowing.rows)
        composition.picked.add((self.table, binding.value))
        if self.want.say:
            slots = {"it": binding.words, "source": binding.words, "where": ""}
            introduce(composition, binding, self.want, self.scope, self.want.say, **slots)
        return binding

    def described(self) -> Binding:
        composition, binding = self.composition, self.binding
        source = self._draw_source("phrase") or binding.source.word(composition.rng, "phrase")
        if composition.sizing:
            source = self._fit_level(composition.sizing, source)
        want, narrowing = self.want, self.narrowing
        given = (*want.where, *want.must)
        ranked = bool(want.row or want.most or want.least) or (
            want.among is None
            and composition.rng.random() < (_RANK_SHARE if self._reasons is None else _REASONED_RANK_SHARE)
        )
        floor = 1 if want.row else want.size[0]
        self._draw_given(floor)
        always_stated = narrowing.filters[len(want.where) :]
        default = self._usual_filters(ranked)
        wanted = composition.rng.randint(*want.filters or ((0, 0) if want.row and not given else default))
        self._draw_filters(wanted, floor + ranked)
        if ranked:
            self._draw_rank()
        narrowing.prune(keeping=always_stated)
        chosen = narrowing.chosen
        least_filters = want.filters[0] if want.filters else min(default[0], int(not given))
        if chosen is None or len(narrowing.filters) < least_filters:
            raise DeadEnd
        if want.row and (self.table, chosen[0]) in composition.picked:
            raise DeadEnd
        if want.set and not want.size[0] <= len(chosen) <= want.size[1]:
            raise DeadEnd
        if narrowing.has_idle_condition(composition):
            raise DeadEnd
        binding.value = chosen[0] if want.row else chosen
        if want.row:
            composition.picked.add((self.table, chosen[0]))
        write_lines(composition, binding, want, narrowing)
        write_words(
            composition,
            binding,
            want,
            self.scope,
            narrowing,
            source,
            inline=composition.catalog.plain and bool(self.action),
        )
        return binding

    def _usual_filters(self, ranked: bool) -> tuple[int, int]:
        if not self.composition.catalog.plain:
            return (0, 2) if ranked or self.depth else (2, 3)
        # "The tasks of the project X" can do without a condition, where "my tasks" cannot.
        own = self.binding.source.part.takes.keys() - self.scope.keys()
        whole = own and self._reasons != () and self.composition.rng.random() < _WHOLE_SHARE
        return (0, 0) if ranked or whole else (1, 1)

    def _scope_for(self, form: Form, named: bool) -> Scope:
        shared = self.binding.source.bound if form.part.within else {}
        return (self.scope if named else {}) | shared

    def _filter(self, form: Form, scope: Scope, floor: int) -> Filter:
        left = self.narrowing.left
        use = bind(self.composition, form.name, scope | self._scope_for(form, False), self.depth + 1, left)
        use.subject = self.composition.domain.plural(self.table)
        return draw_filter(self.composition, form, use, self.narrowing.rows, left, floor)

    def _options(self, keys: tuple[str, ...] | None) -> list[list[Form]]:
        """For each part that may still be drawn, its forms that fit."""
        catalog, source = self.composition.catalog, self.binding.source
        used = {found.form.name for found in self.narrowing.filters} | {
            order.form.name for order in self.narrowing.orders
        }
        used |= {source.name, split_form(self.want.skip or "")[0]}
        options = []
        for entry in catalog.about(self.table) if self.want.among is None else self.want.among:
            name, form = split_form(entry)
            part = catalog.parts[name]
            if catalog.plain and part.kind == "source" and self.want.among is None:
                continue  # "that are among the songs of..." is a second list
            if name in used or (part.within and source.name not in part.within):
                continue
            if not catalog.is_reason(name, self._reasons):
                continue
            forms = catalog.named_forms(entry) if form else catalog.forms(name, keys)
            forms = [f for f in forms if (f.key in RANKS) == bool(keys) and f.leaning * self.leaning >= 0]
            if forms and catalog.readable(self.table, source.part.shows, part):
                options.append(forms)
        return options

    def _draw_form(self, keys: tuple[str, ...] | None) -> tuple[Form, Scope]:
        forms = self.composition.weighted(
            self._options(keys), lambda forms: self.composition.weight(forms[0].part)
        )
        form = self.composition.rng.choice(forms)
        return form, self._scope_for(form, self.want.among is not None)

    def _draw_filters(self, wanted: int, floor: int) -> None:
        goal = len(self.narrowing.filters) + wanted
        for _ in range(wanted * _TRIES):
            if len(self.narrowing.filters) == goal:
                break
            with suppress(DeadEnd):
                found = self._filter(*self._draw_form(None), floor)
                earlier = [other.words for other in self.narrowing.filters]
                if self.composition.sizing and wording.echoes(found.words, earlier):
                    continue
                if (
                    floor
                    <= len(self.narrowing.passing([*self.narrowing.filters, found]))
                    < len(self.narrowing.left)
                ):
                    self.narrowing.filters.append(found)

    def _order(self, form: Form, scope: Scope) -> Order:
        use = bind(self.composition, form.name, scope, self.depth + 1, self.narrowing.rows)
        domain, size = self.composition.domain, self.narrowing.size
        use.subject = (
            f"the {size} {domain.plural(self.table)}" if size > 1 else f"the {domain.noun(self.table)}"
        )
        words = use.word(self.composition.rng, form.key, n=size)
        return Order(form, use, self.composition.values(use, self.narrowing.rows), words)

    def _draw_rank(self) -> None:
        composition, want, left = self.composition, self.want, self.narrowing.left
        if want.set:
            fitting = range(max(want.size[0], 2), min(want.size[1], len(left) - 1, 40) + 1)
            sizes = [size for size in fitting if size in _PLAIN_RANKS or not composition.catalog.plain]
            self.narrowing.size = composition.weighted(sizes, lambda size: 6 if size % 5 == 0 else 1)
        named = [
            f for key in RANKS for name in getattr(want, key) for f in composition.catalog.forms(name, (key,))
        ]
        form, scope = (composition.rng.choice(named), None) if named else self._draw_form(RANKS)
        self.narrowing.orders = [self._order(form, self._scope_for(form, True) if scope is None else scope)]
        if self.narrowing.chosen is None and (want.ties or not composition.catalog.plain):
            named = [form for entry in want.ties for form in composition.catalog.named_forms(entry)]
            form, scope = (composition.rng.choice(named), None) if named else self._draw_form(RANKS)
            self.narrowing.orders.append(
                self._order(form, self._scope_for(form, True) if scope is None else scope)
            )
