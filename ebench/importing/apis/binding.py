"""An ordinary operation as a declared tool with a face."""

import re
from dataclasses import replace
from typing import Any

from ebench.domain import Domain
from ebench.domain.faces import POSITIONS, Face, Slot, placeholders
from ebench.domain.json_schemas import JsonSchema, flattened
from ebench.domain.names import quoted, role, words
from ebench.domain.tools import Tool
from ebench.environment.arguments import arguments_of
from ebench.environment.statements import fields_of
from ebench.importing.apis.intents import Intent, NotOrdinary, same, stem
from ebench.importing.apis.operations import Operation
from ebench.importing.apis.owners import is_private, owner_of
from ebench.importing.apis.replies import envelope
from ebench.importing.drafting.internals import SECRET, STAMP

_PAGING = {
    "$page": r"page( (number|num|no|index))?",
    "$offset": r"offset|skip|start (at|index)",
    "$cursor": r"(next |page )?cursor|(next |next page |page |continuation )token",
    "$size": r"limit|per page|(page )?size|max (results|items)|page limit|count",
}
_QUERY = r"q|query|search( (term|text|query|string))?|keywords?|term"
_SORT = r"(sort|order)( by| field| key)?|ordering"
_DIRECTION = r"(sort |order )?(direction|dir|order)|sort"
_DOWN = r"(?i:desc(?:ending)?)"
_WRAPPERS = ("body", "request body", "data", "attributes", "fields", "input", "params", "filter", "filters")
_USUAL_PAGE, _LARGEST_PAGE = 20, 500


