import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ebench.agents import Agent
from ebench.agents.routes import scripted_turns
from ebench.building.identity import environment_fingerprint
from ebench.cli.score_table import show_scores
from ebench.environment import Environment
from ebench.environment.modes.search import VERSION
from ebench.environment.modes.search.index import PAGE, Index
from ebench.environment.perturbations import Perturbation
from ebench.environment.toolbox import function_schema
from ebench.report import write_report
from ebench.running.planning import planned_trials
from ebench.running.rollouts import roll_out
from ebench.scoring.scores import score
from ebench.store import digest
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series
from ebench.tasks.task import Call
from ebench.training.recording import recorded
from ebench.training.trace import is_grounded, replays
from tests.agents.builds import folder, publish_tasks, shelf_task

__all__ = ["folder"]

EVERY_NAME = "Their names: "


@pytest.fixture(scope="module")
def task(starter):
    return shelf_task(starter, 0)


@pytest.fixture
def episode(starter, task):
    return task.episode(starter, "search")


def names(schemas):
    return [schema["function"]["name"] for schema in schemas]


def found(episode, query, **more):
    return [tool["name"] for tool in episode.call("search_tools", {"query": query, **more}).value["tools"]]


def needing(task, instruction, *rounds):
    """The task with other words, and a reference of calls that need no arguments."""
    calls = [Call(tool, {}, False, number) for number, tool in enumerate(rounds, 1)]
    return replace(task, instruction=instruction, reference=tuple(calls))


def test_only_the_search_and_the_scenarios_own_tools_are_offered(starter, episode, questions):
    assert names(episode.tools) == ["search_tools", "call_tool"]
    asking = questions[0].episode(starter, "search")
    assert names(asking.tools) == ["search_tools", "call_tool", "submit_answer"]
    assert "submit_answer" not in found(asking, "submit answer")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("create a shelf", "create_shelf"),
        ("adding books to shelves", "add_book_to_shelf"),
        ("listMyShelves", "list_my_shelves"),
        ("I want `get_book`, not the shelf shelves list", "get_book"),
    ],
)
def test_a_search_gives_the_tool_as_tools_mode_shows_it(starter, episode, query, first):
    [shown] = [each["function"] for each in starter.interface.tools if each["function"]["name"] == first]
    assert episode.call("search_tools", {"query": query}).value["tools"][0] == shown


def test_a_long_description_does_not_hide_a_name_that_fits():
    described = {"list_playlist_songs": "Lists them. Items have: " + "field, " * 40, "get_user": "A user."}
    described |= {f"{verb}_playlist": f"{verb}s a playlist of songs." for verb in ("save", "share", "drop")}
    index = Index([function_schema(name, text)["function"] for name, text in described.items()])
    assert index.ranked("playlist songs")[0] == "list_playlist_songs"


def test_words_that_stand_together_rank_first():
    described = {"a": "Lists guests who invited.", "b": "Lists invited guests.", "c": "", "d": "", "e": ""}
    index = Index([function_schema(name, text)["function"] for name, text in described.items()])
    assert index.ranked("invited guests") == ["b", "a"]


def test_pages_reach_every_match_once(episode):
    pages = [episode.call("search_tools", {"query": "book shelf", "page": n}).value for n in (1, 2, 3)]
    listed = [tool["name"] for page in pages for tool in page["tools"]]
    assert listed == episode.equipment.tools.index.ranked("book shelf") and len(listed) > PAGE
    assert [page["has_more"] for page in pages] == [True, True, False]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text() | st.sampled_from(['"', "a OR", "NEAR(book", "text:book*", "-book", "^", "\ud800", "\x00x"]))
def test_a_query_is_words_and_never_syntax(starter, task, query):
    result = task.episode(starter, "search").call("search_tools", {"query": query})
    assert result.ok or result.error.startswith("query ")


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("search_tools", {}, "query"),
        ("search_tools", {"query": "book", "page": 0}, "page must be 1 or more"),
        ("search_tools", {"query": "book " * 300}, "at most 1,000 characters"),
        ("call_tool", {"name": "get_book", "id": "1"}, "in arguments"),
        ("call_tool", {"name": ["get_book"]}, "a tool's name"),
        ("call_tool", "{", "not valid JSON"),
        ("call_tool", {"name": "get_book", "arguments": "{"}, "not valid JSON"),
        ("call_tool", {"name": "get_bok"}, "There is no tool 'get_bok'. Find one with search_tools."),
        ("call_tool", {"name": "call_tool"}, "There is no tool 'call_tool'"),
    ],
)
def test_a_bad_call_is_refused_with_its_cause_and_logged_once(episode, tool, arguments, cause):
    assert cause in episode.call(tool, arguments).error
    [entry] = episode.activity().log
    assert entry.fault in ("arguments", "invented")


def test_the_log_holds_inner_calls_however_they_are_sent(starter, task, episode):
    plain = task.episode(starter)
    for call, form in zip(task.reference, [json.dumps, dict, None, json.dumps], strict=True):
        wrapped = form and ("call_tool", {"name": call.tool, "arguments": form(call.arguments)})
        assert episode.call(*wrapped or (call.tool, call.arguments)) == plain.call(call.tool, call.arguments)
    assert episode.activity() == plain.activity() and episode.grade().passed


