"""Replies that are not a model's plain words."""

from tests.agents.servers import fails, says

UNGRADED = [fails(400, "No such parameter."), says("Half a rep", finish="abort")]
GRADED = [
    fails(400, "This model's maximum context length is 8 tokens.", "context_length_exceeded"),
    says("Half a rep", finish="length"),
]


def with_faults(run):
    """The run's policy, with one of these as its first reply to some tasks, and the verdicts that should follow."""
    alone = [task for task in run.build.tasks if not task.pair]
    faults = dict(zip((task.instruction for task in alone[:4]), [*UNGRADED, *GRADED], strict=True))
    struck = {task.id: faults[task.instruction] for task in run.build.tasks if task.instruction in faults}

    def respond(request):
        return faults.get(request["messages"][1]["content"]) or run.policy.respond(request)

    verdicts = run.passed | dict.fromkeys(struck, False)
    return respond, {id: passed for id, passed in verdicts.items() if struck.get(id) not in UNGRADED}
