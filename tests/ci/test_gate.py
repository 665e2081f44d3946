import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from junitparser import Error, Failure, JUnitXml, Skipped

import ebench
from ebench.agents import Agent, Trial
from ebench.environment import Environment
from ebench.grading import Activity
from ebench.report.junit import junit_xml
from ebench.scoring.scores import all_scores
from ebench.scoring.shortfalls import below, must_pass_failures, must_pass_unplayed
from ebench.store import save
from ebench.store.builds import MANIFEST
from ebench.store.plans import Plan
from ebench.store.retired import retire
from tests.agents.builds import publish, publish_tasks
from tests.ci.played import scored
from tests.cli.test_commands import command
from tests.scenarios.conftest import STARTER, TASKS
from tests.store.outcomes import store

WORKFLOW = Path(__file__).parents[2] / "examples" / "github-actions.yml"


@pytest.fixture
def marked(folder, world, tasks):
    """Builds written tasks by name, in a domain whose task `changes` must pass."""
    entries = world.domain.tasks | {
        "changes": world.domain.tasks["changes"].model_copy(update={"must_pass": True})
    }
    environment = Environment(world.domain.model_copy(update={"tasks": entries}), world.path)
    return lambda *names: publish_tasks(folder, environment, [tasks[name] for name in names])


