"""Run config that a build hands on to the runs that it starts."""

import dagster as dg

from ebench.run_config import EvaluationSettings


class Evaluation(dg.ConfigurableResource, EvaluationSettings):  # type: ignore[type-arg]
    """For the rollouts that follow a benchmark_domain run. What is left out comes from benchmark.yaml.

    The budget is for the whole launch: every agent, and every domain of a backfill.
    """
