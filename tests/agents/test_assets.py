"""The rollouts and scores assets, in real Dagster runs."""

import dagster as dg
import pytest

from ebench.agents import Agent, Trial
from ebench.assets.partitions import add_partitions, agents, domains, pair_key
from ebench.assets.rollouts import rollouts
from ebench.assets.scores import scores
from ebench.models.spec import BASELINES
from ebench.pipelines.assembly import assemble
from ebench.pipelines.jobs import rollouts_config
from ebench.resources.compute import Compute
from ebench.resources.models import Models
from ebench.resources.store import Store
from ebench.run_config import RolloutSettings
from ebench.scoring.frames import read_scores
from ebench.scoring.metrics import METRICS, Bounds
from ebench.scoring.verdicts import read_trials
from ebench.store.agents import register_agent
from ebench.store.series import Series
from tests.agents.servers import fails, says

REFERENCE = Agent(model="baseline/reference")


@pytest.fixture
def materialize(folder, build):
    def materialize(agent, assets=(rollouts, scores), **config):
        register_agent(folder, agent)
        instance.add_dynamic_partitions(domains.name, [build.name])
        instance.add_dynamic_partitions(agents.name, [agent.slug])
        return dg.materialize(
            [dg.AssetSpec("validated_tasks", partitions_def=domains), rollouts, scores],
            selection=list(assets),
            instance=instance,
            partition_key=pair_key(build.name, agent.slug),
            resources={"store": Store(root=str(folder.root)), "models": Models(), "compute": Compute()},
            run_config={"ops": {"rollouts": {"config": config}}} if config else None,
            raise_on_error=False,
        )

    with dg.DagsterInstance.ephemeral() as instance:
        yield materialize


def failed_checks(result):
    return [check.check_name for check in result.get_asset_check_evaluations() if not check.passed]


def made(result):
    return [event.asset_key.to_user_string() for event in result.get_asset_materialization_events()]


def test_the_baselines_score_all_nothing_and_in_between(materialize, folder):
    results = [materialize(Agent(model=name)) for name in BASELINES]
    assert all(result.success for result in results)
    careless, idle, reference = read_scores(folder).itertuples()
    assert (reference.pass_hat_k, idle.pass_at_k) == (1, 0)
    assert careless.pass_hat_k < careless.avg < careless.pass_at_k
    table = results[0].asset_materializations_for_node("scores")[0].metadata["scores"].value
    assert "scripted baseline" in table
    assert "100.0%" in table


def test_the_next_run_pays_only_for_trials_that_were_not_evaluated(materialize, folder, server):
    agent = Agent(model="openai/test", api_base=server.url, retries=0, prices={"input": 0, "output": 0})
    server.script(says("No."), fails(500))
    assert materialize(agent, limit=1, concurrency=1).success
    assert list(read_trials(folder).outcome) == ["failed", "not_evaluated", "failed"]
    assert list(read_scores(folder).complete) == [False]
    assert materialize(agent, limit=1).success
    assert (len(server.requests), list(read_scores(folder).avg)) == (4, [0])


def test_a_doubled_trial_blocks_scores_in_this_run_and_later_ones(materialize, folder, build):
    assert materialize(REFERENCE).success
    Series.of(folder, build.fingerprint, REFERENCE).add(Trial(build.tasks[0].id, 1, "finished"))
    assert made(materialize(REFERENCE, [scores])) == []
    result = materialize(REFERENCE)
    assert (failed_checks(result), made(result)) == (["one_record_per_trial"], ["rollouts"])
    assert made(materialize(REFERENCE, [scores])) == []
    assert read_scores(folder).empty


def test_a_lost_trial_blocks_scores_until_it_is_played_again(materialize, folder, monkeypatch):
    add_all = Series.add_all
    with monkeypatch.context() as patch:
        patch.setattr(Series, "add_all", lambda series, each, added: add_all(series, [*each][1:], added))
        result = materialize(REFERENCE)
    assert (failed_checks(result), made(result)) == (["one_record_per_trial"], ["rollouts"])
    assert made(materialize(REFERENCE, [scores])) == []
    assert materialize(REFERENCE).success
    assert list(read_scores(folder).avg) == [1]


@pytest.mark.parametrize(
    ("metric", "value"), [("pass_hat_k", 1.0), ("pass_at_k", 0.0), ("avg", float("nan"))]
)
def test_a_score_that_is_out_of_order_is_never_published(materialize, folder, monkeypatch, metric, value):
    monkeypatch.setitem(METRICS, metric, lambda tallies, k: Bounds(value, value, complete=True))
    result = materialize(Agent(model="baseline/careless"))
    assert (failed_checks(result), result.success) == (["metrics_in_order"], False)
    assert read_scores(folder).empty


def test_scores_describe_the_label_that_the_run_played_or_else_the_last_one(folder, build):
    register_agent(folder, REFERENCE)
    job = assemble(str(folder.root), None).resolve_job_def("evaluate_agent")

    def described(**launch):
        key = pair_key(build.name, REFERENCE.slug)
        result = job.execute_in_process(instance=instance, partition_key=key, **launch)
        [coverage] = (
            check for check in result.get_asset_check_evaluations() if check.check_name == "coverage"
        )
        return coverage.metadata["label"].value

    with dg.DagsterInstance.ephemeral() as instance:
        add_partitions(instance, [build.name], [REFERENCE.slug])
        for label in ("default", "later", "default"):
            assert (
                described(run_config=rollouts_config(RolloutSettings(label=label, limit=1, trials=1)))
                == label
            )
        assert described(asset_selection=[scores.key]) == "later"
