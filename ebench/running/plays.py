"""Episodes that last across shell commands. Only the calls are kept, and each command replays them."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from ebench.agents.outside import Attempt, finished, stopped
from ebench.environment import Mode, Result
from ebench.errors import InputError, suggest
from ebench.grading import Verdict
from ebench.running.outside import outside_series, submit, take_stock
from ebench.store.builds import Build
from ebench.store.files import Stored, restore, save, slug
from ebench.store.folder import Folder


class _Play(Stored):
    build: str
    task: str
    mode: Mode
    agent: str
    calls: tuple[tuple[str | None, str], ...] = ()
    """Each tool with its arguments, or None with the words on which the agent stopped."""
    finished: bool = False


def start(folder: Folder, build: Build, task_id: str, mode: Mode, agent: str) -> tuple[str, Attempt]:
    attempt = Attempt(build.episode(task_id, mode))
    take_stock(outside_series(folder, build, agent, mode))  # refuses a bad name now, not after the work
    episode = uuid.uuid4().hex[:12]
    save(_path(folder, episode), _Play(build=build.id, task=task_id, mode=mode, agent=agent))
    return episode, attempt


def call(folder: Folder, episode: str, tool: str, arguments: str) -> Result:
    with _opened(folder, episode) as (play, _, attempt):
        if play.finished:
            raise InputError(f"The episode {episode} is finished.\nStart another with `ebench play start`.")
        result = attempt.call(tool, arguments)
        save(_path(folder, episode), play.model_copy(update={"calls": (*play.calls, (tool, arguments))}))
        return result


def finish(folder: Folder, episode: str, message: str = "") -> Verdict | str:
    """The user's reply, if one is left. Otherwise records the trial, once, and ends the episode."""
    with _opened(folder, episode) as (play, build, attempt):
        if not play.finished:
            play = play.model_copy(update={"calls": (*play.calls, (None, message))})
            if (reply := stopped(attempt, message)) is not None:
                save(_path(folder, episode), play)
                return reply
        trial = replace(finished(attempt, play.task), attempt=episode)
        series = outside_series(folder, build, play.agent, play.mode)
        verdict = submit(series, build, trial)
        save(_path(folder, episode), play.model_copy(update={"finished": True}))
        return verdict


def _path(folder: Folder, episode: str) -> Path:
    return folder.root / "plays" / f"{slug(episode)}.json"


@contextmanager
def _opened(folder: Folder, episode: str) -> Iterator[tuple[_Play, Build, Attempt]]:
    path = _path(folder, episode)
    if not path.is_file():
        known = suggest(episode, sorted(file.stem for file in path.parent.glob("*.json")))
        raise InputError(
            f'{folder.root} holds no episode "{episode}".\n{known} Give the same --out as at the start.'
        )
    with FileLock(path.with_suffix(".lock")):
        play = restore(path, _Play)
        build = folder.build(play.build)
        attempt = Attempt(build.episode(play.task, play.mode))
        for tool, arguments in play.calls:
            if tool is None:
                stopped(attempt, arguments)
            else:
                attempt.call(tool, arguments)
        yield play, build, attempt
