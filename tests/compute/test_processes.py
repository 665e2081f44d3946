from dataclasses import replace
from itertools import islice

import pytest

from ebench.agents import Agent, Trial
from ebench.compute.mapping import HERE
from ebench.compute.processes import Processes
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.resources.compute import Compute
from ebench.running.scripts import scripted_records
from ebench.store import Folder
from ebench.store.series import PART_ROWS, Series, record_of
from ebench.tasks import compose
from ebench.tasks.gates.stream import Gates
from tests.cli.test_commands import command


def test_other_processes_compose_and_judge_as_this_one_does(starter):
    def judged(mapper):
        candidates = list(islice(compose(starter, seed=3, mapper=mapper), 8))
        return list(Gates(starter).judge_all([*candidates, *candidates[:4]], mapper))

    here = judged(HERE)
    assert judged(Processes(2)) == here
    assert any("has the same diff" in judgement.reason for judgement in here[8:])


def test_real_rows_do_not_go_to_a_remote_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr("ebench.resources.compute.connect", lambda *place: place)
    (config := tmp_path / "benchmark.yaml").write_text("compute: {scheduler: 'tcp://cluster.invalid:8786'}")
    assert Compute(config=str(config)).cluster(private=False)
    with pytest.raises(InputError, match="holds real data"):
        Compute(config=str(config)).cluster(private=True)


@pytest.mark.parametrize(
    ("compute", "message"),
    [("{workers: 2, scheduler: 'a:1'}", "keep one"), ("{workers: 0}", "compute.workers")],
)
def test_a_bad_compute_section_is_refused(tmp_path, compute, message):
    (config := tmp_path / "benchmark.yaml").write_text(f"domains: [starter]\ncompute: {compute}")
    code, printed = command("check", str(config))
    assert code == 2 and message in printed


def test_scripts_in_other_processes_play_as_here_and_see_the_prompt_that_the_build_stored(starter, composed):
    pinned = Environment(starter.domain, starter.path, replace(starter.interface, context="As it was."))
    work = [(judgement.task, number) for judgement in composed for number in (1, 2, 3)]

    def played(mapper):
        records = scripted_records(Agent(model="baseline/careless"), pinned, work, 4, mapper)
        return [[each[name] for name in ("task_id", "trial", "changes", "messages")] for each in records]

    there = played(Processes(2))
    assert there == played(HERE) and len(there) == 30
    assert all("As it was." in messages for *_, messages in there)


def test_scripted_trials_that_ended_before_ctrl_c_are_kept(tmp_path):
    series = Series.of(Folder(tmp_path), "rows", Agent(model="baseline/idle"))

    def records():
        yield from (record_of(Trial("task", number, "finished")) for number in range(PART_ROWS + 3))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        series.add_all(records(), lambda: None)
    assert sorted(each["trial"] for each in series.attempts(["trial"])) == [*range(PART_ROWS + 3)]
