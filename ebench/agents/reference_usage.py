"""The tokens that a model would use if it made just the reference's calls."""

from ebench.agents.routes import scripted_turns
from ebench.environment import Environment, Mode
from ebench.environment.modes import ModeSpec
from ebench.environment.perturbations import Perturbation
from ebench.models.budget import guess_tokens
from ebench.tasks.task import Task


def reference_usage(environment: Environment, task: Task, mode: Mode | ModeSpec = "tools") -> tuple[int, int]:
    """Input and output, guessed from bytes. Every turn sends the tools and the whole history again."""
    with task.episode(environment, mode) as episode:
        history = guess_tokens([episode.tools, episode.messages])
        sent, written = history, 0
        for turn in scripted_turns(Perturbation(environment), task, mode):
            for tool, arguments in turn:
                size = guess_tokens({"function": {"name": tool, "arguments": arguments}})
                written += size
                history += size + guess_tokens({"content": episode.call(tool, arguments).text})
            sent += history
    return sent, written
