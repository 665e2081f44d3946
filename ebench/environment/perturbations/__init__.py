"""Seeded perturbations of what an agent meets (ToolRobustBench). None changes what a task asks for."""

from ebench.environment.perturbations.perturbation import Family, Perturbation, perturbation_of

__all__ = ["Family", "Perturbation", "perturbation_of"]
