"""A first domain for someone's database. It loads SQLGlot, so `ebench.domain` does not import it."""

from ebench.importing.drafting.draft import draft_domain

__all__ = ["draft_domain"]
