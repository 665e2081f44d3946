"""Domains that include others, and the gate for tasks across them."""

import re
import sqlite3
from itertools import islice
from random import Random

import pytest

from ebench.building.specs import domain_json
from ebench.checking import checked_domain
from ebench.domain import read_domain
from ebench.domain.kinds import KIND_NAMES
from ebench.domain.renaming import ENTRIES
from ebench.environment import Episode
from ebench.errors import InputError
from ebench.tasks import compose, validate
from ebench.tasks.composer.stream import Composer
from ebench.tasks.kinds.drawing import Drawing
from ebench.tasks.kinds.stream import draw_candidates
from tests.conftest import DOMAINS, filled

NOTES = """\
description: Notes keeps notes.
now: 2025-01-01 09:00:00
actor: writers
words: {word: [Elm, Oak]}
tables:
  writers:
    label: name
    rows: 6
    columns: {id: {generated: true}, name: {unique: true}}
  items:
    rows: {per: writer_id, range: [2, 2]}
    columns:
      id: {generated: true}
      writer_id: {references: writers}
      text: {fill: {pattern: "{word}"}}
tools:
  list_items: {kind: list, table: items, mine: writer_id, description: Lists your notes.}
  add_note: {kind: insert, table: items, mine: writer_id, takes: text, description: Adds a note.}
"""
SHOP = """\
description: Shop sells things.
now: 2025-01-01 09:00:00
actor: buyers
words: {word: [Cup, Pen]}
tables:
  buyers:
    label: nickname
    rows: 5
    columns: {id: {generated: true, type: integer}, nickname: {unique: true}}
  items:
    rows: {per: buyer_id, range: [1, 1]}
    columns:
      id: {generated: true}
      buyer_id: {references: buyers}
      title: {fill: {pattern: "{word}"}}
tools:
  list_items: {kind: list, table: items, mine: buyer_id, description: Lists what you bought.}
  count_bought:
    kind: sql
    description: Counts the items that list_items shows.
    query: SELECT count(*) AS n, 'items' AS unit FROM Items WHERE "items".buyer_id = :me
parts:
  bought:
    kind: source
    of: items
    phrase: my things
    inside: that I bought
    sql: SELECT id FROM items WHERE buyer_id = :me
    code: pages(list_items)
"""
BOTH = """\
actor: people
include:
  - domain: notes.yaml
    shares: name
  - domain: apps/shop.yaml
    rename: {items: purchases, list_items: list_purchases}
    accounts: {where: "(x.id IN (SELECT id FROM writers)) = (:nth <= 3)"}
tables:
  people:
    label: name
    rows: 10
    columns: {id: {generated: true, prefix: per_}, name: {unique: true, fill: {pattern: "{notes.word} {1-99}"}}}
"""
TASK = """\
tasks:
  note:
    instruction: Note down what I bought, or else Milk.
    actor: {{sql: SELECT id FROM writers INTERSECT SELECT id FROM buyers ORDER BY 1 LIMIT 1}}
    oracle: add_note(text={oracle})
    witness: |
      bought = pages(list_purchases)
      add_note(text={witness})
"""


def written(folder, both=BOTH, notes=NOTES, shop=SHOP):
    (folder / "apps").mkdir(exist_ok=True)
    for name, text in {"both.yaml": both, "notes.yaml": notes, "apps/shop.yaml": shop}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "both.yaml"


@pytest.fixture(scope="module")
def joined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("joined")
    return filled(written(folder), folder)


def column(environment, query):
    with environment.open_file() as connection:
        return [cell for cell, *_ in connection.execute(query)]


def test_the_included_domains_become_one(joined):
    domain = joined.domain
    assert domain.products == ("notes", "shop") and not domain.include
    assert {name: tool.product for name, tool in domain.tools.items()} == {
        "list_items": "notes",
        "add_note": "notes",
        "list_purchases": "shop",
        "count_bought": "shop",
    }
    assert domain.description == "Notes keeps notes.\n\nShop sells things."
    assert domain.now == "2025-01-01 09:00:00" and domain.noun("purchases") == "item"
    assert domain.tools["count_bought"].description == "Counts the items that list_purchases shows."


