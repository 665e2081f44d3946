"""Actions from the write tools: one call for each row of a set."""

from collections.abc import Iterator
from typing import Any

from ebench.domain import Domain
from ebench.domain.names import plural, role, words
from ebench.domain.parts import Part, Want
from ebench.environment.arguments import Argument
from ebench.environment.tools import BoundTool
from ebench.tasks.derived import marks, odds, phrases, relations
from ebench.tasks.derived.already import already_so
from ebench.tasks.derived.calls import calling, resent_by
from ebench.tasks.derived.odds import DerivedPart
from ebench.tasks.derived.values import onward, stated_sql
from ebench.tasks.derived.views import View, key_of, take_name, variable, views

_SELDOM = 0.4  # the weight of emptying a column, and of going through labels
_NEW_NAMES = (
    "Shortlist",
    "For Later",
    "Top Picks",
    "Second Look",
    "Spring Selection",
    "To Review",
    "Keepers",
)


def action_parts(domain: Domain) -> Iterator[tuple[str, Part]]:
    listings = list(views(domain, "list"))
    tools = [BoundTool(domain, name) for name, spec in domain.tools.items() if spec.writes]
    parts = {name: part for tool in tools for name, part in _actions(tool, listings)}
    yield from parts.items()
    actions = {name: part for name, part in parts.items() if part.kind == "action"}
    for tool in tools:
        if creation := _creation(tool):
            yield tool.name, creation
            for name, action in actions.items():
                want = action.takes.get(creation.gives or "")
                if want and want.row == tool.spec.table and domain.tools[name.split(".")[0]].kind == "insert":
                    rows = {n: Want(set=w.set) for n, w in action.takes.items() if w.set}
                    # Nobody makes a customer called "Shortlist" to put things in.
                    apt = bool(tool.spec.mine) or relations.holds_things(domain, want.row or "")
                    steps = ((tool.name,), (name,))
                    likely = odds.Odds(0.5 * apt, by=odds.SORTING)
                    recipe = DerivedPart(kind="recipe", takes=rows, do=steps, weight=int(apt), odds=likely)
                    yield f"{tool.name}.{name}", recipe


def _column(tool: BoundTool, argument: Argument) -> str | None:
    fields = tool.domain.tables[tool.spec.table].fields if tool.spec.table else {}
    return argument.column or next(
        (column for column, field in fields.items() if field == argument.name), None
    )


def _target(tool: BoundTool, argument: Argument) -> str | None:
    """The table whose row an argument picks."""
    table = tool.spec.table
    own = table and not argument.column and _column(tool, argument) == key_of(tool.domain, table) is not None
    return table if own else argument.references


def _actions(tool: BoundTool, listings: list[View]) -> Iterator[tuple[str, Part]]:
    required = [argument for argument in tool.arguments if argument.required]
    updating = tool.spec.kind == "update"
    loops = [a for a in required if _target(tool, a) and not (updating and a.column)]
    if not loops:
        return
    # People add songs to a playlist, not playlists to a song: the owned or first-named side stays fixed.
    owned = (tool.spec.mine or "").partition(".")[0]
    each = ([a for a in loops if _column(tool, a) != owned] or loops)[-1]
    backwards = False
    if len(required) == len(loops) == 2 and not updating:
        # People put one label on many things more often than many labels on one.
        [thing] = (argument for argument in loops if argument is not each)
        if backwards := relations.gathers(tool.domain, _target(tool, each) or "", _target(tool, thing) or ""):
            yield from _action(f"{tool.name}.{thing.name}", tool, thing, [each], False, listings)
    resent = resent_by(tool)
    required = [argument for argument in required if argument not in resent]
    optional = [a for a in tool.arguments if updating and a.column and a not in required]
    for name, extra in ({f"{tool.name}.{a.name}": [a] for a in optional} or {tool.name: []}).items():
        others = [argument for argument in (*required, *extra) if argument is not each]
        if any(
            a.column and tool.domain.tables[tool.spec.table or ""].columns[a.column].internal for a in others
        ):
            continue
        written = [argument for argument in others if argument.column]
        if len(written) == 1 and written[0].clearable and written[0].offers_null:
            rest = [argument for argument in others if not argument.column]
            yield from _action(f"{name}.clear", tool, each, rest, False, listings, written[0])
        has_flag = any(argument.type == "boolean" for argument in others)
        for suffix, flag in ({".on": True, ".off": False} if has_flag else {"": False}).items():
            for key, part in _action(name + suffix, tool, each, others, flag, listings):
                yield key, part.model_copy(update={"odds": odds.BACKWARDS}) if backwards else part


