"""Reading what format 1 stored. Its files are never rewritten, so their checksums and ids hold.

That format took its wording from the installed code. The copies here are frozen, whatever today's code says.
"""

import hashlib
import json
from dataclasses import replace
from typing import Any

from ebench.environment.interface import Interface
from ebench.environment.toolbox import function_schema

Json = dict[str, Any]

_GUIDANCE = (
    "Carry out the request with the tools. Nobody will answer a question, so do not ask for confirmation. "
    "Lists come in pages: `has_more` says whether another follows. You may call several tools in one turn. "
    "Change only what the request asks for, and leave optional arguments alone unless it gives them a value. "
    "When you are done, reply without a tool call."
)
_QUESTION = "This request is a question. Change nothing, and give the answer with submit_answer."
_SUBMIT = "Gives the user the bare answer to their question, with no other words. The last one counts."
_EXEC_CODE = """\
Runs Python and returns what it prints, and the value of a last expression. Each of the other tools \
is a function here, with the same name and arguments. It returns its result as dicts and lists, or \
raises ValueError. Variables are kept between runs. Tool calls made before an error stand.
There are no files, network or packages. Modules: bisect, calendar, collections, copy, csv, dataclasses, \
datetime, decimal, functools, heapq, itertools, json, math, operator, pprint, random, re, statistics, \
string, textwrap, time, typing.
Not supported: subclasses of built-in types or exceptions, super(), method decorators, operators and \
len() on your own classes, globals(), dir(), vars(), and tool calls from a defaultdict's factory or an \
itertools callback. Generators, map and filter run to their end at once, except a generator expression \
directly inside any, all or next.
Limits per run: 10 seconds, 256 MB, 5,000 tool calls, 30,000 characters of output."""


def interface(derived: Interface) -> Interface:
    """What follows from the domain is derived again. A test holds it to what that release showed."""
    code = function_schema("exec_code", _EXEC_CODE, code={"type": "string", "description": "Python source."})
    return replace(derived, guidance=_GUIDANCE, exec_code=code)


def record(old: Json) -> Json:
    """A candidate, task or judgement as format 2 has it."""
    if "candidate" in old:
        return old | {"candidate": record(old["candidate"])}
    content = json.dumps([old["instruction"], old["actor"], old["oracle"], old["stated"]], sort_keys=True)
    new = old | {"proved_id": hashlib.sha256(content.encode()).hexdigest()[:10], "gates_version": 1}
    changes, answer = without_answer(old.get("changes", []))
    new["criteria"] = {"changes": changes, "told": {"answer": answer}}
    new["near_misses"] = [
        miss | dict(zip(("changes", "answer"), without_answer(miss["changes"]), strict=True))
        for miss in old.get("near_misses", ())
    ]
    if answer is not None:
        form: Json = {"type": "string" if isinstance(answer, str) else "number"}
        form = {"type": "array", "items": {"type": "string"}} if isinstance(answer, list) else form
        tool = function_schema("submit_answer", _SUBMIT, answer=form)
        new["scenario"] = {"tools": [tool], "guidance": f"{_GUIDANCE} {_QUESTION}"}
    return new


def without_answer(changes: list[Json]) -> tuple[list[Json], Any]:
    """An answer was one more change, the last."""
    if changes and changes[-1]["table"] == "(answer)":
        return changes[:-1], json.loads(changes[-1]["after"]["answer"])
    return changes, None
