#!/usr/bin/env python3
"""Calls this task's tools.

tool                lists them, with their schemas
tool NAME [JSON]    calls one, and prints its result or its refusal
"""

import json
import os
import sys
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

URL = "http://tools:8000/mcp"


def main(words: list[str]) -> None:
    if not words:
        for tool in _ask("tools/list")["tools"]:
            print(json.dumps(tool, ensure_ascii=False))
        return
    name, *given = words
    try:
        [arguments] = map(json.loads, given or ["{}"])
        if not isinstance(arguments, dict):
            raise ValueError("it is no object")
    except ValueError as error:
        sys.exit(f"The arguments must be one JSON object, in quotes: {error}\n\n{__doc__}")
    print(_ask("tools/call", name=name, arguments=arguments)["content"][0]["text"])


def _ask(method: str, **params: Any) -> Any:
    url = os.environ.get("EBENCH_TOOLS", URL)
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    try:
        with build_opener(ProxyHandler({})).open(Request(url, body, headers)) as response:
            reply = json.load(response)
    except OSError as error:
        sys.exit(f"The call to {url} failed: {error}")
    return reply["result"] if "result" in reply else sys.exit(reply["error"]["message"])


if __name__ == "__main__":
    main(sys.argv[1:])
