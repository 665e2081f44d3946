"""The `roles` of benchmark.yaml: which models take part in a build."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from ebench.domain import Many, Section
from ebench.domain.modes import Mode
from ebench.models.spec import Count, Model, by_name

Repairs = Annotated[int, Field(ge=0, le=20)]
_PANEL_SIZE = 3


class Filler(Model):
    writes: dict[str, Many[str]] = Field(min_length=1)
    """For each domain's name: its tables, or columns as `table.column`, that the model writes."""
    batch: Annotated[int, Field(ge=1, le=200)] = 20
    """The most rows in one request."""
    repairs: Repairs = 2
    """How often a batch's refused rows go back to the model."""


class Author(Model):
    repairs: Repairs = 3
    """How often a rejected task goes back to the model."""
    max_turns: Count = 40
    """For one conversation."""


class Panel(Section):
    models: Many[Annotated[Model, BeforeValidator(by_name)]] = ()
    """One for each validator. The default is three of the author's model, else of the rewriter's."""
    quorum: Count | None = None
    """How many must reproduce the diff. The default is a majority."""
    composed: bool = False
    """Also ask about tasks whose wording no model wrote."""
    max_turns: Count = 40
    """For one attempt."""


class Weak(Model):
    trials: Count = 3
    """A task is dropped if the model passes all of these."""
    mode: Mode = "tools"


class Rewriter(Model):
    language: str = ""
    """The language of the new wording."""
    personas: Many[str] = ()
    """Each task gets one of them."""


class Roles(Section):
    filler: Filler | None = None
    author: Annotated[Author, BeforeValidator(by_name)] | None = None
    validators: Panel = Panel()
    weak: Annotated[Weak, BeforeValidator(by_name)] | None = None
    rewriter: Annotated[Rewriter, BeforeValidator(by_name)] | None = None
    teacher: Annotated[Model, BeforeValidator(by_name)] | None = None
    """Writes the reasoning in training traces."""
    prompts: str | None = None
    """A folder of files that replace the bundled prompts. `ebench init --prompts` writes them."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if script := next((model for model in self.models if model.is_baseline or model.is_function), None):
            raise ValueError(f"cannot be played by {script.model}, which is a script. Name a model")
        if self.validators.composed and not self.panel:
            raise ValueError("ask validators about composed tasks, but name none. List validators.models")
        if self.panel and self.quorum > len(self.panel):
            raise ValueError(f"have a quorum of {self.quorum}, but only {len(self.panel)} validators")
        return self

    @property
    def panel(self) -> tuple[Model, ...]:
        """The validators, if any task needs them."""
        writer = self.author or self.rewriter
        if not (writer or self.validators.composed):
            return ()
        # Without its system prompt, which was meant for another job.
        return self.validators.models or (
            (writer.as_model(system_prompt=""),) * _PANEL_SIZE if writer else ()
        )

    @property
    def quorum(self) -> int:
        return self.validators.quorum or len(self.panel) // 2 + 1

    @property
    def models(self) -> list[Model]:
        singles = (self.filler, self.author, self.weak, self.rewriter, self.teacher)
        return [*filter(None, singles), *self.panel]

    def for_domain(self, name: str) -> Self:
        """Without what concerns other domains, and without the path of the prompts."""
        writes = self.filler and self.filler.writes.get(name)
        filler = self.filler.model_copy(update={"writes": {name: writes}}) if self.filler and writes else None
        return self.model_copy(update={"filler": filler, "teacher": None, "prompts": None})


def served_at(roles: dict[str, Any], api_base: str) -> dict[str, Any]:
    """Dumped roles, with every model at one address."""
    moved = {"api_base": api_base}
    panel = roles["validators"] | {"models": [model | moved for model in roles["validators"]["models"]]}
    singles = {
        name: role | moved for name, role in roles.items() if isinstance(role, dict) and "model" in role
    }
    return roles | singles | {"validators": panel}
