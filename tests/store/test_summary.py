import math
import shutil
from dataclasses import replace

import pytest

import ebench
from ebench.agents import Trial
from ebench.cli.score_table import show_scores
from ebench.grading import Activity
from ebench.models.usage import Usage
from ebench.running.outside import outside_series, record
from ebench.scoring.scores import all_scores
from ebench.scoring.statistics import interval
from ebench.store import Build, save
from ebench.store.builds import MANIFEST, TASKS
from ebench.store.plans import scored_path
from ebench.store.records import write_records
from ebench.store.series import read_rows, write_rows
from ebench.tasks import Task
from tests.agents.builds import build, folder, publish
from tests.store.outcomes import store

__all__ = ["build", "folder"]


def domain(folder, build, name, capabilities):
    path = shutil.copytree(build.path, folder.build_path(name))
    tasks = [replace(task, capabilities=each) for task, each in zip(build.tasks, capabilities, strict=False)]
    write_records(path / TASKS, Task, tasks)
    save(path / MANIFEST, build.manifest.model_copy(update={"id": name, "name": name, "fingerprint": name}))
    folder.make_current(Build(path))
    return Build(path)


@pytest.fixture
def two_domains(folder, build):
    store(folder, domain(folder, build, "one", [("rank",), ("rank", "join"), ("join",)]), ["PP", "PF", "FF"])
    store(folder, domain(folder, build, "two", [("rank",)]), ["PPP"])
    return folder


def test_intervals_are_over_tasks_not_trials(folder, build):
    store(folder, build, ["PPP", "PFF", "FFF"])
    row = ebench.scores(folder.root).iloc[0]
    assert (row.avg_ci_low, row.avg_ci_high) == interval([1, 1 / 3, 0])
    assert (row.pass_at_k_ci_low, row.pass_at_k_ci_high) == interval([1, 1, 0])
    assert (row.pass_hat_k_ci_low, row.pass_hat_k_ci_high) == interval([1, 0, 0])
    assert row.avg_low == row.avg == row.avg_high


def test_the_overall_score_weighs_tasks_alike_at_the_smallest_k(two_domains):
    [row] = ebench.scores(two_domains.root, by="overall").itertuples()
    assert (row.domain, row.tasks, row.k, row.avg, row.pass_hat_k) == ("one, two", 4, 2, 0.625, 0.5)
    assert (row.cost, row.cost_per_task, row.calls_per_turn, row.output_tokens) == (4.5, 0.5, 3, 270)


def test_a_task_counts_towards_each_of_its_capabilities(two_domains):
    rows = ebench.scores(two_domains.root, by="capability")
    assert rows[["capability", "tasks", "avg"]].values.tolist() == [["join", 2, 0.25], ["rank", 3, 2.5 / 3]]
    with pytest.raises(ebench.InputError, match="capability"):
        ebench.scores(two_domains.root, by="capabilities")


def test_one_incomplete_or_unpriced_domain_shows_in_the_overall_score(two_domains, build):
    store(two_domains, build, ["PN"], usage=(Usage(1, 0, 1, None),))
    [row] = ebench.scores(two_domains.root, by="overall").itertuples()
    assert (row.complete, row.avg_low, row.avg_high) == (False, 0.6, 0.7)
    assert all(map(math.isnan, (row.avg, row.cost, row.cost_per_task)))


def test_a_domain_counts_once_overall_however_many_builds_it_has(folder, build, starter):
    store(folder, build, ["P"])
    store(folder, publish(folder, starter, 6, "rows-2"), ["F"])
    assert ebench.scores(folder.root, by="overall")[["tasks", "avg"]].values.tolist() == [[1, 0]]


def test_the_closing_table_heads_each_row_with_its_own_k(two_domains, build, capsys):
    store(two_domains, build, ["PP"], model="acme/[bold]coder", mode="code", code_calls=1)
    show_scores(all_scores(two_domains))
    text = " ".join(capsys.readouterr().out.split())
    assert (
        text.index("Pass^2") < text.index("one acme/big") < text.index("Pass^3") < text.index("two acme/big")
    )
    assert "two acme/big tools 1 100.0% [16-100]" in text
    assert "acme/[bold]coder code 2.0 6.0 3.0 100% 120 $1.00 $0.5000" in text
    assert "2 of 3 domains acme/big tools 4 62.5%" in text
    assert "join 25.0%" in text


def test_an_outside_agent_is_scored_without_a_run_and_is_incomplete_until_it_plays_all(folder, build):
    series = outside_series(folder, build, "me", "tools")
    record(series, Trial(build.tasks[0].id, 1, "finished", Activity(build.tasks[0].changes)))
    [row] = ebench.scores(folder.root).itertuples()
    assert (row.model, row.complete, row.avg_low, row.avg_high) == ("me", False, 1 / 6, 1)
    for task in build.tasks[1:]:
        record(series, Trial(task.id, 1, "finished"))
    assert list(ebench.scores(folder.root).avg) == [1 / 6]


def test_a_score_from_before_intervals_were_stored_still_opens(folder, build):
    file = scored_path(store(folder, build, ["P", "F"]), build, "score")
    write_rows(file, read_rows(file), {"domain": "string", "stamp": "string", "avg": "float64"})
    assert list(ebench.scores(folder.root, by="overall").avg_ci_low) == [interval([1, 0])[0]]
