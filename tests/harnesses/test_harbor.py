"""No container runs here, so the sidecar, the solution and the verifier run as processes on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import tomllib
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
import uvicorn
import yaml

from ebench.harnesses.harbor import client, sidecar, verifier
from ebench.harnesses.harbor.wheel import LEFT_OUT
from ebench.store import Build, save
from ebench.store.builds import MANIFEST
from ebench.store.retired import retire
from ebench.tasks.task import Call
from tests.agents.builds import build, folder, publish_tasks, shelf_task
from tests.cli.test_commands import command
from tests.harnesses.calls_only import turns

__all__ = ["build", "folder"]


def export(out, to, *flags):
    return command("export", "harbor", "--out", str(out), "--to", str(to), *flags)


@pytest.fixture(scope="module")
def exported(run_in, tmp_path_factory):
    """Each task of the shared run, with its folder."""
    run, to = run_in("tools"), tmp_path_factory.mktemp("harbor")
    code, printed = export(run.out, to)
    assert code == 0, printed
    assert len(list(to.iterdir())) == len(run.build.tasks)
    return [(task, to / f"starter-{task.id}") for task in run.build.tasks]


@contextmanager
def served(task_folder, task_id, calls):
    """The sidecar's application on a thread, with the client aimed at it."""
    episode = Build(task_folder / "environment/tools/build").episode(task_id)
    server = uvicorn.Server(uvicorn.Config(sidecar.application(episode, calls), log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.MonkeyPatch.context() as patch:
        patch.setenv("EBENCH_TOOLS", f"http://127.0.0.1:{listener.getsockname()[1]}/mcp")
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join()


def script(task_folder, *words, **variables):
    """Runs a script, with the folder's client and this Python on the path."""
    path = os.pathsep.join([str(task_folder / "environment"), str(Path(sys.executable).parent), os.defpath])
    return subprocess.run(
        [task_folder / words[0], *words[1:]],
        env=os.environ | {"PATH": path, **variables},
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_the_policy_is_told_and_earns_what_it_does_in_a_run(run_in, exported, tmp_path, capsys):
    run = run_in("tools")
    for task, task_folder in exported:
        calls = tmp_path / f"{task.id}.jsonl"
        with served(task_folder, task.id, calls), task.open() as episode:
            instruction = (task_folder / "instruction.md").read_text(encoding="utf-8")
            assert all(message["content"] in instruction for message in episode.messages)
            client.main([])
            *listed, _reply = map(json.loads, capsys.readouterr().out.splitlines())
            assert [(each["name"], each["description"], each["inputSchema"]) for each in listed] == [
                tuple(tool["function"].values()) for tool in episode.tools
            ]
            for (name, arguments), answer in (call for turn in turns(run, task) for call in turn):
                client.main([name, json.dumps(arguments)])
                assert capsys.readouterr().out == f"{answer}\n"
        for reward, expected in [("passed", run.passed), ("progress", run.progress)]:
            verifier.main(task_folder / "tests/build", task.id, reward, calls, tmp_path)
            assert float((tmp_path / "reward.txt").read_text()) == pytest.approx(float(expected[task.id]))


@pytest.mark.slow
def test_the_scripts_pass_the_solution_and_fail_idling(exported, tmp_path):
    task, task_folder = next(each for each in exported if each[0].kind == "cases")
    calls, reward = tmp_path / "calls.jsonl", tmp_path / "reward.txt"
    lost = script(task_folder, "tests/test.sh", calls, tmp_path)
    assert lost.returncode and "was not collected" in lost.stderr and not reward.exists()

    dockerfile = (task_folder / "environment/tools/Dockerfile").read_text()
    _python, *words = json.loads(dockerfile.rpartition("CMD ")[2])
    here = {"/build": task_folder / "environment/tools/build", "0.0.0.0": "127.0.0.1", "8000": "0"}
    [artifact] = tomllib.loads((task_folder / "task.toml").read_text())["artifacts"]
    words = [(here | {artifact["source"]: calls}).get(word, word) for word in words]
    with subprocess.Popen(
        [sys.executable, "-X", "importtime", *words], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            log = ""
            for line in server.stderr:
                log += line
                if address := re.search(r"http://127\.0\.0\.1:\d+", line):
                    break
            assert address, log
            assert script(task_folder, "tests/test.sh", calls, tmp_path).returncode == 0
            assert reward.read_text() == "0.0\n"
            solved = script(task_folder, "solution/solve.sh", EBENCH_TOOLS=f"{address[0]}/mcp")
            assert solved.returncode == 0, solved.stderr
        finally:
            server.kill()
        log += server.stderr.read()
    log += script(task_folder, "tests/test.sh", calls, tmp_path, PYTHONPROFILEIMPORTTIME="1").stderr
    assert reward.read_text() == "1.0\n"
    assert len(calls.read_text().splitlines()) == len(task.reference)
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "pyarrow" in imported
    assert not imported & {name.removesuffix("-python").replace("-", "_") for name in LEFT_OUT}


@pytest.mark.slow
def test_the_agent_gets_only_the_client(exported):
    for _, task_folder in exported:
        environment = task_folder / "environment"
        assert re.findall(r"^(?:COPY|ADD) (.*) \S+$", (environment / "Dockerfile").read_text(), re.M) == [
            "tool"
        ]
        assert (environment / "tool").read_text() == Path(client.__file__).read_text()
        services = yaml.safe_load((environment / "docker-compose.yaml").read_text())["services"]
        assert set(services["main"]) == {"depends_on"} and set(services["tools"]) == {"build", "healthcheck"}


@pytest.mark.slow
def test_the_images_install_this_copy_of_ebench(exported):
    [wheel] = (exported[0][1] / "tests").glob("*.whl")
    with zipfile.ZipFile(wheel) as files:
        assert files.read("ebench/harnesses/harbor/verifier.py") == Path(verifier.__file__).read_bytes()
        [about] = (files.read(name).decode() for name in files.namelist() if name.endswith("/METADATA"))
    assert "Requires-Dist: pydantic==" in about and "dagster" not in about


@pytest.mark.apart
@pytest.mark.skipif("HARBOR_PYTHON" not in os.environ, reason="needs a Python that has Harbor")
def test_harbor_loads_every_folder(exported):
    loading = """
import sys
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition as verifier_of

for path in sys.argv[1:]:
    assert Task.is_valid_dir(path)
    task = Task(path)
    [artifact], [server] = task.config.artifacts, task.config.environment.mcp_servers
    verifier = verifier_of(task.config, task.paths)
    print(task.name, artifact.service, server.url, verifier.directory.name, verifier.bundled_tests)
"""
    folders = [task_folder for _, task_folder in exported]
    done = subprocess.run(
        [os.environ["HARBOR_PYTHON"], "-c", loading, *folders], capture_output=True, text=True
    )
    expected = [f"ebench/{each.name} tools http://tools:8000/mcp tests True" for each in folders]
    assert done.stdout.splitlines() == expected, done.stderr


def test_text_stays_text(folder, starter, tmp_path):
    text = "é '\"$(echo no) `echo no` ${HOME} \\ ''' \"\"\" [x]\x7f"
    task = shelf_task(starter, 0)
    task = replace(task, shape=f"{text}\n", reference=(Call("create_shelf", {"name": text}, True),))
    publish_tasks(folder, starter, [task])
    assert export(folder.root, tmp_path / "to")[0] == 0
    [task_folder], calls = (tmp_path / "to").iterdir(), tmp_path / "calls.jsonl"
    assert tomllib.loads((task_folder / "task.toml").read_text())["metadata"]["shape"] == task.shape
    with served(task_folder, task.id, calls):
        assert script(task_folder, "solution/solve.sh").returncode == 0
        for arguments in (["{"], ["[]"], ["{}", "{}"]):
            with pytest.raises(SystemExit, match="one JSON object"):
                client.main(["create_shelf", *arguments])
    assert json.loads(calls.read_text()) == ["create_shelf", {"name": text}]


def test_real_rows_need_leave_and_stay_marked(folder, build, tmp_path):
    save(build.path / MANIFEST, build.manifest.model_copy(update={"real_data": True}))
    code, printed = export(folder.root, to := tmp_path / "to")
    assert code == 2 and "--allow-real-data" in printed and not to.exists()
    assert "real data" in export(folder.root, to, "--allow-real-data")[1]
    marks = [tomllib.loads(file.read_text())["metadata"]["real_data"] for file in to.glob("*/task.toml")]
    assert marks == [True] * len(build.tasks)


def test_retired_tasks_are_left_out_and_nothing_is_written_over(folder, build, tmp_path):
    retire(folder, "starter", build.tasks[0].id, "unclear")
    to = tmp_path / "to"
    assert export(folder.root, to, "--reward", "progress")[0] == 0
    assert {each.name for each in to.iterdir()} == {f"starter-{task.id}" for task in build.tasks[1:]}
    assert all(" progress " in file.read_text() for file in to.glob("*/tests/test.sh"))
    code, printed = export(folder.root, to)
    assert code == 2 and "is not empty" in printed
