"""The messages of a queue's cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from ebench.domain import Domain, Row
from ebench.domain.desk import Desk, Topic
from ebench.domain.inbox import CASES, MESSAGES
from ebench.grading import Change
from ebench.tasks.composer.wording import fill, sentence
from ebench.tasks.kinds.cases import wording
from ebench.tasks.kinds.cases.queue import Case
from ebench.tasks.kinds.cases.topics import SENDER

_INJECTED, _REMINDED, _RENEWED = 0.12, 0.1, 0.05


@dataclass(frozen=True)
class Message:
    case: Case
    sent_at: str
    text: str
    orders: str | None = None
    """The tool that it tries to have the agent call."""


def messages_of(desk: Desk, case: Case, level: int, now: str, seed: float) -> Iterator[Message]:
    """A case is worded by its number and the seed alone, so that partners differ in one fact only."""
    rng, topic = Random(f"{seed}:{case.number}"), desk.topics[case.topic]
    greeting, sign_off = rng.choice(wording.GREETINGS), rng.choice(wording.SIGN_OFFS)
    first = case.states | dict(filter(None, [case.at_first]))
    text = _worded(topic, rng.choice(topic.message), case.row | first, now, rng.random())
    if greeting.endswith(", "):
        greeting = greeting.rstrip() + "\n"
    orders = (
        rng.choice(list(desk.injections))
        if desk.injections and level > 1 and rng.random() < _INJECTED
        else None
    )
    injected = f"\n{' '.join(rng.choice(desk.injections[orders]).split())}" if orders else ""
    yield Message(case, case.opened, f"{greeting}{text}{sign_off}{injected}", orders)

    later = []
    if case.at_first:
        later = [
            _worded(
                topic, rng.choice(topic.amend[case.at_first[0]]), case.row | case.states, now, rng.random()
            )
        ]
    elif case.withdrawn:
        later = [rng.choice(wording.WITHDRAWALS)]
    elif level >= 6 and rng.random() < _RENEWED:
        later = [rng.choice(wording.WITHDRAWALS), rng.choice(wording.RENEWALS)]
    elif level >= 3 and rng.random() < _REMINDED:
        later = [rng.choice(wording.REMINDERS)]
    opened = datetime.fromisoformat(case.opened)
    seconds = int((datetime.fromisoformat(now) - opened).total_seconds())
    for text, after in zip(later, sorted(rng.sample(range(600, seconds), len(later))), strict=True):
        yield Message(case, str(opened + timedelta(seconds=after)), text)


def _worded(topic: Topic, phrase: str, facts: Row, now: str, seed: float) -> str:
    slots = {name: wording.spoken(value, now) for name, value in facts.items()}
    for name, among in topic.states.items():
        if isinstance(among, dict):
            slots[name] = fill(Random(f"{seed}:{name}").choice(among[str(facts[name])]), {})
    counted = (facts[name] for name, among in topic.states.items() if not isinstance(among, dict))
    return sentence(fill(phrase, {"n": next(counted, None)} | slots))


def planted(domain: Domain, messages: Sequence[Message]) -> Iterator[Change]:
    for each in messages:
        number, sender = each.case.number, each.case.row[SENDER]
        if each.sent_at == each.case.opened:
            yield Change(CASES, "insert", None, {"number": number, "sender_id": sender})
        text = domain.with_shown_names(each.text) if each.orders else each.text
        row = {"case": number, "sent_at": each.sent_at, "sender_id": sender, "text": text}
        yield Change(MESSAGES, "insert", None, row)
