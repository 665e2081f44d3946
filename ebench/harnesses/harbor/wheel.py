"""The running copy of ebench as a wheel, since no registry has it, and a verdict depends on the release."""

import re
import zipfile
from importlib.metadata import requires, version
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
LEFT_OUT = (
    "altair",
    "dagster",
    "dagster-webserver",
    "great-expectations",
    "litellm",
    "pandas",
    "scipy",
    "vl-convert-python",
)
"""The large libraries, none of which plays or grades an episode."""


def write_wheel(folder: Path) -> Path:
    """It requires the versions that are installed here."""
    release = version("open-ebench")
    names = (re.split(r"[^\w.-]", line)[0] for line in requires("open-ebench") or () if ";" not in line)
    pins = "".join(f"Requires-Dist: {name}=={version(name)}\n" for name in names if name not in LEFT_OUT)
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: open-ebench\nVersion: {release}\n{pins}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    files = {
        file.relative_to(_PACKAGE.parent).as_posix(): file.read_bytes()
        for file in sorted(_PACKAGE.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    } | {f"open_ebench-{release}.dist-info/{name}": text.encode() for name, text in about.items()}
    path = folder / f"open_ebench-{release}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            # With no dates, an export can be repeated, and Docker keeps its layers.
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path
