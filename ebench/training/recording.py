"""From a task to its trace: the witness's real calls and results, with words around them."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, groupby

from ebench.domain.faces import python_name
from ebench.domain.names import as_json, words
from ebench.environment import Environment, Mode, Result
from ebench.environment.code_mode import EXEC_CODE
from ebench.environment.modes import Route, mode_named
from ebench.environment.user_tools import ASK_USER, DECLINE, SUBMIT_ANSWER, TELL_USER
from ebench.messages import Message
from ebench.tasks.kinds.registry import KINDS
from ebench.tasks.task import Call, Task
from ebench.training.programs import as_shown
from ebench.training.trace import Trace

_SPEAKING = {
    SUBMIT_ANSWER: "That settles the question, so I can submit the answer.",
    ASK_USER: "I need to hear from the user before I go on.",
    DECLINE: "I'll decline what the rules do not allow, and name the rule.",
    TELL_USER: "I'll report how it went.",
}


def recorded(environment: Environment, task: Task, mode: Mode) -> Trace:
    with task.episode(environment, mode) as episode:
        messages, made, noticed = episode.messages, 0, ""
        for plan, calls in _turns(environment, task, mode):
            ids = [f"call{made + number:05d}" for number in range(1, len(calls) + 1)]
            results = [episode.call(call.tool, call.arguments) for call in calls]
            emitted = [
                {
                    "id": id,
                    "type": "function",
                    "function": {"name": call.tool, "arguments": as_json(call.arguments)},
                }
                for id, call in zip(ids, calls, strict=True)
            ]
            messages.append(
                {"role": "assistant", "content": f"{noticed} {plan}".strip(), "tool_calls": emitted}
            )
            messages += [
                {"role": "tool", "tool_call_id": id, "content": result.text}
                for id, result in zip(ids, results, strict=True)
            ]
            made, noticed = made + len(calls), _noticed(calls, results)
    return Trace(task, mode, (*messages, closing(task)))


def _turns(environment: Environment, task: Task, mode: Mode) -> Iterator[tuple[str, list[Call]]]:
    """Each turn's reasoning and calls."""
    if (spec := mode_named(mode)).runs_code:
        yield from _turns_in_code(environment, task)
        return
    rounds = list(_independent(environment, task))
    turns = [[(call.tool, call.arguments) for call in calls] for calls in rounds]
    route = Route(environment, turns, task.solution, partial(task.episode, environment, mode))
    waiting = deque(chain(*rounds))
    for turn in spec.play(route):
        meant = [Call(spec.called(tool, given), given, False) for tool, given in turn]
        told = [waiting.popleft() if waiting and waiting[0].tool == call.tool else call for call in meant]
        yield _plan(task, told), [Call(tool, given, False) for tool, given in turn]


def _turns_in_code(environment: Environment, task: Task) -> Iterator[tuple[str, list[Call]]]:
    if not KINDS[task.kind].witness_knows:
        yield _plan_in_code(task), [Call(EXEC_CODE, {"code": as_shown(task.solution)}, True)]
        return
    for calls in _independent(environment, task):
        # What code prints is cut short, so reads stay outside it.
        in_code = all(call.writes and call.tool not in (ASK_USER, TELL_USER) for call in calls)
        yield _plan(task, calls), [_snippet(calls)] if in_code else calls


def _independent(environment: Environment, task: Task) -> Iterator[list[Call]]:
    """The reference's rounds, which wait for keys. A call also waits for a text, such as a title in a message."""
    with task.episode(environment) as episode:
        seen = as_json([episode.messages, episode.tools]).casefold()
        for _, calls in groupby(task.reference, key=lambda call: call.round):
            turn: list[Call] = []
            fresh = ""
            for call in calls:
                texts = (
                    as_json(each)[1:-1].casefold()
                    for each in call.arguments.values()
                    if isinstance(each, str)
                )
                if any(text in fresh and text not in seen for text in texts):
                    yield turn
                    turn, seen, fresh = [], seen + fresh, ""
                turn.append(call)
                fresh += episode.call(call.tool, call.arguments).text.casefold()
            yield turn
            seen += fresh


def _snippet(calls: Sequence[Call]) -> Call:
    lines = (f"{python_name(call.tool)}({call.arguments!r})" for call in calls)
    return Call(EXEC_CODE, {"code": "\n".join(lines)}, True)


def closing(task: Task) -> Message:
    if (answer := task.criteria.told.answer) is not None:
        text = f"The answer: {', '.join(answer) if isinstance(answer, list) else answer}."
    elif (
        task.scenario.events
        or task.scenario.replies
        or any(call.tool == TELL_USER for call in task.reference)
    ):
        text = "Done."  # a count would include what was refused or undone, or repeat the report
    else:
        done = Counter(call.tool for call in task.reference if call.writes)
        text = "Done. " + " ".join(f"{words(tool).capitalize()}: {_times(n)}." for tool, n in done.items())
    return {"role": "assistant", "content": text}


def _phrase(task: Task, part: str) -> str | None:
    """A part's words, if the instruction has them as they are."""
    phrase = task.phrases.get(part, "").removeprefix("that ")
    return phrase if phrase and phrase.lower() in task.instruction.lower() else None


def _plan(task: Task, calls: Sequence[Call]) -> str:
    sentences = []
    groups = Counter(
        (_phrase(task, c.part), c.tool, c.writes, c.arguments.get("page", 1) != 1) for c in calls
    )
    for (phrase, tool, writes, further), count in groups.items():
        if tool in _SPEAKING:
            sentences.append(_SPEAKING[tool])
        elif further:
            sentences.append(f"I'll read the further page{'s' * (count > 1)} of {tool}.")
        else:
            aim = f"Now “{phrase}”: " if writes else f"For “{phrase}”, "
            sentences.append(f"{aim if phrase else ''}I'll call {tool} {_times(count)}.")
    return " ".join(dict.fromkeys(sentences))


def _plan_in_code(task: Task) -> str:
    reads, writes = (
        [
            f"“{phrase}”"
            for part in dict.fromkeys(c.part for c in task.reference if c.writes == side)
            if (phrase := _phrase(task, part))
        ]
        for side in (False, True)
    )
    plan = "One program can do this. It reads every page that it needs"
    return (
        plan
        + (f", for {', '.join(reads)}" if reads else "")
        + (f", and then acts: {', '.join(writes)}." if writes else ".")
    )


def _noticed(calls: Sequence[Call], results: Sequence[Result]) -> str:
    sentences = {}
    for call, result in zip(calls, results, strict=True):
        value = result.value
        if not result.ok:
            sentences[call.tool] = f"A call to {call.tool} was refused, so my plan is out of date."
        elif isinstance(value, dict) and value.get("has_more") and value.get("page") == 1:
            sentences[call.tool] = (
                f"A list from {call.tool} has {value['total']} items, more than its first page."
            )
    return " ".join(sentences.values())


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
