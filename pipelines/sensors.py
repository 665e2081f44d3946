"""Sensors: one keeps the partitions in step with the config, two chain the jobs, and one clears dead runs."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import dagster as dg

from ebench.assets.levels import levels
from ebench.assets.own_errors import FailedTick, own_errors
from ebench.assets.partitions import agents, domains, pair_key
from ebench.assets.scores import scores
from ebench.assets.source import domain_yaml, source_version
from ebench.assets.spending import launch_id
from ebench.assets.validated_tasks import validated_tasks
from ebench.building.choosing import chosen_build
from ebench.building.locks import if_free
from ebench.building.specs import build_specs, register_spec, specs_for
from ebench.config import Config
from ebench.errors import InputError
from ebench.pipelines.dead_runs import UNDER_WAY, end_dead_runs
from ebench.pipelines.jobs import (
    benchmark_domain,
    evaluate_agent,
    publish_report,
    regenerate_domain,
    rollouts_config,
)
from ebench.report import is_current
from ebench.resources.evaluation import Evaluation
from ebench.resources.models import Models
from ebench.resources.store import Store
from ebench.run_config import EvaluationSettings
from ebench.running.workflows import with_workflows
from ebench.store import Folder
from ebench.store.agents import agent_slugs, read_agent, register_agent


@dg.sensor(
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Adds the config's domains and agents as partitions, and notes each edit of a domain's YAML.",
)
@own_errors(FailedTick)
def watch_config(context: dg.SensorEvaluationContext, store: Store, models: Models) -> dg.SensorResult:
    folder, config = store.folder, models.settings()
    for entry in config.domains:
        try:
            _register_domain(folder, config, entry)
        except InputError as error:  # one broken domain must not hide the others
            context.log.error(str(error))
    for agent in config.agents():
        if agent.slug not in agent_slugs(folder) or read_agent(folder, agent.slug) != agent:
            register_agent(folder, agent)

    versions = {name: source_version(folder, spec) for name, spec in build_specs(folder).items()}
    seen = json.loads(context.cursor or "{}")
    requests = []
    for partitions, keys in ((domains, list(versions)), (agents, agent_slugs(folder))):
        if new := [
            key for key in keys if not context.instance.has_dynamic_partition(str(partitions.name), key)
        ]:
            requests.append(partitions.build_add_request(new))
    return dg.SensorResult(
        dynamic_partitions_requests=requests,
        asset_events=[
            dg.AssetObservation(domain_yaml.key, partition=name, tags={"dagster/data_version": version})
            for name, version in versions.items()
            if seen.get(name) != version
        ],
        cursor=json.dumps(versions),
    )


def _register_domain(folder: Folder, config: Config, entry: str) -> None:
    for spec in specs_for(folder, config.model_copy(update={"domains": (entry,)}), config):
        known = build_specs(folder).get(spec.name)
        if not known or (known.source, known.configured) != (spec.source, spec.configured):
            with if_free(folder, spec.name) as free:  # a sensor cannot wait for a build; it tries again
                if free:
                    register_spec(folder, spec)


@dg.run_status_sensor(
    run_status=dg.DagsterRunStatus.SUCCESS,
    request_job=evaluate_agent,
    minimum_interval_seconds=5,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Starts evaluate_agent for each agent in the config when a build that asked for it has passed.",
)
# This kind of sensor wraps no error, and after a FailedTick it would never move on to the next run.
@own_errors()
def evaluate_after_build(context: dg.RunStatusSensorContext, store: Store, models: Models) -> dg.SensorResult:
    run = context.dagster_run
    asked = _evaluation_of(run)
    # A backfill of assets runs outside any job of ours, so only its run config can ask for the agents.
    built = validated_tasks.key in (run.asset_selection or ())
    if run.job_name != benchmark_domain.name and not (
        asked.given() and built and run.job_name != regenerate_domain.name
    ):
        return dg.SensorResult(skip_reason="That run asked for no evaluation.")
    run_config = rollouts_config(asked.model_copy(update={"budget_key": asked.budget_key or launch_id(run)}))
    config, domain = models.settings(asked), run.tags["dagster/partition"]
    configured = config.agents()
    with suppress(InputError):  # each agent's run says so, where it is seen
        build = chosen_build(store.folder, domain, config.build)
        configured = config.agents(build.kinds)
        configured = with_workflows(store.folder, build, configured)
    for agent in configured:
        register_agent(store.folder, agent)
    return dg.SensorResult(
        dynamic_partitions_requests=[agents.build_add_request([agent.slug for agent in configured])],
        run_requests=[
            dg.RunRequest(
                run_key=f"{run.run_id}/{agent.slug}",
                partition_key=pair_key(domain, agent.slug),
                run_config=run_config,
            )
            for agent in configured
        ],
    )


def _evaluation_of(run: dg.DagsterRun) -> EvaluationSettings:
    launched: Mapping[str, Any] = run.run_config
    config = {"evaluation": launched.get("resources", {}).get("evaluation", {})}
    with dg.build_resources(
        {"evaluation": Evaluation.configure_at_launch()}, resource_config=config
    ) as built:
        evaluation: Evaluation = built.evaluation
        return evaluation.part(EvaluationSettings)


@dg.sensor(
    job=publish_report,
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Writes the report again once `scores` or `levels` has been materialized, one run at a time.",
)
@own_errors(FailedTick)
def report_after_scores(context: dg.SensorEvaluationContext, store: Store) -> dg.RunRequest | dg.SkipReason:
    events = context.instance.get_latest_materialization_events([scores.key, levels.key])
    event = max(filter(None, events.values()), key=lambda event: event.timestamp, default=None)
    if not event or is_current(store.folder):
        return dg.SkipReason("The report is up to date.")
    unfinished = dg.RunsFilter(
        job_name=publish_report.name, statuses=[dg.DagsterRunStatus.QUEUED, *UNDER_WAY]
    )
    if context.instance.get_runs(unfinished, limit=1):
        return dg.SkipReason("The report is being written.")
    return dg.RunRequest(run_key=f"{event.run_id}/{event.timestamp}")


@dg.sensor(
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Fails each run whose process is gone, which frees its place in the queue.",
)
@own_errors(FailedTick)
def clear_dead_runs(context: dg.SensorEvaluationContext, store: Store) -> dg.SkipReason:
    ended = end_dead_runs(context.instance, store.folder)
    return dg.SkipReason(f"Cleared {', '.join(ended)}." if ended else "No run is dead.")
