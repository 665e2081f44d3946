"""Providers' wire formats: what each refuses with a 400, and how it words a reply."""

import base64
import json
import re
import uuid

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_UNIONS = {"anyOf", "oneOf", "allOf"}


def wire_for(path):
    if "generateContent" in path:
        return Gemini
    endings = {"/messages": Anthropic, "/responses": Responses, "/converse": Bedrock, "/api/chat": Ollama}
    return next((wire for ending, wire in endings.items() if path.endswith(ending)), OpenAI)


def _nodes(schema):
    yield schema
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from _nodes(inner)


def _tool_objections(tools):
    if len({name for name, _ in tools}) < len(tools):
        yield "Tool names must be unique."
    for name, schema in tools:
        if not _NAME.fullmatch(name):
            yield "Invalid tool name."
        if schema and (str(schema.get("type")).lower() != "object" or _UNIONS & set(schema)):
            yield "A schema must be an object, with no union at the top level."


def _arrays_without_items(schema):
    return any(str(node.get("type")).lower() == "array" and "items" not in node for node in _nodes(schema))


def _signed(signatures):
    signature = base64.b64encode(uuid.uuid4().bytes).decode()
    signatures.add(signature)
    return signature


def _arguments(made):
    """None if they are malformed, which a format with arguments as an object cannot carry."""
    try:
        return json.loads(made["function"]["arguments"] or "{}")
    except ValueError:
        return None


def _tokens(body):
    usage = body.get("usage") or {}
    details = usage.get("prompt_tokens_details", {})
    cached, written = details.get("cached_tokens", 0), details.get("cache_write_tokens", 0)
    return usage.get("prompt_tokens", 0), cached, written, usage.get("completion_tokens", 0)


class OpenAI:
    @staticmethod
    def objections(request, signatures):
        tools = [(t["function"]["name"], t["function"]["parameters"]) for t in request.get("tools") or ()]
        yield from _tool_objections(tools)
        if request.get("tools") == [] or len(tools) > 128:
            yield "tools must hold 1 to 128 items."
        if any(_arrays_without_items(schema) for _, schema in tools):
            yield "An array schema is missing items."
        seen, unanswered = set(), set()
        for message in request["messages"]:
            if "cache_control" in message:
                yield "Unknown parameter: cache_control."
            if message.get("content") is None and not message.get("tool_calls"):
                yield "content must be a string."
            if message["role"] == "tool":
                if message["tool_call_id"] not in unanswered:
                    yield "A tool message answers no call."
                unanswered.discard(message["tool_call_id"])
            elif unanswered:
                yield "A call has no answer."
            for made in message.get("tool_calls") or ():
                if not made.get("id") or made["id"] in seen:
                    yield "Call ids must be present and distinct."
                if not _NAME.fullmatch(made["function"]["name"]):
                    yield "Invalid function name."
                if _arguments(made) is None:
                    yield "Arguments must be JSON."
                seen.add(made["id"])
                unanswered.add(made["id"])
        if unanswered:
            yield "A call has no answer."

    @staticmethod
    def translated(body, status, request, signatures):
        return body


