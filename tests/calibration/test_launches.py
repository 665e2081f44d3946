"""Calibration from the launchpad, and in a night."""

from datetime import UTC, datetime

import dagster as dg
import pytest
import typer

from ebench.assets.partitions import pair_key
from ebench.cli.app import app
from ebench.pipelines.assembly import assemble
from ebench.pipelines.runner import Run, Runner
from ebench.resources.calibration import Calibrating
from ebench.store.nights import nights
from tests.calibration import simulated
from tests.cli.test_commands import command
from tests.pipeline.test_run_config import PLACES, SETTING_OF, launchpad

AGENT = {"model", "agent", "api_base", "mode", "perturb", "max_turns"}  # a partition


@pytest.fixture
def instance(project):
    with dg.DagsterInstance.from_config(str(project.folder.root / "dagster")) as stored:
        yield stored


@pytest.fixture
def definitions(project):
    return assemble(str(project.folder.root), "benchmark.yaml")


def test_every_flag_is_a_field_of_the_launchpad():
    flags = {flag.name for flag in typer.main.get_command(app).commands["calibrate"].params} - PLACES - AGENT
    assert {SETTING_OF.get(flag, flag) for flag in flags} <= set(launchpad(Calibrating))


def test_a_launch_needs_a_budget_and_keeps_to_it(project, instance, definitions):
    def launch(**settings):
        simulated.met.clear()
        return definitions.resolve_job_def("calibrate_agent").execute_in_process(
            {"resources": {"calibration": {"config": {"label": "ui", **settings}}}},
            instance=instance,
            partition_key=pair_key("shop", project.calibration().series.subject.agent),
        )

    with pytest.raises(dg.Failure, match="needs a budget"):
        launch()
    checks = launch(budget=0.3).get_asset_check_evaluations()
    assert ([each.check_name for each in checks if not each.passed], len(simulated.met)) == (["finished"], 3)


@pytest.mark.slow
def test_nights_calibrate_afresh_within_their_budget_and_flag_a_fall(project, monkeypatch):
    def night(budget, *flags):
        project.configure(tasks=4, trials=1, nightly={"calibrate": ["change"], "budget": budget})
        return command("nightly", *flags)

    monkeypatch.setattr(Runner, "report", lambda _: Run((), {}))
    assert command("build", "--tasks", "4")[0] == 0
    code, printed = night(1)
    label = nights(project.folder)[0].label
    assert code == 1 and "the search is not finished" in printed
    assert len(project.calibration(label).outcomes) == 10 - 4
    code, printed = night(100, "--resume", label)
    assert code == 0 and "Its level in change is" in printed
    monkeypatch.setattr(simulated, "SLIP", 1)
    code, printed = night(100)
    assert code == 1 and "regressed" in printed and "Its level in change is below 1, down from" in printed


@pytest.mark.slow
def test_the_schedule_plays_the_frozen_tasks_before_it_calibrates(project, instance):
    project.configure(tasks=4, questions=2, trials=1, nightly={"calibrate": ["change"], "budget": 0.6})
    assert command("build")[0] == 0
    definitions = assemble(str(project.folder.root), "benchmark.yaml")
    schedule = definitions.resolve_schedule_def("nightly")
    repository = definitions.get_repository_def()
    with dg.build_schedule_context(instance, datetime.now(UTC), definitions.resources, repository) as context:
        request, questions = schedule.evaluate_tick(context).run_requests
    assert [key.path[-1] for key in questions.asset_selection] == ["rollouts", "scores"]
    simulated.met.clear()
    definitions.resolve_job_def(schedule.job_name).execute_in_process(
        request.run_config, instance=instance, partition_key=request.partition_key
    )
    assert set(simulated.met[:4]) == set(project.folder.current("shop").task_ids)
    assert len(project.calibration(nights(project.folder)[0].label).outcomes) == 2
