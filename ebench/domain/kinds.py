"""The kinds of task, as a domain file and a config name them."""

from typing import Literal, get_args

KindName = Literal["change", "question", "cases", "ask", "live", "plan"]
KIND_NAMES: tuple[KindName, ...] = get_args(KindName)
