"""Whether a request states a value."""

import re

from ebench.domain import Cell
from ebench.domain.values import comparable
from ebench.tasks.composer.wording import spelled


def states(instruction: str, value: Cell) -> bool:
    """Whether the text holds the value. A number must stand whole: "15" does not state 5."""
    text = str(comparable("text", instruction))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return any(str(comparable("text", form)) in text for form in (value, spelled(value)))
    numbers = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?", text)
    found = {float(number.replace(",", "")) for number in numbers}
    return abs(value) in found and (value >= 0 or "-" in text)
