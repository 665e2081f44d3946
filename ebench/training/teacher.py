"""Reasoning from a model, which is shown a trace only up to the calls that it is to explain."""

from dataclasses import replace

from ebench.authoring.role_models import RoleModels
from ebench.environment import Environment
from ebench.messages import Message
from ebench.models.protocol import NoReply
from ebench.models.spec import Model
from ebench.training.trace import Trace, tools_text, unobserved


async def taught(environment: Environment, role_models: RoleModels, teacher: Model, trace: Trace) -> Trace:
    """A turn keeps its plain reasoning if the teacher's mentions what was not yet observed."""
    messages, tools = list(trace.messages), tools_text(environment, trace)
    for place, message in enumerate(trace.messages):
        if not message.get("tool_calls"):
            continue
        past = "\n".join(map(_line, messages[1:place]))
        request = f"{past}\n\nThe next calls:\n{_line(message | {'content': ''})}"
        opening = role_models.opening("teacher", teacher, request, product=messages[0]["content"])
        try:
            reply = await role_models.speaker("teacher", teacher, 0).reply(opening, ())
        except NoReply:
            break
        text = str(reply.message.get("content") or "").strip()
        if text and reply.stop == "finished" and not unobserved(text, trace.messages, place, tools):
            messages[place] = message | {"content": text}
    return replace(trace, messages=tuple(messages))


def _line(message: Message) -> str:
    calls = [f"{c['function']['name']}({c['function']['arguments']})" for c in message.get("tool_calls", ())]
    return "\n".join([f"{message['role']}: {message['content']}"] * bool(message["content"]) + calls)
