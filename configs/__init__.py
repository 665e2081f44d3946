"""The bundled benchmark config and domains."""

from pathlib import Path

from ebench.errors import InputError, suggest

_HERE = Path(__file__).resolve().parent
BENCHMARK = _HERE / "benchmark.yaml"


def bundled_domains() -> dict[str, Path]:
    """Each bundled domain's file or folder, by name."""
    found = sorted((_HERE / "domains").glob("[!._]*"))
    return {path.stem: path for path in found if path.is_dir() or path.suffix == ".yaml"}


def domain_source(name: str, folder: Path = Path()) -> Path:
    """The file or folder for a bundled name, or a path from `folder`. `./music` is always a path."""
    bundled = bundled_domains()
    if name in bundled:
        return bundled[name]
    path = folder / Path(name).expanduser()
    if not name or not path.exists():
        raise InputError(
            f'"{name}" is neither a bundled domain nor a file or folder.\n{suggest(name, bundled)}'
        )
    return path
