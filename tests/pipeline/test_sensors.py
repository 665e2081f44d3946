from pathlib import Path

import dagster as dg
import pytest

from ebench.assets.source import domain_yaml
from ebench.building.specs import spec_of
from ebench.cli.init import WORKSPACE
from ebench.config import load_config
from ebench.pipelines.sensors import evaluate_after_build, watch_config
from ebench.run_config import RunConfig
from ebench.store.agents import read_agent


def tick(project, cursor=None):
    resources = project.definitions.resources
    with dg.build_sensor_context(instance=project.instance, resources=resources, cursor=cursor) as context:
        return watch_config(context)


def requests_after(project, run):
    event, resources = dg.DagsterEvent("PIPELINE_SUCCESS", run.job_name), project.definitions.resources
    with dg.build_run_status_sensor_context(
        "evaluate_after_build", event, project.instance, run, resources=resources
    ) as context:
        return evaluate_after_build(context).run_requests or ()


def test_the_definitions_load():
    from ebench.pipelines.definitions import definitions

    dg.Definitions.validate_loadable(definitions)
    assert all(each.description for each in (*definitions.sensors, domain_yaml))
    assert (Path(__file__).parents[2] / "workspace.yaml").read_text() == WORKSPACE


def test_the_configs_domains_and_agents_become_partitions_even_beside_a_missing_domain(project):
    project.config.write_text(
        "domains: [gone.yaml, shop.yaml]\nmodels: [baseline/idle]\nmodes: [tools, code]\n"
    )
    domains, agents = tick(project).dynamic_partitions_requests
    assert domains.partition_keys == ["shop"]
    assert [key.rpartition("-")[0] for key in agents.partition_keys] == [
        "baseline-idle-code",
        "baseline-idle-tools",
    ]


def test_an_edit_is_observed_and_a_comment_is_not(project):
    cursor = tick(project).cursor
    project.edit("tables:\n", "# A comment.\ntables:\n")
    assert not tick(project, cursor).asset_events
    project.edit("rows: 240", "rows: 250")
    assert [event.partition for event in tick(project, cursor).asset_events] == ["shop"]


def test_flags_hold_until_the_config_changes(project):
    project.register(tasks=7)
    tick(project)
    assert spec_of(project.folder, "shop").tasks == 7
    project.config.write_text("domains: [shop.yaml]\ntasks: 9\n")
    tick(project)
    assert spec_of(project.folder, "shop").tasks == 9


def test_a_benchmark_run_hands_its_label_and_limit_to_each_agents_run(project):
    project.register()
    project.instance.add_dynamic_partitions("domain", ["shop"])
    asked = {"label": "monday", "limit": 1}
    result = project.definitions.resolve_job_def("benchmark_domain").execute_in_process(
        {"resources": {"evaluation": {"config": asked}}}, instance=project.instance, partition_key="shop"
    )
    requests = requests_after(project, result.dagster_run)
    assert len({request.partition_key for request in requests}) == 3
    handed_on = {"ops": {"rollouts": {"config": asked | {"budget_key": result.run_id}}}}
    assert all(request.run_config == handed_on for request in requests)


@pytest.mark.parametrize(
    ("job", "asked", "chained"),
    [
        ("benchmark_domain", {}, True),
        ("__ASSET_JOB", {"budget": 2.5, "dry_run": True, "probe": False}, True),
        ("__ASSET_JOB", {"label": None}, False),
        ("regenerate_domain", {"limit": 1}, False),
    ],
)
def test_a_backfill_that_asks_for_agents_gives_them_one_budget(project, job, asked, chained):
    run = dg.DagsterRun(
        job,
        run_config={"resources": {"evaluation": {"config": asked}}},
        asset_selection={dg.AssetKey("validated_tasks")},
        tags={"dagster/backfill": "abc", "dagster/partition": "shop"},
    )
    configs = [request.run_config for request in requests_after(project, run)]
    assert configs == [{"ops": {"rollouts": {"config": asked | {"budget_key": "abc"}}}}] * 3 * chained
    for config in configs:
        dg.validate_run_config(project.definitions.resolve_job_def("evaluate_agent"), config)


def test_a_launch_chooses_its_agents_as_the_flags_do(project, monkeypatch):
    monkeypatch.setenv("SERVED_AT", "http://127.0.0.1:1/v1")
    asked = {"models": ["openai/a"], "modes": ["tools", "code"], "perturb": ["output"], "max_turns": 7}
    config = {"resources": {"evaluation": {"config": asked | {"api_base": {"env": "SERVED_AT"}}}}}
    run = dg.DagsterRun("benchmark_domain", run_config=config, tags={"dagster/partition": "shop"})
    slugs = [request.partition_key.keys_by_dimension["agent"] for request in requests_after(project, run)]
    flagged = load_config(project.config).with_settings(RunConfig(**asked, api_base="http://127.0.0.1:1/v1"))
    assert [read_agent(project.folder, slug) for slug in slugs] == flagged.agents()
    assert [(agent.mode, agent.max_turns) for agent in flagged.agents()] == [("tools", 7), ("code", 7)]