def test_a_field_that_is_named_like_a_renamed_table_keeps_its_name(tmp_path):
    shop = re.sub("query: .*", "query: SELECT count(*) AS items FROM items ORDER BY items", SHOP)
    query = checked_domain(written(tmp_path, shop=shop)).tools["count_bought"].query
    assert query == "SELECT count(*) AS items FROM purchases ORDER BY items"


def test_each_keeps_its_own_word_lists(joined):
    assert {*column(joined, "SELECT text FROM items")} == {"Elm", "Oak"}
    assert {*column(joined, "SELECT title FROM purchases")} <= {"Cup", "Pen"}


def test_a_person_has_one_key_and_one_name_in_every_product(joined):
    with joined.open_file() as connection:
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
    assert column(joined, "SELECT count(*) FROM writers JOIN people USING (id, name)") == [6]
    askers = column(joined, joined.domain.actors)
    assert len(askers) == 3
    episode = Episode(joined, askers[0])
    assert episode.call("list_items", {}).value["total"] == 2
    assert episode.call("count_bought", {}).value["items"] == [{"n": 1, "unit": "items"}]


def test_only_those_who_use_every_product_ask(joined):
    both = {*column(joined, "SELECT id FROM writers JOIN buyers USING (id)")}
    drawn = {Drawing(joined, Random(seed)).choose_actor((), "SELECT id FROM writers") for seed in range(20)}
    assert drawn == {*Composer(joined).everyone} == both


def test_it_is_an_error_if_nobody_uses_every_product(tmp_path):
    apart = filled(
        written(tmp_path, BOTH.replace("(:nth <= 3)", "0"), shop=SHOP.replace("rows: 5", "rows: 4")), tmp_path
    )
    with pytest.raises(InputError, match="actors finds nobody"):
        Drawing(apart, Random(0)).choose_actor((), None)


def test_an_edit_to_an_included_file_changes_the_domain_and_a_comment_does_not(tmp_path):
    first, commented, edited = (
        domain_json(read_domain(written(tmp_path, shop=shop))[0])
        for shop in (SHOP, f"# Ours.\n{SHOP}", SHOP.replace("rows: 5", "rows: 4"))
    )
    assert first == commented != edited


def test_an_entry_without_kind_rewords_an_included_part(tmp_path):
    part = checked_domain(written(tmp_path, BOTH + "parts: {bought: {phrase: my purchases}}")).parts["bought"]
    assert (part.phrase, part.inside, part.code) == (("my purchases",), (), "pages(list_purchases)")


def test_a_joined_domain_can_be_included_in_turn(tmp_path):
    written(tmp_path)
    (tmp_path / "outer.yaml").write_text("include: both.yaml")
    outer, inner = (checked_domain(tmp_path / name) for name in ("outer.yaml", "both.yaml"))
    assert (outer.products, outer.actor, outer.tools) == (inner.products, "people", inner.tools)
    assert inner.actors in outer.actors


