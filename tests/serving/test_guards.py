"""What is refused before anything is served."""

import socket

import pytest

from ebench.serving.access import Access
from ebench.store import save
from ebench.store.builds import MANIFEST
from ebench.store.retired import retire
from tests.cli.test_commands import command


@pytest.fixture
def serve(folder, build, monkeypatch):
    monkeypatch.delenv("EBENCH_TOKEN", raising=False)
    return lambda *flags: command("serve", "--domain", "starter", "--out", str(folder.root), *flags)


@pytest.fixture
def served(monkeypatch):
    """The hosts that would have been bound. Nothing is."""
    hosts = []
    monkeypatch.setattr("ebench.serving.web.serve_http", lambda _, access, *__: hosts.append(access.host))
    return hosts


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "localhost.example"])
def test_beyond_loopback_needs_a_token(serve, served, monkeypatch, host):
    monkeypatch.setenv("EBENCH_TOKEN", " ")
    code, printed = serve("--http", "0", "--host", host)
    assert code == 2 and "EBENCH_TOKEN" in printed and not served
    monkeypatch.setenv("EBENCH_TOKEN", "s3cret")
    assert serve("--http", "0", "--host", host)[0] == 0 and served == [host]


def test_real_rows_are_announced_and_stay_on_loopback(serve, served, folder, build, monkeypatch):
    save(build.path / MANIFEST, build.manifest.model_copy(update={"real_data": True}))
    monkeypatch.setenv("EBENCH_TOKEN", "s3cret")
    code, printed = serve("--http", "0", "--host", "192.0.2.1")
    assert code == 2 and "--allow-real-data" in printed
    assert "holds real rows" in serve("--http", "0")[1]
    assert "holds real rows" in serve("--http", "0", "--host", "192.0.2.1", "--allow-real-data")[1]
    assert served == ["127.0.0.1", "192.0.2.1"]
    flags = ("--domain", "starter", "--task", build.tasks[0].id, "--out", str(folder.root))
    assert "holds real rows" in command("play", "start", *flags)[1]


def test_mistakes_are_named(serve, folder, build):
    task = build.tasks[0].id
    retire(folder, "starter", task, "unclear")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, cause in [
            (("--task", task[:-1]), "Did you mean"),
            (("--task", task), "is retired"),
            (("--task", task, "--trials", "2"), "whole domain"),
            (("--host", "localhost"), "Add --http"),
            (("--agent", " "), "agent's name"),
            (("--http", str(taken.getsockname()[1])), "Cannot listen"),
        ]:
            code, printed = serve(*flags)
            assert code == 2 and cause in printed, printed


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("LOCALHOST:80", True),
        ("[::1]", True),
        ("localhost.example", False),
        ("localhost:80@x", False),
        ("", False),
    ],
)
def test_beyond_loopback_any_host_is_answered_but_no_foreign_origin(name, own):
    near, far = Access("127.0.0.1", None), Access("shop.example", "s3cret")
    assert (near.answers_to(name), far.answers_to(name)) == (own, True)
    assert near.trusts(f"http://{name}") == far.trusts(f"http://{name}") == own
    assert far.trusts(None) and not far.trusts("null")
