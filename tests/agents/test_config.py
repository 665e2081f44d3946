import pytest

from ebench.agents import Agent
from ebench.config import load_config
from ebench.errors import InputError
from ebench.models.spec import BASELINES
from ebench.store.agents import read_agent, register_agent


def config(tmp_path, text):
    (tmp_path / "b.yaml").write_text(text)
    return load_config(tmp_path / "b.yaml")


def test_the_working_folders_config_replaces_the_bundled_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert tuple(agent.model for agent in load_config().agents()) == BASELINES
    (tmp_path / "benchmark.yaml").write_text("models: a/b\nmodes: [tools, code, code]")
    assert [(a.model, a.mode) for a in load_config().agents()] == [("a/b", "tools"), ("a/b", "code")]


def test_a_domains_path_is_relative_to_the_config(tmp_path):
    assert config(tmp_path, "domains: [music, shop.yaml]").domains == ("music", str(tmp_path / "shop.yaml"))


def test_a_model_named_by_a_flag_keeps_its_configured_settings(tmp_path):
    configured = config(tmp_path, "seed: 5\ntrials: 7\nmodels: [{model: a/b, revision: 2}, c/d]")
    flagged = configured.with_flags(models=["a/b", "e/f"], seed=0, trials=None, domains=[])
    assert [(agent.model, agent.revision) for agent in flagged.agents()] == [("a/b", "2"), ("e/f", "")]
    assert (flagged.seed, flagged.trials, flagged.domains) == (0, 7, configured.domains)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\ntrails: 3", r'b.yaml:2: .*\nDid you mean "trials"'),
        ("trials: 0", "greater than or equal to 1"),
        ("modes: [cod]", 'Did you mean "code"'),
        ("models: [baseline/idel]", "not a baseline"),
        ("models: [{model: a/b, api_base: 'localhost:1'}]", "such as http"),
        ("models: [{model: a/b, parameters: {stream: true}}]", "ebench controls"),
        ("models: [{model: a/b, parameters: {temperature: hot}}]", "a number"),
        ("models: [{model: a/b, api_key_env: sk-hush}]", "not the key"),
        ("models: [{model: a/b, api_base: 'http://me:sk-hush@localhost'}]", "api_key_env"),
        ("models: [{model: a/b, parameters: {extra_headers: {Authorization: sk-hush}}}]", "api_key_env"),
    ],
)
def test_a_mistake_is_located_and_no_secret_is_echoed(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        config(tmp_path, text)
    assert "sk-hush" not in str(caught.value)


def test_only_what_changes_behaviour_changes_the_identity():
    def identity(**settings):
        return Agent(**{"model": "a/b"} | settings).identity

    assert identity() == identity(api_key_env="K", prices={"input": 1, "output": 1}, timeout=5, retries=0)
    assert identity(parameters={"temperature": 0, "seed": 1}) == identity(
        parameters={"seed": 1, "temperature": 0.0}
    )
    changes = [
        {},
        {"model": "a/c"},
        {"mode": "code"},
        {"max_turns": 5},
        {"revision": "2"},
        {"system_prompt": "x"},
    ]
    changes += [{"api_base": "http://localhost"}, {"parameters": {"temperature": 0}}]
    assert len({identity(**change) for change in changes}) == len(changes)


def test_an_identity_is_the_same_in_every_release():
    assert Agent(model="baseline/reference").slug == "baseline-reference-tools-7ea05bb4"
    assert Agent(model="a/b").settings == {"model": "a/b", "mode": "tools", "max_turns": 100}


def test_a_registered_agent_reads_back_whole(folder):
    agent = Agent(
        model="a/b|[c],d", prices={"input": 0, "output": 0}, parameters={"max_tokens": 9}, mode="code"
    )
    register_agent(folder, agent)
    assert read_agent(folder, agent.slug) == agent
    with pytest.raises(InputError, match="knows no agent"):
        read_agent(folder, "nobody")
