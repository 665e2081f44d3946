"""Filters and ranks on a set, with stated values drawn so that they bite."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ebench.domain import Cell
from ebench.domain.parts import COMPARISONS
from ebench.tasks.catalog import NEGATIVE, Form
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Use
from ebench.tasks.composer.wording import spelled
from ebench.tasks.task import Switch

_TESTS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_OFF_BY_ONE = {">=": ">", ">": ">=", "<=": "<", "<": "<="}


def truth_values(composition: Composition, use: Use, rows: Sequence[Cell]) -> dict[Cell, Any]:
    """For each row, a condition's value, or whether a source has it."""
    if use.part.kind == "source":
        return dict.fromkeys(rows, False) | dict.fromkeys(composition.keys(use), True)
    return composition.values(use, rows)


def _measured(composition: Composition, use: Use, rows: Sequence[Cell]) -> dict[Cell, Any]:
    """A measure's value for the rows that have one. A time is compared by its date."""
    values = {key: value for key, value in composition.values(use, rows).items() if value is not None}
    return {key: value[:10] for key, value in values.items()} if use.part.type == "time" else values


def keeping_lines(use: Use, rows: str, wanted: bool, test: str = "") -> list[str]:
    """Program lines that leave in the variable `rows` those for which a part, or a test on it, is `wanted`."""
    if use.part.kind == "source":
        found, test = use.call(), f"key {'in' if wanted else 'not in'} found"
    else:
        found, test = use.call(rows), f"{'' if wanted else 'not '}{test or 'found[key]'}"
    return [f"found = {found}", f"{rows} = [key for key in {rows} if {test}]"]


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

    def keep(self, composition: Composition, use: Use, rows: Sequence[Cell]) -> list[Cell]:
        """The rows that pass if `use` stands for its part."""
        if self.threshold:
            values, test = _measured(composition, use, rows), _TESTS[COMPARISONS[self.form.key]]
            return [key for key in rows if key in values and test(values[key], self.threshold.value)]
        values = truth_values(composition, use, rows)
        return [key for key in rows if bool(values[key]) != (self.form.key in NEGATIVE)]

    def apply(self, to: Binding, negated: bool = False) -> None:
        """Adds its lines and switches to a set's binding."""
        name, test = self.use.function, ""
        if self.threshold:
            sign, limit = COMPARISONS[self.form.key], self.threshold.variable
            value = "found[key][:10]" if self.use.part.type == "time" else "found[key]"
            either = f'({value} {_OFF_BY_ONE[sign]} {limit} if slip == "edge of {name}" else {value} {sign} {limit})'
            test = f"(found[key] is not None and {either})"
            to.needs.append(self.threshold)
            if self.on_boundary:
                to.switches.append(Switch(f"edge of {name}", f"misread the boundary: {self.use.description}"))
                to.tags.add("boundary")
        to.uses.append(self.use)
        lines = keeping_lines(self.use, to.variable, (self.form.key in NEGATIVE) == negated, test)
        to.lines += [f'if slip != "without {name}":', *(f"    {line}" for line in lines)]
        to.switches.append(
            Switch(f"without {name}", f"ignored a condition: {self.use.description}", clause=True)
        )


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
        values = truth_values(composition, use, everything)
        if any(values[key] is None for key in left):
            raise DeadEnd
        passing = {key for key in everything if bool(values[key]) != (form.key in NEGATIVE)}
        return Filter(form, use, passing, use.word(composition.rng, form.key))
    values = _measured(composition, use, everything)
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
        use.word(composition.rng, form.key, n=spelled(limit)),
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
    if composition.sizing:
        middling = [n for n in middling if n in values] or middling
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
