"""The candidates that a domain's written tasks become."""

from collections.abc import Iterator
from contextlib import contextmanager

from ebench.domain import Cell, Domain
from ebench.domain.base import Location
from ebench.domain.names import quoted
from ebench.domain.values import comparable
from ebench.domain.written import Query, WrittenTask
from ebench.environment import Environment, Journal, Refusal
from ebench.environment.user_tools import DECLINE, SUBMIT_ANSWER, TELL_USER
from ebench.errors import InputError, suggest
from ebench.tasks.catalog import Catalog
from ebench.tasks.composer.programs import FIRST_PAGE, program
from ebench.tasks.execution import TELL
from ebench.tasks.task import QUESTION, WRITTEN, Candidate
from ebench.tasks.written.scenarios import declared_criteria, scenario_of


class Unbuildable(InputError):
    """A written task that does not fit the rows at hand."""

    def __init__(self, domain: Domain, at: Location, cause: str) -> None:
        super().__init__(f"{domain.name}: {'.'.join(map(str, at))}: {cause}")
        self.at, self.cause = at, cause


def written_candidates(environment: Environment) -> Iterator[Candidate]:
    if environment.domain.tasks:
        catalog = Catalog(environment.domain)
        yield from (_candidate(environment, catalog, name) for name in environment.domain.tasks)


def _candidate(environment: Environment, catalog: Catalog, name: str) -> Candidate:
    task = environment.domain.tasks[name]

    @contextmanager
    def blaming(*keys: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise Unbuildable(environment.domain, ("tasks", name, *keys), str(refusal)) from None

    with blaming("actor"):
        actor = _actor(environment, task.actor)
    with blaming("setup"):
        scenario = scenario_of(environment, task, actor)
    with blaming():
        criteria = declared_criteria(environment, task, actor, scenario)
    oracle, witness = _programs(task)
    return Candidate(
        instruction=task.instruction.strip(),
        actor=actor,
        oracle=program(catalog, (), oracle, oracle=True),
        witness=program(catalog, (), witness, oracle=False),
        stated=dict(task.states),
        mentions=dict(task.mentions),
        switches=(FIRST_PAGE,),
        shape=name,
        capabilities=task.tags,
        kind=QUESTION if scenario.offers(SUBMIT_ANSWER) else "change",
        source=WRITTEN,
        scenario=scenario,
        criteria=criteria,
    )


def _programs(task: WrittenTask) -> tuple[list[str], list[str]]:
    """`declined` and `told` are short for lines of the oracle, and of a witness that is left out."""
    declining = [f"{DECLINE}(rule={task.declined!r})"] if task.declined else []
    told, wrong = ([str(v) if isinstance(v, str) else v for v in each] for each in (task.told, task.not_told))
    oracle = [
        (task.oracle or "").strip(),
        *declining,
        *[f"{TELL}(*{told!r}, wrong={wrong!r})"] * bool(told or wrong),
    ]
    telling = [f"{TELL_USER}(message={'; '.join(map(str, told))!r})"] if told else []
    return oracle, [task.witness.strip()] if task.witness else [*declining, *telling]


def _actor(environment: Environment, asker: str | Query | None) -> Cell:
    domain, nobody = environment.domain, Journal(None)
    if domain.actor is None or asker is None:
        return None
    table = domain.tables[domain.actor]
    key, source = quoted(table.primary_key[0]), quoted(domain.actor)
    if isinstance(asker, Query):
        found = [next(iter(row.values())) for row in environment.query(nobody, asker.sql)]
        if len(found) != 1:
            raise Refusal(f"its query gives {len(found)} rows.\nMake it give one.")
        if table.surrogate and isinstance(found[0], str) and f"'{found[0]}'" in asker.sql:
            raise Refusal("its query holds a generated key, which another seed changes.\nUse other columns.")
        known = environment.query(
            nobody, f"SELECT {key} AS k FROM {source} WHERE {key} = :k", {"k": found[0]}
        )
        if not known:
            raise Refusal(f"its query gives {found[0]!r}, which is not a key of {domain.actor}.")
        return known[0]["k"]
    rows = environment.query(nobody, f"SELECT {key} AS k, {quoted(table.label or '')} AS label FROM {source}")
    found = [row["k"] for row in rows if comparable("text", row["label"]) == comparable("text", asker)]
    if len(found) != 1:
        advice = "Use {sql: ...} to pick one." if found else suggest(asker, (str(r["label"]) for r in rows))
        raise Refusal(
            f'"{asker}" is the {table.label} of {len(found)} {domain.plural(domain.actor)}.\n{advice}'
        )
    return found[0]
