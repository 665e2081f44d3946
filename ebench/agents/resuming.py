"""Going on with a trial that was stopped. An episode follows from its replies, so only those are kept."""

import json
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, Protocol

from ebench.messages import Message
from ebench.models.protocol import NoReply, Reply, Speaker
from ebench.models.usage import Usage


class KeptReplies(Protocol):
    """The replies of the trials that have not ended, each as a line of text."""

    def read(self, task_id: str, number: int) -> tuple[str, ...]: ...

    def add(self, task_id: str, number: int, reply: str) -> None: ...


class Resuming:
    """Gives the kept replies again, at no cost, and then the speaker's own, which it has kept."""

    def __init__(self, speaker: Speaker, kept: Sequence[str], keep: Callable[[str], None]) -> None:
        self._speaker, self._keep = speaker, keep
        self._kept = deque(map(_reply, kept))
        self._unanswered: Usage | None = None

    async def reply(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        while self._kept and self._kept[0].stop == "paused":
            self._unanswered = self._with_unanswered(self._kept.popleft().usage)
        try:
            reply = self._kept.popleft() if self._kept else await self._fresh(messages, tools)
        except NoReply as ending:
            ending.usage = self._with_unanswered(ending.usage) if ending.usage else self._unanswered
            raise
        reply, self._unanswered = replace(reply, usage=self._with_unanswered(reply.usage)), None
        return reply

    async def _fresh(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]]) -> Reply:
        try:
            reply = await self._speaker.reply(messages, tools)
        except NoReply as ending:
            if ending.stop == "paused" and ending.usage:  # between a billed request and its retry
                self._keep(json.dumps(asdict(Reply({}, ending.usage, "paused"))))
            raise
        self._keep(json.dumps(asdict(reply)))
        return reply

    def _with_unanswered(self, usage: Usage) -> Usage:
        return self._unanswered + usage if self._unanswered else usage


def _reply(line: str) -> Reply:
    fields = json.loads(line)
    return Reply(**fields | {"usage": Usage(**fields["usage"])})
