"""Runs Python that is not ours, with no files, network or environment."""

from ebench.sandbox.session import Limits, ProgramError, Session, run_program

__all__ = ["Limits", "ProgramError", "Session", "run_program"]
