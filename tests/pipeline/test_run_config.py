"""The command line and the launchpad take the same settings."""

import dagster as dg
import pytest
import typer

from ebench.assets.rollouts import RolloutsConfig
from ebench.assets.training_traces import TracesConfig
from ebench.building.specs import build_specs
from ebench.cli.app import app
from ebench.resources.authoring import Authoring
from ebench.resources.evaluation import Evaluation

SETTING_OF = {
    "model": "models",
    "agent": "models",
    "mode": "modes",
    "no_probe": "probe",
    "kind": "kinds",
    "level": "levels",
}
PLACES = {"domain", "out", "config"}  # a partition, and the resources `store` and `models`
ENDINGS = {"fail_under", "junit"}  # the command's exit code and its file for CI, which a launch does not have


def launchpad(*kinds):
    return {name: field.description for kind in kinds for name, field in kind.to_fields_dict().items()}


def launch(project, partition="shop", **settings):
    project.instance.add_dynamic_partitions("domain", [partition])
    project.materialize_alone("schema", partition, {"resources": {"authoring": {"config": settings}}})
    return build_specs(project.folder)


@pytest.mark.parametrize(("command", "kinds"), [("build", [Authoring]), ("run", [Authoring, Evaluation])])
def test_every_flag_is_a_field_of_the_launchpad(command, kinds):
    flags = {flag.name for flag in typer.main.get_command(app).commands[command].params} - PLACES - ENDINGS
    assert {SETTING_OF.get(flag, flag) for flag in flags} <= set(launchpad(*kinds))


@pytest.mark.parametrize(
    ("kind", "released"),
    [
        (
            RolloutsConfig,
            "label build trials limit concurrency probe budget budget_key allow_real_data dry_run",
        ),
        (Evaluation, "label trials limit budget dry_run probe allow_real_data"),
        (Authoring, "budget budget_key concurrency probe allow_real_data offline"),
        (TracesConfig, "count modes questions seed build teacher api_base model"),
    ],
)
def test_the_released_keys_remain_and_every_field_is_described(kind, released):
    fields = launchpad(kind)
    assert set(released.split()) <= set(fields)
    assert all(fields.values())


def test_a_launch_asks_for_the_same_build_as_the_flags(project):
    flags = {"tasks": 3, "questions": 4, "seed": 5, "scale": 0.5}
    project.register(**flags)
    flagged = build_specs(project.folder)
    project.register(tasks=9, questions=9)
    assert launch(project, **flags) == flagged
    assert launch(project) == flagged
    asked = launch(project, "shop-questions", seed=6)
    assert (asked["shop"], asked["shop-questions"].seed, asked["shop-questions"].tasks) == (
        flagged["shop"],
        6,
        4,
    )


def test_a_bad_setting_of_a_launch_is_named_and_changes_nothing(project):
    project.register()
    before = build_specs(project.folder)
    with pytest.raises(dg.Failure, match="the run config: tasks"):
        launch(project, tasks=0)
    assert build_specs(project.folder) == before


@pytest.mark.parametrize("asked", [{"modes": ["tools", "cod"]}, {"perturb": ["outputs"]}])
def test_a_wrong_mode_or_perturbation_cannot_be_launched(project, asked):
    job = project.definitions.resolve_job_def("benchmark_domain")
    with pytest.raises(dg.DagsterInvalidConfigError, match=next(iter(asked))):
        dg.validate_run_config(job, {"resources": {"evaluation": {"config": asked}}})


@pytest.mark.parametrize("first", ["schema", "validated_tasks"])
def test_any_other_bad_setting_of_the_evaluation_stops_the_launch_before_it_builds(project, first):
    project.register()
    project.instance.add_dynamic_partitions("domain", ["shop"])
    with pytest.raises(dg.Failure, match="the run config: trials"):
        project.materialize_alone(first, run_config={"resources": {"evaluation": {"config": {"trials": 0}}}})
