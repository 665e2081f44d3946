"""Filters and ranks on a set, with stated values drawn so that they bite."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ebench.domain import Cell
from ebench.domain.parts import COMPARISONS
from ebench.tasks.catalog import NEGATIVE, Form
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Use
from ebench.tasks.composer.wording import say, spelled
from ebench.tasks.task import Switch

_TESTS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_OFF_BY_ONE = {">=": ">", ">": ">=", "<=": "<", "<": "<="}


def words_of(composition: Composition, use: Use, key: str, **slots: object) -> str:
    use.words = say(
        composition.rng, getattr(use.part, key), {name: b.words for name, b in use.bound.items()} | slots
    )
    return use.words


@dataclass(eq=False)
class Filter:
    form: Form
    use: Use
    passing: set[Cell]
    words: str
    threshold: Binding | None = None
    on_boundary: set[Cell] = field(default_factory=set)

    @property
    def shape(self) -> str:
        return self.use.shape + {"phrase": "", "inside": ""}.get(self.form.key, f" {self.form.key}")

    def apply(self, to: Binding, negated: bool = False) -> None:
        """Adds its lines and switches to a set's binding."""
        rows, name = to.variable, self.use.function
        keeps = (self.form.key in NEGATIVE) == negated
        if self.use.part.kind == "source":
            found, test = self.use.call(), f"key {'in' if keeps else 'not in'} found"
        else:
            found, test = self.use.call(rows), "found[key]" if keeps else "not found[key]"
        if self.threshold:
            sign, limit = COMPARISONS[self.form.key], self.threshold.variable
            value = "found[key][:10]" if self.use.part.type == "time" else "found[key]"
            either = f'({value} {_OFF_BY_ONE[sign]} {limit} if slip == "edge of {name}" else {value} {sign} {limit})'
            test = f"{'' if keeps else 'not '}(found[key] is not None and {either})"
            to.needs.append(self.threshold)
            if self.on_boundary:
                to.switches.append(Switch(f"edge of {name}", f"misread the boundary: {self.words}"))
                to.tags.add("boundary")
        to.uses.append(self.use)
        to.lines += [
            f'if slip != "without {name}":',
            f"    found = {found}",
            f"    {rows} = [key for key in {rows} if {test}]",
        ]
        to.switches.append(Switch(f"without {name}", f"ignored a condition: {self.words}", clause=True))


def draw_filter(
    composition: Composition,
    form: Form,
    use: Use,
    everything: Sequence[Cell],
    left: Sequence[Cell],
    floor: int,
) -> Filter:
    """Evaluates a filter on `everything`. A threshold is drawn to keep at least `floor` of the rows `left`."""
    if form.key not in COMPARISONS:
        if use.part.kind == "source":
            values: dict[Cell, Any] = dict.fromkeys(everything, False) | dict.fromkeys(
                composition.keys(use), True
            )
        else:
            values = composition.values(use, everything)
        if any(values[key] is None for key in left):
            raise DeadEnd
        passing = {key for key in everything if bool(values[key]) != (form.key in NEGATIVE)}
        return Filter(form, use, passing, words_of(composition, use, form.key))
    values = {key: value for key, value in composition.values(use, everything).items() if value is not None}
    if use.part.type == "time":
        values = {key: value[:10] for key, value in values.items()}
    known = [values[key] for key in left if key in values]
    if len(known) < len(left) and form.key in ("at_most", "less_than"):
        raise DeadEnd  # is "never played" less than five plays ago? The instruction would not say
    test = _TESTS[COMPARISONS[form.key]]
    limit = _threshold(composition, form, known, floor)
    passing = {key for key, value in values.items() if test(value, limit)}
    on_boundary = {key for key in left if values.get(key) == limit}
    return Filter(
        form,
        use,
        passing,
        words_of(composition, use, form.key, n=spelled(limit)),
        composition.state("n", limit),
        on_boundary,
    )


def _threshold(composition: Composition, form: Form, values: list[Any], floor: int) -> Any:
    test = _TESTS[COMPARISONS[form.key]]
    options = list(form.part.thresholds) or sorted(
        {_rounded(value, composition.domain.now) for value in values}
    )
    # "at least 1" and "at most 0" are not how people say "any" and "none".
    awkward = {"at_least": (1,), "at_most": (0,), "more_than": (0,), "less_than": (1,)}.get(form.key, ())
    composition.rng.shuffle(options)
    kept = {n: sum(test(value, n) for value in values) for n in options[:24] if n not in awkward}
    fitting = [n for n, size in kept.items() if floor <= size < len(values)]
    middling = [n for n in fitting if 0.3 <= kept[n] / len(values) <= 0.85]
    return composition.weighted(middling or fitting, lambda n: 3 if n in values else 1)


def _rounded(value: Any, now: str) -> Any:
    """A value as a person would state it."""
    if isinstance(value, str):
        return value if value[:4] >= now[:4] else f"{value[:7]}-01"
    if isinstance(value, int) and (abs(value) < 100 or 1900 < value < 2100):
        return value
    near = value if round(value, 2) == value and abs(value) < 10 else float(f"{value:.2g}")
    return int(near) if near == int(near) else near


@dataclass(eq=False)
class Order:
    """One measure of a rank."""

    form: Form
    use: Use
    values: dict[Cell, Any]
    words: str

    @property
    def descending(self) -> bool:
        return self.form.key == "most"


def top(orders: Sequence[Order], rows: Sequence[Cell], size: int) -> list[Cell] | None:
    """The first `size` rows, or None where the rank leaves them open or leaves none out."""
    first, *others = orders
    ranked = [key for key in rows if first.values[key] is not None]
    unknown = len(ranked) < len(rows) and not first.descending
    if (
        unknown
        or len(ranked) < size
        or len(rows) == size
        or any(o.values[key] is None for o in others for key in ranked)
    ):
        return None
    for order in reversed(orders):
        ranked.sort(key=order.values.__getitem__, reverse=order.descending)
    if first.descending and first.values[ranked[size - 1]] == 0:
        return None  # is a song that was never played among the most played? A solver could fairly say no
    tied = len(ranked) > size and all(o.values[ranked[size - 1]] == o.values[ranked[size]] for o in orders)
    return None if tied else ranked[:size]
