import asyncio
import hashlib
import json
import shutil
import zipfile
from datetime import date
from itertools import permutations
from operator import itemgetter
from pathlib import Path

import numpy as np
import pytest
from junitparser import JUnitXml

from ebench.agents import Agent
from ebench.agents.loop import play
from ebench.agents.outside import Attempt, finished, stopped
from ebench.agents.replaying import replay
from ebench.models.protocol import Reply
from ebench.running.outside import outside_series, submit
from ebench.store import Folder, save
from ebench.store.builds import MANIFEST, TASKS
from ebench.store.files import FORMAT, checksum
from ebench.store.records import write_records
from ebench.store.retired import retire
from ebench.tasks import Task
from tests.agents.builds import publish, publish_tasks
from tests.agents.servers import call, fails, says
from tests.ci.played import played
from tests.cli.test_commands import command
from tests.releases.make import HERE
from tests.scenarios.plays import plays
from tests.store.outcomes import store

FAMILIES = ("interface", "intent", "output", "runtime")


def exported(folder, *flags):
    file = folder.root.with_name("results.zip")
    code, printed = command("export", "results", "--out", str(folder.root), "--to", str(file), *flags)
    assert code == 0, printed
    shutil.rmtree(folder.root)
    return file


def verified(file, expect=0):
    code, printed = command("verify", str(file))
    assert code == expect, printed
    return printed


class Opened:
    """An archive of one score, to edit."""

    def __init__(self, file):
        with zipfile.ZipFile(file) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.index = json.loads(self.files["results.json"])
        self.result = self.index["results"][0]
        lines = self.files[self.result["file"]].splitlines()
        self.trials = sorted(map(json.loads, lines), key=itemgetter("task_id", "trial"))

    def first(self, outcome):
        return next(trial for trial in self.trials if trial["outcome"] == outcome)

    def save(self, file, *, resealed):
        """Anyone can write checksums anew."""
        if resealed:
            self.result["attempts"] = {
                each["attempt"]: each | {"sha256": hashlib.sha256(json.dumps(each).encode()).hexdigest()}
                for each in self.trials
            }
        self.files[self.result["file"]] = "".join(f"{json.dumps(each)}\n" for each in self.trials).encode()
        self.files["results.json"] = json.dumps(self.index).encode()
        if resealed:
            del self.files["checksums.json"]
            sums = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
            self.files["checksums.json"] = json.dumps(sums)
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in self.files.items():
                archive.writestr(name, content)
        return file


@pytest.fixture(scope="module")
def careless(starter, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("careless") / "out")
    played(folder, publish(folder, starter, 3), Agent(model="baseline/careless"), trials=3)
    return exported(folder)


