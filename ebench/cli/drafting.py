"""`ebench init FILE --drafter MODEL`."""

import sys
import uuid
from functools import partial
from pathlib import Path

from ebench.authoring.drafter import Brief, Drafted, Fixed, draft
from ebench.authoring.prompting import read_overrides
from ebench.authoring.role_models import RoleModels, Terms
from ebench.config import Config
from ebench.configs import domain_source
from ebench.domain import Domain
from ebench.errors import InputError, Unfinished
from ebench.running.budgets import ledger_for
from ebench.running.real_data import is_local, refuse_remote
from ebench.store import Folder
from ebench.store.replies import Replies

_TURNS = 12


class Drafter:
    """The first of the config's models, on the config's terms. What is wrong with those shows at once."""

    def __init__(self, config: Config, out: Path, about: str, turns: int | None) -> None:
        self._model = config.models[0].as_model(system_prompt="")  # that was meant for an agent
        if self._model.is_baseline or self._model.is_function:
            raise InputError(f"--drafter cannot be {self._model.model}, which is a script.\nName a model.")
        self._config, self._folder, self._about, self._turns = config, Folder(out), about, turns or _TURNS
        self._prompts = read_overrides(config.roles.prompts)
        self._ledger = ledger_for(self._folder, self._model, config.budget, uuid.uuid4().hex, attended=True)

    @property
    def may_see_rows(self) -> bool:
        return self._config.allow_real_data or is_local(self._model)

    def require_rows(self, source: str) -> None:
        if not self._config.allow_real_data:
            refuse_remote(source, self._model)

    def draft(
        self, file: Path, imported: Domain | None = None, *, tools: bool = False, actor: bool = False
    ) -> Drafted:
        """`tools` and `actor` say that the user gave those too."""
        fixed = Fixed(file.stem, imported, tools, actor)
        self._folder.create()
        tell = partial(print, file=sys.stderr, flush=True)
        terms = Terms(lambda _: self._ledger, probing=self._config.probe, tell=tell)
        role_models = RoleModels(self._config.roles, self._prompts, Replies(self._folder), terms)
        starter = domain_source("starter").read_text(encoding="utf-8")
        brief = Brief(starter, self._about, fixed, self._turns, self._config.tasks)
        drafted = draft(file, brief, role_models, self._model, tell)
        for line in (*role_models.bill(), *([self._ledger.summary()] if self._ledger else ())):
            print(line)
        return drafted

    def require_finished(self, drafted: Drafted, file: Path) -> None:
        if not drafted.stopped:
            return
        if drafted.passed:
            outcome = f"{file} holds the last of its versions that passed."
        elif file.exists():
            outcome = f"None of its versions passed, so {file} holds the import as it is without a drafter."
        else:
            outcome = "None of its versions passed, so nothing was written."
        raise Unfinished(
            f"{drafted.stopped}\n{outcome}\nIts replies are stored in {self._folder.root}. To go on without paying "
            f"for them again, {f'move {file} and ' * file.exists()}repeat the command, with more --max-turns if it ran out."
        )
