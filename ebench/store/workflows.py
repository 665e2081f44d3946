"""Each domain's file of workflows."""

from pathlib import Path

from ebench.errors import InputError
from ebench.store.files import digest, slug, write_atomically
from ebench.store.folder import Folder

MAX_BYTES = 1_000_000


def workflows_path(folder: Folder, domain: str) -> Path:
    return folder.root / "workflows" / f"{slug(domain)}.py"


def read_workflows(folder: Folder, domain: str) -> str:
    """With plain line ends, so that saving it in another editor changes no agent."""
    if not (path := workflows_path(folder, domain)).is_file():
        raise InputError(
            f"{domain} has no workflows: there is no {path}.\n"
            f"Run it in another mode, and then `ebench workflows --domain {domain}`."
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES:,} bytes.\nRemove some workflows.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.\nSave it in that encoding.") from None


def write_workflows(folder: Folder, domain: str, source: str) -> Path | None:
    """A file with other content may have been edited, so it is kept. Returns where."""
    path, earlier = workflows_path(folder, domain), None
    if path.is_file() and (content := path.read_bytes()) != source.encode():
        write_atomically(
            earlier := path.parent / "earlier" / f"{path.stem}-{digest(content.hex())[:8]}.py", content
        )
    write_atomically(path, source.encode())
    return earlier
