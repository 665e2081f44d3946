"""A domain: YAML, read into a typed spec. `schema` is imported apart, because SQLAlchemy is slow to load."""

from ebench.domain.base import Many, Problem, Section
from ebench.domain.document import Document, read_document, read_text
from ebench.domain.loading import domain_files, read_domain
from ebench.domain.spec import Domain, Reference
from ebench.domain.values import Cell, Row

__all__ = [
    "Cell",
    "Document",
    "Domain",
    "Many",
    "Problem",
    "Reference",
    "Row",
    "Section",
    "domain_files",
    "read_document",
    "read_domain",
    "read_text",
]
