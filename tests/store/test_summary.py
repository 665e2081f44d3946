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
from ebench.store.files import checksums
from ebench.store.plans import scored_path
from ebench.store.records import write_records
from ebench.store.series import read_rows, write_rows
from ebench.tasks import Task
from tests.agents.builds import build, folder, publish
from tests.store.outcomes import store

__all__ = ["build", "folder"]


def domain(folder, build, name, capabilities):
    path = shutil.copytree(build.path, folder.build_path(name), ignore=shutil.ignore_patterns(MANIFEST))
    tasks = [replace(task, capabilities=each) for task, each in zip(build.tasks, capabilities, strict=False)]
    write_records(path / TASKS, Task, tasks)
    facts = {"id": name, "name": name, "fingerprint": name, "checksums": checksums(path)}
    save(path / MANIFEST, build.manifest.model_copy(update=facts))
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
    assert rows.tasks_without.tolist() == [2, 1]
    assert rows[["avg_without", "gap", "gap_ci_low", "gap_ci_high"]].isna().all(axis=None)


def test_a_capability_with_enough_tasks_on_both_sides_shows_what_it_costs(folder, starter, capsys):
    build = domain(folder, publish(folder, starter, 21), "one", [("all", "rank")] * 10 + [("all",)] * 11)
    store(folder, build, "PPFFFFFFFF" + "PPPPPPPPFF")  # the last task is not run
    everywhere, rank = ebench.scores(folder.root, by="capability").itertuples()
    assert (rank.tasks, rank.tasks_without, rank.avg, rank.avg_without) == (10, 10, 0.2, 0.8)
    assert (rank.gap, rank.gap_ci_low, rank.gap_ci_high) == pytest.approx((-0.6, -0.818, -0.146), abs=1e-3)
    assert everywhere.tasks_without == 0 and math.isnan(everywhere.gap)
    show_scores(all_scores(folder))
    text = " ".join(capsys.readouterr().out.split())
    assert "all 50.0% [29-71] too few tasks rank 20.0% [4-53] -60 points (-82 to -14)" in text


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
