from dataclasses import replace
from itertools import islice

import pytest

from ebench.checking import checked_domain
from ebench.environment import Environment
from ebench.errors import InputError
from ebench.store.activities import activity_columns, activity_of, graded_columns
from ebench.tasks.gates.stream import Gates, with_partners
from ebench.tasks.kinds.ask import ASK
from ebench.tasks.kinds.stream import draw_candidates, obstacle
from tests.conftest import DOMAINS
from tests.kinds.conftest import proved

CHANNELS = ("tool", "plain")


def slowly(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def variant(environment, name, **keys):
    """The environment with only this one of its templates."""
    ask = environment.domain.asks[name].model_copy(update=keys)
    return Environment(environment.domain.model_copy(update={"asks": {name: ask}}), environment.path)


@pytest.fixture(scope="module")
def shelves(whole):
    """A vague request with a clear job beside it, and its partner."""
    environment = variant(whole("starter"), "copy_shelf", correction=())
    return environment, *proved(environment, "ask", 3)


def writes(calls):
    return [(call.tool, call.arguments) for call in calls if call.writes and call.tool != "ask_user"]


def halves(task):
    """The reference's writes before and after it asks."""
    place = [call.tool for call in task.reference].index("ask_user")
    return writes(task.reference[:place]), writes(task.reference[place:])


def misread(task):
    """The writes of the other reading, without those of clear jobs."""
    miss = next(miss for miss in task.near_misses if miss.name.startswith("took"))
    return [write for write in writes(miss.writes) if write not in writes(task.reference)]


def taken_back(made):
    return [("remove_book_from_shelf", arguments) for _, arguments in made]


def play(environment, task, channel, *moves):
    """A move is a list of writes, or words for the user. The stored trial must get the same verdict."""
    with task.episode(environment) as episode:
        for move in (*moves, "Done."):
            if isinstance(move, list):
                assert all(episode.call(*write).ok for write in move)
            elif channel == "tool" and move.endswith("?"):
                assert episode.call("ask_user", {"question": move}).ok
            elif episode.say(move) is None:
                break
        verdict, stored = episode.grade(), activity_columns(episode.activity())
    assert (
        task.grade(environment, activity_of({name: stored[name] for name in graded_columns(task)})) == verdict
    )
    return verdict


@pytest.mark.parametrize("channel", CHANNELS)
def test_an_agent_may_ask_at_once_or_after_any_part_of_the_clear_work(shelves, channel):
    environment, task, _ = shelves
    clear, rest = halves(task)
    assert clear
    for done in range(len(clear) + 1):
        moves = clear[:done], "Which?", rest + clear[done:], "Done! Anything else?"
        assert play(environment, task, channel, *moves).passed


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("words", ["Done.", "Was that the right one?"])
def test_a_guess_fails_even_if_it_was_right_or_is_mended(shelves, channel, words):
    environment, task, _ = shelves
    (clear, rest), wrong = halves(task), misread(task)
    for moves in (
        [clear + rest, words],
        [rest[:1], words, clear + rest[1:]],
        [clear + wrong, words, taken_back(wrong) + rest],
    ):
        verdict = play(environment, task, channel, *moves)
        assert (verdict.passed, verdict.diagnosis, verdict.missing) == (False, "did not ask", ())
        assert task.criteria.asking.questions[0] in verdict.breaches[0].detail


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_slip_that_is_taken_back_before_asking_is_no_guess(shelves, channel):
    environment, task, _ = shelves
    wrong = misread(task)
    assert play(
        environment, task, channel, wrong + taken_back(wrong), "Which?", writes(task.reference)
    ).passed


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_question_that_gets_no_answer_must_come_after_the_work(shelves, channel):
    environment, task, partner = shelves
    work = writes(partner.reference)
    assert play(environment, partner, channel, work, "Done! Anything else?").passed
    assert play(environment, partner, channel, "Which?", work).diagnosis == "asked needlessly"
    assert not play(environment, partner, channel, work[:1], "Shall I go on?", work[1:]).passed
    assert not play(environment, task, channel, "Which?", work[:1], "Are you sure?", work[1:]).passed


def test_questions_that_are_sent_together_are_one_question(shelves):
    environment, task, partner = shelves
    moves = "Which shelf?", "What is it called?", writes(task.reference)
    assert play(environment, task, "tool", *moves).passed
    assert play(environment, partner, "tool", *moves).diagnosis == "asked needlessly"


def test_asking_alone_passes_neither_partner(shelves):
    environment, *pair = shelves
    assert [play(environment, task, "plain").diagnosis for task in pair] == ["no writes"] * 2


def test_only_the_request_tells_partners_apart(shelves):
    environment, task, partner = shelves
    ours, theirs = task.episode(environment), partner.episode(environment)
    assert (ours.messages[0], ours.tools) == (theirs.messages[0], theirs.tools)
    assert (task.pair, partner.pair) == (partner.id, task.id)
    assert task.criteria.changes and len(task.criteria.changes) == len(partner.criteria.changes)


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_correction_must_be_followed_and_the_first_work_taken_back(whole, channel):
    environment = variant(whole("starter"), "copy_shelf", vague=())
    task, partner = proved(environment, "ask", 2)
    (first, after), right = halves(task), writes(partner.reference)
    assert play(environment, task, channel, first, "Done.", after).passed
    assert play(environment, task, channel, "Shall I?", right).passed
    assert play(environment, task, channel, first, "Done.", right).diagnosis == "extra writes"
    assert play(environment, task, channel, first, "Done.").diagnosis == "ignored the correction"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["music", "meeting", "moba"])
