"""What an author hands in, and its way through the gates."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from ebench.authoring.literals import unstated_literal
from ebench.domain import Cell
from ebench.domain.names import quoted
from ebench.domain.values import stored
from ebench.environment import Environment, Journal
from ebench.environment.toolbox import function_schema
from ebench.grading import Change, grade
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.programs import FIRST_PAGE, program
from ebench.tasks.gates.stream import Gates
from ebench.tasks.task import AUTHORED, CAPABILITIES, Candidate, Judgement, Switch
from ebench.tasks.written import is_free_name, program_problems

SUBMIT = "submit_task"
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
_STRING = {"type": "string"}


def _list_of(description: str, **properties: Any) -> dict[str, Any]:
    items = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "array", "description": description, "items": items}


SCHEMA = function_schema(
    SUBMIT,
    "Hands in the task. It is accepted, or comes back with the reason.",
    instruction=_STRING | {"description": "The user's message."},
    stated=_list_of(
        "Each value that the instruction states. Both programs get it as a variable.",
        name=_STRING,
        type={"type": "string", "enum": ["text", "integer", "decimal"]},
        value=_STRING,
    ),
    oracle=_STRING | {"description": "Python that reads with sql() and calls the write tools."},
    witness=_STRING | {"description": "Python that uses the public tools only."},
    clauses=_list_of(
        "Each condition of the instruction. The oracle leaves it out when `slip` equals its name.",
        name=_STRING,
        mistake=_STRING | {"description": 'Completes "a solver who ...", as in "ignored the page limit".'},
    ),
    shape=_STRING | {"description": "The task's structure in one line, without its stated values."},
    capabilities={"type": "array", "items": {"type": "string", "enum": list(CAPABILITIES)}},
)


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class _Stated(_Part):
    name: _Text
    type: Literal["text", "integer", "decimal"]
    value: _Text


class _Clause(_Part):
    name: _Text
    mistake: _Text


class _Submission(_Part):
    instruction: _Text
    stated: list[_Stated] = []
    oracle: _Text
    witness: _Text
    clauses: list[_Clause] = Field(min_length=1, max_length=20)
    shape: _Text
    capabilities: list[str] = []

    @field_validator("stated", "capabilities", mode="before")
    @classmethod
    def _null_is_empty(cls, value: Any) -> Any:
        return [] if value is None else value


class SubmissionJudge:
    """Judges one domain's submissions, each on its own. Whether two have one diff is decided later."""

    def __init__(self, environment: Environment, author: str) -> None:
        self._environment, self._domain = environment, environment.domain
        self._author = author
        self._gates = Gates(environment)
        self._catalog = Catalog(environment.domain)

    def malformed(self, actor: Cell, instruction: str, reason: str) -> Judgement:
        candidate = Candidate(instruction, actor, "", "", source=AUTHORED, models={"author": self._author})
        return Judgement(candidate, {"well_formed": "failed"}, reason)

    def judge(self, actor: Cell, arguments: dict[str, Any], made: Sequence[Change]) -> Judgement:
        """`made` is what the author changed in its scratch episode."""
        try:
            given = _Submission.model_validate(arguments)
            candidate = self._candidate(actor, given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
            return self.malformed(actor, str(arguments.get("instruction") or "(none)"), "; ".join(faults))
        except ValueError as error:
            return self.malformed(actor, given.instruction, str(error))
        judgement = Judgement(candidate, {"well_formed": "passed"})
        if leak := self._leak(given):
            return judgement.failing("information_gap", leak)
        self._gates.forget()
        judged = self._gates.judge(candidate)
        judgement = replace(judged, gates=judgement.gates | judged.gates)
        if not judgement.task:
            return judgement
        if not (verdict := grade(self._domain, judgement.task.criteria.changes, made)).passed:
            return judgement.failing(
                "rehearsed",
                f"the oracle's change is not the one made in the scratch episode, where {len(verdict.missing)} "
                f"of its rows are missing and {len(verdict.unexpected)} others changed",
            )
        return judgement.passing("rehearsed")

    def _candidate(self, actor: Cell, given: _Submission) -> Candidate:
        stated: dict[str, Cell] = {}
        for each in given.stated:
            if not is_free_name(self._domain, each.name) or each.name in stated:
                raise ValueError(f'"{each.name}" cannot be the name of a stated value; rename it')
            try:
                stated[each.name] = stored(
                    each.type, each.value.replace(",", "") if each.type != "text" else each.value
                )
            except ValueError as error:
                raise ValueError(f"the stated value {each.name} {error}") from None
        for key in ("oracle", "witness"):
            for problem in program_problems(self._domain, (key,), key, getattr(given, key), stated):
                raise ValueError(f"the {key} {problem.cause}. {problem.advice}".strip())
        switches = [Switch(clause.name, clause.mistake, clause=True) for clause in given.clauses]
        # The gates measure full_data. One condition is not `filtering`.
        claimed = set(given.capabilities) - {"full_data", *["filtering"] * (len(switches) < 2)}
        return Candidate(
            instruction=given.instruction,
            actor=actor,
            oracle=program(self._catalog, (), [given.oracle], oracle=True),
            witness=program(self._catalog, (), [given.witness], oracle=False),
            stated=stated,
            switches=(*switches, FIRST_PAGE),
            shape=" ".join(given.shape.lower().split()),
            capabilities=tuple(tag for tag in CAPABILITIES if tag in claimed),
            source=AUTHORED,
            models={"author": self._author},
        )

    def _leak(self, given: _Submission) -> str | None:
        # A short number may be a key by chance. The twin catches one that is used as a key.
        words = json.dumps(re.findall(r"[\w-]{5,}", given.instruction, re.ASCII))
        for name, table in self._domain.tables.items():
            if key := table.surrogate:
                found = self._environment.query(
                    Journal(None),
                    f"SELECT {quoted(key)} AS k FROM {quoted(name)} "
                    f"WHERE CAST({quoted(key)} AS TEXT) IN (SELECT value FROM json_each(:words))",
                    {"words": words},
                )
                for row in found:
                    if isinstance(row["k"], str) or not self._domain.data:
                        return f"the instruction gives away the key {row['k']!r}"
        if (value := unstated_literal(self._environment, given.witness, given.instruction)) is not None:
            shown = "a huge number" if isinstance(value, int) and abs(value) >= 2**63 else repr(value)[:200]
            return f"the witness uses {shown}, which the instruction does not state"
        return None


def together(
    environment: Environment, written: Iterable[Candidate], submissions: Iterable[Judgement]
) -> Iterator[Judgement]:
    """The written tasks and then an author's, judged as one set, in which no two may have the same diff."""
    gates = Gates(environment)
    yield from map(gates.judge, written)
    for submitted in submissions:
        if submitted.failed_gate:
            yield submitted
            continue
        judged = gates.judge(submitted.candidate)
        task = judged.task and replace(judged.task, checks=("well_formed", *judged.task.checks, "rehearsed"))
        yield (
            replace(submitted, task=task)
            if task
            else submitted.failing(str(judged.failed_gate), judged.reason)
        )
