import io
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import dagster as dg
import pytest

import ebench
from ebench.cli import main

RUN = ("run", "--domain", "shop.yaml", "--tasks", "5")
# A table without a tool, a repair that overrules two fills, and tasks of only two rounds.
WARNED_OF = """
description: A shop.
now: 2025-06-15 12:00:00
tables:
  vault: {columns: {id: {generated: true}}}
  orders:
    rows: 12
    columns:
      id: {generated: true}
      placed_on: {type: date, fill: {range: [now-1y, now-1d]}}
      status: {values: [open, paid]}
invariants:
  late:
    sql: SELECT id FROM orders WHERE placed_on < :now
    repair: [UPDATE orders SET placed_on = '2030-01-01', DELETE FROM orders WHERE id = (SELECT min(id) FROM orders)]
tools:
  list_orders: {kind: list, table: orders, description: Lists orders., face: {name: list-orders}}
  set_status: {kind: update, table: orders, takes: status, description: Sets a status.}
"""


def command(*arguments):
    """The exit code, and all that was printed."""
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed), pytest.raises(SystemExit) as ended:
        main(list(arguments))
    return ended.value.code, printed.getvalue()


def dagster_runs():
    with dg.DagsterInstance.from_config(str(Path("ebench-out/dagster").resolve())) as instance:
        return [(run.job_name, run.tags.get("dagster/partition")) for run in reversed(instance.get_runs())]


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    with chdir(root):
        command("init", "shop.yaml")
        code, printed = command(*RUN)
    assert code == 0, printed
    return root, printed


@pytest.fixture
def printed(first_run, monkeypatch):
    monkeypatch.chdir(first_run[0])
    return first_run[1]


def test_a_run_ends_with_the_baselines_in_order(printed):
    scores = ebench.scores("ebench-out").set_index("model")
    careless = scores.loc["baseline/careless"]
    assert (scores.avg["baseline/reference"], scores.avg["baseline/idle"]) == (1, 0)
    assert careless.pass_hat_k < careless.avg < careless.pass_at_k
    assert len(ebench.trials("ebench-out")) == 5 * 3 * 3
    assert "Pass^3" in printed and "scripted baselines" in printed
    assert "baseline/reference (tools): 15 trials run, 0 reused; Avg@3 100.0%" in printed
    assert len(printed.splitlines()) < 15


def test_an_unchanged_run_starts_no_job(printed):
    before = dagster_runs()
    code, again = command(*RUN)
    assert (code, dagster_runs()) == (0, before)
    assert again.splitlines()[-7:] == printed.splitlines()[-7:]


def test_editing_one_domain_rebuilds_that_one_only(printed, monkeypatch):
    monkeypatch.setattr("ebench.assets.candidate_tasks._LONG_BUILD", 5)
    command("init", "other.yaml")
    both = ("build", *RUN[1:], "--domain", "other.yaml")
    before = dagster_runs()
    assert command(*both)[0] == 0
    file = Path("other.yaml")
    file.write_text(file.read_text().replace("rows: 240", "rows: 250"))
    code, said = command(*both)
    assert (code, dagster_runs()) == (0, before + [("regenerate_domain", "other")] * 2)
    first = ebench.load("ebench-out", "other").tasks[0]
    assert f"other: proved a first task, of {len(first.reference)} calls: {first.instruction[:40]}" in said


def test_a_failed_check_exits_with_1_and_shows_no_score(printed):
    text = Path("shop.yaml").read_text()
    Path("closed.yaml").write_text(
        text.replace("tables:\n", "tables:\n  vault:\n    columns: {id: {generated: true}}\n")
    )
    code, said = command("run", "--domain", "closed.yaml")
    assert code == 1
    assert "reachable_tables" in said and "vault" in said and "Avg@" not in said


@pytest.mark.slow
def test_what_a_check_only_warns_of_is_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shop.yaml").write_text(WARNED_OF)
    code, said = command("build", "--domain", "shop.yaml", "--tasks", "1")
    assert code == 1
    for words in (
        "remove them: vault",
        "orders.placed_on is after now",
        "they declare: orders",
        "such as --level 3",
    ):
        assert words in said, said


def test_tasks_are_listed_and_shown_with_their_evidence(printed):
    tasks = ebench.load("ebench-out", "shop").tasks
    _, listing = command("tasks", "--domain", "shop.yaml")
    assert [line.split()[0] for line in listing.splitlines()[2:]] == [task.id for task in tasks]
    _, shown = command("tasks", tasks[0].id[:7], "--domain", "shop")
    assert (
        tasks[0].instruction in shown
        and "one_answer: passed" in shown
        and tasks[0].reference[-1].tool in shown
    )
    assert command("tasks", "nonesuch")[0] == 2
    _, rejected = command("tasks", "--rejected", "--domain", "shop")
    judgements = ebench.load("ebench-out", "shop").judgements
    assert len(rejected.splitlines()[2:]) == len(judgements) - len(tasks)


def test_an_episode_needs_none_of_the_heavy_libraries(printed):
    script = """
import sys, ebench
bench = ebench.load("ebench-out", "shop")
task = bench.tasks[0]
with bench.episode(task.id, mode="tools") as episode:
    assert not episode.grade().passed
    assert all(episode.call(call.tool, call.arguments).ok for call in task.reference)
    assert episode.grade().passed
print(*{"dagster", "great_expectations", "litellm", "pandas"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.slow
def test_init_writes_files_that_check_accepts_and_overwrites_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("init", "new/shop.yaml", "--project")[0] == 0
    assert "valid domain" in command("check", "new/shop.yaml")[1]
    assert "valid config" in command("check", "benchmark.yaml")[1]
    Path("new/shop.yaml").write_text("mine")
    assert command("init", "new/shop.yaml")[0] == 2
    assert Path("new/shop.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("build --domain musik", 'Did you mean "music"?'),
        ("build --tasks 0", "tasks"),
        ("build --scale nan", "scale"),
        ("build --config gone.yaml", "gone.yaml"),
        ("build --domain starter --out typo.yaml", "cannot be the output folder"),
        ("run --mode cod", 'Did you mean "code"?'),
        ("run --model baseline/idel", "baseline/idle"),
        ("check typo.yaml", 'Did you mean "trials"?'),
        ("check gone.yaml", "gone.yaml"),
        ("tasks", "ebench build"),
        ("init", "--project"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    Path("typo.yaml").write_text("tasks: 3\ntrails: 2\n")
    code, said = command(*arguments.split())
    assert (code, words in said) == (2, True), said
    assert [file.name for file in tmp_path.iterdir()] == ["typo.yaml"]
