"""How an agent went about a task, beside the reference. None of it decides a verdict."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ebench.environment.arguments import as_mapping, read_arguments
from ebench.environment.environment import Environment
from ebench.grading import LoggedCall

Stage = Literal["tool_selection", "schema_grounding", "argument_binding", "feedback_handling", "task"]
_Key = tuple[str, int, Hashable]
"""A call's tool, its page, and its other arguments as they are stored."""


@dataclass(frozen=True)
class CallAnalysis:
    invented_calls: int
    agreement: float | None
    """The F1 score of the distinct calls that executed, against the reference's."""
    stage: Stage
    """Where its calls first went wrong for good, if it failed. A diagnosis may overrule it."""


def call_analysis(
    environment: Environment, log: Sequence[LoggedCall], reference: Iterable[tuple[str, Any]]
) -> CallAnalysis:
    def key(tool: str, arguments: Any) -> _Key:
        values = read_arguments(environment.tools[tool].arguments, as_mapping(arguments))
        return (
            tool,
            int(values.pop("page", 1) or 1) if environment.tools[tool].spec.paged else 1,
            tuple(values.values()),
        )

    log = [entry for entry in log if entry.tool in environment.tools or entry.fault in ("invented", "decoy")]
    wanted = {key(tool, arguments) for tool, arguments in reference if tool in environment.tools}
    done = {key(entry.tool, entry.arguments) for entry in log if not entry.fault}
    return CallAnalysis(
        invented_calls=sum(entry.fault == "invented" for entry in log),
        agreement=2 * len(wanted & done) / (len(wanted) + len(done)) if wanted else None,
        stage=_stage(environment, log, wanted, done),
    )


def _stage(environment: Environment, log: Sequence[LoggedCall], wanted: set[_Key], done: set[_Key]) -> Stage:
    """A fault that the agent recovered from is passed over."""
    needed, used = {key[0] for key in wanted}, {key[0] for key in done}
    short = {key[0] for key in wanted - done}
    last_success = {entry.tool: place for place, entry in enumerate(log) if not entry.fault}
    for place, entry in enumerate(log):
        if entry.fault in ("invented", "decoy") and needed - used:
            return "tool_selection"
        if entry.fault == "arguments" and last_success.get(entry.tool, -1) < place:
            return "schema_grounding"
        if entry.fault == "refused" and entry.tool in short:
            return "argument_binding"
        if entry.fault == "injected" and not entry.handled:
            return "feedback_handling"
    if any((tool, page - 1, rest) in done for tool, page, rest in wanted - done):
        return "feedback_handling"
    writers = {name for name, tool in environment.domain.tools.items() if tool.writes}
    return "tool_selection" if writers & (needed - used) and writers & (used - needed) else "task"
