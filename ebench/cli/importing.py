"""`ebench init FILE --from SOURCE`, or `--about TEXT`."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ebench.checking import checked_domain
from ebench.domain import Domain, read_domain
from ebench.domain.names import printable
from ebench.errors import InputError
from ebench.importing.apis import read_api, with_enums, with_tools
from ebench.importing.drafting import draft_domain
from ebench.importing.drafting.links import with_named_links
from ebench.importing.drafting.writing import flow
from ebench.importing.sources import read_source, snapshot

if TYPE_CHECKING:
    from ebench.authoring.drafter import Drafted
    from ebench.cli.drafting import Drafter


def import_domain(
    file: Path,
    spec: str,
    actor: str | None,
    data: Path | None,
    dialect: str | None,
    tables: str | None,
    tools: Path | None,
    drafter: Drafter | None = None,
) -> Drafted | None:
    """Writes the domain, and its rows if they are kept, only once both have passed their checks."""
    only = [name.strip() for name in (tables or "").split(",") if name.strip()]
    if tables is not None and not only:
        raise InputError("--tables names no table.\nWrite it as --tables orders,customers.")
    if drafter and data:
        drafter.require_rows(data.name)
    api, bound = read_api(tools) if tools else None, None
    source = read_source(spec, dialect, only)
    if data and source.rows is None:
        raise InputError(
            f"{spec}: --keep-data needs rows, and a DDL file gives none.\nName the database itself."
        )
    if drafter and source.sample and not drafter.may_see_rows:
        source = replace(source, sample=None, rows=None)
        print(
            "The drafter is remote, so no fill is inferred from the rows. --allow-real-data would allow that."
        )
    from_source = partial(draft_domain, name=file.stem, actor=actor, data=data.name if data else None)
    text = from_source(source)
    faults, drafted = [], None
    with _scratch(file) as draft:
        draft.write_text(text, encoding="utf-8")
        try:
            if api:
                draft.write_text(text := from_source(with_enums(source, read_domain(draft)[0], api)), "utf-8")
                bound = with_tools(text, read_domain(draft)[0], api)
                draft.write_text(bound.text, encoding="utf-8")
            if data:
                faults = snapshot(with_named_links(source), read_domain(draft)[0], draft.with_name(data.name))
            imported = checked_domain(draft)
            if drafter:
                drafted = drafter.draft(draft, imported, tools=bool(api), actor=actor is not None)
        except InputError as error:
            cause = str(error).replace(str(draft), str(file))
            raise InputError(f"{cause}\nNothing was written.") from None
        except sqlite3.Error as error:
            raise InputError(f"{data} cannot be written: {error}.") from None
        _place([(draft.with_name(path.name), path) for path in (data, file) if path])
    domain = read_domain(file)[0] if drafted else imported
    if source.read_as:
        print(
            f"{spec} holds bytes that are not Unicode text, and was read as {source.read_as}. "
            "If a name or a text looks wrong, save it as UTF-8."
        )
    _list("Skipped:", source.skipped)
    _list("Faults in the real rows:", faults)
    if api and bound:
        _list("In the tools:", api.notes)
        _list("Unbound, so every call is refused until you complete the stub:", bound.unbound)
        _list("Bound, but a call that uses one of these arguments is refused:", bound.partly)
        changed = [name for name, tool in imported.tools.items() if tool != domain.tools[name]]
        _list("The drafter has since bound or changed these, so compare them with your product:", changed)
    _tell_written(file, domain)
    if data:
        print(
            f"Wrote {data}: real rows{'' if faults else ', with no orphans'}. Keep it out of version control."
        )
    return drafted


def describe_domain(file: Path, drafter: Drafter) -> Drafted:
    """Writes the domain only if a version of the drafter's passed."""
    with _scratch(file) as draft:
        draft.write_text(f"name: {flow(file.stem)}\n", encoding="utf-8")
        drafted = drafter.draft(draft)
        if drafted.passed:
            _place([(draft, file)])
            _tell_written(file, read_domain(file)[0])
    return drafted


@contextmanager
def _scratch(file: Path) -> Iterator[Path]:
    """On the same disk, so that the files move at once, and in no folder that would have to be made."""
    try:
        nearest = next(folder for folder in file.absolute().parents if folder.exists())
        with TemporaryDirectory(dir=nearest, prefix=".ebench-init") as scratch:
            yield Path(scratch) / file.name
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None


def _tell_written(file: Path, domain: Domain) -> None:
    print(f"Wrote {file}: {len(domain.tables)} tables, {len(domain.tools)} tools")


def _place(moves: list[tuple[Path, Path]]) -> None:
    placed = []
    try:
        for written, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            # Reading a database takes time, so the name is claimed again here.
            target.touch(exist_ok=False)
            placed.append(target)
            written.replace(target)
    except BaseException:
        for target in placed:
            target.unlink()
        raise


def _list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        print(heading, *map(printable, lines), sep="\n  ")