@pytest.fixture
def run(folder, tmp_path, monkeypatch):
    """`ebench run` on trials that are stored already, and without the report, so that Dagster never starts."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ebench.cli.evaluation_step.update_report", lambda _: None)

    def run(build, *flags):
        place = ("--out", str(folder.root), "--build", build.id)
        return command("run", *place, "--model", "acme/big", "--trials", "2", *flags)

    return run


@pytest.mark.parametrize(
    ("words", "least", "code", "said"),
    [
        (["FF"] * 5, "0.01", 1, "Avg@2 is 0.0%, which is below 1%."),
        (["PP", "PP", "PP", "PF", "FP"], "0.8", 0, "Gate passed: no Avg@k is below 80%."),
        (["PP", "PP", "PP", "PF", "FF"], "0.8", 1, "Avg@2 is 70.0%, which is below 80%."),
    ],
)
def test_a_score_below_the_least_fails_the_command(run, folder, build, words, least, code, said):
    store(folder, build, words)
    ended, printed = run(build, "--limit", "5", "--fail-under", least)
    assert (ended, said in printed) == (code, True), printed


def test_an_incomplete_score_meets_no_least(folder, build):
    store(folder, build, ["PP", "PN"])
    assert [*below(all_scores(folder)[0], 0)] == ["1 of 4 trials were not evaluated, so it has no Avg@2."]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--fail-under", "80"), "not 80.\nFor 80%, give 0.8."),
        (("--fail-under", "nan"), "a fraction from 0 to 1"),
        (("--fail-under", "-0.1"), "a fraction from 0 to 1"),
        (("--fail-under", "0.5", "--dry-run"), "--dry-run makes none"),
        (("--junit", "file/junit.xml"), "--junit cannot write"),
    ],
)
def test_a_gate_that_makes_no_sense_is_refused_before_any_work(tmp_path, monkeypatch, flags, said):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    code, printed = command("run", *flags)
    assert (code, said in printed, Path("ebench-out").exists()) == (2, True, False), printed


def test_one_failed_trial_of_a_must_pass_task_fails_the_command(run, folder, marked):
    build = marked("setup", "allowed", "changes")
    store(folder, build, ["PP", "PP", "PF"])
    code, printed = run(build, "--limit", "3", "--fail-under", "0.5")
    assert (code, "Gate passed" in printed) == (1, False)
    assert f'"changes" ({build.tasks[2].id}) passed 1 of 2 trials.' in printed
    assert run(build, "--limit", "3")[0] == 1
    retire(folder, build.name, build.tasks[2].id, "Unfair")
    store(folder, build, ["..", ".."], trials=2)
    code, printed = run(build, "--limit", "2")
    assert (code, '"changes" was not run: it is retired.' in printed) == (0, True), printed


def test_a_limit_keeps_a_must_pass_task_and_its_missing_trial_shows(folder, marked):
    build, agent = marked("setup", "allowed", "forbidden", "changes"), Agent(model="acme/big")
    plan = Plan(trials=1, limit=1)
    assert [task.shape for task in plan.tasks(build)] == ["setup", "changes"]
    passes = [Trial(task.id, 1, "finished", Activity(task.changes)) for task in build.tasks]
    *_, score = scored(folder, build, agent, passes[:2], plan)
    assert (score.complete, len([*must_pass_failures(score, build)])) == (False, 1)
    *_, score = scored(folder, build, agent, passes[3:], plan)
    assert (score.complete, score.tasks, [*must_pass_failures(score, build)]) == (True, 3, [])


def test_a_must_pass_task_that_is_not_in_the_build_is_named(folder, marked, tasks, world):
    cut = marked("setup")
    store(folder, cut, ["P"])
    [score] = all_scores(folder)
    assert "did not fit into the build" in next(must_pass_failures(score, cut))
    unwritten = [replace(tasks[name], source="composer") for name in ("setup", "allowed")]
    other = publish_tasks(folder, cut.environment, unwritten)
    assert [*must_pass_failures(score, other)] == []
    assert "has no written task" in next(must_pass_unplayed(score, other))


def test_junit_has_a_case_for_each_task_with_its_first_wrong_decision(run, folder, build):
    retire(folder, build.name, build.tasks[3].id, "Unfair")
    store(folder, build, ["PP", "PF", "FF", "PP"])
    assert run(build, "--limit", "4", "--junit", "reports/junit.xml")[0] == 0
    [suite] = report = JUnitXml.fromfile("reports/junit.xml")
    assert (report.tests, report.failures, report.errors, suite.skipped) == (4, 2, 0, 1)
    assert suite.name == "starter: acme/big (tools)"
    assert [case.name[:10] for case in suite] == list(build.task_ids[:4])
    assert [[*map(type, case.result)] for case in suite] == [[], [Failure], [Failure], [Skipped]]
    [failure] = list(suite)[1].result
    assert failure.message == build.tasks[1].grade(build.environment, Activity()).first_wrong != ""
    assert "1 of 2 trials passed.\n\nTrial 2 " in failure.text


def test_a_models_text_stays_text_in_junit(folder, build):
    words = "]]></failure><testcase name='x'/> &amp; \x00\x1b[31m\x9b \ud83d \uffff é😀"
    one, two = build.task_ids[:2]
    trials = [
        Trial(one, 1, "finished", Activity(closing=words)),
        Trial(two, 1, "provider_fault", error="<\x07>\n!"),
    ]
    content = junit_xml([scored(folder, build, Agent(model="acme/big"), trials, Plan(trials=1, limit=3))])
    [[failed, broken, absent]] = JUnitXml.fromstring(content)
    shown = r"]]></failure><testcase name='x'/> &amp; \x00\x1b[31m\x9b \ud83d \uffff é😀"
    assert failed.result[0].text.endswith(shown)
    assert [(type(case.result[0]), case.result[0].message) for case in (broken, absent)] == [
        (Error, "<\\x07>\n!"),
        (Error, "A trial was not run."),
    ]


def test_junit_quotes_real_rows_only_if_allowed_and_then_says_so(run, folder, build):
    save(build.path / MANIFEST, build.manifest.model_copy(update={"real_data": True}))
    real, (one, two) = folder.build(build.id), build.tasks[:2]
    trials = [
        Trial(one.id, 1, "finished", Activity(closing="Dear Ada")),
        Trial(two.id, 1, "provider_fault", error="KeyError: Bo"),
    ]
    suites = [scored(folder, real, Agent(model="acme/other"), trials, Plan(trials=1, limit=2))]
    quoted = [one.instruction, one.grade(build.environment, Activity()).first_wrong, "Dear Ada", "KeyError"]
    for allowed in (False, True):
        [cases] = report = JUnitXml.fromstring(junit_xml(suites, allow_real_data=allowed))
        text = " ".join(f"{case.name} {case.result[0].message} {case.result[0].text}" for case in cases)
        assert (report.failures, report.errors) == (1, 1)
        assert [words in text for words in [*quoted, "Real data:"]] == [allowed] * 5
    store(folder, real, ["FF"])
    assert "junit.xml (without the texts" in run(real, "--limit", "1", "--junit", "junit.xml")[1]
    assert one.instruction[:20] not in Path("junit.xml").read_text()


def test_a_run_that_stops_early_leaves_no_green_junit(run, folder, build):
    store(folder, build, ["PP"])
    assert run(build, "--limit", "1", "--junit", "junit.xml")[0] == JUnitXml.fromfile("junit.xml").errors == 0
    assert run(build, "--seed", "1", "--junit", "junit.xml")[0] == 2
    assert JUnitXml.fromfile("junit.xml").errors == 1


@pytest.mark.parametrize(
    ("before", "after", "code", "said"),
    [
        (["PP"] * 6, ["FF"] * 6, 1, "B is below A beyond noise."),
        (["PPP"] * 6, ["FFF", "FFF", *["PPP"] * 4], 1, "B is below A beyond noise."),
        (["FF"] * 6, ["PP"] * 6, 0, "No drop beyond noise"),
        (["PP"] * 6, ["PF", *["PP"] * 5], 0, "No drop beyond noise"),
        (["FF"] * 6, ["FF"] * 6, 0, "Nothing passed, and no drop can be shown"),
        (["PP"] * 6, ["PP", *["PN"] * 5], 1, "B is incomplete: 5 of its tasks in starter"),
    ],
)
def test_a_comparison_fails_on_a_drop_or_a_gap(folder, build, before, after, code, said):
    store(folder, build, before, label="before")
    store(folder, build, after, label="after")
    compare = ("compare", "before", "after", "--out", str(folder.root))
    ended, printed = command(*compare, "--fail-on-drop")
    assert (ended, said in printed) == (code, True), printed
    assert command(*compare)[0] == 0
    unjudged = command(*compare, "--json")
    assert command(*compare, "--json", "--fail-on-drop") == (code, unjudged[1])
    document = json.loads(unjudged[1])
    assert (unjudged[0], bool(document["faults"]), document["b"]["label"]) == (0, bool(code), "after")
    assert document["overall"]["difference"] == pytest.approx(
        document["drop"]["before"] - document["drop"]["now"]
    )


def test_a_domain_that_only_one_side_ran_fails_the_comparison(folder, build, starter):
    other = publish(folder, starter, 2, "rows-2")
    save(other.path / MANIFEST, other.manifest.model_copy(update={"name": "other"}))
    store(folder, folder.build(other.id), ["P"], label="before")
    for label in ("before", "after"):
        store(folder, build, ["P"], label=label)
    compare = ("compare", "before", "after", "--fail-on-drop", "--out", str(folder.root))
    code, printed = command(*compare)
    assert (code, "Gate failed: other could not be compared" in printed) == (1, True), printed
    assert command(*compare, "--domain", "starter")[0] == 0


AGENT = """
def solve(episode):
    episode.call("create_shelf", {"name": "Hall", "is_public": PUBLIC})
    return "Done."
