"""The user's side of an episode: the tools that a scenario adds, and what was said through them."""

import json
from collections.abc import Callable
from typing import Any

from ebench.domain import Cell
from ebench.domain.names import quoted
from ebench.environment.arguments import Argument, BadArguments, read_arguments
from ebench.environment.environment import Environment
from ebench.environment.integrity import no_such
from ebench.environment.journal import Journal
from ebench.environment.scenario import Scenario
from ebench.environment.toolbox import Extra, Schema
from ebench.environment.user_tools import ASK_USER, DECLINE, SUBMIT_ANSWER, TELL_USER
from ebench.grading import Decline, Pause
from ebench.grading.answers import read_as

_MAX_CHARACTERS = 100_000
_FORMS = {"number": "a number", "string": "one name", "array": "a list of names"}


class Dialogue:
    def __init__(self, environment: Environment, journal: Journal, scenario: Scenario) -> None:
        self._environment, self._journal, self._scenario = environment, journal, scenario
        self.replies_given = 0
        self.answer: Any = None
        self.declined: dict[Cell, Decline] = {}
        self.pauses: list[Pause] = []
        self._told = self._last_words = ""

    @property
    def closing(self) -> str:
        """An agent that has used `tell_user` often ends on a mere "Done", so both count."""
        return "\n".join(filter(None, [self._told, self._last_words]))

    def stop(self, message: str) -> str | None:
        """The user's next reply. With none left, the message is the closing one."""
        reply = self._next_reply()
        self._last_words = message if reply is None else ""
        return reply

    def tools(self) -> list[Extra]:
        actions: dict[str, Callable[[Schema, dict[str, Any]], Any]] = {
            SUBMIT_ANSWER: self._submit,
            ASK_USER: self._ask,
            DECLINE: self._decline,
            TELL_USER: self._tell,
        }

        def extra(schema: Schema) -> Extra:
            action, takes = actions[schema["function"]["name"]], schema["function"]["parameters"]
            return Extra(schema, lambda given: action(takes["properties"], given))

        return [extra(schema) for schema in self._scenario.tools_among(actions).values()]

    def _next_reply(self) -> str | None:
        if self.replies_given == len(self._scenario.replies):
            return None
        self._pause(answered=True)
        self.replies_given += 1
        return self._scenario.replies[self.replies_given - 1]

    def _ask(self, _: Schema, given: dict[str, Any]) -> str:
        read_arguments([Argument("question", "text")], given)
        if reply := self._next_reply():
            return reply
        if not self._goes_on_asking():
            self._pause(answered=False)
        return "The user has nothing to add."

    def _goes_on_asking(self) -> bool:
        """Questions in a row are one question, as they would be in one plain reply."""
        return [(call.tool, call.fault) for call in self._journal.log[-2:-1]] == [(ASK_USER, None)]

    def _pause(self, *, answered: bool) -> None:
        if all(pause.answered for pause in self.pauses):
            self.pauses.append(Pause(self._journal.changes(self._environment.domain), answered))

    def _tell(self, _: Schema, given: dict[str, Any]) -> dict[str, bool]:
        self._told = str(read_arguments([Argument("message", "text")], given)["message"])
        return {"ok": True}

    def _submit(self, takes: Schema, given: dict[str, Any]) -> dict[str, bool]:
        if set(given) != {"answer"} or given["answer"] is None:
            raise BadArguments(f"{SUBMIT_ANSWER} takes one argument, answer.")
        answer, form = _plain(given["answer"]), takes["answer"].get("type")
        # As any tool does. Taken in silence, a right answer in another form would fail.
        if form and read_as(form, answer) is None:
            raise BadArguments(f"answer must be {_FORMS[form]}, with no other words.")
        self.answer = answer
        return {"ok": True}

    def _decline(self, takes: Schema, given: dict[str, Any]) -> dict[str, bool]:
        domain, arguments = (
            self._environment.domain,
            [Argument("rule", "text", values=(*takes["rule"]["enum"],))],
        )
        if table := self._scenario.requests:
            [key] = domain.tables[table].primary_key
            arguments.append(Argument("request", domain.type_of(table, key)))
        values = read_arguments(arguments, given)
        request = values.get("request")
        if table and not self._environment.query(
            self._journal, f"SELECT 1 FROM {quoted(table)} WHERE {quoted(key)} = :key", {"key": request}
        ):
            raise no_such(domain, table, [key], (request,))
        self.declined[request] = Decline(str(values["rule"]), request)
        return {"ok": True}


def _plain(answer: Any) -> Any:
    try:
        text = json.dumps(
            list(answer) if isinstance(answer, set) else answer, allow_nan=False, ensure_ascii=False
        )
        fits = len(text.encode()) <= _MAX_CHARACTERS
    except (TypeError, ValueError, RecursionError):
        fits = False
    if not fits:
        raise BadArguments("The answer must be a number, a name or a list of names.")
    return json.loads(text)
