"""Builds and calibrations whose tasks have levels, with chosen outcomes."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime

from ebench.agents import Agent, Trial
from ebench.grading import Activity
from ebench.models.usage import Usage
from ebench.store import save
from ebench.store.builds import MANIFEST
from ebench.store.pools import Batch, Pool, pool_path
from ebench.store.searches import Search, save_search
from ebench.store.series import Series
from ebench.tasks import Judgement
from tests.agents.builds import publish_tasks, shelf_task


def levelled(folder, environment, levels, fingerprint="rows-1"):
    """A build with a task for each of the levels. Builds agree on the nth task of a level."""
    task = shelf_task(environment, 0)
    tasks = [_at(task, level, levels[:place].count(level)) for place, level in enumerate(levels)]
    return publish_tasks(folder, environment, tasks, fingerprint)


def calibrated(folder, build, words, model="acme/big", kind="change", price=0.01, label="default", **search):
    """For each level a word, with a letter for each task: Passed, Failed or Not evaluated. "" has no task."""
    path = pool_path(folder, f"{kind}-{label}-{model}")
    shutil.copytree(build.path, path)
    changed = {"id": path.name, "kinds": (kind,), "fingerprint": f"pool-{kind}"}
    save(path / MANIFEST, build.manifest.model_copy(update=changed))
    pool = Pool(path)
    series = Series.of(folder, pool.fingerprint, Agent(model=model), label)
    for level, word in words.items():
        tasks = [replace(_at(build.tasks[0], level, number), kind=kind) for number in range(len(word))]
        batch = Batch(
            level=level,
            groups=tuple((task.id,) for task in tasks),
            draws=len(word),
            diffs={},
            end=None if word else "too few rows",
        )
        pool.add(batch, [Judgement(task, {}, task=task) for task in tasks])
        usage = (Usage(100 * 2**level, 0, 0, price and price * 2**level),)
        for task, letter in zip(tasks, word, strict=True):
            stop = "provider_fault" if letter == "N" else "finished"
            activity = Activity(() if letter == "F" else task.changes)
            series.add(Trial(task.id, 1, stop, activity, usage=usage, turns=2, calls=6))
    asked = {"bottom": 1, "top": 10} | search
    save_search(series, Search(pool=pool.id, asked_at=datetime.now(UTC), chosen=pool.task_ids, **asked))


def _at(task, level, number):
    return replace(task, level=level, instruction=f"{task.instruction} ({level}.{number})")
