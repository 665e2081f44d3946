import pytest

from ebench.agents import Agent, Trial
from ebench.running.estimates import estimate
from ebench.running.planning import pending
from ebench.running.reuse import reuse
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series
from tests.agents.builds import publish

AGENT = Agent(model="openai/test", prices={"input": 1, "output": 1})


def test_a_dry_run_estimates_from_references_then_from_trials_and_changes_nothing(project, server):
    code, printed = project.run("--dry-run")
    assert (code, server.requests, project.files()) == (0, [], {})
    assert "from the reference solutions" in printed
    project.run("--limit", 2)
    before = project.files()
    code, printed = project.run("--dry-run", "--budget", 0.2)
    assert "4 trials, about 4,000 input and 200 output tokens, $0.40 (from 2 stored trials)" in printed
    assert "would stop the run early" in printed
    assert (code, len(server.requests), project.files()) == (0, 2, before)


def test_unknown_prices_stay_unknown(project):
    project.configure(prices=None)
    _, printed = project.run("--dry-run")
    assert "cost unknown" in printed
    assert "$" not in printed


def test_a_dry_run_from_the_ui_needs_no_budget_and_goes_through_scores(materialize, project, server):
    result = materialize(AGENT.model_copy(update={"api_base": server.url}), dry_run=True)
    assert (result.success, server.requests, project.files()) == (True, [], {})
    assert result.asset_materializations_for_node("scores")
    facts = result.asset_materializations_for_node("rollouts")[0].metadata
    assert facts["estimated_trials"].value == 18
    assert facts["estimated_cost"].value == pytest.approx(facts["estimated_tokens"].value / 1e6, rel=1e-3)


def test_the_reference_estimate_resends_the_tools_on_every_turn(folder, build):
    task = build.tasks[0]
    expected = estimate(Series.of(folder, build.fingerprint, AGENT), build, AGENT, [(task, 1)])
    with task.episode(build.environment) as episode:
        size = len(str(episode.tools))
    assert 4 * size / 4 < expected.input_tokens < 4 * size


def test_each_trial_that_is_not_reused_has_its_reason(folder, build, starter):
    def reasons(agent=AGENT, build=build, label="default", trials=1, limit=3):
        series, plan = Series.of(folder, build.fingerprint, agent, label), Plan(trials=trials, limit=limit)
        found = reuse(series, build, plan, pending(series, build, plan))
        return found.reused, found.reasons

    assert reasons() == (0, {"first run": 3})
    series = Series.of(folder, build.fingerprint, AGENT)
    save_plan(series, build, Plan(trials=1, limit=3))
    series.add(Trial(build.tasks[0].id, 1, "finished"))
    series.add(Trial(build.tasks[1].id, 1, "provider_fault"))
    assert reasons(limit=4) == (1, {"not evaluated last time": 1, "left unfinished": 1, "new tasks": 1})
    assert reasons(limit=1, trials=3) == (1, {"more trials": 2})
    warmer = AGENT.model_copy(update={"parameters": {"temperature": 1.0}})
    assert reasons(warmer) == (0, {"parameters.temperature changed": 3})
    assert reasons(label="b") == (0, {'the stored trials have the label "default"': 3})
    rebuilt = publish(folder, starter, 6, fingerprint="rows-2")
    assert reasons(build=rebuilt) == (0, {"new environment: its rows, tools or prompt changed": 3})
