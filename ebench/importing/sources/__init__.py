"""An existing database or DDL file, read into a neutral schema."""

from ebench.importing.sources.reading import read_source
from ebench.importing.sources.snapshot import snapshot
from ebench.importing.sources.source import Source, SourceColumn, SourceForeignKey, SourceTable, TableSample

__all__ = [
    "Source",
    "SourceColumn",
    "SourceForeignKey",
    "SourceTable",
    "TableSample",
    "read_source",
    "snapshot",
]
