"""For harnesses in which an agent's plain message never reaches the user: a tool that carries it."""

from collections.abc import Mapping
from typing import Any

from ebench.environment import Episode, Result
from ebench.environment.toolbox import Schema, function_schema
from ebench.messages import Message, encodable

_DOES = "Sends the user a plain reply, and returns their answer. If they have none, the task is over."
_NOTE = "Here the user sees no plain reply unless you send it with {}. Send your last one that way too."
OVER = "The user has nothing to add, and the task is over."


class Replying:
    """An episode that is played by calls alone."""

    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self.tools: list[Schema] = episode.tools
        self.reply_tool = "reply_to_user"
        while any(tool["function"]["name"] == self.reply_tool for tool in self.tools):
            self.reply_tool = f"ebench_{self.reply_tool}"
        self.tools.append(function_schema(self.reply_tool, _DOES, message={"type": "string"}))

    @property
    def messages(self) -> list[Message]:
        system, *rest = self._episode.messages
        return [system | {"content": f"{system['content']}\n\n{_NOTE.format(self.reply_tool)}"}, *rest]

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Result:
        if tool != self.reply_tool:
            return self._episode.call(tool, arguments)
        if arguments.keys() != {"message"} or not isinstance(message := arguments["message"], str):
            return Result(False, error=f"{tool} takes one argument, message, which is text.")
        if (answer := self._episode.say(encodable(message).strip())) is None:
            self._episode.close()
        return Result(True, OVER if answer is None else answer)
