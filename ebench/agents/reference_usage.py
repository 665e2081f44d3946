"""The tokens that a model would use if it made just the reference's calls."""

from itertools import groupby

from ebench.environment import Environment, Mode
from ebench.environment.code_mode import EXEC_CODE
from ebench.models.budget import guess_tokens
from ebench.tasks.task import Call, Task


def reference_usage(environment: Environment, task: Task, mode: Mode = "tools") -> tuple[int, int]:
    """Input and output, guessed from bytes. Every turn sends the tools and the whole history again."""
    calls = [Call(EXEC_CODE, {"code": task.solution}, writes=True)] if mode == "code" else task.reference
    with task.episode(environment, mode) as episode:
        history = guess_tokens([episode.tools, episode.messages])
        sent, written = history, 0
        for _, turn in groupby(calls, key=lambda call: call.round):
            for call in turn:
                size = guess_tokens({"function": {"name": call.tool, "arguments": call.arguments}})
                written += size
                history += size + guess_tokens({"content": episode.call(call.tool, call.arguments).text})
            sent += history
    return sent, written