class Binding:
    """Raises NotOrdinary."""

    def __init__(self, domain: Domain, operation: Operation, intent: Intent) -> None:
        self._domain, self._operation, self._intent = domain, operation, intent
        self._table = domain.tables[intent.table]
        self._slots = Face(parameters=operation.parameters).slots
        self._columns: dict[str, str] = {}
        """By the path of an argument, the column that it stands for."""
        self._others: dict[str, str] = {}
        """By path, `query` or a part of paging."""
        self._mine = self._owner() if intent.mine else None
        for path, slot in self._slots.items():
            self._match(path, slot)
        self._mine = self._mine or self._unsaid_owner()

    def entry(self) -> dict[str, Any]:
        """The tool, as the YAML has it."""
        verb = self._intent.verb
        keys = (
            self._read()
            if verb in ("read", "search")
            else self._insert()
            if verb == "insert"
            else self._change()
        )
        head = {
            "kind": keys.pop("kind"),
            "table": self._intent.table,
            "description": self._operation.description,
        }
        entry = head | {key: value for key, value in {"mine": self._mine, **keys}.items() if value}
        tool = Tool(**entry)
        result, row = envelope(self._operation.returns, tool.paged, self._is_subject)
        if result is None and flattened(self._operation.returns)["properties"]:
            raise NotOrdinary("its reply holds no list of rows")
        shown = self._shown(row)
        entry["show"] = list(shown.values())
        fields = {field.path: field.name for field in fields_of(self._domain, Tool(**entry))}
        face = {
            "arguments": self._arguments(tool),
            "fields": {name: fields[path] for name, path in shown.items() if name and name != fields[path]},
            "result": self._result(result) if tool.paged else result,
        }
        return entry | {"face": {key: value for key, value in face.items() if value and value != "$data"}}

    def _owner(self) -> str:
        columns = [
            c
            for c, spec in self._table.columns.items()
            if spec.references and spec.references == self._domain.actor
        ]
        if len(columns) != 1:
            raise NotOrdinary(
                f"no one column says which {self._domain.plural(self._intent.table)} are the user's"
            )
        return columns[0]

    def _unsaid_owner(self) -> str | None:
        """An API knows its caller. So where no argument says whose a row is, a new or private one is the caller's."""
        owner = owner_of(self._domain, self._intent.table)
        evident = self._intent.verb == "insert" or is_private(self._domain, self._intent.table)
        return owner if evident and owner not in self._columns.values() else None

    def _is_subject(self, name: str) -> bool:
        through = self._table.columns[self._intent.through].references if self._intent.through else None
        return any(same(name, self._domain.noun(table)) for table in (self._intent.table, through) if table)

    def _in_path(self, slot: Slot) -> bool:
        return len(slot.path) == 1 and f"{{{slot.path[0]}}}" in self._operation.path

    def _match(self, path: str, slot: Slot) -> None:
        if any(path.startswith(f"{taken}.") for taken in self._columns):
            return
        *outer, name = slot.path
        if self._in_path(slot) and words(name) == "id":
            before = self._operation.path.partition(f"/{{{name}}}")[0].rpartition("/")[2]
            name = f"{stem(before)} id"
        # A wrapper such as `body` or `issue` says nothing, while `owner.id` is `owner_id`.
        outer = [step for step in outer if not (self._is_subject(step) or words(step) in _WRAPPERS)]
        column = self._column(" ".join([*outer, name]), slot.schema)
        if not column and self._in_path(slot) and self._names_own_key(slot, name):
            column = self._table.primary_key[0]
        if column and column != self._mine:
            self._columns[path] = column
        elif self._intent.verb in ("read", "search") and not outer:
            meanings = (_PAGING | {"query": _QUERY}).items()
            target = next((key for key, pattern in meanings if re.fullmatch(pattern, words(name))), None)
            rivals = POSITIONS if target in POSITIONS else (target,)
            if target and not any(taken in rivals for taken in self._others.values()):
                self._others[path] = target

    def _names_own_key(self, slot: Slot, name: str) -> bool:
        """As `petTypeId` does at the end of `/pettypes/{petTypeId}`, where the table is `types`."""
        last = self._operation.path.rstrip("/").endswith(f"{{{slot.path[0]}}}") and not self._intent.through
        own = f" {words(name)}".endswith(f" {self._domain.noun(self._intent.table).split()[-1]} id")
        return last and own and len(self._table.primary_key) == 1

    def _column(self, name: str, schema: JsonSchema) -> str | None:
        noun, kind = self._domain.noun(self._intent.table), schema.get("type")
        nested = kind in ("array", "object") or bool(schema["properties"])
        for column, spec in self._table.columns.items():
            if nested and self._domain.type_of(self._intent.table, column) != "json":
                continue
            names = [
                column,
                f"{noun} {column}",
                words(column).removeprefix(f"{noun} "),
                re.sub("^(is|current) ", "", words(column)),
            ]
            if spec.references:
                only = sum(other.references == spec.references for other in self._table.columns.values()) == 1
                names += [f"{role(column)} id", *[role(column)] * (kind == "integer")]
                if only and spec.references != self._intent.table:
                    parent = self._domain.noun(spec.references)
                    names += [f"{parent} id", f"{parent.split()[-1]} id"]
            if any(words(name).replace(" ", "") == words(each).replace(" ", "") for each in names):
                return column
        return None

    def _given(self, *, required: bool = False) -> list[str]:
        paths = (path for path in self._columns if not required or self._slots[path].required)
        return list(dict.fromkeys(self._columns[path] for path in paths))

    def _selectors(self, given: list[str]) -> list[str] | None:
        """Those of the columns that pick one row."""
        groups = (self._table.primary_key, *self._table.unique_sets)
        ends = [column for column in given if self._table.columns[column].references]
        pair = [ends] if self._intent.through in ends and len(ends) + bool(self._mine) == 2 else []
        found = next((group for group in (*groups, *pair) if {*group} <= {*given, self._mine}), None)
        if found is None:
            return None
        scope = [self._columns[path] for path in self._columns if self._in_path(self._slots[path])]
        return [c for c in given if c in scope or c in found]

    def _keep(self, columns: list[str]) -> None:
        self._columns = {path: column for path, column in self._columns.items() if column in columns}

    def _read(self) -> dict[str, Any]:
        required = self._given(required=True)
        searching = any(target == "query" for target in self._others.values())
        listing = self._intent.many or flattened(self._operation.returns).get("type") == "array"
        if not (listing or searching or self._intent.verb == "search"):
            if not self._selectors(required):
                raise NotOrdinary("its required arguments do not pick one row")
            self._keep(required)
            self._others = {}
            return {"kind": "get", "by": required}
        if self._intent.verb == "search" and not searching:
            label = next((path for path, c in self._columns.items() if c == self._table.label), None)
            if searching := label is not None:
                self._others[label or ""] = "query"
                self._keep([column for column in self._given() if column != self._table.label])
        # A filter with a default always applies, so a task must state its value.
        fixed = [
            c
            for p, c in self._columns.items()
            if self._slots[p].required or self._slots[p].schema.get("default") is not None
        ]
        keys = {"by": list(dict.fromkeys(fixed)), "filters": [c for c in self._given() if c not in fixed]}
        keys["sort"] = self._default_order()
        return {"kind": "list", **keys, **(self._search() if searching else {}), **self._page_size()}

    def _default_order(self) -> list[str]:
        """An agent that trusts `sort: {default: -created}` takes the first rows for the newest."""
        loose = (slot for path, slot in self._slots.items() if path not in self._columns)
        defaults = [(words(slot.path[-1]), str(slot.schema.get("default") or "")) for slot in loose]
        falling = any(re.fullmatch(_DIRECTION, name) and re.fullmatch(_DOWN, text) for name, text in defaults)
        terms = " ".join(text for name, text in defaults if re.fullmatch(_SORT, name))
        order = []
        for minus, field, down in re.findall(rf"(-?)(\w+)([ :]+{_DOWN}\b)?", terms):
            columns = (self._column(field + end, flattened({})) for end in ("", "_at", "_on"))
            if column := next(filter(None, columns), None):
                order.append("-" * bool(falling or minus or down) + column)
        return order

    def _search(self) -> dict[str, Any]:
        [path] = (path for path, target in self._others.items() if target == "query")
        if not (label := self._table.label):
            del self._others[path]
            return {}
        if self._intent.verb == "search" or self._slots[path].required:
            return {"kind": "search"}
        where = f":query IS NULL OR instr(fold(x.{quoted(label)}), fold(:query))"
        return {"parameters": {"query": {"required": False}}, "where": where}

    def _page_size(self) -> dict[str, int]:
        if not any(target in POSITIONS for target in self._others.values()):
            if any(t == "$size" and self._slots[path].required for path, t in self._others.items()):
                raise NotOrdinary("it gives no way to a second page")
            return {}
        schema = next((self._slots[p].schema for p, target in self._others.items() if target == "$size"), {})
        size, most = (schema.get(key) for key in ("default", "maximum"))
        size = size if isinstance(size, int) and size > 0 else _USUAL_PAGE
        return {
            "page_size": max(
                1, min(size, int(most) if isinstance(most, int | float) else size, _LARGEST_PAGE)
            )
        }

    def _insert(self) -> dict[str, Any]:
        takes = [column for column in self._given() if not self._table.columns[column].generated]
        self._keep(takes)
        stamps = {}
        for column, spec in self._table.columns.items():
            if column in (*takes, self._mine) or spec.generated or spec.default is not None:
                continue
            if spec.type in ("date", "datetime") and re.search(STAMP, words(column)):
                stamps[column] = ":now" if spec.type == "datetime" else "date(:now)"
            elif not spec.nullable:
                raise NotOrdinary(f"no argument gives {self._intent.table}.{column}")
        return {"kind": "insert", "takes": takes, "set": stamps}

    def _change(self) -> dict[str, Any]:
        addressed = [self._columns[path] for path in self._columns if self._in_path(self._slots[path])]
        by = self._selectors(addressed or self._given(required=True))
        if not by:
            raise NotOrdinary("its required arguments do not pick one row")
        if self._intent.verb == "delete":
            self._keep(by)
            return {"kind": "delete", "by": by}
        takes = [c for c in self._given() if c not in by and not self._table.columns[c].generated]
        if not takes:
            raise NotOrdinary(f"no argument is a column of {self._intent.table} to change")
        self._keep([*by, *takes])
        nullable = {column for path, column in self._columns.items() if self._slots[path].nullable}
        clears = [column for column in takes if column in nullable and self._table.columns[column].nullable]
        return {"kind": "update", "by": by, "takes": takes, "clears": clears}

    def _arguments(self, tool: Tool) -> dict[str, str]:
        own = {argument.name for argument in arguments_of(self._domain, tool)}
        mapped = {path: self._table.fields[column] for path, column in self._columns.items()} | self._others
        for path, slot in self._slots.items():
            inside = any(path.startswith(f"{taken}.") for taken in mapped)
            around = slot.schema["required"] or (
                tool.writes and any(m.startswith(f"{path}.") for m in mapped)
            )
            if slot.required and not (path in mapped or inside or around):
                raise NotOrdinary(f'its argument "{path}" is no column of {self._intent.table}')
        return {path: mapped[path] for path in self._slots if mapped.get(path) in (*own, *_PAGING)}

    def _result(self, template: Any) -> Any:
        """Where the description gives no envelope, one that tells whether more follows."""
        position = next((target for target in self._others.values() if target in POSITIONS), None)
        if template is None:
            more = (
                {"next_cursor": "$next"}
                if position == "$cursor"
                else {"total": "$total", "has_more": "$has_more"}
            )
            return {"items": "$data", **more} if position else "$data"
        if position == "$cursor" and "$next" not in dict(placeholders(template)):
            return ({"items": template} if template == "$data" else template) | {"next_cursor": "$next"}
        return template

    def _shown(self, row: JsonSchema) -> dict[str, str]:
        """By its name in the reply, each column or path that a row shows. Tasks need the key, so it is added."""
        through = self._intent.through
        if through and (parent := self._table.columns[through].references) and self._intent.verb == "read":
            about = Binding(
                self._domain,
                Operation("", "", {}),
                replace(self._intent, table=parent, through=None, mine=False),
            )
            [key, *_] = about._table.primary_key
            theirs = about._shown(row).items()
            return {name: through if path == key else f"{through}.{path}" for name, path in theirs}
        shown: dict[str, str] = {}
        for name, schema in row["properties"].items():
            if "." in name:
                continue
            if column := self._column(name, flattened(schema)):
                shown[name] = column
                continue
            links = (c for c, spec in self._table.columns.items() if spec.references and same(role(c), name))
            if (link := next(links, None)) and (parent := self._table.columns[link].references):
                table = self._domain.tables[parent]
                for inner in flattened(schema)["properties"]:
                    if column := next(
                        (c for c in table.columns if same(c, inner) and "." not in inner), None
                    ):
                        shown[f"{name}.{inner}"] = (
                            link if (column,) == table.primary_key else f"{link}.{column}"
                        )
        columns = self._table.columns.items()
        visible = [c for c, spec in columns if spec.type != "blob" and not re.search(SECRET, words(c))]
        for column in (*self._table.primary_key, *visible * (not shown)):
            shown.setdefault(column.replace(".", "_"), column)
        paths = list(shown.values())
        return {name: path for place, (name, path) in enumerate(shown.items()) if path not in paths[:place]}
