"""Transient errors and timeouts, some of them after the write was committed."""

from random import Random
from typing import Any

from ebench.environment import Environment, Journal, Refusal
from ebench.environment.arguments import BadArguments, as_mapping
from ebench.environment.toolbox import Schema, Toolbox, call_key, function_schema, logged
from ebench.grading import LoggedCall

CHECK_REQUEST = "check_timed_out_request"
UNAVAILABLE = "503: the service is briefly unavailable, and did nothing. Try again."
_UNAVAILABLE_SHARE = 0.08
_TIMEOUT_SHARE = 0.1
_COMMITTED_SHARE = 2 / 3


class _Unavailable(Refusal):
    status = 503


class _TimedOut(Refusal):
    status = 504


class Unreliable:
    """Only the first of equal calls can meet a fault, so one retry always helps."""

    def __init__(self, tools: Toolbox, journal: Journal, environment: Environment, seed: str) -> None:
        self._tools, self._journal, self._domain, self._seed = tools, journal, environment.domain, seed
        self._faces = environment.faces
        self._faults: dict[str, LoggedCall] = {}
        self._requests: dict[str, tuple[str, Any]] = {}
        """By id, the key of a call that timed out, and its result if it was committed."""
        self._committed: set[str] = set()
        self._doubled: set[str] = set()

    def schemas(self) -> list[Schema]:
        description = "Says whether a call that timed out was applied, and gives its result if it was."
        return [
            *self._tools.schemas(),
            function_schema(CHECK_REQUEST, description, request_id={"type": "string"}),
        ]

    def call(self, tool: str, arguments: object) -> Any:
        if tool == CHECK_REQUEST:
            return logged(self._journal, tool, arguments, lambda given: self._check(given.get("request_id")))
        if not isinstance(tool, str) or tool not in self._domain.tools:
            return self._tools.call(tool, arguments)
        key, writes = call_key(tool, arguments), self._domain.tools[tool].writes
        rng = Random(f"{self._seed}:runtime:{key}")
        chance = rng.random()
        if key in self._faults or chance >= _UNAVAILABLE_SHARE + _TIMEOUT_SHARE * writes:
            result = self._tools.call(tool, arguments)
            self._note_success(key, writes)
            return result
        result = None
        if chance >= _UNAVAILABLE_SHARE and rng.random() < _COMMITTED_SHARE:
            result = self._tools.call(tool, arguments)
            result = self._faces[tool].reply(result, {}) if tool in self._faces else result
            self._committed.add(key)
        self._faults[key] = LoggedCall(tool, _readable(arguments), "injected")
        self._journal.log.append(self._faults[key])
        if chance < _UNAVAILABLE_SHARE:
            raise _Unavailable(UNAVAILABLE)
        request = f"req-{rng.getrandbits(40):010x}"
        self._requests[request] = (key, result)
        raise _TimedOut(
            f"504: request {request} timed out. It may or may not have been applied; {CHECK_REQUEST} can tell."
        )

    def _note_success(self, key: str, writes: bool) -> None:
        """A fault is handled by a retry, unless that repeats a write. A committed one is, by any look."""
        if key in self._committed:
            self._doubled.add(key)
        if key in self._faults:
            self._faults[key].handled = key not in self._committed
        for other in () if writes else self._committed - self._doubled:
            self._faults[other].handled = True

    def _check(self, request: object) -> dict[str, Any]:
        if not isinstance(request, str) or request not in self._requests:
            raise BadArguments("request_id must be that of a call that timed out.")
        key, result = self._requests[request]
        if key not in self._committed:
            return {"applied": False}
        self._faults[key].handled = key not in self._doubled
        return {"applied": True, "result": result}


def _readable(arguments: object) -> dict[str, Any] | None:
    try:
        return as_mapping(arguments)
    except BadArguments:
        return None
