import sqlite3
from contextlib import closing

import pytest

from ebench.building.identity import environment_fingerprint
from ebench.building.outcomes import Outcome
from ebench.building.schema import build_schema
from ebench.building.specs import register_spec, spec_of, specs_for
from ebench.building.stages import PendingBuild
from ebench.config import Config
from ebench.configs import domain_source
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.fill import fill
from ebench.store import Folder, slug, write_atomically
from ebench.store.files import replacing
from ebench.store.records import read_records, write_records
from ebench.tasks import Candidate

STARTER = domain_source("starter").read_text(encoding="utf-8")


def draw(folder, *sources):
    config = Config(domains=tuple(map(str, sources)))
    return specs_for(folder, config, config)


def test_a_write_that_breaks_off_leaves_the_old_file(tmp_path):
    write_atomically(tmp_path / "file", "old")
    with pytest.raises(OSError), replacing(tmp_path / "file") as scratch:
        scratch.write_text("ne")
        raise OSError
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("file", "old")]


def test_a_stage_is_offered_only_while_it_is_as_its_checks_saw_it(tmp_path, starter):
    folder = Folder(tmp_path)
    pending = PendingBuild(folder, *draw(folder, "starter"), starter.domain)

    def interrupted(into):
        (into / "file").write_text("half")
        raise KeyboardInterrupt

    def whole(into):
        (into / "file").write_text("whole")
        return Outcome(summary=0, failures={"check": []})

    with pytest.raises(KeyboardInterrupt):
        pending.make("schema", int, interrupted)
    assert pending.outcome("schema") is None
    pending.make("schema", int, whole)
    (pending.passed("schema") / "file").write_text("edited")
    with pytest.raises(InputError, match="has not passed"):
        pending.passed("schema")


def test_a_stage_that_an_earlier_release_described_is_made_again_and_then_kept(tmp_path, starter):
    folder = Folder(tmp_path)
    pending = PendingBuild(folder, *draw(folder, "starter"), starter.domain)
    path = tmp_path / "stages" / f"schema-{pending.fingerprints['schema']}" / "outcome.json"
    write_atomically(path, '{"format": 1, "facts": {"tables": 4}, "failures": {"keys": []}, "checksums": {}}')
    made, kept = build_schema(pending), build_schema(pending)
    assert (made.reused, kept.reused) == (False, True)
    assert kept.summary == made.summary
    assert made.summary.parents["shelves"] == ["readers"]


def test_one_changed_cell_changes_the_environments_fingerprint(tmp_path, starter):
    files = [tmp_path / "a.sqlite", tmp_path / "b.sqlite"]
    for file in files:
        fill(starter.domain, file, seed=0)
    first, second = (environment_fingerprint(Environment(starter.domain, file)) for file in files)
    assert first == second
    with closing(sqlite3.connect(files[1])) as connection, connection:
        connection.execute("UPDATE books SET pages = pages + 1 WHERE rowid = 1")
    assert environment_fingerprint(Environment(starter.domain, files[1])) != first


def test_records_keep_their_types_and_order(tmp_path):
    stated = {"z": 25.0, "a": 25, "text": "25", "none": None, "name": "Søren 夜"}
    candidates = (Candidate("b", 7, "pass", "pass", stated), Candidate("a", "7", "pass", "pass"))
    write_records(tmp_path / "file", Candidate, candidates)
    assert repr(read_records(tmp_path / "file", Candidate)) == repr(candidates)


def test_two_domains_cannot_share_a_name_but_one_can_move(tmp_path):
    folder = Folder(tmp_path / "out")
    first, second = tmp_path / "a" / "shop.yaml", tmp_path / "b" / "Shop.yaml"
    write_atomically(first, STARTER)
    write_atomically(second, STARTER.replace("rows: 240", "rows: 250"))
    with pytest.raises(InputError, match="already stands for"):
        draw(folder, first, second)
    register_spec(folder, *draw(folder, first, first))
    assert spec_of(folder, "shop").source == "./../a/shop.yaml"
    with pytest.raises(InputError, match="already stands for"):
        draw(folder, second)
    first.unlink()
    assert draw(folder, second)[0].path(folder) == second


@pytest.mark.parametrize("name", ["../up", "a|b,[c]", "...", "音乐", "x" * 400])
def test_any_name_gives_a_safe_slug(name):
    assert 0 < len(slug(name)) <= 60
    assert not set(slug(name)) & set("./|,[]")
    assert slug(slug(name)) == slug(name)


def test_a_folder_from_a_later_release_is_refused(tmp_path):
    (tmp_path / "ebench.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer ebench"):
        Folder(tmp_path)
