import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path

import pytest

import ebench
from ebench.agents import Agent
from ebench.building.publishing import is_published
from ebench.building.specs import spec_of
from ebench.building.stages import PendingBuild
from ebench.checking import checked_domain
from ebench.errors import InputError
from ebench.fill import copy_rows, fill
from ebench.importing.sources import read_source
from ebench.running.real_data import refuse_remote
from ebench.store import Folder
from tests.cli.test_commands import command
from tests.conftest import DOMAINS
from tests.fill.violations import violations

pytestmark = pytest.mark.slow

FAULTY = """
CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT NOT NULL, opened TEXT, size);
CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, shop_id INT NOT NULL REFERENCES shops,
  maker_id INT REFERENCES shops, price REAL CHECK (price > 0));
CREATE TABLE notes (item_id INT NOT NULL REFERENCES items, body TEXT);
CREATE VIEW cheap AS SELECT * FROM items;
PRAGMA ignore_check_constraints = ON;
INSERT INTO shops VALUES (1, 'Ann', '2020-01-02', 3);
INSERT INTO items VALUES (1, 'a', 1, 1, 2), (2, 'b', 9, 1, 2), (3, 'c', 1, 9, 2), (4, 'd', 1, 1, -1);
INSERT INTO notes VALUES (1, 'same'), (1, 'same'), (2, 'of an orphan');
"""


def rows(file, sql):
    with closing(sqlite3.connect(file)) as connection, connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def faulty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("old #1.db")) as connection:
        connection.executescript(FAULTY)
    return Path("old #1.db")


def test_sqlite_columns_take_the_type_of_their_values(faulty):
    shops = read_source(str(faulty)).table("shops")
    assert [column.type for column in shops.columns] == ["integer", "text", "date", "integer"]


def test_init_reports_faulty_rows_and_keeps_the_sound_ones(faulty):
    before = faulty.read_bytes()
    code, printed = command("init", "new/shop.yaml", "--from", str(faulty), "--keep-data")
    assert code == 0, printed
    for line in (
        "view cheap",
        "orphans in items.shop_id -> shops: 1 row, left out",
        "orphans in items.maker_id -> shops: 1 row, reference emptied",
        "orphans in notes.item_id -> items: 1 row, left out",
        "items: CHECK constraint failed",
    ):
        assert line in printed
    domain = checked_domain(Path("new/shop.yaml"))
    assert copy_rows(domain, Path("new/shop.data.sqlite"), Path("built")) == {
        "shops": 1,
        "items": 2,
        "notes": 2,
    }
    assert rows("built", "SELECT id, maker_id FROM items") == [(1, 1), (3, None)]
    assert violations(domain, Path("built")) == {}
    assert faulty.read_bytes() == before


@pytest.mark.parametrize(
    "flags", [("--actor", "nobody"), ("--keep-data",), ("--from", "missing.db"), ("--from", "")]
)
def test_a_failed_init_leaves_the_folder_as_it_was(faulty, flags):
    Path("shop.data.sqlite").write_text("mine")
    assert command("init", "shop.yaml", "--from", str(faulty), *flags)[0] == 2
    assert sorted(path.name for path in Path().iterdir()) == [faulty.name, "shop.data.sqlite"]
    assert Path("shop.data.sqlite").read_text() == "mine"


@pytest.mark.parametrize("name", ["../old #1.db", "link", "absent"])
def test_data_must_be_a_file_in_the_domains_folder(faulty, name):
    Path("inner").mkdir()
    Path("inner/link").symlink_to(faulty.resolve())
    Path("inner/shop.yaml").write_text(f'data: "{name}"\n' + (DOMAINS / "starter.yaml").read_text())
    with pytest.raises(InputError, match="data names"):
        checked_domain(Path("inner/shop.yaml"))


@pytest.mark.parametrize(
    ("model", "api_base", "proxy", "allowed"),
    [
        ("openai/m", "http://127.0.0.1:8000", "", True),
        ("ollama_chat/m", "http://[::1]:8000", "", True),
        ("baseline/idle", None, "", True),
        ("openai/m", None, "", False),
        ("openai/m", "http://localhost.example", "", False),
        ("bedrock/m", "http://localhost:8000", "", False),
        ("openai/m", "http://localhost:8000", "http://proxy.example", False),
    ],
)
def test_only_a_loopback_model_counts_as_local(monkeypatch, model, api_base, proxy, allowed):
    for name, value in (("http_proxy", proxy), ("all_proxy", ""), ("no_proxy", "")):
        monkeypatch.setenv(name, value)
    agent = Agent(model=model, api_base=api_base)
    if allowed:
        assert refuse_remote("shop", agent) is None
    else:
        with pytest.raises(InputError, match="--allow-real-data"):
            refuse_remote("shop", agent)


RUN = ("run", "--domain", "shop.yaml", "--tasks", "3", "--trials", "1")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("real")
    fill(checked_domain(DOMAINS / "starter.yaml"), root / "rows.sqlite", seed=7)
    (root / "shop.yaml").write_text("data: rows.sqlite\n" + (DOMAINS / "starter.yaml").read_text())
    with chdir(root):
        code, printed = command(*RUN, "--model", "baseline/reference")
    assert code == 0, printed
    return root, printed


def test_a_build_of_real_rows_is_marked_everywhere(first_run, monkeypatch):
    monkeypatch.chdir(first_run[0])
    build = ebench.load("ebench-out", "shop")
    for table in build.domain.tables:
        assert set(rows(build.database, f"SELECT * FROM {table}")) == set(
            rows("rows.sqlite", f"SELECT * FROM {table}")
        )
    assert build.real_data and "real data" in first_run[1] and "Real data" in first_run[1]
    for frame in (ebench.scores(), ebench.scores(by="overall"), ebench.trials()):
        assert set(frame.real_data) == {True}
    assert "real data" in command("builds")[1]
    assert "real data" in command("export", "build", "--to", "shop.zip")[1]


def test_changed_rows_outdate_the_build(first_run, tmp_path):
    root = shutil.copytree(first_run[0], tmp_path / "copy")
    folder, domain = Folder(root / "ebench-out"), checked_domain(root / "shop.yaml")
    assert is_published(PendingBuild(folder, spec_of(folder, "shop"), domain))
    fill(domain, root / "rows.sqlite", seed=8)
    assert not is_published(PendingBuild(folder, spec_of(folder, "shop"), domain))


def test_real_rows_reach_a_remote_model_only_when_allowed(first_run, monkeypatch, tmp_path):
    reached = []

    def roll_out(series, build, agent, *_, **__):  # every request, the probe included, starts here
        reached.append(agent.model)
        raise InputError("Stopped before any request.")

    monkeypatch.chdir(shutil.copytree(first_run[0], tmp_path / "copy"))
    monkeypatch.setattr("ebench.running.rollouts.roll_out", roll_out)
    monkeypatch.setattr("ebench.running.rollouts.context_warning", lambda *_: None)
    code, printed = command(*RUN, "--model", "openai/remote")
    assert (code, reached) == (2, []) and "--allow-real-data" in printed
    command(*RUN, "--model", "openai/remote", "--allow-real-data")
    Path("benchmark.yaml").write_text("allow_real_data: true\n")
    command(*RUN, "--model", "openai/remote")
    assert reached == ["openai/remote"] * 2
