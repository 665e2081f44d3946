import pickle
import re
from dataclasses import replace

import pytest

from ebench.agents import Agent
from ebench.agents.routes import scripted_turns
from ebench.cli.score_table import show_scores
from ebench.environment import Episode, Scenario
from ebench.environment.perturbations import Perturbation
from ebench.running.workflows import with_workflows
from ebench.scoring.modes import beside_tools
from ebench.scoring.records import packed
from ebench.scoring.scores import all_scores
from ebench.store.workflows import workflows_path
from ebench.tasks.execution import cells
from ebench.training.trace_sets import passing_trials
from ebench.workflows.mode import offering
from tests.agents.builds import shelf_task
from tests.ci.played import played
from tests.ci.test_verify import Opened, exported, verified
from tests.cli.test_commands import command
from tests.conftest import DOMAINS, filled
from tests.report.scored import scored

AGENT = Agent(model="baseline/reference", mode="workflows")
BY_HAND = '''
def make(names: list[str]):
    """Makes shelves."""
    return [create_shelf(name=name) for name in names]

def rename_all(name: str):
    """Renames every shelf, and back again."""
    for shelf in list_my_shelves()["items"]:
        update_shelf(id=shelf["id"], name=name)
        update_shelf(id=shelf["id"], name=shelf["name"])

def peek(path: str):
    """Reads a file."""
    return open(path).read()
'''


def test_on_test_tasks_the_script_passes_with_at_most_half_the_calls(folder, build, capsys):
    [agent] = with_workflows(folder, build, [AGENT])
    _, _, score = played(folder, build, agent)
    [found] = beside_tools(all_scores(folder))
    tested = [task for task in build.tasks if task.split == "test"]
    in_tools, with_them = found.calls
    assert in_tools == sum(len(task.reference) for task in tested) / len(tested)
    assert with_them <= in_tools / 2 and score.avg.value == found.other.avg.value == 1
    assert score.baseline and score.calls_vs_reference == pytest.approx(1, abs=0.1)
    show_scores(all_scores(folder))
    assert f" {len(tested)} (test only) " in capsys.readouterr().out


def test_each_domains_workflows_are_compared_on_its_own_test_tasks(capsys):
    rows = []
    for domain in ("shop", "gym"):
        learned = scored("a", ["P", "P", "F"], mode="workflows", domain=domain, agent=f"a-{domain}")
        sides = zip(learned.task_results, ("train", "mixed", "test"), strict=True)
        rows += [scored("a", ["F", "F", "P"], domain=domain)]
        rows += [replace(learned, shares=packed(replace(each, split=side) for each, side in sides))]
    show_scores(rows)
    table = capsys.readouterr().out.partition("Beside tools mode")[2]
    assert re.findall(r"a +workflows of (\w+) +1 \(test only\) +100.0% to 0.0%", table) == ["shop", "gym"]


def test_the_script_passes_only_keys_that_an_earlier_turn_showed(build, source):
    mode, lists = offering(source), 0
    for task in build.tasks[2:7]:
        with task.episode(build.environment, mode) as episode:
            shown = ""
            for turn in scripted_turns(Perturbation(build.environment), task, mode):
                passed = [value for _, given in turn for name, value in given.items() if "id" in name]
                lists += sum(isinstance(value, list) for value in passed)
                assert [key for key in cells(passed) if key not in shown] == []
                shown += "".join(episode.call(*call).text for call in turn)
    assert lists


def test_the_script_passes_every_kind_of_scenario(world, tasks, source):
    for task in tasks.values():
        with task.episode(world, offering(source)) as episode:
            for turn in scripted_turns(Perturbation(world), task, offering(source)):
                for call in turn:
                    episode.call(*call)
            assert episode.grade().passed, task.shape


def test_inner_calls_are_logged_and_a_refusal_does_not_stop_the_rest(starter, source):
    task = shelf_task(starter, 0)
    first, second = (call.arguments["book_id"] for call in task.reference[2:])
    with task.episode(starter, offering(source)) as episode:
        name = "create_shelf_then_add_book_to_shelf_for_each"
        result = episode.call(name, {"name": "Pile 0", "book_ids": [first, "nothing", second]})
        [added] = result.value["add_book_to_shelf"].values()
        assert ["error" in each for each in added.values()] == [False, True, False]
        assert [(call.tool, call.in_code, call.fault) for call in episode.activity().log] == [
            (name, False, None),
            ("create_shelf", True, None),
            *(("add_book_to_shelf", True, fault) for fault in (None, "refused", None)),
        ]
        assert episode.inner_calls == 4 and episode.grade().passed


