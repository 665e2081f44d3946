from dataclasses import replace

import pytest

from ebench.agents import Agent
from ebench.environment import Episode, Journal
from ebench.errors import InputError
from ebench.running.workflows import mine_workflows, passed_trials
from ebench.store import Folder
from ebench.store.workflows import workflows_path
from ebench.tasks.execution import Step
from ebench.workflows import writing
from ebench.workflows.mining import Passed, mine
from ebench.workflows.patterns import Link, patterns_in
from tests.agents.builds import publish_tasks, shelf_task
from tests.ci.played import played
from tests.workflows.conftest import no_progress


class Calls:
    def __init__(self, environment):
        self.environment, self.steps = environment, []
        self.episode = Episode(
            environment, environment.query(Journal(None), "SELECT id FROM readers")[0]["id"]
        )

    def __call__(self, tool, **arguments):
        result = self.episode.call(tool, arguments).value
        self.steps.append(Step(tool, arguments, self.environment.tools[tool].spec.writes, result))
        return result

    def books(self):
        pages = [self("list_books", genre="science")]
        while pages[-1]["has_more"]:
            pages.append(self("list_books", genre="science", page=len(pages) + 1))
        return [book["id"] for page in pages for book in page["items"]]

    @property
    def patterns(self):
        return patterns_in(self.environment, self.steps)


@pytest.mark.parametrize("skipped", [0, 1])
def test_a_loop_is_fed_by_a_list_only_if_it_takes_every_row(starter, skipped):
    calls = Calls(starter)
    for book in calls.books()[skipped:]:
        calls("get_book", id=book)
    chain = {(Link("list_books"), Link("get_book", fed="id", field="id"))}
    apart = {(Link("list_books"),), (Link("get_book", each="id"),)}
    assert calls.patterns == (apart if skipped else apart | chain)


def test_a_new_rows_key_flows_into_the_writes_after_it(starter):
    books, calls = Calls(starter).books()[:2], Calls(starter)
    shelf = calls("create_shelf", name="Attic")["id"]
    for book in books:
        calls("add_book_to_shelf", shelf_id=shelf, book_id=book)
    adding = Link("add_book_to_shelf", each="book_id")
    assert calls.patterns == {(adding,), (Link("create_shelf"), replace(adding, fed="shelf_id", field="id"))}


def test_refused_and_repeated_calls_show_no_loop(starter):
    [book, *_], calls = Calls(starter).books(), Calls(starter)
    for key in (book, book, "nothing", "nowhere"):
        calls("get_book", id=key)
    assert calls.patterns == set()


def test_the_workflows_are_written_to_be_read(folder, source):
    assert workflows_path(folder, "starter").read_text(encoding="utf-8") == source
    assert (
        '''
def list_shelf_books_all_pages(shelf_id: str) -> list:
    """Calls list_shelf_books, reading every page."""
    return _all_pages(list_shelf_books, shelf_id=shelf_id)
'''
        in source
    )


def test_only_passed_trials_on_train_tasks_are_mined(folder, build):
    train = [task.id for task in build.tasks if task.split == "train"]
    assert [trial.task.id for trial in passed_trials(folder, build)] == train != list(build.task_ids)
    _, _, careless = played(folder, build, Agent(model="baseline/careless"))
    passed = {each.task for each in careless.task_results if each.tally.passed}
    mined_from = {trial.task.id for trial in passed_trials(folder, build, "baseline/careless")}
    assert mined_from == passed & set(train) != set(train)


def shelf_trials(starter, count):
    """Their tasks have no program and no reference, so only the logs can be read."""
    for task in (shelf_task(starter, number) for number in range(count)):
        with task.episode(starter) as episode:
            for call in task.reference:
                episode.call(call.tool, call.arguments)
            yield Passed(replace(task, reference=(), solution=""), episode.activity())


def test_a_workflow_is_kept_only_after_a_replay_on_a_task_that_it_was_not_mined_from(starter):
    trials = list(shelf_trials(starter, 3))
    unproven = mine(starter, trials[:2])
    assert (unproven.recurring, unproven.kept) == (2, ())
    [kept] = mine(starter, trials).kept
    assert (kept.name, kept.tasks, kept.saved) == ("add_book_to_shelf_for_each_book", 1, 1)


@pytest.mark.parametrize(
    "right, wrong",
    [
        ("dict.fromkeys(values)", "[*values][1:]"),
        ("dict.fromkeys(values)", "values[::-1]"),
        ("results[value] = call(value)", "call(value)"),
    ],
)
def test_one_that_makes_other_calls_or_hides_results_is_not_kept(starter, monkeypatch, right, wrong):
    monkeypatch.setattr(writing, "_OPENING", writing._OPENING.replace(right, wrong))
    assert mine(starter, list(shelf_trials(starter, 3))).kept == ()


def test_one_that_holds_an_answer_is_not_written(starter, tmp_path, monkeypatch):
    folder, tasks = Folder(tmp_path), [replace(shelf_task(starter, n), side="train") for n in range(3)]
    played(folder, build := publish_tasks(folder, starter, tasks), Agent(model="baseline/reference"))
    monkeypatch.setattr(writing, "_OPENING", writing._OPENING + '\n_USUAL = "Pile 2"\n')
    [leak] = mine_workflows(folder, build, None, no_progress).leaks
    assert f"'Pile 2' is in the answer to task {tasks[2].id}" in leak
    assert not workflows_path(folder, "starter").exists()


def test_mining_again_gives_the_same_file_and_keeps_an_edited_one(folder, build, source):
    path = workflows_path(folder, "starter")
    path.write_text(edited := source + "# mine\n", encoding="utf-8")
    earlier = mine_workflows(folder, build, None, no_progress).earlier
    assert (earlier.read_text(encoding="utf-8"), path.read_text(encoding="utf-8")) == (edited, source)


def test_a_model_without_a_passed_trial_is_named(folder, build):
    with pytest.raises(InputError, match="baseline/idle has no passed trial on a train task"):
        mine_workflows(folder, build, "baseline/idle", no_progress)
