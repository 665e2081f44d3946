from pathlib import Path

import dagster as dg
import pytest

from ebench.building.specs import spec_of
from ebench.cli.init import WORKSPACE
from ebench.pipelines.sensors import evaluate_after_build, watch_config


def tick(project, cursor=None):
    resources = project.definitions.resources
    return watch_config(
        dg.build_sensor_context(instance=project.instance, resources=resources, cursor=cursor)
    )


def test_the_definitions_load():
    from ebench.pipelines.definitions import definitions

    dg.Definitions.validate_loadable(definitions)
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
    context = dg.build_run_status_sensor_context(
        "evaluate_after_build",
        result.get_run_success_event(),
        project.instance,
        result.dagster_run,
        resources=project.definitions.resources,
    )
    requests = evaluate_after_build(context).run_requests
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
    context = dg.build_run_status_sensor_context(
        "evaluate_after_build",
        dg.DagsterEvent("PIPELINE_SUCCESS", job),
        project.instance,
        run,
        resources=project.definitions.resources,
    )
    configs = [request.run_config for request in evaluate_after_build(context).run_requests or ()]
    assert configs == [{"ops": {"rollouts": {"config": asked | {"budget_key": "abc"}}}}] * 3 * chained
    for config in configs:
        dg.validate_run_config(project.definitions.resolve_job_def("evaluate_agent"), config)
