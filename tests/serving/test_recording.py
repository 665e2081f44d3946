import pytest

import ebench
from ebench.agents import Trial
from ebench.environment import Environment
from ebench.running import outside
from ebench.running.outside import outside_series, submit
from ebench.scoring.rescoring import rescore
from ebench.serving.connections import Connection, Offer
from ebench.store.plans import Plan
from ebench.store.series import Series
from tests.agents.builds import publish


def test_recording_reads_no_earlier_trial_and_the_score_still_follows(series, folder, build, monkeypatch):
    plan = Plan(trials=2, limit=2)
    first, second = (task.id for task in build.tasks[:2])
    submit(series, build, Trial(first, 1, "finished"), plan)
    with monkeypatch.context() as patch:
        patch.setattr(Series, "attempts", None)
        submit(series, build, Trial(first, 1, "finished"), plan)
        submit(series, build, Trial(second, 1, "finished"), plan)
    assert ebench.scores(folder.root)[["k", "coverage"]].values.tolist() == [[2, 0.75]]
    rescore(series, build, plan)
    submit(series, build, Trial(second, 1, "finished"))
    assert ebench.scores(folder.root)[["k", "coverage"]].values.tolist() == [[2, 1]]


def test_finishing_again_after_a_failed_write_records_one_trial(series, folder, build, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    connection = Connection(Offer(series, build, "tools", build.tasks[0].id, print))
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(outside, "save", full_disk)
        connection.call("finish", {})
    assert connection.call("finish", {}).ok
    submit(series, build, Trial(build.tasks[0].id, 1, "finished"))
    assert ebench.trials(folder.root).trial.tolist() == [1, 2]


def test_a_plan_for_one_build_hides_no_trial_of_another(series, folder, build, starter):
    submit(series, build, Trial(build.tasks[5].id, 1, "finished"))
    smaller = publish(folder, starter, 2)
    submit(series, smaller, Trial(smaller.tasks[0].id, 1, "finished"), Plan(trials=2))
    assert len(ebench.trials(folder.root)) == 2


def test_a_domain_keeps_its_own_tool_called_finish(folder, starter):
    build = publish(folder, starter, 1, "renamed")
    domain = starter.domain
    tools = {"finish" if name == "create_shelf" else name: tool for name, tool in domain.tools.items()}
    build.environment = Environment(domain.model_copy(update={"tools": tools}), build.database)
    offer = Offer(outside_series(folder, build, "mine", "tools"), build, "tools", build.tasks[0].id, print)
    connection = Connection(offer)
    assert "`ebench_finish`" in offer.instructions
    for call in build.tasks[0].reference:
        assert connection.call(call.tool.replace("create_shelf", "finish"), call.arguments).ok
    assert connection.call("ebench_finish", {}).value["passed"]
