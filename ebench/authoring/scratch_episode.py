"""A scratch episode with the privileged tools, for authors and validators."""

from typing import Any

from ebench.domain import Cell, Row
from ebench.environment import Environment, Episode, Journal, Refusal, Result
from ebench.environment.code_mode import EXEC_CODE
from ebench.environment.toolbox import Extended, Extra, Toolbox, function_schema
from ebench.messages import encodable
from ebench.tasks.composer.bindings import sql_parameters

QUERY_SQL = "query_sql"
_SHOWN_CHARACTERS = 12_000
_SCHEMA = function_schema(
    QUERY_SQL,
    "Runs one read-only SQLite query on the current state, and returns its rows. :me is the acting user's "
    "key and :now the present. In code, further keyword arguments are bound as :parameters.",
    query={"type": "string", "description": "A SELECT or WITH statement."},
)


class ScratchEpisode(Episode):
    """Its code also has `sql`, `me` and `now`, as an oracle does."""

    def __init__(self, environment: Environment, actor: Cell) -> None:
        def privileged(tools: Toolbox, journal: Journal) -> Toolbox:
            def query(arguments: dict[str, Any]) -> list[Row]:
                if not isinstance(statement := arguments.pop("query", None), str):
                    raise Refusal("query is required, as text.")
                return environment.query(journal, statement, sql_parameters(encodable(arguments)))

            return Extended(tools, journal, Extra(_SCHEMA, query))

        super().__init__(environment, actor, mode="code", outfit=privileged, faces=False)
        prelude = f"me = {actor!r}\nnow = {environment.domain.now!r}\nslip = None\nsql = {QUERY_SQL}"
        self.call(EXEC_CODE, {"code": prelude})

    def call(self, tool: str, arguments: Any = None) -> Result:
        result = super().call(tool, arguments)
        if tool == QUERY_SQL and result.ok and len(text := result.text) > _SHOWN_CHARACTERS:
            note = f"[Cut, out of {len(result.value):,} rows. Ask for less, or use {EXEC_CODE}.]"
            return Result(True, f"{text[:_SHOWN_CHARACTERS]}\n{note}")
        return result
