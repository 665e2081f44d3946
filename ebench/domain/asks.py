"""Requests that lack a fact which only the user has, or that the user corrects."""

from ebench.domain.base import Many
from ebench.domain.templates import Template
from ebench.domain.written import Words

OTHER = "other"


class Ask(Template):
    fact: str
    """The state that is withheld or corrected. The state `other` is a second value that it could have."""
    vague: Many[Words] = ()
    """The request without the fact."""
    namesake: Many[str] = ()
    """SQL after which the phrase fits `other` too. The phrase leaves the fact out, and programs get null until it is told."""
    question: Words | None = None
    """What must be asked, with `vague` or `namesake`."""
    reply: Many[Words] = ()
    """The user's answer. It says what it is about, since any question gets it."""
    correction: Many[Words] = ()
    """What the user says after having asked for `other` by mistake."""
    undo: Words | None = None
    """With `correction`: the tool code that takes back `do` for the row `x`, and leaves no trace."""