def test_an_archive_is_confirmed_with_no_other_folder(careless, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = verified(careless)
    assert f"by replaying 9 trials. SHA-256: {checksum(careless)}" in printed
    assert f"{Opened(careless).result['figures']['avg']:.1%}" in printed
    assert ("(a scripted baseline)" in printed, list(tmp_path.iterdir())) == (True, [])
    verified(Opened(careless).save(tmp_path / "same.zip", resealed=True))


def flipped_verdict(opened):
    (trial := opened.first("failed"))["outcome"] = "passed"
    return trial, "is stated as passed, but replays as failed"


def borrowed_diff(opened):
    trial, good = next(
        (one, other)
        for one, other in permutations(opened.trials, 2)
        if (one["task_id"], one["outcome"], other["outcome"]) == (other["task_id"], "failed", "passed")
    )
    trial |= {name: good[name] for name in ("changes", "log", "outcome")}
    return trial, "differs from its replay in changes, log"


def changed_call(opened):
    trial = opened.first("passed")
    trial["messages"][4]["tool_calls"][0]["function"]["arguments"] = '{"name": "Other"}'
    return trial, "is stated as passed, but replays as failed"


def changed_log(opened):
    (trial := opened.first("passed"))["log"][0]["tool"] = "list_books"
    return trial, "differs from its replay in log"


def hidden_failure(opened):
    (trial := opened.first("failed")).update(evaluated=False, outcome="not_evaluated")
    return trial, "cannot have ended as finished"


def broken_transcript(opened):
    (trial := opened.first("passed"))["messages"] = [7]
    return trial, "cannot be replayed"


@pytest.mark.parametrize("resealed", [False, True])
@pytest.mark.parametrize(
    "alter", [flipped_verdict, borrowed_diff, changed_call, changed_log, hidden_failure, broken_transcript]
)
def test_an_altered_trial_is_refused_and_named(careless, tmp_path, alter, resealed):
    trial, said = alter(opened := Opened(careless))
    printed = verified(opened.save(tmp_path / "altered.zip", resealed=resealed), expect=1)
    [line] = (line for line in printed.splitlines() if line.startswith("Trial "))
    assert f"number {trial['trial']} of task {trial['task_id']}" in line and said in line, printed


@pytest.mark.parametrize(
    ("alter", "resealed", "said"),
    [
        (lambda it: it.result["figures"].update(avg=1), True, "states avg = 1.0, but its trials give 0."),
        (lambda it: it.trials.remove(it.first("failed")), False, ") is missing."),
        (lambda it: it.trials.remove(it.first("failed")), True, "1 not_evaluated"),
        (lambda it: it.trials.append(it.first("passed")), True, "is there twice"),
        (lambda it: it.trials.append(it.first("passed") | {"attempt": "a"}), False, "was added"),
        (lambda it: it.first("passed").update(cost=0.5), False, ") does not match its checksum"),
        (lambda it: it.result["subject"].update(model="acme/big"), False, "results.json does not match"),
        (lambda it: it.result["subject"].update(mode="other"), True, "cannot be read to its end"),
        (lambda it: it.index.update(results=[]), True, "It holds no score"),
        (lambda it: it.files.update({f"rows-1-3/{TASKS}": b""}), True, "A build is not as it was exported"),
    ],
)
def test_an_altered_archive_is_refused(careless, tmp_path, alter, resealed, said):
    alter(opened := Opened(careless))
    printed = verified(opened.save(tmp_path / "altered.zip", resealed=resealed), expect=1)
    assert said in printed and "Confirmed" not in printed, printed


def test_a_file_that_holds_no_results_is_bad_input(folder, build, careless, tmp_path):
    place = ("--out", str(folder.root), "--to", str(file := tmp_path / "file.zip"))
    code, printed = command("export", "results", *place)
    assert (code, "holds no scores" in printed) == (2, True)
    command("export", "build", *place)
    assert "it holds no results.json" in verified(file, expect=2)
    file.write_bytes(careless.read_bytes()[:-200])
    assert "cannot be read as results" in verified(file, expect=2)


def test_code_and_perturbed_trials_replay(folder, build):
    for mode in ("tools", "code"):
        for perturb in ((), FAMILIES):
            agent = Agent(model="baseline/careless", mode=mode, perturb=perturb, perturb_seed=5)
            played(folder, build, agent, limit=4)
    retire(folder, build.name, build.task_ids[0], "Unfair")
    printed = verified(exported(folder))
    assert "4 scores, by replaying 16 trials" in printed and "reads differently" not in printed
    assert f"The task {build.task_ids[0]} of starter is retired, and in no score: Unfair" in printed


def test_an_outside_agents_trials_replay_in_every_scenario(folder, world, tasks):
    build = publish_tasks(folder, world, list(tasks.values()))
    odd = [
        ("create_shelf", {"name": date(2025, 1, 1), "is_public": np.True_}),
        ("submit_answer", {"answer": {"b"}}),
    ]
    ways = [*plays(world, tasks), (tasks["tools"], odd, None)]
    for task, moves, _ in ways:
        attempt = Attempt(build.episode(task.id))
        for move in moves:
            stopped(attempt, move) if isinstance(move, str) else attempt.call(*move)
        submit(outside_series(folder, build, "mine", "tools"), build, finished(attempt, task.id))
    printed = verified(exported(folder))
    assert f"by replaying {len(ways)} trials" in printed and "reads differently" not in printed


@pytest.mark.parametrize("last", ["finished", "output_limit", "refused"])
def test_what_the_loop_did_not_run_is_not_replayed(world, tasks, last):
    def calling(name, **ending):
        return Reply({"role": "assistant", "tool_calls": [call("create_shelf", {"name": name})]}, **ending)

    replies = [
        calling("Cut off", stop="output_limit"),
        Reply({"role": "assistant", "content": "<tool"}, garbled=True),
        Reply({"role": "assistant", "content": None}),
        calling("Porch"),
        Reply({"role": "assistant", "content": "Made."}, stop=last),
    ]

    class Speaker:
        async def reply(self, *_):
            return replies.pop(0)

    task = tasks["replies"]
    trial = asyncio.run(play(Agent(model="acme/big"), Speaker(), task.episode(world), task.id, 1))
    assert replay(again := task.episode(world), trial.messages, trial.stop_reason)
    assert (again.activity(), again.grade().passed) == (trial.activity, True)


def test_a_right_diff_without_its_calls_is_not_confirmed(folder, build):
    store(folder, build, ["P"])
    assert "is stated as passed, but replays as failed" in verified(exported(folder), expect=1)


def test_real_rows_are_exported_only_when_allowed(folder, build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(build.path / MANIFEST, build.manifest.model_copy(update={"real_data": True}))
    played(folder, build, Agent(model="baseline/idle"), limit=1)
    code, printed = command("export", "results", "--out", str(folder.root), "--to", "results.zip")
    assert (code, "--allow-real-data" in printed, Path("results.zip").exists()) == (2, True, False)
    assert "(real data)" in verified(exported(folder, "--allow-real-data"))


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_what_a_release_stored_is_confirmed(tmp_path, version):
    verified(exported(Folder(shutil.copytree(HERE / f"format-{version}", tmp_path / "out"))))


def test_a_build_without_one_of_its_tasks_cannot_keep_its_id(tmp_path):
    folder = Folder(shutil.copytree(HERE / f"format-{FORMAT}", tmp_path / "out"))
    for build in folder.builds():
        write_records(build.path / TASKS, Task, build.tasks[:-1])
        sums = build.manifest.checksums | {TASKS: checksum(build.path / TASKS)}
        save(build.path / MANIFEST, build.manifest.model_copy(update={"checksums": sums}))
    assert "tasks that its id stands for" in verified(exported(folder), expect=1)


@pytest.mark.slow
def test_a_served_models_incomplete_run_fails_the_gate_and_is_confirmed_as_a_range(
    folder, build, server, tmp_path, monkeypatch
):
    def respond(request):
        [task] = (task for task in build.tasks if task.instruction == request["messages"][1]["content"])
        if task == build.tasks[1]:
            return fails(500)
        if len(request["messages"]) > 2:
            return says(" Done.\n")
        return says(
            calls=[call("exec_code", {"code": task.solution}, id=None), call("nothing", "{", id=None)]
        )

    monkeypatch.chdir(tmp_path)
    server.respond = respond
    model = {"model": "openai/test", "api_base": server.url, "retries": 0}
    Path("benchmark.yaml").write_text(
        json.dumps({"models": [model], "modes": "code", "trials": 1, "limit": 3})
    )
    code, printed = command(
        "run", "--out", "out", "--build", build.id, "--fail-under", "0", "--junit", "j.xml"
    )
    assert (code, "Gate failed" in printed, "Gate passed" in printed) == (1, True, False), printed
    assert [len(case.result) for suite in JUnitXml.fromfile("j.xml") for case in suite] == [0, 1, 0]
    printed = verified(exported(folder))
    assert "66.7% to 100.0% (incomplete)" in printed and "reads differently" not in printed
