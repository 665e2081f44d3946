"""A policy that solves some tasks and slips on others. What it says depends only on what it was told."""

from itertools import groupby

from tests.agents.servers import call, says

GIVES_UP = {"role": "assistant", "content": "I cannot go on."}


class Policy:
    """It slips on every other task of a kind. Partners may open alike, and differ only later."""

    def __init__(self, tasks, mode):
        self._next = {}
        for _, of_kind in groupby(sorted(tasks, key=lambda task: task.kind), key=lambda task: task.kind):
            for number, task in enumerate(of_kind):
                self._rehearse(task, mode, _slipping(task) if number % 2 else _solving(task, mode))

    def reply(self, messages):
        """The next assistant's message, for a conversation in OpenAI's format."""
        return self._next.get(told(messages), GIVES_UP)

    def respond(self, request):
        """For `Server.respond`."""
        message = self.reply(request["messages"])
        return says(message["content"], message.get("tool_calls", ()))

    def _rehearse(self, task, mode, turns):
        with task.open(mode) as episode:
            messages, turns = episode.messages, iter(turns)
            while not episode.done:
                message = self._next.setdefault(
                    told(messages), _with_ids(next(turns, GIVES_UP), len(messages))
                )
                messages += [message, *episode.step(message)]


def told(messages):
    """All that the agent was shown."""
    return tuple(message["content"] for message in messages if message["role"] != "assistant")


def _solving(task, mode):
    if mode == "code":
        return [_calls([call("exec_code", {"code": task.solution})]), _words("Done.")]
    return _turns(task.reference)


def _slipping(task):
    """It starts with two calls that cannot work, and leaves out the last one that counts."""
    last = [each for each in task.reference if each.tool not in ("ask_user", "tell_user")][-1]
    broken = [call("no_such_tool", {}), call(last.tool, {"no_such_argument": 1})]
    return [_calls(broken), *_turns([each for each in task.reference if each is not last])]


def _turns(reference):
    """A round at a time. Questions and the closing message are plain words."""
    turns, closing = [], "Done."
    for (_, asks), group in groupby(reference, key=lambda each: (each.round, each.tool == "ask_user")):
        calls = []
        for each in group:
            if asks:
                turns.append(_words(each.arguments["question"]))
            elif each.tool == "tell_user":
                closing = each.arguments["message"]
            else:
                calls.append(call(each.tool, each.arguments))
        turns += [_calls(calls)] if calls else []
    return [*turns, _words(closing)]


def _with_ids(message, place):
    calls = [each | {"id": f"call_{place + n}"} for n, each in enumerate(message.get("tool_calls", ()))]
    return _calls(calls) if calls else message


def _calls(calls):
    return {"role": "assistant", "content": None, "tool_calls": calls}


def _words(text):
    return {"role": "assistant", "content": text}
