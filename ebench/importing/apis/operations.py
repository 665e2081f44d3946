"""What every format is read into."""

from dataclasses import dataclass, field

from ebench.domain.json_schemas import JsonSchema


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    parameters: JsonSchema
    returns: JsonSchema = field(default_factory=dict)
    """The top few levels of its reply's schema."""
    fails: JsonSchema = field(default_factory=dict)
    """The same for an error."""
    method: str = ""
    path: str = ""


@dataclass(frozen=True)
class Api:
    operations: tuple[Operation, ...]
    notes: tuple[str, ...] = ()
    """What was left out or renamed."""