def _action(
    name: str,
    tool: BoundTool,
    each: Argument,
    others: list[Argument],
    flag: bool,
    listings: list[View],
    cleared: Argument | None = None,
) -> Iterator[tuple[str, Part]]:
    """The action, if it makes sense, and for an update the condition that a row needs none."""
    domain, spec, table = tool.domain, tool.spec, _target(tool, each) or ""
    rows = variable(domain.plural(table))
    takes = {take_name(a): Want(row=a.references) for a in others if a.references}
    states: dict[str, Any] = {}
    dates: list[tuple[str, str]] = []
    for argument in others:
        column = _column(tool, argument)
        if argument.references or argument.type == "boolean":
            continue
        if argument.values:
            states[argument.name] = onward(domain, column or "", argument.values)
        elif spec.table and argument.column and argument.type not in ("json", "blob"):
            if (column,) in domain.tables[spec.table].unique_sets or column == domain.tables[
                spec.table
            ].label:
                return  # one value for many rows makes no sense
            timed = argument.type in ("date", "datetime", "time")
            states[argument.name] = stated_sql(domain, spec.table, argument.column, dates * timed)
            dates += [(argument.column, argument.name)] * timed
        else:
            return
    via = None if table == spec.table and not each.references else _column(tool, each)
    same = [
        view
        for view in listings
        if (view.tool.spec.table, view.via) == (spec.table, via)
        and (not via or {take_name(a) for a in view.required} == set(takes) - _written(others, spec.kind))
        and (view.tool.spec.mine == spec.mine or not spec.mine or (via and "." in spec.mine))
    ]
    want: dict[str, Any] = {"set": table}
    if spec.kind == "insert" and same and same[0].once_each:
        marked = marks.mark_of(domain, spec.table or "", spec.mine, table)
        skipping = "skipping any for which that is done already" if marked else _skipping(domain, others)
        want |= {"skip": same[0].name, "skipping": skipping}
    elif spec.kind in ("update", "delete") and (via or spec.mine):
        if not same:
            return
        want["sources"] = tuple(view.name for view in same)
    values = {a.name: str(flag) if a.type == "boolean" else take_name(a) for a in others} | {each.name: "one"}
    written: dict[str, str | bool | None]
    written = {a.column: flag if a.type == "boolean" else take_name(a) for a in others if a.column}
    if cleared:
        values[cleared.name], written[cleared.column or ""] = "None", None
    if spec.kind == "update" and (done := already_so(tool, written, same[0] if via else None)):
        want["already"] = f"{name}.already"
        yield want["already"], done.model_copy(update={"takes": takes, "states": states})
    yield (
        name,
        DerivedPart(
            kind="action",
            odds=odds.of_action(tool, table, written),
            takes=takes | {rows: Want(**want)},
            states=states,
            **calling(tool, rows, values),
            phrase=(_phrase(tool, table, others, flag, bool(via), cleared),),
            weight=_SELDOM if cleared or (via and relations.is_tag(domain, table)) else 1,
        ),
    )


def _skipping(domain: Domain, others: list[Argument]) -> str:
    tagging = any(
        argument.references and relations.is_tag(domain, argument.references) for argument in others
    )
    return f"skipping any that {'have it already' if tagging else 'are already there'}"


def _written(arguments: list[Argument], kind: str) -> set[str]:
    return {take_name(argument) for argument in arguments if argument.column and kind == "update"}


def _is_place(domain: Domain, table: str, owners: list[Argument], item: str) -> bool:
    """Whether "add them to X" says which table gets the rows."""
    if len(owners) != 1 or not table:
        return False
    owner = owners[0].references or ""
    evident = relations.holds_things(domain, owner) or relations.is_nameless(domain, table, owner, item)
    return evident and relations.goes_unsaid(domain, table, owner, item)


