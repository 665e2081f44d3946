"""Extra fields, other orders, other page sizes, and replies that are cut short and say so."""

from random import Random
from typing import Any

from ebench.domain import Domain
from ebench.domain.values import stored
from ebench.environment import Journal
from ebench.environment.arguments import as_mapping
from ebench.environment.toolbox import Schema, Toolbox, call_key
from ebench.grading import LoggedCall

POSITION = "_position"
EXTRAS = (POSITION, "_etag", "_served_by")
_CUT_SHARE = 0.2


def page_sizes(domain: Domain, seed: int) -> dict[str, int]:
    return {
        name: Random(f"{seed}:{name}").choice([max(2, tool.page_size * 2 // 3), tool.page_size * 3 // 2 + 1])
        for name, tool in domain.tools.items()
        if tool.paged
    }


class Reshaped:
    def __init__(
        self, tools: Toolbox, journal: Journal, domain: Domain, sizes: dict[str, int], seed: str
    ) -> None:
        self._tools, self._journal, self._domain, self._sizes, self._seed = (
            tools,
            journal,
            domain,
            sizes,
            seed,
        )
        self._cut: dict[str, LoggedCall] = {}

    def schemas(self) -> list[Schema]:
        schemas = self._tools.schemas()
        for function in (schema["function"] for schema in schemas):
            if size := self._sizes.get(function["name"]):
                function["description"] += (
                    f" A page's items are shuffled; {POSITION} is the place in the list."
                )
                function["parameters"]["properties"]["page"]["description"] = (
                    f"Pages hold {size} items. Default: 1."
                )
        return schemas

    def call(self, tool: str, arguments: object) -> Any:
        key = call_key(tool, arguments)
        rng = Random(f"{self._seed}:output:{key}")
        cut = rng.random() < _CUT_SHARE
        page = _page_asked(arguments) if isinstance(tool, str) and tool in self._sizes else None
        if page is None:
            return _cluttered(self._tools.call(tool, arguments), rng)
        reply = self._page(tool, as_mapping(arguments), page)
        reply["items"] = [_cluttered(item, rng) for item in rng.sample(reply["items"], len(reply["items"]))]
        if key in self._cut:
            self._cut[key].handled = True
        elif cut and len(reply["items"]) > 1:
            self._cut[key] = LoggedCall(tool, None, "injected")
            self._journal.log.append(self._cut[key])
            note = "This reply was cut short. Make the same call again for the whole page."
            reply |= {"items": reply["items"][: len(reply["items"]) // 2], "truncated": True, "note": note}
        return reply | {"_served_by": f"node-{rng.randint(1, 40)}"}

    def _page(self, tool: str, given: dict[str, Any], page: int) -> dict[str, Any]:
        size, old = self._sizes[tool], self._domain.tools[tool].page_size
        items, total = span(
            lambda n: self._tools.call(tool, given | {"page": n}), old, (page - 1) * size, size
        )
        numbered = [item | {POSITION: place} for place, item in enumerate(items, (page - 1) * size + 1)]
        return {"items": numbered, "page": page, "total": total, "has_more": page * size < total}


def span(read: Any, size: int, start: int, count: int) -> tuple[list[Any], int]:
    """`count` items from `start` on, and the total, of a list that `read(page)` gives in pages of `size`."""
    items: list[Any] = []
    for page in range(start // size + 1, (start + count - 1) // size + 2):
        reply = read(page)
        items += reply["items"]
        if not reply["has_more"]:
            break
    return items[start % size :][:count], reply["total"]


def _page_asked(arguments: object) -> int | None:
    """None if the tool itself is to refuse the call."""
    try:
        page = stored("integer", as_mapping(arguments).get("page"))
    except ValueError:
        return None
    return 1 if page is None else int(page) if 1 <= int(page) < 2**40 else None


def _cluttered(row: dict[str, Any], rng: Random) -> dict[str, Any]:
    fields = [*row.items(), ("_etag", f"{rng.getrandbits(24):06x}")]
    return dict(rng.sample(fields, len(fields)))
