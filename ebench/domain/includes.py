"""Another domain, as a product within this one."""

from typing import Annotated

from pydantic import AfterValidator

from ebench.domain.base import Many, Section
from ebench.domain.fills import Fill
from ebench.domain.kinds import DeclaredKind
from ebench.domain.written import Words, short_for


def _plain_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("must be a name of letters, digits and underscores")
    return name


class Include(Section):
    domain: Words
    """A bundled name, or a path from this file. `./music` is always a path."""
    kinds: Many[DeclaredKind] | None = None
    """The kinds of task whose templates or desk it brings, with what is `only_for` them. The default is all."""
    rename: dict[str, Annotated[str, AfterValidator(_plain_name)]] = {}
    """New names for its tables, tools, parts and other entries. Its SQL and code follow."""
    accounts: Fill | None = None
    """Which rows of this domain's `actor` are its users, as for any reference: `where`, `prefer` or `skew`."""
    shares: Many[str] = ()
    """Columns of its users, such as `name`, that hold the same as in this domain's `actor`."""


Includes = Many[Annotated[Include, short_for("domain")]]
