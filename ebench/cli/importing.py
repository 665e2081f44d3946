"""`ebench init FILE --from SOURCE`."""

import sqlite3
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ebench.checking import checked_domain
from ebench.domain import read_domain
from ebench.domain.names import printable
from ebench.errors import InputError
from ebench.importing.apis import read_api, with_enums, with_tools
from ebench.importing.drafting import draft_domain
from ebench.importing.drafting.links import with_named_links
from ebench.importing.sources import read_source, snapshot


def import_domain(
    file: Path,
    spec: str,
    actor: str | None,
    data: Path | None,
    dialect: str | None,
    tables: str | None,
    tools: Path | None,
) -> None:
    """Writes the domain, and its rows if they are kept, only once both have passed their checks."""
    only = [name.strip() for name in (tables or "").split(",") if name.strip()]
    if tables is not None and not only:
        raise InputError("--tables names no table.\nWrite it as --tables orders,customers.")
    api, bound = read_api(tools) if tools else None, None
    source = read_source(spec, dialect, only)
    if data and source.rows is None:
        raise InputError(
            f"{spec}: --keep-data needs rows, and a DDL file gives none.\nName the database itself."
        )
    drafted = partial(draft_domain, name=file.stem, actor=actor, data=data.name if data else None)
    text = drafted(source)
    faults = []
    try:
        # On the same disk, so that the files move at once, and in no folder that would have to be made.
        nearest = next(folder for folder in file.absolute().parents if folder.exists())
        with TemporaryDirectory(dir=nearest, prefix=".ebench-init") as scratch:
            draft = Path(scratch) / file.name
            draft.write_text(text, encoding="utf-8")
            try:
                if api:
                    draft.write_text(text := drafted(with_enums(source, read_domain(draft)[0], api)), "utf-8")
                    bound = with_tools(text, read_domain(draft)[0], api)
                    draft.write_text(bound.text, encoding="utf-8")
                if data:
                    faults = snapshot(
                        with_named_links(source), read_domain(draft)[0], draft.with_name(data.name)
                    )
                domain = checked_domain(draft)
            except InputError as error:
                cause = str(error).replace(str(draft), str(file))
                raise InputError(f"{cause}\nNothing was written.") from None
            file.parent.mkdir(parents=True, exist_ok=True)
            _place([(draft.with_name(path.name), path) for path in (data, file) if path])
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None
    except sqlite3.Error as error:
        raise InputError(f"{data} cannot be written: {error}.") from None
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
    print(f"Wrote {file}: {len(domain.tables)} tables, {len(domain.tools)} tools")
    if data:
        print(
            f"Wrote {data}: real rows{'' if faults else ', with no orphans'}. Keep it out of version control."
        )


def _place(moves: list[tuple[Path, Path]]) -> None:
    placed = []
    try:
        for written, target in moves:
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
