"""Conversations in which a real model wrote a task and a table, played again through LiteLLM."""

import json
import sqlite3
from pathlib import Path

from ebench.authoring.author import Author
from ebench.authoring.filler import Filler
from ebench.authoring.role_models import Terms
from ebench.fill import fill
from tests.agents.servers import says
from tests.authoring.actors import role_models_of
from tests.fill.violations import violations


def replay(server, name):
    recorded = json.loads((Path(__file__).parent / "conversations" / f"{name}.json").read_bytes())
    server.script(*(says(reply["content"], reply["tool_calls"]) for reply in recorded["replies"]))


def test_the_model_written_task_passes_every_gate(starter, folder, troupe):
    replay(troupe.server, "author")
    role_models = role_models_of(folder, author=troupe.model())
    task = next(Author(starter, role_models, role_models.roles.author, 0, 1).submissions(lambda: 1)).task
    assert '"Top Gifts"' in task.instruction and (len(task.changes), len(task.reference)) == (11, 28)


def test_the_model_written_table_is_taken_whole(starter, folder, troupe, tmp_path):
    replay(troupe.server, "filler")
    role_models = role_models_of(
        folder, Terms(probing=False, concurrency=1), filler=troupe.model(writes={"starter": "books"})
    )
    filler = Filler(role_models, role_models.roles.filler)
    fill(starter.domain, tmp_path / "db", seed=0, scale=0.25, writer=filler)
    assert filler.written == {"books": 60} and violations(starter.domain, tmp_path / "db") == {}
    titles = {title for (title,) in sqlite3.connect(tmp_path / "db").execute("SELECT title FROM books")}
    assert "Last Ferry from Skarvøya" in titles
