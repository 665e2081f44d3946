import json
from collections import Counter
from contextlib import chdir
from dataclasses import replace

import pytest

import ebench
from ebench.assets.task_suites import check_tasks
from ebench.building.mix import Share
from ebench.building.specs import spec_of
from ebench.building.stages import PendingBuild
from ebench.pipelines.runner import Runner
from ebench.run_config import AuthoringSettings
from ebench.store import Folder
from ebench.store.plans import Plan
from ebench.tasks.kinds.registry import KINDS
from tests.agents.test_baselines import played
from tests.building.kinds import stand_ins
from tests.cli.test_commands import command

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_stand_ins")]
MIXED = ("--domain", "starter", "--kind", "all", "--level", "2-3", "--tasks", "10")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("mixed")
    with chdir(root), stand_ins():
        code, printed = command("run", *MIXED, "--trials", "1")
    assert code == 0, printed
    return Folder(root / "ebench-out"), printed


@pytest.fixture
def build(run):
    return run[0].current("starter")


def built(project, **settings):
    project.register()
    run = Runner(project.instance, project.definitions).build("shop", AuthoringSettings(**settings))
    assert not run.failures
    return project.folder.current("shop"), run.metadata


def test_a_build_has_each_kind_at_each_level(run, build):
    assert Counter((task.kind, task.level) for task in build.tasks) == dict.fromkeys(
        [("change", 2), ("change", 3), ("ask", 2), ("ask", 3), ("plan", 2)], 2
    )
    assert (build.kind, build.kinds, build.manifest.levels) == ("mixed", ("change", "ask", "plan"), (2, 3))
    assert "10 tasks of change, ask, plan at levels 2-3" in run[1]
    assert "plan tasks go up to level 2" in run[1]


def test_habits_play_only_their_own_kind_and_pass_one_partner(run):
    scores = ebench.scores(run[0].root).set_index("model").drop("baseline/careless")
    assert {model: (row.tasks, row.avg) for model, row in scores.iterrows()} == {
        "baseline/reference": (10, 1),
        "baseline/idle": (10, 0),
        "baseline/never-asks": (4, 0.5),
        "baseline/always-asks": (4, 0.5),
    }
    assert scores.baseline.all()


@pytest.mark.parametrize("perturb", [(), ("interface", "intent", "output", "runtime")])
@pytest.mark.parametrize("mode", ["tools", "code"])
def test_each_habit_fails_where_it_is_wrong(build, mode, perturb):
    pair = [task for task in build.tasks if task.pair][:2]
    for name, expected in {"never-asks": [False, True], "always-asks": [True, False]}.items():
        trials = [played(build.environment, task, name, mode=mode, perturb=perturb) for task in pair]
        assert [verdict.passed for [(_, verdict)] in trials] == expected


def test_exported_tasks_have_their_level_and_partner(run, build, tmp_path):
    assert command("export", "tasks", "--to", str(tmp_path / "t.jsonl"), "--out", str(run[0].root))[0] == 0
    lines = [json.loads(line) for line in (tmp_path / "t.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [(line["level"], line["pair"]) for line in lines] == [(t.level, t.pair) for t in build.tasks]
    assert {line["level"] for line in lines} == {2, 3} and any(line["pair"] for line in lines)


def test_no_limit_splits_a_pair(build):
    for limit in range(1, 11):
        tasks = Plan(trials=1, limit=limit).tasks(build)
        assert {task.pair for task in tasks} <= {None, *(task.id for task in tasks)}
        assert tasks == list(build.tasks[: len(tasks)]) and len(tasks) - limit in (0, 1)


def test_a_pinned_build_takes_no_kind(run, build):
    code, printed = command("run", "--build", build.id, "--kind", "ask", "--out", str(run[0].root))
    assert code and "--kind has no meaning for the pinned build" in printed


def test_more_tasks_extend_fewer_on_the_same_rows_and_few_are_wasted(project):
    few, _ = built(project, kinds=["ask"], levels="1", tasks=3)
    assert [bool(task.pair) for task in few.tasks] == [True, True, False]
    assert not few.tasks[-1].scenario.replies
    more, metadata = built(project, kinds=["ask"], levels="1-2", tasks=24)
    assert set(few.task_ids) < set(more.task_ids)
    assert (metadata["database"]["reused"], more.fingerprint) == (True, few.fingerprint)
    assert metadata["candidate_tasks"]["dagster/row_count"] == 24
    assert {judgement.failed_gate for judgement in more.judgements} == {None, "true_to_kind"}
    assert "| ask | 2 | 12 |" in metadata["validated_tasks"]["kinds and levels"]


def test_without_a_level_changes_are_the_default_builds_own(project):
    plain, _ = built(project, tasks=2)
    assert built(project, kinds=["change"], tasks=2)[0].id == plain.id
    mixed, _ = built(project, kinds=["change", "plan"], tasks=4)
    assert mixed.task_ids[::2] == plain.task_ids
    assert {task.level for task in mixed.tasks} == {None}


def test_a_share_that_stays_short_is_named(project):
    KINDS["plan"] = replace(KINDS["plan"], proof=lambda _: "never")
    project.register(kinds=["change", "plan"], levels="1")
    [failure] = project.build().failures
    assert "do not have their share of the tasks: plan at level 1" in failure
    assert "candidates for plan at level 1, the gates rejected: true_to_kind" in failure


def test_only_what_a_stage_reads_changes_its_fingerprint(project):
    def fingerprints(**flags):
        project.register(**flags)
        return PendingBuild.read(project.folder, spec_of(project.folder, "shop")).fingerprints

    def changed(before, after):
        return [stage for stage in before if before[stage] != after[stage]]

    plain, planned = fingerprints(), fingerprints(kinds=["plan"])
    assert changed(plain, fingerprints(task_seed=1)) == ["candidate_tasks", "validated_tasks"]
    project.edit(
        "\ntools:\n", "\ntools:\n  list_all: {kind: list, table: books, description: All., only_for: plan}\n"
    )
    assert changed(plain, fingerprints()) == []
    assert changed(planned, fingerprints(kinds=["plan"])) == ["schema", "candidate_tasks", "validated_tasks"]


@pytest.mark.parametrize(
    ("spoil", "check", "message"),
    [
        (lambda a, b: [replace(a, checks=()), b], "true_to_kind", "have not passed their kind's proof"),
        (lambda a, b: [a, replace(b, pair=None)], "paired", "No partner names these"),
        (lambda a, b: [a, replace(b, level=9)], "paired", "No partner has the kind and level"),
        (
            lambda a, b: [a, replace(b, criteria=a.criteria, reference=a.reference)],
            "paired",
            "the same answer",
        ),
        (lambda a, b: [a, replace(b, pair=None, proved_id="other"), b], "paired", "stand apart"),
    ],
)
def test_the_checks_find_a_spoilt_pair(build, spoil, check, message):
    first, plain = [task for task in build.tasks if task.pair][:2]
    found = check_tasks([Share("ask", first.level, 2)], spoil(first, plain))
    assert message in " ".join(map(str, found[check]))


def test_check_says_which_kinds_a_domain_supports_and_which_it_has_not_tried(tmp_path):
    assert command("check", "starter", "--scale", "50")[1].splitlines()[1:4] == [
        "Kinds of task: change, ask, plan.",
        "  Not tried on rows, which takes longer: change, ask, plan. Add --kind all for that.",
        "  cases tasks need a `desk`.",
    ]
    (config := tmp_path / "benchmark.yaml").write_text("domains: starter\nkinds: cases\nscale: 50\n")
    code, printed = command("check", str(config))
    assert code and "starter: cases tasks need a `desk`" in printed
