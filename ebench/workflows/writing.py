"""Patterns as Python that people can read."""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import count

from ebench.domain.names import MAX_NAME
from ebench.environment import Environment
from ebench.environment.arguments import Argument
from ebench.workflows.library import TYPES
from ebench.workflows.patterns import Link, Pattern, list_name

_WIDTH = 110
_PYTHON_TYPES = {column: name for name, column in TYPES.items()}
_OPENING = '''\
"""Workflows, mined by `ebench workflows`. You may edit them, and add your own.

Each function whose name starts with no underscore is offered as a tool, with its docstring and typed parameters.
It runs in the sandbox, where each of the domain's tools is a function that raises ValueError if it is refused.
"""


def _all_pages(tool, /, **arguments):
    items, page = [], 1
    while True:
        result = tool(**arguments, page=page)
        items += result["items"]
        if not result["has_more"]:
            return items
        page += 1


def _for_each(values, call):
    """As among the calls of one turn, a refusal does not stop the rest."""
    results = {}
    for value in dict.fromkeys(values):
        try:
            results[value] = call(value)
        except ValueError as refusal:
            results[value] = {"error": str(refusal)}
    return results


def _values(results, field):
    """The field of every row in them, without nulls."""
    if isinstance(results, dict) and field in results:
        return [] if results[field] is None else [results[field]]
    inner = results.values() if isinstance(results, dict) else results if isinstance(results, list) else []
    return [value for each in inner for value in _values(each, field)]


def _given(**arguments):
    """A null would clear these."""
    return {name: value for name, value in arguments.items() if value is not None}
'''
_PAGES = "reading every page"
_BY_VALUE = "Gives each value's result or error; an error does not stop the rest."
_BY_TOOL = "Gives the results by tool and value; an error does not stop the rest."
OWN_WORDS = " ".join([_OPENING, _PAGES, _BY_VALUE, _BY_TOOL, "Calls for each of, then with found"])
"""All that a mined file says beside the names of tools, arguments and fields."""


def source_of(environment: Environment, names: dict[Pattern, str]) -> str:
    functions = (_function(environment, pattern, name) for pattern, name in sorted(names.items()))
    return "\n\n".join([_OPENING, *functions])


def is_writable(environment: Environment, pattern: Pattern) -> bool:
    """Not if one name would stand for two things."""
    parameters = [name for link in pattern for name in _parameters(environment, link)]
    names = [*parameters, *(link.tool for link in pattern), "results"]
    return len(set(names)) == len(names) and all(len(name) <= MAX_NAME for name in parameters)


def named(environment: Environment, patterns: Iterable[Pattern]) -> dict[Pattern, str]:
    names: dict[Pattern, str] = {}
    for pattern in sorted(patterns):
        parts = [_link_name(environment, link) for link in pattern]
        name = "_then_".join(parts) + "_all_pages" * (pattern == (Link(pattern[0].tool),))
        if len(name) > MAX_NAME:
            name = f"{parts[0]}_through_{parts[-1]}" if len(parts) > 2 else name
        choices = (name[:MAX_NAME] if n == 1 else f"{name[: MAX_NAME - 4]}_{n}" for n in count(1))
        names[pattern] = next(each for each in choices if each not in (*names.values(), *environment.tools))
    return names


def _link_name(environment: Environment, link: Link) -> str:
    if not link.each:
        return link.tool
    others = [each for each in _arguments(environment, link) if each.required and each.name != link.each]
    return f"{link.tool}_for_each" + f"_{link.each.removesuffix('_id')}" * bool(others)


def _arguments(environment: Environment, link: Link) -> Iterator[Argument]:
    """Those that come from the caller."""
    return (each for each in environment.tools[link.tool].arguments if each.name not in ("page", link.fed))


def _parameters(environment: Environment, link: Link) -> dict[str, str]:
    """By name, what follows the name in a signature."""
    parameters = {}
    for argument in _arguments(environment, link):
        kind = _PYTHON_TYPES.get(argument.type, "str")
        if argument.name == link.each:
            parameters[list_name(argument.name)] = f"list[{kind}]"
        elif argument.required:
            parameters[argument.name] = f"{kind} | None" if argument.clearable else kind
        else:
            parameters[argument.name] = f"{kind} | None = None"
    return parameters


def _function(environment: Environment, pattern: Pattern, name: str) -> str:
    parameters = [f"{n}: {kind}" for link in pattern for n, kind in _parameters(environment, link).items()]
    parameters.sort(key=lambda parameter: "=" in parameter)
    loops = any(link.each or link.fed for link in pattern)
    head = _wrapped(f"def {name}(", parameters, f") -> {'dict' if loops else 'list'}:", "")
    description = textwrap.fill(f'"""{_description(environment, pattern)}"""', _WIDTH - 4)
    if len(pattern) == 1:
        body = [_statement(environment, "return ", pattern[0], "")]
    else:
        places = [f'results["{link.tool}"]' for link in pattern]
        steps = zip(places, pattern, ["", *places], strict=False)
        body = [_statement(environment, f"{place} = ", link, before) for place, link, before in steps]
        body = ["    results = {}", *body, "    return results"]
    return "\n".join([head, textwrap.indent(description, "    "), *body, ""])


def _statement(environment: Environment, start: str, link: Link, before: str) -> str:
    tool = environment.tools[link.tool]
    takes = [each for each in tool.arguments if each.name != "page"]
    nullable = [
        e.name for e in takes if e.clearable and not e.required and e.name not in (link.each, link.fed)
    ]
    passed = [f"{each.name}={each.name}" for each in takes if each.name not in nullable]
    passed += [f"**_given({', '.join(f'{name}={name}' for name in nullable)})"] * bool(nullable)
    function, parts = ("_all_pages", [link.tool, *passed]) if tool.spec.paged else (link.tool, passed)
    for name, values in ((link.each, list_name(link.each)), (link.fed, f'_values({before}, "{link.field}")')):
        if name:
            function, parts = "_for_each", [values, f"lambda {name}: {function}({', '.join(parts)})"]
    return _wrapped(f"{start}{function}(", parts, ")", "    ")


def _wrapped(start: str, parts: list[str], end: str, indent: str) -> str:
    if len(line := f"{indent}{start}{', '.join(parts)}{end}") <= _WIDTH:
        return line
    return textwrap.indent("\n".join([start, *(f"    {part}," for part in parts), end]), indent)


def _description(environment: Environment, pattern: Pattern) -> str:
    def told(link: Link) -> str:
        fed = f" {'with' if link.each else 'for'} each {link.field} found" * bool(link.fed)
        each = f" for each of {list_name(link.each)}" * bool(link.each)
        return f"{link.tool}{fed}{each}{f', {_PAGES}' * environment.tools[link.tool].spec.paged}"

    gives = _BY_TOOL if len(pattern) > 1 else _BY_VALUE if pattern[0].each else ""
    return f"Calls {'; then '.join(map(told, pattern))}. {gives}".strip()
