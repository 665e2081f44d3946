"""Scripted models for every role, which work on the starter domain."""

import json
import re

from ebench.authoring.role_models import RoleModels, Terms
from ebench.authoring.roles import Roles
from ebench.store.replies import Replies
from tests.agents.servers import call, says

ORACLE = """
rows = sql('''SELECT e.shelf_id, e.book_id, e.status, b.pages FROM shelf_books e JOIN books b ON b.id = e.book_id
              JOIN shelves s ON s.id = e.shelf_id WHERE s.reader_id = :me''')
for row in rows:
    if row["status"] == "unread" and (row["pages"] >= least or slip == "length"):
        remove_book_from_shelf(shelf_id=row["shelf_id"], book_id=row["book_id"])
"""
WITNESS = """
unread = [
    (shelf["id"], entry["book_id"])
    for shelf in pages(list_my_shelves)
    for entry in pages(list_shelf_books, shelf_id=shelf["id"])
    if entry["status"] == "unread"
]
for shelf, book in [pair for pair in unread if once(get_book, id=pair[1])["pages"] >= least]:
    remove_book_from_shelf(shelf_id=shelf, book_id=book)
"""


def submission(least=300, **changes):
    return {
        "instruction": f"Take every unread book of at least {least} pages off all my shelves.",
        "stated": [{"name": "least", "type": "integer", "value": str(least)}],
        "oracle": ORACLE,
        "witness": WITNESS,
        "clauses": [{"name": "length", "mistake": "ignored the length"}],
        "shape": "Remove long unread books",
        "capabilities": ["dependency", "filtering", "full_data"],
    } | changes


def change(least=300, oracle=ORACLE):
    return call("exec_code", {"code": f"least = {least}\n{oracle}"}, "change")


def tools_of(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def role_of(request):
    marks = {
        "submit_task": "author",
        "write_rows": "filler",
        "submit_wording": "rewriter",
        "query_sql": "validator",
    }
    return next((role for tool, role in marks.items() if tool in tools_of(request)), "solver")


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def asked(request):
    return request["messages"][1]["content"]


def good_author(request):
    """Its threshold follows from its brief, so that tasks differ."""
    least = 200 + sum(asked(request).encode()) % 100
    return says(calls=[change(least), call("submit_task", submission(least))])


def validator(request):
    """Does what the words say."""
    if turn_of(request) or not (number := re.search(r"\d+", asked(request))):
        return says("Done.")
    oracle = ORACLE.replace(">=", "<") if "fewer" in asked(request) else ORACLE
    return says(calls=[change(number[0], oracle)])


def rows_asked(request):
    return [json.loads(line) for line in asked(request).split("\n\n")[0].splitlines()[1:]]


class Troupe:
    """Answers each request with the script for its role."""

    def __init__(self, server, **scripts):
        self.server = server
        self.scripts = {"author": good_author, "validator": validator} | scripts
        server.respond = lambda request: self.scripts[role_of(request)](request)

    def requests(self, role):
        return [request for request in self.server.requests if role_of(request) == role]

    def model(self, name="test", **settings):
        return {"model": f"openai/{name}", "api_base": self.server.url, "retries": 0} | settings


def role_models_of(folder, terms=None, prompts=None, **roles):
    return RoleModels(
        Roles.model_validate(roles), prompts or {}, Replies(folder), terms or Terms(probing=False)
    )
