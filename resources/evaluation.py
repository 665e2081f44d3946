"""Run config that a build hands on to the runs that it starts."""

from enum import StrEnum
from typing import get_args

import dagster as dg
from pydantic import Field

from ebench.domain.modes import AGENT_MODES
from ebench.environment.perturbations import Family
from ebench.resources.models import Models
from ebench.run_config import EvaluationSettings

# Dagster refuses a launch with a wrong member of an enum. It cannot check a list of literals.
Mode = StrEnum("Mode", AGENT_MODES)  # type: ignore[misc]
Perturbation = StrEnum("Perturbation", get_args(Family))  # type: ignore[misc]
_FIELDS = EvaluationSettings.model_fields


class Evaluation(dg.ConfigurableResource, EvaluationSettings):  # type: ignore[type-arg]
    """For the rollouts that follow a benchmark_domain run. What is left out comes from benchmark.yaml.

    The budget is for the whole launch: every agent, and every domain of a backfill.
    """

    modes: list[Mode] | None = Field(default=None, description=_FIELDS["modes"].description)  # type: ignore[assignment]
    perturb: list[Perturbation] | None = Field(default=None, description=_FIELDS["perturb"].description)  # type: ignore[assignment]

    def check(self, models: Models) -> None:
        """Refuses before the build what would otherwise show only after it."""
        if self.given():
            models.settings(self.part(EvaluationSettings)).agents()
