"""What every task of a build shows an agent. A build stores it, so that an upgrade cannot change it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from ebench.domain import Cell, Domain

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Interface:
    context: str
    """The product and the time."""
    acting: tuple[str, str] | None
    """The sentence on the acting user, with and without a {name}. Both take a {key}."""
    guidance: str
    tools: tuple[dict[str, Any], ...]
    exec_code: dict[str, Any]

    def introduction(self, key: Cell, name: Cell) -> str:
        if not self.acting or key is None:
            return self.context
        return f"{self.context} {self.acting[0 if name else 1].format(name=name, key=key)}"

    def schemas(self) -> list[dict[str, Any]]:
        """A copy, since clients change the schemas that they are given."""
        copies: list[dict[str, Any]] = json.loads(self._text)
        return copies

    @cached_property
    def _text(self) -> str:
        return json.dumps(self.tools)


def guidance(domain: Domain, on_asking: str = "") -> str:
    if domain.system_prompt:
        return on_asking
    on_asking = on_asking or "Nobody will answer a question, so do not ask for confirmation."
    own_paging = any(tool.face and tool.paged for tool in domain.tools.values())
    paging = (
        "Lists may come in pages."
        if own_paging
        else "Lists come in pages: `has_more` says whether another follows."
    )
    return (
        f"Carry out the request with the tools. {on_asking} {paging} You may call several tools in one turn. "
        "Change only what the request asks for, and leave optional arguments alone unless it gives them a value. "
        "When you are done, reply without a tool call."
    )


def interface_of(domain: Domain, tools: Iterable[dict[str, Any]], exec_code: dict[str, Any]) -> Interface:
    """As this release words it."""
    time = f"It is now {_WEEKDAYS[datetime.fromisoformat(domain.now).weekday()]}, {domain.now}."
    acting = None
    if domain.actor:
        table = domain.tables[domain.actor]
        noun, field = (
            text.replace("{", "{{").replace("}", "}}")
            for text in (domain.noun(domain.actor), table.fields[table.primary_key[0]])
        )
        acting = (
            f"You act for the {noun} {{name}}, whose {field} is {{key}}.",
            f"You act for one {noun}, whose {field} is {{key}}.",
        )
    context = "\n\n".join(filter(None, [(domain.system_prompt or domain.description).strip(), time]))
    return Interface(context, acting, guidance(domain), tuple(tools), exec_code)