@pytest.mark.parametrize(
    ("edited", "old", "new", "place", "words"),
    [
        ("both", "notes.yaml", "nots.yaml", "both.yaml:3", "neither a bundled domain nor a file"),
        ("both", "notes.yaml", "musik", "both.yaml:3", 'Did you mean "music"?'),
        ("both", "notes.yaml", "both.yaml", "both.yaml:3", "circle: both.yaml -> both.yaml"),
        (
            "shop",
            "actor:",
            "include: ../both.yaml\nactor:",
            "shop.yaml:3",
            "both.yaml -> shop.yaml -> both.yaml",
        ),
        ("both", "items: purchases, ", "", "both.yaml:5", "tables.items, which is also set at"),
        ("both", ", list_items: list_purchases", "", "both.yaml:5", "rename: {list_items: NEW_NAME}"),
        ("both", "{items:", "{itms:", "both.yaml:6", 'Did you mean "items"?'),
        ("both", "items: purchases", "items: buyers", "both.yaml:6", "to two entries"),
        ("both", "items: purchases", "items: my things", "both.yaml:6", "letters, digits"),
        ("both", "shares: name", "shares: nick", "both.yaml:4", "a column of both writers and people"),
        ("both", "shares: name", "share: name", "both.yaml:4", 'Did you mean "shares"?'),
        ("both", "FROM writers", "FROM writer", "both.yaml:7", "no such table"),
        ("both", "actor: people", "name: both", "both.yaml:2", "needs an `actor`"),
        ("both", "actor: people", "actor: peple", "both.yaml:1", 'Did you mean "people"?'),
        ("both", "rows: 10", "rows: many", "both.yaml:11", "should be a valid integer"),
        ("shop", "09:00:00", "10:00:00", "both.yaml:2", "differ in `now`"),
        ("shop", "actor:", "data: shop.sqlite\nactor:", "both.yaml:5", "real rows"),
        ("shop", "      title:", "      items: {}\n      title:", "both.yaml:6", "also a column's name"),
        ("shop", "references: buyers", "references: byers", "shop.yaml:14", 'Did you mean "buyers"?'),
        ("shop", "WHERE buyer_id", "WHERE byer_id", "shop.yaml:28", "no such column"),
        ("shop", '"{word}"', '"{wort}"', "shop.yaml:15", "wort"),
    ],
)
def test_a_mistake_is_reported_in_the_file_that_has_it(tmp_path, edited, old, new, place, words):
    text = {"both": BOTH, "shop": SHOP}[edited]
    assert old in text
    with pytest.raises(InputError) as caught:
        checked_domain(written(tmp_path, **{edited: text.replace(old, new, 1)}))
    assert f"{place}: " in str(caught.value).splitlines()[0] and words in str(caught.value)


def test_a_domain_has_one_desk_and_kinds_leaves_out_the_others(tmp_path):
    file = tmp_path / "own.yaml"
    desk = "desk: {description: Ours., topics: {}}\n"
    file.write_text(f"{desk}include: starter")
    with pytest.raises(InputError, match=r"own.yaml:2: include.0 brings a desk, as does .*own.yaml:1"):
        read_domain(file)
    file.write_text("include: {domain: starter, kinds: ask}")
    domain, _ = read_domain(file)
    assert domain.asks and not (domain.desk or domain.rules or domain.plans or "loans" in domain.tables)


def test_every_kind_of_task_outlives_renaming_everything(tmp_path):
    starter, _ = read_domain(DOMAINS / "starter.yaml")
    own = (name for section in ENTRIES for name in getattr(starter, section))
    names = {
        name: f"new_{name}" for name in own if not any(map(name.__contains__, (".", "desk_", "box", "handb")))
    }
    (tmp_path / "new.yaml").write_text(f"include: {{domain: starter, rename: {names}}}")
    environment = filled(tmp_path / "new.yaml", tmp_path, kinds=KIND_NAMES)
    with pytest.raises(sqlite3.OperationalError):
        column(environment, "SELECT 1 FROM books")
    for kind in KIND_NAMES:
        candidates = islice(draw_candidates(environment, kind, 2, seed=0), 8)
        tasks = [judgement.task for judgement in validate(environment, candidates, 2) if judgement.task]
        assert tasks and tasks[0].reference[1].tool.startswith("new_"), kind


@pytest.mark.parametrize(
    ("oracle", "witness", "products"),
    [
        (
            'sql("SELECT title FROM purchases WHERE buyer_id = :me")[0]["title"]',
            'bought[0]["title"]',
            ("notes", "shop"),
        ),
        (
            'sql("SELECT coalesce(min(title), ?1) AS t FROM purchases WHERE buyer_id = :me")[0]["t"]',
            'bought[0]["title"]',
            ("notes", "shop"),
        ),
        (
            'sql("SELECT coalesce(min(title), ?1) AS t FROM purchases WHERE buyer_id = 0")[0]["t"]',
            '"Milk"',
            None,
        ),
        ('"Milk"', '"Milk"', None),
    ],
)
def test_a_task_must_need_each_product_that_it_calls(tmp_path, oracle, witness, products):
    task = TASK.format(oracle=oracle.replace("?1", "'Milk'"), witness=witness)
    environment = filled(written(tmp_path, BOTH + task), tmp_path)
    [judgement] = validate(environment, islice(compose(environment, seed=0), 1), 1)
    assert (judgement.task and judgement.task.products) == products
    assert judgement.failed_gate == (None if products else "every_product_counts")
    assert products or "leaves out shop" in judgement.reason
