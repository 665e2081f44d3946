"""What is kept of one attempt at one task."""

import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ebench.grading import Activity
from ebench.messages import Message, Stop
from ebench.models.usage import Usage


@dataclass(frozen=True)
class Trial:
    """An attempt, without a verdict. An outside agent's needs only the first four fields."""

    task_id: str
    number: int
    """From 1."""
    stop_reason: Stop
    activity: Activity = field(default_factory=Activity)
    messages: tuple[Message, ...] = ()
    """The transcript, in OpenAI's format."""
    usage: tuple[Usage, ...] = ()
    """One for each turn, with its retries, and one more if requests were billed for a turn that never came."""
    turns: int = 0
    calls: int = 0
    """Tool calls that the agent emitted, whether or not they worked."""
    failed_calls: int = 0
    code_calls: int = 0
    """Those of the calls that went to `exec_code` or to a workflow."""
    inner_calls: int = 0
    sandbox_gaps: int = 0
    """Runs that failed on valid Python. Only the sandbox of earlier releases had any."""
    invented_calls: int = 0
    agreement: float | None = None
    stage: str | None = None
    error: str | None = None
    seconds: float | None = None
    cut_offs: int = 0
    """Replies that reached the limit on output tokens."""
    ended_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))
    attempt: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def executed(self) -> float | None:
        """The share of its calls that worked."""
        return 1 - self.failed_calls / self.calls if self.calls else None

    @property
    def evaluated(self) -> bool:
        """Whether the state reached is the agent's own doing, and so can be graded."""
        return self.stop_reason not in ("provider_fault", "not_started", "paused", "probe")
