"""Runs Python that is not ours, with no files, network or environment."""

from ebench.sandbox.limits import Limits, ProgramError
from ebench.sandbox.programs import run_program
from ebench.sandbox.session import Session

__all__ = ["Limits", "ProgramError", "Session", "run_program"]
