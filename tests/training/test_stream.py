"""`ebench.stream`, and the way from a task's address back to the task."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import ebench
from ebench.domain.kinds import KIND_NAMES
from ebench.environment import Twin
from ebench.training import rows, stream
from tests.conftest import DOMAINS

ELSEWHERE = """
import ebench, os, pickle, signal, sys
tasks = pickle.load(sys.stdin.buffer)
for task in tasks:
    assert ebench.task(task.address) == task
    with task.open() as episode:
        for call in task.reference:
            episode.call(call.tool, call.arguments)
        assert episode.grade().passed
assert not {"dagster", "great_expectations", "litellm", "pandas"} & {*sys.modules}
if not os.fork():
    signal.alarm(60)
    try:
        next(ebench.stream("starter"))
    except ebench.InputError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""


def first(count, *asked, **more):
    return list(islice(ebench.stream(*asked, **more), count))


def ids(tasks):
    return [task.id for task in tasks]


def passes(task, episode):
    for call in task.reference:
        episode.call(call.tool, call.arguments)
    return episode.grade().passed


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A copy of the starter domain, with a cache of its own."""
    monkeypatch.setattr(rows, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(rows, "_open", {})
    (file := tmp_path / "shop & co.yaml").write_bytes((DOMAINS / "starter.yaml").read_bytes())
    return file


@pytest.fixture(scope="module")
def every_kind():
    return {kind: first(4, "starter", kind, 2) for kind in KIND_NAMES}


def test_tasks_of_every_kind_are_proven_and_partners_come_together(every_kind):
    for kind, tasks in every_kind.items():
        assert len({*ids(tasks)}) == 4 and {(task.kind, task.level) for task in tasks} == {(kind, 2)}
        for task in tasks:
            assert {"solvable", "fair", "true_to_kind"} <= {*task.checks}
            assert not task.open().grade().passed and passes(task, task.open())
        partners = [tasks[place ^ 1].id if kind in ("cases", "ask", "live") else None for place in range(4)]
        assert [task.pair for task in tasks] == partners


def test_another_process_gets_the_same_task_from_a_pickle_or_an_address_and_a_fork_does_not_hang(
    every_kind, tmp_path
):
    tasks = [tasks[-1] for tasks in every_kind.values()] + first(1, "starter", split=None)
    ran = subprocess.run(
        [sys.executable, "-c", ELSEWHERE],
        input=pickle.dumps(tasks),
        cwd=tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
    )
    assert ran.returncode == 0, ran.stderr.decode()
    assert b'Start workers with "spawn"' in ran.stdout
    assert not [*tmp_path.iterdir()]


def test_a_seed_repeats_a_stream_and_workers_divide_it():
    whole = ids(first(6, "starter", "plan", 3))
    assert whole == ids(first(6, "starter", "plan", 3))
    assert not {*whole} & {*ids(first(6, "starter", "plan", 3, seed=1))}
    shares = [ids(first(2, "starter", "plan", 3, share=(worker, 3))) for worker in range(3)]
    assert [task for turn in zip(*shares, strict=True) for task in turn] == whole


def test_a_task_opens_in_a_mode_with_perturbations(every_kind):
    def names(episode):
        return {tool["function"]["name"] for tool in episode.tools}

    task = every_kind["change"][0]
    assert names(task.open("code")) - names(task.open()) == {"exec_code"}
    assert names(task.open(perturbation="interface")) != names(task.open())
    noisy = [
        task.open(perturbation=["intent", "runtime"], perturb_seed=seed).messages[1] for seed in (0, 0, 1)
    ]
    assert noisy[0] == noisy[1] != noisy[2]
    with pytest.raises(ebench.InputError, match='Did you mean "intent"'):
        task.open(perturbation="intnet")
    with pytest.raises(ebench.InputError, match="is not a perturbation"):
        task.open(perturbation=True)


def test_a_whole_message_is_refused_by_say_and_leaves_the_episode_to_be_graded(every_kind):
    task = every_kind["change"][0]
    with task.open() as episode:
        with pytest.raises(ebench.InputError, match="use step"):
            episode.say({"role": "assistant", "content": "Done."})
        assert not episode.done and passes(task, episode)
        assert episode.step({"role": "assistant", "content": [{"type": "text", "text": 5}]}) == []


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"kind": "case"}, 'Did you mean "cases"'),
        ({"level": 11}, "from 1 to 10, not 11"),
        ({"level": "3"}, "whole number"),
        ({"kind": "plan", "level": 6}, "go up to level 5"),
        ({"split": "dev"}, "not 'dev'"),
        ({"seed": 0.5}, "not 0.5"),
        ({"share": (2, 2)}, r"not \(2, 2\)"),
        ({"share": 2}, "worker, workers"),
    ],
)
def test_a_wrong_request_is_refused_before_a_task_is_taken(asked, cause):
    with pytest.raises(ebench.InputError, match=cause):
        ebench.stream("starter", **asked)


def test_a_wrong_address_is_refused(every_kind):
    address = (task := every_kind["plan"][0]).address
    for wrong, cause in [
        (task.id, "not a task's address"),
        (None, "is a text"),
        (address.replace("plan", "scheme"), "not a task's address"),
        (address.replace("seed=0", "seed=1"), "does not give task"),
        ("build=/no/such/build&id=1", "which is not there"),
    ]:
        with pytest.raises(ebench.InputError, match=cause):
            ebench.task(wrong)


def test_a_stream_that_can_give_nothing_ends_with_the_cause(shop):
    shop.write_text(shop.read_text().replace("    levels: [2, 5]", "    levels: [3, 5]"))
    with pytest.raises(ebench.InputError, match="gives no task for live at level 2 in the train split"):
        first(1, shop, "live", 2)


def test_a_small_domain_repeats_only_once_it_has_run_dry(monkeypatch):
    draw_at = stream.draw_at
    monkeypatch.setattr(stream, "_PATIENCE", 1)
    monkeypatch.setattr(
        stream,
        "draw_at",
        lambda *asked, split: draw_at(*asked[:-1], asked[-1] % 30, split) if asked[-1] % 30 < 3 else (),
    )
    taken = ids(first(6, "starter", "plan", 1))
    assert len({*taken[:3]}) == 3 and {*taken[3:]} == {*taken[:3]}


def test_a_stream_remembers_only_so_many_tasks(monkeypatch):
    monkeypatch.setattr(stream, "_REMEMBERED", 2)
    tasks = ebench.stream("starter", "plan", 1)
    assert len([*islice(tasks, 6)]) == 6 and len(tasks.gi_frame.f_locals["gates"].accepted) == 3


def test_streams_that_take_turns_load_no_database_again(monkeypatch):
    streams = [ebench.stream("starter", kind, 2) for kind in ("change", "live")]
    turns = zip(*streams, strict=True)
    next(turns)
    made = []
    monkeypatch.setattr(Twin, "__init__", lambda *given, start=Twin.__init__: made.append(start(*given)))
    assert len([*islice(turns, 3)]) == 3 and not made


def test_workers_fill_the_rows_once_and_damage_is_mended(shop, monkeypatch):
    fills, fill = [], rows.fill
    monkeypatch.setattr(rows, "fill", lambda *given, **more: fills.append(fill(*given, **more)))
    with ThreadPoolExecutor(3) as pool:
        [read] = {*pool.map(lambda _: rows.DomainRows.read(str(shop), "plan"), range(3))}
    [file] = shop.parent.glob("cache/rows/*/*.sqlite")
    assert len(fills) == 1
    file.write_bytes(file.read_bytes()[:5000])
    assert rows.DomainRows.read(str(shop), "plan") == read and len(fills) == 2


def test_an_edit_gives_new_rows_and_an_old_address_is_refused(shop):
    [before] = first(1, shop, "plan", 1)
    assert ebench.task(before.address) == before
    shop.write_text(shop.read_text().replace("2025-06-15", "2025-07-15"))
    [after] = first(1, shop, "plan", 1)
    assert after.origin.environment.path != before.origin.environment.path
    assert passes(before, before.open())
    rows._open.clear()  # as in a new process
    with pytest.raises(ebench.InputError, match="is not what it was"):
        before.open()
