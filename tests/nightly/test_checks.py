"""The checks on scores that only warn."""

from datetime import UTC, datetime

import dagster as dg
import pytest

from ebench.agents import Agent, Trial
from ebench.assets.partitions import pair_key
from ebench.config import Config
from ebench.pipelines.assembly import assemble
from ebench.running.nights import plan_night
from ebench.running.planning import planned_trials
from ebench.running.rollouts import roll_out
from ebench.scoring.regressions import regression
from ebench.store.agents import register_agent
from ebench.store.nights import save_night
from ebench.store.plans import Plan, save_plan
from ebench.store.retired import retire
from ebench.store.series import Series
from tests.agents.servers import fails, says


@pytest.mark.parametrize(("dry_run", "warnings"), [(False, ["coverage"]), (True, [])])
def test_missing_trials_warn_without_blocking_and_a_dry_run_warns_of_nothing(
    folder, build, server, dry_run, warnings
):
    agent = Agent(model="openai/test", api_base=server.url, retries=0, prices={"input": 0, "output": 0})
    register_agent(folder, agent)
    server.script(says("No."), fails(500))
    asked = {"limit": 1, "concurrency": 1, "budget": 1, "dry_run": dry_run}
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions("domain", ["starter"])
        instance.add_dynamic_partitions("agent", [agent.slug])
        result = (
            assemble(str(folder.root), None)
            .resolve_job_def("evaluate_agent")
            .execute_in_process(
                {"ops": {"rollouts": {"config": asked}}},
                instance=instance,
                partition_key=pair_key("starter", agent.slug),
            )
        )
    failed = [check for check in result.get_asset_check_evaluations() if not check.passed]
    assert [check.check_name for check in failed] == warnings
    for check in failed:
        assert f"| {build.tasks[0].id} | 0 | 2 | 1 |" in check.metadata["failing rows"].value
    assert len(server.requests) == (0 if dry_run else 3)


def test_a_new_revision_is_compared_with_the_old_one_without_the_retired_tasks(folder, build):
    for day, revision in [(1, "old"), (2, "new")]:
        config = Config(domains="starter", models=[{"model": "baseline/reference", "revision": revision}])
        night = plan_night(folder, config, revision, datetime(2026, 1, day, tzinfo=UTC), scheduled=False)
        save_night(folder, night)
        (agent,) = config.agents()
        series, plan = Series.of(folder, build.fingerprint, agent, night.label), Plan(trials=3)
        save_plan(series, build, plan)
        if revision == "old":
            roll_out(series, build, agent, planned_trials(folder, build, plan), 1)
        else:
            for task, number in planned_trials(folder, build, plan):
                series.add(Trial(task.id, number, "finished"))
    retire(folder, "starter", build.tasks[0].id, "unfair")
    found = regression(folder, night, build, agent.slug)
    assert "Regressed against 1 earlier night, under other settings" in found.text
    assert set(found.drop.newly_failing) == {task.id for task in build.tasks[1:]}
