"""The jobs. One job cannot mix partitions by domain and by domain and agent, so a sensor chains two."""

from typing import Any

import dagster as dg

from ebench.assets.candidate_tasks import candidate_tasks
from ebench.assets.database import database
from ebench.assets.levels import levels
from ebench.assets.report import report
from ebench.assets.rollouts import rollouts
from ebench.assets.schema import schema
from ebench.assets.scores import scores
from ebench.assets.source import domain_yaml
from ebench.assets.target_set import target_set
from ebench.assets.training_traces import training_traces
from ebench.assets.validated_tasks import validated_tasks
from ebench.assets.workflows import workflows
from ebench.run_config import AuthoringSettings, CalibrationSettings, RolloutSettings

BUILD_ASSETS = (schema, database, candidate_tasks, validated_tasks)
EVALUATION_ASSETS = (rollouts, scores)
CALIBRATION_ASSETS = (levels, target_set)

_BUILD = dg.AssetSelection.assets(domain_yaml.key, *BUILD_ASSETS)

regenerate_domain = dg.define_asset_job(
    "regenerate_domain",
    _BUILD,
    description="One domain, from its YAML to validated tasks. It calls no model but the config's roles.",
)
evaluate_agent = dg.define_asset_job(
    "evaluate_agent",
    dg.AssetSelection.assets(*EVALUATION_ASSETS),
    description="One agent's rollouts and scores on a domain's current build.",
)
benchmark_domain = dg.define_asset_job(
    "benchmark_domain",
    _BUILD,
    description="Builds one domain, then starts evaluate_agent for each agent in the config.",
)
calibrate_agent = dg.define_asset_job(
    "calibrate_agent",
    dg.AssetSelection.assets(levels),
    description="One agent's level for each kind of task in a domain.",
)
evaluate_and_calibrate = dg.define_asset_job(
    "evaluate_and_calibrate",
    dg.AssetSelection.assets(*EVALUATION_ASSETS, levels),
    description="What the schedule runs in place of evaluate_agent, if the config has nightly.calibrate.",
)
build_target_set = dg.define_asset_job(
    "build_target_set",
    dg.AssetSelection.assets(*CALIBRATION_ASSETS),
    description="Finds the agent's levels, then builds and pins a set that it passes at the `target` rate.",
)
publish_report = dg.define_asset_job(
    "publish_report",
    dg.AssetSelection.assets(report),
    description="Writes report.html from all stored scores.",
)
record_traces = dg.define_asset_job(
    "record_traces",
    dg.AssetSelection.assets(training_traces),
    description="Training traces on one domain's build.",
)
mine_workflows = dg.define_asset_job(
    "mine_workflows",
    dg.AssetSelection.assets(workflows),
    description="One domain's workflows, from the passed trials on its train tasks.",
)


def authoring_config(settings: AuthoringSettings) -> dict[str, Any]:
    """The run config of a job that builds, as the launchpad would write it."""
    return {"resources": {"authoring": {"config": settings.part(AuthoringSettings).given()}}}


def calibration_config(settings: CalibrationSettings) -> dict[str, Any]:
    """The run config of a job that calibrates."""
    return {"resources": {"calibration": {"config": settings.given()}}}


def rollouts_config(settings: RolloutSettings) -> dict[str, Any]:
    """The run config of evaluate_agent."""
    return {"ops": {"rollouts": {"config": settings.part(RolloutSettings).given()}}}
