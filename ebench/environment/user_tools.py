"""The wording of the tools that a scenario can add. A task stores it, so a change here alters no build."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ebench.domain import Domain
from ebench.environment.arguments import Argument
from ebench.environment.interface import guidance
from ebench.environment.scenario import Scenario
from ebench.environment.toolbox import Schema, function_schema
from ebench.grading.answers import form_of

SUBMIT_ANSWER, ASK_USER, DECLINE, TELL_USER = USER_TOOLS = (
    "submit_answer",
    "ask_user",
    "decline",
    "tell_user",
)

_ASKING = (
    f"If the request lacks something that only the user knows, ask, with {ASK_USER} or in a plain reply. "
    "Ask only when you must, and never for confirmation."
)
_NOTES = {
    SUBMIT_ANSWER: f"This request is a question. Change nothing, and give the answer with {SUBMIT_ANSWER}.",
    TELL_USER: "Your last message must give the user the facts that the request is about, by name and in "
    "figures. Leave out whatever you considered and ruled out.",
    DECLINE: f"Where a rule below forbids what is asked, do not attempt it: call {DECLINE} with that rule.",
}


def offering(
    domain: Domain,
    tools: Collection[str],
    rules: Mapping[str, str] | None = None,
    requests: str | None = None,
) -> Scenario:
    """A scenario with these tools. `rules` are the grounds for declining, by name."""
    if not tools:
        return Scenario()
    schemas = {
        SUBMIT_ANSWER: _submit_answer({}),
        ASK_USER: function_schema(
            ASK_USER, "Asks the user a question, and returns their reply.", question={"type": "string"}
        ),
        DECLINE: _decline(domain, list(rules or ()), requests),
        TELL_USER: function_schema(
            TELL_USER,
            "Gives the user your closing message, as a last plain reply does. The last one counts.",
            message={"type": "string"},
        ),
    }
    notes = [note for tool, note in _NOTES.items() if tool in tools]
    words = " ".join([guidance(domain, _ASKING * (ASK_USER in tools)), *notes]).lstrip()
    return Scenario(
        tools=tuple(schema for tool, schema in schemas.items() if tool in tools),
        requests=requests,
        guidance="\n".join([words, *(f"- {name}: {text}" for name, text in (rules or {}).items())]),
    )


def rule_text(scenario: Scenario, rule: str) -> str | None:
    """A ground for declining, as the system prompt words it."""
    start = f"- {rule}: "
    lines = (line.removeprefix(start) for line in scenario.guidance.splitlines() if line.startswith(start))
    return next(lines, None)


def typed_for(scenario: Scenario, answer: Any) -> Scenario:
    """Has `submit_answer` take answers of this one's type, which is all that shows of it."""
    if answer is None:
        return scenario
    form = form_of(answer)
    typed = _submit_answer({"type": form, "items": {"type": "string"}} if form == "array" else {"type": form})
    tools = (typed if tool["function"]["name"] == SUBMIT_ANSWER else tool for tool in scenario.tools)
    return replace(scenario, tools=tuple(tools))


def _submit_answer(answer: Schema) -> Schema:
    does = "Gives the user the bare answer to their question, with no other words. The last one counts."
    return function_schema(SUBMIT_ANSWER, does, answer=answer)


def _decline(domain: Domain, rules: list[str], requests: str | None) -> Schema:
    takes: dict[str, Schema] = {"rule": {"type": "string", "enum": rules}}
    what = "the user's request"
    if requests:
        table, what = domain.tables[requests], f"one {domain.noun(requests)}"
        [key] = table.primary_key
        note = f"The {domain.noun(requests)}'s {table.fields[key]}."
        takes["request"] = Argument("request", domain.type_of(requests, key), description=note).schema()
    return function_schema(DECLINE, f"Turns down {what}, under the rule that forbids it.", **takes)