class Anthropic:
    @staticmethod
    def objections(request, signatures):
        yield from _tool_objections([(t["name"], t["input_schema"]) for t in request.get("tools", ())])
        thinks = request.get("thinking", {}).get("type") == "enabled"
        if "max_tokens" not in request:
            yield "max_tokens: Field required."
        if thinks and request.get("temperature", 1) != 1:
            yield "temperature may only be set to 1 when thinking is enabled."
        if json.dumps(request).count('"cache_control"') > 4:
            yield "At most 4 blocks may have cache_control."
        seen, unanswered = set(), set()
        for message in request["messages"]:
            blocks = message["content"]
            if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
                yield "Content must be non-empty."
            results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            if sorted(results) != sorted(unanswered):
                yield "Each tool_use needs one tool_result in the next message."
            uses = [block for block in blocks if block["type"] == "tool_use"]
            for use in uses:
                if use["id"] in seen or not re.fullmatch(r"[A-Za-z0-9_-]+", use["id"]):
                    yield "tool_use ids must be unique and well formed."
                if not isinstance(use["input"], dict) or not use["name"]:
                    yield "A tool_use needs a name, and an object as input."
                seen.add(use["id"])
            if thinks and uses and blocks[0].get("signature") not in signatures:
                yield "A turn with tool_use must start with its signed thinking block."
            unanswered = {use["id"] for use in uses}
        if unanswered:
            yield "Each tool_use needs one tool_result in the next message."

    @staticmethod
    def translated(body, status, request, signatures):
        if "error" in body:
            kinds = {400: "invalid_request", 401: "authentication", 404: "not_found", 429: "rate_limit"}
            error = {"type": f"{kinds.get(status, 'api')}_error", "message": body["error"]["message"]}
            return {"type": "error", "error": error}
        message, finish = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
        content = [{"type": "text", "text": message["content"]}] if message["content"] else []
        for made in message.get("tool_calls", ()):
            use = {
                "id": made.get("id", ""),
                "name": made["function"]["name"],
                "input": _arguments(made) or {},
            }
            content.append({"type": "tool_use", **use})
        if content and "thinking" in request:
            content.insert(0, {"type": "thinking", "thinking": "Hm.", "signature": _signed(signatures)})
        stops = {
            "tool_calls": "tool_use",
            "length": "max_tokens",
            "content_filter": "refusal",
            "stop": "end_turn",
        }
        prompt, cached, written, output = _tokens(body)
        usage = {
            "input_tokens": prompt - cached - written,
            "cache_read_input_tokens": cached,
            "cache_creation_input_tokens": written,
            "output_tokens": output,
        }
        reply = {"id": "msg_1", "type": "message", "role": "assistant", "model": request["model"]}
        return reply | {"content": content, "stop_reason": stops.get(finish, finish), "usage": usage}


