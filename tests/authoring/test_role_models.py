"""What a build's models are charged for, and where their keys go."""

from contextlib import suppress

import pytest
import tenacity

from ebench.authoring.role_models import Terms
from ebench.errors import Unfinished
from ebench.models import client, destinations
from ebench.models.protocol import NoReply
from ebench.store.ledger import Ledger
from tests.agents.providers import HELLO, PRICES, REPLY_COST
from tests.agents.servers import fails, says
from tests.authoring.actors import role_models_of


@pytest.mark.parametrize(("last", "replies"), [(says("Done."), 2), (fails(400, "prompt is too long"), 1)])
def test_a_roles_bill_has_the_replies_that_were_retried(folder, troupe, monkeypatch, last, replies):
    monkeypatch.setattr(client, "_backoff", tenacity.wait_none())
    troupe.server.script(says("I", finish="abort"), last)
    role_models = role_models_of(folder, author=troupe.model(retries=1, prices=PRICES))
    with suppress(NoReply):
        role_models.run([role_models.speaker("author", role_models.roles.author, 0).reply(HELLO, ())])
    assert [charge.cost for charge in role_models.bill()] == [pytest.approx(replies * REPLY_COST)]


def test_a_spent_budget_stops_a_roles_retries_and_is_not_stored_as_its_reply(folder, troupe, monkeypatch):
    monkeypatch.setattr(client, "_backoff", tenacity.wait_none())
    troupe.server.respond = lambda request: says("I", finish="abort")
    ledger = Ledger(folder, "key", 1.5 * REPLY_COST)
    terms = Terms(budget=lambda model: ledger, probing=False)
    role_models = role_models_of(folder, terms, author=troupe.model(retries=6, prices=PRICES))
    with pytest.raises(Unfinished, match="is spent"):
        role_models.run([role_models.speaker("author", role_models.roles.author, 0).reply(HELLO, ())])
    assert (len(troupe.server.requests), ledger.read().spent) == (2, pytest.approx(2 * REPLY_COST))
    assert not list(folder.root.glob("replies/*"))


def test_a_roles_key_is_announced_once_and_before_its_first_request(folder, troupe, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-own")
    monkeypatch.setattr(
        destinations, "is_loopback", lambda host: False
    )  # the server stands for a foreign host
    troupe.server.script()
    told = []
    terms = Terms(tell=lambda line: told.append((line, len(troupe.server.billed))))
    role_models = role_models_of(folder, terms, author=troupe.model())
    role_models.run(
        role_models.speaker("author", role_models.roles.author, n).reply(HELLO, ()) for n in range(2)
    )
    [(line, served)] = told
    assert ("OPENAI_API_KEY will be sent to 127.0.0.1" in line, served) == (True, 0)
