"""The kinds of task, as a domain file and a config name them."""

from typing import Literal, get_args

KindName = Literal["change", "question", "cases", "ask", "live", "plan"]
DeclaredKind = Literal["cases", "ask", "live", "plan"]  # the others are composed from what every build has
KIND_NAMES: tuple[KindName, ...] = get_args(KindName)