"""


@pytest.mark.slow
def test_the_example_job_goes_from_red_to_green_on_a_pinned_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task = yaml.safe_load(TASKS)["tasks"]["changes"]
    built = []
    for mark in ({}, {"must_pass": True}):
        Path("shop.yaml").write_text(
            STARTER + yaml.safe_dump({"tasks": {"hall": task | mark}}), encoding="utf-8"
        )
        assert command("build", "--domain", "shop.yaml", "--tasks", "1", "--out", "desk")[0] == 0
        built.append(ebench.load("desk", "shop"))
    assert len({(each.task_ids, each.fingerprint) for each in built}) == 1
    assert command("export", "build", "--out", "desk", "--to", "benchmark/v1.zip")[0] == 0

    steps = yaml.safe_load(WORKFLOW.read_text(encoding="utf-8"))["jobs"]["benchmark"]["steps"]
    gate, export = (
        shlex.split(each["run"])[1:] for each in steps if each.get("run", "").startswith("ebench ")
    )
    for name, public, code in [("wrong", False, 1), ("right", True, 0)]:
        Path(f"{name}_agent.py").write_text(AGENT.replace("PUBLIC", str(public)))
        ended, printed = command(*(word.replace("my_agent", f"{name}_agent") for word in gate))
        assert (ended, 'must-pass task "hall"' in printed) == (code, not public), printed
        assert JUnitXml.fromfile("junit.xml").failures == code
    assert command(*export)[0] == 0
    code, printed = command("verify", "results.zip")
    assert (code, "Confirmed: 2 scores, by replaying 6 trials." in printed) == (0, True), printed
