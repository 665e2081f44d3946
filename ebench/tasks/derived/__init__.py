"""Parts that follow from a domain's schema and tools, with no word from its author."""

from ebench.domain import Domain
from ebench.domain.parts import Part
from ebench.tasks.derived.actions import action_parts
from ebench.tasks.derived.columns import column_parts
from ebench.tasks.derived.listings import listing_parts
from ebench.tasks.derived.odds import DerivedPart, is_machine_kept
from ebench.tasks.derived.phrases import is_state
from ebench.tasks.derived.views import getters

__all__ = ["DerivedPart", "derived_parts", "getters", "is_machine_kept", "is_state"]


def derived_parts(domain: Domain) -> dict[str, Part]:
    return {**dict(listing_parts(domain)), **dict(column_parts(domain)), **dict(action_parts(domain))}
