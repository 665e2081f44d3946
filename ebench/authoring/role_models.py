"""The models of one build. Each request is answered from the store if it can be, and paid for otherwise."""

from __future__ import annotations

import asyncio
import hashlib
import json
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from ebench.agents.probe import probe
from ebench.authoring.bill import Charge, summed
from ebench.authoring.prompting import prompt
from ebench.authoring.roles import Roles
from ebench.compute.signals import run_interruptibly
from ebench.errors import Unfinished
from ebench.messages import Message, encodable
from ebench.models.allowance import Allowance
from ebench.models.budget import Budget
from ebench.models.destinations import key_notice
from ebench.models.protocol import MeterableSpeaker, NoReply, Reply, Speaker
from ebench.models.spec import Model
from ebench.models.usage import Usage

Result = TypeVar("Result")
Tools = Sequence[dict[str, Any]]
_KEPT = "Every reply so far is stored, so the same command goes on from here."


@dataclass(frozen=True)
class RoleReply:
    """What came of one request."""

    role: str
    model: str
    reply: Reply
    ending: str | None = None
    """Why there was no message, such as a full context."""


class ReplyStore(Protocol):
    def get(self, key: str) -> RoleReply | None: ...

    def put(self, key: str, answer: RoleReply) -> None: ...


@dataclass(frozen=True)
class Terms:
    """How models may be called. None of it changes what is built."""

    budget: Callable[[Model], Budget | None] = lambda model: None
    concurrency: int = 8
    probing: bool = True
    offline: bool = False
    tell: Callable[[str], None] = lambda line: None


@dataclass
class _Connection:
    """One model's connection, which its roles share."""

    client: MeterableSpeaker
    allowance: Allowance
    probed: bool
    slots: asyncio.Semaphore = field(init=False)
    probing: asyncio.Lock = field(init=False)
    loop: asyncio.AbstractEventLoop | None = None


@dataclass(frozen=True)
class _FunctionSpeaker:
    ask: Callable[[Sequence[Message], Tools], Awaitable[Reply]]

    async def reply(self, messages: Sequence[Message], tools: Tools) -> Reply:
        return await self.ask(messages, tools)


class RoleModels:
    def __init__(self, roles: Roles, prompts: Mapping[str, str], replies: ReplyStore, terms: Terms) -> None:
        self.roles = roles
        self._terms = terms
        self._prompts = prompts
        self._replies = replies
        self._connections: dict[str, _Connection] = {}
        self._used: dict[str, Charge] = {}
        self._stopped: BaseException | None = None

    def opening(self, name: str, model: Model, request: str, /, **values: object) -> list[Message]:
        """The system and user messages that start a conversation."""
        system = "\n\n".join(filter(None, [prompt(name, self._prompts, **values), model.system_prompt]))
        return [{"role": "system", "content": system}, {"role": "user", "content": request}]

    def fingerprint(self, name: str) -> object:
        """All that decides what a role is asked and answers."""
        model = getattr(self.roles, name)
        return model and [model.voice, prompt(name, self._prompts)]

    def speaker(self, role: str, model: Model, sample: object) -> Speaker:
        """Equal requests get independent replies only if `sample` differs."""

        async def ask(messages: Sequence[Message], tools: Tools) -> Reply:
            request = json.dumps([model.voice, role, sample, messages, tools], sort_keys=True)
            key = hashlib.sha256(request.encode()).hexdigest()[:32]
            answer = self._replies.get(key) or await self._ask_model(key, role, model, messages, tools)
            if answer.ending is None or answer.reply.usage != Usage():
                self._used[key] = Charge.of(role, model.model, answer.reply.usage)
            if answer.ending is not None:
                raise NoReply(answer.reply.stop, answer.ending)
            return answer.reply

        return _FunctionSpeaker(ask)

    def run(self, conversations: Iterable[Awaitable[Result]]) -> list[Result]:
        """Runs them side by side. After a fault, requests in flight still end, so that none is lost."""

        async def guarded(conversation: Awaitable[Result]) -> Result | None:
            try:
                return await conversation
            except Exception as fault:
                self._stopped = self._stopped or fault
                return None

        async def together() -> list[Any]:
            return await asyncio.gather(*map(guarded, conversations))

        results = run_interruptibly(together())
        if self._stopped:
            raise self._stopped
        return results

    def bill(self) -> list[Charge]:
        """For every reply that was used, whenever it was paid for."""
        return summed(self._used.values())

    async def _ask_model(
        self, key: str, role: str, model: Model, messages: Sequence[Message], tools: Tools
    ) -> RoleReply:
        who = f"The {role} {model.model}"
        if self._terms.offline:
            raise Unfinished(
                f"{who} is needed for a request that has no stored reply, and no model may be called.\n"
                "Build once without --offline or --dry-run, or copy `replies` from the folder that did."
            )
        connection = self._connection(model)
        async with connection.probing:
            if not connection.probed:
                await self._probe(connection, who, model)
        async with connection.slots:
            try:
                answer = RoleReply(role, model.model, await self._send(connection, who, messages, tools))
            except NoReply as ending:
                if ending.stop in ("provider_fault", "paused"):
                    raise Unfinished(f"{who} was stopped. {ending}\n{_KEPT}") from None
                unanswered = Reply({}, ending.usage or Usage(), ending.stop)
                answer = RoleReply(role, model.model, unanswered, encodable(str(ending)))
        self._replies.put(key, answer)
        return answer

    async def _send(
        self, connection: _Connection, who: str, messages: Sequence[Message], tools: Tools
    ) -> Reply:
        if refusal := await connection.allowance.refusal():
            raise Unfinished(f"{who} was stopped. {refusal}\n{_KEPT}")
        if self._stopped:
            raise Unfinished(str(self._stopped))
        with connection.allowance.metering(connection.client) as speaker:
            reply = await speaker.reply(messages, tools)
        return Reply(encodable(reply.message), reply.usage, reply.stop, reply.garbled)

    async def _probe(self, connection: _Connection, who: str, model: Model) -> None:
        async def ask(messages: Sequence[Message], tools: Tools) -> Reply:
            reply, key = await self._send(connection, who, messages, tools), uuid.uuid4().hex
            self._replies.put(key, RoleReply("probe", model.model, reply))
            self._used[key] = Charge.of("probe", model.model, reply.usage)
            return reply

        if self._stopped:
            raise Unfinished(str(self._stopped))
        if fault := (await probe(_FunctionSpeaker(ask))).fault:
            raise Unfinished(f"{who} was stopped. {fault}")
        connection.probed = True

    def _connection(self, model: Model) -> _Connection:
        from ebench.models.client import Client

        name = model.as_model(system_prompt="").model_dump_json()
        if name not in self._connections:
            if notice := key_notice(model):
                self._terms.tell(notice)
            allowance = Allowance(model, self._terms.budget(model), within=True)
            self._connections[name] = _Connection(Client(model), allowance, probed=not self._terms.probing)
        connection = self._connections[name]
        if connection.loop is not asyncio.get_running_loop():  # each `run` has a loop of its own
            connection.loop, connection.probing = asyncio.get_running_loop(), asyncio.Lock()
            connection.slots = asyncio.Semaphore(model.concurrency or self._terms.concurrency)
        return connection
