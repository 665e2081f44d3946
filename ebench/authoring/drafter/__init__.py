"""The drafter: a model that edits a domain's YAML until it gives tasks that the product's users would ask for."""

from ebench.authoring.drafter.conversation import Brief, Drafted, draft
from ebench.authoring.drafter.fixed import Fixed

__all__ = ["Brief", "Drafted", "Fixed", "draft"]
