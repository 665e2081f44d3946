"""Fitting an action to its rows: those that it passes over, and another action to go with it."""

from collections.abc import Sequence
from dataclasses import replace

from ebench.domain import Cell
from ebench.domain.parts import Part, Want
from ebench.environment.inspection import tables_written
from ebench.tasks.catalog import split_form
from ebench.tasks.composer.bindings import Binding, Composition, DeadEnd, Use
from ebench.tasks.composer.describing import cost
from ebench.tasks.composer.filters import draw_filter, keeping_lines, truth_values
from ebench.tasks.composer.selection import bind


def main_tables(composition: Composition, parts: Sequence[Part]) -> set[str]:
    """Where two actions could undo each other. An effect on a counter is no conflict, but a cascade is."""
    domain = composition.domain
    found: set[str] = set()
    for name in (tool for part in parts for tool in composition.catalog.tools_called(part)):
        tool = domain.tools[name]
        found |= {tool.table} if tool.table and tool.kind != "delete" else tables_written(domain, name)
    return found


def _only_set(part: Part) -> tuple[str, Want] | None:
    sets = [(name, want) for name, want in part.takes.items() if want.set]
    return sets[0] if part.kind == "action" and len(sets) == 1 else None


def draw_partner(composition: Composition, first: Use) -> Use:
    """Another action that makes sense on the same set."""
    if not (found := _only_set(first.part)):
        raise DeadEnd
    rows, tables = first.bound[found[0]], main_tables(composition, [first.part])
    options = []
    for name, part in composition.catalog.parts.items():
        if part.weight and part.leaning * first.part.leaning >= 0 and (taken := _only_set(part)):
            key, want = taken
            free = not (want.where or want.must or want.most or want.least or part.actors)
            fits = want.set == rows.table and (not want.sources or rows.source.name in want.sources)
            if free and fits and not tables & main_tables(composition, [part]):
                options.append((name, (rows.source.bound if want.sources else {}) | {key: rows}))
    name, scope = composition.weighted(options, lambda option: composition.catalog.parts[option[0]].weight)
    return bind(composition, name, scope, 0)


def as_called(composition: Composition, action: Use) -> tuple[Use, str]:
    """The action on the rows that it does not pass over, and the words for those that it must."""
    if any(binding.value is None for binding in action.bound.values()):
        return action, ""  # a row that the task creates cannot be read
    bound, words = dict(action.bound), ""
    for name, want in action.part.takes.items():
        if want.skip:
            bound[name], skipping = _without_skipped(composition, action, name)
            words += skipping
        if want.already:
            bound[name] = _without_done(composition, action, name, bound[name])
    return replace(action, bound=bound), words


def _subset(composition: Composition, name: str, rows: Binding, keys: list[Cell]) -> Binding:
    rest = Binding(composition.variable(name), keys, rows.words, rows.shape, table=rows.table, needs=[rows])
    rest.lines = [f"{rest.variable} = {rows.variable}"]
    return rest


def _without_skipped(composition: Composition, action: Use, name: str) -> tuple[Binding, str]:
    rows, want = action.bound[name], action.part.takes[name]
    form = composition.weighted(composition.catalog.skip_forms(want), lambda _: 1)
    test = replace(bind(composition, form.name, action.bound, 1, rows.value), part=form.part)
    test.subject = f"skipping {composition.domain.plural(rows.table or '')}"
    found = draw_filter(composition, form, test, rows.value, rows.value, 1)
    left = [key for key in rows.value if key not in found.passing]
    if len(left) == len(rows.value):
        return rows, ""
    if len(left) < max(1, min(want.size[0], len(rows.value))):
        raise DeadEnd
    rest = _subset(composition, name, rows, left)
    found.words = want.skipping or f"skipping any {found.words}"
    if rows.ranked:
        found.words += " (don't pick others in their place)"
    found.apply(rest, negated=True)
    rest.switches += [] if want.skipping else test.switches
    return rest, f", {found.words}"


def _without_done(composition: Composition, action: Use, name: str, rows: Binding) -> Binding:
    """Only the witness leaves these rows out. That the oracle's diff is the same proves their writes idle."""
    part, form = split_form(action.part.takes[name].already or "")
    keys = rows.value if isinstance(rows.value, list) else [rows.value]
    source = action.bound[name].source
    shared = source.bound if composition.catalog.parts[part].within else {}
    test = bind(composition, part, shared | action.bound, 1, keys)
    values = truth_values(composition, test, keys)
    to_do = [key for key in keys if bool(values[key]) == (form == "not")]
    if len(to_do) == len(keys):
        return rows
    # With no level, so few changes would not pass the gates, and a product has few likely requests to spare.
    least = action.part.takes[name].size[0] if composition.catalog.plain and not composition.sizing else 1
    if len(to_do) < min(least, len(keys)) or not composition.catalog.readable(
        rows.table or "", source.part.shows, test.part
    ):
        raise DeadEnd
    rest = _subset(composition, name, rows, keys)
    rest.needs += test.bound.values()
    rest.witness_uses, rest.witness_lines = [test], keeping_lines(test, rest.variable, form == "not")
    rest.calls = cost(composition, rest, test, len(keys), set(source.part.shows))
    return rest
