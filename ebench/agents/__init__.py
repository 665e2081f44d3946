"""Agents and their trials. `batch.play_all` is imported apart, so that reading a config stays quick."""

from ebench.agents.spec import Agent
from ebench.agents.trial import Trial
from ebench.models.spec import BASELINES, Model
from ebench.models.usage import Usage

__all__ = ["BASELINES", "Agent", "Model", "Trial", "Usage"]
