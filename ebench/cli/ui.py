"""`ebench ui`."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ebench.cli.init import WORKSPACE
from ebench.cli.options import DEFAULT_OUT, ConfigFile, Out
from ebench.errors import InputError

_HOST = "127.0.0.1"
_SECONDS_TO_STOP = 20


def ui(
    out: Out = DEFAULT_OUT,
    config: ConfigFile = None,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="On loopback.")] = 3000,
) -> None:
    """Start the Dagster UI and its daemon, with the runs of this output folder."""
    from ebench.config import load_config
    from ebench.pipelines.instance import opened_instance
    from ebench.store import Folder, write_atomically

    load_config(config)
    _require_free(port)
    folder = Folder(out)
    with opened_instance(folder) as (_, home):
        write_atomically(home / "workspace.yaml", WORKSPACE)
        _serve(home, folder.root, config, port)


def _serve(home: Path, out: Path, config: Path | None, port: int) -> None:
    environment = os.environ | {
        "DAGSTER_HOME": str(home),
        "EBENCH_OUT": str(out),
        "EBENCH_CONFIG": str(config.resolve()) if config else "",
    }
    command = [sys.executable, "-W", "ignore:Function `dev_command`", "-m", "dagster", "dev"]
    command += ["-w", str(home / "workspace.yaml"), "--log-level", "warning"]
    command += ["--host", _HOST, "--port", str(port)]
    print(f"Starting the Dagster UI at http://{_HOST}:{port}. Ctrl-C stops it.", flush=True)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    # Dagster starts several processes and may ignore SIGTERM, so they get a group that can be ended whole.
    server = subprocess.Popen(command, env=environment, start_new_session=True)
    try:
        raise typer.Exit(1 if server.wait() else 0)
    except KeyboardInterrupt:
        server.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            server.wait(_SECONDS_TO_STOP)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)


def _require_free(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError:
        raise InputError(f"Port {port} cannot be used.\nChoose another with --port.") from None