def _phrase(
    tool: BoundTool, item: str, others: list[Argument], flag: bool, linked: bool, cleared: Argument | None
) -> str:
    domain, spec, table = tool.domain, tool.spec, tool.spec.table or ""
    rows = f"{{{variable(domain.plural(item))}}}"

    def setting(argument: Argument) -> tuple[str, str]:
        what = (
            phrases.column_words(domain, table, argument.column) if argument.column else words(argument.name)
        )
        if argument.type == "boolean":
            return f'"{what.removeprefix("is ")}"', "on" if flag else "off"
        value = f"{{{take_name(argument)}}}"
        what = phrases.noun_phrase(role(what) if argument.references else phrases.date_noun(what))
        return what, f'"{value}"' if argument.type == "text" and not argument.references else value

    if spec.kind != "update" and not others and (mark := marks.mark_of(domain, table, spec.mine, item)):
        return (mark.added if spec.kind == "insert" else mark.removed).format(rows)
    new = [a for a in others if not a.references or (spec.kind == "update" and a.column)]
    fixed = [a for a in others if a not in new]
    owners = " and ".join(f"{{{take_name(a)}}}" for a in fixed)
    details = " and ".join("{} {}".format(*setting(argument)) for argument in new)
    place = f"{'my' if spec.mine and not owners else 'the'} {domain.plural(table)}" if table else ""
    evident = _is_place(domain, table, fixed, item)
    place = owners if evident else f"{place}{f' of {owners}' * bool(owners)}"
    owner = fixed[0].references if len(fixed) == 1 and table else None
    title = relations.title_in(domain, table, owner, item) if owner else None
    place = f"the {plural(title)} of {owners}" if title else place
    if evident and not new and relations.is_tag(domain, owner or "") and spec.kind in ("insert", "delete"):
        return (
            f"add {owners} to each of {rows}"
            if spec.kind == "insert"
            else f"remove {owners} from each of {rows}"
        )
    if cleared:
        what = setting(cleared)[0]
        return f"clear the {what} of each of {rows}{f' in {place}' * linked}"
    if spec.kind == "update" and [argument.type for argument in new] == ["boolean"]:
        what, position = setting(new[0])
        if not phrases.is_state(phrases.column_words(domain, table, new[0].column or "")):
            return f"turn {position} {what} for each of {rows}{f' in {place}' * linked}"
        if not linked and (verbs := marks.flag_of(domain, what.strip('"'))):
            return verbs[not flag].format(rows)
        return f"mark {rows} as {'not ' * (not flag)}{what.strip(chr(34))}{f' in {place}' * linked}"
    parent = new[0].references if spec.kind == "update" and not linked and len(new) == 1 else None
    moved = (
        parent
        and relations.holds_things(domain, parent)
        and relations.is_namesake(domain, table, new[0].column or "")
    )
    if parent and (moved or relations.is_only_tie(domain, table, new[0].column or "")):
        if domain.requests == "plain" and odds.is_progress(domain.noun(parent).split()[-1]):
            return f"change {rows} to {{{take_name(new[0])}}}"
        if relations.is_quality(domain, parent):
            return f"give {rows} {{{take_name(new[0])}}}"
        verb = "move" if relations.holds_things(domain, parent) else "assign"
        return f"{verb} {rows} to {{{take_name(new[0])}}}"
    if spec.kind == "update" and new:
        changes = " and ".join("{} to {}".format(*setting(argument)) for argument in new)
        return f"set the {changes} for each of {rows}{f' in {place}' * linked}"
    if spec.kind == "delete" and not linked:
        return f"delete {rows}"
    if spec.kind == "delete":
        return f"remove {rows} from {place}"
    if spec.kind == "insert":
        near = fixed[0].column if evident else None if owners else spec.mine
        paired = relations.partner(domain, table, near or "")
        if (
            paired
            or title
            or ((evident or (spec.mine and not owners)) and not domain.tables[table].surrogate)
        ):
            return f"add {rows} to {place}{f' with {details}' * bool(new)}"
    if table and any(a.column and relations.needs_role(domain, table, a.column) for a in fixed):
        owners = " and ".join(f"{{{take_name(a)}}} as {setting(a)[0]}" for a in fixed)
    extras = f"{f' under {owners}' * bool(owners)}{f' with {details}' * bool(new)}"
    if spec.kind == "insert":
        return f"add one {domain.noun(table)} for each of {rows}{extras}"
    verb, _, thing = words(tool.name).partition(" ")
    return (
        f"{verb} {rows}{extras}"
        if " " not in thing and plural(thing) in rows
        else f"{words(tool.name)} for each of {rows}{extras}"
    )


def _creation(tool: BoundTool) -> Part | None:
    """An insert that needs only a name, such as a new playlist."""
    domain, table = tool.domain, tool.spec.table or ""
    required = [argument for argument in tool.arguments if argument.required]
    if tool.spec.kind != "insert" or [a.column for a in required] != [domain.tables[table].label]:
        return None
    key = next((field.name for field in tool.fields if field.path == key_of(domain, table)), None)
    if key is None or not domain.tables[table].surrogate:
        return None
    return Part(
        kind="action",
        weight=0,
        states={"name": _NEW_NAMES},
        gives=variable(domain.noun(table)),
        of=table,
        code=f'return {tool.name}({required[0].name}=name)["{key}"]',
        phrase=(f'create a new {domain.noun(table)} called "{{name}}"',),
    )
