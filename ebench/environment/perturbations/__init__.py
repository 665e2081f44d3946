"""Seeded perturbations of what an agent meets (ToolRobustBench). None changes what a task asks for."""

from ebench.environment.perturbations.perturbation import Perturbation

__all__ = ["Perturbation"]
