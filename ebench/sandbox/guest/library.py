"""The standard library and the time zones, kept in memory, since a running guest has no files."""

import importlib
import io
import sys
import zoneinfo
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec
from pathlib import Path
from types import ModuleType

from ebench.sandbox.guest.modules import COMMON, WITHHELD

# What the common modules import on first use. Any other module is compiled by each session that wants it.
_ALSO_LOADED = ("_strptime", "annotationlib", "base64", "contextlib", "locale", "numbers", "uuid", "warnings")


class _Sources:
    """Finds and loads the modules that were under a folder when the component was built."""

    def __init__(self, root: Path) -> None:
        self._files = {
            file.relative_to(root).as_posix(): file.read_bytes()
            for name in sorted(sys.stdlib_module_names - WITHHELD)
            for file in (root / f"{name}.py", *sorted((root / name).rglob("*.py")))
            if file.is_file()
        }

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in WITHHELD:
            return None
        if spec := BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name):
            return spec
        stem = name.replace(".", "/")
        for file, is_package in ((f"{stem}/__init__.py", True), (f"{stem}.py", False)):
            if file in self._files:
                return ModuleSpec(name, self, origin=file, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        file = module.__file__ = module.__spec__.origin
        exec(compile(self._files[file], file, "exec"), vars(module))


def load(zones: Path) -> None:
    """Runs while the component is built, which ends with a snapshot of the memory."""
    for name in (*COMMON, *_ALSO_LOADED):
        importlib.import_module(name)
    _load_zones(zones)
    sys.meta_path[:] = [_Sources(Path(zoneinfo.__file__).parents[1])]
    for name in [name for name in sys.modules if name.partition(".")[0] in WITHHELD]:
        del sys.modules[name]


def _load_zones(root: Path) -> None:
    names = (root / "zones").read_text(encoding="utf-8").split()
    zones = {name: (root / "zoneinfo" / name).read_bytes() for name in names}

    def opened(key: str) -> io.BytesIO:
        if key not in zones:
            raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}")
        return io.BytesIO(zones[key])

    zoneinfo.reset_tzpath([])
    vars(zoneinfo)["available_timezones"] = lambda: set(zones)
    vars(sys.modules["zoneinfo._common"])["load_tzdata"] = opened
