"""Writing a folder for each task."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent
from typing import Any

import tomlkit
import yaml

from ebench.errors import InputError
from ebench.harnesses.harbor import client
from ebench.harnesses.harbor.wheel import write_wheel
from ebench.harnesses.replying import Replying
from ebench.store.builds import MANIFEST, Build
from ebench.store.files import creating
from ebench.tasks import Task

_BASE = f"FROM python:{sys.version_info.major}.{sys.version_info.minor}-slim\n"
_CALLS = "/var/ebench/calls.jsonl"
_SIDECAR, _PORT = "tools", 8000  # as in the client's URL
_HOW = (
    "Work only through this task's tools. They are on the MCP server `ebench`, and in the shell: "
    "`tool` lists them, and `tool NAME 'JSON'` calls one."
)


def write_folders(tasks: Sequence[tuple[Build, Task]], to: Path, reward: str) -> None:
    """Writes all of them or none."""
    if not tasks:
        raise InputError("There is no task to export. Nothing was written.\n`ebench tasks` lists them.")
    if to.exists() and any(to.iterdir()):
        raise InputError(f"{to} is not empty, and Harbor would run all that is in it.\nName a new folder.")
    with creating(to.resolve()) as scratch, TemporaryDirectory(dir=scratch) as shared:
        engines = {build: _engine(build, Path(shared, build.id)) for build in dict(tasks)}
        for build, task in tasks:
            folder = scratch / _name(build, task)
            # Harbor wants each folder whole. Links spare the disk two copies of the rows for each task.
            for context in (f"environment/{_SIDECAR}", "tests"):
                shutil.copytree(engines[build], folder / context, copy_function=_link)
            for name, text in _files(build, task, reward).items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8", newline="\n")
                (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)


def _engine(build: Build, folder: Path) -> Path:
    """What the sidecar and the verifier are both made from."""
    if not build.intact:
        raise InputError(f"{build.path} no longer matches its checksums.\nBuild it again.")
    (folder / "build").mkdir(parents=True)
    for name in (MANIFEST, *build.manifest.checksums):
        shutil.copyfile(build.path / name, folder / "build" / name)
    write_wheel(folder)
    return folder


def _link(source: str, target: str) -> None:
    try:
        Path(target).hardlink_to(source)
    except OSError:  # some file systems have no links, and the others only so many for one file
        shutil.copyfile(source, target)


def _name(build: Build, task: Task) -> str:
    """Harbor takes ASCII names only."""
    return "-".join([*re.findall(r"[a-z0-9]+", build.name), task.id])


def _files(build: Build, task: Task, reward: str) -> dict[str, str]:
    with build.episode(task.id) as episode:
        system, request = (message["content"] for message in Replying(episode).messages)
    engine = f"{_BASE}COPY *.whl /wheel/\nRUN pip install --no-cache-dir /wheel/*.whl\n"
    serve = [
        "python",
        "-m",
        "ebench.harnesses.harbor.sidecar",
        "/build",
        task.id,
        _CALLS,
        "0.0.0.0",
        str(_PORT),
    ]
    calls = (["tool", call.tool, json.dumps(call.arguments)] for call in task.reference)
    return {
        "instruction.md": f"{_HOW}\n\n{system}\n\nThe user's request:\n\n{request}\n",
        "task.toml": tomlkit.dumps(_settings(build, task)),
        "environment/Dockerfile": f"{_BASE}COPY tool /usr/local/bin/\nRUN chmod 755 /usr/local/bin/tool\nWORKDIR /app\n",
        "environment/tool": Path(client.__file__).read_text(encoding="utf-8"),
        "environment/docker-compose.yaml": yaml.safe_dump(_compose()),
        f"environment/{_SIDECAR}/Dockerfile": f"{engine}COPY build /build\nCMD {json.dumps(serve)}\n",
        "solution/solve.sh": "\n".join(["#!/bin/sh", "set -e", *map(shlex.join, calls), ""]),
        "tests/Dockerfile": f"{engine}COPY build /tests/build\nCOPY test.sh /tests/\n",
        "tests/test.sh": dedent(
            f"""\
            #!/bin/sh
            exec python -m ebench.harnesses.harbor.verifier "$(dirname "$0")/build" {shlex.join([task.id, reward])} \\
                "${{1:-{_CALLS}}}" "${{2:-/logs/verifier}}"
            """
        ),
    }


def _settings(build: Build, task: Task) -> dict[str, Any]:
    about = {
        "domain": build.name,
        "build": build.id,
        "real_data": build.real_data,
        **{name: getattr(task, name) for name in ("id", "kind", "level", "pair", "shape", "split")},
    }
    return {
        "schema_version": "1.4",
        "artifacts": [{"source": _CALLS, "service": _SIDECAR}],
        "task": {"name": f"ebench/{_name(build, task)}"},
        "metadata": {name: value for name, value in about.items() if value is not None},
        "agent": {"timeout_sec": 1800.0},
        "verifier": {"environment_mode": "separate"},
        "environment": {
            "mcp_servers": [{"name": "ebench", "transport": "streamable-http", "url": client.URL}]
        },
    }


def _compose() -> dict[str, Any]:
    connects = f"import socket; socket.create_connection(('127.0.0.1', {_PORT}))"
    health = {"test": ["CMD", "python", "-c", connects], "interval": "1s", "retries": 120}
    return {
        "services": {
            "main": {"depends_on": {_SIDECAR: {"condition": "service_healthy"}}},
            _SIDECAR: {"build": {"context": f"./{_SIDECAR}"}, "healthcheck": health},
        }
    }