def test_a_look_alike_says_what_it_is_and_costs_no_trial(starter, task, episode):
    index = episode.equipment.tools.index
    look_alikes = set(index.names) - set(starter.tools)
    assert len(look_alikes) == -(-len(starter.interface.tools) // 4)
    for name in look_alikes:
        assert index.function(name)["description"].endswith(("saves nothing.)", "not current data.)"))
        assert episode.call("call_tool", {"name": name}).value["note"]
    assert not episode.changes() and {entry.fault for entry in episode.activity().log} == {"decoy"}
    for call in task.reference:
        episode.call(call.tool, call.arguments)
    assert episode.grade().passed


def test_domains_that_share_trials_have_the_same_look_alikes(starter, task, episode):
    renamed = Environment(starter.domain.model_copy(update={"name": "another"}), starter.path)
    assert environment_fingerprint(renamed) == environment_fingerprint(starter)
    assert task.episode(renamed, "search").equipment.tools.index.names == episode.equipment.tools.index.names


def test_a_domains_tool_keeps_a_name_that_the_mode_uses(starter, task):
    tools = starter.domain.tools | {"search_tools": starter.domain.tools["search_books"]}
    episode = task.episode(
        Environment(starter.domain.model_copy(update={"tools": tools}), starter.path), "search"
    )
    assert names(episode.tools) == ["ebench_search_tools", "call_tool"]
    assert "`ebench_search_tools`" in episode.messages[0]["content"]
    assert "items" in episode.call("call_tool", {"name": "search_tools", "arguments": {"query": "a"}}).value


@pytest.mark.parametrize(
    ("request_", "reference", "passes"),
    [
        ("What is on my shelves?", ["list_my_shelves"], True),
        ("Tidy up my things.", ["list_my_shelves"], False),
        ("What is on my shelves?", ["list_my_shelves", "get_reading_summary"], False),
    ],
)
def test_a_task_that_fails_the_gate_is_given_every_name(starter, task, request_, reference, passes):
    episode = needing(task, request_, *reference).episode(starter, "search")
    assert episode.equipment.aided() != passes
    listed = episode.messages[0]["content"].partition(EVERY_NAME)[2]
    assert listed == ("" if passes else ", ".join(episode.equipment.tools.index.names) + ".")


def test_words_may_come_from_an_earlier_result_and_not_from_a_later_one(starter, task):
    def aided(*calls):
        asking = replace(task, instruction="Help me.", reference=calls, scenario=scenario)
        return asking.episode(starter, "search").equipment.aided()

    scenario = replace(
        task.scenario,
        replies=("My shelves.",),
        tools=(function_schema("ask_user", "Asks.", question={"type": "string"}),),
    )
    ask, listing = Call("ask_user", {"question": "With what?"}, True), Call("list_my_shelves", {}, False)
    assert not aided(ask, listing) and aided(listing, ask)


def test_a_handbook_gives_words_and_the_usual_guidance_does_not(starter, task):
    def aided(guidance):
        told = replace(
            needing(task, "Help me.", "list_my_shelves"), scenario=replace(task.scenario, guidance=guidance)
        )
        return told.episode(starter, "search").equipment.aided()

    usual = starter.interface.guidance
    assert "Lists" in usual and aided(usual) and not aided(f"{usual}\nR1. Look at my shelves.")


@pytest.mark.parametrize("families", [(), ("intent", "interface", "output", "runtime")])
def test_the_reference_calls_only_what_a_search_has_shown(starter, composed, families):
    perturbation = Perturbation(starter, families)
    for task in (judgement.task for judgement in composed[:4]):
        episode, shown = task.episode(starter, "search", perturbation), set()
        for turn in scripted_turns(perturbation, task, "search"):
            assert all(tool == "search_tools" or given["name"] in shown for tool, given in turn)
            for tool, arguments in turn:
                result = episode.call(tool, arguments)
                shown |= {each["name"] for each in result.value["tools"]} if tool == "search_tools" else set()
        assert episode.grade().passed


def test_a_trace_names_the_tools_that_it_calls(starter, task):
    trace = recorded(starter, task, "search")
    assert replays(starter, trace) and is_grounded(starter, trace)
    said = " ".join(message["content"] for message in trace.messages if message.get("tool_calls"))
    assert "search_tools" in said and "add_book_to_shelf twice" in said and "call_tool" not in said


def test_scores_name_the_tasks_that_failed_the_gate(starter, folder, task, capsys, monkeypatch):
    plain = replace(task, instruction="Create a shelf among my shelves, and add two books.")
    vague = replace(shelf_task(starter, 2), instruction="Do the usual.")
    build, plan = publish_tasks(folder, starter, [plain, vague]), Plan(trials=1)
    agent = Agent(model="baseline/reference", mode="search")
    series = Series.of(folder, build.fingerprint, agent)
    with series.claimed():
        save_plan(series, build, plan)
        roll_out(series, build, agent, planned_trials(folder, build, plan), 1)
    show_scores([scored := score(series, build, plan).score])
    assert (scored.tasks, scored.avg.value) == (2, 1)
    [note] = [line for line in capsys.readouterr().out.splitlines() if "names every tool" in line]
    assert "in 1 of the tasks" in note and note.endswith(f": {vague.id}.")
    monkeypatch.setattr("ebench.report.content.charts", lambda *_: [])
    score(series, build, plan).publish()
    assert note in write_report(folder).read_text(encoding="utf-8")


def test_what_an_agent_is_shown_changes_only_with_the_version(starter, task):
    episode = needing(task, "Tidy up.", "list_my_shelves").episode(starter, "search")
    guidance = episode.messages[0]["content"].rpartition("\n")[2]
    shown = [
        guidance,
        episode.tools,
        [found(episode, query) for query in ("shelf", "my books", "author name")],
    ]
    assert (VERSION, digest(shown)) == ("2", "ea1437948c1fd014")
    assert Agent(model="openai/a", mode="search").settings["search"] == VERSION
