"""What becomes of a good author's tasks, and of each kind of bad one."""

import json

import pytest

from ebench.authoring.author import Author
from ebench.authoring.literals import unstated_literal
from ebench.authoring.review import Review
from ebench.authoring.scratch_episode import ScratchEpisode
from ebench.authoring.submission import together
from ebench.environment import Journal
from ebench.store.records import dump
from ebench.tasks.task import GATES, Judgement
from tests.agents.servers import call, says
from tests.authoring.actors import ORACLE, WITNESS, change, role_models_of, submission, turn_of

BOOKS = """SELECT b.id, b.title FROM books b JOIN shelf_books e ON e.book_id = b.id
           WHERE e.status = 'unread' ORDER BY b.id LIMIT 3"""
TIED_ORACLE = """
rows = sql('''SELECT e.shelf_id, e.book_id FROM shelf_books e JOIN shelves s ON s.id = e.shelf_id
              WHERE s.reader_id = :me AND (e.rating NOT NULL OR :all) ORDER BY e.rating DESC LIMIT :n''',
           n=least, all=slip == "length")
for row in rows:
    remove_book_from_shelf(shelf_id=row["shelf_id"], book_id=row["book_id"])
"""
TIED_WITNESS = """
rated = [
    (-entry["rating"], shelf["id"], entry["book_id"])
    for shelf in pages(list_my_shelves)
    for entry in pages(list_shelf_books, shelf_id=shelf["id"])
    if entry["rating"]
]
for _, shelf, book in sorted(rated)[:least]:
    remove_book_from_shelf(shelf_id=shelf, book_id=book)
"""


@pytest.fixture
def written(starter, folder, troupe):
    """The judgements on one conversation, in which the author takes these turns."""

    def run(*turns, **role):
        troupe.scripts["author"] = lambda r: turns[turn_of(r)] if turn_of(r) < len(turns) else says("Done.")
        role_models = role_models_of(folder, author=troupe.model(**role))
        lacking = iter([1, 1])
        submissions = Author(starter, role_models, role_models.roles.author, 0, 1).submissions(
            lambda: next(lacking, 0)
        )
        return Review(starter, role_models, 1).select(together(starter, [], submissions))

    return run


def submits(least=300, rehearsal=ORACLE, **changes):
    return says(calls=[change(least, rehearsal), call("submit_task", submission(least, **changes))])


def refusal(judgements):
    [judgement] = judgements
    assert judgement.task is None
    return f"{judgement.failed_gate}: {judgement.reason}"


def test_a_good_task_is_accepted_with_its_provenance(written, starter, troupe):
    [judgement] = written(submits())
    task = judgement.task
    assert (task.source, task.models) == ("model", {"author": "openai/test", "validators": "openai/test"})
    assert task.checks == ("well_formed", *GATES, "rehearsed", "panel")
    assert task.capabilities == ("full_data", "dependency")  # one clause is not filtering
    assert "ignored the length" in [miss.name for miss in task.near_misses]
    with task.episode(starter, "code") as episode:
        assert episode.call("exec_code", {"code": task.solution}).ok and episode.grade().passed
    assert len(troupe.requests("author")) == 1


def test_validators_get_the_instruction_and_nothing_else_of_the_task(written, troupe):
    written(submits())
    openings = [request["messages"] for request in troupe.requests("validator") if not turn_of(request)]
    assert len(openings) == 2  # the third could not change the outcome
    for system, user in openings:
        assert user["content"] == submission()["instruction"]
        assert "least" not in system["content"] and "submit_task" not in system["content"]


def test_leaked_ids_are_rejected(written, starter):
    key = starter.query(Journal(None), BOOKS)[0]["id"]
    leaky = f"{submission()['instruction']} One of them is {key}."
    assert refusal(written(submits(instruction=leaky))) == (
        f"information_gap: the instruction gives away the key {key!r}"
    )


@pytest.mark.parametrize("column", ["id", "title"])
def test_a_hard_coded_witness_is_rejected(written, starter, column):
    value = starter.query(Journal(None), BOOKS)[0][column]
    witness = WITNESS.replace('["pages"] >= least', f"[{column!r}] in [{value!r}]")
    assert refusal(written(submits(witness=witness))) == (
        f"information_gap: the witness uses {value!r}, which the instruction does not state"
    )


def test_a_threshold_that_only_the_programs_know_is_rejected(written):
    vague = "Take every long unread book off all my shelves, say 1300 of them at most."
    assert refusal(written(submits(instruction=vague))) == "fair: the instruction does not state 300"


def test_a_tie_is_rejected(written):
    # The oracle agrees with the witness here, so only the twin can tell.
    oracle = TIED_ORACLE.replace("e.rating DESC", "e.rating DESC, e.shelf_id, e.book_id")
    tied = {"oracle": oracle, "witness": TIED_WITNESS, "instruction": "Remove my 3 best-rated books."}
    assert refusal(written(submits(3, oracle, **tied))).startswith(
        "one_answer: the oracle makes another diff when keys and ties are reversed"
    )


