"""The roles' prompts: bundled files, which a user's own replace."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template

from ebench.domain import Domain, read_text
from ebench.errors import InputError, suggest

PROMPTS = ("author", "drafter", "filler", "rewriter", "teacher", "validator")


def bundled_prompt(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.md").read_text(encoding="utf-8")


def prompt(name: str, overrides: Mapping[str, str], /, **values: object) -> str:
    """What goes into a $placeholder is never read as a template."""
    return Template(overrides.get(name) or bundled_prompt(name)).safe_substitute(values).strip()


def read_overrides(folder: str | None) -> dict[str, str]:
    """The texts in a user's folder that differ from the bundled ones."""
    if folder is None:
        return {}
    if not Path(folder).is_dir():
        raise InputError(f"roles.prompts: {folder} is not a folder.\n`ebench init --prompts` writes one.")
    found = {}
    for file in sorted(Path(folder).glob("[!.]*.md")):
        if file.stem not in PROMPTS:
            raise InputError(f"{file} is not named after a prompt. {suggest(file.stem, PROMPTS)}")
        if not (text := read_text(file)).strip():
            raise InputError(f"{file} is empty.\nRemove it to use the bundled prompt.")
        known = Template(bundled_prompt(file.stem)).get_identifiers()
        for name in Template(text).get_identifiers():
            if name not in known:
                raise InputError(f"{file} uses ${name}, which has no value.\n{suggest(name, known)}")
        if text != bundled_prompt(file.stem):
            found[file.stem] = text
    return found


def schema_text(domain: Domain, tables: list[str] | None = None) -> str:
    """The tables as DDL, under their descriptions."""
    from ebench.domain.schema import statements

    created = [text for text in statements(domain) if text.startswith("CREATE TABLE")]
    blocks = []
    for (name, table), text in zip(domain.tables.items(), created, strict=True):
        notes = [
            table.description,
            *(f"{c}: {spec.description}" for c, spec in table.columns.items() if spec.description),
        ]
        typed = [
            f"{column} is {kind}"
            for column in table.columns
            if (kind := domain.type_of(name, column)) not in ("text", "integer", "decimal")
        ]
        if tables is None or name in tables:
            comments = [f"-- {' '.join(note.split())}" for note in (*notes, ", ".join(typed)) if note]
            blocks.append("\n".join([*comments, " ".join(text.split()) + ";"]))
    return "\n\n".join(blocks)