def test_a_forbidden_call_inside_a_workflow_fails_the_trial(world, tasks):
    task = tasks["forbidden"]
    for name, diagnosis in (("Porch", None), ("Loft", "forbidden call")):
        with task.episode(world, offering(BY_HAND)) as episode:
            episode.call("rename_all", {"name": name})
            for call in task.reference:
                episode.call(call.tool, call.arguments)
            assert episode.grade().diagnosis == diagnosis


def test_a_write_inside_a_workflow_sets_off_an_event(world, tasks):
    with tasks["events"].episode(world, offering(BY_HAND)) as episode:
        result = episode.call("make", {"names": ["Cellar", "Loft"]})
        assert result.error.endswith("The calls that it made before then stand.")
        assert episode.activity().events and episode.grade().passed


@pytest.mark.parametrize(
    "tool, arguments, error",
    [
        ("make", {"names": "Loft"}, "names must be a list"),
        ("make", {"names": ["Loft", None]}, "names must be a list"),
        ("make", {"names": ["Loft", {}]}, "names must be text"),
        ("make", {}, "names is required"),
        ("make", {"name": ["Loft"]}, 'Did you mean "names"'),
        ("make", "[", "not valid JSON"),
        ("peek", {"path": __file__}, "FileNotFoundError"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(starter, tool, arguments, error):
    with shelf_task(starter, 0).episode(starter, offering(BY_HAND)) as episode:
        assert error in episode.call(tool, arguments).error
        assert episode.changes() == ()


def test_a_workflow_is_offered_only_where_its_tools_are(tmp_path):
    environment = filled(DOMAINS / "starter.yaml", tmp_path, kinds=["cases"])
    mode = offering('def lend():\n    """Lends."""\n    return lend_book()')
    desk = Scenario(tools=environment.schemas_only_for("cases"))
    last = [Episode(environment, None, "", mode, each).tools[-1]["function"] for each in (desk, Scenario())]
    assert [each["name"] == "lend" for each in last] == [True, False]


def test_a_build_whose_workflows_were_checked_can_go_to_another_process(folder, build):
    with_workflows(folder, build, [AGENT])
    assert pickle.loads(pickle.dumps(build)).tasks == build.tasks


def test_trials_keep_their_workflows_and_replay_with_them(folder, build, source):
    [first] = with_workflows(folder, build, [AGENT])
    played(folder, build, first, limit=2)
    workflows_path(folder, "starter").write_text(BY_HAND, encoding="utf-8")
    [second] = with_workflows(folder, build, [AGENT])
    played(folder, build, second, limit=1)
    scores = {score.agent: score for score in all_scores(folder)}
    assert (scores[first.slug].trials, scores[second.slug].trials) == (2, 1)
    assert {trace.mode for trace in passing_trials(folder, build, AGENT.model)} == {"tools"}
    file = exported(folder)
    verified(file)
    archive = Opened(file)
    for result in archive.index["results"]:
        result["subject"]["workflows"] = result["subject"]["workflows"].replace("Calls ", "Runs ")
    archive.save(file, resealed=True)
    assert "are not those that its settings name" in verified(file, expect=1)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["run"], "music has no workflows"),
        (["run", "--perturb", "runtime"], "cannot perturb workflows mode"),
        (["calibrate"], "which only `ebench run`"),
    ],
)
def test_a_run_that_cannot_have_workflows_stops_before_it_builds(tmp_path, arguments, message):
    code, printed = command(*arguments, "--domain", "music", "--mode", "workflows", "--out", str(tmp_path))
    assert code == 2 and message in printed
    assert not (tmp_path / "builds").exists()


@pytest.mark.slow
def test_from_the_command_line(folder, build):
    out = ("--out", str(folder.root))
    workflows_path(folder, "starter").unlink()
    code, printed = command("workflows", *out)
    assert code == 0 and "get_book_for_each" in printed, printed
    asked = ("--build", build.id, "--model", AGENT.model, "--trials", "1", "--limit", "7")
    code, printed = command("run", *out, *asked, "--mode", "tools", "--mode", "workflows")
    assert code == 0 and "1 (test only)" in printed, printed
    assert "1 (test only)" in (folder.root / "report.html").read_text(encoding="utf-8")