def test_no_change_is_rejected(written):
    assert refusal(written(submits(5000))) == "changes_something: the oracle changes nothing"


def test_wording_that_means_something_else_is_rejected_by_the_panel(written):
    opposite = "Take every unread book of fewer than 300 pages off all my shelves."
    assert refusal(written(submits(instruction=opposite))).startswith(
        "panel: 2 of 3 validators read the instruction differently"
    )


def test_a_write_through_query_sql_is_refused_and_is_no_change(written, troupe):
    delete = "WITH x AS (SELECT 1) DELETE FROM shelf_books"
    turns = [
        says(
            calls=[call("query_sql", {"query": delete}), call("exec_code", {"code": f"sql({delete!r})"}, "2")]
        ),
        says(calls=[call("submit_task", submission(oracle=f"sql({delete!r})"))]),
        says(calls=[call("submit_task", submission())]),
    ]
    in_oracle, unrehearsed = written(*turns)
    direct, in_code = troupe.requests("author")[1]["messages"][-2:]
    assert "only reading is allowed" in direct["content"] and "only reading is allowed" in in_code["content"]
    assert in_oracle.failed_gate == "changes_something" and "only reading is allowed" in in_oracle.reason
    assert unrehearsed.failed_gate == "rehearsed" and "0 others changed" in unrehearsed.reason


@pytest.mark.parametrize(
    ("turn", "reason"),
    [
        (says("Sure! Here is a task."), "the author submitted nothing"),
        (says(calls=[call("submit_task", "{not json")]), "not valid JSON"),
        (says(calls=[call("submit_task", {"instruction": ["x"]})]), "oracle: Field required"),
        (submits(witness="def ("), "the witness is not valid Python"),
        (submits(witness="sql('SELECT 1')"), "A witness has only the public tools"),
        (submits(clauses=[]), "clauses: List should have at least 1 item"),
        (submits(stated=[{"name": "me", "type": "text", "value": "x"}]), '"me" cannot be the name'),
        (submits(stated=[{"name": "least", "type": "integer", "value": "many"}]), "must be a whole number"),
    ],
)
def test_garbage_is_rejected(written, turn, reason):
    found = refusal(written(turn))
    assert found.startswith("well_formed: ") and reason in found


def test_a_rejection_goes_back_with_its_reason_and_can_be_repaired(written, troupe):
    again = says(calls=[call("start_over", {}, "0"), change(300), call("submit_task", submission())])
    first, second = written(submits(5000), again)
    assert first.failed_gate == "changes_something" and second.task
    assert "the oracle changes nothing" in troupe.requests("author")[1]["messages"][-1]["content"]


def test_repairs_are_bounded(written, troupe):
    assert len(written(*[submits(5000)] * 9, repairs=2)) == len(troupe.requests("author")) == 3


@pytest.mark.parametrize(
    ("code", "unstated"),
    [
        ("rows[:5]", None),
        ("rows[:3]", None),
        ("rows[:7]", 7),
        ("rows[4]", 4),
        ("x['pages'] > 5.5", 5.5),
        ("share >= 0.25 and n * 100 > 25", None),
        ("x['title'].startswith('The A')", "The A"),
        ("x['name'] == 'Up Next' and x['genre'] == 'mystery'", None),
        ("x['added_at'] > '2025-01-01'", "2025-01-01"),
        ("print('found', 12); round(x, 2); day + ' 00:00:00'; t.strftime('%Y-%m-%d')", None),
        ("mine = {'score': 1}; mine['score']", None),
        ("by_title['Winter Tide']", "Winter Tide"),
    ],
)
def test_which_values_a_witness_may_hold(starter, code, unstated):
    instruction = 'Take 5 books from "Up Next", or three if 25% are rated.'
    assert unstated_literal(starter, code, instruction) == unstated


@pytest.mark.parametrize("number", ["9" * 400, "0x" + "9" * 9000], ids=["no float", "no text"])
def test_a_huge_number_in_a_witness_is_only_unstated(written, number):
    instruction = f"{submission()['instruction']} I am 100% sure."
    judgements = written(submits(instruction=instruction, witness=f"{WITNESS}x = {number}"))
    assert "the witness uses a huge number" in refusal(judgements)


def test_half_an_emoji_can_be_stored_and_null_is_an_empty_list(written):
    given = submission(instruction=f"{submission()['instruction']} \ud83d", capabilities=None)
    handed = call("submit_task", {})
    handed["function"]["arguments"] = json.dumps(given)
    [judgement] = written(says(calls=[change(), handed]))
    assert judgement.task and dump(Judgement, judgement)


def test_query_sql_refuses_a_blob_and_takes_half_an_emoji(starter):
    episode = ScratchEpisode(starter, None)
    assert "gives a as bytes" in episode.call("query_sql", {"query": "SELECT x'ff' a"}).error
    assert episode.call("query_sql", {"query": "SELECT :b b", "b": "\ud83d"}).text == '[{"b":"?"}]'
