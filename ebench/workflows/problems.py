"""Why a file of workflows cannot be offered."""

from collections.abc import Iterable

from ebench.environment import Environment
from ebench.environment.code_mode import LIMITS
from ebench.sandbox import ProgramError, Session
from ebench.tasks import Task
from ebench.workflows.leaks import leaks
from ebench.workflows.library import BadWorkflow
from ebench.workflows.mode import workflows_for


def problems(environment: Environment, source: str, tasks: Iterable[Task]) -> list[str]:
    """Each as "line: cause"."""
    try:
        if not workflows_for(environment, source):
            return ["1: It holds no workflow. Add a function whose name starts with no underscore."]
        Session(environment.domain.now, LIMITS).evaluate(f"{source}\n\nNone", {}, {})
    except BadWorkflow as error:
        return [str(error)]
    except ProgramError as error:
        return [f"1: It fails before any workflow is called.\n{error}"]
    return list(leaks(environment, source, tasks))
