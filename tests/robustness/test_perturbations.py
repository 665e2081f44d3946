import asyncio
import json
import keyword
import re
from contextlib import suppress
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest

import ebench
from ebench.agents import Agent
from ebench.agents.adapted import Adapted, unsolvable
from ebench.agents.batch import play_all
from ebench.environment import Journal, Refusal
from ebench.environment.perturbations import Perturbation
from ebench.environment.perturbations.intent import noisy
from ebench.environment.perturbations.interface import Disguise, Disguised, _renamed
from ebench.environment.perturbations.output import Reshaped
from ebench.environment.perturbations.runtime import CHECK_REQUEST
from ebench.environment.toolbox import PublicTools
from ebench.sandbox import ProgramError
from tests.agents.builds import build, folder
from tests.cli.test_commands import command

__all__ = ["build", "folder"]
FAMILIES = ("interface", "intent", "output", "runtime")


@pytest.fixture(scope="module")
def tasks(composed):
    return [judgement.task for judgement in composed]


class NeverRetries(Adapted):
    def recovering(self, tool, arguments):
        result = self.send(*self.translated(tool, arguments))
        if not result.ok:
            raise Refusal(result.error)
        return result.value


class HardCodedNames(Adapted):
    def translated(self, tool, arguments):
        return tool, arguments


class HardCodedArguments(Adapted):
    def translated(self, tool, arguments):
        return super().translated(tool, arguments)[0], arguments


def failures(solver, environment, family, tasks):
    """The stage of each trial that fails."""
    perturbation, stages = Perturbation(environment, (family,)), []
    for task in tasks:
        episode = task.episode(environment, "tools", perturbation)
        with suppress(ProgramError):
            solver(perturbation, episode).solve(task)
        stages += [] if episode.grade().passed else [episode.call_analysis().stage]
    return stages


@pytest.mark.parametrize(
    ("solver", "weakness", "stage"),
    [
        (NeverRetries, "runtime", "feedback_handling"),
        (HardCodedNames, "interface", "tool_selection"),
        (HardCodedArguments, "interface", "schema_grounding"),
    ],
)
def test_a_script_drops_only_under_its_weakness_and_at_the_right_stage(
    starter, tasks, solver, weakness, stage
):
    found = {family: failures(solver, starter, family, tasks) for family in ("clean", *FAMILIES)}
    assert [family for family, stages in found.items() if stages] == [weakness]
    assert set(found[weakness]) == {stage} and len(found[weakness]) >= len(tasks) / 2


@pytest.mark.parametrize("mode", ["tools", "code"])
@pytest.mark.parametrize("seed", [0, 1])
def test_the_adapted_reference_passes_under_all_families_at_once(starter, tasks, questions, mode, seed):
    agent, trials = Agent(model="baseline/reference", mode=mode, perturb=FAMILIES, perturb_seed=seed), []
    chosen = [*tasks[seed::2], *questions[seed::4]]
    asyncio.run(play_all(agent, starter, [(task, 1) for task in chosen], trials.append))
    assert all(task.grade(starter, trial.activity).passed for task, trial in zip(chosen, trials, strict=True))
    assert mode == "code" or any(trial.failed_calls for trial in trials)


def test_a_write_can_commit_and_then_time_out(starter, tasks):
    episode, seen = tasks[0].episode(starter, "tools", Perturbation(starter, ("runtime",))), set()
    for number in range(150):
        before, result = episode.changes(), episode.call("create_shelf", {"name": f"Shelf {number}"})
        if request := re.search(r"504: request (\S+)", result.error or ""):
            applied = episode.call(CHECK_REQUEST, {"request_id": request[1]}).value["applied"]
            assert applied == (episode.changes() != before)
            seen.add(applied)
        for change in episode.changes():
            while not episode.call("delete_shelf", {"id": change.after["id"]}).ok and episode.changes():
                pass
    assert seen == {True, False}


def test_output_is_repaged_cluttered_and_cut_with_notice(starter, tasks):
    clean = tasks[0].episode(starter)
    genres = ["fantasy", "history", "mystery", "romance", "science"]
    replies = []
    for task in tasks:  # each has its own luck
        odd = task.episode(starter, "tools", Perturbation(starter, ("output",)))
        replies += [
            odd.call("list_books", {"genre": g, "page": page}).value for g in genres for page in (1, 2)
        ]
    assert any(reply.get("truncated") for reply in replies)
    whole = next(reply for reply in replies if not reply.get("truncated"))
    places = [item["_position"] for item in whole["items"]]
    assert len(places) != len(
        clean.call("list_books", {"genre": "fantasy"}).value["items"]
    ) and places != sorted(places)
    assert "numbered from 1" in odd.call("list_books", {"genre": "fantasy", "page": 0}).error


