import json
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from ebench.config import load_config
from ebench.errors import InputError
from ebench.pipelines.assembly import assemble
from ebench.pipelines.dead_runs import KILLED
from ebench.pipelines.nightly import report_nights
from ebench.store.nights import nights


@pytest.fixture
def instance(tmp_path):
    """On disk, because a schedule opens the instance anew."""
    with dg.DagsterInstance.local_temp(str(tmp_path)) as stored:
        yield stored


def schedule_of(folder, config):
    return assemble(str(folder.root), str(config)).resolve_schedule_def("nightly")


def tick(folder, config, instance, hour=0, year=2025):
    definitions = assemble(str(folder.root), str(config))
    due = datetime(year, 10, 26, hour, 30, tzinfo=UTC)
    with dg.build_schedule_context(instance, due, definitions.resources) as context:
        return definitions.resolve_schedule_def("nightly")(context)


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"cron: '{cron}'"
            for cron in (
                "daily",
                "0 3 * *",
                "0 0 3 * * *",
                "0 24 * * *",
                "0 0 30 2 *",
                "*/0 * * * *",
                "0 0 LW * *",
            )
        ),
        "timezone: Europe/Pariss",
        "timezone: ../x",
        "budget: -1",
    ],
)
def test_a_bad_schedule_is_refused_at_its_line_and_leaves_the_definitions_loadable(folder, config, line):
    config.write_text(f"nightly:\n  {line}\n")
    with pytest.raises(InputError, match=rf"benchmark.yaml:2: nightly.{line.split(':')[0]} "):
        load_config(config)
    assert schedule_of(folder, config).default_status == dg.DefaultScheduleStatus.STOPPED


@pytest.mark.parametrize("cron", ["*/15 1-5 * * MON-FRI", "0 3 1,15 jan,JUL 7", "5/10 0 29 2 *"])
@pytest.mark.parametrize("enabled", [False, True])
def test_the_schedule_follows_the_config_and_is_off_until_switched_on(folder, config, cron, enabled):
    nightly = {"cron": cron, "timezone": "Europe/Paris"} | ({"enabled": True} if enabled else {})
    config.write_text(json.dumps({"nightly": nightly}))
    schedule = schedule_of(folder, config)
    assert (schedule.cron_schedule, schedule.execution_timezone) == (cron, "Europe/Paris")
    assert (schedule.default_status == dg.DefaultScheduleStatus.RUNNING) == enabled


def test_each_tick_has_its_own_label_and_budget_even_when_the_clocks_go_back(
    folder, build, config, models, instance
):
    config.write_text(models.config(budget=5, timezone="Europe/Paris"))
    for hour, label in [(0, "night-2025-10-26-0230"), (1, "night-2025-10-26-0230b")]:
        asked = {"trials": 3, "budget": 5, "budget_key": label, "label": label, "build": build.id}
        requests = tick(folder, config, instance, hour)
        assert [request.run_config["ops"]["rollouts"]["config"] for request in requests] == [asked] * 2


def sense(folder, config, instance):
    resources = assemble(str(folder.root), str(config)).resources
    with dg.build_sensor_context(instance=instance, resources=resources) as context:
        report_nights(context)


def test_a_tick_on_a_broken_config_is_reported_once(folder, config, instance, hook):
    config.write_text("models: [")
    with pytest.raises(dg.Failure, match="not valid YAML"):
        tick(folder, config, instance)
    sense(folder, config, instance)
    sense(folder, config, instance)
    assert [post["troubles"] for post in hook.posts] == [["failed"]]


def launch(instance, request):
    tags = {**request.tags, "dagster/partition": request.partition_key}
    return instance.add_run(dg.DagsterRun("evaluate_agent", status=dg.DagsterRunStatus.STARTED, tags=tags))


def test_a_previewed_tick_is_not_reported_and_a_failed_run_is(
    folder, config, models, instance, hook, monkeypatch
):
    monkeypatch.setattr("ebench.pipelines.nightly._LAUNCHING", timedelta())
    config.write_text(models.config(budget=5))
    requests = tick(folder, config, instance)
    sense(folder, config, instance)
    assert hook.posts == []
    instance.report_run_failed(launch(instance, requests[0]), KILLED)
    sense(folder, config, instance)
    assert [finding["troubles"] for finding in hook.posts[0]["findings"]] == [["failed"], ["incomplete"]]
    assert KILLED in hook.posts[0]["text"]


@pytest.mark.parametrize("year", [2025, 2125])
def test_a_tick_of_any_date_is_reported_when_its_runs_end_and_again_after_a_new_launch(
    folder, config, models, instance, hook, year
):
    def reports():
        sense(folder, config, instance)
        return len(hook.posts)

    config.write_text(models.config(budget=5))
    first, second = tick(folder, config, instance, year=year)
    instance.report_run_failed(launch(instance, first))
    assert reports() == 0
    run = launch(instance, second)
    assert reports() == 0
    instance.report_run_failed(run)
    assert (reports(), reports()) == (1, 1)
    again = launch(instance, second)
    assert reports() == 1
    instance.report_run_failed(again)
    assert (reports(), reports()) == (2, 2)
    assert again.run_id[:8] in nights(folder)[0].report.findings[1].text
