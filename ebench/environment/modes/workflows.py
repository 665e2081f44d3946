"""Workflows mode by its name alone. `ebench.workflows.mode` makes the one that has a file's workflows."""

from typing import NoReturn

from ebench.environment.modes.spec import ModeSpec
from ebench.errors import InputError


def refuse(*_: object) -> NoReturn:
    raise InputError(
        "Workflows mode needs one domain's workflows, which only `ebench run` and the job benchmark_domain "
        "give an agent.\nUse one of those, or another mode."
    )


MODE = ModeSpec(refuse, refuse, learned=True)
