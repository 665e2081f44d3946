import json
from copy import deepcopy

import pytest
from openai.types.chat import ChatCompletionMessage

from ebench.environment import Episode, Scenario
from ebench.environment.turns import CUT_OFF
from ebench.errors import InputError


def saying(content):
    return {"role": "assistant", "content": content}


def calling(calls, form=json.dumps):
    functions = [{"name": call.tool, "arguments": form(call.arguments)} for call in calls]
    made = [{"id": f"c{n}", "type": "function", "function": each} for n, each in enumerate(functions)]
    return saying(None) | {"tool_calls": made}


@pytest.fixture
def task(composed):
    return composed[0].task


@pytest.mark.parametrize(
    "message",
    [calling, lambda calls: calling(calls, dict), lambda calls: ChatCompletionMessage(**calling(calls))],
)
def test_a_turn_of_calls_gives_each_result_under_its_id(starter, task, message):
    episode, by_hand, turn = task.episode(starter), task.episode(starter), message(task.reference)
    before = deepcopy(turn)
    assert episode.step(turn) == [
        {"role": "tool", "tool_call_id": f"c{n}", "content": by_hand.call(call.tool, call.arguments).text}
        for n, call in enumerate(task.reference)
    ]
    assert turn == before and not episode.done
    assert episode.step(saying("Done.")) == [] and episode.done
    assert episode.grade().passed


@pytest.mark.parametrize(
    "closing", [" Both. ", [{"type": "text", "text": "Bo"}, {"type": "text", "text": "th."}]]
)
def test_words_get_the_users_reply_until_none_is_left(starter, task, closing):
    episode = Episode(starter, task.actor, scenario=Scenario(replies=("The red one.",)))
    assert episode.step(saying("Which?")) == [{"role": "user", "content": "The red one."}]
    assert not episode.done
    assert episode.step(saying(closing)) == [] and episode.done
    assert episode.activity().closing == "Both."
    with pytest.raises(InputError, match="is over"):
        episode.step(saying("Or neither."))
    assert episode.activity().closing == "Both."


def test_a_turn_that_was_cut_off_has_no_effect(starter, task):
    episode = Episode(starter, task.actor, scenario=Scenario(replies=("Go on.",)))
    assert {each["content"] for each in episode.step(calling(task.reference), cut_off=True)} == {CUT_OFF}
    assert not episode.changes() and not episode.done
    assert episode.step(saying("I ha"), cut_off=True) == [] and episode.done
    assert episode.activity().closing == ""


@pytest.mark.parametrize(
    "function", [{}, {"name": "nothing"}, {"name": "list_my_shelves", "arguments": '{"a'}, {"name": "\ud800"}]
)
def test_a_models_bad_call_is_answered_and_not_raised(starter, task, function):
    [answer] = task.episode(starter).step(saying("") | {"tool_calls": [{"id": "a", "function": function}]})
    assert json.loads(answer["content"].encode())["error"]


@pytest.mark.parametrize(
    "message",
    [
        "Done.",
        [saying("Done.")],
        {"role": "user", "content": "Hello"},
        {"choices": [{"message": saying("Done.")}]},
        saying(3),
        saying(None) | {"function_call": {"name": "list_my_shelves", "arguments": "{}"}},
        saying("") | {"tool_calls": "[]"},
        saying("") | {"tool_calls": [{"name": "list_my_shelves"}]},
    ],
)
def test_what_is_no_assistants_message_is_refused_and_ends_nothing(starter, task, message):
    episode = task.episode(starter)
    with pytest.raises(InputError):
        episode.step(message)
    assert not episode.done