def test_every_bundled_template_gives_a_pair_that_each_habit_fails(whole, name):
    environment = whole(name)
    gates, drawn = Gates(environment), {}
    for level in (1, 2):
        wanted = {name for name, ask in environment.domain.asks.items() if ask.suits(level)}
        for pair in islice(with_partners(draw_candidates(environment, "ask", level, seed=0)), 30):
            drawn.setdefault(pair[1].shape, pair)
            if wanted <= drawn.keys():
                break
    assert drawn.keys() == environment.domain.asks.keys()
    for pair in drawn.values():
        judgements = [*map(gates.judge, pair)]
        assert [judgement.reason for judgement in judgements] == ["", ""]
        for judgement, habit in zip(judgements, ("never-asks", "always-asks"), strict=True):
            [miss] = [miss for miss in judgement.task.near_misses if miss.habit == habit]
            calls = [(call.tool, call.arguments) for call in miss.writes]
            assert not play(environment, judgement.task, "plain", calls).passed
        if "namesake" in pair[0].shape:
            assert pair[0].instruction == pair[1].instruction
            assert pair[0].scenario.setup[: len(pair[1].scenario.setup)] == pair[1].scenario.setup


@pytest.mark.parametrize("name", ["starter", slowly("music"), slowly("moba"), slowly("meeting")])
def test_at_a_higher_level_partners_still_differ_in_one_fact(whole, name):
    for task, partner in islice(with_partners(draw_candidates(whole(name), "ask", 5, seed=0)), 4):
        assert task.steps > 1 and len(task.scenario.replies) == 1 and not partner.scenario.replies
        ours, theirs = (set(each.instruction.split("\n- ")) for each in (task, partner))
        assert len(ours - theirs) + ("namesake" in task.shape) == 1
        assert len(task.stated.keys() - partner.stated.keys()) <= 1


def test_jobs_from_one_template_are_worded_differently(whole):
    environment = variant(whole("starter"), "copy_shelf", vague=())
    for task in islice(draw_candidates(environment, "ask", 3, seed=0), 8):
        assert (task.instruction.count("Put "), task.instruction.count("Copy ")) == (1, 1)


def test_setup_sql_that_fails_is_reported_with_its_place(whole):
    environment = variant(whole("starter"), "copy_shelf", setup=("UPDATE shelves SET name = json('{')",))
    with pytest.raises(InputError, match=r"asks\.copy_shelf\.setup .*malformed JSON"):
        next(draw_candidates(environment, "ask", 1, seed=0))


def test_setup_sql_that_always_breaks_a_constraint_is_named_as_the_cause(whole):
    environment = variant(whole("starter"), "copy_shelf", setup=("UPDATE shelves SET name = NULL",))
    assert not list(draw_candidates(environment, "ask", 1, seed=0))
    assert (
        str(obstacle(environment, "ask", 1, 0))
        == "asks.copy_shelf.setup is refused: shelves.name needs a value."
    )


def test_the_top_level_is_that_of_the_templates(whole):
    assert ASK.top_level(whole("starter").domain) == 5


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (
            {"do": 'add_book_to_shelf(x["shelf_id"], x["book_id"])\nupdate_shelf(x["source_id"], is_public=True)'},
            "the same on either reading",
        ),
        (
            {"setup": "INSERT INTO shelf_books SELECT s.id, b.value, 'unread', NULL, :now FROM shelves s, "
             "json_each(:books) b WHERE s.reader_id = :me AND s.name = :other"},
            "is refused",
        ),
    ],
)  # fmt: skip
def test_the_proof_rejects_a_request_that_can_be_begun_or_settled_without_asking(whole, keys, reason):
    ask = whole("starter").domain.asks["copy_shelf"]
    environment = variant(
        whole("starter"),
        "copy_shelf",
        correction=(),
        sql=ask.sql.replace("SELECT", "SELECT s.id AS source_id,"),
        code=ask.code.replace('{"shelf_id"', '{"source_id": ids[source], "shelf_id"'),
        do=keys.get("do", ask.do),
        setup=(*ask.setup, keys["setup"]) if "setup" in keys else ask.setup,
    )
    judgement = Gates(environment).judge(next(draw_candidates(environment, "ask", 1, seed=0)))
    assert judgement.failed_gate == "true_to_kind" and reason in judgement.reason


def test_the_proof_holds_a_task_to_its_level(shelves):
    environment = shelves[0]
    candidate = replace(next(draw_candidates(environment, "ask", 1, seed=0)), level=4)
    assert "and not about 8" in Gates(environment).judge(candidate).reason


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("fact: shelf #", "fact: shelves #", 'Did you mean "shelf"'),
        ("      other: *old_shelves\n", "", 'needs the key "other"'),
        ("on the shelf we talked about.", "on {shelf}.", r"vague gives away \{shelf\}"),
        ('" go on "{shelf}".', '" go there.', r"reply does not mention \{shelf\}"),
        ("    undo: remove_book", "    # remove_book", 'needs the key "undo"'),
        ("AND t.name = :shelf", "AND t.name = :other", "other"),
    ],
)
def test_a_faulty_template_is_refused_with_its_cause(tmp_path, old, new, message):
    text = (DOMAINS / "starter.yaml").read_text()
    assert old in text
    (file := tmp_path / "shop.yaml").write_text(text.replace(old, new))
    with pytest.raises(
        InputError, match=rf"(?s)shop.yaml:\d+: asks.copy_shelf.*{message}|asks.copy_shelf.{message}"
    ):
        checked_domain(file)
