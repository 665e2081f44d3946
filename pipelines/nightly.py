"""The nightly schedule, the sensor that reports each night, and one night run in this process."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import dagster as dg

from ebench.assets.own_errors import FailedTick, own_error, own_errors
from ebench.assets.partitions import add_partitions, pair_key
from ebench.errors import InputError
from ebench.pipelines.dead_runs import KILLED
from ebench.pipelines.jobs import (
    EVALUATION_ASSETS,
    calibrate_agent,
    calibration_config,
    evaluate_agent,
    evaluate_and_calibrate,
    rollouts_config,
)
from ebench.pipelines.webhook import notify
from ebench.resources.models import Models
from ebench.resources.store import Store
from ebench.running.nights import night_calibration, night_settings, plan_night
from ebench.schedule import Nightly
from ebench.scoring.regressions import night_report
from ebench.store import Folder
from ebench.store.nights import Night, Report, nights, read_night, save_night

if TYPE_CHECKING:
    from ebench.pipelines.runner import Runner

TAG = "ebench/night"
# The scheduler creates a night's runs one by one. One that is still missing after this never will be.
_LAUNCHING = timedelta(minutes=15)
# A night is reported as it stands once a run has hung, or waited in the queue, for so long.
_OVERDUE = timedelta(hours=24)
_RELOAD = "nightly.calibrate is new in the config. Reload the definitions in the UI for it to take effect."


def nightly_schedule(models: Models) -> dg.ScheduleDefinition:
    try:
        loaded = models.settings().nightly
    except InputError:  # a broken config must not take the UI down; the tick reports it
        loaded = Nightly()

    @dg.schedule(
        job=evaluate_and_calibrate if loaded.calibrate else evaluate_agent,
        cron_schedule=loaded.cron,
        execution_timezone=loaded.timezone,
        default_status=dg.DefaultScheduleStatus["RUNNING" if loaded.enabled else "STOPPED"],
        description="Fresh trials of every configured agent on the frozen tasks, under that night's label.",
    )
    @own_errors(FailedTick)
    def nightly(
        context: dg.ScheduleEvaluationContext, store: Store, models: Models
    ) -> list[dg.RunRequest] | dg.SkipReason:
        tick = context.scheduled_execution_time.astimezone(UTC).astimezone(ZoneInfo(loaded.timezone))
        # An hour comes twice when the clocks go back.
        folder, label = store.folder, f"night-{tick:%Y-%m-%d-%H%M}" + "b" * tick.fold
        # A tick may be evaluated again, after a crash or a preview. It is fixed once it has a run.
        if not (night := read_night(folder, label)) or not _runs(context.instance, night):
            try:
                config = models.settings()
                if loaded.enabled and not config.nightly.enabled:
                    return dg.SkipReason("nightly.enabled is no longer true in the config.")
                night = plan_night(folder, config, label, tick, scheduled=True)
                if night.calibrated and not loaded.calibrate:
                    night = night.model_copy(update={"calibrated": (), "faults": (*night.faults, _RELOAD)})
            except InputError as error:
                night = Night(label=label, started=tick, scheduled=True, faults=(str(error),))
            save_night(folder, night)
        if not night.pairs:
            raise InputError("\n".join(night.faults))
        add_partitions(context.instance, list(night.builds), night.agents)
        return [_request(night, *pair, with_levels=bool(loaded.calibrate)) for pair in night.pairs]

    return nightly


def _request(night: Night, domain: str, agent: str, *, with_levels: bool) -> dg.RunRequest:
    calibrated = (domain, agent) in night.calibrated
    more = calibration_config(night_calibration(night)) if calibrated else {}
    return dg.RunRequest(
        run_key=f"{night.label}/{domain}/{agent}",
        partition_key=pair_key(domain, agent),
        run_config=rollouts_config(night_settings(night, domain)) | more,
        tags={TAG: night.label},
        asset_selection=[asset.key for asset in EVALUATION_ASSETS]
        if with_levels and not calibrated
        else None,
    )


@dg.sensor(
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
    description="Keeps the report of each scheduled night whose runs have ended, and calls the webhook if it was bad.",
)
@own_errors(FailedTick)
def report_nights(context: dg.SensorEvaluationContext, store: Store) -> dg.SkipReason:
    now = datetime.now(UTC)
    changed = context.instance.get_run_records(dg.RunsFilter(updated_after=now - _OVERDUE))
    active = {record.dagster_run.tags.get(TAG) for record in changed}
    for night in nights(store.folder):
        if not night.scheduled or (night.report and night.label not in active):
            continue
        records = _runs(context.instance, night)
        if not _is_due(night, records, now):
            continue
        latest = _latest(records)
        failures = {
            pair: _failure(context.instance, run)
            for pair in night.pairs
            if (run := latest.get(pair_key(*pair))) and run.is_finished and not run.is_success
        }
        report = close_night(store.folder, night, failures, context.log.error)
        # One a tick, because a sensor has only a minute.
        return dg.SkipReason(report.text(night.label))
    return dg.SkipReason("No night has ended since the last report.")


def _is_due(night: Night, records: Sequence[dg.RunRecord], now: datetime) -> bool:
    """Deadlines count from the launch, since the UI can launch a tick of any date, and launch it again."""
    if not records:  # the tick failed, or was only previewed
        return not night.report and not night.pairs and night.started <= now
    if night.report and not (night.reported and _ended_after(records, night.reported)):
        return False
    since_launch = now - records[0].create_timestamp
    launching = len(_latest(records)) < len(night.pairs) and since_launch < _LAUNCHING
    running = any(
        not record.dagster_run.is_finished and now - record.create_timestamp < _OVERDUE for record in records
    )
    return not launching and not running


def _ended_after(records: Sequence[dg.RunRecord], time: datetime) -> bool:
    return any(record.end_time and record.end_time > time.timestamp() for record in records)


def run_night(runner: Runner, night: Night, say: Callable[[str], None]) -> dict[tuple[str, str], str]:
    """Runs what the schedule would, one run after another. Returns why runs failed, by domain and agent."""
    add_partitions(runner.instance, list(night.builds), night.agents)
    failures: dict[tuple[str, str], list[str]] = {pair: [] for pair in night.pairs}
    runs = [(evaluate_agent, pair, rollouts_config(night_settings(night, pair[0]))) for pair in night.pairs]
    runs += [
        (calibrate_agent, pair, calibration_config(night_calibration(night))) for pair in night.calibrated
    ]
    for job, (domain, agent), run_config in runs:
        try:
            run = runner.execute(job.name, pair_key(domain, agent), run_config, {TAG: night.label})
        except InputError as error:
            failures[domain, agent].append(str(error))
            continue
        if (counts := run.trial_counts) and counts.stopped:
            say(f"{domain}: {agent} was stopped. {counts.stopped}")
        if unfinished := run.metadata.get("levels", {}).get("unfinished"):
            say(f"{domain}: the calibration of {agent} is not finished. {unfinished}")
        failures[domain, agent] += run.failures
    return {pair: " ".join(found) for pair, found in failures.items() if found}


def close_night(
    folder: Folder, night: Night, failures: Mapping[tuple[str, str], str], warn: Callable[[str], None]
) -> Report:
    try:
        report = night_report(folder, night, failures)
    except InputError as error:  # a damaged store is the night that most needs reporting
        report = Report(faults=(*night.faults, str(error)), findings=())
    # Before the night is marked as ended: a kill in between repeats the message, and does not lose it.
    if problem := notify(night, report):
        warn(problem)
    save_night(folder, night.model_copy(update={"report": report, "reported": datetime.now(UTC)}))
    return report


def _runs(instance: dg.DagsterInstance, night: Night) -> Sequence[dg.RunRecord]:
    """Newest first."""
    return instance.get_run_records(dg.RunsFilter(tags={TAG: night.label}))


def _latest(records: Sequence[dg.RunRecord]) -> dict[str, dg.DagsterRun]:
    """The newest run of each partition."""
    return {record.dagster_run.tags["dagster/partition"]: record.dagster_run for record in reversed(records)}


def _failure(instance: dg.DagsterInstance, run: dg.DagsterRun) -> str:
    """Only our own words are passed on: another error's text could hold anything."""
    failures = {dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.RUN_FAILURE}
    for entry in instance.all_logs(run.run_id, of_type=failures):
        event = entry.get_dagster_event()
        if own := own_error(event):
            return own.message
        if event.message == KILLED:
            return KILLED
    return f"The run {run.run_id[:8]} ended as {run.status.value.lower()}. `ebench ui` has the details."
