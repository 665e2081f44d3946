"""The assets, jobs, schedule, sensors and resources as one set of definitions."""

import dagster as dg

from ebench.assets.report import report
from ebench.assets.source import domain_yaml
from ebench.assets.training_traces import training_traces
from ebench.assets.workflows import workflows
from ebench.pipelines.jobs import (
    BUILD_ASSETS,
    CALIBRATION_ASSETS,
    EVALUATION_ASSETS,
    benchmark_domain,
    build_target_set,
    calibrate_agent,
    evaluate_agent,
    evaluate_and_calibrate,
    mine_workflows,
    publish_report,
    record_traces,
    regenerate_domain,
)
from ebench.pipelines.nightly import nightly_schedule, report_nights
from ebench.pipelines.sensors import clear_dead_runs, evaluate_after_build, report_after_scores, watch_config
from ebench.resources.authoring import Authoring
from ebench.resources.calibration import Calibrating
from ebench.resources.compute import Compute
from ebench.resources.evaluation import Evaluation
from ebench.resources.models import Models
from ebench.resources.store import Store


def assemble(out: str, config: str | None) -> dg.Definitions:
    return dg.Definitions(
        assets=[
            domain_yaml,
            *BUILD_ASSETS,
            *EVALUATION_ASSETS,
            *CALIBRATION_ASSETS,
            report,
            training_traces,
            workflows,
        ],
        jobs=[
            regenerate_domain,
            evaluate_agent,
            benchmark_domain,
            calibrate_agent,
            evaluate_and_calibrate,
            build_target_set,
            publish_report,
            record_traces,
            mine_workflows,
        ],
        schedules=[nightly_schedule(Models(config=config))],
        sensors=[watch_config, evaluate_after_build, report_after_scores, report_nights, clear_dead_runs],
        resources={
            "store": Store(root=out),
            "models": Models(config=config),
            "evaluation": Evaluation(),
            "authoring": Authoring(),
            "calibration": Calibrating(),
            "compute": Compute(config=config),
        },
        # The steps of a run follow one another, and a process for each would repeat seconds of imports.
        executor=dg.in_process_executor,
    )