def _field(part, name):
    """Gemini reads both spellings of a field."""
    return part.get(name, part.get(re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", name)))


class Gemini:
    @staticmethod
    def objections(request, signatures):
        declared = [one for tool in request.get("tools", ()) for one in _field(tool, "functionDeclarations")]
        tools = [(one["name"], one.get("parameters", {})) for one in declared]
        yield from _tool_objections(tools)
        for _, schema in tools:
            if _arrays_without_items(schema):
                yield "items: missing field."
            for node in _nodes(schema):
                if not all(isinstance(value, str) and value for value in node.get("enum", ())):
                    yield "An enum holds only text, which cannot be empty."
                if {"additionalProperties", "$ref", "$schema", "const"} & set(node):
                    yield "Unknown name in a schema."
                if set(node.get("required", ())) - set(node.get("properties", ())):
                    yield "A required property is not defined."
        unanswered = []
        for content in request["contents"]:
            parts = content["parts"]
            if not parts or any(part.get("text") == "" for part in parts):
                yield "parts must not be empty."
            answers = [answer["name"] for part in parts if (answer := _field(part, "functionResponse"))]
            if answers != unanswered:
                yield "The function responses must match the function calls of the turn before."
            calls = [part for part in parts if _field(part, "functionCall")]
            # Stricter than Gemini, which takes a placeholder at the cost of the model's reasoning.
            if calls and _field(calls[0], "thoughtSignature") not in signatures:
                yield "A function call is missing its thought_signature."
            unanswered = [_field(part, "functionCall")["name"] for part in calls]
        if unanswered:
            yield "The function responses must match the function calls of the turn before."

    @staticmethod
    def translated(body, status, request, signatures):
        if "error" in body:
            kinds = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
            message = body["error"]["message"]
            return {"error": {"code": status, "message": message, "status": kinds.get(status, "UNKNOWN")}}
        message, finish = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
        calls = [
            {"functionCall": {"name": made["function"]["name"], "args": _arguments(made)}}
            for made in message.get("tool_calls", ())
        ]
        reason = {"length": "MAX_TOKENS", "content_filter": "SAFETY", "error": "OTHER"}.get(finish, "STOP")
        if any(part["functionCall"]["args"] is None for part in calls):
            calls, reason = [], "MALFORMED_FUNCTION_CALL"
        if calls:
            calls[0]["thoughtSignature"] = _signed(signatures)
        parts = ([{"text": message["content"]}] if message["content"] else []) + calls
        prompt, cached, _, output = _tokens(body)
        usage = {
            "promptTokenCount": prompt,
            "cachedContentTokenCount": cached,
            "candidatesTokenCount": output,
            "totalTokenCount": prompt + output,
        }
        content = {"role": "model"} | ({"parts": parts} if parts else {})
        return {"candidates": [{"content": content, "finishReason": reason}], "usageMetadata": usage}


class Responses:
    @staticmethod
    def objections(request, signatures):
        for tool in request.get("tools", ()):
            # Stricter than OpenAI, which silently makes the optional arguments required.
            if tool.get("strict") is not False:
                yield "A tool is strict unless it says otherwise."

    @staticmethod
    def translated(body, status, request, signatures):
        if "error" in body:
            return body
        message, finish = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
        output = [
            {"type": "function_call", "id": f"fc_{made['id']}", "call_id": made["id"], **made["function"]}
            for made in message.get("tool_calls", ())
        ]
        if message["content"]:
            text = {"type": "output_text", "text": message["content"], "annotations": []}
            output.append({"type": "message", "id": "msg_1", "role": "assistant", "content": [text]})
        prompt, _, _, tokens = _tokens(body)
        usage = {"input_tokens": prompt, "output_tokens": tokens, "total_tokens": prompt + tokens}
        reply = {"id": "resp_1", "object": "response", "created_at": 1, "model": request["model"]}
        cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return (
            reply
            | {"output": output, "usage": usage}
            | (cut if finish == "length" else {"status": "completed"})
        )


class Bedrock:
    @staticmethod
    def objections(request, signatures):
        tools = [tool["toolSpec"] for tool in request.get("toolConfig", {}).get("tools", ())]
        yield from _tool_objections([(tool["name"], tool["inputSchema"]["json"]) for tool in tools])

    @staticmethod
    def translated(body, status, request, signatures):
        if "error" in body:
            return {"message": body["error"]["message"]}
        message, finish = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
        content = [{"text": message["content"]}] if message["content"] else []
        for made in message.get("tool_calls", ()):
            use = {"toolUseId": made["id"], "name": made["function"]["name"], "input": _arguments(made)}
            content.append({"toolUse": use})
        prompt, cached, _, output = _tokens(body)
        usage = {"inputTokens": prompt - cached, "cacheReadInputTokens": cached, "outputTokens": output}
        stops = {"tool_calls": "tool_use", "length": "max_tokens", "stop": "end_turn"}
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": stops.get(finish, finish),
            "usage": usage | {"totalTokens": prompt + output},
        }


class Ollama:
    @staticmethod
    def objections(request, signatures):
        yield from _tool_objections(
            [(t["function"]["name"], t["function"]["parameters"]) for t in request["tools"]]
        )

    @staticmethod
    def translated(body, status, request, signatures):
        if "error" in body:
            return {"error": body["error"]["message"]}
        message, finish = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
        calls = [
            {"function": {"name": made["function"]["name"], "arguments": _arguments(made)}}
            for made in message.get("tool_calls", ())
        ]
        prompt, _, _, output = _tokens(body)
        return {
            "model": request["model"],
            "message": {"role": "assistant", "content": message["content"] or ""}
            | ({"tool_calls": calls} if calls else {}),
            "done": True,
            "done_reason": "length" if finish == "length" else "stop",
            "prompt_eval_count": prompt,
            "eval_count": output,
        }
