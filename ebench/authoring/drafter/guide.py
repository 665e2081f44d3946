"""What the drafter is told of the YAML. It comes from the spec and the starter domain, so it cannot go stale."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from ebench.authoring.drafter.merging import merged
from ebench.domain import Domain

# Kinds of task that a first benchmark does without.
_LEFT_OUT = ("tasks", "plans", "asks", "live")
_DESK = ("desk", "rules")  # only a user's description can call for them


def example(starter: str, *, with_desk: bool) -> str:
    """Without its parts, of which the prompt has its own example."""
    left_out = ("parts", *_LEFT_OUT, *_DESK * (not with_desk))
    return merged(starter, "\n".join(f"{section}: null" for section in left_out))


def every_key(*, with_desk: bool) -> str:
    return "\n\n".join(_described(Domain, "", set(), (*_LEFT_OUT, *_DESK * (not with_desk))))


def _described(
    model: type[BaseModel], place: str, seen: set[type], left_out: tuple[str, ...] = ()
) -> Iterator[str]:
    seen.add(model)
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    fields = {key: field for key, field in fields.items() if key not in left_out}
    lines = [f"## {place or 'The file'}"]
    for key, field in fields.items():
        choices = [
            str(v)
            for each, _ in _within(field.annotation, "")
            if get_origin(each) is Literal
            for v in get_args(each)
        ]
        meaning = " ".join([*(field.description or "").split(), *[f"({'|'.join(choices)})"] * bool(choices)])
        lines.append(f"{key}{'*' * field.is_required()}: {meaning}".rstrip(": "))
    yield "\n".join(lines)
    for key, field in fields.items():
        for inner, at in _within(field.annotation, f"{place}.{key}".lstrip(".")):
            if isinstance(inner, type) and issubclass(inner, BaseModel) and inner not in seen:
                yield from _described(inner, at, seen)


def _within(annotation: Any, place: str) -> Iterator[tuple[Any, str]]:
    yield annotation, place
    for inner in get_args(annotation):
        yield from _within(inner, f"{place}.NAME" if get_origin(annotation) is dict else place)
