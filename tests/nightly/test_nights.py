"""`ebench nightly`, through real Dagster runs and LiteLLM."""

import json
from datetime import UTC, datetime

import pytest

from ebench.agents import Agent
from ebench.building.specs import register_spec, specs_for
from ebench.cli import main
from ebench.config import load_config
from ebench.pipelines.runner import Runner
from ebench.pipelines.webhook import notify
from ebench.running.nights import plan_night
from ebench.scoring.frames import read_scores
from ebench.scoring.regressions import night_report
from ebench.store import Folder
from ebench.store.agents import register_agent
from ebench.store.archives import export_archive
from ebench.store.nights import Night, Report, nights, save_night
from ebench.store.pins import pin
from tests.agents.builds import publish
from tests.pipeline.project import STARTER
from tests.store.outcomes import store

pytestmark = pytest.mark.slow

NOW = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def nightly(folder):
    def nightly(*flags):
        with pytest.raises(SystemExit) as ended:
            main(["nightly", "--out", str(folder.root), *flags])
        return ended.value.code

    return nightly


def fading_alone(models, **nightly):
    settings = json.loads(models.config(**nightly))
    return json.dumps(settings | {"models": settings["models"][1:], "limit": 2})


def test_a_degraded_model_exits_with_1_and_is_reported_with_its_tasks(
    nightly, folder, build, config, models, hook, capsys
):
    config.write_text(fading_alone(models, budget=5))
    assert (nightly(), hook.posts) == (0, [])
    models.degraded.add("fading")
    assert nightly() == 1
    (post,) = hook.posts
    assert post["troubles"] == ["regressed"]
    assert set(post["findings"][0]["newly_failing"]) == {task.id for task in build.tasks[:2]}
    assert "The smallest drop that it could detect" in capsys.readouterr().out
    assert list(read_scores(folder).avg) == [1, 0]
    assert not any(b"s3cr3t" in file.read_bytes() for file in folder.root.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("model", "words", "heading"),
    [
        ("acme/big", ["FF", "FF"], "failed"),
        ("baseline/idle", ["FF", "FF"], "complete, but {agent} passed no trial"),
        ("acme/big", ["PF"], "complete, with nothing to compare it to"),
        ("acme/big", ["PF", "PF"], "complete, with no regression found"),
    ],
)
def test_only_a_night_that_could_have_shown_a_drop_reassures(folder, build, model, words, heading):
    agent = Agent(model=model)
    register_agent(folder, agent)
    for day, word in enumerate(words, 1):
        facts = {"builds": {build.name: build.id}, "agents": (agent.slug,)}
        night = Night(label=f"night-{day}", started=NOW.replace(day=day), scheduled=False, **facts)
        save_night(folder, night)
        store(folder, build, [word] * 3, model, label=night.label)
    text = night_report(folder, night, {}).text("night")
    assert text.splitlines()[0] == f"night: {heading.format(agent=agent.slug)}"
    assert ("No drop beyond noise" in text) == ("no regression" in heading)


def test_a_pinned_label_keeps_flagging_and_a_mistyped_one_fails_the_night(
    nightly, folder, config, models, hook
):
    config.write_text(fading_alone(models, budget=5))
    assert nightly() == 0
    models.degraded.add("fading")
    for against in (nights(folder)[0].label, nights(folder)[0].label, "mistyped"):
        config.write_text(fading_alone(models, budget=5, against=against))
        assert nightly() == 1
    assert [post["troubles"] for post in hook.posts] == [["regressed"], ["regressed"], ["failed"]]


def test_an_interrupted_night_is_completed_on_its_own_build_and_pays_nothing_twice(
    nightly, folder, build, config, models, server, starter, monkeypatch
):
    config.write_text(json.dumps(json.loads(models.config(budget=5)) | {"limit": 1, "trials": 1}))
    execute = Runner.execute

    def interrupted(*arguments):
        execute(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Runner, "execute", interrupted)
        assert nightly() == 130
    publish(folder, starter, 2, "rows-2")
    assert nightly() == 0
    assert (len(nights(folder)), len(server.requests)) == (1, 4)
    assert list(read_scores(folder).build) == [build.id] * 2


def test_a_night_out_of_budget_is_incomplete_and_a_larger_one_completes_it(
    nightly, folder, config, models, hook
):
    config.write_text(fading_alone(models, budget=0))
    assert (nightly(), hook.posts[0]["troubles"]) == (1, ["incomplete"])
    config.write_text(fading_alone(models, budget=5))
    assert nightly("--resume", nights(folder)[0].label) == 0
    assert list(read_scores(folder).avg) == [1]


def test_a_paid_night_without_a_budget_spends_nothing_and_is_reported(nightly, config, models, server, hook):
    config.write_text(models.config())
    assert (nightly(), server.requests, server.probes) == (2, [], [])
    assert "needs a budget" in hook.posts[0]["text"]


@pytest.mark.parametrize("text", ["name: other\n" + STARTER, "tables: [", None])
def test_a_night_finds_its_build_whatever_happens_to_the_yaml(folder, build, config, tmp_path, text):
    source = tmp_path / "books.yaml"
    source.write_text("name: starter\n" + STARTER, encoding="utf-8")
    config.write_text("domains: [books.yaml, music]")
    asked = load_config(config).with_flags(domains=[str(source)])
    register_spec(folder, *specs_for(folder, asked, asked))
    source.write_text(text, encoding="utf-8") if text else source.unlink()
    night = plan_night(folder, load_config(config), "night", NOW, scheduled=False)
    assert night.builds == {"starter": build.id}
    assert ['no build of "music"' in fault for fault in night.faults] == [True]


def test_a_pinned_build_outlasts_a_new_one(folder, build, config, starter):
    pin(folder, "v1", [build])
    publish(folder, starter, 2, "rows-2")
    config.write_text("build: v1")
    assert plan_night(folder, load_config(config), "night", NOW, scheduled=False).builds == {
        "starter": build.id
    }


def test_a_night_on_an_archive_needs_no_output_folder(build, config, tmp_path):
    export_archive([build], tmp_path / "v1.zip")
    config.write_text("build: v1.zip\nmodels: [baseline/reference]\ntrials: 1\nlimit: 1\n")
    with pytest.raises(SystemExit) as ended:
        main(["nightly", "--out", "fresh"])
    scores = read_scores(Folder("fresh"))
    assert (ended.value.code, list(scores.build), list(scores.avg)) == (0, [build.id], [1])


@pytest.mark.parametrize(("statuses", "delivered"), [([503], True), ([404], False), ([302], False)])
def test_a_webhook_is_retried_and_its_refusal_is_told_without_its_address(hook, statuses, delivered):
    hook.statuses += statuses
    problem = notify(Night(label="n", started=NOW, scheduled=True), Report(faults=("Broken.",), findings=()))
    assert (problem is None, len(hook.posts)) == (delivered, 1 + delivered)
    assert "s3cr3t" not in (problem or "")


@pytest.mark.parametrize(("encoding", "posts"), [("utf-16", 1), ("utf-8-sig", 1), ("latin-1", 0)])
def test_a_webhook_is_read_from_a_dotenv_file_or_the_file_is_named(
    hook, tmp_path, monkeypatch, encoding, posts
):
    monkeypatch.delenv("EBENCH_WEBHOOK_URL")
    (tmp_path / ".env").write_text(f"EBENCH_WEBHOOK_URL={hook.url}\n# clé\n", encoding=encoding)
    problem = notify(Night(label="n", started=NOW, scheduled=True), Report(faults=("Broken.",), findings=()))
    assert (len(hook.posts), ".env:2" in (problem or "")) == (posts, not posts)
