"""`python -m tests.releases.make` writes the output folders that this format lacks. Never write one again."""

import hashlib
import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import ebench
from ebench.store import Folder
from ebench.store.files import FORMAT
from tests.agents.servers import Server
from tests.authoring.actors import Troupe
from tests.cli.test_commands import command

HERE = Path(__file__).parent
CACHES = ("dagster", "stages", "report*", "scores.*", "*.lock", ".*")
SCORE = ["domain", "model", "mode", "label", "perturb", "k", "tasks", "retired", "avg_low", "avg_high"]
TRIAL = ["id", "task_id", "trial", "outcome", "diagnosis", "calls", "cost"]
LEVEL = ["domain", "model", "mode", "kind", "level", "level_low", "level_high", "beyond", "trials"]


def contents(out):
    """What a user reads from a folder."""
    frames = {"scores": ebench.scores(out)[SCORE], "trials": ebench.trials(out)[TRIAL]}
    return {
        name: sorted(json.loads(frame.to_json(orient="values")), key=str) for name, frame in frames.items()
    }


def shown(out):
    """For each build, a hash of every prompt and tool that its tasks show."""
    found = {}
    for build in Folder(out).builds():
        episodes = [build.episode(task.id, mode) for task in build.tasks for mode in ("tools", "code")]
        text = json.dumps([(episode.messages, episode.tools) for episode in episodes])
        found[build.id] = hashlib.sha256(text.encode()).hexdigest()[:16]
    return found


def run(*arguments):
    code, printed = command(*arguments)
    assert code == 0, printed
    return printed


def levels(out):
    return json.loads(ebench.levels(out)[LEVEL].round(1).to_json(orient="values"))


def plain_use():
    with Server() as server:
        author = Troupe(server).model("scripted-author", prices={"input": 1, "output": 2})
        config = {
            "domains": ["starter"],
            "tasks": 3,
            "scale": 0.25,
            "trials": 2,
            "models": ["baseline/careless"],
        }
        Path("benchmark.yaml").write_text(json.dumps(config | {"tasks": 1, "roles": {"author": author}}))
        run("build", "--budget", "1")
        Path("benchmark.yaml").write_text(json.dumps(config | {"questions": 2}))
        run("run", "--mode", "tools", "--mode", "code")
        run("run", "--questions", "0", "--perturb", "runtime", "--limit", "1")
        run("nightly")
        run("builds", "--name", "v1")
        run("export", "traces", "--to", "traces.jsonl", "--count", "2")
        first, _, last = ebench.load("ebench-out", "starter").tasks
        episode = json.loads(run("play", "start", "--domain", "starter", "--task", first.id))["episode"]
        run("play", "call", episode, "list_my_shelves")
        run("play", "finish", episode)
        run("retire", last.id, "--reason", "An example")


def use_with_levels():
    config = {"domains": ["starter"], "scale": 0.5, "trials": 1, "models": ["baseline/careless"]}
    Path("benchmark.yaml").write_text(json.dumps(config))
    run("calibrate", "--kind", "cases", "--level", "1-3", "--model", "baseline/idle")
    mix = ["--kind", "all", "--level", "3", "--tasks", "18"]
    run("run", *mix, "--model", "baseline/reference", "--model", "baseline/careless")
    run("workflows")
    run("run", *mix, "--mode", "search", "--mode", "workflows")


def make(target, use):
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        use()
        shutil.copytree("ebench-out", target, ignore=shutil.ignore_patterns(*CACHES))
    target.with_suffix(".json").write_text(json.dumps(contents(target) | {"levels": levels(target)}) + "\n")
    target.with_name(f"{target.name}-shown.json").write_text(json.dumps(shown(target)) + "\n")


if __name__ == "__main__":
    for suffix, use in {"": plain_use, "-levels": use_with_levels}.items():
        if not (folder := HERE / f"format-{FORMAT}{suffix}").exists():
            make(folder, use)
