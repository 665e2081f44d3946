"""What an API leaves unsaid: whose rows, which table, and that a PUT resends what stays."""

import json
from itertools import islice

import pytest

from ebench.cli.init import init
from ebench.environment import Journal
from ebench.tasks import compose, validate
from tests.conftest import filled

SCHEMA = """
CREATE TABLE users (id INTEGER PRIMARY KEY, username TEXT NOT NULL);
CREATE TABLE house_plants (
  id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users, name TEXT NOT NULL, height INTEGER NOT NULL,
  current_state TEXT NOT NULL CHECK (current_state IN ('growing', 'resting', 'archived'))
);
CREATE TABLE tips (id INTEGER PRIMARY KEY, author_id INTEGER NOT NULL REFERENCES users, title TEXT NOT NULL);
"""
TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
KEY = [{"name": "id", "in": "path", "required": True, "schema": NUMBER}]


def fields(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def operation(name, parameters=(), body=None, reply=None):
    def holding(schema):
        return {"content": {"application/json": {"schema": schema}}} if schema else {}

    found = {"operationId": name, "parameters": parameters, "responses": {"200": holding(reply)}}
    return found | ({"requestBody": {"required": True, **holding(body)}} if body else {})


@pytest.fixture(scope="module")
def garden(tmp_path_factory):
    folder = tmp_path_factory.mktemp("garden")
    plant = {"name": TEXT, "height": NUMBER, "state": TEXT}
    page = fields(data=fields(results={"type": "array", "items": fields(id=NUMBER, **plant)}, total=NUMBER))
    paths = {
        "/plants": {
            "get": operation("listPlants", [{"name": "q", "in": "query", "schema": TEXT}], reply=page)
        },
        "/plants/{id}": {
            "get": operation("getPlant", KEY),
            "put": operation("savePlant", KEY, fields(**plant)),
        },
        "/tips": {"get": operation("listTips"), "post": operation("addTip", body=fields(title=TEXT))},
        "/tips/{id}/title": {"put": operation("retitle", KEY, fields(title=TEXT))},
    }
    (folder / "api.json").write_text(json.dumps({"openapi": "3.0.3", "paths": paths}))
    (folder / "garden.sql").write_text(SCHEMA)
    init(folder / "garden.yaml", source=str(folder / "garden.sql"), actor="users", tools=folder / "api.json")
    return filled(folder / "garden.yaml", folder)


def test_private_and_new_rows_are_the_callers(garden):
    assert {name: (tool.kind, tool.table, tool.mine) for name, tool in garden.domain.tools.items()} == {
        "listPlants": ("list", "house_plants", "user_id"),
        "getPlant": ("get", "house_plants", "user_id"),
        "savePlant": ("update", "house_plants", "user_id"),
        "listTips": ("list", "tips", None),
        "addTip": ("insert", "tips", "author_id"),
        "retitle": ("update", "tips", None),
    }


def test_rows_are_found_one_step_down_an_envelope(garden):
    assert garden.domain.tools["listPlants"].face.result == {"data": {"results": "$data", "total": "$total"}}


def test_an_update_of_the_whole_row_gives_tasks_that_resend_the_rest(garden):
    judged = validate(garden, islice(compose(garden, seed=0), 12), 4)
    tasks = [judgement.task for judgement in judged if judgement.task]
    assert len(tasks) == 4
    for task in tasks:
        assert "set the current state" in task.instruction.lower()
        for change in task.criteria.changes:
            before = garden.query(
                Journal(task.actor), "SELECT * FROM house_plants WHERE id = :id", {"id": change.row["id"]}
            )[0]
            assert {name for name, cell in change.row.items() if cell != before[name]} == {"current_state"}
