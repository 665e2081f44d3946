"""From a domain's file or folder to its spec."""

from pathlib import Path

from ebench.domain.consistency import size_problems, table_problems, tool_problems
from ebench.domain.document import Document, read_document
from ebench.domain.inbox import add_inbox
from ebench.domain.joining import join_included
from ebench.domain.spec import Domain
from ebench.errors import InputError


def domain_files(source: Path) -> list[Path]:
    """The YAML files that make up a domain."""
    if not source.is_dir():
        return [source]
    files = [
        file
        for file in sorted(source.glob("[!.]*"))
        if file.suffix.lower() in (".yaml", ".yml") and not file.is_dir()
    ]
    if not files:
        raise InputError(f"{source}: this folder holds no .yaml file.")
    if odd := [file for file in files if not file.is_file()]:
        raise InputError(f"{odd[0]}: this is not a regular file.\nMove it out of the folder.")
    return files


def read_domain(source: Path, within: tuple[Path, ...] = ()) -> tuple[Domain, Document]:
    """A domain whose names all resolve, and the document that locates any further problem in it.

    `within` are the domains that include it.
    """
    document = read_document(domain_files(source))
    if document.data.get("name") is None:
        document.data["name"] = source.resolve().name if source.is_dir() else source.stem
    join_included(document, read_domain, (*within, source.resolve()))
    add_inbox(document)
    domain = document.parse(Domain)
    document.refuse(size_problems(domain))
    document.refuse(table_problems(domain))
    document.refuse(tool_problems(domain))
    return domain, document
