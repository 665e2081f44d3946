"""Tasks that a user writes out in a domain's YAML."""

from ebench.tasks.written.candidates import written_candidates
from ebench.tasks.written.problems import is_free_name, program_problems, written_problems

__all__ = ["is_free_name", "program_problems", "written_candidates", "written_problems"]
