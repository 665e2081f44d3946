"""The version of a piece of ebench's code, read from its source so that nobody has to raise it."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ebench.sandbox.parsing import parse
from ebench.store.files import digest


@cache
def code_version(module: str) -> str:
    """A hash of a module, of all of ebench that it imports at any depth, and of the files that those ship.

    The module is read, not imported. An asset passes its `__name__`.
    """
    return digest([_content(file) for file in code_files(module)])


def code_files(module: str) -> list[Path]:
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += _imports(name)
    sources = [source for name in sorted(reached) if (source := _source(name))]
    folders = dict.fromkeys(source.parent for source in sources)
    return [*sources, *(file for folder in folders for file in _shipped(folder))]


@cache
def _source(module: str) -> Path | None:
    """None for a name that is no module of ebench."""
    root, *names = module.split(".")
    # Asked for a deeper name, `find_spec` would import the packages above it.
    spec = find_spec(".".join([root, *names[:1]])) if root == "ebench" else None
    if not spec or not spec.origin:
        return None
    if not names[1:]:
        return Path(spec.origin)
    path = Path(spec.origin).parent.joinpath(*names[1:])
    files = (path / "__init__.py", path.with_suffix(".py")) if spec.submodule_search_locations else ()
    return next(filter(Path.is_file, files), None)


@cache
def _imports(module: str) -> tuple[str, ...]:
    source = _source(module)
    return tuple(_imported(parse(source.read_text(encoding="utf-8")))) if source else ()


def _imported(node: ast.AST) -> Iterator[str]:
    """Imports inside functions count too. In `from a import b`, b may be a module."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imported(child)


@cache
def _shipped(package: Path) -> list[Path]:
    """The sandbox's guest, prompts and pages. The bundled YAML is not code: it is input, like a user's own."""
    return [
        file
        for file in sorted(package.glob("[!.]*/[!.]*"))
        if file.is_file()
        and file.suffix not in (".py", ".pyc", ".yaml")
        and file.parent.name != "__pycache__"
    ]


@cache
def _content(file: Path) -> str:
    return digest(file.name, file.read_text(encoding="utf-8"))
