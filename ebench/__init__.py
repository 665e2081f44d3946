"""An open factory for benchmarks of tool-using LLM agents."""

from ebench.api import levels, load, scores, stream, task, trials
from ebench.errors import InputError

__all__ = ["InputError", "levels", "load", "scores", "stream", "task", "trials"]
