"""The filler: a model that writes a table's rows, or some of its columns."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ebench.agents.loop import converse
from ebench.authoring import roles
from ebench.authoring.prompting import schema_text
from ebench.authoring.role_models import RoleModels
from ebench.domain import Domain
from ebench.domain.names import as_json
from ebench.environment import Refusal, Result
from ebench.environment.arguments import Argument, as_mapping
from ebench.environment.toolbox import function_schema
from ebench.environment.turns import Tools
from ebench.errors import Unfinished
from ebench.fill.intake import Intake, Refused
from ebench.messages import Message
from ebench.models.protocol import NoReply, Speaker

_WRITE = "write_rows"
_NUMBER = "row_number"
_WAVE = 8  # batches that are asked at once, none of which sees the others' rows
_PATIENCE = 3  # batches without one usable row


class Filler:
    def __init__(self, role_models: RoleModels, role: roles.Filler) -> None:
        self._role_models, self._role = role_models, role
        self.choices = [choice for choices in role.writes.values() for choice in choices]
        self.written: dict[str, int] = {}
        """For each table, how many rows the model wrote."""

    def write(self, intake: Intake) -> None:
        batches = [_Batch(intake, places) for places in self._split(intake)]
        written = fruitless = start = 0
        while start < len(batches):
            wave = batches[start : start + min(_WAVE, start + 1)]  # the first rows set the tone for the rest
            openings = [self._opening(batch) for batch in wave]
            # The first replies come side by side. Rows go in batch by batch, so that a replay gives the same.
            self._role_models.run([self._ask_ahead(*each) for each in zip(wave, openings, strict=True)])
            for batch, messages in zip(wave, openings, strict=True):
                self._role_models.run([self._converse(batch, messages)])
                written += len(batch.places) - len(batch.open)
                fruitless = fruitless + 1 if len(batch.open) == len(batch.places) else 0
                if fruitless == _PATIENCE:
                    raise self._hopeless(intake, f"no usable row in {_PATIENCE} batches in a row", batch)
                for place in batch.open:
                    intake.fall_back(place)
            start += len(wave)
        if 2 * written < len(intake.plan):
            last = next(batch for batch in reversed(batches) if batch.open)
            raise self._hopeless(intake, f"only {written} usable rows of {len(intake.plan)}", last)
        self.written[intake.name] = written

    def _split(self, intake: Intake) -> Iterator[Sequence[int]]:
        for _, group in groupby(range(len(intake.plan)), key=intake.parent):
            places = list(group)
            for start in range(0, len(places), self._role.batch):
                yield places[start : start + self._role.batch]

    def _opening(self, batch: "_Batch") -> list[Message]:
        intake, domain = batch.intake, batch.intake.domain
        related = [intake.name, *(link.parent for link in domain.references_from(intake.name))]
        return self._role_models.opening(
            "filler",
            self._role,
            batch.request(),
            product=domain.description.strip(),
            now=domain.now,
            table=intake.name,
            schema=schema_text(domain, related),
            rules=_rules(domain, intake),
        )

    def _speaker(self, batch: "_Batch") -> Speaker:
        return self._role_models.speaker("filler", self._role, batch.places[0])

    async def _ask_ahead(self, batch: "_Batch", messages: list[Message]) -> None:
        try:
            await self._speaker(batch).reply(messages, [batch.schema()])
        except NoReply as ending:
            batch.fault = str(ending)

    async def _converse(self, batch: "_Batch", messages: list[Message]) -> None:
        await converse(
            self._speaker(batch),
            messages,
            [batch.schema()],
            Tools(batch.call, f"Hand the rows in with {_WRITE}."),
            turns=self._role.repairs + 1,
            done=lambda: not batch.open,
        )

    def _hopeless(self, intake: Intake, outcome: str, batch: "_Batch") -> Unfinished:
        return Unfinished(
            f"The filler {self._role.model} wrote {outcome} for {intake.name}. "
            f"The last fault: {batch.fault.rstrip('.')}.\nUse a more capable model, or a smaller `batch`."
        )


def _rules(domain: Domain, intake: Intake) -> str:
    lines = [
        f"- No row may be found by this query: {' '.join(rule.sql.split())}"
        for rule in domain.invariants.values()
        if intake.name.lower() in rule.sql.lower()
    ]
    for column in intake.columns:
        if fill := domain.tables[intake.name].columns[column].fill:
            hint = fill.model_dump(
                mode="json", include={"range", "step", "where", "sql", "nulls"}, exclude_defaults=True
            )
            if hint:
                lines.append(f"- {column} is otherwise drawn like this, which is a guide: {as_json(hint)}")
    return "\n".join(lines) or "(none)"


class _Batch:
    def __init__(self, intake: Intake, places: Sequence[int]) -> None:
        self.intake, self.places = intake, places
        self.open = list(places)
        self.fault = f"it did not call {_WRITE}"

    def schema(self) -> dict[str, Any]:
        intake = self.intake
        table = intake.domain.tables[intake.name]
        cells = {
            table.fields[column]: Argument(
                column,
                intake.domain.type_of(intake.name, column),
                description=table.columns[column].description,
            ).schema()
            for column in intake.columns
        }
        required = [table.fields[column] for column in intake.columns if not table.columns[column].nullable]
        row = {
            "type": "object",
            "properties": {_NUMBER: {"type": "integer"}, **cells},
            "required": [_NUMBER, *required],
        }
        return function_schema(
            _WRITE, "Inserts rows, and says which were refused.", rows={"type": "array", "items": row}
        )

    def request(self) -> str:
        intake = self.intake
        fields = ", ".join(intake.domain.tables[intake.name].fields[column] for column in intake.columns)
        rows = [{_NUMBER: number, **intake.settled(place)} for number, place in enumerate(self.places, 1)]
        # Without its place, the requests of one wave could be alike, and so would their rows.
        place = f"{self.places[0] + 1} to {self.places[-1] + 1} of {len(intake.plan)}"
        parts = {f"Write {fields} for these {len(rows)} rows of {intake.name} ({place} in all)": rows}
        parts |= {
            f"They refer to these rows of {t}": found for t, found in intake.related(self.places).items()
        }
        parts |= {
            f"Choose {c} from the keys of these rows": found
            for c, found in intake.options(self.places).items()
        }
        parts["Rows that the table has already"] = intake.latest()
        return "\n\n".join(
            "\n".join([f"{title}:", *map(as_json, lines)]) for title, lines in parts.items() if lines
        )

    def call(self, tool: str, arguments: Any) -> Result:
        try:
            rows = as_mapping(arguments).get("rows") if tool == _WRITE else None
            if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
                raise Refusal(f"Call {_WRITE}, with `rows` as a list of objects.")
        except Refusal as refusal:
            self.fault = str(refusal)
            return Result(False, error=self.fault)
        places = {str(number): place for number, place in enumerate(self.places, 1)}
        refusals = {}
        for row in rows:
            if (place := places.get(str(row.get(_NUMBER)))) is not None and place in self.open:
                try:
                    self.intake.accept(place, row)
                    self.open.remove(place)
                except Refused as refusal:
                    refusals[place] = str(refusal)
        if not self.open:
            return Result(True, "Every row is in.")
        faults = [
            f"Row {n}: {refusals.get(p, 'it is missing')}." for n, p in places.items() if p in self.open
        ]
        self.fault = faults[0]
        return Result(
            False, error=" ".join(["Send these rows again, corrected. The others are in.", *faults])
        )
