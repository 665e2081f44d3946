"""`ebench init --drafter`, with a scripted model behind LiteLLM."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from ebench.authoring.drafter import Fixed, conversation, guide, small_build
from ebench.authoring.drafter.merging import merged
from ebench.checking import checked_domain
from ebench.domain import read_domain
from ebench.running import real_data
from tests.agents.providers import PRICES, REPLY_COST
from tests.agents.servers import call, fails, says
from tests.cli.test_commands import command
from tests.conftest import DOMAINS

pytestmark = pytest.mark.slow
APIS = Path(__file__).parents[1] / "importing" / "apis"
SCHEMA = """
CREATE TABLE tickets (
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('open', 'waiting', 'closed')),
  category TEXT NOT NULL,
  votes INTEGER NOT NULL
);
"""
WHOLE = """
description: A help desk.
now: 2025-06-15 12:00:00
tables:
  tickets:
    rows: 60
    columns:
      id: {generated: true}
      status: {values: [open, waiting, closed]}
      votes: {type: integer, min: 0, max: 40}
tools:
  list_tickets: {kind: list, table: tickets, page_size: 10, description: Lists the tickets.}
  set_status: {kind: update, table: tickets, takes: status, description: Sets a ticket's status.}
"""
NOUN = "tables: {tickets: {noun: complaint}}"
BROKEN = "tables: {tickets: {columns: {title: {fill: {fakr: word}}}}}"
FROM, ABOUT = ("--from", "desk.sql"), ("--about", "A help desk.")


def edit(fragment):
    return says(calls=[call("edit", {"yaml": fragment})])


def answers(server):
    return [message["content"] for message in server.requests[-1]["messages"] if message["role"] == "tool"]


def written():
    return Path("desk.yaml").read_text()


@pytest.fixture
def init(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(small_build, "FEWEST_TASKS", 1)
    monkeypatch.setattr(small_build, "_SHOWN_TASKS", 1)
    Path("desk.sql").write_text(SCHEMA)
    Path("benchmark.yaml").write_text(
        json.dumps({"tasks": 1, "models": [{"model": "openai/test", "prices": PRICES, "retries": 0}]})
    )
    model = ("--drafter", "openai/test", "--api-base", server.url, "--no-probe")
    return lambda *flags: command("init", "desk.yaml", *model, *flags)


def test_a_drafter_reads_problems_and_samples_and_its_edits_are_written(init, server):
    server.script(
        edit(BROKEN), edit("tables: {tickets: {noun: complaint, columns: {title: {fill: {faker: word}}}}}")
    )
    code, printed = init(*FROM, "--about", "For the town hall.")
    opening = server.requests[0]["messages"][1]["content"]
    problems, samples = answers(server)
    assert (code, "drafter openai/test: requests 3" in printed) == (0, True)
    assert all(
        text in opening for text in ("town hall", "list_tickets:", "tickets.votes (measure", "# Sample tasks")
    )
    assert 'Did you mean "faker"?' in problems and "> title: {fill: {fakr: word}}" in problems
    assert samples.startswith("PASSED") and "complaints" in samples.partition("# Sample tasks")[2]
    assert (
        written().startswith("# Drafted by the model openai/test.")
        and "# Guessed from the schema" in written()
    )
    assert checked_domain(Path("desk.yaml")).noun("tickets") == "complaint"


def test_a_domain_is_drafted_from_a_description_and_a_slip_is_mended_without_typing_it_again(init, server):
    mend = call("mend", {"old": "desk: one", "new": "desk"})
    server.script(edit(WHOLE.replace("help desk", "help desk: one")), says(calls=[mend]))
    assert init(*ABOUT)[0] == 0
    assert [answer[:6] for answer in answers(server)] == ["NOT ME", "PASSED"]
    assert command("check", "desk.yaml")[1].startswith("desk.yaml is a valid domain: 1 tables, 2 tools.")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--budget", str(2.5 * REPLY_COST)), "is spent"),
        (("--max-turns", "2"), "turn limit"),
        ((), "was stopped"),
    ],
)
def test_a_drafter_that_stops_short_leaves_its_last_passing_version_and_can_go_on_unpaid(
    init, server, flags, cause
):
    server.script(edit(WHOLE), edit(BROKEN), fails(500))
    code, printed = init(*ABOUT, *flags)
    assert (code, cause in printed, "holds the last of its versions that passed" in printed) == (
        1,
        True,
        True,
    )
    assert "title" not in checked_domain(Path("desk.yaml")).tables["tickets"].columns

    Path("desk.yaml").unlink()
    server.requests.clear()
    server.script(says(calls=[call("undo", {})]))
    assert (init(*ABOUT)[0], len(server.requests)) == (0, 2)


def test_with_no_passing_version_the_import_is_kept_and_a_description_gives_nothing(init, server):
    server.respond = lambda request: fails(401)
    code, printed = init(*ABOUT)
    assert (code, "nothing was written" in printed, Path("desk.yaml").exists()) == (1, True, False)
    code, printed = init(*FROM)
    assert (code, "holds the import as it is" in printed) == (1, True)
    command("init", "plain/desk.yaml", *FROM)
    assert written() == Path("plain/desk.yaml").read_text()


def test_a_draft_that_gives_too_few_tasks_does_not_pass(init, server):
    server.script(
        edit(WHOLE + "derive: listed"), says(calls=[call("edit", {}), call("submit", "[", "other")])
    )
    assert (init(*ABOUT)[0], Path("desk.yaml").exists()) == (1, False)
    assert "Only 0 of 0 candidates" in answers(server)[0] and "edit(yaml)" in answers(server)[1]


def test_a_part_that_crashes_does_not_pass(init, server):
    action = "{kind: action, phrase: 'close {some}', takes: {some: {set: tickets}}, code: 'some + 1'}"
    server.script(edit(f"{WHOLE}parts: {{close: {action}}}"))
    assert init(*ABOUT)[0] == 1
    assert "parts.close.code crashes: TypeError" in answers(server)[0]


def test_a_draft_that_cannot_fill_a_default_build_says_how_many_tasks_it_gives(init, server):
    config = Path("benchmark.yaml")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"tasks": 9}))
    only = "{takes: {tickets: {must: tickets.votes at_least, filters: [0, 0]}}}"
    server.script(edit(f"{WHOLE}derive: listed\nparts: {{list_tickets: {{}}, set_status: {only}}}"))
    code, printed = init(*ABOUT)
    assert (code, "It gives 1 tasks, and a full build asks for 9" in printed) == (0, True), printed
    assert "It gives 1 of the 9 tasks" in answers(server)[0]


def test_a_drafter_cannot_name_a_file_of_rows(init, server):
    server.script(edit(WHOLE + "data: rows.sqlite"))
    assert init(*ABOUT)[0] == 1
    assert "data is the user's own" in answers(server)[0]


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    file = tmp_path_factory.mktemp("board") / "board.yaml"
    command("init", str(file), "--from", str(APIS / "board.sql"), "--tools", str(APIS / "board.openapi.yaml"))
    return file


@pytest.mark.parametrize(
    ("fragment", "place"),
    [
        ("tables: {invoices: null}", "tables"),
        ("tables: {notes: {columns: {id: {}}}}", "tables"),
        ("tables: {invoices: {columns: {note: {}}}}", "tables.invoices.columns"),
        ("tables: {invoices: {key: [id, company_id]}}", "tables.invoices.key"),
        (
            "tables: {invoices: {columns: {amount: {type: integer, min: null, max: null}}}}",
            "tables.invoices.columns.amount.type",
        ),
        (
            "tables: {invoices: {columns: {company_id: {references: jobs}}}}",
            "tables.invoices.columns.company_id.references",
        ),
        ("tables: {jobs: {checks: null}}", "tables.jobs.checks"),
        ("tools: {getJob: null}", "tools"),
        ("tools: {getJob: {description: Better.}}", "tools.getJob.description"),
        ("tools: {list_jobs: {face: {name: jobs}}}", "tools.list_jobs.face.name"),
        ("tools: {getJob: {face: {parameters: {properties: {id: {}}}}}}", "tools.getJob.face.parameters"),
        ("error: null", "error"),
        ("data: rows.sqlite", "data"),
        ("tables: {jobs: {noun: opening, rows: 9, columns: {title: {fill: {faker: job}}}}}", None),
        ("tools: {repostJob: {kind: sql, query: SELECT 1, face: {result: {job: $data}}}}", None),
    ],
)
def test_the_users_schema_and_faces_are_fixed(board, tmp_path, fragment, place):
    (tmp_path / "board.yaml").write_text(merged(board.read_text(), fragment))
    problems = Fixed("board", read_domain(board)[0], tools=True).problems(
        read_domain(tmp_path / "board.yaml")[0]
    )
    assert next((".".join(problem.at) for problem in problems), None) == place


def test_a_change_to_the_schema_is_never_written_and_one_to_a_real_tool_is_listed(init, server):
    server.script(
        edit("tools: {list_jobs: {sort: title}}"),
        edit("tables: {jobs: {columns: {openings: {nullable: true}}}}"),
    )
    _, printed = init("--from", str(APIS / "board.sql"), "--tools", str(APIS / "board.openapi.yaml"))
    assert "openings.nullable is the user's own" in answers(server)[1]
    assert not checked_domain(Path("desk.yaml")).tables["jobs"].columns["openings"].nullable
    assert "compare them with your product:\n  list_jobs\n" in printed


def test_a_long_draft_is_shown_without_the_schemas_of_unbound_tools(board, monkeypatch):
    text, fixed = board.read_text(), Fixed("board", read_domain(board)[0], tools=True)
    assert conversation._within_limit(text, fixed) == text
    monkeypatch.setattr(conversation, "MOST_CHARACTERS", len(text) - 1)
    tools = yaml.safe_load(conversation._within_limit(text, fixed))["tools"].values()
    shown = {(tool["kind"] == "unbound", "parameters" in tool["face"]) for tool in tools}
    assert shown == {(True, False), (False, True)}


@pytest.fixture
def remote(init, monkeypatch):
    """A database with rows, and the server standing for a foreign host."""
    monkeypatch.setattr(real_data, "is_loopback", lambda host: False)
    rows = [(f"Secret {n}", ("open", "closed")[n % 3 % 2], ("zebra", "yak")[n % 2], n) for n in range(60)]
    with closing(sqlite3.connect("desk.sqlite")) as connection, connection:
        connection.executescript(SCHEMA)
        connection.executemany("INSERT INTO tickets VALUES (NULL, ?, ?, ?, ?)", rows)
    return lambda *flags: init("--from", "desk.sqlite", *flags)


@pytest.mark.parametrize(
    ("flags", "code", "sent"),
    [
        ((), 0, []),
        (("--allow-real-data",), 0, ["zebra"]),
        (("--keep-data",), 2, []),
        (("--keep-data", "--allow-real-data"), 0, ["zebra", "Secret"]),
    ],
)
def test_real_values_reach_a_remote_drafter_only_if_allowed(remote, server, flags, code, sent):
    server.script(edit(NOUN))
    ended, printed = remote(*flags)
    assert (ended, [value for value in ("zebra", "Secret") if value in json.dumps(server.requests)]) == (
        code,
        sent,
    )
    assert ("--allow-real-data" in printed) == ("--allow-real-data" not in flags)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "needs something to draft from"),
        (("--about", " "), "needs something to draft from"),
        ((*ABOUT, "--drafter", "baseline/idle"), "which is a script"),
        ((*ABOUT, "--drafter", "openai/unpriced", "--budget", "1"), "no known prices"),
        ((*ABOUT, "--budget", "-1"), "budget should be greater"),
        (FROM, "Import less with --tables"),
    ],
)
def test_bad_flags_are_refused_before_any_request(init, server, monkeypatch, flags, message):
    monkeypatch.setattr(conversation, "MOST_CHARACTERS", 100)
    code, printed = init(*flags)
    assert (code, message in printed, server.requests, Path("desk.yaml").exists()) == (2, True, [], False)


def test_a_drafters_flags_need_one_and_nothing_is_overwritten(init, server):
    assert command("init", "desk.yaml", *ABOUT) == (
        2,
        "--about is for a model that drafts the domain.\nName one with --drafter.\n",
    )
    Path("desk.yaml").write_text("mine")
    assert (init(*ABOUT)[0], written(), server.requests) == (2, "mine", [])


def test_the_guides_example_is_a_valid_domain(tmp_path):
    (tmp_path / "example.yaml").write_text(
        guide.example((DOMAINS / "starter.yaml").read_text(), with_desk=True)
    )
    assert checked_domain(tmp_path / "example.yaml", ["cases"]).rules
    assert "## tables.NAME.columns.NAME.fill\nchoice: Values to pick from" in guide.every_key(with_desk=False)
