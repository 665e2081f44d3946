from dataclasses import replace
from itertools import islice

import pytest

from ebench.checking import checked_domain
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.report.diffs import Differ
from ebench.tasks import Candidate, compose, validate
from ebench.tasks.free_text import with_free_text
from tests.conftest import DOMAINS
from tests.grading.club import CLUB, insert, update

STARTER = (DOMAINS / "starter.yaml").read_text(encoding="utf-8").split("\nasks:")[0]  # it ends in parts
WRITTEN = """
tasks:
  rename:
    instruction: Give the first of my shelves, by name, a new name that mentions Lisbon and 2026.
    actor: {sql: SELECT id FROM readers ORDER BY name LIMIT 1}
    mentions: {shelves.name: [Lisbon, 2026]}
    oracle: |
      shelf = sql("SELECT id FROM shelves WHERE reader_id = :me ORDER BY name")[0]["id"]
      update_shelf(id=shelf, name="Lisbon 2026")
    witness: |
      update_shelf(id=pages(list_my_shelves)[0]["id"], name="For Lisbon, in 2026")
"""
PART = """
  pack:
    kind: action
    weight: 1000
    takes: {books: {set: books}}
    states: {city: [Lisbon]}
    mentions: {shelves.name: city}
    phrase: put {books} on a new shelf whose name mentions {city}
    code: |
      shelf = create_shelf(name=f"Reading for {city}")["id"]
      for book in books:
          add_book_to_shelf(shelf_id=shelf, book_id=book)
"""


def domain_with(folder, addition):
    (folder / "starter.yaml").write_text(STARTER + addition, encoding="utf-8")
    return checked_domain(folder / "starter.yaml")


@pytest.mark.parametrize("addition", [WRITTEN, PART], ids=["written", "composed"])
def test_a_task_takes_any_wording_that_mentions_what_it_asks_for(starter, tmp_path, addition):
    environment = Environment(domain_with(tmp_path, addition), starter.path)
    candidates = (candidate for candidate in islice(compose(environment, seed=0), 20) if candidate.mentions)
    [task] = [judgement.task for judgement in validate(environment, candidates, 1) if judgement.task]

    def verdict(name):
        episode = task.episode(environment)
        for call in task.reference:
            named = call.tool in ("create_shelf", "update_shelf") and "Lisbon" in call.arguments["name"]
            episode.call(call.tool, call.arguments | ({"name": name} if named else {}))
        return episode.grade()

    assert verdict("2026: off to LISBON!").passed
    failed = verdict("Porto 2026")
    assert [wrong.left_out for wrong in failed.wrong] == [{"name": ("Lisbon",)}]
    [fault] = Differ(environment).diff(failed.missing, failed.unexpected, failed)["faults"][:1]
    assert [cell["left_out"] for cell in fault["actual"]["cells"] if "left_out" in cell] == [['"Lisbon"']]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("mentions Lisbon and", "mentions my trip and", "'Lisbon', which is neither stated nor shown"),
        ("2026]}", "2026], books.title: Lisbon}", "the oracle writes no open text there"),
        ("For Lisbon, in", "For Porto, in", "the witness makes another diff"),
    ],
)
def test_the_gates_refuse_a_mention_that_is_unknown_ungraded_or_unmet(starter, tmp_path, old, new, reason):
    environment = Environment(domain_with(tmp_path, WRITTEN.replace(old, new)), starter.path)
    [judgement] = validate(environment, islice(compose(environment, seed=0), 1), 1)
    assert reason in judgement.reason


def test_each_text_must_mention_what_the_oracle_put_in_it_and_a_quoted_one_stays_whole():
    candidate = Candidate("", None, "", "", {"who": "Bo", "text": "Thanks, Bo"})
    candidate = replace(candidate, mentions={"lists.note": ("Bo", "Cy", "forgotten")})
    notes = [insert("lists", "x", note=text) for text in ("Bo", "Hi Cy", "Thanks, Bo")]
    marked = with_free_text(CLUB, candidate, [*notes, update("lists", "y", note="Bo", name="Mix")])
    assert [(change.free, change.mentions.get("note")) for change in marked] == [
        (("note",), ("Bo", "forgotten")),
        (("note",), ("Cy", "forgotten")),
        ((), None),
        (("note",), ("Bo", "forgotten")),
    ]
    assert with_free_text(CLUB, candidate, [update("lists", "y", name="Mix")])[0].free == ()


@pytest.mark.parametrize(
    ("addition", "cause"),
    [
        (WRITTEN.replace("shelves.name", "shelves.nam"), 'Did you mean "shelves.name"'),
        (WRITTEN.replace("shelves.name", "shelf_books.status"), "holds a solver's own words"),
        (WRITTEN.replace("[Lisbon, 2026]", "[]"), "needs values"),
        (PART.replace("name: city", "name: cty"), 'Did you mean "city"'),
    ],
)
def test_a_mistake_in_mentions_is_named(tmp_path, addition, cause):
    with pytest.raises(InputError, match=cause):
        domain_with(tmp_path, addition)
