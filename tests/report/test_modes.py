from ebench.agents import Agent
from ebench.agents.reference_usage import reference_usage
from ebench.cli.score_table import show_scores
from ebench.report import write_report
from ebench.report.figures import side_by_side
from ebench.running.planning import planned_trials
from ebench.running.rollouts import roll_out
from ebench.scoring.modes import beside_tools
from ebench.scoring.scores import score
from ebench.store.plans import Plan, save_plan
from ebench.store.series import Series
from tests.agents.builds import build, folder
from tests.report.scored import scored

__all__ = ["build", "folder"]


def test_a_mode_is_set_beside_tools_mode_on_the_tasks_finished_in_both():
    tools = scored("a", ["PP", "PF", "FF", "PP"], tokens=1000, calls=6)
    code = scored("a", ["PP", "PP", "PN", ""], tokens=250, calls=2, mode="code")
    [found] = beside_tools([code, tools])
    passes, *effort = side_by_side(found)
    assert (found.gap.tasks, found.gap.difference, passes[0]) == (2, 0.25, "75.0% to 100.0%")
    assert effort == [("2.0 to 2.0", "1.00x"), ("6.0 to 2.0", "0.33x"), ("1,000 to 250", "0.25x")]


def test_only_one_model_on_one_build_under_one_label_and_perturbation_is_compared():
    others = [{"label": "x"}, {"perturb": "intent"}, {"build": "old"}]
    rows = [scored("a", ["P", ""], mode="code", **other) for other in others]
    rows += [scored("b", ["P", ""], mode="code"), scored("a", ["", "P"], mode="code")]
    assert beside_tools([scored("a", ["P", ""]), *rows]) == []


def test_unknown_tokens_are_not_compared(capsys):
    show_scores([scored("a", ["P"]), scored("a", ["F"], mode="code", tokens=None)])
    table = capsys.readouterr().out.partition("Beside tools mode")[2]
    [line] = [line for line in table.splitlines() if "100.0% to 0.0%" in line]
    assert line.endswith(" -") and "-100 points" in table


def test_the_references_tokens_are_guessed_and_marked(folder, build, monkeypatch):
    rows, plan = [], Plan(trials=2, limit=1)
    for mode in ("tools", "code"):
        agent = Agent(model="baseline/reference", mode=mode)
        series = Series.of(folder, build.fingerprint, agent, "default")
        with series.claimed():
            save_plan(series, build, plan)
            roll_out(series, build, agent, planned_trials(folder, build, plan), 1)
        (scoring := score(series, build, plan)).publish()
        rows.append(scoring.score)
    [found] = beside_tools(rows)
    tools, code = (
        sum(reference_usage(build.environment, build.tasks[0], mode)) for mode in ("tools", "code")
    )
    assert side_by_side(found)[-1][0] == f"~{tools:,} to ~{code:,}"
    monkeypatch.setattr("ebench.report.content.charts", lambda *_: [])
    assert f"~{tools:,} to ~{code:,}" in write_report(folder).read_text(encoding="utf-8")