def test_no_original_name_is_left_and_a_look_alike_changes_nothing(starter, tasks):
    perturbation = Perturbation(starter, ("interface",))
    episode = tasks[0].episode(starter, "tools", perturbation)
    assert not any(name in json.dumps(episode.tools) for name in starter.tools)
    assert len(episode.tools) == len(starter.tools) + len(perturbation.disguise.decoys) > len(starter.tools)
    assert all(episode.call(decoy, {}).ok for decoy in perturbation.disguise.decoys) and not episode.changes()
    assert episode.tools == tasks[1].episode(starter, "tools", Perturbation(starter, ("interface",))).tools
    assert episode.tools != tasks[0].episode(starter, "tools", Perturbation(starter, ("interface",), 1)).tools


def test_noise_never_touches_a_stated_value_or_a_quoted_name(tasks):
    text = 'Please remove everything electronic from "morning commute", including duplicates.'
    task = replace(tasks[0], instruction=text, stated={"genre": "electronic"})
    versions = [noisy(task.instruction, task.quoted_values(), Random(seed)) for seed in range(50)]
    assert all(" electronic " in each and '"morning commute"' in each for each in versions)
    assert any(text not in each for each in versions)


def test_stages_of_a_clean_run(starter, tasks):
    task = next(task for task in tasks if "full_data" in task.capabilities)

    def call_analysis(calls):
        episode = task.episode(starter)
        for tool, arguments in calls:
            episode.call(tool, arguments)
        return episode.call_analysis()

    calls = [(call.tool, call.arguments) for call in task.reference]
    assert (call_analysis(calls).agreement, call_analysis([]).agreement, call_analysis(calls[:-1]).stage) == (
        1,
        0,
        "task",
    )
    assert call_analysis([call for call in calls if "page" not in call[1]]).stage == "feedback_handling"
    tool, arguments = calls[-1]
    wrong = {name: "nope" if name.endswith("id") else value for name, value in arguments.items()}
    assert call_analysis([*calls[:-1], (tool, wrong)]).stage == "argument_binding"
    recovered = call_analysis([("made_up", {}), *calls[:-1]])
    assert (recovered.invented_calls, recovered.stage) == (1, "task")


def test_a_perturbed_run_is_another_agent_and_an_unsolvable_one_is_not_played(build, folder, monkeypatch):
    def run(*flags):
        fixed = [
            "--out",
            str(folder.root),
            "--build",
            build.id,
            "--model",
            "baseline/reference",
            "--trials",
            "1",
        ]
        return command("run", *fixed, *flags)

    assert run("--perturb", "runtime", "--perturb", "interface")[0] == 0
    assert "up to date" in run("--perturb", "interface,runtime")[1]
    trials = ebench.trials(folder.root)
    assert set(trials.perturb) == {"interface+runtime"} and trials.stage.isna().all()
    assert trials.executed.min() < 1 and (trials.agreement > 0.8).all() and not trials.invented_calls.any()
    assert run("--perturb", "weather")[0] == 2

    monkeypatch.setattr(Reshaped, "call", lambda self, tool, arguments: {"id": "lost"})
    code, printed = run("--perturb", "output")
    assert code == 1 and "solvable_when_perturbed" in printed and len(ebench.trials(folder.root)) == 6


def test_each_family_alone_leaves_tasks_solvable(starter, tasks):
    for family in FAMILIES:
        assert not [fault for _, fault in unsolvable(Perturbation(starter, (family,), 2), tasks) if fault]


def test_noise_spares_single_quotes_and_what_the_witness_spells_out(tasks):
    text = "I'd like a shelf called weekend reading, instead of 'summer holidays'."
    task = replace(tasks[0], instruction=text, stated={}, witness='create_shelf(name="weekend reading")')
    versions = [noisy(task.instruction, task.quoted_values(), Random(seed)) for seed in range(50)]
    assert all("weekend reading" in each and "'summer holidays'" in each for each in versions)
    assert any(text not in each for each in versions)


def test_no_new_name_is_a_keyword_or_a_built_in():
    names = _renamed(["from_", "class_", "sum_"], {}, "Value").values()
    assert not [name for name in names if keyword.iskeyword(name) or name == "sum"]


def test_an_arguments_description_has_the_new_names(starter):
    journal, disguise = Journal(None), Disguise(starter, 0)
    [schema] = [
        s for s in PublicTools(starter, journal).schemas() if s["function"]["name"] == "add_book_to_shelf"
    ]
    schema["function"]["parameters"]["properties"]["book_id"]["description"] = (
        "From list_books, not on shelf_id."
    )
    shown = json.dumps(Disguised(SimpleNamespace(schemas=lambda: [schema]), journal, disguise).schemas())
    shelf = disguise.arguments["add_book_to_shelf"]["shelf_id"]
    assert f"From {disguise.tools['list_books']}, not on {shelf}." in shown
